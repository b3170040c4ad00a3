"""How much boxes overlap, and which detection finds which object.

A box is (x_min, y_min, x_max, y_max), and its width is x_max - x_min.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import Array, number, one_of, read_numbers

STYLES = ("voc11", "voc", "coco")
UNMATCHED = -1


def read_boxes(boxes: Any, name: str) -> Array:
    """An array with a row for each box. There may be none."""
    expected = f"Each box in {name} must be four finite numbers: x_min, y_min, x_max, y_max."
    try:
        array = np.asarray(boxes, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(expected) from None
    if array.shape == (0,):
        return array.reshape(0, 4)
    if array.ndim != 2 or array.shape[1] != 4 or not np.isfinite(array).all():
        raise ValueError(expected)
    if (inverted := (array[:, 2:] < array[:, :2]).any(axis=1)).any():
        raise ValueError(
            f"The box {array[inverted][0].tolist()} in {name} ends before it begins. Give x_min, "
            "y_min, x_max, y_max, and not a width and a height."
        )
    return array


def read_confidences(scores: ArrayLike, detections: int) -> Array:
    """A score for each detection. There may be none."""
    if np.size(scores) != detections:
        raise ValueError(
            f"The detections and their scores have different lengths, {detections} and "
            f"{np.size(scores)}. Pass one score for each."
        )
    return read_numbers(scores, "scores") if detections else np.empty(0)


def most_confident_first(scores: Array) -> Array:
    """The order of the detections. As in the VOC and COCO tools, ties stay in the order given."""
    return len(scores) - 1 - np.argsort(scores[::-1], kind="stable")[::-1]


def iou(box_a: ArrayLike, box_b: ArrayLike) -> float:
    """Intersection over union: the area that two boxes share, over the area that they cover.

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
    one_of(style, "style", STYLES)
    threshold = number(iou_threshold, "iou_threshold", 0, 1)
    detected = read_boxes(boxes, "boxes")
    order = most_confident_first(read_confidences(scores, len(detected)))
    matches = np.empty(len(detected), dtype=int)
    overlap = overlaps(detected[order], read_boxes(true_boxes, "true_boxes"))
    matches[order] = match_in_order(overlap, threshold, style)
    return matches


def match_in_order(overlap: Array, threshold: float, style: str) -> list[int]:
    """Give out the columns (true boxes) to the rows (detections), first row first."""
    matches = [UNMATCHED] * len(overlap)
    taken: set[int] = set()
    for row, candidates in _candidates(overlap, threshold).items():
        if style == "coco":
            # Of equal overlaps, COCO's own tool takes the last and VOC's the first.
            candidates = [box for box in reversed(candidates) if box not in taken]
        best = max(candidates, key=overlap[row].item, default=UNMATCHED)
        if best not in taken:
            matches[row] = best
            taken.add(best)
    return matches


def _candidates(overlap: Array, threshold: float) -> dict[int, list[int]]:
    """For each row that has any, the columns that overlap it enough."""
    candidates: dict[int, list[int]] = {}
    for row, box in np.argwhere(overlap >= threshold).tolist():
        candidates.setdefault(row, []).append(box)
    return candidates
