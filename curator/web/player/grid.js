// Many stills or peaks at once, to confirm or relabel together.

/** @import {Clip} from "./clip.js" */
/** @import {Player} from "./player.js" */
import { element, swatch } from "./dom.js";
import { blank, drawFrame } from "./drawing.js";
import { openingFrame } from "./player.js";

const TILES = 24;
const TILE_SIZE = { width: 200, height: 200 };

export class Grid {
  isOpen = false;
  /** @type {Map<Clip, HTMLElement>} */
  #tiles = new Map();
  /** @type {Set<Clip>} */
  #selected = new Set();
  /** @type {Set<Clip>} Only a face that was on screen can be confirmed. */
  #seen = new Set();
  #lastClicked = 0;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.tiles = element("div.tiles");
    const advice = "Click faces to select them (Shift for a range), then give a label. Enter confirms every labelled face.";
    this.element = element("div.grid", {}, this.tiles, element("p", {}, advice));
  }

  /** From the current clip on. */
  async open() {
    const { clip, queue, library, settings } = this.player;
    if (!clip || settings.kind !== "mark") return this.close();
    return this.#show(await library.load([clip.handle, ...(await queue.upcoming(TILES - 1))]));
  }

  close() {
    this.isOpen = false;
    this.player.changed();
  }

  /** @param {Clip[]} clips */
  select(clips) {
    this.#selected = new Set(clips);
    for (const [clip, tile] of this.#tiles) {
      const { label } = clip.shown[0];
      const colour = this.player.settings.labels.find(({ name }) => name === label)?.colour ?? "transparent";
      tile.ariaPressed = String(this.#selected.has(clip));
      tile.lastChild.replaceChildren(swatch(colour), `${label ?? "no label"}${clip.account.status === "done" ? " ✓" : ""}`);
      tile.classList.toggle("ghost", !clip.episodes[0].label);
    }
  }

  /** @param {string} label */
  relabel(label) {
    if (!this.#selected.size) return this.player.say("Click the faces to label first.");
    this.player.library.change([...this.#selected].map((clip) => [clip, clip.with(0, "label", label)]));
    return this.select([]);
  }

  async confirm() {
    const open = [...this.#tiles.keys()].filter((clip) => ["draft", "skipped"].includes(clip.account.status));
    // The tile shows one frame, so a clip with several episodes, or none marked, needs the player.
    const isPlain = (/** @type {Clip} */ { shown, isStill }) =>
      shown.length === 1 && shown[0].label && (isStill || shown[0].peak_frame != null);
    const ready = open.filter((clip) => this.#seen.has(clip) && isPlain(clip));
    if (ready.length) this.player.library.change(ready.map((clip) => [clip, clip.confirmed()]));
    if (ready.length < open.length) this.player.say(`${open.length - ready.length} of these need a label or the player, and stay in the queue.`);
    await this.skip();
  }

  /** On to the next page. */
  async skip() {
    for (const clip of this.#tiles.keys()) this.player.queue.arriveAt(clip.handle);
    await this.player.next();
    await this.open();
  }

  /** @param {"undo" | "redo"} direction */
  async retrace(direction) {
    const { library } = this.player;
    const step = await library.retrace(direction);
    if (!step) return this.player.say(`There is nothing to ${direction}.`);
    const clips = await library.load(step.map(({ handle }) => handle));
    if (clips.every((clip) => this.#tiles.has(clip))) return this.select([]);
    this.player.show(clips[0], { remember: false });
    return this.#show(clips);
  }

  /** @param {Clip[]} clips */
  #show(clips) {
    this.#seen.clear();
    this.#tiles = new Map(clips.map((clip, place) => [clip, this.#tile(clip, place)]));
    this.tiles.replaceChildren(...this.#tiles.values());
    this.isOpen = true;
    this.select([]);
    this.player.changed();
  }

  /** @param {Clip} clip @param {number} place */
  #tile(clip, place) {
    const [canvas, frame] = [element("canvas"), openingFrame(clip)];
    const tile = element("button.tile", { title: clip.brief.name }, canvas, element("span.caption"));
    const draw = (/** @type {Map<number, ImageBitmap>} */ bitmaps) => {
      drawFrame(blank(canvas, TILE_SIZE), { x: 0, y: 0, ...TILE_SIZE }, clip, frame, bitmaps.get(frame), { zoom: true });
      this.#seen.add(clip);
      tile.dataset.painted = clip.brief.name;
    };
    clip.frames.spaced(frame, 1).then(draw, (error) => (tile.title = error.message));
    tile.onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
    tile.onclick = (/** @type {MouseEvent} */ event) => {
      const ends = [this.#lastClicked, place].sort((a, b) => a - b);
      const range = event.shiftKey ? [...this.#tiles.keys()].slice(ends[0], ends[1] + 1) : [clip];
      const others = [...this.#selected].filter((each) => each !== clip);
      this.select(this.#selected.has(clip) && !event.shiftKey ? others : [...others, ...range]);
      this.#lastClicked = place;
    };
    tile.ondblclick = () => (this.player.show(clip), this.close());
    return tile;
  }
}
