"""Each model's options, with the paper's values. The Train page makes its controls from these."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from fer_models.energy import Formula, PointChoice, Rule
from fer_models.inputs import Crop

Kernel = Literal["points", "xy", "2x2"]
JointFusion = Literal["classifier", "concatenation", "sum"]

Epochs = Annotated[
    int, Field(ge=1, le=10_000, description="At most. The validation people choose the one kept.")
]
FROM_TEXT = BeforeValidator(lambda text: int(str(text)))
Frames = Annotated[Literal[3, 5, 7], FROM_TEXT]
Width = Annotated[int, Field(ge=1, le=128, description="The channels of the first layer. The others follow.")]
LearningRate = Annotated[float, Field(ge=1e-7, le=1.0, description="Adam's.")]

POINTS = (
    "The landmarks used, chosen anew from each fold's training people. `energy` is the top 3 midline points "
    "and 10 mirror pairs; `top13` is the paper's top 13 and their mirror images."
)
DINOV2_ON_HUB = "facebook/dinov2-small"


def _on_this_machine(folder: str) -> str:
    # Windows signs in to the host of such a path as soon as it is looked at, and a saved model may be anyone's.
    if folder.replace("\\", "/").startswith(("//", "/??/")):
        raise ValueError("a network path is not followed, so copy the folder to this machine")
    return folder if folder == DINOV2_ON_HUB else str(Path(folder).expanduser().absolute())


class NoOptions(BaseModel, extra="forbid"):
    pass


class LinearOptions(NoOptions):
    points: Literal["all", Rule] = Field("all", description=POINTS)
    formula: Formula = Field("distance", description="The energy by which points are chosen.")
    gradients: bool = Field(True, description="Without the picture's gradients, it sees geometry alone.")


class Dinov2Options(NoOptions):
    backbone: Annotated[str, AfterValidator(_on_this_machine)] = Field(
        DINOV2_ON_HUB,
        max_length=250,
        description=f"`{DINOV2_ON_HUB}`, which is fetched once, or a folder with its `model.safetensors`.",
    )
    side: Annotated[Literal[112, 140, 168, 224], FROM_TEXT] = Field(
        224, description="The picture's, in pixels."
    )
    gradients: bool = Field(True, description="Whether it also sees the gradient histograms of `linear`.")


class JaffeOptions(NoOptions):
    epochs: Epochs = 50
    crop: Crop = "face"


class AppearanceOptions(NoOptions):
    frames: Frames = Field(3, description="Consecutive, at the peak.")
    epochs: Epochs = 150
    learning_rate: LearningRate = 1e-4
    width: Width = 64


class GeometryOptions(AppearanceOptions):
    points: PointChoice = Field("energy", description=f"{POINTS} `fixed` is one list of 23 for all data.")
    formula: Formula = Field("distance", description="The energy by which points are chosen.")


class DjstnOptions(GeometryOptions):
    alpha: float = Field(
        0.54, ge=0.0, le=1.0, description="The appearance network's share of the weighted sum."
    )
    fusion: JointFusion = Field(
        "classifier",
        description="The joint `classifier` on the weighted sum, the same on the `concatenation` of both "
        "networks' outputs, or the weighted `sum` alone.",
    )


class SpacedOptions(NoOptions):
    frames: Frames = Field(3, description="The paper's t: spaced evenly up to the peak.")
    epochs: Epochs = 100
    learning_rate: LearningRate = 3e-4


class CcranOptions(SpacedOptions):
    width: Width = 64
    attention: bool = Field(True, description="Without it, the blocks are plain residual ones.")


class TgfdnOptions(SpacedOptions):
    kernel: Kernel = Field("points", description="Three along the `points`, three along `xy`, or `2x2`.")


class CcranTgfdnOptions(TgfdnOptions, CcranOptions):
    fusion: Literal["rank", "mean"] = Field(
        "rank", description="The paper's `rank` rule, or the plain `mean`."
    )
