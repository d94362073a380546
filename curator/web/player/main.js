// Puts the player together inside its Streamlit component.

/** @import {Settings} from "./types.js" */
import { commandTable } from "./commands.js";
import { Controls } from "./controls.js";
import { element } from "./dom.js";
import { Grid } from "./grid.js";
import { endOfQueue, helpDialog, refusedMarks, toast, unusableDialog } from "./notices.js";
import { panel } from "./panel.js";
import { Playback } from "./playback.js";
import { Player } from "./player.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { toolbar } from "./toolbar.js";

/** @type {{parent: ShadowRoot, identity: string, stop: () => void} | null} */
let running = null;

/** Streamlit calls this again whenever the page runs, which must not restart the player. */
export function mount(/** @type {{parentElement: ShadowRoot, data: Settings}} */ { parentElement: parent, data }) {
  const identity = JSON.stringify({ ...data, open: null, dataset: null });
  if (running?.parent !== parent || running.identity !== identity || data.open || data.dataset) {
    running?.stop();
    running = { parent, identity, stop: start(parent, data) };
  }
  const started = running;
  return () => {
    started.stop();
    if (running === started) running = null;
  };
}

/** @param {ShadowRoot} parent @param {Settings} settings */
function start(parent, settings) {
  const leaving = new AbortController();
  const player = new Player(settings, (action) => leaving.signal.aborted || controls.enqueue(action));
  const parts = { player, playback: new Playback(player), grid: new Grid(player) };

  const dialogs = { help: () => help.showModal(), unusable: () => unusable.showModal() };
  const table = commandTable({ ...parts, dialogs });
  const controls = new Controls(table, parts);
  const help = helpDialog(table);
  const unusable = unusableDialog((note) => controls.enqueue(() => player.flagUnusable(note)));
  const stage = new Stage(player, (box) => controls.enqueue(() => player.correctView({ box })));
  const timeline = new Timeline(player, (frame) => controls.enqueue(() => (parts.playback.stop(), player.goTo(frame))));

  const root = element(
    "div.player",
    { hidden: true },
    toolbar(player, controls, leaving.signal),
    refusedMarks(player, controls, leaving.signal),
    element("div.middle", {}, tools(player, controls), stage.element, parts.grid.element, panel(player, controls), toast(player)),
    element("div.bottom.for-sequences", {}, transport(player, controls), timeline.element),
    endOfQueue(player, controls),
    help,
    unusable,
  );
  player.addEventListener("change", () => {
    const { clip } = player;
    root.dataset.shows = parts.grid.isOpen ? "grid" : !clip ? "end" : clip.isStill ? "still" : "sequence";
  });
  const style = element("link", { rel: "stylesheet", href: "/player/player.css", onload: () => (root.hidden = false) });
  root.dataset.kind = settings.kind;
  parent.append(style, root);
  controls.listen(leaving.signal);
  controls.enqueue(() => player.start());
  return () => {
    leaving.abort();
    parts.playback.stop();
    root.remove();
    style.remove();
  };
}

function tools(/** @type {Player} */ player, /** @type {Controls} */ controls) {
  const group = (/** @type {string[]} */ ...names) => element("div.group", {}, ...names.map((name) => controls.button(name)));
  const column = element(
    "div.tools",
    {},
    group("landmarks", "zoom", "flick"),
    group("rotate", "side", "box", "track"),
    group("undo", "redo", "previous", "next"),
  );
  player.addEventListener("change", () => {
    column.querySelector("[data-command=side] .text").textContent = `Side: ${player.clip?.brief.view.side ?? ""}`;
    column.querySelector("[data-command=track]").hidden = Boolean(player.clip?.brief.size);
  });
  return column;
}

function transport(/** @type {Player} */ player, /** @type {Controls} */ controls) {
  const buttons = (/** @type {string[]} */ ...names) => names.map((name) => controls.button(name));
  const [position, speed] = [element("span.position.grow"), element("span.speed")];
  const refresh = () => {
    const { clip, frame, looks } = player;
    if (clip) position.textContent = `Frame ${frame} of 0–${clip.length - 1} · ${clip.brief.times[frame].toFixed(2)} s`;
    speed.textContent = `${looks.speed}×`;
  };
  for (const event of ["frame", "change"]) player.addEventListener(event, refresh);
  const moves = buttons("first", "backTen", "back", "play", "forward", "forwardTen", "last");
  return element("div.row", {}, ...moves, position, ...buttons("slower"), speed, ...buttons("faster", "loop"));
}
