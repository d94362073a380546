"""What stays still while a face moves: backdrop, shoulders, neck, ears, skin and hair."""

import cv2
import numpy as np

from curator.demo.canvas import BLACK, SIDES, WHITE, Canvas, curve, mirrored, mix, oval, ribbon, stroke
from curator.demo.hair import draw_hair_behind, draw_hair_in_front
from curator.demo.people import Person
from curator.demo.template import JAW

BLUSH = (222, 92, 88)
SKULL = (
    (72, -20),
    (70, -45),
    (60, -74),
    (36, -96),
    (0, -103),
    (-36, -96),
    (-60, -74),
    (-70, -45),
    (-72, -20),
)
NECK = ((-44, 60), (-41, 100), (-43, 128), (-62, 150), (-60, 185), (0, 200))
NECKLINE = ((-49, 133), (-42, 149), (-24, 162), (0, 167))
SHOULDER = ((-196, 330), (-186, 225), (-160, 174), (-105, 151), (-49, 133))
EAR = ((-67, 2), (-75, -7), (-82, -1), (-81, 18), (-75, 36), (-69, 42), (-63, 34))


def draw_head(canvas: Canvas, person: Person, resting: np.ndarray) -> None:
    face = curve(np.concatenate([resting[JAW], SKULL]), 160, closed=True)
    draw_backdrop(canvas, person)
    draw_hair_behind(canvas, person)
    draw_body(canvas, person, face)
    for side in SIDES:
        draw_ear(canvas, person, np.array(EAR) * side)
    draw_skin(canvas, person, face)
    _model_face(canvas, person, face)
    draw_hair_in_front(canvas, person, face)


def draw_backdrop(canvas: Canvas, person: Person) -> None:
    across, down = np.meshgrid(np.linspace(-1, 1, 24), np.linspace(-0.8, 1.2, 24))
    light = 1.08 - 0.1 * (across**2 + down**2)
    small = np.clip(light[..., None] * person.backdrop, 0, 255).astype(np.uint8)
    canvas.pixels[:] = cv2.resize(small, canvas.pixels.shape[1::-1])


def draw_body(canvas: Canvas, person: Person, face: np.ndarray) -> None:
    """`face` is the outline that casts a shadow on the neck."""
    neck = curve(mirrored(NECK), 80)
    canvas.fill(neck, mix(person.skin, person.shade, 0.2))
    canvas.fill(ribbon(neck, 14), person.shade, 0.35, blur=6, within=neck)
    canvas.fill(face * 0.92 + (2, 22), person.shade, 0.6, blur=6, within=neck)
    neckline, shoulder = curve(mirrored(NECKLINE), 40), curve(SHOULDER)
    shirt = np.concatenate([shoulder, neckline, shoulder[::-1] * SIDES[1]])
    canvas.fill(shirt, person.shirt)
    canvas.fill(ribbon(shoulder, 18), WHITE, 0.18, blur=8, within=shirt)
    canvas.fill(ribbon(shoulder * SIDES[1], 22), BLACK, 0.15, blur=8, within=shirt)
    canvas.fill(ribbon(neckline, 14), mix(person.shirt, BLACK, 0.25), within=shirt)


def draw_ear(canvas: Canvas, person: Person, knots: np.ndarray) -> None:
    ear = curve(knots, 48, closed=True)
    centre = ear.mean(axis=0)
    canvas.fill(ear, mix(mix(person.skin, person.shade, 0.2), BLUSH, 0.08))
    canvas.fill(centre + (ear - centre) * 0.45, person.shade, 0.55, blur=1.5)
    canvas.fill(stroke(centre + (knots[:5] - centre) * 0.7, 1.4), person.shade, 0.6, blur=0.6)


def draw_skin(canvas: Canvas, person: Person, face: np.ndarray) -> None:
    canvas.fill(face, person.skin)
    canvas.fill(ribbon(face + np.array([-3, -1]), 17), person.shade, 0.45, blur=8, within=face)
    canvas.fill(ribbon(face, 1.5), person.shade, 0.35, blur=0.7, within=face)


def _model_face(canvas: Canvas, person: Person, face: np.ndarray) -> None:
    """Light from above and a little to the left."""
    canvas.fill(oval((-6, -44), 36, 15), person.glow, 0.6, blur=10)
    canvas.fill(oval((-1, 98), 12, 6), person.glow, 0.5, blur=4)
    for side in SIDES:
        canvas.fill(oval((-30, -3) * side, 20, 10), person.shade, 0.3, blur=5)
        canvas.fill(oval((-14, -2) * side, 4, 9), person.shade, 0.3, blur=3.5)
        canvas.fill(oval((-39, 23) * side, 15, 8), person.glow, 0.5, blur=7)
        canvas.fill(oval((-44, 38) * side, 16, 12), BLUSH, 0.17, blur=8, within=face)
    canvas.fill(stroke(((10, 2), (9, 20), (13, 38)), 7), person.shade, 0.38, blur=3)
    canvas.fill(stroke(((-10, 2), (-9, 20), (-13, 38)), 5), person.shade, 0.22, blur=3)
    canvas.fill(stroke(((-0.5, -6), (-0.5, 16), (-0.5, 36)), 5), person.glow, 0.75, blur=2)
