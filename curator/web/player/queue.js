// The order of the clips. The next few are known ahead, so that Enter never waits for the server.

/** @import {Library} from "./library.js" */
import { get } from "./api.js";

const ASKED_AT_ONCE = 48;
const REFILL_BELOW = 8;
const COUNT_AFTER_MS = 400;

export class Queue extends EventTarget {
  counts = { shown: 0, todo: 0, finished: 0, skipped: 0 };
  /** Whether marks were on their way when the server last counted. */
  countsAreBehind = false;
  /** @type {string[]} */
  #ahead = [];
  /** @type {string[]} */
  #visited = [];
  /** @type {Set<string>} Left in this tab since the last question, which the server may not know yet. */
  #justLeft = new Set();
  /** @type {Promise<void> | null} */
  #asking = null;
  #version = 0;
  #timer = 0;

  /** @param {Library} library @param {Record<string, string>} filters */
  constructor(library, filters) {
    super();
    this.library = library;
    this.filters = filters;
    /** @type {string | null} */
    this.current = null;
  }

  /** @param {Record<string, string>} filters */
  refilter(filters) {
    this.filters = { ...this.filters, ...filters };
    this.current = null;
    this.#visited = [];
    this.#forget();
  }

  /** Notes that a clip is on screen. @param {string | null} handle */
  arriveAt(handle, remember = true) {
    if (handle === this.current) return;
    if (this.current && remember) this.#visited.push(this.current);
    if (this.current) this.#justLeft.add(this.current);
    if (handle && this.#ahead[0] === handle) this.#ahead.shift();
    else if (handle && !remember && this.current) this.#ahead = [this.current, ...this.#ahead.filter((each) => each !== handle)];
    else this.#forget();
    this.current = handle;
    if (this.#ahead.length < REFILL_BELOW) this.#refill().catch(() => {});
    else this.recount();
  }

  /** The next clips, fewer at the end of the queue. @param {number} count */
  async upcoming(count) {
    if (this.#ahead.length < Math.min(count, 1)) await this.#refill();
    if (!this.#ahead.length || (count > REFILL_BELOW && this.#ahead.length < count)) await this.#refill();
    return this.#ahead.slice(0, count);
  }

  /** @param {string[]} handles */
  drop(handles) {
    this.#ahead = this.#ahead.filter((handle) => !handles.includes(handle));
  }

  async previous() {
    if (this.#visited.length) return this.#visited.pop();
    const show = this.filters.show === "todo" ? "all" : this.filters.show;
    return (await this.#ask({ show, after: this.current, backwards: true, limit: 1 })).handles[0];
  }

  /** Once the keys have rested. */
  recount() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#refill().catch(() => {}), COUNT_AFTER_MS);
  }

  #forget() {
    this.#ahead = [];
    this.#asking = null;
    this.#version++;
  }

  #refill() {
    const version = this.#version;
    return (this.#asking ??= this.#fetchAhead(version).finally(() => version === this.#version && (this.#asking = null)));
  }

  /** @param {number} version */
  async #fetchAhead(version) {
    const unsent = this.library.outbox.waiting().map((entry) => entry.submission.clip);
    const after = this.current;
    this.#justLeft.clear();
    const { handles, ...counts } = await this.#ask({ after, limit: ASKED_AT_ONCE });
    if (version !== this.#version) return;
    const passed = new Set([...this.#justLeft, this.current, ...(this.filters.show === "all" ? [] : unsent)]);
    this.#ahead = handles.filter((/** @type {string} */ handle) => !passed.has(handle));
    this.counts = counts;
    this.countsAreBehind = unsent.length > 0;
    if (this.countsAreBehind && !this.library.outbox.waiting().length) this.recount();
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Record<string, unknown>} parameters */
  async #ask(parameters) {
    return (await get("queue", { ...this.filters, ...parameters })).json();
  }
}
