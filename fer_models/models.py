"""The table of models. Reading it imports none of them, so a list of names costs no torch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal

from pydantic import BaseModel

from fer_models import options as schemas
from fer_models.classifier import Classifier

Size = Literal["quick", "paper"]
Options = dict[str, Any]


@dataclass(frozen=True)
class Model:
    about: str
    builder: str | Callable[..., Classifier]
    """A function or its `module:name`, called with the number of classes, a seed, any branches, and the options."""
    options: type[BaseModel] = schemas.NoOptions
    quick: Options = field(default_factory=dict)
    """The options in which the quick size differs from the paper's."""
    needs_sequences: bool = False
    is_random: bool = True
    """Whether the seed changes its fit."""
    branches: tuple[str, ...] = ()
    """The models that it joins. Each takes those of the options that it knows."""
    fit_ms: Callable[[Options], float] = lambda options: 1.0
    input_ms: Callable[[Options], float] = lambda options: 5.0
    """Rough times for one row on two cores: for a whole fit, and to prepare it. Only estimates use them."""

    def settled_options(self, size: Size, given: Options) -> Options:
        return self.options(**(self.quick if size == "quick" else {}) | given).model_dump()

    def branch_options(self, options: Options) -> dict[str, Options]:
        return {
            name: {key: options[key] for key in MODELS[name].options.model_fields} for name in self.branches
        }

    def build(self, n_classes: int, seed: int, options: Options) -> Classifier:
        builder = resolve_name(self.builder) if isinstance(self.builder, str) else self.builder
        if not self.branches:
            return builder(n_classes, seed, **options)
        given = self.branch_options(options)
        branches = {name: MODELS[name].build(n_classes, seed, given[name]) for name in given}
        left = {
            key: value for key, value in options.items() if all(key not in taken for taken in given.values())
        }
        return builder(n_classes, seed, branches, **left)


QUICK_DJSTN = {"width": 8, "epochs": 30, "learning_rate": 1e-3}
QUICK_TGFDN = {"epochs": 30, "learning_rate": 1e-3}
QUICK_CCRAN = QUICK_TGFDN | {"width": 16}

MODELS = {
    "linear": Model(
        "Logistic regression on landmarks, their movement and gradient histograms. Trains in seconds.",
        "fer_models.linear:Linear",
        schemas.LinearOptions,
        is_random=False,
    ),
    "djstn": Model(
        "Jeong, Kim and Dong's two networks, on three frames at the peak, joined by a small classifier.",
        "fer_models.djstn:djstn",
        schemas.DjstnOptions,
        QUICK_DJSTN,
        needs_sequences=True,
        branches=("djstn-appearance", "djstn-geometry"),
    ),
    "djstn-appearance": Model(
        "DJSTN's 3-D convolutions on local binary patterns.",
        "fer_models.djstn_appearance:appearance",
        schemas.AppearanceOptions,
        QUICK_DJSTN,
        needs_sequences=True,
        fit_ms=lambda o: o["epochs"] * o["frames"] / 3 * (0.2 * o["width"] + 0.02 * o["width"] ** 2),
    ),
    "djstn-geometry": Model(
        "DJSTN's convolutions on the movement of 23 landmarks.",
        "fer_models.djstn_geometry:geometry",
        schemas.GeometryOptions,
        QUICK_DJSTN,
        needs_sequences=True,
        fit_ms=lambda o: o["epochs"] * o["frames"] / 3 * (0.1 + 0.0003 * o["width"] ** 2),
        input_ms=lambda o: 0.3,
    ),
    "ccran-tgfdn": Model(
        "Du, Zheng and Yu's two networks, on three frames from neutral to peak, joined by rank.",
        "fer_models.fusion:ccran_tgfdn",
        schemas.CcranTgfdnOptions,
        QUICK_CCRAN,
        needs_sequences=True,
        branches=("ccran", "tgfdn"),
    ),
    "ccran": Model(
        "Residual blocks with attention to regions of the face.",
        "fer_models.ccran:ccran",
        schemas.CcranOptions,
        QUICK_CCRAN,
        needs_sequences=True,
        fit_ms=lambda o: o["epochs"] * (0.05 * o["width"] + 0.005 * o["width"] ** 2),
    ),
    "tgfdn": Model(
        "Differences between successive frames' landmark features.",
        "fer_models.tgfdn:tgfdn",
        schemas.TgfdnOptions,
        QUICK_TGFDN,
        needs_sequences=True,
        fit_ms=lambda o: o["epochs"] * 0.1 * (o["frames"] - 1),
        input_ms=lambda o: 0.3,
    ),
    "dinov2": Model(
        "A linear probe on pretrained DINOv2 features around the landmarks, joined with those of `linear`.",
        "fer_models.dinov2:Dinov2",
        schemas.Dinov2Options,
        {"side": 140},
        is_random=False,
        fit_ms=lambda o: 2.0,
        input_ms=lambda o: 5 + 75 * (o["side"] / 224) ** 2,
    ),
    "jaffe-cnn": Model(
        "Three convolutions on the peak frame, after Girdhar et al.",
        "fer_models.jaffe_cnn:jaffe_cnn",
        schemas.JaffeOptions,
        {"epochs": 15},
        fit_ms=lambda o: o["epochs"] * 1.0,
    ),
}
