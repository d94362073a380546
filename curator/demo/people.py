"""Invents people."""

from dataclasses import dataclass

import numpy as np

from curator.demo.canvas import WHITE, Colour, mix

SKINS = (
    (247, 214, 192),
    (184, 128, 90),
    (232, 186, 150),
    (136, 90, 64),
    (212, 160, 118),
    (240, 200, 170),
    (160, 108, 76),
)
DARK_HAIRS = ((34, 28, 30), (52, 36, 30), (70, 46, 34), (40, 36, 44))
LIGHT_HAIRS = ((112, 72, 44), (150, 74, 40), (190, 148, 88), (150, 148, 150))
DARK_IRISES = ((84, 52, 32), (62, 40, 30), (108, 72, 38))
LIGHT_IRISES = ((76, 116, 146), (88, 116, 80))
SHIRTS = ((48, 86, 128), (176, 84, 70), (62, 120, 108), (212, 164, 72), (108, 84, 136), (66, 72, 86))
BACKDROPS = ((196, 212, 226), (222, 214, 200), (200, 218, 208), (214, 208, 224), (226, 210, 206))
FRAMES = ((52, 48, 56), (112, 64, 44), (58, 76, 112))
HAIR_STYLES = ("parted", "bob", "crop", "long", "curls", "bun")


@dataclass(frozen=True)
class Person:
    """Proportions are multiples of the template's, and lengths are millimetres."""

    seed: int
    skin: Colour
    hair: Colour
    iris: Colour
    shirt: Colour
    backdrop: Colour
    glasses: Colour | None
    hair_style: str
    face_width: float
    face_length: float
    jaw_width: float
    eye_size: float
    eye_spacing: float
    brow_lift: float
    brow_thickness: float
    nose_width: float
    mouth_width: float
    lip_fullness: float
    lip_tint: float
    expressiveness: float

    @property
    def shade(self) -> Colour:
        """Skin in shadow, which is redder as well as darker."""
        red, green, blue = self.skin
        return int(red * 0.6), int(green * 0.46), int(blue * 0.44)

    @property
    def glow(self) -> Colour:
        return mix(self.skin, mix(WHITE, (255, 206, 160), 0.75), 0.45)


def invent_person(seed: int) -> Person:
    """The same person for the same seed. Neighbouring seeds differ in skin and hair style."""
    random = np.random.default_rng(seed)

    def pick[Option](options: tuple[Option, ...]) -> Option:
        return options[random.integers(len(options))]

    skin = mix(SKINS[seed % len(SKINS)], pick(SKINS), 0.12)
    fair = skin[0] > 215
    return Person(
        seed=seed,
        skin=skin,
        hair=pick(DARK_HAIRS[1:3] + LIGHT_HAIRS if fair else DARK_HAIRS),
        iris=pick(DARK_IRISES[:2] + LIGHT_IRISES if fair else DARK_IRISES),
        shirt=pick(SHIRTS),
        backdrop=pick(BACKDROPS),
        glasses=pick(FRAMES) if random.random() < 0.22 else None,
        hair_style=HAIR_STYLES[seed % len(HAIR_STYLES)],
        face_width=random.uniform(0.96, 1.05),
        face_length=random.uniform(0.96, 1.03),
        jaw_width=random.uniform(0.93, 1.09),
        eye_size=random.uniform(0.94, 1.08),
        eye_spacing=random.uniform(0.96, 1.04),
        brow_lift=random.uniform(-2.2, -0.2),
        brow_thickness=random.uniform(4.5, 6),
        nose_width=random.uniform(0.9, 1.15),
        mouth_width=random.uniform(0.93, 1.08),
        lip_fullness=random.uniform(0.88, 1.18),
        lip_tint=random.uniform(0.2, 0.55),
        expressiveness=random.uniform(0.85, 1.05),
    )
