"""Lesson 11: object detection."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from types import SimpleNamespace

import numpy as np

from cmlearn import metrics
from cmlearn.checking import values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.metrics import COCO_IOU_THRESHOLDS, UNMATCHED, Array, match_in_order

Corners = Sequence[float]


def _area(box: Corners) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _shared_sides(a: Corners, b: Corners) -> Array:
    """The width and height of the intersection; negative where the boxes are apart."""
    return np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])


def _around(a: Corners, b: Corners) -> Corners:
    return (*np.minimum(a[:2], b[:2]), *np.maximum(a[2:], b[2:]))


def _divided_by(whole: Callable[[Corners, Corners, float], float]) -> Callable[..., float]:
    def ratio(a: Corners, b: Corners) -> float:
        shared = _shared_sides(a, b).clip(0).prod()
        return shared / whole(a, b, shared)

    return ratio


def _with_intersection(of_sides: Callable[[Array], float]) -> Callable[..., float]:
    def ratio(a: Corners, b: Corners) -> float:
        shared = float(of_sides(_shared_sides(a, b)))
        return shared / (_area(a) + _area(b) - shared)

    return ratio


_MISTAKEN_UNIONS = (
    Mistake(
        "the intersection counted twice",
        _divided_by(lambda a, b, _: _area(a) + _area(b)),
        "The two areas added together hold the shared part twice. Take it away once to get the "
        "union.",
    ),
    Mistake(
        "the union taken for a rectangle",
        _divided_by(lambda a, b, _: _area(_around(a, b))),
        "The rectangle around both boxes can have corners that belong to neither. Add the two "
        "areas and take away the shared part.",
    ),
    Mistake(
        "the intersection alone",
        _divided_by(lambda *_: 1),
        "That is the shared area. Divide it by the union.",
    ),
)


def _of_slips(formula: Callable[..., float]) -> Callable[..., float]:
    """`formula` is given the true box, and the one that has slipped."""

    def on_numbers(g: SimpleNamespace) -> float:
        true_box = np.array([0, 0, g.width, g.height])
        return formula(true_box, true_box + np.tile([g.slip_right, g.slip_down], 2))

    return on_numbers


slipped_iou = Calculate(
    "slipped_iou",
    title="A box that slipped",
    prompt="A detector's box is the same size as the true box, but has slipped both right and "
    "down, by the numbers below. What is their intersection over union (IoU)? Give at least three "
    "decimal places, or leave the arithmetic to Python.",
    meanings={
        "width": "the width of each box, in pixels",
        "height": "the height of each box",
        "slip_right": "how far it has slipped right",
        "slip_down": "how far it has slipped down",
    },
    given={"width": 80, "height": 50, "slip_right": 12, "slip_down": 10},
    draw=lambda random: {
        "width": 10 * random.integers(6, 13),
        "height": 10 * random.integers(4, 9),
        "slip_right": random.integers(6, 20),
        "slip_down": random.integers(5, 14),
    },
    answer=_of_slips(metrics.iou),
    explanation="Two small slips, one each way, take a large bite out of IoU.",
    mistakes=adapted(
        _of_slips,
        *_MISTAKEN_UNIONS,
        Mistake(
            "divided by one box",
            _divided_by(lambda a, b, _: _area(a)),
            "That is the share of the true box that is covered. Divide by the union.",
        ),
        Mistake(
            "the slip down left out",
            lambda a, b: metrics.iou(a, (b[0], a[1], b[2], a[3])),
            "The shared part is shorter than the boxes, as well as narrower.",
        ),
        Mistake(
            "the slips taken for the shared part",
            lambda a, b: metrics.iou(a, a + np.tile(_shared_sides(a, b), 2)),
            "A slip is what the boxes *lose*. The shared width is the width less the slip.",
        ),
    ),
    hints=(
        "Sketch it. The shared part is a rectangle: how wide is it, and how tall?",
        "It is `width - slip_right` wide. The union is both areas, less the shared part.",
    ),
)


def _pairs_of_boxes(random: np.random.Generator) -> Iterator[Case]:
    square = (0, 0, 2, 2)
    others: list[Corners] = [(1, 1, 3, 3), square, (1, 0, 4, 2), (0, 0, 1, 1), (2, 0, 4, 2)]
    others += [(3, 3, 5, 5), (3, 0, 5, 2), (0, 3, 2, 5), (-1, -2, 3, 4), (0.5, 0.25, 1.25, 0.75)]
    for other in others:
        yield {"box_a": square, "box_b": other}
        yield {"box_a": other, "box_b": square}
    for unit in (1, 1, 1, 1 / 16, 25) * 12:
        starts, sizes = random.integers(0, 8, (2, 2)), random.integers(1, 9, (2, 2))
        a, b = (unit * np.hstack([starts, starts + sizes])).tolist()
        yield {"box_a": tuple(a), "box_b": tuple(b)}


iou = Implement(
    "iou",
    title="Write IoU",
    prompt="Write a function that gives the intersection over union of two boxes. Each box is a "
    "tuple, `(x_min, y_min, x_max, y_max)`, and has some width and height. The boxes may differ "
    "in size, and may be apart. Python's `min(a, b)` and `max(a, b)` will help.",
    reference=metrics.iou,
    cases=_pairs_of_boxes,
    off_limits=("iou", "iou_matrix", "overlaps"),
    mistakes=(
        *_MISTAKEN_UNIONS,
        Mistake(
            "boxes that are apart overlap",
            [
                _with_intersection(np.prod),
                _with_intersection(lambda sides: max(0, sides.prod())),
                _with_intersection(lambda sides: abs(sides.prod())),
                _with_intersection(lambda sides: 0 if (sides < 0).all() else sides.prod()),
            ],
            "When boxes are apart, the shared width or height comes out negative, and two "
            "negatives multiply to a positive. Raise *each* to 0 before you multiply.",
        ),
        Mistake(
            "the boxes taken to be the same size",
            [
                _divided_by(lambda a, b, shared: 2 * _area(a) - shared),
                _divided_by(lambda a, b, shared: 2 * _area(b) - shared),
            ],
            "You used one box's area twice. Work out the area of each.",
        ),
        Mistake(
            "the intersection taken away twice",
            _divided_by(lambda a, b, shared: _area(a) + _area(b) - 2 * shared),
            "The shared part belongs to the union. Take it away once, so that it counts once.",
        ),
        Mistake(
            "divided by one box",
            [
                _divided_by(lambda a, b, _: _area(a)),
                _divided_by(lambda a, b, _: _area(b)),
                _divided_by(lambda a, b, _: min(_area(a), _area(b))),
            ],
            "That is the share of one box that is covered, so a box far too large or too "
            "small could score 1. Divide by the union.",
        ),
        Mistake(
            "a pixel added to each side",
            lambda *boxes: metrics.iou(*(np.add(box, (0, 0, 1, 1)) for box in boxes)),
            "Some tools number the pixels, and so add 1. Our numbers are edges: the width is "
            "`x_max - x_min`.",
        ),
        Mistake(
            "edges read as a width and a height",
            lambda *boxes: metrics.iou(*(np.add(box, (0, 0, *box[:2])) for box in boxes)),
            "The last two numbers are the right and bottom edges, not the box's size.",
        ),
    ),
    hints=(
        "Take one direction at a time. Across, the shared part starts at the later of the two "
        "left edges. Where does it end?",
        "Its width is `min(right_a, right_b) - max(left_a, left_b)`, or 0 if that is negative.",
        "Multiply the shared width and height. The union is both areas, less that.",
    ),
)

DUCKLING = (150, 204, 190, 236)
EDGES = ("x_min", "y_min", "x_max", "y_max")


def _corners(example: SimpleNamespace) -> list[float]:
    return [getattr(example, edge) for edge in EDGES]


def _slack(example: SimpleNamespace) -> Array:
    """How far the box reaches beyond the duckling on each side."""
    return np.subtract(_corners(example), DUCKLING) * (-1, -1, 1, 1)


loose_box = Construct(
    "loose_box",
    title="All of the duck, and still wrong",
    prompt="A duckling's true box, written as `(x_min, y_min, x_max, y_max)`, is `(150, 204, 190, "
    "236)`. Invent a detection that **contains all of it**, is **at most 10 pixels too large on "
    "each side**, and still has an **IoU below 0.5**.",
    fields=dict.fromkeys(EDGES, values.as_number),
    conditions=(
        Condition(
            "part of the duckling is outside",
            lambda e: _slack(e).min() >= 0,
            "To contain it, your two minimums must be no larger than its own, and your two "
            "maximums no smaller.",
        ),
        Condition(
            "the box is too loose",
            lambda e: _slack(e).max() <= 10,
            "Keep each edge within 10 pixels of the true one.",
        ),
        Condition(
            "the box still passes",
            lambda e: metrics.iou(_corners(e), DUCKLING) < 0.5,
            "Your box is the union, so it needs more than twice the duckling's area.",
        ),
    ),
    describe=lambda e: (
        f"Your box has an IoU of {values.told_apart(metrics.iou(_corners(e), DUCKLING), 0.5)}."
    ),
    explanation="The same slack around a large duck would pass easily: IoU is hardest on small "
    "objects.",
    hints=(
        "When one box contains the other, the intersection is the small box. What is the union?",
        "Make it as large as the rules allow: take from each minimum, and add to each maximum.",
    ),
)

three_boxes_one_duck = Choose(
    "three_boxes_one_duck",
    title="Three boxes, one duck",
    prompt="A picture holds one duck, and a detection needs an IoU of 0.5 to match it. Which of "
    "these detections are true positives?\n\n"
    "| Detection | Score | IoU with the duck |\n"
    "|:--|--:|--:|\n"
    "| First | 0.9 | 0.4 |\n"
    "| Second | 0.8 | 0.6 |\n"
    "| Third | 0.7 | 0.9 |\n\n"
    "- **a.** Only the first\n"
    "- **b.** Only the second\n"
    "- **c.** Only the third\n"
    "- **d.** The second and third",
    options={
        "a": Option(
            "the pass mark ignored",
            "It chooses first, but its IoU is too low to take the duck. It is a false positive, "
            "and the duck is still free.",
        ),
        "b": Option(
            None,
            "The first fits too badly. The second passes and takes the duck, which makes the "
            "third a duplicate: TP 1, FP 2, FN 0.",
        ),
        "c": Option(
            "matched by fit instead of by score",
            "It fits best, but detections choose in order of score. By its turn the duck is taken.",
        ),
        "d": Option(
            "a duplicate counted as a hit",
            "Both fit well enough, but one duck can be found only once. Otherwise a detector "
            "could raise its marks by repeating itself.",
        ),
    },
    hints=(
        "Go down the table in order of score, and ask two things of each detection.",
        "Does its IoU reach 0.5? And is the duck still free?",
    ),
)


def _nearest_objects(random: np.random.Generator) -> Iterator[Case]:
    def case(nearest: Sequence[int], overlaps: Sequence[float], n_true: int) -> Case:
        return {"nearest": np.array(nearest), "overlaps": np.array(overlaps), "n_true": n_true}

    for size in (1, 2):
        for overlaps in product((0.8, 0.3, 0.5, 0.49), repeat=size):
            yield from (case([0] * size, overlaps, n_true) for n_true in (1, 2))
    for size in (2, 3, 3, 3, 4, 4, 5, 6, 8, *random.integers(9, 40, 12)):
        n_true = int(random.integers(2, size + 2))
        nearest, fits = random.integers(n_true, size=size), random.uniform(0.1, 1, size)
        yield case(nearest.tolist(), fits.round(2).tolist(), n_true)
    yield case([0, 1, 0], [0.8, 0.7, 0.6], 2)


def _found(nearest: Array, overlaps: Array, pass_mark: float = 0.5) -> int:
    table = np.eye(nearest.max() + 1)[nearest] * overlaps[:, np.newaxis]
    return sum(match != UNMATCHED for match in match_in_order(table, pass_mark, "voc"))


def _outcomes(count_hits: Callable[..., int]) -> Callable[..., tuple[int, int, int]]:
    def outcomes(nearest: Array, overlaps: Array, n_true: int) -> tuple[int, int, int]:
        tp = count_hits(nearest, overlaps)
        return tp, len(nearest) - tp, n_true - tp

    return outcomes


count_detections = FindTheBug(
    "count_detections",
    title="Find the bug in matching boxes",
    prompt="This function should match a detector's boxes to the real objects, where a match "
    "needs an IoU of 0.5, and return TP, FP and FN. The detections come highest score first. For "
    "each, `nearest` has the number of the object that it overlaps most, and `overlaps` has that "
    "IoU. There are `n_true` objects. Mend it.",
    reference=_outcomes(_found),
    starter="""
def count_detections(nearest, overlaps, n_true):
    taken = []
    for i in range(len(nearest)):
        duck, overlap = nearest[i], overlaps[i]
        if overlap >= 0.5:
            taken.append(duck)
    tp = len(taken)
    return tp, len(nearest) - tp, n_true - tp
""",
    cases=_nearest_objects,
    mistakes=(
        Mistake(
            "duplicates forgiven",
            lambda n, o, n_true: (_found(n, o), np.sum(o < 0.5), n_true - _found(n, o)),
            "A duplicate is no longer a hit, but it has vanished. It is a false positive.",
        ),
        Mistake(
            "a poor box takes the object",
            _outcomes(lambda n, o: np.sum(o[np.unique(n, return_index=True)[1]] >= 0.5)),
            "A detection that fails the pass mark leaves its object free for a later one.",
        ),
        Mistake(
            "exactly 0.5 fails",
            _outcomes(lambda n, o: _found(n, o, np.nextafter(0.5, 1))),
            "An IoU that *reaches* the pass mark passes. Keep `>=`.",
        ),
        Mistake(
            "the pass mark ignored",
            _outcomes(lambda n, o: len(set(n))),
            "Each object is found once now, but even by a box that fits badly. Test both things.",
        ),
    ),
    hints=(
        "Look at `nearest` in the failing input. How many different objects were found?",
        "Step 2 of matching has two conditions, and the `if` has one. `x not in a_list` will help.",
    ),
)

metrics_for_boxes = Choose(
    "metrics_for_boxes",
    title="Metrics for boxes",
    prompt="An object detector's boxes have been matched to the real objects. Which pair of "
    "metrics can be computed from the result?\n\n"
    "- **a.** Accuracy and recall\n"
    "- **b.** Precision and specificity\n"
    "- **c.** Recall and ROC AUC\n"
    "- **d.** Precision and F1",
    options={
        "a": Option(
            "accuracy without true negatives",
            "Recall is fine, but accuracy has TN above and below the line. Count the empty boxes, "
            "and every detector scores almost exactly 1.",
        ),
        "b": Option(
            "specificity without true negatives",
            "Precision is fine, but specificity is TN / (TN + FP).",
        ),
        "c": Option(
            "a ROC curve without true negatives",
            "Recall is fine, but a ROC curve needs the false positive rate, FP / (FP + TN). "
            "People plot false positives *per picture* instead.",
        ),
        "d": Option(None, "Precision, recall and the F-measures use only TP, FP and FN."),
    },
    hints=(
        "Write each metric in terms of TP, FP, FN and TN. For ROC, think of its two axes.",
        "Strike out every option in which TN appears.",
    ),
)


def _ranked_hits(random: np.random.Generator) -> Iterator[Case]:
    lists = [np.array(hits) for size in (1, 2, 3, 4) for hits in product((1, 0), repeat=size)]
    for size in (5, 5, 6, 6, 7, 8, *random.integers(9, 30, 10), 80):
        lists.append((random.random(size) < random.uniform(0.3, 0.8)).astype(int))
    for hits, never_found in product(lists, (0, 2)):
        yield {"hits": hits, "n_true": max(1, int(hits.sum()) + never_found)}


def _ap(hits: Array, n_true: int, style: str = "voc") -> float:
    return metrics.detection_ap(hits, -np.arange(len(hits)), n_true, style=style)


def _precisions(hits: Array) -> Array:
    return hits.cumsum() / np.arange(1, len(hits) + 1)


def _credits(hits: Array) -> Array:
    return np.maximum.accumulate(_precisions(hits)[::-1])[::-1]


NEVER_FOUND = "Divide by `n_true`: an object that was never found earns 0, and still counts."
INTERPOLATE = "Credit each hit with the *best* precision at its own position or any later one."

voc_ap = Implement(
    "voc_ap",
    title="Write VOC's average precision",
    prompt="Write a function that gives a detector's average precision in the style of PASCAL VOC "
    "from 2010 on. Each hit earns the best precision at its own position or any later one, and "
    "the result is the mean over all the objects.\n\n"
    "`hits` is an array with 1 for a hit and 0 for a false positive, highest score first. It is "
    "never empty. `n_true`, the number of objects, is at least 1.\n\n"
    "Loops will do. `values[i:]` is everything from position `i` on.",
    reference=_ap,
    cases=_ranked_hits,
    off_limits=("detection_ap", "mean_average_precision"),
    mistakes=(
        Mistake("no interpolation", lambda h, n: _precisions(h) @ h / n, INTERPOLATE),
        Mistake("objects never found left out", lambda h, n: _ap(h, h.sum()), NEVER_FOUND),
        Mistake(
            "lesson 6's average precision",
            lambda h, n: _precisions(h) @ h / h.sum(),
            f"Detection differs in two ways. {INTERPOLATE} {NEVER_FOUND}",
        ),
        Mistake(
            "divided by the detections",
            lambda h, n: _credits(h) @ h / len(h),
            f"The mean is over the objects, not the detections. {NEVER_FOUND}",
        ),
        Mistake(
            "the best precision so far",
            lambda h, n: np.maximum.accumulate(_precisions(h)) @ h / n,
            f"You looked back up the list. {INTERPOLATE}",
        ),
        Mistake(
            "only one row ahead",
            lambda h, n: np.maximum(_precisions(h), np.append(_precisions(h)[1:], 0)) @ h / n,
            f"The best precision may be several rows further down. {INTERPOLATE}",
        ),
        Mistake(
            "the best precision anywhere",
            lambda h, n: _precisions(h).max() * h.sum() / n,
            f"An earlier precision belongs to a lower recall. {INTERPOLATE}",
        ),
        Mistake(
            "false positives credited",
            [lambda h, n: _credits(h).sum() / n, lambda h, n: _credits(h).mean()],
            "Only a hit raises recall, so only a hit earns credit.",
        ),
        Mistake(
            "the credits not averaged",
            lambda h, n: _credits(h) @ h,
            f"That is the sum of the credits. {NEVER_FOUND}",
        ),
        Mistake(
            "the 11 recalls of 2007",
            lambda h, n: _ap(h, n, "voc11"),
            "That is VOC's older style. Here every hit earns its own credit.",
        ),
    ),
    hints=(
        "First make a list of the precision so far, at each position.",
        "At position `i` that is the number of hits in `hits[: i + 1]`, over `i + 1`.",
        "For each `i` where `hits[i]` is 1, add up `max(precisions[i:])`. Divide by `n_true`.",
    ),
)


def _marks_passed(given: SimpleNamespace) -> Array:
    """For the ducks, then for the frogs."""
    overlaps = np.array([[given.duck_iou], [given.frog_iou]])
    return np.sum(overlaps >= COCO_IOU_THRESHOLDS, axis=1)


coco_by_hand = Calculate(
    "coco_by_hand",
    title="COCO by hand",
    prompt="A detector of ducks and frogs draws exactly one box on every animal, and no others. "
    "All its duck boxes have one IoU, and all its frog boxes another. From the numbers below, "
    "what is its mAP in the COCO style, which averages over the ten pass marks 0.50, 0.55, … 0.95?",
    meanings={
        "duck_count": "ducks in all",
        "duck_iou": "the IoU of every duck box",
        "frog_count": "frogs in all",
        "frog_iou": "the IoU of every frog box",
    },
    given={"duck_count": 30, "duck_iou": 0.87, "frog_count": 10, "frog_iou": 0.62},
    draw=lambda random: {
        "duck_count": 5 * random.integers(5, 12),
        "duck_iou": random.choice([0.77, 0.78, 0.82, 0.83, 0.88, 0.92, 0.93]),
        "frog_count": random.integers(6, 15),
        "frog_iou": random.choice([0.53, 0.57, 0.58, 0.63, 0.67, 0.68]),
    },
    answer=lambda g: _marks_passed(g).mean() / 10,
    explanation="In the VOC style this detector would be perfect. COCO pays for a tight fit.",
    mistakes=(
        Mistake(
            "VOC's single pass mark",
            lambda g: 1,
            "That is the mAP at an IoU of 0.5. At the stricter pass marks these boxes fail.",
        ),
        Mistake(
            "the IoUs averaged",
            lambda g: (g.duck_iou + g.frog_iou) / 2,
            "IoU only decides whether a box is a hit. At each pass mark, a class's AP here is "
            "either 1 or 0.",
        ),
        Mistake(
            "the classes weighted by size",
            lambda g: np.average(_marks_passed(g), weights=(g.duck_count, g.frog_count)) / 10,
            "mAP is a plain mean: each class counts once, however many objects it has.",
        ),
        Mistake(
            "the first pass mark left out",
            lambda g: (_marks_passed(g).mean() - 1) / 10,
            "Count the pass marks, not the steps between them. The first is 0.50 itself.",
        ),
        Mistake(
            "pass marks counted but not averaged",
            lambda g: _marks_passed(g).mean(),
            "That is how many pass marks a class reaches, on average. Divide by all ten.",
        ),
        Mistake(
            "the classes added",
            lambda g: _marks_passed(g).sum() / 10,
            "You added the two classes' APs. Take their mean.",
        ),
    ),
    hints=(
        "At one pass mark, either every duck box is a hit or none is. What is the AP in each case?",
        "List the ten pass marks. What share does `duck_iou` reach? And `frog_iou`? Average them.",
    ),
)

which_detector = Written(
    "which_detector",
    title="Which detector?",
    prompt="Two detectors were tested on one picture of eight animals.\n\n"
    "| Detector | Its boxes | mAP, VOC style | mAP, COCO style |\n"
    "|:--|:--|--:|--:|\n"
    "| The first | Most animals get one, often loose, and a few are false | 0.75 | 0.37 |\n"
    "| The rival | Only every second animal gets one, which fits perfectly | 0.47 | 0.47 |\n\n"
    "A nature reserve wants to count its animals. A laboratory wants to measure each animal's "
    "length from its box. Which detector would you suggest to each? Write three to five sentences.",
    rubric=(
        ("Explains why VOC and COCO put the two detectors in opposite orders", 1),
        ("Chooses for each user, by how much the fit of a box matters to them", 1),
        ("Names something to check that mAP does not show", 1),
    ),
)

half_a_width = Guess(
    ("Yes, easily", "Yes, but only just", "No"),
    answer="No",
    why="It fails, with an IoU of 1/3, because slipping is punished twice: the intersection "
    "shrinks, and the union grows.",
)

junk_boxes = Guess(
    ("It collapses", "It falls a little", "It does not change"),
    answer="It does not change",
    why="False alarms that come after the last hit are free.",
)
