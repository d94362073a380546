// The filmstrip, the marks and the movement curve, on one axis of frames.

/** @import {Clip} from "./clip.js" */
/** @import {Episode} from "./types.js" */
/** @import {Player} from "./player.js" */
import { element, onResize } from "./dom.js";
import { blank, drawFrame } from "./drawing.js";
import { MARKERS, span } from "./episodes.js";

const STRIP = 58;
const LANE = 24;
const CURVE = 44;
const SMALLEST_CURVE = 0.06; // In eye distances, so that noise is not drawn as a mountain.
const STRIP_AFTER_MS = 60;

export class Timeline {
  #width = 0;
  /** @type {Clip | null} */
  #stripOf = null;

  /** @param {Player} player @param {(frame: number) => void} onSeek */
  constructor(player, onSeek) {
    this.player = player;
    this.strip = element("canvas.strip");
    this.lanes = element("canvas.lanes");
    this.head = element("div.playhead");
    this.element = element("div.timeline", { role: "slider", ariaLabel: "Timeline" }, this.strip, this.lanes, this.head);
    onResize(this.element, ({ width }) => {
      if (width !== this.#width) ([this.#width, this.#stripOf] = [width, null]), this.draw();
    });
    player.addEventListener("change", () => this.draw());
    player.addEventListener("frame", () => this.#moveHead());

    const seek = (/** @type {PointerEvent} */ event) => {
      const share = (event.clientX - this.element.getBoundingClientRect().left) / this.#width;
      if (player.clip && event.buttons === 1) onSeek(Math.floor(share * player.clip.length));
    };
    this.element.onpointerdown = (/** @type {PointerEvent} */ event) => (this.element.setPointerCapture(event.pointerId), seek(event));
    this.element.onpointermove = seek;
  }

  draw() {
    const { clip, episode: chosen } = this.player;
    if (!clip || clip.isStill || !this.#width) return;
    if (this.#stripOf !== clip) this.#startStrip(clip);
    const { others } = clip.brief;
    const height = LANE * (1 + others.length) + CURVE;
    this.lanes.style.height = `${height}px`;
    const context = blank(this.lanes, { width: this.#width, height });
    const ink = getComputedStyle(this.element).color;
    Object.assign(context, { font: "600 11px sans-serif", textBaseline: "middle" });

    const { episodes, shown } = clip;
    shown.forEach((episode, place) => this.#drawEpisode(context, 0, episode, episodes[place], place === chosen, ink));
    others.forEach(({ rater, account }, lane) => {
      const top = LANE * (lane + 1);
      Object.assign(context, { globalAlpha: 0.12, fillStyle: ink }).fillRect(0, top, this.#width, 1);
      for (const episode of account.episodes) this.#drawEpisode(context, top, episode, episode, true, ink);
      Object.assign(context, { globalAlpha: 0.7, fillStyle: ink, textAlign: "right" }).fillText(rater, this.#width - 6, top + LANE / 2);
    });
    this.#drawCurve(context, clip, height, ink);
    this.#moveHead();
  }

  /** @param {number} frame */
  #x(frame) {
    return ((frame + 0.5) / this.player.clip.length) * this.#width;
  }

  #moveHead() {
    if (this.player.clip) this.head.style.transform = `translateX(${this.#x(this.player.frame) - 1}px)`;
    this.element.ariaValueNow = String(this.player.frame);
  }

  /** A mark of the rater's own is solid. A proposed one is a ghost. */
  #drawEpisode(/** @type {CanvasRenderingContext2D} */ context, top, /** @type {Episode} */ shown, /** @type {Episode} */ own, isChosen, ink) {
    const ends = span(shown);
    Object.assign(context, { globalAlpha: isChosen ? 0.13 : 0.07, fillStyle: ink, textAlign: "center" });
    if (ends) context.fillRect(this.#x(ends[0]), top + 7, Math.max(2, this.#x(ends[1]) - this.#x(ends[0])), LANE - 14);
    context.globalAlpha = isChosen ? 1 : 0.45;
    for (const { field, short, colour } of MARKERS) {
      if (shown[field] == null || (!isChosen && field !== "peak_frame")) continue;
      const x = Math.max(10, Math.min(this.#x(shown[field]), this.#width - 10));
      const isGhost = own[field] == null;
      context.beginPath();
      context.roundRect(x - 9, top + 3.5, 18, LANE - 7, 4);
      context.setLineDash(isGhost ? [3, 2] : []);
      Object.assign(context, { fillStyle: isGhost ? `${colour}22` : colour, strokeStyle: colour, lineWidth: 1.5 });
      context.fill();
      context.stroke();
      context.fillStyle = isGhost ? ink : "#fff";
      context.fillText(short, x, top + LANE / 2 + 0.5);
    }
    context.setLineDash([]);
  }

  /** One bar a pixel at most, so an hour draws as quickly as a second. Frames without a face are shaded. */
  #drawCurve(/** @type {CanvasRenderingContext2D} */ context, /** @type {Clip} */ clip, bottom, ink) {
    const { movement } = clip.brief;
    const highest = movement.reduce((most, value) => Math.max(most, value ?? 0), SMALLEST_CURVE);
    const stride = Math.ceil(clip.length / this.#width);
    const accent = getComputedStyle(this.head).backgroundColor;
    const [curve, cell] = [new Path2D(), (stride * this.#width) / clip.length];
    Object.assign(context, { globalAlpha: 0.12, fillStyle: ink });
    curve.moveTo(this.#x(0), bottom);
    for (let frame = 0; frame < movement.length; frame += stride) {
      const found = movement.slice(frame, frame + stride).filter((value) => value !== null);
      if (!found.length) context.fillRect(this.#x(frame - 0.5), bottom - CURVE, cell, CURVE);
      curve.lineTo(this.#x(frame), bottom - 1 - ((CURVE - 6) * Math.max(0, ...found)) / highest);
    }
    if (movement.length) {
      Object.assign(context, { globalAlpha: 1, strokeStyle: accent, lineWidth: 1.5 }).stroke(curve);
      curve.lineTo(this.#x(clip.length - 1), bottom);
      Object.assign(context, { globalAlpha: 0.16, fillStyle: accent }).fill(curve);
    }
    Object.assign(context, { globalAlpha: 0.55, fillStyle: ink, textAlign: "left", font: "11px sans-serif" });
    context.fillText("movement", 6, bottom - CURVE + 8);
  }

  /** @param {Clip} clip */
  #startStrip(clip) {
    this.#stripOf = clip;
    const context = blank(this.strip, { width: this.#width, height: STRIP });
    const step = Math.ceil(clip.length / Math.min(32, Math.ceil(this.#width / STRIP)));
    const [start, cell] = [Math.floor(step / 2), (step * this.#width) / clip.length];
    const draw = async () => {
      const cells = Math.ceil(clip.length / step);
      const fetched = clip.length > 128 ? await clip.frames.spaced(start, cells, step) : null;
      for (let place = 0; place < cells; place++) {
        const frame = Math.min(start + place * step, clip.length - 1);
        const bitmap = fetched?.get(frame) ?? (await clip.frames.load(frame));
        if (this.#stripOf !== clip) return;
        const area = { x: place * cell, y: 0, width: cell - 1, height: STRIP };
        drawFrame(context, area, clip, frame, bitmap, { zoom: true });
      }
    };
    setTimeout(() => this.#stripOf === clip && draw().catch(() => {}), STRIP_AFTER_MS);
  }
}
