"""Widgets for cross-validation: the luck of a split, kinds of fold, and leaks."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import FINGER, STACK_BELOW, Canvas, Figure
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, INK, MUTED, NEGATIVE, POSITIVE, SERIES
from cmlearn.drawing.words import decimal, plural
from cmlearn.metrics import Array, roc_auc, roc_curve
from cmlearn.widgets.controls import Again, Choice, Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_axis

MISLEADING = SERIES[1]
SHUFFLES = 20

# Twenty made-up visits to a clinic, in date order.
PATIENTS = np.array(list("ABACDBECFDAGEHBFCGDH"))
SICK = np.isin(np.arange(len(PATIENTS)), [3, 7, 12, 17])
ROUNDS = 4

NOISE_RECORDS, NOISE_FOLDS, NEIGHBOURS, KEPT_FEATURES = 200, 5, 9, 20


def split_luck() -> Explorer:
    """Shuffle the biopsies again and again, and compare one split's accuracy with k folds'."""
    lumps = datasets.biopsies()
    features = (lumps.radius, lumps.texture, lumps.concavity, lumps.fractal_dimension)
    distances = sum((column[:, None] - column) ** 2 for column in features)

    @cache
    def accuracies(k: int, shuffle: int) -> list[float]:
        """Of the nearest neighbour, in each fold."""
        folds = np.random.default_rng(shuffle).permutation(len(lumps)) % k
        nearest = np.where(folds[:, None] == folds, np.inf, distances).argmin(axis=1)
        right = lumps.y_true[nearest] == lumps.y_true
        return [right[folds == fold].mean() for fold in range(k)]

    def draw(k: int, shuffle: int, width: float) -> Scene:
        return luck_view(np.array([accuracies(k, n + 1) for n in range(SHUFFLES)]), shuffle, width)

    return Explorer(
        draw,
        k=Slider("Folds, k", 5, range(2, 11)),
        shuffle=Slider("Shuffle", 1, range(1, SHUFFLES + 1)),
    )


def luck_view(accuracies: Array, shuffle: int, width: float) -> Scene:
    """`accuracies` has a row for each shuffle, and a column for each fold."""
    k, places = accuracies.shape[1], np.arange(1, SHUFFLES + 1)
    single, mean = accuracies[:, 0], accuracies.mean(axis=1)
    canvas = Canvas(380, width)
    across = Axis("Shuffle", 0, SHUFFLES + 1, ticks=(1, 5, 10, 15, 20))
    up = Axis("Accuracy", 0.7, 1)
    chart = Chart(canvas, canvas.box.inset(bottom=72), across, up, "One model, twenty shuffles")
    chart.area([shuffle - 0.5, shuffle + 0.5], [1, 1], MUTED)
    x, ys = chart.x(shuffle), chart.y(accuracies[shuffle - 1])
    canvas.segments((x - 7, ys, x + 7, ys), INK, width=1.5)
    chart.dots(places, single, MISLEADING, radius=4.5, hollow=True)
    chart.dots(places, mean, ACCENT, radius=4)
    one, every = (f"{values.min():.2f} to {values.max():.2f}" for values in (single, mean))
    left, y = canvas.box.x + 8, canvas.box.bottom - 52
    canvas.dots(left, y, MISLEADING, radius=4.5, hollow=True)
    canvas.text(left + 14, y, f"One split: {one}", MISLEADING, bold=True)
    canvas.dots(left, y + 22, ACCENT, radius=4)
    canvas.text(left + 14, y + 22, f"Mean of {k} folds: {every}", ACCENT, bold=True)
    canvas.segments((left - 7, y + 44, left + 7, y + 44), INK, width=1.5)
    canvas.text(left + 14, y + 44, f"Each fold of shuffle {shuffle}")
    figure = canvas.figure(
        f"Over {SHUFFLES} shuffles, one split's accuracy runs from {one}, and the mean of {k} "
        f"folds from {every}.",
        f"In shuffle {shuffle}, testing on one part in {k} gives {decimal(single[shuffle - 1])}. "
        f"Testing on each part in turn gives {decimal(mean[shuffle - 1])} on average.",
    )
    return Scene(
        figure, [along_axis(chart, "shuffle", shuffle, "Drag the ring to pick a shuffle.")]
    )


class Rounds(NamedTuple):
    """Which visits each round trains on and tests on: a row a round, and a column a visit."""

    train: Array
    test: Array


def _in_turn(folds: Array) -> Rounds:
    test = folds == np.arange(ROUNDS)[:, None]
    return Rounds(~test, test)


def fold_explorer() -> Explorer:
    """Cut twenty visits into folds in four ways, and see what each way guards against."""
    visits = len(PATIENTS)
    shuffled = np.random.default_rng(0).permutation(visits)
    sick_first = np.lexsort((shuffled, ~SICK)).argsort()
    period, tested = np.arange(visits) * (ROUNDS + 1) // visits, np.arange(1, ROUNDS + 1)[:, None]
    kinds = {
        "Shuffled": _in_turn(shuffled % ROUNDS),
        "Stratified": _in_turn(sick_first % ROUNDS),
        "Grouped": _in_turn(np.unique(PATIENTS, return_inverse=True)[1] % ROUNDS),
        "Time-ordered": Rounds(period < tested, period == tested),
    }

    def draw(kind: str, turn: int, width: float) -> Scene:
        return folds_view(kinds[kind], turn, width)

    return Explorer(
        draw,
        kind=Choice("Folds", {name: name for name in kinds}),
        turn=Slider("Round", 1, range(1, ROUNDS + 1), play=True),
    )


def folds_view(rounds: Rounds, turn: int, width: float) -> Scene:
    height = ROUNDS * (FINGER if width < STACK_BELOW else 32)
    canvas = Canvas(218 + height, width)
    box = draw_title(canvas, canvas.box, "Twenty visits, earliest first")
    grid = Box(box.x + 18, box.y + 36, box.width - 20, height)
    pitch = grid.width / len(PATIENTS)
    xs = grid.x + (np.arange(len(PATIENTS)) + 0.5) * pitch
    for x, patient in zip(xs.tolist(), PATIENTS.tolist(), strict=True):
        canvas.text(x, box.y + 4, patient, size=12, anchor="middle")
    canvas.dots(xs[SICK], box.y + 22, POSITIVE, radius=5)
    canvas.dots(xs[~SICK], box.y + 22, NEGATIVE, radius=2.5)
    for number, row in enumerate(grid.rows(*[1] * ROUNDS, gap=0), start=1):
        canvas.text(box.x + 2, row.centre_y, str(number), bold=number == turn)
        for used, colour, opacity in ((rounds.train, MUTED, 0.22), (rounds.test, ACCENT, 1)):
            cells = xs[used[number - 1]] - pitch / 2 + 1, row.y + 5, pitch - 2, row.height - 10
            canvas.rects(cells, colour, opacity=opacity)
        if number == turn:
            canvas.rect(row.inset(-2, 1, -2, 1), stroke=INK, radius=3)
    train, test = rounds.train[turn - 1], rounds.test[turn - 1]
    sick, known = np.sum(SICK & test), np.isin(PATIENTS[test], PATIENTS[train]).sum()
    later = train[test.argmax() :].sum()
    y = grid.bottom + 18
    for x, words, colour, opacity in ((0, "train", MUTED, 0.22), (66, "test", ACCENT, 1)):
        canvas.rect(Box(grid.x + x, y - 7, 14, 14), colour, opacity=opacity)
        canvas.text(grid.x + x + 19, y, words)
    canvas.dots(grid.x + 134, y, POSITIVE, radius=5)
    canvas.text(grid.x + 145, y, "positive")
    canvas.text(box.x, y + 34, f"Round {turn} tests {plural(test.sum(), 'visit')}", bold=True)
    findings = {
        f"Positives among them: {sick}": sick == 0,
        f"With their patient in training: {known}": known > 0,
        f"Training visits from the future: {later}": later > 0,
    }
    for line, (words, is_risk) in enumerate(findings.items()):
        mark, colour = ("×", MISLEADING) if is_risk else ("✓", ACCENT)
        canvas.text(box.x, y + 58 + 22 * line, mark, colour, bold=True)
        canvas.text(box.x + 18, y + 58 + 22 * line, words, colour)
    figure = canvas.figure(
        f"Round {turn} of {ROUNDS} tests {test.sum()} visits. {'. '.join(findings)}.",
        f"Each letter is a patient, and each row a round. Round {turn} trains on {train.sum()} "
        f"visits and tests on {test.sum()}. A training visit is from the future if it comes after "
        "the first test visit.",
    )
    rows = Region(
        grid,
        lambda _, y: {"turn": (y - grid.y) / grid.height * ROUNDS + 0.5},
        drag=False,
        hint="Tap or click a round.",
        keys=("turn", "turn"),
    )
    return Scene(figure, [rows])


def _select(train: Array, labels: Array, test: Array) -> tuple[Array, Array, Array]:
    gaps = np.abs(train[labels == 1].mean(axis=0) - train[labels == 0].mean(axis=0))
    best = np.argsort(gaps)[-KEPT_FEATURES:]
    return train[:, best], labels, test[:, best]


def _oversample(train: Array, labels: Array, test: Array) -> tuple[Array, Array, Array]:
    copies = np.where(labels == 1, round(np.sum(labels == 0) / np.sum(labels == 1)), 1)
    return train.repeat(copies, axis=0), labels.repeat(copies), test


def _scale(train: Array, labels: Array, test: Array) -> tuple[Array, Array, Array]:
    centre, spread = train.mean(axis=0), train.std(axis=0)
    return (train - centre) / spread, labels, (test - centre) / spread


Prepare = Callable[[Array, Array, Array], tuple[Array, Array, Array]]


class Step(NamedTuple):
    prepare: Prepare
    positives: int
    moral: str


STEPS = {
    "Select": Step(
        _select,
        100,
        f"Keeping the best {KEPT_FEATURES} features leaks the test labels: the more there are to "
        "choose from, the more it leaks.",
    ),
    "Oversample": Step(
        _oversample, 20, "Copying the positives first puts copies of one record on both sides."
    ),
    "Scale": Step(_scale, 100, "Scaling never looks at a label, so it has little to leak."),
}


def noise_scores(features: Array, labels: Array, prepare: Prepare = lambda *same: same) -> Array:
    """Out-of-fold scores from the nearest neighbours, with `prepare` done in each round."""
    folds, scores = np.arange(len(labels)) % NOISE_FOLDS, np.zeros(len(labels))
    for fold in range(NOISE_FOLDS):
        held = folds == fold
        train, known, test = prepare(features[~held], labels[~held], features[held])
        # The squared distance, less the test record's own length, which changes no order.
        nearest = np.argsort((train**2).sum(axis=1) - 2 * test @ train.T)[:, :NEIGHBOURS]
        scores[held] = known[nearest].mean(axis=1)
    return scores


def leak_explorer() -> Explorer:
    """Cross-validate on pure noise, with one step done before the split or inside the folds."""

    def draw(step: Step, features: int, batch: int, width: float) -> Figure:
        noise = np.random.default_rng(batch).normal(size=(NOISE_RECORDS, features))
        labels = (np.arange(NOISE_RECORDS) < step.positives).astype(int)
        prepared, its_labels, _ = step.prepare(noise, labels, noise)
        before = its_labels, noise_scores(prepared, its_labels)
        return leak_view(before, (labels, noise_scores(noise, labels, step.prepare)), step, width)

    return Explorer(
        draw,
        step=Choice("Step", STEPS),
        features=Slider("Features of noise", 1000, (20, 50, 100, 200, 500, 2000), play=True),
        batch=Again("Draw again", 20),
    )


def leak_view(
    before: tuple[Array, Array], inside: tuple[Array, Array], step: Step, width: float
) -> Figure:
    """`before` and `inside` are the labels and scores that each order of work gives."""
    canvas = Canvas(min(width, 380) + 56, width)
    axes = Axis("False positive rate"), Axis("Recall")
    title = f"{NOISE_RECORDS} records of noise, {step.positives} positive"
    chart = Chart(canvas, canvas.box.inset(bottom=50), *axes, title, square=True)
    chart.guide([0, 1], [0, 1])
    curves = [
        ("Before the split", before, MISLEADING, "8 5"),
        ("Inside the folds", inside, ACCENT, None),
    ]
    said = []
    for line, (name, records, colour, dash) in enumerate(curves):
        curve, y = roc_curve(*records), canvas.box.bottom - 30 + 22 * line
        chart.line(curve.fpr, curve.tpr, colour, dash=dash)
        said.append(f"{name}: AUC {roc_auc(*records):.2f}")
        canvas.segments((canvas.box.x, y, canvas.box.x + 34, y), colour, width=2.5, dash=dash)
        canvas.text(canvas.box.x + 42, y, said[-1], colour, bold=True)
    return canvas.figure(
        f"Two ROC curves on pure noise. {'. '.join(said)}.",
        f"There is nothing to learn, so the true AUC is 0.5. {step.moral}",
    )
