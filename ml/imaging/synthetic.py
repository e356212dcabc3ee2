"""Drawn tongues with known answers, for the demo and for tests. No patient is behind them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ml.answers import Box, Boxes

BODY_COLORS = {
    "pale_white": (228, 184, 180),
    "light_red": (224, 138, 140),
    "red": (208, 78, 86),
    "dark_red": (150, 42, 60),
    "bluish_purple": (140, 98, 152),
}
COATING_COLORS = {
    "white": (242, 238, 232),
    "yellow": (226, 194, 96),
    "gray_black": (84, 80, 78),
}
_SKIN_TONES = ((238, 208, 182), (222, 184, 150), (196, 152, 116), (150, 110, 82))
_LIPS = (186, 112, 106)
_MOUTH = (52, 20, 26)
_TEETH = (240, 234, 220)
_FISSURE = (84, 22, 34)
_FISSURED_SHARE = 0.65

Points = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class DrawnTongue:
    pixels: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    fissures: Boxes
    body_color: str
    coating_color: str
    coating: NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class _Canvas:
    """Paints in the tongue's own frame: x from -1 to 1 across it, y from 0 (root) to 1 (tip)."""

    picture: Image.Image
    root: Points
    axes: Points

    def place(self, points: Points) -> Points:
        return points @ self.axes + self.root

    def shape(self, points: Points) -> Image.Image:
        stencil = Image.new("L", self.picture.size)
        ImageDraw.Draw(stencil).polygon(self.place(points).ravel().tolist(), fill=255)
        return stencil

    def strokes(self, lines: list[Points], width: float) -> Image.Image:
        stencil = Image.new("L", self.picture.size)
        for line in lines:
            path = self.place(line).ravel().tolist()
            ImageDraw.Draw(stencil).line(path, 255, max(1, round(width * self.unit)), "curve")
        return stencil

    def paint(
        self,
        stencil: Image.Image,
        color: tuple[int, ...],
        opacity: float = 1,
        blur: float = 0.006,
        within: Image.Image | None = None,
    ) -> None:
        stencil = stencil.filter(ImageFilter.BoxBlur(blur * self.unit))
        if within is not None:
            stencil = Image.composite(stencil, within, within)
        self.picture.paste(color, mask=stencil.point([round(v * opacity) for v in range(256)]))

    @property
    def unit(self) -> float:
        """Half the tongue's width, in pixels."""
        return float(np.hypot(*self.axes[0]))


def draw_tongue(
    seed: int, width: int = 640, height: int = 480, *, bare: bool = False
) -> DrawnTongue:
    """The same seed gives the same tongue, with the same answers at every size."""
    random = np.random.default_rng(seed)
    body_color = str(random.choice(list(BODY_COLORS)))
    coating_color = str(random.choice(list(COATING_COLORS), p=(0.4, 0.35, 0.25)))
    canvas = _blank_face(random, width, height)
    _paint_mouth(canvas)
    tongue, coating = _paint_tongue(canvas, random, body_color, None if bare else coating_color)
    fissures = _paint_fissures(canvas, random) if random.random() < _FISSURED_SHARE else ()
    _stamp(canvas.picture)
    mask = np.asarray(tongue) > 0
    coated = mask & (np.asarray(coating) > 0)
    pixels = np.array(canvas.picture)
    return DrawnTongue(pixels, mask, Boxes(fissures), body_color, coating_color, coated)


def _near(random: np.random.Generator, color: tuple[int, ...]) -> tuple[int, ...]:
    return tuple((np.array(color) + random.integers(-6, 7) + random.integers(-4, 5, 3)).tolist())


def _oval(x: float, y: float, across: float, down: float) -> Points:
    turn = np.linspace(0, 2 * np.pi, 72)
    return np.column_stack([x + across * np.cos(turn), y + down * np.sin(turn)])


def _blank_face(random: np.random.Generator, width: int, height: int) -> _Canvas:
    skin = _near(random, _SKIN_TONES[random.integers(len(_SKIN_TONES))])
    length = min(width, height) * random.uniform(0.5, 0.64)
    half_width = length * random.uniform(0.38, 0.47)
    tilt = random.uniform(-0.12, 0.12)
    cos, sin = np.cos(tilt), np.sin(tilt)
    return _Canvas(
        Image.new("RGB", (width, height), skin),
        root=np.array([width * random.uniform(0.42, 0.58), height * random.uniform(0.21, 0.28)]),
        axes=np.array([[cos * half_width, sin * half_width], [-sin * length, cos * length]]),
    )


def _paint_mouth(canvas: _Canvas) -> None:
    canvas.paint(canvas.shape(_oval(0, 0.3, 2, 0.75)), (255, 240, 225), opacity=0.16, blur=0.5)
    lips = _oval(0, 0.17, 1.5, 0.39)
    cupids_bow = 0.045 * np.exp(-((lips[:, 0] / 0.17) ** 2)) * (lips[:, 1] < 0)
    lips[:, 1] += cupids_bow
    canvas.paint(canvas.shape(lips), _LIPS, opacity=0.9, blur=0.015)
    mouth = canvas.shape(_oval(0, 0.15, 1.27, 0.25))
    canvas.paint(mouth, _MOUTH)
    for x in np.linspace(-0.7, 0.7, 6):
        tooth = _oval(x, -0.09 + 0.07 * x**2, 0.14, 0.062)
        canvas.paint(canvas.shape(tooth), _TEETH, within=mouth)


def _paint_tongue(
    canvas: _Canvas, random: np.random.Generator, body_color: str, coating_color: str | None
) -> tuple[Image.Image, Image.Image]:
    """Gives the stencils of the tongue and of its coating."""
    turn = np.linspace(0, 2 * np.pi, 120)
    across, down = np.cos(turn), np.sin(turn)
    y = 0.5 + 0.5 * np.sign(down) * np.abs(down) ** np.where(down < 0, 0.55, 0.95)
    x = np.sign(across) * np.abs(across) ** 0.75 * (1.04 - random.uniform(0.1, 0.3) * y**2)
    rim = np.column_stack([x + 0.03 * np.sin(5 * y + random.uniform(0, 6)), y])
    tongue = canvas.shape(rim)

    canvas.paint(canvas.shape(rim + np.array([0.02, 0.035])), _MOUTH, opacity=0.35, blur=0.07)
    canvas.paint(tongue, _near(random, BODY_COLORS[body_color]))
    coating = Image.new("L", tongue.size)
    if coating_color:
        coating = canvas.shape(_oval(0, random.uniform(0.3, 0.36), random.uniform(0.5, 0.62), 0.3))
        color = _near(random, COATING_COLORS[coating_color])
        canvas.paint(coating, color, random.uniform(0.68, 0.85), 0.16, tongue)
    canvas.paint(canvas.strokes([rim], 0.1), _MOUTH, 0.22, 0.07, tongue)
    canvas.paint(canvas.shape(_oval(0, 0, 1.2, 0.07)), _MOUTH, 0.45, 0.14, tongue)
    canvas.paint(canvas.shape(_oval(-0.4, 0.72, 0.12, 0.08)), (255, 255, 255), 0.25, 0.1, tongue)

    papillae = Image.new("L", tongue.size)
    pen = ImageDraw.Draw(papillae)
    for spot in canvas.place(random.uniform((-1, 0.05), (1, 1), (420, 2))).tolist():
        pen.circle(spot, 0.011 * canvas.unit, fill=255)
    canvas.paint(papillae, (255, 236, 232), 0.24, within=tongue)
    return tongue, coating


def _paint_fissures(canvas: _Canvas, random: np.random.Generator) -> tuple[Box]:
    """A crack down the middle with branches to both sides, and the box around them all."""
    y = np.linspace(random.uniform(0.18, 0.32), random.uniform(0.6, 0.8), 9)
    crack = np.column_stack([random.uniform(-0.1, 0.1) + random.normal(0, 0.016, 9).cumsum(), y])
    lines = [crack]
    for index, fork in enumerate(random.choice(crack[1:-1], random.integers(3, 7), replace=False)):
        step = np.array([(-1) ** index * random.uniform(0.05, 0.11), -0.016])
        lines.append(fork + np.outer(np.arange(4), step) + random.normal(0, 0.005, (4, 2)))
    canvas.paint(canvas.strokes(lines, 0.06), (255, 226, 222), opacity=0.3, blur=0.02)
    canvas.paint(canvas.strokes(lines, 0.028), _FISSURE, opacity=0.85)
    points = canvas.place(np.concatenate(lines))
    margin = 0.04 * canvas.unit
    corner, far = np.floor(points.min(axis=0) - margin), np.ceil(points.max(axis=0) + margin)
    return (Box(*corner.tolist(), *(far - corner).tolist()),)


def _stamp(picture: Image.Image) -> None:
    size = max(6, min(picture.size) // 24)
    ImageDraw.Draw(picture).text(
        (size // 2, picture.height - size // 2),
        "SYNTHETIC",
        fill=(48, 40, 40),
        font=ImageFont.load_default(size),
        anchor="ls",
    )
