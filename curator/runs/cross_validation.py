"""A run's work: prepare its inputs, train the folds that are left, and then the final model."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import pandas as pd

from curator.project.cache import in_use, trim_cache
from curator.project.executor import Processes
from curator.project.progress import Progress
from curator.runs.estimates import note_pace
from curator.runs.folds import Fold, Network, train_fold
from curator.runs.history import median_epochs
from curator.runs.inputs import write_inputs
from curator.runs.keys import content_key, input_options, key_of, set_cache
from curator.runs.rows import FINAL, final_rows, joining_rows, leaky_splits
from curator.runs.saved import About, unavailable_as_error
from curator.runs.store import Run, networks_of
from curator.sets.samples import Sample
from curator.sets.store import SampleSet
from fer_models.models import MODELS, Model


def cross_validate(
    run: Run,
    sample_set: SampleSet,
    model: Model,
    device: str,
    progress: Progress,
    *,
    final: bool = True,
    processes: Processes | None = None,
) -> None:
    """Without `final`, only the scores are wanted: there is no final model, and no weights are saved.

    Folds go to the `processes` of a cluster side by side. Otherwise each takes every core here, in turn.
    """
    samples = sample_set.samples()
    rows = _rows(run, sample_set, samples, model)
    processes = processes or Processes(1)
    with unavailable_as_error(), ExitStack() as held:
        networks = _prepared(run, sample_set, samples, model, device, rows, held, progress)
        about = About(
            labels=sample_set.summary.labels, config=run.config, detector=sample_set.summary.detector
        )
        fold = partial(
            Fold, run, model, about, networks, device, sample_set.recipe.balance == "weights", final
        )
        by_split = {int(split): of_split for split, of_split in rows.groupby("split")}
        splits = [split for split in by_split if split != FINAL] + [FINAL] * final
        costs = {
            name: each.fit_ms(options) for name, (each, options) in networks_of(run.config, model).items()
        }

        def report(network: str, share: float) -> None:
            before = sum(list(costs.values())[: list(costs).index(network)])
            of_fold = (before + share * costs[network]) / sum(costs.values())
            progress("Training", int(100 * (done + of_fold) / len(splits)), 100)

        left = [
            split
            for split in splits
            if not (run.weights_file("final") if split == FINAL else run.predictions_file(split)).exists()
        ]
        done = len(splits) - len(left)
        if processes.scheduler:
            progress("Training", 100 * done // len(splits), 100)
        work = partial(_trained, None if processes.scheduler else report)
        # The final model stops where the folds did, so it waits for them.
        for batch in ([s for s in left if s != FINAL], [s for s in left if s == FINAL]):
            folds = (fold(s, by_split[s], median_epochs(run.history()) if s == FINAL else {}) for s in batch)
            for split, seconds in processes.run(work, folds, [network.inputs for network in networks]):
                done += 1
                progress("Training", 100 * done // len(splits), 100)
                for name in (
                    seconds.keys() & MODELS.keys() if split != FINAL and not processes.scheduler else ()
                ):
                    expected = costs[name] * (by_split[split]["part"] == "train").sum() / 1000
                    note_pace(sample_set.project, name, run.config.size, device, seconds[name] / expected)
        trim_cache(sample_set.project)


def _trained(report: Callable[[str, float], None] | None, fold: Fold) -> tuple[int, dict[str, float]]:
    return fold.split, train_fold(fold, report) if report else train_fold(fold)


def _rows(run: Run, sample_set: SampleSet, samples: list[Sample], model: Model) -> pd.DataFrame:
    splits = leaky_splits(sample_set, samples) if run.config.leaky else sample_set.splits()
    joining = [joining_rows(sample_set, samples, splits)] if model.branches else []
    rows = pd.concat([splits, *joining, final_rows(sample_set, samples)])[
        ["split", "part", "sample_id", "variant"]
    ]
    about = pd.DataFrame(
        [(s.sample_id, s.subject, s.label) for s in samples], columns=["sample_id", "subject", "label"]
    )
    rows = rows.merge(about, "left", on="sample_id")
    return rows.assign(row=rows.groupby(["sample_id", "variant"]).ngroup())


def _prepared(
    run: Run,
    sample_set: SampleSet,
    samples: list[Sample],
    model: Model,
    device: str,
    rows: pd.DataFrame,
    held: ExitStack,
    progress: Progress,
) -> list[Network]:
    """Their places in the cache are safe from its limit until `held` is closed."""
    firsts = rows.drop_duplicates("row").sort_values("row")
    uses = list(zip(firsts["sample_id"].tolist(), firsts["variant"].tolist(), strict=True))
    project, content = sample_set.project, content_key(sample_set)
    cache, networks = set_cache(project, sample_set.name), []
    for name, (each, options) in networks_of(run.config, model).items():
        classifier = each.build(len(sample_set.summary.labels), run.config.seed, options)
        classifier.device = device
        inputs = (
            cache / "inputs" / key_of(content, name, input_options(options), vars(classifier.window), uses)
        )
        held.enter_context(in_use(project, inputs))
        with project.turn_for(f"inputs-{inputs.name}"):
            if not inputs.exists():
                write_inputs(inputs, sample_set, samples, uses, classifier, progress)
        # A user's own module may have changed since it was last trained.
        shelf = (
            cache
            / "networks"
            / key_of(content, name, options, input_options(options), run.config.seed, device)
        )
        held.enter_context(in_use(project, shelf))
        networks.append(Network(name, inputs, shelf if name in MODELS else None))
    trim_cache(project)
    return networks
