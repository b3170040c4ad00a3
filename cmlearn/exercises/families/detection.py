"""Lesson 11: object detection."""

from statistics import fmean

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, choice_problem, family, number_problem
from cmlearn.exercises import detection as lesson
from cmlearn.exercises.families.asking import Bug, ask_decimal, ask_to_mend
from cmlearn.exercises.families.judging import judged, judged_like, unambiguous
from cmlearn.exercises.families.stories import table
from cmlearn.metrics import ConfusionMatrix

_SCENES = (  # Where the detector looks, and two things that it finds. Each plural adds an s.
    ("street photos", "cyclist", "van"),
    ("drone photos of a beach", "seal", "gull"),
    ("chest scans", "nodule", "fracture"),
    ("photos of a shop's shelves", "bottle", "carton"),
    ("satellite images", "ship", "pier"),
    ("photos of a field", "weed", "seedling"),
    ("photos of car panels", "dent", "chip"),
    ("scanned pages", "signature", "stamp"),
)
_AREA = "IoU divided by the wrong area"
_DUPLICATE = "a duplicate counted as a hit"
_NEGATIVES = "detection has true negatives"
_UNFOUND = "objects never found left out"
_STYLES = "VOC's and COCO's mAP confused"


@family(
    "The IoU of two boxes",
    reveals=(_AREA,),
    hints=("Find the width and the height that they share.", "The union holds that part once."),
)
def iou_of_two_boxes(dice: Dice) -> Problem:
    scene, thing, _ = dice.pick(_SCENES)
    x, y = dice.whole(30, 90, 10), dice.whole(30, 90, 10)
    a = (x, y, x + dice.whole(40, 80, 10), y + dice.whole(30, 60, 10))
    b = tuple(edge + dice.whole(-20, 20, 5) for edge in a)
    width, height = (min(a[i + 2], b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
    if min(width, height) <= 0:
        raise Redraw
    shared, (true, drawn) = width * height, ((e[2] - e[0]) * (e[3] - e[1]) for e in (a, b))
    shown = dice.form(
        table(("Box", "x_min", "y_min", "x_max", "y_max"), ("True", *a), ("Detected", *b)),
        f"The true box runs from x = {a[0]} to {a[2]}, and from y = {a[1]} to {a[3]}. The detected "
        f"box runs from x = {b[0]} to {b[2]}, and from y = {b[1]} to {b[3]}.",
    )
    union = "Divide by the union: both areas, less the shared part."
    return ask_decimal(
        f"A detector looks for {thing}s in {scene}, and draws a box around one.\n\n{shown}\n\n"
        f"What is the **IoU** of the two boxes?",
        metrics.iou(a, b),
        f"They share {width} × {height} = {shared:,}. The union is {true:,} + {drawn:,} − "
        f"{shared:,} = {true + drawn - shared:,}. Dividing gives {metrics.iou(a, b):.3f}.",
        Mistake("divided by one box", shared / true, f"You divided by the true box. {union}"),
        Mistake(_AREA, shared / drawn, f"You divided by the detected box. {union}"),
        Mistake(
            "the intersection counted twice",
            shared / (true + drawn),
            f"The two areas together hold the shared part twice. {union}",
        ),
    )


@family(
    "Match the boxes",
    reveals=(_DUPLICATE, _UNFOUND, "precision and recall swapped"),
    hints=("Go down the detections in order of score.", "Each object can be taken only once."),
)
def match_the_detections(dice: Dice) -> Problem:
    scene, thing, _ = dice.pick(_SCENES)
    objects, count = dice.whole(4, 5), dice.whole(6, 7)
    scores = dice.shuffled(range(35, 100, 5))[:count]
    targets = [dice.whole(0, objects - 2) for _ in scores]
    fits = [dice.pick((dice.whole(20, 45), dice.whole(55, 92), dice.whole(55, 92))) for _ in scores]
    boxes = [(200 * t, 0, 200 * t + fit, 1) for t, fit in zip(targets, fits, strict=True)]
    truths = [(200 * t, 0, 200 * t + 100, 1) for t in range(objects)]
    hits = [
        s
        for s, match in zip(scores, metrics.match_boxes(truths, boxes, scores), strict=True)
        if match >= 0
    ]
    tp, passing = len(hits), sum(fit >= 50 for fit in fits)
    if not 2 <= tp < passing < count or passing > objects:
        raise Redraw
    m = ConfusionMatrix(tp=tp, fp=count - tp, fn=objects - tp, tn=0)
    twice = f"A second box on a {thing} that is already taken is a false positive."
    bases = f"Precision is a share of the detections, and recall of all the {thing}s."
    asked, answer, among, other = dice.form(
        ("precision", m.precision, count, Mistake("recall instead of precision", m.recall, bases)),
        ("recall", m.recall, objects, Mistake("precision instead of recall", m.precision, bases)),
    )
    mistakes = [other, Mistake(_DUPLICATE, passing / among, twice)]
    if asked == "recall":
        unfound = f"A {thing} with no box near it counts too."
        mistakes.append(Mistake(_UNFOUND, tp / len(set(targets)), unfound))
    rows = (
        (f"{s / 100:.2f}", "ABCDE"[t], f"{fit / 100:.2f}")
        for s, t, fit in zip(scores, targets, fits, strict=True)
    )
    return ask_decimal(
        f"A detector looks for {thing}s in {scene}. One image holds {objects}, named A to "
        f"{'ABCDE'[objects - 1]}. Each detection overlaps just one of them.\n\n"
        f"{table(('Score', thing.capitalize(), 'IoU'), *rows)}\n\nWith a pass mark of 0.5 for IoU, "
        f"what is the **{asked}** of all these detections?",
        answer,
        f"Each {thing} goes to the highest-scoring box that passes. The hits are those that score "
        f"{', '.join(f'{s / 100:.2f}' for s in sorted(hits, reverse=True))}, and the other "
        f"{m.fp} are false positives. So the {asked} is {tp} / {among} = {answer:.3f}.",
        *mistakes,
    )


@family(
    "Count a detector's errors",
    reveals=(_DUPLICATE, _UNFOUND),
    hints=(
        "Each object can be taken only once.",
        "Every box that is not a hit is a false positive.",
    ),
)
def errors_of_a_detector(dice: Dice) -> Problem:
    scene, thing, _ = dice.pick(_SCENES)
    once, twice, loose, unseen, stray = (
        dice.whole(*r) for r in ((30, 80), (4, 15), (3, 12), (3, 12), (2, 9))
    )
    poor = "A box that fails the pass mark is a false positive, and leaves its object unfound."
    asked, parts, *mistakes = dice.form(
        (
            "false positives",
            (twice, loose, stray),
            Mistake(
                "duplicates forgiven",
                loose + stray,
                "A second box on an object is a false positive.",
            ),
            Mistake("the pass mark ignored", twice + stray, poor),
        ),
        (
            "false negatives",
            (loose, unseen),
            Mistake(_UNFOUND, loose, "An object with no box at all is missed too."),
            Mistake("the pass mark ignored", unseen, poor),
        ),
    )
    return number_problem(
        f"A detector looks for {thing}s in {scene}, with a pass mark of 0.5 for IoU. Of the "
        f"{thing}s, {once} get one box that passes, {twice} get two that pass, {loose} get only "
        f"one box that fails, and {unseen} get none. It also draws {stray} boxes on the "
        f"background.\n\nHow many **{asked}** are there?",
        sum(parts),
        f"Second boxes and background boxes are false positives, and a {thing} with no box is a "
        f"false negative. A box that fails makes one of each. So the {asked} number "
        f"{' + '.join(map(str, parts))} = {sum(parts)}.",
        *mistakes,
    )


@family(
    "A detector's average precision",
    reveals=(_UNFOUND,),
    hints=("Credit each hit with the best precision there or later.", "An unfound object earns 0."),
)
def ap_from_hits(dice: Dice) -> Problem:
    scene, thing, _ = dice.pick(_SCENES)
    hits = dice.shuffled([True] * 3 + [False] * dice.whole(2, 4))
    objects, scores = dice.whole(4, 6), sorted(dice.shuffled(range(30, 100, 5))[: len(hits)])[::-1]
    ap = metrics.detection_ap(hits, scores, objects, style="voc")
    precisions = [sum(hits[:n]) / n for n in range(1, len(hits) + 1)]
    places = [i for i, hit in enumerate(hits) if hit]
    words = ["hit" if hit else "false positive" for hit in hits]
    shown = dice.form(
        f"From the highest score down, its detections are: {', '.join(words)}.",
        table(
            ("Result", "Score"),
            *dice.shuffled([(w, f"{s / 100:.2f}") for w, s in zip(words, scores, strict=True)]),
        ),
    )
    return ask_decimal(
        f"A detector looks for {thing}s in {scene}, which hold {objects} in "
        f"all.\n\n{shown}\n\nWhat is its **AP**, in the VOC style, with every hit's precision "
        "interpolated?",
        ap,
        f"The precisions at the hits are {', '.join(f'{precisions[i]:.3f}' for i in places)}. Each "
        f"is raised to the best from there on, and the sum is shared among all {objects} {thing}s: "
        f"({' + '.join(f'{max(precisions[i:]):.3f}' for i in places)}) / {objects} = {ap:.3f}.",
        Mistake(_UNFOUND, ap * objects / 3, f"Divide by all {objects} {thing}s, found or not."),
        Mistake(
            "divided by the detections",
            ap * objects / len(hits),
            "The mean is over the objects, not the detections.",
        ),
        Mistake(
            "no interpolation",
            sum(precisions[i] for i in places) / objects,
            "Credit each hit with the *best* precision at its own position or any later one.",
        ),
    )


@family(
    "mAP, the VOC way or the COCO way",
    reveals=(_STYLES,),
    hints=(
        "At each pass mark, a class's AP here is 1 or 0.",
        "COCO tries ten pass marks, VOC one.",
    ),
)
def map_in_two_styles(dice: Dice) -> Problem:
    scene, *things = dice.pick(_SCENES)
    style, other = dice.form(("COCO", "VOC"), ("COCO", "VOC"), ("VOC", "COCO"))
    fits = dice.shuffled(
        [dice.whole(55, 90, 5) + dice.whole(1, 4), dice.whole(35, 75, 5) + dice.whole(1, 4)]
    )
    truths = [(0, thing, (0, 0, 100, 1)) for thing in things]
    boxes = [(0, thing, (0, 0, fit, 1), 0.9) for thing, fit in zip(things, fits, strict=True)]
    value = {
        k: metrics.mean_average_precision(truths, boxes, style=k.lower()) for k in (style, other)
    }
    aps = metrics.mean_average_precision(truths, boxes, style=style.lower(), average=None)
    marks = {"VOC": "one pass mark, 0.5", "COCO": "ten pass marks: 0.50, 0.55 and so on to 0.95"}
    return number_problem(
        f"A detector is tried on {scene} that hold one {things[0]} and one {things[1]}. It draws "
        "one box on each, with the right label, and no others. Their IoUs are "
        f"{fits[0] / 100:.2f} and {fits[1] / 100:.2f}.\n\nWhat is its **mAP in the {style} "
        "style**?",
        value[style],
        f"{style} has {marks[style]}. Here a class's AP is the share of the marks that its box "
        f"reaches: {aps[things[0]]:.1f} and {aps[things[1]]:.1f}. Their mean is "
        f"{value[style]:.2f}.",
        *unambiguous(
            value[style],
            Mistake(_STYLES, value[other], f"That is {other}'s mAP. {style} has {marks[style]}."),
            Mistake(
                "the IoUs averaged", fmean(fits) / 100, "IoU only decides whether a box is a hit."
            ),
        ),
    )


@family(
    "Compare two mAPs",
    reveals=(_STYLES,),
    hints=("Which style is the stricter?", "What is the least or most that the other style gives?"),
)
def compare_two_maps(dice: Dice) -> Problem:
    scene, _, _ = dice.pick(_SCENES)
    strict, lenient = dice.shuffled("AB")
    coco = dice.share(0.35, 0.6)
    voc = coco + dice.pick((-1, 1)) * dice.share(0.04, 0.15)
    unsure = "These numbers cannot say which scores higher."
    higher = "{} scores higher.".format
    sequel = (
        f"That already beats {lenient}'s {voc:.2f}."
        if coco > voc
        else f"That could be above or below {lenient}'s {voc:.2f}."
    )
    reports = sorted(
        [
            f"{strict}'s mAP is {coco:.2f} in the COCO style.",
            f"{lenient}'s mAP is {voc:.2f} in the VOC style.",
        ]
    )
    return choice_problem(
        dice,
        f"Two detectors are tested on the same {scene}. {' '.join(reports)} Suppose that the "
        "styles differ only in their pass marks. What can you say if both are scored in the "
        "**VOC** style?",
        judged(
            higher(strict) if coco > voc else unsure,
            f"VOC's one pass mark is the easiest of COCO's ten, so {strict}'s VOC mAP is at least "
            f"{coco:.2f}, and may be far more. {sequel}",
            {
                higher(lenient): _STYLES,
                higher(strict): "a likely result taken as certain",
                unsure: "the stricter style overlooked",
                f"They differ by {abs(coco - voc):.2f}, as they do now.": _STYLES,
            },
            (
                f"COCO's pass marks are stricter, so {strict}'s number can only rise in the VOC "
                "style.",
                f"{strict}'s number would rise, but nothing says how far.",
                f"They can: {strict}'s number can only rise in the VOC style.",
                "The two numbers are on different scales, so their gap means nothing.",
            ),
        ),
    )


@family(
    "Which figure can a detector have?",
    reveals=(_NEGATIVES,),
    hints=("Write out each metric's formula.", "Which of the four cells can nobody count?"),
)
def figure_for_a_detector(dice: Dice) -> Problem:
    scene, thing, _ = dice.pick(_SCENES)
    m = ConfusionMatrix(tp=dice.whole(60, 150), fp=dice.whole(10, 50), fn=dice.whole(10, 50), tn=0)
    countable = {
        "Precision": m.precision,
        "Recall": m.recall,
        "F1": m.f1,
        "False negative rate": m.fnr,
    }
    lost = dice.shuffled(
        ["Accuracy", "Specificity", "False positive rate", "MCC", "Balanced accuracy"]
    )
    kept = dice.shuffled(list(countable))
    verb, right, others = dice.form(("can", kept[0], lost[:3]), ("cannot", lost[0], kept[:3]))
    return choice_problem(
        dice,
        f"A detector draws {m.flagged} boxes on {scene} that hold {m.positives} {thing}s, and "
        f"{m.tp} of the boxes are hits. A brochure quotes four metrics for its boxes. Which one "
        f"**{verb}** have been measured?",
        judged(
            right,
            f"TP = {m.tp}, FP = {m.fp} and FN = {m.fn}, but nobody can count the boxes that were "
            f"rightly not drawn. {lost[0]} needs that TN. {kept[0]} does not: it is "
            f"{countable[kept[0]]:.3f}.",
            dict.fromkeys(others, _NEGATIVES),
            (
                f"{name} needs TN, which boxes do not have."
                if name in lost
                else f"{name} needs only TP, FP and FN."
                for name in others
            ),
        ),
    )


@family(
    "Photos or boxes?",
    reveals=(_NEGATIVES,),
    hints=("What is one record here?", "Can you count the records that were rightly left alone?"),
)
def true_negatives_or_none(dice: Dice) -> Problem:
    scene, thing, _ = dice.pick(_SCENES)
    m = ConfusionMatrix(
        tp=dice.whole(40, 90), fp=dice.whole(5, 15), fn=dice.whole(16, 30), tn=dice.whole(100, 300)
    )
    uncountable = "They cannot be counted."
    task, right, working = dice.pick(
        (
            (
                f"draws a box around each {thing} that it sees, and is judged box by box. It "
                f"draws {m.flagged} boxes, of which {m.tp} are hits",
                uncountable,
                "A true negative would be a box that was rightly not drawn, and there is no end "
                "to those. Images are not the records here.",
            ),
            (
                f"says whether each image holds a {thing}, and is judged image by image. It says "
                f"yes to {m.flagged}, rightly for {m.tp}",
                f"There are {m.tn}.",
                f"Each image is one record, so this is plain classification: {m.total} − "
                f"{m.positives} − {m.fp} = {m.tn}.",
            ),
        )
    )
    return choice_problem(
        dice,
        f"Of {m.total} {scene}, {m.positives} hold one {thing} each and the rest hold none. A "
        f"model {task}. How many **true negatives** are there?",
        judged(
            right,
            working,
            {
                uncountable: "classification taken for detection",
                f"There are {m.tn}.": _NEGATIVES,
                f"There are {m.negatives}.": _NEGATIVES
                if right == uncountable
                else "false alarms overlooked",
                f"There are {m.fn}.": "misses taken for true negatives",
            },
            (
                "They can when each image is one record, with one answer.",
                "That counts images, but this model is judged box by box.",
                "That counts every image without one, whatever the model did with it.",
                "Those are the misses, which are false negatives.",
            ),
        ),
    )


_BY_EDGES = """
def box_overlap(box_a, box_b):
    width = max(0, min(box_a[2], box_b[2]) - max(box_a[0], box_b[0]))
    height = max(0, min(box_a[3], box_b[3]) - max(box_a[1], box_b[1]))
    shared = width * height
    area_a = (box_a[2] - box_a[0]) * (box_a[3] - box_a[1])
    area_b = (box_b[2] - box_b[0]) * (box_b[3] - box_b[1])
    return shared / (area_a + area_b - shared)
"""
_BY_AREAS = """
def box_overlap(box_a, box_b):
    def area(x_min, y_min, x_max, y_max):
        return max(0, x_max - x_min) * max(0, y_max - y_min)

    shared = area(*np.maximum(box_a, box_b)[:2], *np.minimum(box_a, box_b)[2:])
    return shared / (area(*box_a) + area(*box_b) - shared)
"""


@family(
    "Mend the IoU",
    reveals=("IoU divided by the wrong area",),
    hints=("Try two boxes that are the same.", "Then try two that are apart, and two sizes."),
)
def box_overlap(dice: Dice) -> Problem:
    task = (
        "It should give the **IoU** of two boxes, each written as `(x_min, y_min, x_max, y_max)`."
    )
    bugs = (
        Bug(
            "the intersection counted twice",
            "(area_a + area_b - shared)",
            "(area_a + area_b)",
            "The shared part is counted twice.",
        ),
        Bug(
            "divided by one box",
            "(area_a + area_b - shared)",
            "max(area_a, area_b)",
            "IoU divides by the union.",
        ),
        Bug(
            "boxes that are apart overlap",
            "max(0, x_max - x_min)",
            "abs(x_max - x_min)",
            "Boxes that are apart share nothing.",
        ),
        Bug(
            "the intersection taken away twice",
            "area(*box_b) - shared",
            "area(*box_b) - 2 * shared",
            "The union holds the shared part once.",
        ),
    )
    exercise = judged_like(lesson.iou, "box_overlap", task)
    return ask_to_mend(
        dice, exercise, (_BY_EDGES, _BY_AREAS), bugs, f"{dice.pick(_SCENES)[1]} detector"
    )
