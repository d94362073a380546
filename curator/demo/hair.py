"""Hair: a mass behind the head, and locks in front of it."""

from dataclasses import dataclass

import numpy as np

from curator.demo.canvas import BLACK, Canvas, Colour, between, curve, mirrored, mix, oval, stroke
from curator.demo.people import Person

Knots = tuple[tuple[float, float], ...]

STRANDS_PER_LOCK = 46
CURLS_PER_LOCK = 165
BUN = (12, -103)


@dataclass(frozen=True)
class Lock:
    """Hair between two lines that run from root to tip."""

    outer: Knots
    inner: Knots

    def flipped(self) -> Lock:
        return Lock(tuple((-x, y) for x, y in self.outer), tuple((-x, y) for x, y in self.inner))


@dataclass(frozen=True)
class Style:
    locks: tuple[Lock, ...]
    behind: Knots = ()  # the left half of an outline, from the top down
    curly: bool = False
    bun: bool = False


CROP = Lock(
    ((3, -113), (-33, -108), (-62, -87), (-75, -52), (-75, -20), (-70, 12)),
    ((3, -66), (-24, -68), (-48, -63), (-59, -44), (-66, -22), (-68, 10)),
)
SWEPT_BACK = Lock(
    ((2, -110), (-34, -105), (-63, -83), (-77, -48), (-77, -18), (-71, 6)),
    ((2, -76), (-18, -70), (-40, -58), (-56, -41), (-66, -20), (-70, 5)),
)
LONG = Lock(
    ((2, -112), (-50, -101), (-82, -52), (-89, 15), (-93, 80), (-97, 135), (-80, 182)),
    ((2, -78), (-28, -64), (-56, -35), (-68, 12), (-65, 70), (-62, 128), (-72, 178)),
)
# fmt: off
STYLES = {
    "crop": Style((CROP, CROP.flipped())),
    "bun": Style((SWEPT_BACK, SWEPT_BACK.flipped()), bun=True),
    "long": Style((LONG, LONG.flipped()), ((-30, -100), (-76, -50), (-84, 40), (-86, 130), (-40, 160))),
    "parted": Style((
        Lock(((-34, -105), (-58, -94), (-75, -64), (-77, -25), (-70, 12)),
             ((-34, -72), (-48, -63), (-59, -45), (-66, -20), (-68, 10))),
        Lock(((-42, -102), (-8, -118), (38, -113), (70, -85), (79, -40), (70, 12)),
             ((-38, -72), (-14, -66), (18, -57), (48, -52), (64, -30), (68, 10))),
    )),
    "bob": Style((
        Lock(((24, -110), (60, -94), (83, -48), (90, 10), (86, 68), (54, 103)),
             ((24, -76), (44, -60), (61, -30), (68, 10), (66, 55), (53, 101))),
        Lock(((30, -108), (-22, -112), (-70, -82), (-88, -10), (-87, 63), (-54, 103)),
             ((28, -76), (-4, -57), (-46, -41), (-66, -5), (-66, 52), (-53, 101))),
    ), ((-30, -100), (-76, -50), (-82, 30), (-66, 92), (-30, 103))),
    "curls": Style(
        (CROP, CROP.flipped()), ((-24, -115), (-63, -100), (-86, -62), (-88, -16), (-72, 16), (-30, 20)), True
    ),
}
# fmt: on


def draw_hair_behind(canvas: Canvas, person: Person) -> None:
    style = STYLES[person.hair_style]
    if style.bun:
        bun = oval(BUN, 27, 21)
        canvas.fill(bun, mix(person.hair, BLACK, 0.12))
        draw_strands(canvas, person, curve(bun[16::2], 60), curve(oval(BUN, 4, 2)[16::2], 60))
    if not style.behind:
        return
    outline = curve(mirrored(style.behind), 120, closed=True)
    canvas.fill(outline, mix(person.hair, BLACK, 0.2))
    canvas.fill(oval((0, 90), 62, 60), BLACK, 0.35, blur=10, within=outline)
    if style.curly:
        for centre in outline[::2]:
            canvas.fill(oval(centre, 6, 6), mix(person.hair, BLACK, 0.2))
        _draw_curls(canvas, person, outline * 0.97, outline * 0.6)


def draw_hair_in_front(canvas: Canvas, person: Person, face: np.ndarray) -> None:
    """`face` is the outline that the hair's shadow falls on."""
    style = STYLES[person.hair_style]
    edges = [(curve(lock.outer, 60), curve(lock.inner, 60)) for lock in style.locks]
    for outer, inner in edges:
        canvas.fill(between(outer, inner + np.array([0, 3])), person.shade, 0.55, blur=3, within=face)
    for outer, inner in edges:
        canvas.fill(between(outer, inner), person.hair)
    for outer, inner in edges:
        if style.curly:
            _draw_curls(canvas, person, outer[:46], inner[:46] * 1.04)
        else:
            draw_strands(canvas, person, outer, inner)


def _sheen(person: Person) -> Colour:
    return mix(person.hair, (255, 226, 190), 0.3)


def draw_strands(canvas: Canvas, person: Person, outer: np.ndarray, inner: np.ndarray) -> None:
    random = np.random.default_rng(person.seed)
    lock, dark = between(outer, inner), mix(person.hair, BLACK, 0.5)
    canvas.fill(stroke(inner[::4], 12), dark, 0.5, blur=4, within=lock)
    canvas.fill(stroke((outer * 0.6 + inner * 0.4)[4:28:4], 17), _sheen(person), 0.6, blur=6, within=lock)
    for number, across in enumerate(np.linspace(0, 1, STRANDS_PER_LOCK)):
        start = random.integers(0, 28)
        strand = (outer + (inner - outer) * across)[start : start + random.integers(18, 40) : 3]
        colour = _sheen(person) if number % 2 else dark
        canvas.fill(stroke(strand, random.uniform(0.2, 1.2)), colour, random.uniform(0.15, 0.4), within=lock)


def _draw_curls(canvas: Canvas, person: Person, outer: np.ndarray, inner: np.ndarray) -> None:
    random = np.random.default_rng(person.seed)
    for along in random.integers(len(outer), size=CURLS_PER_LOCK):
        across = np.clip(random.uniform(-0.25, 1.1), 0, 1)
        radius = random.uniform(3.5, 6.5)
        curl = oval(outer[along] + (inner[along] - outer[along]) * across, radius, radius)
        canvas.fill(curl, mix(person.hair, BLACK, random.uniform(0, 0.25)))
        start = random.integers(14, 26)
        canvas.fill(stroke(curl[start : start + 14 : 3], 0.9), _sheen(person), 0.3)
