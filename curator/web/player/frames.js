// One clip's pictures: fetched in packs, and decoded before they are asked for.

import { get } from "./api.js";

const PACK = 32;
const PACKS_KEPT = 12;
const DECODED_AROUND = 12;
const BITMAPS_KEPT = 96;

export class Frames {
  /** @type {Map<number, Promise<Map<number, Blob>>>} In order of last use. */
  #packs = new Map();
  /** @type {Map<number, Promise<ImageBitmap>>} In order of last use. */
  #decoding = new Map();
  /** @type {Map<number, ImageBitmap>} */
  #bitmaps = new Map();

  constructor(/** @type {string} */ handle, /** @type {number} */ rotation, /** @type {number} */ count) {
    this.path = `clips/${handle}/frames`;
    this.rotation = rotation;
    this.count = count;
  }

  /** The picture, if it can be drawn right now. @param {number} frame */
  ready(frame) {
    return this.#bitmaps.get(frame);
  }

  /** @param {number} frame @returns {Promise<ImageBitmap>} */
  load(frame) {
    const decoding = this.#decoding.get(frame) ?? this.#decode(frame);
    for (const dropped of touch(this.#decoding, frame, decoding, BITMAPS_KEPT)) this.#bitmaps.delete(dropped);
    return decoding;
  }

  /** Gets ready for whatever key comes next. @param {number} frame */
  warm(frame) {
    const near = [0, this.count - 1];
    for (let step = DECODED_AROUND; step >= 0; step--) near.push(frame - step, frame + step);
    for (const each of near.reverse()) if (each >= 0 && each < this.count) this.load(each).catch(() => {});
    if (frame + PACK < this.count) this.#pack(frame + PACK).catch(() => {});
  }

  /** Evenly spaced pictures, by frame. They are not kept here. */
  async spaced(/** @type {number} */ start, /** @type {number} */ count, step = 1) {
    const blobs = await this.#fetch(start, count, step);
    return new Map(await Promise.all([...blobs].map(async ([frame, blob]) => [frame, await createImageBitmap(blob)])));
  }

  /** @param {number} frame */
  async #decode(frame) {
    try {
      // After a jump, one picture comes sooner than its whole pack.
      const isJump = frame >= PACK && !this.#packs.has(frame - (frame % PACK)) && this.count > PACKS_KEPT * PACK;
      const blobs = await (isJump ? Promise.race([this.#fetch(frame, 1, 1), this.#pack(frame)]) : this.#pack(frame));
      const bitmap = await createImageBitmap(/** @type {Blob} */ (blobs.get(frame)));
      if (this.#decoding.has(frame)) this.#bitmaps.set(frame, bitmap);
      return bitmap;
    } catch (error) {
      this.#decoding.delete(frame);
      throw error;
    }
  }

  /** @param {number} frame */
  #pack(frame) {
    const start = frame - (frame % PACK);
    let pack = this.#packs.get(start);
    if (!pack) (pack = this.#fetch(start, PACK, 1)).catch(() => this.#packs.delete(start));
    touch(this.#packs, start, pack, PACKS_KEPT);
    return pack;
  }

  /** Each picture comes with its own frame number, so none can be shown as another. */
  async #fetch(/** @type {number} */ start, /** @type {number} */ count, /** @type {number} */ step) {
    const bytes = await (await get(this.path, { rotation: this.rotation, start, count, step })).arrayBuffer();
    const header = new DataView(bytes);
    const blobs = new Map();
    for (let at = 0; at < bytes.byteLength; ) {
      const length = header.getUint32(at + 4, true);
      blobs.set(header.getUint32(at, true), new Blob([new Uint8Array(bytes, at + 8, length)], { type: "image/jpeg" }));
      at += 8 + length;
    }
    return blobs;
  }
}

/**
 * Makes a key the most recently used, and drops the least recently used beyond the limit.
 * @template K, V @param {Map<K, V>} map @param {K} key @param {V} value @param {number} limit
 */
export function touch(map, key, value, limit) {
  map.delete(key);
  map.set(key, value);
  const dropped = map.size > limit ? [...map.keys()].slice(0, map.size - limit) : [];
  for (const old of dropped) map.delete(old);
  return dropped;
}
