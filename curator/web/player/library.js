// The clips that are at hand, and every change to them on its way to the outbox.

/** @import {Account, Brief, Settings} from "./types.js" */
/** @import {Entry} from "./outbox.js" */
import { get, post, randomId } from "./api.js";
import { Clip } from "./clip.js";
import { touch } from "./frames.js";
import { outboxFor } from "./outbox.js";

const CLIPS_KEPT = 64;
const UNDO_STEPS = 500;

/**
 * Of a clip's account, or of its view.
 * @typedef {{handle: string, frame: number, before: any, after: any, isView?: boolean}} Change
 */

export class Library {
  /** @type {Map<string, Promise<Clip | undefined>>} In order of last use. */
  #clips = new Map();
  /** @type {Change[][]} A step can change many clips. */
  undone = [];
  /** @type {Change[][]} */
  done = [];
  /** @type {Map<string, string>} The last event that this tab wrote on each clip. */
  #written = new Map();

  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
    this.outbox = outboxFor(settings);
  }

  /** In one request. A clip that has left the project is left out. @param {string[]} handles */
  async load(handles) {
    const missing = handles.filter((handle) => !this.#clips.has(handle));
    const fetching = missing.length ? this.#fetch(missing) : null;
    fetching?.catch(() => missing.forEach((handle) => this.#clips.delete(handle)));
    const clips = handles.map((handle) => {
      const clip = this.#clips.get(handle) ?? /** @type {Promise<Map<string, Clip>>} */ (fetching).then((all) => all.get(handle));
      touch(this.#clips, handle, clip, CLIPS_KEPT);
      return clip;
    });
    return (await Promise.all(clips)).filter((clip) => clip !== undefined);
  }

  /** For showing. A reviewer must see the raters' marks as they are now, not as they were fetched ahead. */
  async open(/** @type {string} */ handle) {
    return this.settings.kind === "adjudication" ? this.reload(handle) : (await this.load([handle]))[0];
  }

  /** As the server has it now. @param {string} handle */
  async reload(handle) {
    this.#clips.delete(handle);
    return (await this.load([handle]))[0];
  }

  /** One step that can be undone. @param {[Clip, Account][]} changes @param {number} frame */
  change(changes, frame = 0) {
    this.#remember(changes.map(([clip, after]) => ({ handle: clip.handle, frame, before: clip.account, after })));
    for (const [clip, account] of changes) this.save(clip, account);
  }

  /** One step that can be undone. @param {Clip} clip @param {object} view @param {number} frame */
  async changeView({ handle, brief }, view, frame) {
    await this.#saveView(handle, view);
    this.#remember([{ handle, frame, before: brief.view, after: view, isView: true }]);
  }

  /** @param {"undo" | "redo"} direction @returns {Promise<Change[] | undefined>} */
  async retrace(direction) {
    const [from, to] = direction === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    const step = from.at(-1);
    if (!step) return undefined;
    for (const clip of await this.load(step.map((change) => change.handle))) {
      const change = /** @type {Change} */ (step.find(({ handle }) => handle === clip.handle));
      const state = direction === "undo" ? change.before : change.after;
      if (change.isView) await this.#saveView(clip.handle, state);
      else if (clip.eventId === this.#written.get(clip.handle)) this.save(clip, { ...state, seconds: clip.account.seconds });
      else {
        from.pop();
        throw new Error(`${clip.brief.name} was changed elsewhere since, so that step is left as it is.`);
      }
    }
    to.push(/** @type {Change[]} */ (from.pop()));
    return step;
  }

  /** @param {Clip} clip @param {Account} account */
  save(clip, account) {
    const { project, rater, kind } = this.settings;
    const submission = { id: randomId(), project, rater, kind, clip: clip.handle, replaces: clip.eventId, account };
    clip.account = account;
    clip.eventId = submission.id;
    this.#written.set(clip.handle, submission.id);
    this.outbox.add(submission, clip.brief.name);
  }

  /** The marks that the server did not take, for the first clip that has any. */
  refused() {
    const refused = this.outbox.entries().filter((entry) => entry.outcome && entry.submission.kind === this.settings.kind);
    return refused.filter((entry) => entry.submission.clip === refused[0].submission.clip);
  }

  /** @param {Entry[]} refused @param {boolean} keepMine */
  async settle(refused, keepMine) {
    await this.outbox.send();
    const { submission } = refused[refused.length - 1];
    const clip = await this.reload(submission.clip);
    if (clip && keepMine) this.change([[clip, submission.account]]);
    this.outbox.remove(refused);
    return clip;
  }

  /** @param {Change[]} step */
  #remember(step) {
    this.done = [...this.done.slice(1 - UNDO_STEPS), step];
    this.undone = [];
  }

  /** @param {string} handle @param {object} view */
  async #saveView(handle, view) {
    await post(`clips/${handle}/view`, view);
    this.#clips.delete(handle);
  }

  /** @param {string[]} handles */
  async #fetch(handles) {
    // Read before asking: a mark may be acknowledged after the server has answered without it.
    const waiting = this.outbox.waiting().map((entry) => entry.submission);
    /** @type {Brief[]} */
    const briefs = await (await get("clips", { clips: handles, kind: this.settings.kind })).json();
    const clips = new Map(briefs.map((brief) => [brief.handle, new Clip(brief, this.settings.kind === "adjudication")]));
    for (const { clip: handle, kind, account, id } of waiting) {
      if (clips.has(handle) && kind === this.settings.kind) Object.assign(clips.get(handle), { account, eventId: id });
    }
    return clips;
  }
}
