// Where the rater is: the clip, the frame and the episode. Views listen, and draw.

/** @import {Account, Field, Settings} from "./types.js" */
/** @import {Clip} from "./clip.js" */
import { post, randomId } from "./api.js";
import { MARKERS, span } from "./episodes.js";
import { Library } from "./library.js";
import { Queue } from "./queue.js";

const CLIPS_AHEAD = 3;
const RETRY_MS = 1000;
const LONGEST_PAUSE_S = 30;

/** Sends "frame" when only the frame changed, "change" for anything more, and "say" with a message. */
export class Player extends EventTarget {
  /** @type {Clip | null} */
  clip = null;
  frame = 0;
  episode = 0;
  /** Why the next clip has not come, while it is being waited for. */
  waitingFor = "";
  flicking = false;
  drawingBox = false;
  tracking = false;
  #activeAt = performance.now();
  #unsavedSeconds = 0;

  /** @param {Settings} settings @param {(action: () => unknown) => void} later Runs an action between commands. */
  constructor(settings, later) {
    super();
    this.later = later;
    this.settings = settings;
    this.memoryKey = `curator/place/${settings.project}/${encodeURIComponent(settings.rater)}/${settings.kind}`;
    // Each tab returns to its own place; a new tab starts where the last one was.
    this.memory = JSON.parse(sessionStorage.getItem(this.memoryKey) ?? localStorage.getItem(this.memoryKey) ?? "{}");
    this.looks = { landmarks: true, zoom: false, loop: false, speed: 1, ...this.memory.looks };
    const toDo = settings.kind === "mark" ? "todo" : "disputed";
    const filters = { show: toDo, order: "usual", ...this.memory.filters };
    if (settings.dataset) [filters.dataset, filters.show, this.memory.handle] = [settings.dataset, toDo, null];
    if (!settings.datasets.includes(filters.dataset)) filters.dataset = "";
    if (!settings.showsLabels || !settings.labels.some(({ name }) => name === filters.label)) filters.label = "";
    this.library = new Library(settings);
    this.queue = new Queue(this.library, filters);
  }

  async start() {
    const { open } = this.settings;
    const handle = open ?? this.memory.handle;
    const clip = handle && (await this.library.open(handle).catch(() => null));
    if (clip) this.show(clip, open ? {} : this.memory);
    else await this.next();
  }

  /** @param {Clip | null} clip @param {{frame?: number, episode?: number, remember?: boolean}} [place] */
  show(clip, { frame, episode = 0, remember = true } = {}) {
    if (clip?.handle !== this.clip?.handle) this.#unsavedSeconds = 0;
    this.#activeAt = performance.now();
    Object.assign(this, { clip, waitingFor: "", drawingBox: false, flicking: false });
    this.queue.arriveAt(clip?.handle ?? null, remember);
    if (clip) {
      this.episode = Math.min(episode, clip.episodes.length - 1);
      this.frame = Math.min(frame ?? openingFrame(clip), clip.length - 1);
      clip.frames.warm(this.frame);
      clip.loadLandmarks().then(() => clip === this.clip && this.#announce("frame"));
    }
    this.changed();
    // After the paint, which must not wait for the clips that follow.
    if (clip) setTimeout(() => this.#fetchAhead().catch(() => {}), 30);
  }

  async next() {
    try {
      for (;;) {
        const [handle] = await this.queue.upcoming(1);
        const clip = handle && (await this.library.open(handle));
        if (clip || !handle) return this.show(clip ?? null);
        this.queue.drop([handle]);
      }
    } catch (error) {
      // The finished clip must leave the screen, or keys meant for the next one would change it.
      Object.assign(this, { clip: null, waitingFor: /** @type {Error} */ (error).message });
      setTimeout(() => this.later(() => this.waitingFor && this.next()), RETRY_MS);
      return this.changed();
    }
  }

  async previous() {
    const handle = await this.queue.previous();
    const clip = handle && (await this.library.open(handle));
    if (clip) this.show(clip, { remember: false });
  }

  /** @param {Record<string, string>} filters */
  async refilter(filters) {
    this.queue.refilter(filters);
    await this.next();
  }

  /** @param {number} frame */
  goTo(frame) {
    if (!this.clip) return;
    this.frame = Math.max(0, Math.min(frame, this.clip.length - 1));
    this.#announce("frame");
    this.clip.frames.warm(this.frame);
  }

  /** The frame on screen: the neutral while it is flicked to. */
  get shownFrame() {
    return this.flicking ? (this.clip?.shown[this.episode].neutral_frame ?? 0) : this.frame;
  }

  /** @param {Field} field */
  mark(field) {
    const frame = this.shownFrame;
    this.#save(this.#clip.with(this.episode, field, frame));
  }

  clearHere() {
    const episode = this.#clip.shown[this.episode];
    const marker = MARKERS.find(({ field }) => episode[field] === this.frame);
    if (marker) this.#save(this.#clip.with(this.episode, marker.field, null));
    else this.say("This frame has no mark to clear.");
  }

  /** A still needs nothing else, so its label confirms it. @param {string} label */
  async label(label) {
    if (!this.#clip.isStill) return this.#save(this.#clip.with(this.episode, "label", label));
    this.#save(this.#clip.confirmed(label));
    await this.next();
  }

  async confirm() {
    const clip = this.#clip;
    const account = clip.confirmed();
    // Saving a confirmed clip again would send it back to the reviewer. A reviewer's Enter must always count.
    const isUnchanged = clip.account.status === "done" && account.episodes.length === clip.episodes.length;
    if (!isUnchanged || clip.isUnderReview) this.#save(account);
    if (account.episodes.some((episode) => !episode.label)) this.say(`${clip.brief.name} was confirmed without a label.`);
    return this.next();
  }

  async skip() {
    const { account } = this.#clip;
    if (account.status === "draft" && this.settings.kind === "mark") this.#save({ ...account, status: "skipped" });
    await this.next();
  }

  /** @param {string} note */
  async flagUnusable(note) {
    this.#save({ ...this.#clip.account, status: "unusable", episodes: [], note });
    await this.next();
  }

  /** For a reviewer: start from what one rater marked. @param {Account} account */
  adopt(account) {
    this.episode = 0;
    if (account.status === "unusable") return this.flagUnusable(account.note);
    this.#save(this.#clip.withEpisodes(account.episodes));
    return this.goTo(account.episodes[0]?.peak_frame ?? this.frame);
  }

  addEpisode() {
    const clip = this.#clip;
    this.#save(clip.withEpisodes([...clip.episodes, { episode_id: `new-${randomId(4)}` }]), clip.episodes.length);
  }

  removeEpisode() {
    const clip = this.#clip;
    const rest = clip.episodes.toSpliced(this.episode, 1);
    const account = clip.withEpisodes(rest.length ? rest : [{ episode_id: `new-${randomId(4)}` }]);
    this.#save(rest.length ? account : { ...account, status: "draft" }, Math.max(0, this.episode - 1));
  }

  /** @param {number} place */
  chooseEpisode(place) {
    const { shown } = this.#clip;
    this.episode = (place + shown.length) % shown.length;
    this.goTo(whereIs(this.#clip, this.episode) ?? this.frame);
    this.changed();
  }

  /** @param {"undo" | "redo"} direction */
  async retrace(direction) {
    const step = await this.library.retrace(direction);
    if (!step) return this.say(`There is nothing to ${direction}.`);
    const [clip] = await this.library.load([step[0].handle]);
    this.queue.recount();
    const episode = clip === this.clip ? this.episode : 0;
    this.show(clip ?? this.clip, { frame: step[0].frame, episode, remember: false });
    if (step[0].isView && !this.#clip.brief.size) this.track();
    return undefined;
  }

  /** Records a new view, shows it at once, and tracks the clip again. @param {object} changes */
  async correctView(changes) {
    await this.library.changeView(this.#clip, { ...this.#clip.brief.view, box: null, ...changes }, this.frame);
    await this.#refresh(this.#clip.handle);
    this.track();
  }

  /** It takes a while, and marking goes on meanwhile. */
  track() {
    const { handle } = this.#clip;
    this.tracking = true;
    this.changed();
    post(`clips/${handle}/track`, null)
      .finally(() => (this.tracking = false))
      .then(() => this.later(() => this.#refresh(handle)), (error) => (this.say(error.message), this.changed()));
  }

  /** @param {string} handle */
  async #refresh(handle) {
    const clip = await this.library.reload(handle);
    if (clip && this.clip?.handle === handle) this.show(clip, { frame: this.frame, episode: this.episode });
  }

  /** Counts the time spent on the clip, but not a coffee break. */
  noteActivity() {
    const now = performance.now();
    this.#unsavedSeconds += Math.min((now - this.#activeAt) / 1000, LONGEST_PAUSE_S);
    this.#activeAt = now;
  }

  /** @param {string} message */
  say(message) {
    this.dispatchEvent(new CustomEvent("say", { detail: message }));
  }

  changed() {
    this.#announce("change");
  }

  get #clip() {
    return /** @type {Clip} */ (this.clip);
  }

  /** @param {Account} account */
  #save(account, episode = this.episode) {
    const seconds = Math.round((this.#clip.account.seconds + this.#unsavedSeconds) * 100) / 100;
    this.#unsavedSeconds = 0;
    this.library.change([[this.#clip, { ...account, seconds }]], this.frame);
    this.episode = Math.min(episode, this.#clip.episodes.length - 1);
    this.changed();
  }

  /** @param {"frame" | "change"} what */
  #announce(what) {
    this.dispatchEvent(new Event(what));
    const { clip, frame, episode, looks } = this;
    const place = JSON.stringify({ handle: clip?.handle, frame, episode, looks, filters: this.queue.filters });
    try {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(this.memoryKey, place);
    } catch {
      // A full store costs the place, never a mark: the outbox has its own way.
    }
  }

  async #fetchAhead() {
    for (const clip of await this.library.load(await this.queue.upcoming(CLIPS_AHEAD))) {
      await Promise.all([clip.loadLandmarks(), clip.frames.load(openingFrame(clip))]);
    }
  }
}

/** @param {Clip} clip */
export function openingFrame(clip) {
  return whereIs(clip, 0) ?? 0;
}

/** The frame that best shows an episode, if any is known. @param {Clip} clip @param {number} place */
function whereIs(clip, place) {
  const episode = clip.shown[place];
  return episode.peak_frame ?? clip.proposalFor(episode)?.near_frame ?? span(episode)?.[0];
}
