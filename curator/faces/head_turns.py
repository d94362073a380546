"""Taking out of a face's shapes what this head's own depths add when it turns or nods."""

import numpy as np

from curator.faces.geometry import Points
from curator.faces.shapes import DEPTHS, EXPRESSIVE, STEADY, Shapes

DEPTH_ERROR, CROSSWISE_ERROR = 0.1, 0.01
"""In eye distances a radian: how far a point may stray from the typical head's, with the turn and across it."""
EXPRESSION_WEIGHT = 5.0
"""How much more of an expression may go in step with a turn than is seen apart from it, as a variance."""
LEAST_EXPRESSION = 0.002
"""In eye distances: what is allowed for even where nothing is seen apart from the turn."""
LEAST_TURN = 0.003
"""In radians. Less tells nothing of a point's depth."""


def without_head_turns(shapes: Shapes, upright: Points) -> Shapes:
    """(frames, 64). Shapes allow for a typical head, and what is left of a nod is as large as a faint smile.

    What moves in step with a turn is taken out, unless it is too large for an error of depth, runs across the
    turn, or is the way that the face also moves without turning. People often nod as they smile.
    """
    depths = DEPTHS[STEADY] - DEPTHS[STEADY].mean()
    turns = depths @ (upright[:, STEADY] - upright.mean(0)[STEADY]) / (depths @ depths)
    changes = shapes - shapes.mean(0)
    spread = turns.T @ turns / len(turns) + LEAST_TURN**2 * np.eye(2)
    slopes = np.linalg.solve(spread, turns.T @ changes / len(turns))
    unexplained = changes - turns @ slopes
    size = shapes.shape[1]
    expression = EXPRESSION_WEIGHT * unexplained.T @ unexplained / len(turns)
    expression += LEAST_EXPRESSION**2 / size * np.eye(size)
    for axis, errors in enumerate([(DEPTH_ERROR, CROSSWISE_ERROR), (CROSSWISE_ERROR, DEPTH_ERROR)]):
        head = np.repeat(errors, len(EXPRESSIVE)) ** 2 / len(EXPRESSIVE)
        slopes[axis] = head * np.linalg.solve(np.diag(head) + expression / spread[axis, axis], slopes[axis])
    return shapes - turns @ slopes
