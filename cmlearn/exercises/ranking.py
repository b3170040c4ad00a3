"""Lesson 15: ranking."""

from collections.abc import Callable, Iterator
from itertools import product
from types import SimpleNamespace

import numpy as np

from cmlearn import metrics
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.metrics import Array

lift_of_a_list = Calculate(
    "lift_of_a_list",
    title="Better than luck",
    prompt="A city can inspect only some of its restaurants, so it visits those that a model "
    "scores highest. From the numbers below, what is the lift of the model's list over choosing "
    "at random? Give at least three decimal places, or leave the arithmetic to Python.",
    meanings={
        "restaurants": "restaurants in the city",
        "unsafe": "how many of them are unsafe",
        "visited": "restaurants visited",
        "found": "unsafe ones among those visited",
    },
    given={"restaurants": 2000, "unsafe": 160, "visited": 50, "found": 18},
    draw=lambda random: {
        "restaurants": 500 * random.integers(3, 9),
        "unsafe": 10 * random.integers(9, 21),
        "visited": 10 * random.integers(4, 9),
        "found": random.integers(14, 31),
    },
    answer=lambda g: (g.found / g.visited) / (g.unsafe / g.restaurants),
    explanation="The list finds that many times as many unsafe restaurants as random visits would.",
    mistakes=(
        Mistake(
            "precision instead of lift",
            lambda g: g.found / g.visited,
            "That is the list's precision. Compare it with the precision of random visits.",
        ),
        Mistake(
            "recall instead of lift",
            lambda g: g.found / g.unsafe,
            "That is the list's recall. Lift compares its precision with the prevalence.",
        ),
        Mistake(
            "lift taken for a difference",
            lambda g: g.found / g.visited - g.unsafe / g.restaurants,
            "Lift says how many *times* better the list is. Divide the two shares.",
        ),
        Mistake(
            "lift upside down",
            lambda g: (g.unsafe / g.restaurants) / (g.found / g.visited),
            "A good list has a lift above 1. The prevalence goes below the line.",
        ),
        Mistake(
            "recall divided by the prevalence",
            lambda g: (g.found / g.unsafe) / (g.unsafe / g.restaurants),
            "Above the line goes the share of the *visits* that found something.",
        ),
    ),
    hints=(
        "What share of the visits found an unsafe restaurant? What share of random ones would?",
        "Divide `found / visited` by the prevalence, `unsafe / restaurants`.",
    ),
)


def _budgets(random: np.random.Generator) -> Iterator[Case]:
    for labels, k in product(product((1, 0), repeat=3), (1, 2, 3)):
        for scores in ([0.9, 0.6, 0.2], [0.3, 0.1, 0.8]):
            yield {"y_true": np.array(labels), "scores": np.array(scores), "k": k}
    for size in (4, 5, 6, 8, *random.integers(9, 60, 16)):
        yield {
            "y_true": random.integers(2, size=size),
            "scores": (random.choice(300, size, replace=False) - 100) / 100,
            "k": int(random.integers(1, size + 1)),
        }


def _precision_at_k(y_true: Array, scores: Array, k: int) -> float:
    if k > len(y_true):
        raise ValueError("The question promises at least k records.")
    return metrics.precision_at_k(y_true, scores, k)


def _best_first(y_true: Array, scores: Array) -> Array:
    return y_true[np.argsort(-scores)]


precision_at_k = Implement(
    "precision_at_k",
    title="Write precision at k",
    prompt="Write a function that gives the share of positives among the `k` records with the "
    "highest scores. `y_true` is an array of 0s and 1s, and `scores` an array with no ties. They "
    "are in no special order, and `k` is from 1 to their length.\n\n"
    "`np.argsort(values)` gives the positions of the values, from the *lowest* up.",
    reference=_precision_at_k,
    cases=_budgets,
    off_limits=("precision_at_k",),
    mistakes=(
        Mistake(
            "the records not sorted",
            lambda y, s, k: y[:k].mean(),
            "You took the first `k` records as they came. Put them in order of score first.",
        ),
        Mistake(
            "the lowest scores taken",
            lambda y, s, k: _best_first(y, -s)[:k].mean(),
            "`np.argsort` starts from the lowest. Sort `-scores`, or take the last `k`.",
        ),
        Mistake(
            "recall instead of precision",
            lambda y, s, k: _best_first(y, s)[:k].sum() / y.sum(),
            "You divided by all the positives, which gives recall at k. Divide by `k`.",
        ),
        Mistake(
            "divided by all records",
            lambda y, s, k: _best_first(y, s)[:k].sum() / len(y),
            "Only `k` records were picked, so divide by `k`.",
        ),
        Mistake(
            "the finds counted but not divided",
            lambda y, s, k: _best_first(y, s)[:k].sum(),
            "That is how many positives were found. Divide by `k`.",
        ),
        Mistake(
            "one record too many",
            [
                lambda y, s, k: _best_first(y, s)[: k + 1].mean(),
                lambda y, s, k: _best_first(y, s)[: k + 1].sum() / k,
            ],
            "`values[:k]` already holds `k` values.",
        ),
    ),
    hints=(
        "`np.argsort(-scores)` gives the records' positions, from the highest score down.",
        "Keep the first `k` positions, and take the mean of `y_true` at those.",
    ),
)

low_recall_at_k = Choose(
    "low_recall_at_k",
    title="A recall of 4%",
    prompt="Among 10,000 payments, 500 are frauds. A team has time to check the 25 that a model "
    "scores highest. The model's recall at 25 is 0.04. What should the team conclude?\n\n"
    "- **a.** The model is no better than chance, which would find 5% of the frauds.\n"
    "- **b.** Only 1 of the 25 checks finds a fraud.\n"
    "- **c.** The model is doing well, and only more checks can find many more frauds.\n"
    "- **d.** A better model could find most of the frauds with the same 25 checks.",
    options={
        "a": Option(
            "recall at k compared with the prevalence",
            "5% is the *precision* of random checks. They would find about 1 fraud of the 500.",
        ),
        "b": Option(
            "recall at k read as precision",
            "Recall is a share of the 500 frauds, not of the 25 checks. 4% of 500 is 20.",
        ),
        "c": Option(
            None,
            "It finds 20 frauds in 25 checks, a precision of 0.8. A perfect model would find 25, "
            "a recall of only 0.05.",
        ),
        "d": Option(
            "the ceiling on recall at k forgotten",
            "Each check finds one fraud at most, so no model can find more than 25 of the 500.",
        ),
    },
    hints=("How many frauds is 4% of 500?", "How many would a perfect model find in 25 checks?"),
)


def _result_lists(random: np.random.Generator) -> Iterator[Case]:
    for queries, length in ((1, 2), (1, 3), (2, 2)):
        for marks in product((1, 0), repeat=queries * length):
            yield {"results": np.reshape(marks, (queries, length))}
    for shape in random.integers(2, 13, (20, 2)):
        yield {"results": (random.random(shape) < 0.25).astype(int)}


def _first_ranks(results: Array) -> Array:
    """Of the queries that have a relevant result."""
    return results.argmax(axis=1)[results.any(axis=1)] + 1


def _last_ranks(results: Array) -> Array:
    return results.shape[1] + 1 - _first_ranks(results[:, ::-1])


mean_reciprocal_rank = FindTheBug(
    "mean_reciprocal_rank",
    title="Find the bug in mean reciprocal rank",
    prompt="This function should give a search engine's mean reciprocal rank. `results` has a row "
    "for each query, from the top result down, with 1 for a relevant result and 0 for any other. "
    "A query with no relevant result earns 0. Mend it.",
    reference=lambda results: metrics.reciprocal_rank(results, -np.indices(results.shape)[1]),
    starter="""
def mean_reciprocal_rank(results):
    total = 0
    for row in results:
        for i in range(len(row)):
            if row[i] == 1:
                total += 1 / (i + 1)
    return total / len(results)
""",
    cases=_result_lists,
    off_limits=("reciprocal_rank",),
    mistakes=(
        Mistake(
            "failed queries left out",
            lambda r: (1 / _first_ranks(r)).sum() / r.any(axis=1).sum(),
            "A query with no relevant result earns 0, and still counts in the mean.",
        ),
        Mistake(
            "the last relevant result taken",
            lambda r: (1 / _last_ranks(r)).sum() / len(r),
            "Each query counts once now, but by its *last* relevant result. Stop at the first.",
        ),
        Mistake(
            "only the top result looked at",
            lambda r: r[:, 0].mean(),
            "The loop stops after the top result, relevant or not. Stop only inside the `if`.",
        ),
    ),
    hints=(
        "Try a row with two relevant results. How many of them should earn something?",
        "`break` leaves the innermost loop.",
    ),
)


def _credits(g: SimpleNamespace) -> Array:
    """The precisions at the hits, summed for each of the two queries."""
    return np.array([1 / g.first_a + 2 / g.second_a, 1 / g.only_b])


map_by_hand = Calculate(
    "map_by_hand",
    title="Two queries",
    prompt="A search engine is tested on two queries. For query A it returns two of the relevant "
    "pages, and never returns the others. Query B has just one relevant page, which it returns. "
    "From the numbers below, what is its mean average precision, without interpolation? Give at "
    "least three decimal places, or leave the arithmetic to Python.",
    meanings={
        "relevant_a": "relevant pages that exist for A",
        "first_a": "the rank of A's first relevant result",
        "second_a": "the rank of A's second",
        "only_b": "the rank of B's relevant result",
    },
    given={"relevant_a": 3, "first_a": 2, "second_a": 5, "only_b": 4},
    draw=lambda random: {
        "relevant_a": random.integers(3, 7),
        "first_a": random.integers(1, 4),
        "second_a": random.integers(4, 11),
        "only_b": random.integers(2, 9),
    },
    answer=lambda g: np.mean(_credits(g) / (g.relevant_a, 1)),
    explanation="Each query has half the say, however many relevant pages it has.",
    mistakes=(
        Mistake(
            "relevant results never returned left out",
            lambda g: np.mean(_credits(g) / (2, 1)),
            "A relevant page that is never returned earns 0. Divide A's sum by `relevant_a`.",
        ),
        Mistake(
            "the queries pooled",
            lambda g: _credits(g).sum() / (g.relevant_a + 1),
            "Work out each query's own average precision first, then the mean of the two.",
        ),
        Mistake(
            "reciprocal ranks instead of precisions",
            lambda g: ((1 / g.first_a + 1 / g.second_a) / g.relevant_a + 1 / g.only_b) / 2,
            "By A's second relevant result, *two* have been found: its precision is "
            "`2 / second_a`.",
        ),
        Mistake(
            "the queries added",
            lambda g: np.sum(_credits(g) / (g.relevant_a, 1)),
            "That is the sum of the two average precisions. Take their mean.",
        ),
    ),
    hints=(
        "At each relevant result, what share of the results so far is relevant?",
        "A's average precision is `(1 / first_a + 2 / second_a) / relevant_a`. What is B's?",
    ),
)


def _graded_lists(random: np.random.Generator) -> Iterator[Case]:
    for grades in ([2], *product((0, 1, 3), repeat=2), *product((0, 1, 2), repeat=3)):
        yield from ({"grades": np.array(grades), "k": k + 1} for k in range(len(grades)))
    for size in random.integers(4, 25, 20):
        yield {"grades": random.integers(4, size=size), "k": int(random.integers(1, size + 1))}


def _ndcg(grades: Array, k: int) -> float:
    if k > len(grades) or not grades.any():
        raise ValueError("The question promises k results, and a grade above 0.")
    return metrics.ndcg(grades, -np.arange(len(grades)), k)


def _dcg(grades: Array, divisor: Callable[[Array], Array] = lambda r: np.log2(r + 1)) -> float:
    return np.sum(grades / divisor(np.arange(1, len(grades) + 1)))


def _ideal(grades: Array) -> Array:
    return np.sort(grades)[::-1]


def _discounted_by(divisor: Callable[[Array], Array]) -> Callable[..., float]:
    return lambda g, k: _dcg(g[:k], divisor) / _dcg(_ideal(g)[:k], divisor)


ndcg = Implement(
    "ndcg",
    title="Write nDCG",
    prompt="Write a function that gives the nDCG of a search's top `k` results. Each result earns "
    "its grade divided by log2(rank + 1), where the top rank is 1.\n\n"
    "`grades` is an array with the grade of every page, in the order that the search put them. At "
    "least one is above 0, and `k` is from 1 to their number.\n\n"
    "`np.log2` and `sorted(values, reverse=True)` will help.",
    reference=_ndcg,
    cases=_graded_lists,
    off_limits=("ndcg", "ndcg_score", "dcg_score"),
    mistakes=(
        Mistake(
            "DCG not compared with the ideal",
            lambda g, k: _dcg(g[:k]),
            "That is the DCG. Divide it by the DCG of the best possible top `k`.",
        ),
        Mistake(
            "the ideal made from the results shown",
            lambda g, k: _dcg(g[:k]) / _dcg(_ideal(g[:k])),
            "The best list may use pages that the search left out. Sort *all* the grades, and "
            "only then keep `k`.",
        ),
        Mistake(
            "the ideal not cut at k",
            lambda g, k: _dcg(g[:k]) / _dcg(_ideal(g)),
            "The ideal list has only `k` places too. Otherwise a perfect search could not score 1.",
        ),
        Mistake("k ignored", lambda g, k: _ndcg(g, len(g)), "Keep only the top `k` of each list."),
        Mistake(
            "the ideal sorted from the worst",
            lambda g, k: _dcg(g[:k]) / _dcg(np.sort(g)[:k]),
            "Sorting starts from the lowest. The ideal list has the highest grade first.",
        ),
        Mistake(
            "the wrong discount",
            [_discounted_by(lambda r: r), _discounted_by(lambda r: np.log2(r + 2))],
            "Divide by log2(rank + 1). At position `i`, counted from 0, that is `np.log2(i + 2)`.",
        ),
        Mistake(
            "no discount",
            _discounted_by(np.ones_like),
            "A lower result should earn less. Divide each grade by log2(rank + 1).",
        ),
        Mistake(
            "grades taken as yes or no",
            lambda g, k: _ndcg(np.sign(g), k),
            "A result earns its whole grade, so a 3 is worth three times a 1.",
        ),
        Mistake(
            "the exponential gain",
            lambda g, k: _ndcg(2**g - 1, k),
            "Some tools do use `2 ** grade - 1`. Here a result earns the grade itself.",
        ),
    ),
    hints=(
        "You need the same sum twice: for `grades`, and for the grades sorted from the highest.",
        "The DCG is the sum of `grades[i] / np.log2(i + 2)`, for `i` in `range(k)`.",
    ),
)

best_case_precision = Calculate(
    "best_case_precision",
    title="The benefit of the doubt",
    prompt="A new search engine is scored with labels that were made for an older one, so some of "
    "its top results have never been judged. From the numbers below, what is the *highest* that "
    "the true precision of those top results could be? Give at least three decimal places, or "
    "leave the arithmetic to Python.",
    meanings={
        "judged_relevant": "top results judged relevant",
        "judged_irrelevant": "top results judged not relevant",
        "unjudged": "top results that nobody judged",
    },
    given={"judged_relevant": 7, "judged_irrelevant": 4, "unjudged": 9},
    draw=lambda random: {
        "judged_relevant": random.integers(5, 20),
        "judged_irrelevant": random.integers(3, 12),
        "unjudged": random.integers(4, 20),
    },
    answer=lambda g: 1 - g.judged_irrelevant / _shown(g),
    explanation="The usual score is the lowest possible. Only more judging can close the gap.",
    mistakes=(
        Mistake(
            "unjudged taken for irrelevant",
            lambda g: g.judged_relevant / _shown(g),
            "That is the *lowest* it could be. Every unjudged result might be relevant.",
        ),
        Mistake(
            "unjudged results dropped",
            lambda g: g.judged_relevant / (g.judged_relevant + g.judged_irrelevant),
            "That supposes the unjudged results to be like the rest. They could all be relevant.",
        ),
        Mistake(
            "the doubt alone",
            lambda g: g.unjudged / _shown(g),
            "That is the gap between the lowest and the highest. Add the results judged relevant.",
        ),
    ),
    hints=("Suppose that every unjudged result is relevant.", "Divide by all three counts."),
)


def _shown(g: SimpleNamespace) -> int:
    return g.judged_relevant + g.judged_irrelevant + g.unjudged


def _tag_tables(random: np.random.Generator) -> Iterator[Case]:
    for true, predicted in product(product((1, 0), repeat=2), repeat=2):
        yield {"y_true": np.array([true]), "y_pred": np.array([predicted])}
    for shape in ((2, 2), (2, 3), (3, 2), (3, 3), *random.integers(2, (13, 6), (20, 2))):
        y_true = random.integers(2, size=shape)
        yield {"y_true": y_true, "y_pred": y_true ^ (random.random(shape) < 0.2)}


exact_match = Implement(
    "exact_match",
    title="Write the exact match",
    prompt="Write a function that gives the share of records whose labels are *all* right. "
    "`y_true` and `y_pred` are tables of 0s and 1s, with a row for each record and a column for "
    "each label.\n\n"
    "`y_true[i]` is a row, and `all(values)` says whether every one of the values is true.",
    reference=lambda y_true, y_pred: (y_true == y_pred).all(axis=1).mean(),
    cases=_tag_tables,
    off_limits=("accuracy_score", "zero_one_loss"),
    mistakes=(
        Mistake(
            "right cells taken for right records",
            lambda t, p: (t == p).mean(),
            "That is the share of the *cells* that are right. One wrong cell spoils its whole row.",
        ),
        Mistake(
            "one right label taken for enough",
            lambda t, p: (t == p).any(axis=1).mean(),
            "A record counts only if *all* its labels are right.",
        ),
        Mistake(
            "labels scored instead of records",
            lambda t, p: (t == p).all(axis=0).mean(),
            "You went down the columns. A record is a row, which NumPy calls `axis=1`.",
        ),
        Mistake(
            "extra labels forgiven",
            lambda t, p: (t <= p).all(axis=1).mean(),
            "A label that the record should not have is a mistake too.",
        ),
        Mistake(
            "right records counted but not divided",
            lambda t, p: (t == p).all(axis=1).sum(),
            "That is how many records are right. Divide by the number of rows.",
        ),
    ),
    hints=(
        "Record `i` is right if `all(y_true[i] == y_pred[i])`.",
        "Count the rows for which that holds, and divide by `len(y_true)`.",
    ),
)

switch_the_search = Written(
    "switch_the_search",
    title="Keep the old search?",
    prompt="An archive shows ten results for each search. It tested two rankers on 50 queries, "
    "with labels that were made by judging only the old ranker's top ten. An unjudged result was "
    "counted as not relevant.\n\n"
    "| Ranker | Precision at 10 | Share of its top ten that is unjudged |\n"
    "|:--|--:|--:|\n"
    "| Old | 0.662 | 0 |\n"
    "| New | 0.444 | 0.534 |\n\n"
    "The manager wants to drop the new ranker. Write three to five sentences in reply.",
    rubric=(
        ("Explains why these labels favour the old ranker", 1),
        ("Gives the range in which the new ranker's true precision must lie", 1),
        ("Proposes a fair test, such as judging both rankers' top ten", 1),
    ),
)

a_bigger_budget = Guess(
    ("About 84", "About 40", "Still about 21"),
    answer="About 40",
    why="It finds 41. The best bets have gone first, and there are only 58 old snails to find.",
)

judged_by_the_old = Guess(
    ("Almost none", "About a tenth", "About half"),
    answer="About half",
    why="Two good rankers can pick quite different results, and only the old one's were judged.",
)
