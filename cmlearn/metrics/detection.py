"""Object detection: how much boxes overlap, which detection finds which object, and mAP.

A box is (x_min, y_min, x_max, y_max), and its width is x_max - x_min.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from numbers import Integral
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import codings, validation
from cmlearn.metrics._internal.validation import Array, Label, read_boxes
from cmlearn.metrics.metric import stand_in

STYLES = ("voc11", "voc", "coco")
UNMATCHED = -1
IMAGE, LABEL, BOX, SCORE = range(4)
# COCO's levels are spelt as in its own tool, whose rounding decides some borderline recalls.
RECALL_LEVELS = {"voc11": np.arange(11) / 10, "coco": np.linspace(0, 1, 101)}
COCO_IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
COCO_MOST_DETECTIONS = 100


class TrueBox(NamedTuple):
    """An object that is really there. A plain tuple in this order does as well."""

    image: Hashable
    label: Label
    box: Sequence[float]


class Detection(NamedTuple):
    """An object that a model reports. A plain tuple in this order does as well."""

    image: Hashable
    label: Label
    box: Sequence[float]
    score: float


def iou(box_a: ArrayLike, box_b: ArrayLike) -> float:
    """Intersection over union: the area that two boxes share, over the area that they cover.

        iou = shared / (area_a + area_b - shared)

    >>> iou((0, 0, 3, 1), (1, 0, 4, 1))
    0.5
    """
    return overlaps(read_boxes([box_a], "box_a"), read_boxes([box_b], "box_b")).item()


def iou_matrix(boxes_a: ArrayLike, boxes_b: ArrayLike) -> Array:
    """The IoU of every box in `boxes_a` (rows) with every box in `boxes_b` (columns).

    >>> iou_matrix([(0, 0, 2, 2)], [(0, 0, 2, 1), (5, 5, 6, 6)])
    array([[0.5, 0. ]])
    """
    return overlaps(read_boxes(boxes_a, "boxes_a"), read_boxes(boxes_b, "boxes_b"))


def overlaps(a: Array, b: Array) -> Array:
    """`iou_matrix` of boxes that have been checked. A box without area overlaps nothing."""
    a = a[:, np.newaxis]
    shared = _area(np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:]))
    covered = _area(a[..., :2], a[..., 2:]) + _area(b[..., :2], b[..., 2:]) - shared
    return shared / np.where(covered, covered, 1)


def _area(start: Array, end: Array) -> Array:
    sides = np.maximum(end - start, 0)
    return sides[..., 0] * sides[..., 1]


def match_boxes(
    true_boxes: ArrayLike,
    boxes: ArrayLike,
    scores: ArrayLike,
    iou_threshold: float = 0.5,
    *,
    style: str = "coco",
) -> Array:
    """For each detection of one class in one image, the index of its true box, or -1.

    The most confident detection chooses first, and a true box is found only once. In the "coco"
    style a detection takes the best box that is still free. In the "voc" styles it looks only at
    its best box, and is a duplicate if that is taken.

    >>> match_boxes([(0, 0, 4, 4)], [(0, 0, 4, 4), (0, 0, 4, 3), (7, 7, 9, 9)], [0.6, 0.9, 0.8])
    array([-1,  0, -1])
    """
    validation.one_of(style, "style", STYLES)
    threshold = validation.number(iou_threshold, "iou_threshold", 0, 1)
    detected = read_boxes(boxes, "boxes")
    order = most_confident_first(validation.read_confidences(scores, len(detected)))
    matches = np.empty(len(detected), dtype=int)
    overlap = overlaps(detected[order], read_boxes(true_boxes, "true_boxes"))
    matches[order] = match_in_order(overlap, threshold, style)
    return matches


def match_in_order(overlap: Array, threshold: float, style: str) -> list[int]:
    """Give out the columns (true boxes) to the rows (detections), first row first."""
    matches = [UNMATCHED] * len(overlap)
    taken: set[int] = set()
    for row, pairs in groupby(np.argwhere(overlap >= threshold).tolist(), key=itemgetter(0)):
        candidates = [box for _, box in pairs]
        if style == "coco":
            # Of equal overlaps, COCO's own tool takes the last and VOC's the first.
            candidates = [box for box in reversed(candidates) if box not in taken]
        best = max(candidates, key=overlap[row].item, default=UNMATCHED)
        if best not in taken:
            matches[row] = best
            taken.add(best)
    return matches


def most_confident_first(scores: Array) -> Array:
    """The order of the detections. As in the VOC and COCO tools, ties stay in the order given."""
    return len(scores) - 1 - np.argsort(scores[::-1], kind="stable")[::-1]


def detection_ap(hits: ArrayLike, scores: ArrayLike, n_true: int, *, style: str = "coco") -> float:
    """Average precision, given whether each detection found one of `n_true` objects.

        detection_ap = mean([max(precision[recall >= level], default=0) for level in levels])

    Each precision is first raised to the best at that recall or beyond. "voc" then takes the area
    under the steps, "voc11" the mean at 11 levels of recall, and "coco" the mean at 101.

    >>> detection_ap([True, False, False, True], [0.9, 0.8, 0.7, 0.6], n_true=4, style="voc")
    0.375
    """
    validation.one_of(style, "style", STYLES)
    is_hit = validation.read_hits(hits)
    order = most_confident_first(validation.read_confidences(scores, len(is_hit)))
    if validation.whole_number(n_true, "n_true") < is_hit.sum():
        raise ValueError(
            f"There are {is_hit.sum()} hits but only {n_true} true boxes. "
            "A second detection of the same object is not a hit."
        )
    if not n_true:
        return stand_in("average precision", "there are no true boxes")
    return _ranked_ap(is_hit[order], n_true, style)


def _ranked_ap(is_hit: Array, n_true: int, style: str) -> float:
    ranks = np.flatnonzero(is_hit) + 1
    found = np.arange(1, len(ranks) + 1)
    best_precision = np.maximum.accumulate((found / ranks)[::-1])[::-1]
    if style == "voc":
        return float(best_precision.sum() / n_true)
    first_to_reach = np.searchsorted(found / n_true, RECALL_LEVELS[style])
    return float(np.append(best_precision, 0)[first_to_reach].mean())


def mean_average_precision(
    truths: Iterable[TrueBox | tuple[Any, ...]],
    detections: Iterable[Detection | tuple[Any, ...]],
    *,
    style: str = "coco",
    iou_threshold: ArrayLike | None = None,
    average: str | None = "macro",
) -> Any:
    """The mean AP of the classes that have true boxes; with `average=None`, a dict of each.

    The VOC styles match at an IoU of 0.5. "coco" averages over 0.5, 0.55, ... 0.95, and keeps
    the 100 best detections of a class in an image. `iou_threshold` sets one level, or several.

    >>> truths = [("a.jpg", "cat", (0, 0, 10, 10)), ("b.jpg", "dog", (0, 0, 10, 10))]
    >>> detections = [("a.jpg", "cat", (0, 0, 10, 7.2), 0.9)]
    >>> mean_average_precision(truths, detections, style="voc", average=None)
    {'cat': 1.0, 'dog': 0.0}
    >>> mean_average_precision(truths, detections)
    0.25
    """
    validation.one_of(style, "style", STYLES)
    validation.one_of(average, "average", ("macro", None))
    if iou_threshold is None:
        iou_threshold = COCO_IOU_THRESHOLDS if style == "coco" else 0.5
    thresholds = validation.read_probabilities(np.ravel(iou_threshold), "iou_threshold").tolist()
    true = _read_objects(truths, TrueBox._fields, "truths")
    detected = _read_objects(detections, Detection._fields, "detections")
    if not true:
        raise ValueError("truths is empty. Pass at least one true box.")
    _check_codings(true, detected)
    if style == "coco" and all(isinstance(row[IMAGE], Integral) for row in detected):
        detected.sort(key=itemgetter(IMAGE))  # COCO's tool breaks ties by image ID.
    scores = validation.read_confidences([row[SCORE] for row in detected], len(detected))
    ranked = _grouped([detected[index] for index in most_confident_first(scores)], LABEL)
    by_class = {
        label: _class_ap(objects, ranked[label], thresholds, style)
        for label, objects in sorted(_grouped(true, LABEL).items())
    }
    return by_class if average is None else sum(by_class.values()) / len(by_class)


def _read_objects(records: Iterable[Any], fields: tuple[str, ...], name: str) -> list[Any]:
    rows = list(records)
    if not all(isinstance(row, tuple | list) and len(row) == len(fields) for row in rows):
        raise ValueError(f"Each of {name} must be a tuple: ({', '.join(fields)}).")
    if rows:
        validation.read_labels([row[LABEL] for row in rows], f"the labels of {name}")
    boxes = read_boxes([row[BOX] for row in rows], name)
    return [
        (image, validation.plain(label), box, *score)
        for (image, label, _, *score), box in zip(rows, boxes, strict=True)
    ]


def _grouped(rows: Iterable[Any], field: int) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[field]].append(row)
    return groups


def _overlaps_of(rows: list[Any], columns: list[Any]) -> Array:
    return overlaps(*(np.array([each[BOX] for each in side]) for side in (rows, columns)))


def _check_codings(true: list[Any], detected: list[Any]) -> None:
    ours, theirs = ({row[LABEL] for row in rows} for rows in (true, detected))
    classes = validation.sorted_classes(ours | theirs, "truths and detections")
    true_in, detected_in = _grouped(true, IMAGE), _grouped(detected, IMAGE)
    example = codings.renamed_image(true_in, detected_in)
    validation.refuse_two_codings(example, "truths", "detections", what="images")
    example = codings.respelt_class(ours, theirs)
    if not example and ours - theirs and theirs - ours:
        # Each true box counts as predicted to be of the class of the detection that covers it.
        table = np.zeros((len(classes), len(classes)), dtype=int)
        for image in true_in.keys() & detected_in.keys():
            objects, found = true_in[image], detected_in[image]
            for row, overlap in zip(objects, _overlaps_of(objects, found), strict=True):
                given = found[overlap.argmax()][LABEL]
                table[classes.index(row[LABEL]), classes.index(given)] += overlap.max() >= 0.5
        example = codings.renamed_class(table, classes)
    validation.refuse_two_codings(example, "truths", "detections")


def _class_ap(truths: list[Any], ranked: list[Any], thresholds: list[float], style: str) -> float:
    truths_in = _grouped(truths, IMAGE)
    ranks_in = defaultdict(list)
    for rank, row in enumerate(ranked):
        ranks_in[row[IMAGE]].append(rank)
    is_hit = np.zeros((len(thresholds), len(ranked)), dtype=bool)
    is_kept = np.zeros(len(ranked), dtype=bool)
    for image, ranks in ranks_in.items():
        kept = ranks[:COCO_MOST_DETECTIONS] if style == "coco" else ranks
        is_kept[kept] = True
        if image in truths_in:
            overlap = _overlaps_of([ranked[rank] for rank in kept], truths_in[image])
            matches = [match_in_order(overlap, threshold, style) for threshold in thresholds]
            is_hit[:, kept] = np.array(matches) != UNMATCHED
    return float(np.mean([_ranked_ap(hits[is_kept], len(truths), style) for hits in is_hit]))
