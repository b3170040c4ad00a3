"""Lesson 2: precision and recall."""

from cmlearn.checking import cases
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, Redraw, family, number_problem
from cmlearn.exercises.families.asking import (
    Bug,
    Wrong,
    ask_decimal,
    ask_to_mend,
    ask_which,
    percent,
)
from cmlearn.exercises.families.stories import (
    STORIES,
    as_paragraph,
    as_scores,
    draw_case,
    draw_matrix,
    draw_scores,
)
from cmlearn.exercises.shared import LIBRARY_RATIOS, of_matrix
from cmlearn.metrics import ConfusionMatrix, Ratio, confusion_at

_PRECISION, _RECALL = ConfusionMatrix.precision, ConfusionMatrix.recall
_EITHER_WAY = (_PRECISION, _RECALL), (_RECALL, _PRECISION)
_SWAPPED = "precision and recall swapped"
_BY_ALL = "divided by all records"
_ENOUGH = "one of precision and recall taken as enough"
_ALWAYS_RISES = "precision always rises with the threshold"
_AT_OR_ABOVE = "A record that scores exactly the threshold is flagged."


def _definition(rate: Ratio) -> str:
    return f"{rate.title} is a share of the {rate.among}."


def _worked(rate: Ratio, m: ConfusionMatrix) -> str:
    part, of = m.fraction(rate)
    return f"{part:,} / {of:,} = {rate.of(m):.3f}"


@family(
    "Precision or recall from counts",
    reveals=(_SWAPPED, _BY_ALL),
    hints=("Find the true positives first.", "They are a share of which records?"),
)
def rate_from_counts(dice: Dice) -> Problem:
    story, m, case = draw_case(dice)
    asked, other = dice.form(*_EITHER_WAY)
    definition = _definition(asked)
    return ask_decimal(
        f"{case}\n\nWhat is the {story.model}'s **{asked.name}**?",
        asked.of(m),
        f"{definition} There are {m.fraction(asked).of:,}, and {m.tp:,} of them are true "
        f"positives, so it is {_worked(asked, m)}.",
        Mistake(
            f"{other.name} instead of {asked.name}",
            other.of(m),
            f"You divided by the {m.fraction(other).of:,} {other.among}. {definition}",
        ),
        Mistake(
            _BY_ALL, m.tp / m.total, f"You divided by all {m.total:,} {story.records}. {definition}"
        ),
    )


@family(
    "Whose question is it?",
    reveals=(_SWAPPED, _BY_ALL),
    hints=("Which records is the speaker thinking about?", "Those are the denominator."),
)
def metric_for_a_question(dice: Dice) -> Problem:
    s, accuracy = dice.pick(STORIES), ConfusionMatrix.accuracy
    questions = {
        _PRECISION: (
            f"When it flags {s.one}, how often is it right?",
            f"Each time it flags wrongly, {s.false_alarm}. How far can I trust a flag?",
            f"I follow up every flag. How many in a hundred will really be {s.positive}?",
        ),
        _RECALL: (
            f"If {s.one} is {s.positive}, how likely is it to be caught?",
            f"Each time it overlooks one, {s.miss}. How complete is its catch?",
            f"Show it a hundred {s.positive} {s.records}. How many will it flag?",
        ),
        accuracy: (
            f"Take any {s.record}, {s.positive} or not. How likely is it to be judged rightly?",
        ),
    }
    asked = dice.pick((_PRECISION, _PRECISION, _RECALL, _RECALL, accuracy))
    return ask_which(
        dice,
        f'{s.opening}\n\nA user asks: "{dice.pick(questions[asked])}" Which metric answers that?',
        asked.title,
        f"The question starts from {'all' if asked is accuracy else 'the'} {asked.among}, and asks "
        f"how many of them the {s.model} gets right. That is {asked.name}.",
        *(
            Wrong(
                other.title,
                _BY_ALL if accuracy in (asked, other) else _SWAPPED,
                f"{other.title} answers another question: {other.meaning.lower()}.",
            )
            for other in questions
            if other is not asked
        ),
    )


@family(
    "From an advert to a count",
    reveals=(_SWAPPED, "a total taken for a cell"),
    hints=("Recall gives you the true positives.", "Precision is those divided by all the flags."),
)
def false_alarms_from_an_advert(dice: Dice) -> Problem:
    s, size = dice.pick(STORIES), dice.whole(1, 4)
    # In twentieths, so that every count is whole.
    right, found = dice.shuffled(range(11, 20))[:2]
    tp = right * found * size
    m = ConfusionMatrix(tp=tp, fp=20 * found * size - tp, fn=20 * right * size - tp, tn=0)
    return number_problem(
        f"{s.opening}\n\nIts advert claims a precision of {m.precision:.2f} and a recall of "
        f"{m.recall:.2f}. In a year it meets {m.positives:,} {s.positive} {s.records}. If the "
        f"claim holds, how many **{s.negative}** {s.records} does it flag?",
        m.fp,
        f"It finds {m.recall:.2f} × {m.positives:,} = {tp:,}. Those are {m.precision:.2f} of its "
        f"flags, so it raises {tp:,} / {m.precision:.2f} = {m.flagged:,} flags, and "
        f"{m.flagged:,} - {tp:,} = {m.fp:,} of them are false.",
        Mistake(
            _SWAPPED,
            m.positives * m.precision * (1 / m.recall - 1),
            f"The two have changed places. {_definition(_RECALL)} {_definition(_PRECISION)}",
        ),
        Mistake(
            "precision instead of recall",
            m.positives * (1 - m.precision),
            f"You took a share of the {s.positive} {s.records}. {_definition(_PRECISION)}",
        ),
        Mistake(
            "all flags instead of the wrong ones",
            m.flagged,
            "That is every flag. Take away the true positives.",
        ),
    )


@family(
    "Measured, or 0/0?",
    reveals=("0/0 taken for a measurement", _SWAPPED),
    hints=("Write each metric as a fraction.", "Zero on top is fine. Zero underneath is not."),
)
def nothing_to_divide_by(dice: Dice) -> Problem:
    s, total = dice.pick(STORIES), dice.whole(60, 200, 10)
    some, others = dice.whole(3, 12), dice.whole(3, 12)
    fp, fn = dice.pick(((0, some), (0, some), (some, 0), (some, 0), (some, others), (0, 0)))
    m = ConfusionMatrix(tp=0, fp=fp, fn=fn, tn=total - fp - fn)
    undefined = _PRECISION(m) is None, _RECALL(m) is None
    options = {
        (False, False): "Both were measured",
        (True, False): "Only the recall was measured",
        (False, True): "Only the precision was measured",
        (True, True): "Neither was measured",
    }
    wrong = []
    for said, words in options.items():
        if said == undefined:
            continue
        if said == undefined[::-1]:
            why = _SWAPPED, f"{_definition(_PRECISION)} {_definition(_RECALL)}"
        elif sum(said) < sum(undefined):
            why = "0/0 taken for a measured zero", "A share of no records is undefined, not 0."
        else:
            why = "a measured zero taken for 0/0", "None out of several is a real share: it is 0."
        wrong.append(Wrong(words, *why))
    flags = f"flags {fp}, all of them {s.negative}" if fp else "flags nothing"
    return ask_which(
        dice,
        f"{s.opening}\n\nIn one batch of {total} {s.records}, {fn or 'none'} are {s.positive}. "
        f"The {s.model} {flags}. A program reports precision 0.0 and recall 0.0. "
        "Were those zeros measured, or do they stand in for something undefined?",
        options[undefined],
        f"Precision is 0 / {m.flagged} and recall is 0 / {m.positives}. Only 0 / 0 is undefined, "
        f"so {options[undefined].lower()}.",
        *wrong,
    )


@family(
    "Perfect on one, and on the other?",
    reveals=(_ENOUGH, _BY_ALL),
    hints=("Count its true positives, false alarms and misses.", "Then use the definition."),
)
def perfect_on_one(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    real, few = draw_matrix(dice, s), dice.whole(2, 9)
    boasted, asked = dice.form(*_EITHER_WAY)
    if boasted is _RECALL:
        tn = round(real.negatives * dice.share(0.1, 0.35))
        m = ConfusionMatrix(tp=real.positives, fp=real.negatives - tn, fn=0, tn=tn)
    elif few < real.positives / 2:
        m = ConfusionMatrix(tp=few, fp=0, fn=real.positives - few, tn=real.negatives)
    else:
        raise Redraw
    return ask_decimal(
        f"{s.opening}\n\nOf {m.total:,} {s.records}, {m.positives:,} are {s.positive}. The "
        f"{s.model} flags {m.flagged:,}, and its maker truthfully reports a {boasted.name} of 1. "
        f"What is its **{asked.name}**?",
        asked.of(m),
        f"A {boasted.name} of 1 means that all {m.tp:,} {boasted.among} are true positives. "
        f""
        f"{_definition(asked)} It is {_worked(asked, m)}, so one perfect score proves little.",
        Mistake(_ENOUGH, 1, f"A perfect {boasted.name} says nothing about {asked.name}."),
        Mistake(_BY_ALL, m.tp / m.total, f"You divided by every record. {_definition(asked)}"),
    )


@family(
    "Find the flaw in a boast",
    reveals=(_ENOUGH, _BY_ALL),
    hints=("Which kind of error does the quoted metric see?", "Work out the other one yourself."),
)
def flaw_in_a_boast(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    m, (quoted, needed) = draw_matrix(dice, s), dice.form(*_EITHER_WAY)
    if quoted.of(m) < 0.7 or abs(m.precision - m.recall) < 0.05:
        raise Redraw
    errors, among = m.fraction(needed).of - m.tp, m.fraction(needed).of
    claim = f"it misses {{}} of the {s.positive} {s.records}"
    if needed is _PRECISION:
        claim = "{} of its flags are false alarms"
    right, boast = percent(1 - needed.of(m)), percent(1 - quoted.of(m))
    return ask_which(
        dice,
        f'{s.opening}\n\n{as_paragraph(dice, s, m)}\n\nThe seller says: "Its {quoted.name} is '
        f'{percent(quoted.of(m))}, so {claim.format(boast)}." What should that last figure be?',
        right,
        f"That figure depends on {needed.name}, not {quoted.name}. Of the {among:,} "
        f"{needed.among}, {errors:,} are errors, which is {right}.",
        Wrong(boast, _ENOUGH, f"{quoted.title} does not see that kind of error at all."),
        Wrong(
            percent(errors / m.total),
            _BY_ALL,
            f"That is a share of all the {s.records}. The claim is about the {needed.among}.",
        ),
        Wrong(
            percent(needed.of(m)),
            "the right answers counted",
            f"That is the {needed.name} itself. The errors are the rest.",
        ),
    )


@family(
    "Precision or recall at a threshold",
    reveals=("`>` instead of `>=`", _SWAPPED),
    hints=("Mark the records that the threshold flags.", _AT_OR_ABOVE),
)
def rate_at_a_threshold(dice: Dice) -> Problem:
    s, (labels, scores) = dice.pick(STORIES), draw_scores(dice, 9)
    (asked, other), last = dice.form(*_EITHER_WAY), dice.whole(2, 6)
    m, above = (confusion_at(labels, scores, scores[place]) for place in (last, last - 1))
    return ask_decimal(
        f"{as_scores(s, labels, scores)}\n\nWhat is its **{asked.name}** at a threshold of "
        f"{scores[last]:.2f}?",
        asked.of(m),
        f"It flags the {m.flagged} {s.records} that score {scores[last]:.2f} or more: TP {m.tp} "
        f"and FP {m.fp}, which leaves FN {m.fn}. {asked.title} is {_worked(asked, m)}.",
        Mistake("`>` instead of `>=`", asked.of(above), _AT_OR_ABOVE),
        Mistake(f"{other.name} instead of {asked.name}", other.of(m), _definition(asked)),
    )


@family(
    "Raise the threshold",
    reveals=(_ALWAYS_RISES, "the threshold's direction reversed"),
    hints=("Count the flags and the true positives at each threshold.", _AT_OR_ABOVE),
)
def raise_the_threshold(dice: Dice) -> Problem:
    s, (labels, scores) = dice.pick(STORIES), draw_scores(dice, 8)
    high, low = scores[dice.whole(1, 3)], scores[dice.whole(4, 6)]
    before, after = (confusion_at(labels, scores, each) for each in (low, high))
    way, other_way = dice.pick((("falls", "rises"), ("falls", "rises"), ("rises", "falls")))
    change = (after.precision - before.precision) * (1 if way == "rises" else -1)
    if change <= 0 or not 0 < after.tp < before.tp:
        raise Redraw
    fewer = "A higher threshold flags fewer records, so recall cannot rise."
    return ask_which(
        dice,
        f"{as_scores(s, labels, scores)}\n\nThe threshold goes from {low:.2f} to {high:.2f}. "
        f"What happens on these {s.records}?",
        f"Precision {way}, and recall falls",
        f"Precision goes from {_worked(_PRECISION, before)} to {_worked(_PRECISION, after)}. "
        f"Recall goes from {_worked(_RECALL, before)} to {_worked(_RECALL, after)}.",
        Wrong(
            f"Precision {other_way}, and recall falls",
            _ALWAYS_RISES if way == "falls" else "precision miscounted",
            "Precision can go either way. Work it out at both thresholds.",
        ),
        *(
            Wrong(
                f"Precision {each}, and recall rises", "the threshold's direction reversed", fewer
            )
            for each in (way, other_way)
        ),
    )


@family(
    "The most precise threshold",
    reveals=(_ALWAYS_RISES,),
    hints=("Work out the precision at each of them.", _AT_OR_ABOVE),
)
def most_precise_threshold(dice: Dice) -> Problem:
    s, (labels, scores) = dice.pick(STORIES), draw_scores(dice, 9)
    at = {f"{each:.2f}": confusion_at(labels, scores, each) for each in scores[1::2]}
    best, second, *_ = ranked = sorted(at, key=lambda each: -at[each].precision)
    if at[best].precision == at[second].precision or (best == max(at) and dice.whole(0, 2)):
        raise Redraw
    worked = "; ".join(f"at {each}, {_worked(_PRECISION, m)}" for each, m in at.items())
    return ask_which(
        dice,
        f"{as_scores(s, labels, scores)}\n\nWhich of these thresholds gives the highest "
        f"**precision** on these {s.records}?",
        best,
        f"The precisions are: {worked}. The highest is at {best}.",
        *(
            Wrong(
                each,
                _ALWAYS_RISES if each == max(at) else "precision miscounted",
                f"There the precision is {_worked(_PRECISION, at[each])}, and another does better.",
            )
            for each in ranked[1:]
        ),
    )


_BOTH_RATES = FindTheBug(
    "precision_and_recall",
    (),
    prompt="It takes NumPy arrays of 0s and 1s, and should return precision and then recall, with "
    "0.0 for any 0/0.",
    reference=of_matrix(lambda m: (_PRECISION.of(m, 0), _RECALL.of(m, 0))),
    cases=cases.predictions,
    off_limits=LIBRARY_RATIOS,
)
_DIVIDING = (
    """
    def precision_and_recall(y_true, y_pred):
        tp = np.sum((y_true == 1) & (y_pred == 1))
        flagged = np.sum(y_pred == 1)
        positives = np.sum(y_true == 1)
        precision = tp / flagged if flagged else 0.0
        recall = tp / positives if positives else 0.0
        return precision, recall
    """,
    """
    def precision_and_recall(y_true, y_pred):
        tp = np.sum((y_true == 1) & (y_pred == 1))
        fp = np.sum((y_true == 0) & (y_pred == 1))
        fn = np.sum((y_true == 1) & (y_pred == 0))
        if tp == 0:
            return 0.0, 0.0
        return tp / (tp + fp), tp / (tp + fn)
    """,
)
_PERFECT, _CONVENTION = "0/0 taken for a perfect score", "By convention, 0/0 is reported as 0.0."
_DIVIDING_BUGS = (
    Bug(_SWAPPED, "tp / (tp + fp)", "tp / (tp + fn)", _definition(_PRECISION)),
    Bug(_SWAPPED, "flagged = np.sum(y_pred", "flagged = np.sum(y_true", _definition(_PRECISION)),
    Bug(_BY_ALL, "tp / positives", "tp / len(y_true)", _definition(_RECALL)),
    Bug(_BY_ALL, "tp / (tp + fn)", "tp / len(y_true)", _definition(_RECALL)),
    Bug(_PERFECT, "if flagged else 0.0", "if flagged else 1.0", _CONVENTION),
    Bug(_PERFECT, "return 0.0, 0.0", "return 1.0, 0.0", _CONVENTION),
    Bug("missing brackets", "tp / (tp + fn)", "tp / tp + fn", "Python divides before it adds."),
)


@family(
    "Mend precision and recall",
    reveals=(_SWAPPED, _BY_ALL, "0/0 taken for a measurement"),
    hints=("Say in words what each denominator counts.", "Try a model that flags nothing."),
)
def precision_and_recall(dice: Dice) -> Problem:
    return ask_to_mend(dice, _BOTH_RATES, _DIVIDING, _DIVIDING_BUGS)
