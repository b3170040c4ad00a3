"""Average precision of an object detector, in the VOC and COCO styles."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.boxes import (
    STYLES,
    UNMATCHED,
    match_in_order,
    most_confident_first,
    overlaps,
    read_boxes,
    read_confidences,
)
from cmlearn.metrics.inputs import Array, one_of, read_probabilities, whole_number
from cmlearn.metrics.labels import Label, read_labels, sorted_classes
from cmlearn.metrics.metric import stand_in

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


def detection_ap(hits: ArrayLike, scores: ArrayLike, n_true: int, *, style: str = "coco") -> float:
    """Average precision, given whether each detection found one of `n_true` objects.

    Each precision is first raised to the best at that recall or beyond. "voc" then takes the area
    under the steps, "voc11" the mean at 11 levels of recall, and "coco" the mean at 101.

    >>> detection_ap([True, False, False, True], [0.9, 0.8, 0.7, 0.6], n_true=4, style="voc")
    0.375
    """
    one_of(style, "style", STYLES)
    is_hit = _read_hits(hits)
    order = most_confident_first(read_confidences(scores, len(is_hit)))
    if whole_number(n_true, "n_true") < is_hit.sum():
        raise ValueError(
            f"There are {is_hit.sum()} hits but only {n_true} true boxes. "
            "A second detection of the same object is not a hit."
        )
    if not n_true:
        return stand_in("average precision", "there are no true boxes")
    return _ranked_ap(is_hit[order], n_true, style)


def _read_hits(hits: ArrayLike) -> Array:
    if not np.size(hits):
        return np.empty(0, dtype=bool)
    labels = read_labels(hits, "hits")
    if not set(labels.classes) <= {False, True}:
        raise ValueError("hits must be True or False. From match_boxes, pass matches >= 0.")
    return labels.equal_to(True)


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
    one_of(style, "style", STYLES)
    one_of(average, "average", ("macro", None))
    if iou_threshold is None:
        iou_threshold = COCO_IOU_THRESHOLDS if style == "coco" else 0.5
    thresholds = read_probabilities(np.ravel(iou_threshold), "iou_threshold").tolist()
    true = _by_class(truths, TrueBox._fields, "truths")
    detected = _by_class(detections, Detection._fields, "detections")
    if not true:
        raise ValueError("truths is empty. Pass at least one true box.")
    classes = sorted_classes([*true, *detected], "truths and detections")
    by_class = {c: _class_ap(true[c], detected[c], thresholds, style) for c in classes if c in true}
    return by_class if average is None else sum(by_class.values()) / len(by_class)


def _by_class(records: Iterable[Any], fields: tuple[str, ...], name: str) -> dict[Label, list[Any]]:
    rows = list(records)
    if not all(isinstance(row, tuple | list) and len(row) == len(fields) for row in rows):
        raise ValueError(f"Each of {name} must be a tuple: ({', '.join(fields)}).")
    by_class = defaultdict(list)
    if rows:
        labels = read_labels([row[1] for row in rows], f"the labels of {name}")
        for row, position in zip(rows, labels.positions_in(labels.classes).tolist(), strict=True):
            by_class[labels.classes[position]].append(row)
    return by_class


def _by_image(rows: list[Any]) -> dict[Hashable, list[int]]:
    by_image = defaultdict(list)
    for index, row in enumerate(rows):
        by_image[row[0]].append(index)
    return by_image


def _class_ap(
    truths: list[Any], detections: list[Any], thresholds: list[float], style: str
) -> float:
    scores = read_confidences([row[3] for row in detections], len(detections))
    ranked = [detections[index] for index in most_confident_first(scores)]
    true_boxes = read_boxes([row[2] for row in truths], "truths")
    boxes = read_boxes([row[2] for row in ranked], "detections")
    truths_in = _by_image(truths)
    is_hit = np.zeros((len(thresholds), len(ranked)), dtype=bool)
    is_kept = np.zeros(len(ranked), dtype=bool)
    for image, in_image in _by_image(ranked).items():
        kept = in_image[:COCO_MOST_DETECTIONS] if style == "coco" else in_image
        is_kept[kept] = True
        if image in truths_in:
            overlap = overlaps(boxes[kept], true_boxes[truths_in[image]])
            matches = [match_in_order(overlap, threshold, style) for threshold in thresholds]
            is_hit[:, kept] = np.array(matches) != UNMATCHED
    return float(np.mean([_ranked_ap(hits[is_kept], len(truths), style) for hits in is_hit]))
