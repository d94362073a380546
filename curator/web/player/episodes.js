// The rules of an episode. The server holds the same ones; here they answer before a mark is sent.

/** @import {Episode, Field} from "./types.js" */

/** @type {{field: Field, name: string, short: string, colour: string}[]} */
export const MARKERS = [
  { field: "neutral_frame", name: "neutral", short: "N", colour: "#3b8fd4" },
  { field: "onset_frame", name: "onset", short: "O", colour: "#1aa07a" },
  { field: "peak_frame", name: "peak", short: "P", colour: "#e2641b" },
  { field: "peak_end_frame", name: "peak end", short: "P›", colour: "#c98a10" },
  { field: "offset_frame", name: "offset", short: "E", colour: "#b4679b" },
];

/** The frames of the expression itself, in the order in which they must come. @param {Episode} episode */
export function course(episode) {
  return MARKERS.slice(1).flatMap(({ field, name }) => {
    const frame = episode[field];
    return frame == null ? [] : [{ name, frame }];
  });
}

/** @param {Episode} episode @returns {string | null} */
export function contradiction(episode) {
  const steps = course(episode);
  for (let at = 1; at < steps.length; at++) {
    const [earlier, later] = [steps[at - 1], steps[at]];
    if (later.frame < earlier.frame) {
      return `the ${later.name} (${later.frame}) would be before the ${earlier.name} (${earlier.frame})`;
    }
  }
  const neutral = episode.neutral_frame;
  if (neutral == null || !steps.length || episode.label === "neutral") return null;
  const atPeak = neutral === episode.peak_frame || neutral === episode.peak_end_frame;
  const inside = steps[0].frame < neutral && neutral < steps[steps.length - 1].frame;
  return atPeak || inside ? `the neutral (${neutral}) would be inside the expression` : null;
}

/** @param {Episode[]} episodes @returns {string | null} */
export function overlap(episodes) {
  const spans = episodes.map(span).filter((ends) => ends !== null).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const clash = spans.find((ends, at) => at > 0 && ends[0] < spans[at - 1][1]);
  return clash ? `two episodes would overlap at frame ${clash[0]}` : null;
}

/** @param {Episode} episode @returns {[number, number] | null} */
export function span(episode) {
  const steps = course(episode);
  return steps.length ? [steps[0].frame, steps[steps.length - 1].frame] : null;
}

/**
 * The episode with its gaps filled from a proposal, as far as that contradicts nothing the rater marked.
 * @param {Episode} episode @param {Partial<Episode>} proposal @param {([number, number] | null)[]} taken The spans of the other episodes.
 * @returns {Episode} Its `taken` names what was filled.
 */
export function filled(episode, proposal, taken) {
  let result = { ...episode, taken: [...(episode.taken ?? [])] };
  for (const field of ["label", "peak_frame", "neutral_frame", "onset_frame", "offset_frame", "peak_end_frame"]) {
    if (result[field] != null || proposal[field] == null) continue;
    const tried = { ...result, [field]: proposal[field], taken: [...result.taken, field] };
    const ends = span(tried);
    const clashes = ends && taken.some((other) => other && ends[0] < other[1] && other[0] < ends[1]);
    if (!contradiction(tried) && !clashes) result = tried;
  }
  return result;
}
