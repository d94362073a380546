// Everything that a rater can do. Keys, buttons and the help sheet are all made from this one table.

/** @import {Grid} from "./grid.js" */
/** @import {Playback} from "./playback.js" */
/** @import {Player} from "./player.js" */
import { element } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string} text
 * @property {string[]} keys  As `keyName` spells them. The first is shown.
 * @property {() => unknown} run
 * @property {"clip" | "sequence" | "nothing"} [needs]  A clip, unless it says otherwise.
 * @property {() => unknown} [inGrid]  What it does in the grid, if anything.
 * @property {boolean} [repeats]  While its key is held.
 * @property {boolean} [whilePlaying]  Others stop the playback first.
 * @property {() => boolean} [isOn]
 * @property {() => unknown} [release]
 */

const SIDES = { both: "left", left: "right", right: "both" };
const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", "Shift+": "⇧", Backspace: "⌫", Delete: "Del", Escape: "Esc" };

/**
 * @param {{player: Player, playback: Playback, grid: Grid,
 *          dialogs: {help: () => void, unusable: () => void}}} parts
 * @returns {Record<string, Record<string, Command>>} By section of the help sheet.
 */
export function commandTable({ player, playback, grid, dialogs }) {
  const step = (text, key, by) => ({ text, keys: [key], needs: "sequence", repeats: true, run: () => player.goTo(player.frame + by) });
  const mark = (text, key, field) => ({ text, keys: [key], needs: "sequence", run: () => player.mark(field) });
  const set = (target, name, value) => ((target[name] = value), player.changed());
  const look = (text, key, name) => ({
    text, keys: [key], whilePlaying: true, isOn: () => player.looks[name], run: () => set(player.looks, name, !player.looks[name]),
  });
  const retrace = (text, keys, direction) => ({
    text, keys, needs: "nothing", run: () => player.retrace(direction), inGrid: () => grid.retrace(direction),
  });
  const labels = player.settings.labels.map(({ name }, place) => [
    `label ${name}`,
    { text: name, keys: place < 9 ? [String(place + 1)] : [], whilePlaying: true, run: () => player.label(name), inGrid: () => grid.relabel(name) },
  ]);
  return {
    Move: {
      play: { text: "Play", keys: ["Space"], needs: "sequence", whilePlaying: true, isOn: () => playback.playing, run: () => playback.toggle() },
      back: step("Back", "ArrowLeft", -1),
      forward: step("Forward", "ArrowRight", 1),
      backTen: step("−10", "Shift+ArrowLeft", -10),
      forwardTen: step("+10", "Shift+ArrowRight", 10),
      first: step("First", "Home", -Infinity),
      last: step("Last", "End", Infinity),
      slower: { text: "Slower", keys: ["-"], needs: "sequence", whilePlaying: true, run: () => playback.changeSpeed(-1) },
      faster: { text: "Faster", keys: ["+", "="], needs: "sequence", whilePlaying: true, run: () => playback.changeSpeed(1) },
      loop: { ...look("Loop", "T", "loop"), needs: "sequence" },
    },
    Mark: {
      neutral_frame: mark("Neutral", "N", "neutral_frame"),
      onset_frame: mark("Onset", "O", "onset_frame"),
      peak_frame: mark("Peak", "P", "peak_frame"),
      peak_end_frame: mark("Peak end", "Shift+P", "peak_end_frame"),
      offset_frame: mark("Offset", "E", "offset_frame"),
      clear: { text: "Clear here", keys: ["Backspace"], needs: "sequence", run: () => player.clearHere() },
      addEpisode: { text: "Add episode", keys: ["A"], needs: "sequence", run: () => player.addEpisode() },
      removeEpisode: { text: "Remove", keys: ["Delete"], needs: "sequence", run: () => player.removeEpisode() },
      earlierEpisode: { text: "Earlier", keys: ["ArrowUp"], needs: "sequence", run: () => player.chooseEpisode(player.episode - 1) },
      laterEpisode: { text: "Later", keys: ["ArrowDown"], needs: "sequence", run: () => player.chooseEpisode(player.episode + 1) },
    },
    Label: Object.fromEntries(labels),
    Clips: {
      confirm: { text: "Confirm", keys: ["Enter"], run: () => player.confirm(), inGrid: () => grid.confirm() },
      skip: { text: "Skip", keys: ["S"], run: () => player.skip(), inGrid: () => grid.skip() },
      unusable: { text: "Unusable", keys: ["U"], run: dialogs.unusable },
      undo: retrace("Undo", ["Ctrl+Z"], "undo"),
      redo: retrace("Redo", ["Ctrl+Y", "Ctrl+Shift+Z"], "redo"),
      previous: { text: "Previous", keys: ["[", "PageUp"], needs: "nothing", run: () => player.previous() },
      next: { text: "Next", keys: ["]", "PageDown"], needs: "nothing", run: () => player.next() },
      grid: { text: "Grid", keys: ["G"], needs: "nothing", isOn: () => grid.isOpen, run: () => grid.open(), inGrid: () => grid.close() },
      help: { text: "Keys", keys: ["?"], needs: "nothing", run: dialogs.help, inGrid: dialogs.help },
    },
    Look: {
      landmarks: look("Landmarks", "L", "landmarks"),
      zoom: look("Zoom to face", "Z", "zoom"),
      flick: {
        text: "Hold for neutral", keys: ["F"], needs: "sequence", isOn: () => player.flicking,
        run: () => set(player, "flicking", true), release: () => player.flicking && set(player, "flicking", false),
      },
      rotate: { text: "Rotate", keys: ["R"], run: () => player.correctView({ rotation: (player.clip.brief.view.rotation + 90) % 360 }) },
      side: { text: "Side", keys: ["V"], run: () => player.correctView({ side: SIDES[player.clip.brief.view.side] }) },
      box: { text: "Draw face box", keys: ["B"], isOn: () => player.drawingBox, run: () => set(player, "drawingBox", !player.drawingBox) },
      track: { text: "Track clip", keys: ["K"], run: () => player.track() },
      cancel: { text: "Cancel", keys: ["Escape"], run: () => set(player, "drawingBox", false), inGrid: () => grid.select([]) },
    },
  };
}

/** "P", "Shift+P", "Ctrl+Z", "3" or "?", whatever the keyboard's layout or Caps Lock. @param {KeyboardEvent} event */
export function keyName({ key, code, ctrlKey, metaKey, shiftKey, altKey }) {
  const sign = key.length === 1 && "?+=-[]".includes(key);
  if (sign && !metaKey && ctrlKey === altKey) return key;
  const latin = /^[a-z]$/i.test(key) ? key.toUpperCase() : /^Key([A-Z])$/.exec(code)?.[1];
  const digit = /^\d$/.test(key) ? key : /^Digit(\d)$/.exec(code)?.[1];
  const held = `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${shiftKey && !digit ? "Shift+" : ""}`;
  return held + (digit ?? latin ?? (key === " " ? "Space" : key));
}

/** @param {string | undefined} key */
export function keyCap(key) {
  const signed = Object.entries(KEY_SIGNS).reduce((text, [name, sign]) => text?.replace(name, sign), key);
  return signed ? element("kbd", {}, signed) : null;
}
