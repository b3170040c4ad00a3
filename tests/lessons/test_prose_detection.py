"""The numbers in lesson 11's prose."""

from math import comb

import numpy as np
import pytest

import cmlearn as cm
from cmlearn.exercises.detection import DUCKLING
from cmlearn.figures import pond
from cmlearn.widgets.detection import LONE_DUCK
from tests.lessons.notebooks import assert_prose_says

LESSON = "11-detection"


def mean_ap(detections, style):
    return f"{cm.mean_average_precision(pond.TRUTHS, detections, style=style):.2f}"


def test_overlap():
    width, height = np.subtract(LONE_DUCK[2:], LONE_DUCK[:2])
    area, shared = width * height, (width - 60) * height
    assert cm.iou(LONE_DUCK, np.add(LONE_DUCK, (60, 0, 60, 0))) == pytest.approx(1 / 3)
    assert DUCKLING in pond.boxes_of("duck").true_boxes
    assert_prose_says(
        LESSON,
        f"{width} by {height} pixels, an area of {area:,}. They share {shared:,}",
        f"{area:,} + {area:,} − {shared:,} = {2 * area - shared:,}",
        f"y_max)`, is `{DUCKLING}`",
    )


def test_the_boxes_that_could_be_drawn():
    boxes, finer = (comb(n * pond.WIDTH + 1, 2) * comb(n * pond.HEIGHT + 1, 2) for n in (1, 2))
    assert (round(boxes / 1e9), round(finer / boxes)) == (5, 16)
    assert_prose_says(LESSON, f"our {pond.WIDTH} by {pond.HEIGHT} picture")


def test_the_table_of_ducks():
    ducks = pond.boxes_of("duck")
    hits = cm.match_boxes(*ducks, style="voc") >= 0
    cloud, duplicate = cm.iou_matrix(ducks.boxes, ducks.true_boxes).max(axis=1)[~hits]
    assert cloud == 0
    assert duplicate > 0.5
    lost = hits & (cm.match_boxes(*ducks, 0.75, style="voc") < 0)
    assert 0.6 in np.compress(lost, ducks.scores)
    by_hand = (1 + 1 + 4 / 6 + 4 / 6 + 0) / 5
    assert cm.detection_ap(hits, ducks.scores, 5, style="voc") == pytest.approx(by_hand)
    rows = enumerate(zip(ducks.scores, hits, hits.cumsum(), strict=True), start=1)
    assert_prose_says(
        LESSON,
        f"/ 5 = {by_hand:.3f}",
        *(
            f"| {score:.2f} | {'yes' if hit else 'no'} | {found}/{len(ducks.true_boxes)} "
            f"| {found}/{rank} |"
            for rank, (score, hit, found) in rows
        ),
    )


def test_the_two_detectors():
    rival = [(*truth, 0.9) for truth in pond.TRUTHS[::2]]
    junk = [("pond", "duck", (0, 0, 10, 10), 0.01)] * 50
    voc, coco = mean_ap(pond.DETECTIONS, "voc"), mean_ap(pond.DETECTIONS, "coco")
    assert mean_ap([*pond.DETECTIONS, *junk], "voc") == voc
    assert [len(pond.boxes_of(label).true_boxes) for label in ("duck", "frog")] == [5, 3]
    assert_prose_says(
        LESSON,
        f"as {voc}, and another gives {coco}",
        f"brochures, {voc} and {coco}",
        *(f"It scores {mean_ap(rival, style)} in both styles" for style in ("voc", "coco")),
        f"({voc} against {mean_ap(rival, 'voc')})",
        f"({coco} against {mean_ap(rival, 'coco')})",
    )
