// The large picture, and the box that can be drawn on it.

/** @import {Area} from "./drawing.js" */
/** @import {Player} from "./player.js" */
import { describeCoding } from "./coding.js";
import { element, onResize } from "./dom.js";
import { blank, drawFrame } from "./drawing.js";

const SMALLEST_BOX = 16;

function setText(/** @type {Element} */ target, /** @type {string} */ text) {
  if (target.textContent !== text) target.textContent = text;
}

export class Stage {
  #size = { width: 0, height: 0 };
  /** @type {Area | null} */
  #placed = null;
  /** @type {{from: number[], to: number[]} | null} */
  #drag = null;

  /** @param {Player} player @param {(box: object) => void} onBox */
  constructor(player, onBox) {
    this.player = player;
    this.canvas = element("canvas.picture", { role: "img", ariaLabel: "The current frame" });
    this.note = element("div.note");
    this.coding = element("div.coding");
    this.element = element("div.stage", {}, this.canvas, this.note, this.coding);
    onResize(this.element, (size) => ((this.#size = size), this.draw()));
    for (const event of ["frame", "change"]) player.addEventListener(event, () => this.draw());

    this.canvas.onpointerdown = (/** @type {PointerEvent} */ event) => {
      if (!player.drawingBox) return;
      this.canvas.setPointerCapture(event.pointerId);
      this.#drag = { from: [event.offsetX, event.offsetY], to: [event.offsetX, event.offsetY] };
    };
    this.canvas.onpointermove = (/** @type {PointerEvent} */ event) => {
      if (this.#drag) ((this.#drag.to = [event.offsetX, event.offsetY]), this.draw());
    };
    this.canvas.onpointerup = () => {
      const box = this.#drawnBox();
      this.#drag = null;
      if (box) onBox(box);
      this.draw();
    };
  }

  draw() {
    const { clip, shownFrame: frame, looks, drawingBox } = this.player;
    const context = blank(this.canvas, this.#size);
    const bitmap = clip?.frames.ready(frame);
    this.canvas.classList.toggle("crosshair", drawingBox);
    this.#tell(bitmap ? this.#remark() : "");
    setText(this.coding, clip ? describeCoding(clip.brief.coding, frame) : "");
    // What is on screen, for tests and benchmarks. Until a picture arrives the stage is empty, never stale.
    this.canvas.dataset.painted = clip && bitmap ? `${clip.brief.name}:${frame}` : "";
    if (!clip) return;
    if (!bitmap) {
      const stillWanted = () => clip === this.player.clip && frame === this.player.shownFrame;
      clip.frames.load(frame).then(() => stillWanted() && this.draw(), (error) => stillWanted() && this.#tell(error.message));
      return;
    }
    const area = { x: 0, y: 0, ...this.#size };
    this.#placed = drawFrame(context, area, clip, frame, bitmap, { ...looks, zoom: looks.zoom && !drawingBox });
    if (this.#drag) {
      const { from, to } = this.#drag;
      context.strokeStyle = "#5eead4";
      context.strokeRect(from[0], from[1], to[0] - from[0], to[1] - from[1]);
    }
  }

  #remark() {
    const { clip, shownFrame, flicking, drawingBox, tracking } = this.player;
    if (drawingBox) return "Drag a box around the face, from brows to chin. Esc cancels.";
    if (flicking) return `Neutral, frame ${shownFrame}`;
    if (!clip.brief.size) return tracking ? "Tracking…" : "Not tracked yet. K tracks this clip.";
    return clip.brief.movement[shownFrame] === null ? "No face found here. B lets you draw its box." : "";
  }

  /** @param {string} text */
  #tell(text) {
    setText(this.note, text);
  }

  #drawnBox() {
    if (!this.#drag || !this.#placed) return null;
    const [{ from, to }, { x, y, width, height }] = [this.#drag, this.#placed];
    const side = (Math.abs(to[0] - from[0]) + Math.abs(to[1] - from[1])) / 2;
    const middle = { x: ((from[0] + to[0]) / 2 - x) / width, y: ((from[1] + to[1]) / 2 - y) / height };
    const inside = Object.values(middle).every((share) => share >= 0 && share <= 1);
    return inside && side >= SMALLEST_BOX ? { frame: this.player.frame, ...middle, side: Math.min(1, side / width) } : null;
  }
}
