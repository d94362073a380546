// One clip in the browser: what the server said of it, and what the rater has made of it since.

/** @import {Account, Brief, Episode, Field} from "./types.js" */
import { get } from "./api.js";
import { MARKERS, contradiction, filled, overlap, span } from "./episodes.js";
import { Frames } from "./frames.js";

/** @type {Account} */
const UNTOUCHED = { status: "draft", episodes: [], note: "", seconds: 0 };

export class Contradiction extends Error {}

export class Clip {
  /** @type {Float32Array | null} */
  landmarks = null;
  /** @type {Promise<unknown> | null} */
  #loadingLandmarks = null;
  /** @type {Episode[]} */
  #blanks;
  /** @type {WeakMap<Account, Episode[]>} Every view asks, and a long video has hundreds of episodes. */
  #shown = new WeakMap();

  /** @param {Brief} brief @param {boolean} isUnderReview */
  constructor(brief, isUnderReview) {
    this.isUnderReview = isUnderReview;
    this.brief = brief;
    this.handle = brief.handle;
    this.#blanks = Array.from({ length: Math.max(1, brief.proposals.length) }, (_, place) => ({ episode_id: `e${place + 1}` }));
    this.length = brief.times.length;
    this.isStill = this.length === 1;
    this.frames = new Frames(brief.handle, brief.view.rotation, this.length);
    this.account = brief.own?.account ?? UNTOUCHED;
    this.eventId = brief.own?.event_id ?? null;
  }

  loadLandmarks() {
    if (!this.brief.size) return Promise.resolve();
    return (this.#loadingLandmarks ??= get(`clips/${this.handle}/landmarks`)
      .then(async (response) => (this.landmarks = new Float32Array(await response.arrayBuffer())))
      .catch(() => (this.#loadingLandmarks = null)));
  }

  /** The 136 coordinates of a frame, if it has a face. @param {number} frame */
  points(frame) {
    const points = this.landmarks?.subarray(frame * 136, (frame + 1) * 136);
    return points?.length && !Number.isNaN(points[0]) ? points : null;
  }

  /** The rater's own episodes. Before their first mark, an empty one stands for each proposal. */
  get episodes() {
    return this.account.episodes.length ? this.account.episodes : this.#blanks;
  }

  /** The episodes as Enter would confirm them: the rater's own marks, and proposals in the gaps. */
  get shown() {
    if (this.account.status === "done") return this.episodes;
    if (!this.#shown.has(this.account)) this.#shown.set(this.account, this.#withProposals());
    return /** @type {Episode[]} */ (this.#shown.get(this.account));
  }

  #withProposals() {
    const spans = this.episodes.map(span);
    return this.episodes.map((episode, place) => {
      // A reviewer is offered what the raters agree on, which the dataset's label must not displace.
      const offered = Object.entries({ label: this.isUnderReview ? null : this.brief.label, ...this.proposalFor(episode) });
      const kept = offered.filter(([field]) => !episode.cleared?.includes(field));
      const shown = filled(episode, Object.fromEntries(kept), spans.with(place, null));
      spans[place] = span(shown);
      return shown;
    });
  }

  /** @param {Episode} episode */
  proposalFor(episode) {
    return /^e\d+$/.test(episode.episode_id) ? this.brief.proposals[Number(episode.episode_id.slice(1)) - 1] : undefined;
  }

  /** The account with one part of one episode set or cleared. */
  with(/** @type {number} */ place, /** @type {Field | "label"} */ field, /** @type {any} */ value) {
    const before = this.episodes[place];
    const others = (/** @type {string[]} */ names = []) => names.filter((name) => name !== field);
    const cleared = [...others(before.cleared), ...(value === null ? [field] : [])];
    const episode = { ...before, [field]: value, taken: others(before.taken), cleared };
    if (before.suggestion && field !== "label" && value !== before[field]) episode.suggestion = "changed";
    return this.withEpisodes(this.episodes.with(place, episode));
  }

  /** @param {Episode[]} episodes @returns {Account} */
  withEpisodes(episodes) {
    const problem = episodes.map(contradiction).find(Boolean) ?? overlap(episodes);
    if (problem) throw new Contradiction(`Not marked: ${problem}. Move that mark first, or clear it.`);
    return { ...this.account, episodes, status: this.account.status === "done" ? "done" : "draft", note: "" };
  }

  /** The account that confirms what is on screen. @param {string} [label] For every episode. */
  confirmed(label) {
    if (this.isUnderReview) this.#refuseUndecided(label);
    const said = this.shown
      .map((episode) => (label ? { ...episode, label, taken: episode.taken?.filter((name) => name !== "label") } : episode))
      .filter((episode) => episode.label || MARKERS.some(({ field }) => episode[field] != null));
    if (!said.length) throw new Contradiction("There is nothing to confirm yet. Choose a label or mark a frame, or skip with S.");
    const episodes = said.map((episode) => (this.isStill ? { ...episode, peak_frame: 0 } : this.#withVerdict(episode)));
    return /** @type {Account} */ ({ ...this.withEpisodes(episodes), status: "done" });
  }

  /** A decision must settle whatever the raters spoke of. @param {string} [label] */
  #refuseUndecided(label) {
    const marked = this.brief.others.flatMap(({ account }) => account.episodes);
    const isLacking = (/** @type {Episode} */ episode, /** @type {string} */ part) =>
      episode[part] == null && marked.some((other) => other[part] != null);
    this.shown.forEach((episode, place) => {
      const lacksPeak = !this.isStill && episode.label !== "neutral" && isLacking(episode, "peak_frame");
      const lacking = !label && isLacking(episode, "label") ? "label" : lacksPeak && "peak";
      if (lacking) throw new Contradiction(`Episode ${place + 1} needs a ${lacking}. Choose one, or take a rater's marks.`);
    });
  }

  /** @param {Episode} episode @returns {Episode} */
  #withVerdict(episode) {
    const proposal = this.proposalFor(episode);
    if (!proposal || this.isUnderReview || this.account.status === "done") return episode;
    const kept = MARKERS.every(({ field }) => proposal[field] == null || proposal[field] === episode[field]);
    return { ...episode, suggestion: kept ? "accepted" : "changed" };
  }
}
