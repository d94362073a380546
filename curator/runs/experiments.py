"""The table of studies: each of the papers' experiments, as the rows of its table."""

from dataclasses import dataclass, field

from fer_models.models import Options


@dataclass(frozen=True)
class Row:
    name: str
    model: str | None = None
    """None is the model that the user chooses."""
    options: Options = field(default_factory=dict)
    leaky: bool = False
    trained_on: str | None = None
    """A set, if not the one that is tested."""


@dataclass(frozen=True)
class Experiment:
    about: str
    heading: str
    rows: list[Row]
    """If empty, there is a row for each set, trained on it and tested on the others."""
    trials: int = 1
    usual_model: str = "linear"

    @property
    def takes_a_model(self) -> bool:
        return all(row.model is None for row in self.rows)


def _varying(model: str, option: str, names: dict[object, str]) -> list[Row]:
    return [Row(name, model, {option: value}) for value, name in names.items()]


EXPERIMENTS = {
    "frames": Experiment(
        "DJSTN on 3, 5 or 7 frames: Table 3 of Jeong, Kim and Dong.",
        "Frames",
        _varying("djstn", "frames", {count: f"{count} frames" for count in (3, 5, 7)}),
    ),
    "points": Experiment(
        "DJSTN's geometry network on 23 or 68 landmarks: Figure 14 of Jeong, Kim and Dong.",
        "Landmarks",
        _varying("djstn-geometry", "points", {"energy": "23, by energy", "fixed": "23, fixed", "all": "68"}),
    ),
    "alpha": Experiment(
        "The appearance network's share in DJSTN: Table 4 of Jeong, Kim and Dong. "
        "The best row was picked on the test people, so report the α that you fixed beforehand.",
        "Alpha",
        _varying(
            "djstn", "alpha", {alpha: f"{alpha:.2f}" for alpha in (0.6, 0.57, 0.54, 0.5, 0.47, 0.44, 0.4)}
        ),
    ),
    "concatenation": Experiment(
        "What DJSTN's joint classifier is given: Section 4.3 of Jeong, Kim and Dong. "
        "It changes the sum only where the validation people show a clear gain, so rows can be equal.",
        "Fusion",
        _varying(
            "djstn",
            "fusion",
            {
                "classifier": "Weighted sum",
                "concatenation": "Concatenation",
                "sum": "Weighted sum, no classifier",
            },
        ),
    ),
    "djstn-branches": Experiment(
        "Each of DJSTN's networks alone, and both: Tables 6 to 8 of Jeong, Kim and Dong.",
        "Network",
        [Row("Appearance", "djstn-appearance"), Row("Geometry", "djstn-geometry"), Row("Joint", "djstn")],
    ),
    "ccran-branches": Experiment(
        "CCRAN and TGFDN alone, and both: Table 1 of Du, Zheng and Yu.",
        "Network",
        [Row("CCRAN", "ccran"), Row("TGFDN", "tgfdn"), Row("CCRAN and TGFDN", "ccran-tgfdn")],
    ),
    "attention": Experiment(
        "CCRAN with and without attention: Table 2 of Du, Zheng and Yu.",
        "Block",
        _varying("ccran", "attention", {False: "Plain residual", True: "Region attention"}),
    ),
    "kernels": Experiment(
        "TGFDN's number of frames and shape of kernel: Table 3 of Du, Zheng and Yu.",
        "Frames and kernel",
        [
            Row(f"t = {frames}, {name}", "tgfdn", {"frames": frames, "kernel": kernel})
            for frames in (3, 7)
            for kernel, name in {"points": "along the points", "xy": "along x and y", "2x2": "2×2"}.items()
        ],
    ),
    "rank-fusion": Experiment(
        "Joining CCRAN and TGFDN by rank or by their mean: Equation 4 of Du, Zheng and Yu.",
        "Fusion",
        _varying("ccran-tgfdn", "fusion", {"rank": "By rank", "mean": "Plain mean"}),
    ),
    "crop": Experiment(
        "The whole image against a crop to the landmarks: the experiment of Girdhar et al.",
        "Input",
        _varying("jaffe-cnn", "crop", {"whole": "Whole image", "face": "Landmark crop"}),
    ),
    "trials": Experiment(
        "One model trained ten times from different seeds, as Jeong, Kim and Dong do.",
        "Model",
        [Row("Repeated trials")],
        trials=10,
        usual_model="djstn",
    ),
    "cross-dataset": Experiment(
        "One model trained on each set and tested on the others. On its own set, it is cross-validated.",
        "Trained on",
        [],
    ),
    "leak": Experiment(
        "What a leak is worth: one model with people kept apart, and with samples dealt at random. "
        "The second is tested on people whom it has seen, and must never be reported as a result.",
        "Split",
        [Row("People kept apart"), Row("LEAKY, NOT A RESULT: people on both sides", leaky=True)],
    ),
}
