// The clips that are at hand, and every change to them on its way to the outbox.

/** @import {Account, Brief, Settings} from "./types.js" */
/** @import {Entry} from "./outbox.js" */
import { get, randomId } from "./api.js";
import { Clip } from "./clip.js";
import { touch } from "./frames.js";
import { outboxFor } from "./outbox.js";

const CLIPS_KEPT = 64;
const UNDO_STEPS = 500;

/** @typedef {{handle: string, frame: number, before: Account, after: Account}} Change */

export class Library {
  /** @type {Map<string, Promise<Clip | undefined>>} In order of last use. */
  #clips = new Map();
  /** @type {Change[][]} A step can change many clips. */
  undone = [];
  /** @type {Change[][]} */
  done = [];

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

  /** As the server has it now. @param {string} handle */
  async reload(handle) {
    this.#clips.delete(handle);
    return (await this.load([handle]))[0];
  }

  /** One step that can be undone. @param {[Clip, Account][]} changes @param {number} frame */
  change(changes, frame = 0) {
    this.done.push(changes.map(([clip, after]) => ({ handle: clip.handle, frame, before: clip.account, after })));
    this.done.splice(0, this.done.length - UNDO_STEPS);
    this.undone = [];
    for (const [clip, account] of changes) this.save(clip, account);
  }

  /** @param {"undo" | "redo"} direction @returns {Promise<Change[] | undefined>} */
  async retrace(direction) {
    const [from, to] = direction === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    const step = from.at(-1);
    if (!step) return undefined;
    for (const clip of await this.load(step.map((change) => change.handle))) {
      const change = /** @type {Change} */ (step.find(({ handle }) => handle === clip.handle));
      this.save(clip, { ...(direction === "undo" ? change.before : change.after), seconds: clip.account.seconds });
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

  /** @param {string[]} handles */
  async #fetch(handles) {
    // Read before asking: a mark may be acknowledged after the server has answered without it.
    const waiting = this.outbox.waiting().map((entry) => entry.submission);
    /** @type {Brief[]} */
    const briefs = await (await get("clips", { clips: handles, kind: this.settings.kind })).json();
    const clips = new Map(briefs.map((brief) => [brief.handle, new Clip(brief)]));
    for (const { clip: handle, kind, account, id } of waiting) {
      if (clips.has(handle) && kind === this.settings.kind) Object.assign(clips.get(handle), { account, eventId: id });
    }
    return clips;
  }
}
