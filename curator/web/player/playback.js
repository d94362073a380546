// Playing a clip by its own time stamps.

/** @import {Player} from "./player.js" */
import { span } from "./episodes.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

export class Playback {
  playing = false;
  #request = 0;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
  }

  toggle() {
    if (this.playing) return this.stop();
    const { player } = this;
    const { clip } = player;
    if (!clip || clip.isStill) return undefined;
    const { times } = clip.brief;
    const [first, last] = this.#range();
    if (player.frame >= last || player.frame < first) player.goTo(first);
    let [clock, shownAt] = [times[player.frame], performance.now()];

    const tick = (/** @type {number} */ now) => {
      if (clip !== player.clip) return this.stop();
      clock += (Math.max(0, now - shownAt) / 1000) * player.looks.speed;
      shownAt = now;
      let frame = player.frame;
      while (frame < last && times[frame + 1] <= clock && clip.frames.ready(frame + 1)) frame++;
      // Wait for a late picture rather than race past it.
      if (frame < last) clock = Math.min(clock, times[frame + 1]);
      if (player.frame === last) {
        if (!player.looks.loop) return this.stop();
        if (clock > times[last] + 0.1) [frame, clock] = [first, times[first]];
      }
      if (frame !== player.frame) player.goTo(frame);
      return (this.#request = requestAnimationFrame(tick));
    };
    this.playing = true;
    this.#request = requestAnimationFrame(tick);
    return player.changed();
  }

  stop() {
    if (!this.playing) return;
    cancelAnimationFrame(this.#request);
    this.playing = false;
    this.player.changed();
  }

  /** @param {number} steps */
  changeSpeed(steps) {
    const { looks } = this.player;
    looks.speed = SPEEDS[SPEEDS.indexOf(looks.speed) + steps] ?? looks.speed;
    this.player.changed();
  }

  /** A loop in a clip of several episodes keeps to the chosen one. */
  #range() {
    const { clip, looks, episode } = this.player;
    const ends = looks.loop && clip.shown.length > 1 ? span(clip.shown[episode]) : null;
    return ends && ends[0] < ends[1] ? ends : [0, clip.length - 1];
  }
}
