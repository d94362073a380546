// Keys and buttons. Commands run one after another, so a key pressed early lands on the clip it was meant for.

/** @import {Command} from "./commands.js" */
/** @import {Grid} from "./grid.js" */
/** @import {Playback} from "./playback.js" */
/** @import {Player} from "./player.js" */
import { keyCap, keyName } from "./commands.js";
import { element } from "./dom.js";

export class Controls {
  /** @type {(() => unknown)[]} */
  #waiting = [];
  #busy = false;
  #cameByTab = false;
  /** @type {[HTMLButtonElement, Command][]} */
  #buttons = [];

  /** @param {Record<string, Record<string, Command>>} table @param {{player: Player, playback: Playback, grid: Grid}} parts */
  constructor(table, { player, playback, grid }) {
    /** @type {Record<string, Command>} */
    this.commands = Object.assign({}, ...Object.values(table));
    this.byKey = new Map(Object.values(this.commands).flatMap((command) => command.keys.map((key) => [key, command])));
    Object.assign(this, { player, playback, grid });
    player.addEventListener("change", () => this.#refreshButtons());
  }

  /** In the capture phase, ahead of Streamlit's own keys. @param {AbortSignal} signal */
  listen(signal) {
    const options = { capture: true, signal };
    addEventListener("keydown", (event) => this.#onKey(event), options);
    addEventListener("keyup", (event) => this.#release(this.byKey.get(keyName(event))), options);
    addEventListener("pointerdown", () => (this.#cameByTab = false), options);
    addEventListener("blur", (event) => event.target === window && this.#release(this.commands.flick), options);
  }

  /** Runs at once if nothing is under way. @param {() => unknown} action */
  async enqueue(action) {
    this.#waiting.push(action);
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting.length) {
      try {
        const result = this.#waiting.shift()();
        if (result instanceof Promise) await result;
      } catch (error) {
        // Keys typed ahead were meant for a state that did not come about.
        this.#waiting = [];
        this.player.say(/** @type {Error} */ (error).message);
      }
    }
    this.#busy = false;
  }

  /** @param {string} name @param {...Node} extra Shown before the text. */
  button(name, ...extra) {
    const command = this.commands[name];
    const button = element("button", { type: "button" }, ...extra, element("span.text", {}, command.text), keyCap(command.keys[0]));
    button.dataset.command = name;
    // A button that kept the focus would take the next Space or Enter for itself.
    button.onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
    if (command.release) {
      button.onpointerdown = () => this.#run(command);
      button.onpointerup = button.onpointerleave = () => this.#release(command);
    } else button.onclick = () => this.#run(command);
    this.#buttons.push([button, command]);
    return button;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const command = this.byKey.get(keyName(event));
    const path = /** @type {Element[]} */ (event.composedPath());
    const isIn = (/** @type {string} */ selector) => path.some((node) => node.matches?.(selector));
    // A control that was reached with Tab keeps its own keys. One that was clicked hands them back.
    const controlsKey = isIn("select") || (["Enter", " "].includes(event.key) && isIn("button, a"));
    const isTheirs = isIn("input, textarea, dialog, [role=menu]") || (this.#cameByTab && controlsKey);
    this.#cameByTab = event.key === "Tab" || (this.#cameByTab && (isTheirs || !command));
    if (!command || isTheirs) return;
    if (isIn("select")) /** @type {HTMLElement} */ (path[0]).blur();
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || (command.repeats && !this.#busy)) this.#run(command);
  }

  /** @param {Command} command */
  #run(command) {
    this.enqueue(() => {
      const action = this.#actionOf(command);
      if (!action) return undefined;
      this.player.noteActivity();
      if (!command.whilePlaying) this.playback.stop();
      return action();
    });
  }

  /** @param {Command | undefined} command */
  #release(command) {
    if (command?.release) this.enqueue(command.release);
  }

  /** What the command does just now, if anything. @param {Command} command */
  #actionOf({ run, inGrid, needs = "clip" }) {
    const { clip } = this.player;
    if (this.grid.isOpen) return inGrid;
    return needs === "nothing" || (clip && (needs === "clip" || !clip.isStill)) ? run : undefined;
  }

  #refreshButtons() {
    for (const [button, command] of this.#buttons) {
      button.disabled = !this.#actionOf(command);
      if (command.isOn) button.ariaPressed = String(command.isOn());
    }
  }
}
