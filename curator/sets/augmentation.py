"""How a set's variants are made: by a paper's fixed scheme, or drawn at random within limits."""

from typing import Literal

import tomli_w
from pydantic import BaseModel, Field

Scheme = Literal["random", "djstn-8", "djstn-6", "ccran-14"]


def _turns(*degrees: float) -> list[float]:
    return [sign * turn for turn in degrees for sign in (1, -1)]


FIXED_SCHEMES: dict[Scheme, list[tuple[bool, float]]] = {
    "djstn-8": [(False, 0.0), (True, 0.0), *((False, turn) for turn in _turns(2.5, 5.0, 7.5))],
    "djstn-6": [(False, 0.0), (True, 0.0), *((False, turn) for turn in _turns(2.5, 5.0))],
    "ccran-14": [(flip, turn) for turn in [0.0, *_turns(5.0, 10.0, 15.0)] for flip in (False, True)],
}
"""Each variant's flip and degrees, the original first."""


class Augmentation(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Each number is the most that a draw may reach, and 0 turns it off. Only `random` uses the settings."""

    scheme: Scheme = "random"
    flip: bool = Field(default=True, description="Mirror half of the variants.")
    rotate: float = Field(default=7.5, ge=0, le=45, description="Degrees, either way.")
    shift: float = Field(default=0.03, ge=0, le=0.25, description="Share of the picture's side, each way.")
    scale: float = Field(default=0.05, ge=0, le=0.5, description="Share larger or smaller.")
    brightness: float = Field(default=0.1, ge=0, le=0.5, description="Share of white, added or taken away.")
    contrast: float = Field(default=0.15, ge=0, le=0.75, description="Share more or less.")
    blur: float = Field(default=0.0, ge=0, le=0.05, description="Gaussian sigma, as a share of the side.")
    noise: float = Field(default=0.0, ge=0, le=0.25, description="Gaussian sigma, as a share of white.")
    occlusion: float = Field(default=0.0, ge=0, le=0.6, description="A black patch's share of each side.")

    @property
    def n_variants(self) -> int | None:
        """Counting the original. Random variants have no end."""
        return None if self.scheme == "random" else len(FIXED_SCHEMES[self.scheme])

    def as_toml(self) -> str:
        """Its table in a recipe."""
        used = None if self.scheme == "random" else {"scheme"}
        return tomli_w.dumps({"augmentation": self.model_dump(include=used)})
