"""Where there is nothing to learn, does every model stay at chance? `python -m benchmarks.chance`.

Mean recall is judged, since its chance level is one in the number of classes however unequal they are.
"""

from pathlib import Path

import numpy as np

from benchmarks.measuring import scratch, show
from benchmarks.warped_faces import Script, WarpedFace, london_subjects, random_blinks
from curator.datasets.indexing import index_dataset
from curator.demo.build import SET, build_demo
from curator.demo.layouts.video import write_video
from curator.faces.tracking import track_datasets
from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.project.folder import Project
from curator.runs.scores import scores
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import SampleSet, create_set, open_set
from fer_models.models import MODELS

PEOPLE, FRAMES, RATE, FOLDS = 30, 30, 25, 3
LABELS = ["anger", "fear"]


def main() -> None:
    with scratch() as folder:
        _score_every_model("Head motion alone", motion_alone(Project(folder / "motion"), folder / "raw"))
        _score_every_model("Labels shuffled", shuffled_demo(Project(folder / "demo")))


def motion_alone(project: Project, raw: Path) -> SampleSet:
    """Real faces that sway and blink, marked as if they showed something. Neutral samples are cut from them too."""
    random, times = np.random.default_rng(0), np.arange(FRAMES) / RATE
    raw.mkdir()
    for subject in london_subjects()[:PEOPLE]:
        face = WarpedFace(subject)
        for label in LABELS:
            script = Script(times, 0 * times, random_blinks(times, random))
            write_video(raw / f"{subject}_{label}.avi", face.frames(script, random), RATE)
    index_dataset(project, raw, "motion", pattern="{subject}_{label}.avi")
    track_datasets(project)
    for subject in london_subjects()[:PEOPLE]:
        for label in LABELS:
            peak = int(random.integers(FRAMES // 3, FRAMES))
            episode = Episode(episode_id="1", label=label, neutral_frame=0, peak_frame=peak)
            save_account(project, f"motion/{subject}_{label}", "script", Account(episodes=[episode]))
    return create_set(
        project, "motion", Recipe(datasets=["motion"], labels=["neutral", *LABELS], folds=FOLDS)
    )


def shuffled_demo(project: Project) -> SampleSet:
    build_demo(project)
    demo = open_set(project, SET)
    samples = demo.samples()
    for sample, label in zip(
        samples, np.random.default_rng(0).permutation([s.label for s in samples]), strict=True
    ):
        episode = Episode(
            episode_id="1", label=str(label), neutral_frame=sample.neutral_frame, peak_frame=sample.peak_frame
        )
        save_account(project, sample.clip_id, "script", Account(episodes=[episode]))
    return create_set(project, "shuffled", demo.recipe.model_copy(update={"folds": FOLDS}))


def _score_every_model(title: str, sample_set: SampleSet) -> None:
    labels = sample_set.summary.labels
    show(title, f"chance is {1 / len(labels):.1%}; mean recall, with its 99% interval")
    for model in MODELS:
        tested = train_run(sample_set.project, sample_set.name, model).predictions()
        recall = scores(tested, labels, level=0.99).mean_recall
        show(f"  {model}", f"{recall}" + ("" if recall.low <= 1 / len(labels) <= recall.high else " MISSED"))


if __name__ == "__main__":
    main()
