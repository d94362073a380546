// Beside the picture: the neutral and the peak, the marks, the labels, and the way on.

/** @import {Controls} from "./controls.js" */
/** @import {Player} from "./player.js" */
import { element, onResize, swatch } from "./dom.js";
import { blank, drawFrame } from "./drawing.js";
import { MARKERS } from "./episodes.js";

/** @param {Player} player @param {Controls} controls */
export function panel(player, controls) {
  const button = (/** @type {string} */ name) => controls.button(name);
  const confirm = button("confirm");
  confirm.classList.add("primary");
  return element(
    "div.panel",
    {},
    element("div.pair.for-sequences", {}, keyPicture(player, controls, MARKERS[0]), keyPicture(player, controls, MARKERS[2])),
    element("div.marks.for-sequences", {}, ...MARKERS.map((marker) => markButton(player, controls, marker)), button("clear")),
    episodeRow(player, controls),
    otherRaters(player, controls),
    element("div.labels", {}, ...player.settings.labels.map((label) => labelButton(player, controls, label))),
    element("div.onward", {}, confirm, button("skip"), button("unusable")),
  );
}

function keyPicture(/** @type {Player} */ player, /** @type {Controls} */ controls, { field, name }) {
  const [canvas, caption] = [element("canvas"), element("figcaption")];
  const figure = element("figure", {}, canvas, caption);
  const frameNow = () => player.clip?.shown[player.episode][field];
  let size = { width: 0, height: 0 };
  const draw = () => {
    const [{ clip }, frame, context] = [player, frameNow(), blank(canvas, size)];
    const isGhost = frame != null && clip.episodes[player.episode][field] == null;
    figure.classList.toggle("ghost", isGhost);
    caption.textContent = frame == null ? `No ${name} yet` : `${isGhost ? "Proposed " : ""}${name} · ${frame}`;
    if (frame == null) return;
    const bitmap = clip.frames.ready(frame);
    if (bitmap) drawFrame(context, { x: 0, y: 0, ...size }, clip, frame, bitmap, { zoom: true });
    else clip.frames.load(frame).then(() => clip === player.clip && draw(), () => {});
  };
  figure.onclick = () => controls.enqueue(() => player.goTo(frameNow() ?? player.frame));
  onResize(figure, (next) => ((size = next), draw()));
  player.addEventListener("change", draw);
  return figure;
}

function markButton(/** @type {Player} */ player, /** @type {Controls} */ controls, { field, colour }) {
  const button = controls.button(field, swatch(colour));
  const value = element("span.value");
  button.lastChild.before(value);
  player.addEventListener("change", () => {
    const { clip, episode } = player;
    value.textContent = clip?.shown[episode][field] ?? "";
    value.classList.toggle("ghost", clip?.episodes[episode][field] == null);
  });
  return button;
}

function labelButton(/** @type {Player} */ player, /** @type {Controls} */ controls, { name, colour }) {
  const button = controls.button(`label ${name}`, swatch(colour));
  button.title = name;
  player.addEventListener("change", () => {
    const { clip, episode } = player;
    const isShown = !controls.grid.isOpen && clip?.shown[episode].label === name;
    button.ariaPressed = String(isShown && clip.episodes[episode].label === name);
    button.classList.toggle("ghost", isShown && button.ariaPressed === "false");
  });
  return button;
}

function episodeRow(/** @type {Player} */ player, /** @type {Controls} */ controls) {
  const text = element("span.grow");
  const [earlier, later] = [controls.button("earlierEpisode"), controls.button("laterEpisode")];
  for (const button of [earlier, later]) button.classList.add("key-only");
  player.addEventListener("change", () => {
    const { clip, episode } = player;
    if (!clip) return;
    const { episodes } = clip;
    const proposal = clip.account.status !== "done" && clip.proposalFor(episodes[episode]);
    const sources = { dataset: "dataset's frames", raters: "as far as agreed", landmarks: `confidence ${proposal?.confidence?.toFixed(2)}` };
    const proposed = proposal && sources[clip.brief.proposed_by];
    text.textContent = [`Episode ${episode + 1}/${episodes.length}`, proposed].filter(Boolean).join(" · ");
    earlier.hidden = later.hidden = episodes.length < 2;
  });
  return element("div.episodes.for-sequences", {}, text, earlier, later, controls.button("addEpisode"), controls.button("removeEpisode"));
}

/** For a reviewer: what each rater said. A click starts the decision from it. */
function otherRaters(/** @type {Player} */ player, /** @type {Controls} */ controls) {
  const list = element("div.raters");
  let listed = null;
  player.addEventListener("change", () => {
    if (listed === player.clip) return;
    listed = player.clip;
    const rows = (listed?.brief.others ?? []).map(({ rater, account }) => {
      const said = account.episodes.map(({ label, peak_frame: peak }) => `${label ?? "no label"}${listed.isStill || peak == null ? "" : ` at ${peak}`}`);
      const summary = [account.status === "done" ? "" : account.status, said.join(", "), account.note].filter(Boolean).join(": ");
      const onclick = () => controls.enqueue(() => player.adopt(account));
      const onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
      return element("button", { onclick, onmousedown, title: summary }, element("b", {}, rater), element("span.text", {}, summary), "Take");
    });
    list.replaceChildren(...rows);
  });
  return list;
}
