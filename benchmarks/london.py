"""Accuracy on real stills, with people apart: `python -m benchmarks.london`."""

from benchmarks.measuring import scratch, show
from benchmarks.plain_tracking import real_data
from curator.datasets.indexing import index_dataset
from curator.faces.tracking import track_datasets
from curator.project.folder import Project
from curator.runs.studies import run_study
from curator.sets.recipes import Recipe
from curator.sets.store import create_set

SEEDS = (0, 1, 2)


def main() -> None:
    with scratch() as folder:
        project = Project(folder)
        index_dataset(project, real_data() / "london", pattern="{label}/{subject}_*.jpg")
        track_datasets(project)
        sets = [
            create_set(project, f"seed-{seed}", Recipe(datasets=["london"], seed=seed)).name for seed in SEEDS
        ]
        for model in ("linear", "dinov2"):
            for figure in run_study(project, "trials", sets, model=model, trials=1).figures():
                show(f"{model}, folds of {figure.set_name}", str(figure.accuracy))
        for figure in run_study(project, "crop", sets[:1]).figures():
            show(f"jaffe-cnn, {figure.row.lower()}", str(figure.accuracy))


if __name__ == "__main__":
    main()
