"""Widgets for object detection, on a made-up pond."""

from dataclasses import dataclass

import numpy as np

from cmlearn.drawing.axis import Axis, multiples, plain
from cmlearn.drawing.canvas import DASHED, MARGIN, WIDTH, Canvas, room, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, INK, MUTED, PAPER, POSITIVE, SERIES
from cmlearn.drawing.words import count, decimal, plural
from cmlearn.figures import pond
from cmlearn.figures.curves import PR_COLOUR, staircase
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import (
    UNMATCHED,
    ConfusionMatrix,
    ThresholdCounts,
    detection_ap,
    iou,
    match_boxes,
    threshold_counts,
)
from cmlearn.widgets.controls import Choice, Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_curve

FALSE_ALARM = SERIES[1]
LONE_DUCK = (155, 145, 275, 235)
USUAL_IOU = 0.5


def iou_explorer() -> Explorer:
    """Move and resize a detection, and watch its overlap with the true box."""
    return Explorer(
        overlap_view,
        across=Slider("Move right", 30, range(-120, 121, 5), hidden=True),
        down=Slider("Move down", 20, range(-60, 61, 5), hidden=True),
        size=Slider("Size", 1.0, multiples(0.1, 4, 15), percent=True, hidden=True),
    )


def detection_explorer() -> Explorer:
    """Choose which of a detector's boxes to keep, and how well a box must fit to count."""
    return Explorer(
        detection_view,
        threshold=Slider("Score threshold", 0.5, multiples(0.05, 4, 20)),
        iou_threshold=Slider("IoU needed", USUAL_IOU, multiples(0.05, 6, 19)),
        label=Choice("Class", {"Ducks": "duck", "Frogs": "frog"}),
    )


def _picture_and_side(title: str) -> tuple[Canvas, Box, Box]:
    """A canvas, the frame of the picture, and the room beside it."""
    beside = WIDTH - 2 * MARGIN - pond.WIDTH - 24
    height = pond.HEIGHT * min((room() - 2 * MARGIN) / pond.WIDTH, 1)
    canvas, left, right = side_by_side(380, pond.WIDTH, beside, gap=24, stacked=(height + 30, None))
    return canvas, draw_title(canvas, left, title)._replace(height=height), right


def _tag(canvas: Canvas, x: float, y: float, text: str, colour: str) -> None:
    """A small label whose top left corner is at (x, y)."""
    tag = Box(x, y, text_width(text, 12, bold=True) + 6, 16)
    canvas.rect(tag, PAPER, stroke=colour, width=1, radius=3)
    canvas.text(tag.centre_x, tag.centre_y, text, colour, size=12, anchor="middle", bold=True)


def overlap_view(across: int, down: int, size: float) -> Scene:
    """One detection of LONE_DUCK, with the two areas that make its IoU."""
    exact = np.reshape(LONE_DUCK, (2, 2))
    centre = exact.mean(axis=0)
    detection = ((exact - centre) * size + centre + (across, down)).ravel().tolist()
    canvas, frame, side = _picture_and_side("A made-up picture, with one duck")
    true, found = pond.placed(LONE_DUCK, frame), pond.placed(detection, frame)
    pond.draw_water(canvas, frame)
    for drawing, corners in pond.SCENERY[:3]:
        pond.draw_shape(canvas, drawing, pond.placed(corners, frame))
    pond.draw_shape(canvas, pond.DUCK, true)
    canvas.rect(true, stroke=POSITIVE, width=2.5)
    canvas.rect(found, ACCENT, opacity=0.12, stroke=ACCENT, width=2.5, dash="8 4")
    entries = (("true box", POSITIVE, None), ("detection", ACCENT, "8 4"))
    for row, (name, colour, dash) in enumerate(entries):
        x, y = frame.right - 108, frame.y + 18 + 20 * row
        canvas.segments((x, y, x + 32, y), colour, width=2.5, dash=dash)
        canvas.text(x + 38, y, name, colour, bold=True)
    grips = _grips(found, frame.width / pond.WIDTH, across, down, size)
    full_size = Box(0, 0, pond.WIDTH, pond.HEIGHT)
    true, found = pond.placed(LONE_DUCK, full_size), pond.placed(detection, full_size)
    shared = true.intersection(found).area
    covered = true.area + found.area - shared
    upper, lower, meter = side.rows(136, 136, 66, gap=10)
    _draw_area(canvas, upper, f"Intersection: {count(shared)} pixels", true, found, both=True)
    _draw_area(canvas, lower, f"Union: {count(covered)} pixels", true, found, both=False)
    value = iou(LONE_DUCK, detection)
    draw_readouts(canvas, meter, [Reading("IoU", value, f"{count(shared)} / {count(covered)}")])
    verdict = "enough" if value >= USUAL_IOU else "too little"
    figure = canvas.figure(
        f"A duck's true box and a detection share {count(shared)} pixels and cover "
        f"{count(covered)}, so their IoU is {decimal(value)}.",
        f"An IoU of {decimal(value)} is {verdict} to count as finding the duck, if we ask for "
        f"the usual {USUAL_IOU}.",
    )
    return Scene(figure, grips)


def _grips(found: Box, scale: float, across: int, down: int, size: float) -> list[Region]:
    """One to move the detection, and one at its corner to resize it about its centre."""
    half = complex(found.width, found.height) / 2
    move = Region(
        found,
        lambda x, y: {"across": across + x / scale, "down": down + y / scale},
        handle=(found.centre_x, found.centre_y),
        hint="Drag the detection to move it.",
        keys=("across", "down"),
        relative=True,
    )
    resize = Region(
        Box(found.right - 12, found.bottom - 12, 24, 24),
        lambda x, y: {"size": size * (1 + (complex(x, y) / half).real)},
        handle=(found.right, found.bottom),
        hint="Drag its corner to resize it.",
        keys=("size", "size"),
        relative=True,
    )
    return [move, resize]


def _draw_area(canvas: Canvas, box: Box, title: str, true: Box, found: Box, *, both: bool) -> None:
    """The two boxes in miniature, shaded where both lie, or else where either does."""
    box, scale = draw_title(canvas, box, title).inset(top=-6), 0.55
    a, b = (
        Box(
            box.centre_x + scale * (each.x - true.centre_x),
            box.centre_y + scale * (each.y - true.around(found).centre_y),
            scale * each.width,
            scale * each.height,
        )
        for each in (true, found)
    )
    if not both:
        canvas.rects(list(zip(a, b, strict=True)), INK, opacity=0.3)
    elif a.intersection(b).area:
        canvas.rect(a.intersection(b), INK, opacity=0.3)
    canvas.rect(a, stroke=POSITIVE)
    canvas.rect(b, stroke=ACCENT, dash=DASHED)


@dataclass(frozen=True, eq=False)
class _DetectionCounts(ThresholdCounts):
    """Unlike records, objects count as positives even if no threshold ever finds them."""

    objects: int

    @property
    def positives(self) -> float:
        return self.objects


def detection_view(label: str, threshold: float, iou_threshold: float) -> Scene:
    """The pond's detections of one class, matched to its animals, beside their PR curve."""
    scene = pond.boxes_of(label)
    matches = match_boxes(*scene, iou_threshold, style="voc")
    hits, objects = matches != UNMATCHED, len(scene.true_boxes)
    counts = _DetectionCounts(**vars(threshold_counts(hits, scene.scores)), objects=objects)
    m = counts.at(threshold)
    canvas, frame, side = _picture_and_side(
        f"A made-up pond and {label} detector"
        if room() < WIDTH
        else f"A made-up pond, and a made-up {label} detector"
    )
    pond.draw_pond(canvas, frame)
    _draw_matches(canvas, frame, scene, matches[np.array(scene.scores) >= threshold])
    curve, meter = side.rows(300, 50, gap=10)
    chart = _draw_curve(canvas, curve, counts)
    if m.flagged:
        chart.marker(m.recall, m.precision)
        chart.label(m.recall, m.precision, f"score ≥ {plain(threshold)}")
    area = detection_ap(hits, scene.scores, objects, style="voc")
    shown = [Reading("AP, the tinted area", area, colour=PR_COLOUR)]
    draw_readouts(canvas, meter.inset(left=54, right=12, top=10), shown)
    figure = canvas.figure(
        f"A pond with {plural(objects, label)}. At score {plain(threshold)} and IoU "
        f"{plain(iou_threshold)}: TP {m.tp}, FP {m.fp}, FN {m.fn}. {describe_readings(shown)}",
        f"With {plural(m.flagged, 'box', 'boxes')} kept, the detector finds {m.tp} of {objects} "
        f"{label}s and raises {plural(m.fp, 'false alarm')}: precision "
        f"{decimal(ConfusionMatrix.precision(m), 2)}, recall {decimal(m.recall, 2)}.",
    )

    def point_at(cut: float) -> list[float]:
        kept = counts.at(cut)
        return [kept.recall, kept.precision if kept.flagged else np.nan]

    return Scene(figure, [along_curve(chart, "threshold", threshold, scene.scores, point_at)])


def _draw_matches(canvas: Canvas, frame: Box, scene: pond.OneClass, matches: np.ndarray) -> None:
    """`matches` covers the detections that are kept, which are the first ones."""
    for index, corners in enumerate(scene.true_boxes):
        box = pond.placed(corners, frame)
        canvas.rect(box, stroke=POSITIVE, width=1.5)
        if index not in matches:
            _tag(canvas, box.x, box.bottom + (-12 if canvas.narrow else 2), "FN", POSITIVE)
    for corners, score, match in zip(scene.boxes, scene.scores, matches, strict=False):
        box, hit = pond.placed(corners, frame), match != UNMATCHED
        colour = ACCENT if hit else FALSE_ALARM
        canvas.rect(box, stroke=colour, width=2.5, dash=None if hit else "6 4")
        _tag(canvas, box.x - 1, box.y - 16, f"{'TP' if hit else 'FP'} {score:.2f}", colour)


def _draw_curve(canvas: Canvas, box: Box, counts: ThresholdCounts) -> Chart:
    """A dot for each detection, under the staircase of the best precision still to come."""
    chart = Chart(canvas, box, Axis("Recall"), Axis("Precision"), "Every threshold", square=True)
    recall, precision = staircase(counts)
    lifted = np.maximum.accumulate(precision[::-1])[::-1]
    chart.area(recall, lifted, PR_COLOUR)
    chart.line(recall, lifted, PR_COLOUR)
    points = counts.tp / counts.positives, counts.precision
    chart.guide(*points)
    chart.dots(*points, MUTED)
    return chart
