"""The tip of the nose, the lips and the teeth."""

import numpy as np

from curator.demo.canvas import BLACK, Canvas, between, curve, mix, oval, ribbon, stroke
from curator.demo.expressions import JAW_DROP, Pose
from curator.demo.people import Person

LIP_RED = (178, 62, 72)
THROAT = (58, 20, 26)
TONGUE = (176, 78, 84)
TEETH = (246, 241, 230)


def draw_nose(canvas: Canvas, person: Person, pose: Pose) -> None:
    points = pose.points
    canvas.fill(stroke(points[31:36] * (1.2, 1) - (0, 0.5), 6), person.shade, 0.55, blur=1.8)
    canvas.fill(oval(points[30] - (0.8, 0), 3.5, 3), person.glow, 0.7, blur=2)
    for wing, nostril in (points[[31, 32]], points[[35, 34]]):
        outwards = np.array([np.sign(wing[0]), 1])
        flare = wing + np.array([(0.5, -10), (3.6, -5), (3.2, -1), (-0.5, 1)]) * outwards
        canvas.fill(stroke(flare, 1.4), person.shade, 0.65, blur=0.7)
        hole = (
            wing - (1, 0.6) * outwards,
            (wing + nostril) / 2 - (1.2, 1.9) * outwards,
            nostril - (3, 0.5) * outwards,
        )
        canvas.fill(stroke(hole, 2.5), mix(person.shade, BLACK, 0.5), 0.85, blur=0.6)


def draw_mouth(canvas: Canvas, person: Person, pose: Pose) -> None:
    points = pose.points
    top, bottom = curve(points[48:55], 36), curve(points[[48, 59, 58, 57, 56, 55, 54]], 36)
    upper, lower = _inner_edge(points, [61, 62, 63]), _inner_edge(points, [67, 66, 65])
    lip = mix(mix(person.skin, person.shade, 0.45), mix(LIP_RED, person.shade, 0.2), person.lip_tint)
    canvas.fill(stroke(points[[59, 57, 55]] + (0, 3), 4.5), person.shade, 0.42, blur=2)
    canvas.fill(between(top, bottom), lip, blur=0.4)
    canvas.fill(between(top, upper), mix(lip, BLACK, 0.16))
    shine = (points[[58, 57, 56]] + points[[67, 66, 65]]) / 2
    canvas.fill(stroke(shine, 2.2), person.glow, 0.5, blur=1.1)
    if points[66, 1] - points[62, 1] > 0.8:
        _draw_inside(canvas, pose, upper, lower)
    canvas.fill(ribbon(upper, 0.6), THROAT, 0.8, blur=0.4)
    for corner in points[[48, 54]]:
        canvas.fill(oval(corner, 1.4, 1.4), person.shade, 0.7, blur=1.1)


def _inner_edge(points: np.ndarray, middle: list[int]) -> np.ndarray:
    """A lip's inner edge from corner to corner. The shoulders round an open mouth off."""
    inner, corners = points[middle], points[[48, 54]]
    shoulders = corners + (inner[[0, 2]] - corners) * (0.42, 0.64)
    return curve([corners[0], shoulders[0], *inner, shoulders[1], corners[1]], 36)


def _draw_inside(canvas: Canvas, pose: Pose, upper: np.ndarray, lower: np.ndarray) -> None:
    opening = between(upper, lower)
    drop = pose.units[JAW_DROP]
    canvas.fill(opening, THROAT)
    canvas.fill(oval(pose.points[66], 12, 5), TONGUE, drop, blur=1.2, within=opening)
    canvas.fill(ribbon(lower[6:-6], 4), mix(TEETH, THROAT, 0.2), 1 - 1.6 * drop, within=opening)
    height = np.interp(drop, (0, 1), (7, 3.5))
    bite = upper[2:-2] + np.outer(np.sin(np.linspace(0.3, np.pi - 0.3, len(upper) - 4)), (0, height))
    canvas.fill(between(upper[2:-2], bite), TEETH, within=opening)
    for corner in pose.points[[48, 54]]:
        canvas.fill(oval(corner, 6, 7), THROAT, 0.75, blur=3, within=opening)
