// The dataset's own action units, phases and ratings, in words.

/** @import {Coding} from "./types.js" */

const INTENSITIES = " ABCDE";

/** A line for each kind that the clip has. @param {Coding} coding @param {number} frame */
export function describeCoding({ action_units: units, phases, ratings }, frame) {
  const scored = units.map(({ unit, intensity }) => `${unit}${INTENSITIES[intensity] ?? ""}`);
  const rated = [...ratings].sort((a, b) => b.rating - a.rating).map(({ label, rating }) => `${label}\u00a0${rating.toFixed(2)}`);
  const lines = [
    units.length && `Action units: ${scored.join(" + ")}`,
    phases.length && `Phase: ${phasesAt(phases, frame)}`,
    ratings.length && `Mean ratings: ${rated.join(" · ")}`,
  ];
  return lines.filter(Boolean).join("\n");
}

function phasesAt(/** @type {Coding["phases"]} */ phases, /** @type {number} */ frame) {
  const current = new Map(phases.filter((start) => start.frame <= frame).map(({ unit, phase }) => [unit, phase]));
  const described = ["onset", "apex", "offset"].map((phase) => {
    const units = [...current.keys()].filter((unit) => current.get(unit) === phase);
    return units.length ? `${phase} of ${units.join(", ")}` : "";
  });
  return described.filter(Boolean).join(" · ") || "neutral";
}
