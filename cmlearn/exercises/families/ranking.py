"""Lesson 15: ranking."""

from math import log2
from statistics import fmean

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, family
from cmlearn.exercises.families.asking import ask_decimal
from cmlearn.exercises.families.stories import table

_BUDGETS = (  # Who checks, what they check, and what a positive is.
    ("A tax office", "returns", "false"),
    ("A water company", "pipes", "leaking"),
    ("A port", "containers", "wrongly declared"),
    ("A railway", "bridges", "cracked"),
    ("A factory", "welds", "faulty"),
    ("A forest service", "trees", "diseased"),
)
_SEARCHES = (  # Whose search it is, and what it returns.
    ("A library", "books"),
    ("A shop", "products"),
    ("A help desk", "articles"),
    ("A law firm", "cases"),
    ("A cookery site", "recipes"),
    ("A museum", "photographs"),
)
_TAGGERS = (  # What is tagged, and three tags.
    ("news story", ("sport", "money", "health")),
    ("photo", ("beach", "dog", "sunset")),
    ("song", ("piano", "drums", "voice")),
    ("review", ("price", "delivery", "quality")),
)
_SWAPPED = "precision and recall swapped"
_LIFT = "lift not measured against chance"
_CEILING = "the ceiling on recall at k forgotten"
_RECIPROCAL = "reciprocal rank averaged wrongly"
_UNRETURNED = "relevant results never returned left out"
_IDEAL = "nDCG measured against the wrong ideal"
_UNJUDGED = "unjudged taken for irrelevant"
_CELLS = "right cells taken for right records"


def _listed(items: list[int]) -> str:
    return f"{', '.join(map(str, items[:-1]))} and {items[-1]}"


@family(
    "Score a fixed budget",
    reveals=(_SWAPPED, _LIFT, _CEILING),
    hints=(
        "Precision is a share of the checks, and recall of all the positives.",
        "Random checks have a precision equal to the prevalence. Each check finds one at most.",
    ),
)
def score_a_budget(dice: Dice) -> Problem:
    who, things, bad = dice.pick(_BUDGETS)
    total, positives = dice.whole(2000, 6000, 500), dice.whole(120, 300, 10)
    k = dice.whole(40, 90, 10)
    found = dice.whole(12, k - 8)
    precision, recall, prevalence = found / k, found / positives, positives / total
    bases = f"Precision is a share of the {k} checks, and recall of the {positives} positives."
    ratio = "Lift is the list's precision divided by the prevalence."
    asked, answer, working, mistakes = dice.form(
        (
            f"the **precision at {k}**",
            precision,
            f"{bases} So it is {found} / {k}",
            [Mistake("recall instead of precision", recall, bases)],
        ),
        (
            f"the **recall at {k}**",
            recall,
            f"{bases} So it is {found} / {positives}",
            [Mistake("precision instead of recall", precision, bases)],
        ),
        (
            f"the **lift at {k}**",
            precision / prevalence,
            f"{ratio} So it is ({found} / {k}) / ({positives} / {total:,})",
            [
                Mistake("precision instead of lift", precision, ratio),
                Mistake("lift taken for a difference", precision - prevalence, ratio),
                Mistake(
                    "recall divided by the prevalence", recall / prevalence, f"{ratio} {bases}"
                ),
            ],
        ),
        (
            f"the **highest recall at {k}** that any model could reach",
            k / positives,
            f"At best every check finds a positive. So it is {k} / {positives}",
            [
                Mistake(_CEILING, 1, f"Even a perfect model finds only {k} with {k} checks."),
                Mistake("this model's recall", recall, "A perfect model would waste no check."),
            ],
        ),
    )
    return ask_decimal(
        f"{who} has {total:,} {things}, of which {positives} are {bad}. It checks the {k} that a "
        f"model scores highest, and {found} of those are {bad}.\n\nWhat is {asked}?",
        answer,
        f"{working} = {answer:.3f}.",
        *mistakes,
    )


@family(
    "Mean reciprocal rank",
    reveals=(_RECIPROCAL,),
    hints=("Only a query's first relevant result matters.", "A query with none earns 0."),
)
def mrr_from_ranks(dice: Dice) -> Problem:
    who, things = dice.pick(_SEARCHES)
    found = [sorted(dice.shuffled(range(1, 9))[:2]) for _ in range(3)]
    firsts = [ranks[0] for ranks in found]
    earned = sum(1 / rank for rank in firsts)
    cells = dice.shuffled([*map(_listed, found), "none"])
    return ask_decimal(
        f"{who} tests its search for {things} on four queries.\n\n"
        f"{table(('Query', 'Ranks of the relevant results'), *zip('ABCD', cells, strict=True))}"
        "\n\nWhat is the **mean reciprocal rank**?",
        earned / 4,
        "Each query earns one over the rank of its first relevant result, or 0 if it has none: "
        f"({' + '.join(f'1/{rank}' for rank in firsts)} + 0) / 4 = {earned / 4:.3f}.",
        Mistake("failed queries left out", earned / 3, "The query with none earns 0, and counts."),
        Mistake(
            "one over the mean rank",
            1 / fmean(firsts),
            "Take one over each rank first, and then the mean over all four queries.",
        ),
        Mistake(
            "every relevant result credited",
            sum(1 / rank for ranks in found for rank in ranks) / 4,
            "Only the first relevant result of each query earns anything.",
        ),
    )


@family(
    "A query's average precision",
    reveals=(_UNRETURNED,),
    hints=("Find the precision at each relevant result.", "One that is never returned earns 0."),
)
def ap_of_a_query(dice: Dice) -> Problem:
    who, things = dice.pick(_SEARCHES)
    ranks, relevant = sorted(dice.shuffled(range(1, 11))[:3]), dice.whole(4, 7)
    fractions = list(enumerate(ranks, start=1))
    earned = sum(found / rank for found, rank in fractions)
    return ask_decimal(
        f"{who} has {relevant} {things} that are relevant to a query. Its search returns ten "
        f"results, and the relevant ones among them are at ranks {_listed(ranks)}.\n\nWhat is the "
        "query's **average precision**, without interpolation?",
        earned / relevant,
        f"Add the precisions at the relevant results, and share the sum among all {relevant}: "
        f"({' + '.join(f'{found}/{rank}' for found, rank in fractions)}) / {relevant} = "
        f"{earned / relevant:.3f}.",
        Mistake(_UNRETURNED, earned / 3, f"Divide by all {relevant}, returned or not."),
        Mistake(
            "reciprocal ranks instead of precisions",
            sum(1 / rank for rank in ranks) / relevant,
            "The precision at a rank counts every relevant result so far.",
        ),
        Mistake("divided by the results", earned / 10, f"Divide by the relevant {things}."),
    )


def _dcg(grades: list[int]) -> float:
    return sum(grade / log2(rank + 1) for rank, grade in enumerate(grades, start=1))


@family(
    "nDCG by hand",
    reveals=(_IDEAL,),
    hints=("Divide each grade by log2(rank + 1).", "The ideal list may use any of the five."),
)
def ndcg_from_grades(dice: Dice) -> Problem:
    who, things = dice.pick(_SEARCHES)
    grades = [dice.whole(0, 3) for _ in range(5)]
    top, ideal = grades[:3], sorted(grades, reverse=True)
    if not any(top):
        raise Redraw
    earned, answer = _dcg(top), metrics.ndcg(grades, range(5, 0, -1), 3)
    return ask_decimal(
        f"{who} ranks five {things} for a query. From the top down, their grades of relevance are "
        f"{_listed(grades)}. Each earns its grade divided by log2(rank + 1).\n\n"
        "What is the **nDCG at 3**?",
        answer,
        f"The top three earn {top[0]}/1 + {top[1]}/1.585 + {top[2]}/2 = {earned:.3f}. The best "
        f"three would be {_listed(ideal[:3])}, which earn {_dcg(ideal[:3]):.3f}. Dividing gives "
        f"{answer:.3f}.",
        Mistake("DCG not compared with the ideal", earned, "Divide by the best possible DCG."),
        Mistake(
            "the ideal made from the results shown",
            earned / _dcg(sorted(top, reverse=True)),
            "The ideal list takes the best three of all five.",
        ),
        Mistake(
            "the ideal not cut at k", earned / _dcg(ideal), "The ideal has only three places too."
        ),
    )


@family(
    "Bounds from unjudged results",
    reveals=(_UNJUDGED,),
    hints=("An unjudged result may be relevant or not.", "It fills a place either way."),
)
def bounds_on_precision(dice: Dice) -> Problem:
    who, things = dice.pick(_SEARCHES)
    k, relevant, unjudged = dice.pick((25, 40, 50)), dice.whole(5, 12), dice.whole(4, 11)
    doubt = "Nobody knows about the unjudged results: all may be relevant, or none."
    asked, count, opposite = dice.form(
        ("highest", relevant + unjudged, Mistake(_UNJUDGED, relevant / k, doubt)),
        ("lowest", relevant, Mistake("the best case", (relevant + unjudged) / k, doubt)),
    )
    return ask_decimal(
        f"{who} tries a new search. Of the top {k} {things} for a query, {relevant} have been "
        f"judged relevant and {k - relevant - unjudged} not relevant. Nobody has judged the "
        f"rest.\n\nWhat is the **{asked}** that its true precision at {k} could be?",
        count / k,
        f"With {unjudged} unjudged, from {relevant} to {relevant + unjudged} of the results are "
        f"relevant. The {asked} precision is {count} / {k} = {count / k:.3f}.",
        opposite,
        Mistake("unjudged results dropped", relevant / (k - unjudged), doubt),
    )


@family(
    "Score several labels",
    reveals=(_CELLS,),
    hints=("A missing tag and an extra tag are each one wrong cell.", "One spoils its record."),
)
def score_the_tags(dice: Dice) -> Problem:
    thing, tags = dice.pick(_TAGGERS)
    true = [dice.shuffled(tags)[: dice.whole(1, 2)] for _ in range(5)]
    given = [dice.pick((row, dice.shuffled(tags)[: dice.whole(1, 3)])) for row in true]
    errors = [len(set(a) ^ set(b)) for a, b in zip(true, given, strict=True)]
    perfect, right = errors.count(0), 15 - sum(errors)
    asked, answer, working, mistake = dice.form(
        (
            "**exact match**, the share of records that are wholly right",
            perfect / 5,
            f"The records with none make up {perfect} / 5",
            Mistake(_CELLS, right / 15, "One missing or extra tag spoils the whole record."),
        ),
        (
            "**Hamming loss**, the share of yes-or-no decisions that are wrong",
            sum(errors) / 15,
            f"There are 5 × 3 decisions, so the loss is {sum(errors)} / 15",
            Mistake(
                "wrong records taken for wrong cells",
                1 - perfect / 5,
                "Each record has three decisions, one for each tag. Count the wrong ones.",
            ),
        ),
    )
    rows = ((", ".join(sorted(a)), ", ".join(sorted(b))) for a, b in zip(true, given, strict=True))
    return ask_decimal(
        f"A model gives each {thing} any of three tags: {', '.join(tags)}.\n\n"
        f"{table(('True tags', 'Predicted tags'), *rows)}\n\nWhat is the {asked}?",
        answer,
        f"Row by row, the missing and extra tags number {_listed(errors)}. {working} = "
        f"{answer:.3f}.",
        mistake,
    )
