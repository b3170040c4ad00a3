"""What the numbers mean for these records, in plain words. Each finding names its lesson."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from cmlearn.drawing.words import count, decimal, percent, plural
from cmlearn.figures.calibration import BINS, readable_curve
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.costs import policy
from cmlearn.metrics import ConfusionMatrix, Label, Matrix, Metric, MulticlassMatrix, share_interval
from cmlearn.reporting.estimates import Estimate, places, share, why_withheld
from cmlearn.reporting.evaluation import Evaluation, Scored, TwoClasses
from cmlearn.syllabus import LESSONS

Tone = Literal["bad", "good", "plain"]

WIDE_INTERVAL = 0.1
NOTABLE_SAVING = 0.02
NOTABLE_GAP = 0.05  # Between a bin's mean score and its share of positives.
FLATTERING_GAP = 0.3  # Between ROC AUC and average precision.


class Finding(NamedTuple):
    tone: Tone
    headline: str
    detail: str
    lesson: str

    @property
    def text(self) -> str:
        return f"{self.headline} {self.detail}"

    @property
    def reference(self) -> str:
        lesson = next(lesson for lesson in LESSONS if lesson.name == self.lesson)
        return f"Lesson {lesson.number}, {lesson.title}"


def find(evaluation: Evaluation, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    if isinstance(evaluation, MulticlassMatrix):
        yield _on_accuracy(evaluation, estimates["accuracy"], evaluation.labels)
        yield from _on_classes(evaluation)
        yield from _on_withheld(evaluation, estimates)
        return
    yield _on_accuracy(evaluation.matrix, estimates["accuracy"], CLASS_NAMES)
    yield from _on_mistakes(evaluation.matrix)
    yield from _on_scores(evaluation, estimates)
    yield from _on_costs(evaluation, estimates)
    yield from _on_groups(evaluation.groups)
    yield from _on_sample_size(evaluation.matrix)
    yield from _on_withheld(evaluation.matrix, estimates)


def _percents(*shares: float | None) -> list[str]:
    """Shares that are compared, with the digits that tell them apart."""
    written = list(map(percent, shares))
    if len(set(written)) == len(set(shares)):
        return written
    return [decimal(100 * (each or 0), places(*shares) - 2) + "%" for each in shares]


def _on_withheld(m: Matrix, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    if reason := why_withheld(m):
        titles = [e.title for e in estimates.values() if e.is_withheld]
        detail = f"That goes for: {', '.join(titles)}. {reason}"
        yield Finding("plain", "Some intervals are withheld.", detail, "10-uncertainty")


def _on_accuracy(m: Matrix, accuracy: Estimate, classes: Sequence[Label]) -> Finding:
    value, interval, baseline = accuracy.value, accuracy.interval, accuracy.baseline
    assert value is not None and interval is not None and baseline is not None
    commonest = classes[m.actual_totals.index(max(m.actual_totals))]
    ours, theirs = _percents(value, baseline)
    stated, rival = f"Accuracy is {ours}", f"always answering “{commonest}” gets {theirs}"
    if value <= baseline:
        detail = f"{stated}, but {rival}. Judge this model by the mistakes that matter to you."
        return Finding("bad", "Accuracy does not beat the baseline.", detail, "06-imbalance")
    if interval.low <= baseline:
        headline = "Accuracy is not clearly above the baseline."
        detail = f"{stated}, and {rival}. On this many records the gap could be luck."
        return Finding("bad", headline, detail, "10-uncertainty")
    detail = f"{stated}, where {rival}."
    return Finding("good", "Accuracy beats the baseline.", detail, "01-confusion-matrix")


def _on_mistakes(m: ConfusionMatrix) -> Iterator[Finding]:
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


def _on_sample_size(m: ConfusionMatrix) -> Iterator[Finding]:
    size, noun, rate = m.positives, "positive", ConfusionMatrix.recall
    if m.negatives < m.positives:
        size, noun, rate = m.negatives, "negative", ConfusionMatrix.specificity
    interval = share(m, rate).interval
    if interval and interval.high - interval.low > WIDE_INTERVAL:
        span = " to ".join(map(percent, interval))
        detail = f"With {plural(size, noun)}, the true {rate.name} could be anywhere from {span}."
        yield Finding("plain", "Another test set could say otherwise.", detail, "10-uncertainty")


def _on_scores(evaluation: TwoClasses, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    if not (scored := evaluation.scored):
        return
    yield from _on_ranking(estimates["roc_auc"], estimates["average_precision"])
    if len(scored.counts.thresholds) == 2:
        detail = "They look like predicted labels. A real ROC curve needs the scores behind them."
        yield Finding("bad", "The scores take only two values.", detail, "05-roc")
    elif scored.are_probabilities:
        yield _on_calibration(scored)
    else:
        detail = f"{scored.strays or 'Some lie outside 0 to 1.'} Calibration is left out."
        if evaluation.threshold is not None and not evaluation.threshold_was_given:
            detail += (
                f" The counts are for {policy(evaluation.threshold)}, which flags about as many "
                "records as are positive. Set your own if you have one."
            )
        tone: Tone = "bad" if scored.strays else "plain"
        yield Finding(tone, "The scores are not probabilities.", detail, "08-calibration")


def _on_ranking(auc: Estimate, precision: Estimate) -> Iterator[Finding]:
    assert auc.value is not None and precision.value is not None
    stated = f"A positive outscores a negative in {percent(auc.value)} of pairs (ROC AUC)"
    if not auc.interval:
        detail = f"{stated}, where guessing gets 50%."
        yield Finding("plain", "These are too few records to judge the scores.", detail, "05-roc")
    elif auc.interval.high < 0.5:
        detail = f"{stated}. Check which class is positive, and that a high score stands for it."
        yield Finding("bad", "The scores point the wrong way.", detail, "05-roc")
    elif auc.interval.low <= 0.5:
        detail = f"{stated}, which these records cannot tell from the 50% of guessing."
        yield Finding("bad", "The scores may be no better than guessing.", detail, "05-roc")
    elif auc.value == 1:
        detail = "Check that the model never saw these records, and that no input gives the answer."
        yield Finding("plain", "The scores part the classes perfectly.", detail, "12-audit")
    else:
        detail = f"{stated}, where guessing gets 50%."
        yield Finding("good", "The scores rank better than guessing.", detail, "05-roc")
        if auc.value > 0.8 and auc.value - precision.value > FLATTERING_GAP:
            detail = (
                f"It is {decimal(auc.value)}, but average precision is {decimal(precision.value)}: "
                f"only {percent(precision.baseline)} of the records are positive."
            )
            yield Finding("bad", "ROC AUC flatters this model.", detail, "06-imbalance")


def _on_calibration(scored: Scored) -> Finding:
    curve = readable_curve(*scored.records)
    sizes, misses, lesson = curve.counts.tolist(), [], "08-calibration"
    for size, score, seen in zip(sizes, curve.prob_pred, curve.prob_true, strict=True):
        # One of ten bins would often stray by luck, so each gets a tenth of the usual leeway.
        low, high = share_interval(round(seen * size), size, 1 - 0.05 / BINS)
        gap, notable = abs(score - seen), min(NOTABLE_GAP, max(score, seen) / 2)
        if not low <= score <= high and gap > notable:
            misses.append((size * gap, size, score, seen))
    if not misses:
        detail = "In no band of scores does the share of positives clearly differ from the score."
        return Finding("plain", "Nothing shows the probabilities to be off.", detail, lesson)
    _, size, score, seen = max(misses)
    promised, found = _percents(score, seen)
    detail = f"Of {plural(size, 'record')} scored about {promised}, {found} are positive."
    return Finding("bad", "The scores cannot be taken at face value.", detail, lesson)


def _on_costs(evaluation: TwoClasses, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    if not (costs := evaluation.costs):
        return
    cost, (baseline, name) = costs.of(evaluation.matrix), evaluation.cost_baseline
    price, interval = estimates["cost"].written, estimates["cost"].interval
    detail = f"Mistakes cost {price(cost)} a record, against {price(baseline)} if you {name}."
    if cost >= baseline:
        yield Finding("bad", "The model saves nothing as it is used here.", detail, "07-costs")
    elif interval and interval.high < baseline:
        yield Finding("good", "The model saves cost.", detail, "07-costs")
    else:
        detail += " Another test set could say otherwise."
        yield Finding("plain", "The model saves cost on these records.", detail, "07-costs")
    if (best := evaluation.cheapest) and costs.of(best.matrix) < (1 - NOTABLE_SAVING) * cost:
        lowest = decimal(costs.of(best.matrix), places(cost, costs.of(best.matrix)))
        detail = (
            f"On these records {policy(best.threshold)} costs {lowest}. "
            "It was picked to suit them, so confirm it on other records before you rely on it."
        )
        yield Finding("plain", "Another threshold is cheaper.", detail, "07-costs")


def _on_groups(groups: Mapping[Label, ConfusionMatrix]) -> Iterator[Finding]:
    def compared(rate: Metric, names: Sequence[Label]) -> str:
        high, low = _percents(*(rate(groups[name]) for name in names))
        return f"{high} for “{names[0]}” and {low} for “{names[1]}”"

    if len(groups) < 2:
        return
    lesson, luck = "12-audit", "In small groups, a real difference can go unseen."
    parity = "Equal selection rates are called demographic parity."
    if pair := _clearly_apart(groups, ConfusionMatrix.flagged_share):
        flagged = compared(ConfusionMatrix.flagged_share, pair)
        positive = f"The share that is positive is {compared(ConfusionMatrix.prevalence, pair)}."
        detail = f"The selection rate, the share flagged, is {flagged}. {positive} {parity}"
        yield Finding("bad", "It flags some groups more often than others.", detail, lesson)
    else:
        headline = "No group's selection rate clearly differs."
        yield Finding("plain", headline, f"{parity} {luck}", lesson)
    odds = "Equal rates of both mistakes are called equalised odds."
    gaps = [
        f"The {rate.title.lower()} is {compared(rate, pair)}."
        for rate in (ConfusionMatrix.fnr, ConfusionMatrix.fpr)
        if (pair := _clearly_apart(groups, rate))
    ]
    if gaps:
        headline = "Its mistakes fall unevenly on the groups."
        yield Finding("bad", headline, " ".join([*gaps, odds]), lesson)
    else:
        yield Finding("plain", "No group's error rates clearly differ.", f"{odds} {luck}", lesson)


def _clearly_apart(groups: Mapping[Label, ConfusionMatrix], rate: Metric) -> list[Label]:
    """The groups with the highest and the lowest rate, unless their intervals overlap."""
    # Among many groups two would differ by luck, so the intervals widen with their number.
    confidence = 1 - 0.05 / (len(groups) - 1)
    intervals = {
        name: share_interval(*m.fraction(rate), confidence)
        for name, m in groups.items()
        if rate(m) is not None
    }
    if not intervals:
        return []
    high = max(intervals, key=lambda name: intervals[name].low)
    low = min(intervals, key=lambda name: intervals[name].high)
    return [high, low] if intervals[high].low > intervals[low].high else []


def _on_classes(m: MulticlassMatrix) -> Iterator[Finding]:
    lesson = "09-multiclass"
    classes = [m.one_vs_rest(label) for label in m.labels]
    weakest = min((each for each in classes if each.positives), key=lambda each: each.recall)
    if weakest.fn:
        detail = (
            f"It finds {count(weakest.tp)} of its {plural(weakest.positives, 'record')} "
            f"({percent(weakest.recall)}), where overall accuracy is {percent(m.accuracy)}."
        )
        tone: Tone = "bad" if weakest.recall < m.accuracy - 0.2 else "plain"
        yield Finding(tone, f"The model does worst on “{weakest.pos_label}”.", detail, lesson)
    for actual, predicted, records in m.top_confusions(1):
        headline = f"Its commonest mistake is to take “{actual}” for “{predicted}”."
        detail = f"That is {count(records)} of {plural(m.total - sum(m.hits), 'mistake')}."
        yield Finding("plain", headline, detail, lesson)
    if unused := [each.pos_label for each in classes if not each.flagged]:
        headline = f"It never predicts {plural(len(unused), 'class', 'classes')}."
        yield Finding("bad", headline, f"The first is “{unused[0]}”.", lesson)
    if invented := [each.pos_label for each in classes if not each.positives]:
        headline = f"It predicts {plural(len(invented), 'class', 'classes')} that no record has."
        yield Finding("bad", headline, f"Check the spelling of “{invented[0]}”.", lesson)
