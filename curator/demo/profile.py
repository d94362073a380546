"""A head from the side, for the mirror in a two-view clip. It makes no expression."""

import numpy as np

from curator.demo.canvas import Canvas, between, curve, mix, oval, stroke
from curator.demo.eyes import EYE_WHITE, LASHES
from curator.demo.hair import draw_strands
from curator.demo.head import EAR, draw_backdrop, draw_body, draw_ear, draw_skin
from curator.demo.mouth import LIP_RED
from curator.demo.people import Person

# fmt: off
OUTLINE = (
    (0, -102), (44, -88), (66, -55), (72, -20), (69, 0), (78, 20), (89, 38), (83, 46), (74, 50), (77, 63),
    (73, 69), (75, 76), (68, 87), (68, 104), (52, 113), (20, 102), (-15, 75), (-55, 48), (-82, -5),
    (-76, -60), (-46, -92),
)
# fmt: on
CROWN = ((62, -72), (35, -104), (-20, -110), (-72, -80), (-90, -15), (-72, 42), (-44, 70))
HAIRLINE = ((60, -68), (42, -58), (28, -34), (10, -8), (-18, -10), (-32, 28), (-42, 68))


def draw_profile(canvas: Canvas, person: Person) -> None:
    head = curve(OUTLINE, 200, closed=True)
    draw_backdrop(canvas, person)
    draw_body(canvas, person, head)
    draw_skin(canvas, person, head)
    crown, hairline = curve(CROWN, 60), curve(HAIRLINE, 60)
    canvas.fill(between(crown, hairline), person.hair)
    draw_strands(canvas, person, crown, hairline)
    draw_ear(canvas, person, np.array(EAR) * (1.25, 1) + (80, 0))
    canvas.fill(np.array([(44, 1), (59, -4), (58, 5)]), EYE_WHITE)
    canvas.fill(oval((57, 0.5), 2, 4), person.iris)
    canvas.fill(stroke(((42, 1.5), (52, -2.5), (62, -4.5)), 1.6), LASHES)
    canvas.fill(stroke(((38, -14), (53, -19), (68, -17)), 4), mix(person.hair, LASHES, 0.55))
    canvas.fill(stroke(((70, 42), (75, 42.5), (81, 43)), 2), person.shade, blur=0.6)
    lips = np.array([(54, 69), (79, 60), (77, 79)])
    canvas.fill(lips, mix(person.shade, LIP_RED, person.lip_tint), 0.7, blur=0.6, within=head)
    canvas.fill(stroke(((53, 69), (64, 69.5), (73, 69)), 0.8), LASHES, 0.7)
