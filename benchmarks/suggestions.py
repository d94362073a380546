"""How often the suggested frames are right, on faces of known timing: `python -m benchmarks.suggestions`.

The suggestions were tuned on every second London person and one family of curves, which `--tuning` measures.
Without it, the other people move along other curves.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.warped_faces import Script, Series, WarpedFace, london_subjects, random_blinks
from curator.demo.expressions import EXPRESSIONS
from curator.demo.layouts.acting import neutral_to_peak, speaking, there_and_back
from curator.demo.layouts.video import write_video
from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.following import Followed, follow_person
from curator.faces.landmark_model import landmark_model_path
from curator.faces.suggestions import Suggestion, suggest_frames
from curator.media.video import read_video, scan_video

LEAST_PEAK, MOST_NEUTRAL, MOST_CLOSURE, MOST_IDLE_CONFIDENCE = 0.9, 0.1, 0.5, 0.2
SEED = 3
DEMO_PEOPLE, DEMO_RATE = 6, 25
DEMO_LABELS = [label for label in EXPRESSIONS if label not in ("neutral", "relief")]

Ease = Callable[[Series], Series]
"""From the share of a movement's time to the share of its way."""

TUNING_EASES: list[Ease] = [
    lambda x: x * x * (3 - 2 * x),
    lambda x: x,
    lambda x: x**1.7,
    lambda x: (1 - np.exp(-3 * x)) / (1 - np.exp(-3)),
    lambda x: x + 0.7 * np.sin(4 * np.pi * x) / (4 * np.pi),  # hesitates half way
]
HELD_OUT_EASES: list[Ease] = [
    lambda x: np.sin(np.pi * x / 2),
    lambda x: 1 - np.cos(np.pi * x / 2),
    lambda x: x**3 * (10 - 15 * x + 6 * x * x),  # least jerk
    lambda x: x + 0.5 * np.sin(6 * np.pi * x) / (6 * np.pi),  # hesitates twice
]

Step = tuple[tuple[float, float], tuple[float, float]]
"""The range of a step's length in seconds, and of the strength at which it ends."""

NONE, PART, FULL = (0.0, 0.0), (0.25, 0.45), (1.0, 1.0)
REST: Step = ((0.2, 0.7), NONE)
RISE: Step = ((0.25, 0.8), FULL)
HOLD: Step = ((0.2, 0.9), (0.85, 1.0))
FALL: Step = ((0.3, 0.9), NONE)


@dataclass(frozen=True)
class Curve:
    start: tuple[float, float]
    steps: tuple[Step, ...]
    episodes: int = 1
    has_neutral: bool = True


CURVES = {
    "neutral to peak": Curve(NONE, (((0.03, 0.2), NONE), RISE, ((0.03, 0.3), FULL))),
    "neutral to peak, 6–10 frames": Curve(NONE, (((0.2, 0.3), FULL),)),
    "there and back": Curve(NONE, (REST, RISE, HOLD, FALL, REST)),
    "starts mid-expression": Curve((0.4, 1.0), (((0.1, 0.5), FULL), HOLD, FALL, REST)),
    "no neutral": Curve(PART, (((0.3, 0.8), PART), RISE, HOLD, ((0.3, 0.9), PART)), has_neutral=False),
    "three episodes": Curve(NONE, (REST, *(RISE, HOLD, FALL, REST) * 3), episodes=3),
    "nothing happens": Curve(NONE, (((1.0, 2.5), NONE),), episodes=0),
}


@dataclass(frozen=True)
class Trial:
    kind: str
    script: Script
    followed: Followed
    episodes: int = 1
    has_neutral: bool = True


def warped_trials(*, tuning: bool, seed: int) -> Iterator[Trial]:
    for subject in london_subjects()[0 if tuning else 1 :: 2]:
        face = WarpedFace(subject, grey=True)
        random = np.random.default_rng([int(subject), seed])
        for kind, curve in CURVES.items():
            script = _script(curve, TUNING_EASES if tuning else HELD_OUT_EASES, random)
            frames = (cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in face.frames(script, random))
            yield Trial(kind, script, _tracked(frames), curve.episodes, curve.has_neutral)


def demo_trials(*, tuning: bool) -> Iterator[Trial]:
    for seed in range(DEMO_PEOPLE) if tuning else range(100, 100 + DEMO_PEOPLE):
        portrait, random = Portrait(invent_person(seed), (640, 480)), np.random.default_rng(seed)
        for act, label in product((neutral_to_peak, there_and_back, speaking), DEMO_LABELS):
            performance = act(label, random)
            strengths, closures = np.array([(now.strength, now.blink) for now in performance.moments]).T
            script = Script(np.arange(len(strengths)) / DEMO_RATE, strengths, closures)
            followed = _tracked(performance.frames(portrait, random))
            has_neutral = act is not speaking
            yield Trial(label if has_neutral else "speaking, no neutral", script, followed, 1, has_neutral)


def is_right(trial: Trial, episodes: list[Suggestion]) -> bool:
    """Each true episode is found once, with its peak and its neutral in bounds and out of any blink."""
    if not trial.episodes:
        return len(episodes) == 1 and episodes[0].confidence < MOST_IDLE_CONFIDENCE
    strengths, is_open = trial.script.strengths, trial.script.closures < MOST_CLOSURE
    peaks = np.flatnonzero(is_open & (strengths >= LEAST_PEAK)).tolist()
    neutrals = np.flatnonzero(is_open & (strengths <= MOST_NEUTRAL)).tolist() if trial.has_neutral else [None]
    return len(episodes) == trial.episodes and all(
        episode.peak_frame in peaks and episode.neutral_frame in neutrals for episode in episodes
    )


def report(title: str, trials: Iterable[Trial]) -> None:
    by_kind: dict[str, list[bool]] = defaultdict(list)
    confidences: dict[bool, list[float]] = {True: [], False: []}
    without_flow: list[bool] = []
    for trial in trials:
        times, face = trial.script.times.tolist(), trial.followed
        episodes = suggest_frames(face.points, times, has_neutral=trial.has_neutral, skin=face.skin).episodes
        alone = suggest_frames(face.points, times, has_neutral=trial.has_neutral).episodes
        without_flow.append(is_right(trial, alone))
        right = is_right(trial, episodes)
        by_kind[trial.kind].append(right)
        if trial.episodes:
            confidences[right].append(min((episode.confidence for episode in episodes), default=0))
    print(title)
    by_kind["overall"] = list(chain(*by_kind.values()))
    by_kind["overall, from landmarks alone"] = without_flow
    for kind, results in by_kind.items():
        print(f"  {kind:30} {sum(results):4} of {len(results):<4} {np.mean(results):7.1%}")
    for right, values in confidences.items():
        if values:
            print(
                f"  confidence when {'right' if right else 'wrong'}: median {np.median(values):.2f}, "
                f"above 0.5 in {np.sum(np.array(values) > 0.5)} of {len(values)} clips with an expression"
            )


def _script(curve: Curve, eases: list[Ease], random: np.random.Generator) -> Script:
    lengths, ends = np.array([(random.uniform(*s), random.uniform(*end)) for s, end in curve.steps]).T
    # A single movement stands for CK+, whose rate is fixed. Elsewhere, one clip in four drops frames.
    rate, dropped = (30, 0) if len(lengths) == 1 else (random.choice([25, 30, 60]), random.random() < 0.25)
    times = np.arange(0, lengths.sum(), 1 / rate)
    times = times[random.random(len(times)) >= 0.25 * dropped]
    step, share = np.divmod(np.interp(times, [0, *lengths.cumsum()], np.arange(len(lengths) + 1)), 1)
    eased = step + eases[random.integers(len(eases))](share)
    strengths = np.interp(eased, np.arange(len(lengths) + 1), [random.uniform(*curve.start), *ends])
    strengths /= strengths.max() or 1
    if not _can_be_answered(Script(times, strengths, np.zeros(len(times))), curve):
        # Every neutral frame was dropped, and no choice of blinks would bring one back.
        return _script(curve, eases, random)
    while True:
        script = Script(times - times[0], strengths, random_blinks(times - times[0], random))
        if _can_be_answered(script, curve):
            return script


def _can_be_answered(script: Script, curve: Curve) -> bool:
    """Blinks must leave at least one neutral frame and one peak frame."""
    seen = script.strengths[script.closures < MOST_CLOSURE]
    has_peak = (seen >= LEAST_PEAK).any() or not curve.episodes
    return bool(has_peak and ((seen <= MOST_NEUTRAL).any() or not curve.has_neutral))


def _tracked(frames: Iterable[np.ndarray]) -> Followed:
    """From RGB frames, after MPEG-4 compression."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "clip.avi"
        write_video(path, frames)
        scan = scan_video(path)
        greys = read_video(path, range(len(scan.times)), scan.times, scan.checksums, grey=True)
        return follow_person(greys, "both", landmark_model_path())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="measure on the people and curves tuned to")
    parser.add_argument("--seed", type=int, default=SEED, help="for the warped faces' curves and motion")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    report("Warped real faces", warped_trials(tuning=options.tuning, seed=options.seed))
    report("Drawn faces", demo_trials(tuning=options.tuning))


if __name__ == "__main__":
    main()
