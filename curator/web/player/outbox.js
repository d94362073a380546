// Every mark is stored in the browser first, and leaves only once the server has committed it.

/** @import {Submission} from "./types.js" */
import { post } from "./api.js";

const BATCH = 100;
const BATCH_CHARACTERS = 2_000_000;
const RETRY_MS = 1000;
const PATIENCE_MS = 10_000;

/**
 * @typedef {object} Entry
 * @property {string} key
 * @property {Submission} submission
 * @property {string} name  The clip's name, for messages.
 * @property {"conflict" | "rejected"} [outcome]  Set when the server did not take it. A person must look.
 * @property {string} [reason]
 */

export class Outbox extends EventTarget {
  /** Why the last attempt to send failed. */
  trouble = "";
  /** @type {Map<string, string>} What the browser had no room to store. */
  #unstored = new Map();
  #sending = false;
  #lastOrder = 0;

  /** One browser and port serve many projects and raters, so the keys name both. */
  constructor(/** @type {string} */ project, /** @type {string} */ rater) {
    super();
    this.prefix = `curator/outbox/${project}/${encodeURIComponent(rater)}/`;
    this.rater = rater;
    setInterval(() => this.send(), RETRY_MS);
    addEventListener("storage", (event) => event.key?.startsWith(this.prefix) && this.#changed());
    addEventListener("beforeunload", (event) => this.#unstored.size && event.preventDefault());
  }

  /** @param {Submission} submission @param {string} name */
  add(submission, name) {
    // A mark must sort after the one that it replaces, even if the clock was set back in between.
    const newest = Number(this.#keys().at(-1)?.slice(this.prefix.length).split("-")[0] ?? 0);
    this.#lastOrder = Math.max(Date.now(), this.#lastOrder + 1, newest + 1);
    this.#store({ key: `${this.prefix}${this.#lastOrder}-${submission.id}`, submission, name });
    this.#changed();
    this.send();
  }

  /** @returns {Entry[]} Oldest first. */
  entries() {
    return this.#keys().flatMap((key) => JSON.parse(this.#unstored.get(key) ?? localStorage.getItem(key) ?? "[]"));
  }

  waiting() {
    return this.entries().filter((entry) => !entry.outcome);
  }

  /** @param {Entry[]} entries */
  remove(entries) {
    for (const { key } of entries) {
      localStorage.removeItem(key);
      this.#unstored.delete(key);
    }
    this.#changed();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      for (let batch = this.#nextBatch(); batch.length; batch = this.#nextBatch()) await this.#deliver(batch);
    } catch (error) {
      this.trouble = /** @type {Error} */ (error).message;
      this.#changed();
    } finally {
      this.#sending = false;
    }
  }

  #nextBatch() {
    let size = 0;
    const fits = (/** @type {Entry} */ entry, /** @type {number} */ place) =>
      (size += JSON.stringify(entry).length) < BATCH_CHARACTERS || place === 0;
    return this.waiting().slice(0, BATCH).filter(fits);
  }

  /** @param {Entry[]} batch */
  async #deliver(batch) {
    const path = `marks?${new URLSearchParams({ rater: this.rater })}`;
    const submissions = batch.map((entry) => entry.submission);
    const receipts = await (await post(path, submissions, { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
    this.trouble = "";
    batch.forEach((entry, place) => receipts[place].outcome === "saved" || this.#store({ ...entry, ...receipts[place] }));
    this.remove(batch.filter((_, place) => receipts[place].outcome === "saved"));
  }

  /** @param {Entry} entry */
  #store(entry) {
    const text = JSON.stringify(entry);
    try {
      localStorage.setItem(entry.key, text);
      this.#unstored.delete(entry.key);
    } catch {
      this.#unstored.set(entry.key, text);
    }
  }

  #keys() {
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return [...new Set([...stored, ...this.#unstored.keys()])].sort();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** It lives as long as the tab, whichever page is shown. @param {{project: string, rater: string}} settings */
export function outboxFor({ project, rater }) {
  const key = `${project}/${rater}`;
  if (!outboxes.has(key)) outboxes.set(key, new Outbox(project, rater));
  return /** @type {Outbox} */ (outboxes.get(key));
}

/** @param {{data: {project: string, rater: string}}} component */
export function mount({ data }) {
  outboxFor(data).send();
}
