"""A run's work: prepare its inputs, train the folds that are left, and then the final model."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from curator.project.cache import in_use, trim_cache
from curator.project.executor import Processes
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.runs.estimates import note_pace
from curator.runs.folds import Fold, Network, train_fold
from curator.runs.history import median_epochs
from curator.runs.inputs import write_inputs
from curator.runs.keys import content_key, input_options, key_of, uses_key
from curator.runs.rows import FINAL, Rows, rows_for
from curator.runs.saved import About, unavailable_as_error
from curator.runs.store import Run, networks_of
from curator.sets.store import SampleSet, set_cache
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
    rows = rows_for(sample_set, leaky=run.config.leaky, joins=bool(model.branches))
    with unavailable_as_error(), ExitStack() as held:
        networks = _prepared(run, sample_set, model, device, rows, held, progress)
        about = About(
            labels=sample_set.summary.labels, config=run.config, detector=sample_set.summary.detector
        )
        weigh = sample_set.recipe.balance == "weights"
        folds = [
            Fold(run, model, about, networks, device, weigh, final, split, rows.roster, of_split)
            for split, of_split in rows.splits.items()
            if final or split != FINAL
        ]
        _train_what_is_left(sample_set.project, folds, processes or Processes(1), progress)
        trim_cache(sample_set.project)


def _train_what_is_left(
    project: Project, folds: list[Fold], processes: Processes, progress: Progress
) -> None:
    run, inputs = folds[0].run, [network.inputs for network in folds[0].networks]
    costs = {
        name: each.fit_ms(options)
        for name, (each, options) in networks_of(run.config, folds[0].model).items()
    }
    left = {fold.split: fold for fold in folds if not fold.is_finished()}
    done = len(folds) - len(left)

    def report(network: str, share: float) -> None:
        before = sum(list(costs.values())[: list(costs).index(network)])
        of_fold = (before + share * costs[network]) / sum(costs.values())
        progress("Training", int(100 * (done + of_fold) / len(folds)), 100)

    def train(batch: list[Fold]) -> None:
        nonlocal done
        work = train_fold if processes.scheduler else partial(train_fold, report=report)
        for split, seconds in processes.run(work, batch, inputs):
            done += 1
            progress("Training", 100 * done // len(folds), 100)
            if split != FINAL and not processes.scheduler:
                _note_paces(project, left[split], costs, seconds)

    if processes.scheduler:
        progress("Training", 100 * done // len(folds), 100)
    train([fold for split, fold in left.items() if split != FINAL])
    if FINAL in left:  # It stops where the folds did, so it waits for them.
        train([replace(left[FINAL], stop_at=median_epochs(run.history()))])


def _note_paces(project: Project, fold: Fold, costs: dict[str, float], seconds: dict[str, float]) -> None:
    for name in seconds.keys() & MODELS.keys():
        expected = costs[name] * len(fold.part("train")) / 1000
        note_pace(project, name, fold.run.config.size, fold.device, seconds[name] / expected)


def _prepared(
    run: Run,
    sample_set: SampleSet,
    model: Model,
    device: str,
    rows: Rows,
    held: ExitStack,
    progress: Progress,
) -> list[Network]:
    """Their places in the cache are safe from its limit until `held` is closed."""
    project, content = sample_set.project, content_key(sample_set)
    cache, networks = set_cache(project, sample_set.name), []
    for name, (each, options) in networks_of(run.config, model).items():
        classifier = each.build(len(sample_set.summary.labels), run.config.seed, options)
        classifier.device = device
        shaping = input_options(options)
        inputs = (
            cache / "inputs" / key_of(content, name, shaping, vars(classifier.window), uses_key(rows.uses))
        )
        held.enter_context(in_use(project, inputs))
        with project.turn_for(f"inputs-{inputs.name}"):
            if not inputs.exists():
                write_inputs(inputs, sample_set, rows, classifier, progress)
        # A user's own module may have changed since it was last trained.
        shelf = cache / "networks" / key_of(content, name, options, shaping, run.config.seed, device)
        held.enter_context(in_use(project, shelf))
        networks.append(Network(name, inputs, shelf if name in MODELS else None))
    trim_cache(project)
    return networks
