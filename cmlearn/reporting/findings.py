"""What the numbers mean for these records, in plain words. Each finding names its lesson."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.costs import policy, price
from cmlearn.figures.readouts import METRIC_NAMES
from cmlearn.metrics import ConfusionMatrix, MulticlassMatrix, wilson_interval
from cmlearn.reporting.estimates import Estimate, share
from cmlearn.reporting.evaluation import TwoClasses
from cmlearn.syllabus import LESSONS

WIDE_INTERVAL = 0.1
NOTABLE_SAVING = 0.02


class Finding(NamedTuple):
    tone: Literal["bad", "good", "plain"]
    headline: str
    detail: str
    lesson: str

    @property
    def reference(self) -> str:
        lesson = next(lesson for lesson in LESSONS if lesson.name == self.lesson)
        return f"Lesson {lesson.number}, {lesson.title}"


def on_accuracy(accuracy: Estimate, commonest: object) -> Finding:
    value, interval, baseline = accuracy
    assert value is not None and interval is not None and baseline is not None
    rival = f"always answering “{commonest}” gets {percent(baseline)}"
    stated = f"Accuracy is {percent(value)}"
    if value <= baseline:
        detail = f"{stated}, but {rival}. Judge this model by the mistakes that matter to you."
        return Finding("bad", "Accuracy does not beat the baseline.", detail, "06-imbalance")
    if interval.low <= baseline:
        detail = f"{stated}, and {rival}. On this many records the gap could be luck."
        return Finding(
            "bad", "Accuracy is not clearly above the baseline.", detail, "10-uncertainty"
        )
    return Finding(
        "good", "Accuracy beats the baseline.", f"{stated}, where {rival}.", "01-confusion-matrix"
    )


def on_mistakes(m: ConfusionMatrix) -> Iterator[Finding]:
    lesson = "02-precision-recall"
    if not (m.positives and m.negatives):
        absent = "negative" if m.positives else "positive"
        detail = "These records cannot show how the model treats that class."
        yield Finding("bad", f"No record is actually {absent}.", detail, lesson)
    elif not m.flagged:
        detail = f"It misses {plural(m.positives, 'positive')}, and precision is undefined (0/0)."
        yield Finding("bad", "The model flags nothing.", detail, lesson)
    else:
        yield Finding(
            "bad" if m.recall < 0.5 else "plain",
            f"It finds {percent(m.recall)} of the positives, "
            f"and {percent(m.precision)} of its flags are right.",
            f"That is {plural(m.fn, 'miss', 'misses')} among {plural(m.positives, 'positive')}, "
            f"and {plural(m.fp, 'false alarm')} among {plural(m.flagged, 'flag')}.",
            lesson,
        )
        if m.precision < 0.5 and m.fpr < m.recall / 2:
            detail = (
                f"Only {percent(m.fpr)} of the negatives are flagged, but they far outnumber the "
                f"positives, which make up {percent(m.prevalence)} of the records."
            )
            yield Finding("bad", "Most flags are false alarms.", detail, "03-specificity")


def on_sample_size(m: ConfusionMatrix) -> Iterator[Finding]:
    size, name, noun = min(
        (m.positives, "recall", "positive"), (m.negatives, "specificity", "negative")
    )
    interval = share(m, name).interval
    if interval and interval.high - interval.low > WIDE_INTERVAL:
        detail = (
            f"With {plural(size, noun)}, the true {name} could be anywhere from "
            f"{percent(interval.low)} to {percent(interval.high)}."
        )
        yield Finding("plain", "Another test set could say otherwise.", detail, "10-uncertainty")


def on_costs(evaluation: TwoClasses) -> Iterator[Finding]:
    if not (costs := evaluation.costs):
        return
    cost, (baseline, name) = costs.of(evaluation.matrix), evaluation.cost_baseline
    detail = f"Mistakes cost {price(cost)} a record, against {price(baseline)} if you {name}."
    if cost < baseline:
        yield Finding("good", "The model saves cost.", detail, "07-costs")
    else:
        yield Finding("bad", "The model saves nothing as it is used here.", detail, "07-costs")
    if (best := evaluation.cheapest) and costs.of(best.matrix) < (1 - NOTABLE_SAVING) * cost:
        detail = (
            f"On these records {policy(best.threshold)} costs {price(costs.of(best.matrix))}. "
            "It was picked to suit them, so confirm it on other records before you rely on it."
        )
        yield Finding("plain", "Another threshold is cheaper.", detail, "07-costs")


def on_groups(groups: Mapping[object, ConfusionMatrix]) -> Iterator[Finding]:
    gaps = [gap for rate in ("fnr", "fpr") if (gap := _clear_gap(groups, rate))]
    if gaps:
        yield Finding(
            "bad", "Its mistakes fall unevenly on the groups.", " ".join(gaps), "12-audit"
        )
    elif len(groups) > 1:
        detail = "Their intervals overlap. In small groups, that can hide a real difference."
        yield Finding("plain", "No group's error rates clearly differ.", detail, "12-audit")


def _clear_gap(groups: Mapping[object, ConfusionMatrix], rate: str) -> str:
    # Among many groups two would differ by luck, so the intervals widen with their number.
    confidence = 1 - 0.05 / max(len(groups) - 1, 1)
    intervals = {
        name: wilson_interval(*m.fraction(rate), confidence)
        for name, m in groups.items()
        if m.value(rate) is not None
    }
    if not intervals:
        return ""
    worst = max(intervals, key=lambda name: intervals[name].low)
    best = min(intervals, key=lambda name: intervals[name].high)
    if intervals[worst].low <= intervals[best].high:
        return ""
    return (
        f"The {METRIC_NAMES[rate].lower()} is {percent(groups[worst].value(rate))} for “{worst}” "
        f"and {percent(groups[best].value(rate))} for “{best}”."
    )


def on_classes(m: MulticlassMatrix) -> Iterator[Finding]:
    lesson = "09-multiclass"
    classes = [m.one_vs_rest(label) for label in m.labels]
    weakest = min((each for each in classes if each.positives), key=lambda each: each.recall)
    if weakest.fn:
        detail = (
            f"It finds {count(weakest.tp)} of its {plural(weakest.positives, 'record')} "
            f"({percent(weakest.recall)}), where overall accuracy is {percent(m.accuracy)}."
        )
        tone: Literal["bad", "plain"] = "bad" if weakest.recall < m.accuracy - 0.2 else "plain"
        yield Finding(tone, f"The model does worst on “{weakest.pos_label}”.", detail, lesson)
    for actual, predicted, records in m.top_confusions(1):
        detail = f"That is {count(records)} of {plural(m.total - sum(m.hits), 'mistake')}."
        yield Finding(
            "plain",
            f"Its commonest mistake is to take “{actual}” for “{predicted}”.",
            detail,
            lesson,
        )
    if unused := [each.pos_label for each in classes if not each.flagged]:
        headline = f"It never predicts {plural(len(unused), 'class', 'classes')}."
        yield Finding("bad", headline, f"The first is “{unused[0]}”.", lesson)
    if invented := [each.pos_label for each in classes if not each.positives]:
        headline = f"It predicts {plural(len(invented), 'class', 'classes')} that no record has."
        yield Finding("bad", headline, f"Check the spelling of “{invented[0]}”.", lesson)
