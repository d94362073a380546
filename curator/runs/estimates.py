"""How long a run will take, before it starts."""

from dataclasses import dataclass
from pathlib import Path

from curator.project.executor import core_count
from curator.project.files import write_text
from curator.project.folder import Project
from curator.runs.store import RunConfig, model_of, networks_of
from curator.sets.store import SampleSet, open_set
from fer_models.models import Size

START_S = 4
FINAL_FIT = 0.8
"""In folds: it has more people, and stops earlier."""


@dataclass(frozen=True)
class TimeEstimate:
    seconds: float
    measured_here: bool
    """Otherwise it rests on the speed of a typical CPU."""

    def __str__(self) -> str:
        units = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
        unit, length = next(each for each in units if self.seconds >= 1.5 * each[1] or each[1] == 1)
        basis = (
            "at the pace of earlier runs here"
            if self.measured_here
            else "on a typical CPU with as many cores"
        )
        return f"About {self.seconds / length:,.0f} {unit}, {basis}."


def estimate_time(project: Project, configs: list[RunConfig], device: str = "auto") -> TimeEstimate:
    """A network that several of the runs share counts once. One that is in the cache will take less."""
    seconds, measured, counted = float(START_S), True, set()
    sizes = {name: _sizes(open_set(project, name)) for name in {config.set_name for config in configs}}
    for config in configs:
        fitted, prepared = sizes[config.set_name]
        for name, (model, options) in networks_of(config, model_of(config.model)).items():
            if (key := (config.set_name, name, str(options), config.seed, config.leaky)) not in counted:
                counted.add(key)
                try:
                    pace = float(_pace_file(project, name, config.size, device).read_text())
                except FileNotFoundError, ValueError:
                    pace, measured = (2 / core_count()) ** 0.7, False
                fitting = model.fit_ms(options) * fitted * pace
                seconds += (fitting + model.input_ms(options) * prepared * 2 / core_count()) / 1000
    return TimeEstimate(seconds, measured)


def _sizes(sample_set: SampleSet) -> tuple[float, float]:
    """The rows of all fits together, and roughly how many of them differ."""
    counts, folds = sample_set.counts(), sample_set.summary.folds
    train = counts[counts["part"] == "train"]
    samples = sum(sample_set.summary.samples.values())
    variants = train["variants"].sum() / train["originals"].sum()
    fitted = (train["originals"].sum() + train["variants"].sum()) * (1 + FINAL_FIT / folds)
    return float(fitted), float(samples * (1 + variants))


def note_pace(project: Project, network: str, size: Size, device: str, pace: float) -> None:
    """`pace` is the time that a fit took, over the time in the table of models."""
    write_text(_pace_file(project, network, size, device), str(pace))


def _pace_file(project: Project, network: str, size: Size, device: str) -> Path:
    return project.cache / "pace" / f"{network}-{size}-{device.replace(':', '')}"
