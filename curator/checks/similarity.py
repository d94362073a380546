"""Which pictures are one picture, re-encoded, resized or mirrored. Arrays in, pairs out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dctn
from scipy.ndimage import uniform_filter
from scipy.spatial import KDTree

from curator.media.pictures import Picture, resized

FREQUENCIES = 8
NEIGHBOURS = 8
"""Looked at for each picture. A larger group of copies is still joined, through its members' neighbours."""
REACH = 0.06
"""Between keys, as a share of a picture's contrast."""
SLACK = 2.0
"""The tree may miss a neighbour that is further than REACH / (1 + SLACK), which keeps it quick."""
LEAST_CONTRAST = 2.0
"""In grey levels. Blank pictures are all alike, and are copies of nothing."""
SIGNATURE_TOLERANCE, TOLERANCE = 0.4, 0.25
"""Of the patch that differs most, as a share of the picture's contrast."""
ALWAYS_NOISE, NOISE_SPREAD = 0.04, 4.0
"""Compression and resizing touch every edge. A patch that differs far more than the rest is a real change."""
COMPARED_SIDE = 64
AT_ONCE = 4096


def candidate_pairs(signatures: NDArray[np.uint8]) -> NDArray[np.intp]:
    """(pairs, 2): the rows of (n, side, side) signatures that may be copies. A tree finds them."""
    if len(signatures) < 2:
        return np.empty((0, 2), np.intp)
    keys = np.concatenate([_keys(part) for part in _parts(signatures)])
    rows = np.flatnonzero(keys.any(1))
    if len(rows) < 2:
        return np.empty((0, 2), np.intp)
    # Faces look alike, so the tree is given the directions in which these pictures differ.
    keys = keys[rows] @ np.linalg.eigh(np.cov(keys[rows].T))[1][:, ::-1]
    _, near = KDTree(keys).query(keys, NEIGHBOURS + 1, eps=SLACK, distance_upper_bound=REACH, workers=-1)
    own, rank = np.nonzero((near < len(rows)) & (near != np.arange(len(rows))[:, None]))
    pairs = np.unique(np.sort(np.c_[rows[own], rows[near[own, rank]]], axis=1), axis=0)
    worst = [_patch_differences(*signatures[part.T]).max(1) for part in _parts(pairs)]
    return pairs[np.concatenate(worst) < SIGNATURE_TOLERANCE] if worst else pairs


def same_pictures(firsts: Sequence[Picture], seconds: Sequence[Picture]) -> bool:
    """Whether each grey picture is a copy of the one beside it."""
    # A picture's finest detail is what compression and resizing spoil.
    side = int(np.clip(min(*firsts[0].shape, *seconds[0].shape) // 3, 16, COMPARED_SIDE))
    first, second = (np.array([resized(one, side, side) for one in some]) for some in (firsts, seconds))
    patches = _patch_differences(first, second)
    noise = ALWAYS_NOISE + NOISE_SPREAD * np.percentile(patches, 90, axis=1)
    return bool((patches.max(1) < np.minimum(noise, TOLERANCE)).all())


def _patch_differences(firsts: NDArray[np.uint8], seconds: NDArray[np.uint8]) -> NDArray[np.floating]:
    """(pairs, patches), mirrored where that fits better. An average would hide a change of expression."""
    first, second = _standardised(firsts), _standardised(seconds)
    plain, mirrored = (first - second) ** 2, (first - second[..., ::-1]) ** 2
    squares = np.where(
        plain.sum((1, 2), keepdims=True) <= mirrored.sum((1, 2), keepdims=True), plain, mirrored
    )
    return np.sqrt(np.abs(uniform_filter(squares, 3, axes=(1, 2)))).reshape(len(squares), -1)


def _keys(signatures: NDArray[np.uint8]) -> NDArray[np.floating]:
    """The lowest frequencies. A mirror only changes the sign of the odd ones, so those lose their sign."""
    spectra = dctn(_standardised(signatures), axes=(1, 2), norm="ortho")[:, :FREQUENCIES, :FREQUENCIES]
    spectra[..., 1::2] = np.abs(spectra[..., 1::2])
    spectra[signatures.std((1, 2), dtype=np.float32) < LEAST_CONTRAST] = 0
    return spectra.reshape(len(spectra), -1) / signatures.shape[1]


def _standardised(pictures: NDArray[np.uint8]) -> NDArray[np.floating]:
    centred = pictures - pictures.mean((1, 2), dtype=np.float32, keepdims=True)
    return centred / np.maximum(centred.std((1, 2), keepdims=True), LEAST_CONTRAST)


def _parts(array: NDArray) -> list[NDArray]:
    return [array[start : start + AT_ONCE] for start in range(0, len(array), AT_ONCE)]
