"""Object detection: how much boxes overlap, which detection finds which object, and mAP.

A box is (x_min, y_min, x_max, y_max), and its width is x_max - x_min.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from numbers import Integral
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import codings, kernels, validation
from cmlearn.metrics._internal.validation import Array, Label, read_boxes
from cmlearn.metrics.metric import stand_in

STYLES = ("voc11", "voc", "coco")
UNMATCHED = -1
# COCO's levels are spelt as in its own tool, whose rounding decides some borderline recalls.
RECALL_LEVELS = {"voc11": np.arange(11) / 10, "coco": np.linspace(0, 1, 101)}
COCO_IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
COCO_MOST_DETECTIONS = 100
PAIRS_AT_ONCE = 2**18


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


class Objects(NamedTuple):
    """True boxes or detections, as columns."""

    images: Sequence[Hashable]
    labels: Sequence[Label]
    boxes: Array
    scores: Sequence[float]


class Pairs(NamedTuple):
    """The numbers of some detections and true boxes, and the overlap of each pair."""

    detection: Array
    box: Array
    overlap: Array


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
    return _paired_overlaps(a[:, np.newaxis], b)


def _paired_overlaps(a: Array, b: Array) -> Array:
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
    rows, columns = np.indices(overlap.shape).reshape(2, -1)
    pairs = _by_preference(Pairs(rows, columns, overlap.ravel()), threshold, style)
    matches = _matched(pairs, threshold)
    return [matches.get(row, UNMATCHED) for row in range(len(overlap))]


def _by_preference(pairs: Pairs, least: float, style: str) -> Pairs:
    """Each detection in turn, with the true boxes that it would take, the best fit first."""
    row, box, overlap = (each[pairs.overlap >= least] for each in pairs)
    # Of equal overlaps, COCO's own tool takes the last and VOC's the first.
    order = np.lexsort((-box if style == "coco" else box, -overlap, row))
    if style != "coco":
        order = order[np.diff(row[order], prepend=-1) != 0]
    return Pairs(row[order], box[order], overlap[order])


def _matched(pairs: Pairs, threshold: float) -> dict[int, int]:
    """The true box of each detection that finds one."""
    passing = pairs.overlap >= threshold
    matches: dict[int, int] = {}
    taken: set[int] = set()
    for row, box in zip(
        pairs.detection[passing].tolist(), pairs.box[passing].tolist(), strict=True
    ):
        if box not in taken and row not in matches:
            matches[row] = box
            taken.add(box)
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
    if not true.images:
        raise ValueError("truths is empty. Pass at least one true box.")
    classes = validation.sorted_classes(
        map(validation.plain, {*true.labels, *detected.labels}), "truths and detections"
    )
    images: list[Any] = list(dict.fromkeys(chain(detected.images, true.images)))
    by_id = style == "coco" and all(isinstance(image, Integral) for image in images)
    true_class, detected_class = (_numbered(each.labels, classes) for each in (true, detected))
    true_image, detected_image = (
        _numbered(each.images, sorted(images) if by_id else images) for each in (true, detected)
    )
    _check_codings(true, detected)
    if len(classes) > max(len(set(true.labels)), len(set(detected.labels))):
        pairs = _pairs_within(detected_image, true_image, detected.boxes, true.boxes, least=0.5)
        _check_class_names(pairs, true_class, detected_class, classes)

    # COCO's tool breaks ties by image ID.
    order = np.argsort(detected_image, kind="stable") if by_id else np.arange(len(detected_image))
    order = order[
        most_confident_first(validation.read_confidences(detected.scores, len(order))[order])
    ]
    contest = (detected_image * len(classes) + detected_class)[order]
    if style == "coco":
        is_kept = _places_within(contest) < COCO_MOST_DETECTIONS
        order, contest = order[is_kept], contest[is_kept]
    true_contest = true_image * len(classes) + true_class
    pairs = _pairs_within(contest, true_contest, detected.boxes[order], true.boxes, min(thresholds))
    pairs = _by_preference(pairs, min(thresholds), style)
    is_hit = np.zeros((len(thresholds), len(order)), dtype=bool)
    for hits, threshold in zip(is_hit, thresholds, strict=True):
        hits[list(_matched(pairs, threshold))] = True

    ranked_class, by_class = detected_class[order], {}
    for number, n_true in enumerate(np.bincount(true_class).tolist()):
        if n_true:
            of_class = is_hit[:, np.flatnonzero(ranked_class == number)]
            by_class[classes[number]] = float(
                np.mean([_ranked_ap(hits, n_true, style) for hits in of_class])
            )
    return by_class if average is None else sum(by_class.values()) / len(by_class)


def _read_objects(records: Iterable[Any], fields: tuple[str, ...], name: str) -> Objects:
    rows = list(records)
    are_tuples = all(issubclass(kind, tuple | list) for kind in set(map(type, rows)))
    if not (are_tuples and set(map(len, rows)) <= {len(fields)}):
        raise ValueError(f"Each of {name} must be a tuple: ({', '.join(fields)}).")
    images, labels, boxes, *scores = (list(map(itemgetter(n), rows)) for n in range(len(fields)))
    if rows:
        validation.read_labels(labels, f"the labels of {name}")
    return Objects(images, labels, read_boxes(boxes, name), scores[0] if scores else [])


def _numbered(values: Sequence[Any], distinct: list[Any]) -> Array:
    numbers = {value: number for number, value in enumerate(distinct)}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def _places_within(groups: Array) -> Array:
    """For each item, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    _, starts = kernels.runs(groups[order])
    places = np.empty(len(groups), dtype=int)
    places[order] = np.arange(len(groups)) - starts.repeat(np.diff(starts, append=len(groups)))
    return places


def _pairs_within(
    group: Array, true_group: Array, boxes: Array, true_boxes: Array, least: float
) -> Pairs:
    """Each detection with each true box of its group that it overlaps by `least` or more."""
    order = np.argsort(true_group, kind="stable")
    first, after = (np.searchsorted(true_group[order], group, side) for side in ("left", "right"))
    found = []
    for rows in np.array_split(np.arange(len(group)), (after - first).sum() // PAIRS_AT_ONCE + 1):
        sizes = (after - first)[rows]
        row = rows.repeat(sizes)
        box = order[np.arange(len(row)) + (after[rows] - np.cumsum(sizes)).repeat(sizes)]
        overlap = _paired_overlaps(boxes[row], true_boxes[box])
        found.append([each[overlap >= least] for each in (row, box, overlap)])
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))


def _check_codings(true: Objects, detected: Objects) -> None:
    example = codings.renamed_image(dict.fromkeys(true.images), dict.fromkeys(detected.images))
    validation.refuse_two_codings(example, "truths", "detections", what="images")
    ours, theirs = (set(map(validation.plain, set(each.labels))) for each in (true, detected))
    validation.refuse_two_codings(codings.respelt_class(ours, theirs), "truths", "detections")


def _check_class_names(
    pairs: Pairs, true_class: Array, detected_class: Array, classes: list[Label]
) -> None:
    """Each true box counts as predicted to be of the class of the detection that fits it best."""
    best = _by_preference(Pairs(pairs.box, pairs.detection, pairs.overlap), 0, "voc")
    table = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(table, (true_class[best.detection], detected_class[best.box]), 1)
    validation.refuse_two_codings(codings.renamed_class(table, classes), "truths", "detections")
