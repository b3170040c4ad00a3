"""Widgets for ranked lists: a fixed budget, and search."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cmlearn import datasets, metrics
from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, MUTED, NEGATIVE, POSITIVE, SERIES
from cmlearn.drawing.words import decimal, percent
from cmlearn.figures.handwriting import COLUMNS, PITCH, PIXEL, draw_images
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import Array
from cmlearn.widgets.controls import Choice, Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_axis

BUDGETS = range(1, 201)
SNAILS_IN_A_ROW = 25
SHOWN = 10
RANKERS = {"Old (rows)": "row_scores", "New (pixels)": "pixel_scores"}
VERDICTS = (("no", NEGATIVE), ("yes", POSITIVE))


def budget_explorer() -> Explorer:
    """Check more or fewer of the highest-scoring snails, and follow precision, recall and lift."""
    snails = datasets.abalone()
    at_k = metrics.precision_at_k, metrics.recall_at_k
    curves = np.array([[at(snails.y_true, snails.scores, k) for k in BUDGETS] for at in at_k])
    is_old = snails.y_true[np.argsort(-snails.scores)] == 1
    return Explorer(partial(budget_view, is_old, curves), k=Slider("Budget, k", 50, BUDGETS))


def rank_discounts() -> Explorer:
    """Move a search's one relevant result down the list, and see what three metrics pay for it."""
    ranks = range(1, 2 * SHOWN + 1)
    scores = -np.array(ranks)
    paying: dict[str, Callable[..., float]] = {
        f"Recall at {SHOWN}": partial(metrics.recall_at_k, k=SHOWN),
        "Reciprocal rank": metrics.reciprocal_rank,
        "nDCG": metrics.ndcg,
    }
    curves = np.array([[pay(y, scores) for y in np.eye(len(ranks))] for pay in paying.values()])

    def draw(rank: int) -> Scene:
        canvas, left, right = side_by_side(280, 4, 3, stacked=(None, 140))
        chart = Chart(canvas, left, Axis("Rank of the relevant result", 0, len(ranks)), Axis())
        shown = [
            Reading(name, value, colour=colour)
            for name, value, colour in zip(paying, curves[:, rank - 1], SERIES, strict=False)
        ]
        region = _draw_curves(chart, curves, shown, "rank", rank)
        draw_readouts(canvas, right, shown)
        figure = canvas.figure(
            f"The one relevant result is at rank {rank}. {describe_readings(shown)}",
            f"At rank {rank} it earns {percent(shown[1].value)} of full marks by reciprocal rank, "
            f"and {percent(shown[2].value)} by nDCG. Recall at {SHOWN} asks only whether it is in "
            f"the top {SHOWN}.",
        )
        return Scene(figure, [region])

    return Explorer(draw, rank=Slider("Rank", 2, ranks))


def search_by_example() -> Explorer:
    """Search real handwriting for digits like a given one, and score the top ten."""
    search = datasets.digit_search()
    return Explorer(
        partial(results_view, search, datasets.digits().images),
        query=Slider("Query", 0, range(len(search))),
        ranker=Choice("Ranker", RANKERS),
    )


def unjudged_results() -> Explorer:
    """Score the same search when only some of the results have been judged."""
    search = datasets.digit_search()
    old, new = RANKERS.values()
    return Explorer(
        partial(results_view, search, datasets.digits().images),
        query=Slider("Query", 0, range(len(search))),
        ranker=Choice("Ranker", dict(reversed(RANKERS.items()))),
        pooled=Choice("Judged", {"Old top ten": (old,), "Both top tens": (old, new), "All": ()}),
    )


def budget_view(is_old: Array, curves: Array, k: int) -> Scene:
    precision, recall = curves[:, k - 1]
    found, lift = is_old[:k].sum(), precision / is_old.mean()
    shown = [
        Reading("Precision", precision, f"{found} of the {k} checked are old", SERIES[0]),
        Reading("Recall", recall, f"{found} of all {is_old.sum()} old snails", SERIES[1]),
    ]
    canvas, left, right = side_by_side(300, 4, 3)
    chart = Chart(canvas, left, Axis("Snails checked, k", 0, BUDGETS[-1]), Axis())
    region = _draw_curves(chart, curves, shown, "k", k)
    queue, meters = right.rows(160, 112, gap=8)
    queue = draw_title(canvas, queue, "Highest score first; orange is old")
    queue = queue._replace(width=min(queue.width, 15 * SNAILS_IN_A_ROW))
    xs, ys = queue.grid(len(BUDGETS), SNAILS_IN_A_ROW)
    old, checked = is_old[: len(BUDGETS)], np.array(BUDGETS) <= k
    for members, colour in ((old, POSITIVE), (~old, NEGATIVE)):
        for part, radius in ((members & checked, 5), (members & ~checked, 2)):
            canvas.dots(xs[part], ys[part], colour, radius=radius)
    draw_readouts(canvas, meters, shown)
    figure = canvas.figure(
        f"Precision and recall against the budget, now {k}. {describe_readings(shown)}",
        f"The large dots are checked. The model finds {found} where luck would find about "
        f"{decimal(k * is_old.mean(), 2)}: a lift of {decimal(lift, 1)}.",
    )
    return Scene(figure, [region])


def results_view(
    search: datasets.DigitSearch,
    images: Array,
    query: int,
    ranker: str,
    pooled: tuple[str, ...] = (),
) -> Scene:
    """Only the top results of the `pooled` rankers are judged, or every image if there are none."""
    judged = np.full(search.y_true.shape, not pooled)
    for each in pooled:
        np.put_along_axis(judged, np.argsort(-getattr(search, each))[:, :SHOWN], True, axis=1)
    labels, scores = search.y_true * judged, getattr(search, ranker)
    top = np.argsort(-scores[query])[:SHOWN]
    found, unjudged = labels[query, top].sum(), np.sum(~judged[query, top])

    canvas = Canvas(420)
    upper, lower = canvas.box.rows(134, 250)
    upper, left, right = canvas.stack(upper, *lower.columns(1, 1), heights=(None, 236, 150))
    precisions = [metrics.precision_at_k(*own, SHOWN) for own in zip(labels, scores, strict=True)]
    region = _draw_queries(canvas, upper, np.array(precisions), query)
    pitch = min(PITCH, int((left.width - 8 * PIXEL) / (COLUMNS - 1)))
    draw_images(canvas, left, images[[query]])
    canvas.text(left.x + PITCH + 4, left.y + 14, f"Query {query}: more like this", bold=True)
    canvas.text(left.x + PITCH + 4, left.y + 34, "Is each the same digit?", MUTED)
    for row, results in enumerate(top.reshape(-1, COLUMNS)):
        box = left.inset(top=80 + 88 * row)
        draw_images(canvas, box, images[len(search) + results], pitch)
        for column, result in enumerate(results):
            word, hue = VERDICTS[labels[query, result]] if judged[query, result] else ("?", MUTED)
            x, words = box.x + column * pitch + 4 * PIXEL, f"{row * COLUMNS + column + 1}. {word}"
            canvas.text(x, box.y + PITCH + 4, words, hue, anchor="middle", bold=word == "yes")

    own = labels[query], scores[query]
    shown = [Reading(f"Precision at {SHOWN}", precisions[query])]
    if pooled:
        shown.append(Reading("Share unjudged", unjudged / SHOWN, colour=MUTED))
    else:
        shown.append(Reading("Reciprocal rank", metrics.reciprocal_rank(*own)))
        shown.append(Reading("Average precision", metrics.average_precision(*own)))
    draw_readouts(canvas, draw_title(canvas, right, "For this query"), shown)
    doubt = f" Unjudged (?), and counted as wrong: {unjudged}." if unjudged else ""
    figure = canvas.figure(
        f"A handwritten digit and the top {SHOWN} results for it. {describe_readings(shown)}",
        f"Judged relevant: {found} of {SHOWN}.{doubt} Over all {len(search)} "
        f"queries, this ranker's precision at {SHOWN} is "
        f"{decimal(metrics.precision_at_k(labels, scores, SHOWN))}.",
    )
    return Scene(figure, [region])


def _draw_queries(canvas: Canvas, box: Box, precisions: Array, query: int) -> Region:
    """A bar for each query, along which one is picked."""
    across, up = Axis("Query", -0.5, len(precisions) - 0.5), Axis(ticks=(0, 1))
    chart = Chart(canvas, box, across, up, f"Precision at {SHOWN}, query by query", left=26)
    queries = np.arange(len(precisions))
    for some, hue in ((queries != query, MUTED), (queries == query, ACCENT)):
        lefts, rights = chart.x(queries[some] - 0.25), chart.x(queries[some] + 0.25)
        chart.pixel_bars(lefts, rights, precisions[some], hue, hollow=hue == MUTED)
    return along_axis(chart, "query", query, "Drag the ring to pick a query.")


def _draw_curves(
    chart: Chart, curves: Array, shown: list[Reading], control: str, setting: int
) -> Region:
    """Curves that start at 1 on the horizontal axis, along which the control can be dragged."""
    chart.lines(np.arange(1, curves.shape[1] + 1), curves)
    chart.vertical(setting)
    chart.points(setting, [(name, value, colour) for name, value, _, colour in shown])
    return along_axis(chart, control, setting, "Drag the line by its ring.")
