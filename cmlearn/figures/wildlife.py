"""Drawings of pond life. Each is made in a square of side 100, then stretched to fill a box."""

from collections.abc import Sequence

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.palette import ACCENT, NEGATIVE
from cmlearn.figures import pond
from cmlearn.figures.geometry import Box

# These stand in for a photograph, so they keep their colours in every theme.
YELLOW, AMBER, BEAK, BLACK, WHITE = "#f7c948", "#e3a625", "#e8772e", "#212121", "#ffffff"
GREEN, MOSS, CREAM, BROWN, STONE = "#6fb844", "#4c9138", "#e4f2b8", "#8a5a34", "#9aa3a8"
MIST = "#c5d3dc"

Drawing = Sequence[tuple[str, str]]  # outlines and their colours, from back to front


def _oval(x: float, y: float, across: float, up: float) -> str:
    half = f"a{across} {up} 0 1 1"
    return f"M{x - across} {y}{half} {2 * across} 0{half} {-2 * across} 0z"


DUCK: Drawing = (
    ("M84 20Q94 25 100 23Q99 39 83 37z", BEAK),
    ("M0 42Q14 58 34 53Q50 49 57 51V36H79V50Q94 62 90 80Q86 100 56 100H38Q4 98 0 42z", YELLOW),
    (_oval(68, 25, 19, 25), YELLOW),
    ("M22 66Q44 58 63 68Q60 89 41 87Q27 83 22 66z", AMBER),
    (_oval(74, 20, 3.4, 4.5), BLACK),
    (_oval(75, 18.5, 1.1, 1.4), WHITE),
)
FROG: Drawing = (
    (_oval(15, 80, 15, 20) + _oval(85, 80, 15, 20), MOSS),
    (_oval(50, 68, 32, 31) + _oval(50, 40, 39, 24), GREEN),
    (_oval(29, 17, 15, 17) + _oval(71, 17, 15, 17), GREEN),
    (_oval(50, 79, 19, 17), CREAM),
    (_oval(29, 17, 9.5, 11) + _oval(71, 17, 9.5, 11), WHITE),
    (_oval(31, 18, 5, 6) + _oval(69, 18, 5, 6) + "M28 41Q50 62 72 41Q50 53 28 41z", BLACK),
)
CLOUD: Drawing = (
    (_oval(46, 74, 38, 26) + _oval(70, 30, 18, 30) + _oval(14, 56, 14, 17), MIST),
    (_oval(89, 32, 11, 9) + _oval(40, 56, 18, 20) + _oval(72, 70, 19, 24), MIST),
)
ROCK: Drawing = (
    ("M0 100Q0 40 20 26Q28 0 46 16Q68 -4 80 26Q100 44 100 100z", STONE),
    ("M6 52Q10 33 20 26Q28 0 46 16Q68 -4 80 26Q90 35 94 54Q74 40 60 54Q36 36 6 52z", MOSS),
)
LILY_PAD: Drawing = (("M50 50L92 77A50 50 0 1 1 100 48z", MOSS),)
REEDS: Drawing = (
    ("M18 100L10 20h5L24 100zM50 100V8h5V100zM76 100L86 26h5L82 100z", MOSS),
    ("M34 100Q34 60 26 40Q44 62 41 100zM62 100Q62 66 72 46Q68 72 69 100z", GREEN),
    (_oval(13, 22, 6, 12) + _oval(52.5, 12, 6, 12) + _oval(88, 28, 6, 12), BROWN),
)
SUN: Drawing = ((_oval(50, 50, 50, 50), YELLOW),)
ANIMALS = {"duck": DUCK, "frog": FROG}

SCENERY = (
    (SUN, (28, 16, 66, 54)),
    (CLOUD, (199, 24, 269, 68)),
    (REEDS, (92, 56, 138, 116)),
    (ROCK, (125, 272, 175, 307)),
    (LILY_PAD, (22, 288, 104, 312)),
    (LILY_PAD, (214, 291, 286, 313)),
    (LILY_PAD, (336, 295, 400, 315)),
)
HIDING_PLACE = (356, 58, 416, 124)
RIPPLES = ((30, 222), (236, 200), (262, 132), (92, 232), (298, 286), (212, 232))


def placed(corners: Sequence[float], frame: Box) -> Box:
    """Where (x_min, y_min, x_max, y_max) of a picture lies on the canvas."""
    x_min, y_min, x_max, y_max = corners
    return Box(frame.x + x_min, frame.y + y_min, x_max - x_min, y_max - y_min)


def draw(canvas: Canvas, drawing: Drawing, box: Box) -> None:
    stretch = f"matrix({box.width / 100:g} 0 0 {box.height / 100:g} {box.x:g} {box.y:g})"
    for outline, colour in drawing:
        canvas.path(outline, fill=colour, transform=stretch)


def draw_water(canvas: Canvas, frame: Box) -> None:
    """Sky, a far bank and rippled water, as tints, so that a dark theme brings the dusk."""
    canvas.rect(frame, NEGATIVE, opacity=0.06)
    water = frame.inset(top=104)
    canvas.rect(water, NEGATIVE, opacity=0.14)
    hills = f"M{water.x} {water.y}v-16q70 -26 150 -6t140 2t140 -8v28z"
    canvas.path(hills, fill=ACCENT, fill_opacity=0.22)
    ripples = "".join(f"M{frame.x + x} {frame.y + y}q6 5 12 0q6 5 12 0" for x, y in RIPPLES)
    canvas.path(ripples, fill="none", stroke=NEGATIVE, stroke_opacity=0.4, stroke_width=1.5)


def draw_pond(canvas: Canvas, frame: Box) -> None:
    draw_water(canvas, frame)
    for drawing, corners in SCENERY:
        draw(canvas, drawing, placed(corners, frame))
    for truth in pond.TRUTHS:
        draw(canvas, ANIMALS[str(truth.label)], placed(truth.box, frame))
    draw(canvas, REEDS, placed(HIDING_PLACE, frame))
