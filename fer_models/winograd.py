"""5×5 convolutions by Winograd's method (Lavin and Gray, 2016), which torch does not offer on a CPU.

Each 8×8 tile and each kernel are taken as polynomials, and multiplied at a few points. A tile's 4×4 outputs then cost
64 products for each pair of channels instead of 400. In float32 they differ from `conv2d`'s in the fifth digit.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional

KERNEL, OUTPUT, TILE = 5, 4, 8
POINTS = torch.tensor([0, 1, -1, 2, -2, 0.5, -0.5], dtype=torch.float64)
"""And infinity."""
LEAST_CHANNELS = 128
"""With fewer, moving the tiles takes as long as the products save."""


def _values(terms: int) -> torch.Tensor:
    """(8 × 8, terms × terms): from a polynomial's coefficients in x and y to its values at the points."""
    along = torch.cat([POINTS[:, None] ** torch.arange(terms), torch.eye(terms)[-1:]])
    return torch.kron(along, along)


FROM_KERNEL, FROM_TILE, TO_OUTPUT = _values(KERNEL), _values(TILE).inverse().T, _values(OUTPUT).T


def convolution_by(kernel: torch.Tensor) -> Callable[[torch.Tensor], torch.Tensor]:
    """`conv2d` with a padding of 2, by the quicker method, for maps whose sides are multiples of 4."""
    outputs, inputs = kernel.shape[:2]
    if not kernel.is_cpu or inputs < LEAST_CHANNELS:
        return lambda maps: functional.conv2d(maps, kernel, padding=2)
    at_points = FROM_KERNEL.to(kernel) @ kernel.permute(2, 3, 1, 0).reshape(KERNEL**2, -1)
    return partial(_convolved, at_points.view(TILE**2, inputs, outputs))


def _convolved(kernel: torch.Tensor, maps: torch.Tensor) -> torch.Tensor:
    batch, channels, height, width = maps.shape
    tiles = FROM_TILE.to(maps) @ _tiles(maps)
    products = tiles.view(TILE**2, -1, channels) @ kernel
    squares = TO_OUTPUT.to(maps) @ products.flatten(1)
    squares = squares.view(OUTPUT, OUTPUT, batch, height // OUTPUT, width // OUTPUT, -1)
    return squares.permute(2, 3, 0, 4, 1, 5).reshape(batch, height, width, -1).permute(0, 3, 1, 2)


def _tiles(maps: torch.Tensor) -> torch.Tensor:
    """(8 × 8, tiles × channels). Picking rows has a quicker gradient than unfolding the maps themselves."""
    padded = functional.pad(maps.permute(0, 2, 3, 1), (0, 0, 2, 2, 2, 2))
    pixels = torch.arange(padded.shape[:3].numel()).view(padded.shape[:3])
    tiled = pixels.unfold(1, TILE, OUTPUT).unfold(2, TILE, OUTPUT).permute(3, 4, 0, 1, 2)
    return padded.flatten(0, 2).index_select(0, tiled.flatten()).view(TILE**2, -1)
