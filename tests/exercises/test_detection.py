"""Answers to lesson 11 as learners write them, right and wrong."""

import numpy as np
import pytest

import cmlearn as cm
from cmlearn import exercises


def iou_by_counting(a, b):
    """Sort the edges, and add up the cells of the grid that they make."""
    xs, ys = sorted([*a[::2], *b[::2]]), sorted([*a[1::2], *b[1::2]])
    both = either = 0
    for i, j in np.ndindex(3, 3):
        x, y = (xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2
        inside = [box[0] < x < box[2] and box[1] < y < box[3] for box in (a, b)]
        area = (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j])
        both, either = both + area * all(inside), either + area * any(inside)
    return both / either


def unclamped_iou(a, b):
    shared = (min(a[2], b[2]) - max(a[0], b[0])) * (min(a[3], b[3]) - max(a[1], b[1]))
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def counts_by_set(nearest, overlaps, n_true):
    tp = len(set(nearest[overlaps >= 0.5]))
    return [tp, len(nearest) - tp, n_true - tp]


def ap_as_an_area(hits, n_true):
    recall = [0, *np.cumsum(hits) / n_true]
    precision = [sum(hits[:n]) / n for n in range(1, len(hits) + 1)]
    return sum((recall[i + 1] - recall[i]) * max(precision[i:]) for i in range(len(hits)))


def ap_of_lesson_6(hits, n_true):
    precisions = [np.mean(hits[: i + 1]) for i in range(len(hits)) if hits[i]]
    return np.mean(precisions) if precisions else 0.0


RIGHT = [("iou", iou_by_counting), ("count_detections", counts_by_set), ("voc_ap", ap_as_an_area)]
BORROWED = "the library did the work"
WRONG = [
    ("iou", cm.iou, BORROWED),
    ("iou", lambda a, b: cm.iou_matrix([a], [b])[0, 0], BORROWED),
    ("iou", unclamped_iou, "boxes that are apart overlap"),
    ("voc_ap", lambda h, n: cm.detection_ap(h, -np.arange(len(h)), n, style="voc"), BORROWED),
    ("voc_ap", ap_of_lesson_6, "lesson 6's average precision"),
    ("loose_box", {"x_min": 145, "y_min": 199, "x_max": 195, "y_max": 241}, "the box still passes"),
    ("loose_box", {"x_min": 0, "y_min": 0, "x_max": 400, "y_max": 300}, "the box is too loose"),
    (
        "loose_box",
        {"x_min": 160, "y_min": 214, "x_max": 180, "y_max": 226},
        "part of the duckling is outside",
    ),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
