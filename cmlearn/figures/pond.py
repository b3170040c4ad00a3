"""A made-up pond: where its animals are, what a made-up detector reports, and how it is drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, NEGATIVE
from cmlearn.metrics import Detection, TrueBox

WIDTH, HEIGHT = 430, 330

TRUTHS = (
    TrueBox("pond", "duck", (290, 156, 390, 232)),
    TrueBox("pond", "duck", (24, 136, 108, 200)),
    TrueBox("pond", "duck", (160, 118, 224, 168)),
    TrueBox("pond", "duck", (150, 204, 190, 236)),
    TrueBox("pond", "duck", (362, 78, 410, 114)),
    TrueBox("pond", "frog", (36, 254, 88, 300)),
    TrueBox("pond", "frog", (226, 262, 272, 302)),
    TrueBox("pond", "frog", (348, 270, 386, 304)),
)
DETECTIONS = (
    Detection("pond", "duck", (286, 152, 388, 230), 0.95),
    Detection("pond", "duck", (18, 130, 104, 198), 0.9),
    Detection("pond", "duck", (196, 22, 272, 70), 0.8),
    Detection("pond", "duck", (274, 172, 376, 240), 0.7),
    Detection("pond", "duck", (166, 112, 232, 166), 0.6),
    Detection("pond", "duck", (142, 200, 186, 242), 0.4),
    Detection("pond", "frog", (33, 250, 88, 303), 0.9),
    Detection("pond", "frog", (122, 270, 178, 310), 0.75),
    Detection("pond", "frog", (220, 256, 268, 300), 0.65),
    Detection("pond", "frog", (352, 262, 396, 304), 0.35),
)


class OneClass(NamedTuple):
    """The arguments of `match_boxes`."""

    true_boxes: list[tuple[float, ...]]
    boxes: list[tuple[float, ...]]
    scores: list[float]


def boxes_of(label: str) -> OneClass:
    """The true boxes of "duck" or "frog", and its detections from the highest score down."""
    detections = [detection for detection in DETECTIONS if detection.label == label]
    return OneClass(
        [tuple(truth.box) for truth in TRUTHS if truth.label == label],
        [tuple(detection.box) for detection in detections],
        [detection.score for detection in detections],
    )


# These stand in for a photograph, so they keep their colours in every theme.
YELLOW, AMBER, BEAK, BLACK, WHITE = "#f7c948", "#e3a625", "#e8772e", "#212121", "#ffffff"
GREEN, MOSS, CREAM, BROWN, STONE = "#6fb844", "#4c9138", "#e4f2b8", "#8a5a34", "#9aa3a8"
MIST = "#c5d3dc"

Shape = Sequence[tuple[str, str]]  # outlines and their colours, from back to front


def _oval(x: float, y: float, across: float, up: float) -> str:
    half = f"a{across} {up} 0 1 1"
    return f"M{x - across} {y}{half} {2 * across} 0{half} {-2 * across} 0z"


DUCK: Shape = (
    ("M84 20Q94 25 100 23Q99 39 83 37z", BEAK),
    ("M0 42Q14 58 34 53Q50 49 57 51V36H79V50Q94 62 90 80Q86 100 56 100H38Q4 98 0 42z", YELLOW),
    (_oval(68, 25, 19, 25), YELLOW),
    ("M22 66Q44 58 63 68Q60 89 41 87Q27 83 22 66z", AMBER),
    (_oval(74, 20, 3.4, 4.5), BLACK),
    (_oval(75, 18.5, 1.1, 1.4), WHITE),
)
FROG: Shape = (
    (_oval(15, 80, 15, 20) + _oval(85, 80, 15, 20), MOSS),
    (_oval(50, 68, 32, 31) + _oval(50, 40, 39, 24), GREEN),
    (_oval(29, 17, 15, 17) + _oval(71, 17, 15, 17), GREEN),
    (_oval(50, 79, 19, 17), CREAM),
    (_oval(29, 17, 9.5, 11) + _oval(71, 17, 9.5, 11), WHITE),
    (_oval(31, 18, 5, 6) + _oval(69, 18, 5, 6) + "M28 41Q50 62 72 41Q50 53 28 41z", BLACK),
)
CLOUD: Shape = (
    (_oval(46, 74, 38, 26) + _oval(70, 30, 18, 30) + _oval(14, 56, 14, 17), MIST),
    (_oval(89, 32, 11, 9) + _oval(40, 56, 18, 20) + _oval(72, 70, 19, 24), MIST),
)
ROCK: Shape = (
    ("M0 100Q0 40 20 26Q28 0 46 16Q68 -4 80 26Q100 44 100 100z", STONE),
    ("M6 52Q10 33 20 26Q28 0 46 16Q68 -4 80 26Q90 35 94 54Q74 40 60 54Q36 36 6 52z", MOSS),
)
LILY_PAD: Shape = (("M50 50L92 77A50 50 0 1 1 100 48z", MOSS),)
REEDS: Shape = (
    ("M18 100L10 20h5L24 100zM50 100V8h5V100zM76 100L86 26h5L82 100z", MOSS),
    ("M34 100Q34 60 26 40Q44 62 41 100zM62 100Q62 66 72 46Q68 72 69 100z", GREEN),
    (_oval(13, 22, 6, 12) + _oval(52.5, 12, 6, 12) + _oval(88, 28, 6, 12), BROWN),
)
SUN: Shape = ((_oval(50, 50, 50, 50), YELLOW),)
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
    scale = frame.width / WIDTH
    left, top = frame.x + scale * x_min, frame.y + scale * y_min
    return Box(left, top, scale * (x_max - x_min), scale * (y_max - y_min))


def draw_shape(canvas: Canvas, shape: Shape, box: Box) -> None:
    stretch = f"matrix({box.width / 100:g} 0 0 {box.height / 100:g} {box.x:g} {box.y:g})"
    for outline, colour in shape:
        canvas.path(outline, fill=colour, transform=stretch)


def draw_water(canvas: Canvas, frame: Box) -> None:
    """Sky, a far bank and rippled water, as tints, so that a dark theme brings the dusk."""
    canvas.rect(frame, NEGATIVE, opacity=0.06)
    scale = frame.width / WIDTH
    water = frame.inset(top=104 * scale)
    canvas.rect(water, NEGATIVE, opacity=0.14)
    hills = "M0 104v-16q70 -26 150 -6t140 2t140 -8v28z"
    fitted = f"translate({frame.x:g} {frame.y:g}) scale({scale:g})"
    canvas.path(hills, fill=ACCENT, fill_opacity=0.22, transform=fitted)
    ripples = "".join(f"M{x} {y}q6 5 12 0q6 5 12 0" for x, y in RIPPLES)
    canvas.path(
        ripples,
        fill="none",
        stroke=NEGATIVE,
        stroke_opacity=0.4,
        stroke_width=1.5,
        transform=fitted,
    )


def draw_pond(canvas: Canvas, frame: Box) -> None:
    draw_water(canvas, frame)
    for shape, corners in SCENERY:
        draw_shape(canvas, shape, placed(corners, frame))
    for truth in TRUTHS:
        draw_shape(canvas, ANIMALS[str(truth.label)], placed(truth.box, frame))
    draw_shape(canvas, REEDS, placed(HIDING_PLACE, frame))
