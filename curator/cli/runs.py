"""Commands that train models, alone or as a study."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from curator.cli.console import print_json, print_rows, project_of, say, say_next, showing_progress
from curator.cli.options import AsJson, Device, Format, Scheduler, SetName, TableFormat, pairs
from curator.cli.results import report

if TYPE_CHECKING:
    from curator.runs.estimates import TimeEstimate
    from curator.runs.study_store import Study

commands = typer.Typer()

Size = Annotated[Literal["quick", "paper"], typer.Option(help="quick suits a CPU, and paper a GPU.")]
Name = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="What to call it. An unfinished one's name resumes it."),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="KEY=VALUE", help="Such as epochs=5. `curator models` lists them."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For all that is random.")]
OnlyEstimate = Annotated[bool, typer.Option("--estimate", help="Only say how long it would take.")]


@commands.command()
def train(
    context: typer.Context,
    set_name: SetName,
    model: Annotated[str, typer.Option(metavar="NAME", help="`curator models` lists them.")] = "linear",
    size: Size = "quick",
    name: Name = None,
    option: Options = None,
    seed: Seed = 0,
    test_on: Annotated[
        str | None,
        typer.Option(metavar="SET", help="Also score the final model on this set of other people."),
    ] = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    estimate: OnlyEstimate = False,
    as_json: AsJson = False,
) -> None:
    """Train and score a model on a set.

    One is trained for each fold, and scored on people whom it never saw. A final one then learns from everyone.
    """
    from curator.runs.estimates import estimate_time
    from curator.runs.results import run_results
    from curator.runs.store import make_config
    from curator.runs.training import train_run

    project, options = project_of(context), pairs("--option", option)
    if estimate:
        return _print_estimate(
            estimate_time(project, [make_config(set_name, model, size, options, seed)], device), as_json
        )
    with showing_progress() as progress:
        run = train_run(
            project,
            set_name,
            model,
            size=size,
            name=name,
            options=options,
            seed=seed,
            test_on=test_on,
            device=device,
            scheduler=scheduler,
            progress=progress,
        )
    report([run_results(project, run.name)], as_json)
    return say_next(
        context,
        {
            "see the details": ["results", run.name, "--report", f"{run.name}.html"],
            "compare it with another run": ["results", run.name, "OTHER_RUN"],
            "label new files": ["predict", run.name, "FILE"],
        },
    )


@commands.command()
def models() -> None:
    """List the models, their options, and the studies."""
    from curator.runs.experiments import EXPERIMENTS
    from fer_models.models import MODELS
    from fer_models.models import Size as ModelSize

    print("Models, for `curator train SET --model NAME --option KEY=VALUE`")
    for name, model in MODELS.items():
        print(f"{name}: {model.about}" + " Needs sequences." * model.needs_sequences)
        for size in get_args(ModelSize)[: 1 + bool(model.quick)]:
            print(
                f"    {size}:", *(f"{key}={value}" for key, value in model.settled_options(size, {}).items())
            )
    print("\nStudies, for `curator study NAME SET`")
    for name, experiment in EXPERIMENTS.items():
        print(f"{name}: {experiment.about}")


@commands.command()
def study(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="STUDY", help="`curator models` lists them.")],
    sets: Annotated[
        list[str] | None, typer.Argument(metavar="SET", help="A column of the table each.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For trials, cross-dataset and leak.")
    ] = None,
    size: Size = "quick",
    name: Name = None,
    option: Options = None,
    seed: Seed = 0,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat each row with this many seeds.")
    ] = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    estimate: OnlyEstimate = False,
    form: TableFormat = "text",
    as_json: AsJson = False,
) -> None:
    """Repeat one of the papers' experiments.

    With the name of an earlier study and no set, it prints that one's table again.
    """
    from curator.runs.estimates import estimate_time
    from curator.runs.studies import run_study
    from curator.runs.study_plans import plan_study
    from curator.runs.study_store import open_study

    project = project_of(context)
    if sets or kind not in project.names("study"):
        choices: dict[str, Any] = {
            "model": model,
            "size": size,
            "options": pairs("--option", option),
            "seed": seed,
            "trials": trials,
        }
        if estimate:
            configs = [cell.config for cell in plan_study(kind, sets or [], **choices).cells()]
            return _print_estimate(estimate_time(project, configs, device), as_json)
        with showing_progress() as progress:
            kind = run_study(
                project,
                kind,
                sets or [],
                name=name,
                device=device,
                scheduler=scheduler,
                progress=progress,
                **choices,
            ).name
    return _print_study(open_study(project, kind), form, as_json)


def _print_estimate(estimate: TimeEstimate, as_json: bool) -> None:
    return print_json(estimate) if as_json else print(estimate)


def _print_study(opened: Study, form: Format, as_json: bool) -> None:
    say(f"{opened.name}: {opened.config.experiment.about}")
    for note in opened.notes():
        say(note)
    if as_json:
        return print_json({"name": opened.name, "state": opened.status().state, "figures": opened.figures()})
    print_rows(opened.table(), form)
    if form == "text":
        print()
        print_rows(opened.details())
    return None
