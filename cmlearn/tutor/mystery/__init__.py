"""An audit with no guide: a brief, a supplier's claim, data, and at most one planted fault."""

import random
from contextlib import suppress
from copy import deepcopy
from numbers import Integral
from textwrap import dedent
from typing import NamedTuple

from cmlearn.checking.problems import Dice, Redraw
from cmlearn.metrics import confusion_at
from cmlearn.tutor.mystery.dossier import (
    FLATTERING,
    GROUP_RECALL,
    Dossier,
    Terms,
    draw_dossier,
    draw_terms,
)
from cmlearn.tutor.mystery.faults import FAULTS, PLAIN, QUIET, investigation, run

FINDINGS = {name: fault.meaning for name, fault in FAULTS.items()} | {"none": "The claim stands"}
DECISIONS = {
    "accept": "Sound evidence shows that it meets every need",
    "reject": "Sound evidence shows that it fails a need",
    "retest": "The evidence cannot settle it",
}
_DRAWS = 5_000


class Need(NamedTuple):
    name: str
    least: float
    low: float
    high: float

    @property
    def met(self) -> str:
        return "yes" if self.low > self.least else "no" if self.high < self.least else "unknown"


class Debrief(NamedTuple):
    finding_is_right: bool
    decision_is_right: bool
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


class Mystery(Dossier):
    """A case to audit. Show it to read the brief, and call `commit` when you have decided."""

    def __init__(self, seed: int) -> None:
        dice = Dice(f"mystery {seed}", "")
        self.seed, self._terms = seed, draw_terms(dice)
        self._planted = dice.pick([*FINDINGS, "none"])
        self._dossier = _fair_dossier(self._terms, self._planted, dice)
        self._debrief: Debrief | None = None
        # The learner may change these arrays; the debrief must not change with them.
        super().__init__(**vars(deepcopy(self._dossier)))

    def commit(self, finding: str, decision: str) -> Debrief:
        """Say what is wrong and what to do, and get the debrief. Your first answer stands."""
        finding = _one_of(FINDINGS, finding, "finding")
        decision = _one_of(DECISIONS, decision, "decision")
        if self._debrief:
            text = f"*Your first answer stands.*\n\n{self._debrief.text}"
            return self._debrief._replace(text=text)
        self._debrief = _debrief(self, finding, decision)
        return self._debrief

    def __repr__(self) -> str:
        return _brief(self.seed, self._terms)

    def _repr_markdown_(self) -> str:
        return repr(self)


def mystery(seed: int | None = None) -> Mystery:
    """A made-up case to audit on your own. The same seed gives the same case.

    >>> case = mystery(seed=1)
    >>> case.commit(finding="none", decision="retest").decision_is_right
    False
    """
    if seed is None:
        return Mystery(random.SystemRandom().randrange(1_000_000))
    if not isinstance(seed, Integral):
        raise TypeError(f"The seed is a whole number, as in cm.mystery(seed=7), not {seed!r}.")
    return Mystery(int(seed))


def _one_of(choices: dict[str, str], given: object, what: str) -> str:
    choice = " ".join(str(given).lower().replace("_", " ").split())
    if choice not in choices:
        listed = ", ".join(f'"{each}"' for each in choices)
        raise ValueError(f"{given!r} is not a {what}. Choose one of {listed}.")
    return choice


def _fair_dossier(terms: Terms, planted: str, dice: Dice) -> Dossier:
    for _ in range(_DRAWS):
        with suppress(Redraw):
            dossier = draw_dossier(terms, planted, dice)
            if _has_one_finding(dossier, planted) and _has_one_decision(terms, dossier, planted):
                return dossier
    raise RuntimeError("This seed gives no fair case. Try another.")


def _has_one_finding(dossier: Dossier, planted: str) -> bool:
    """The planted fault is plain to see, and chance has not mimicked another."""
    if dossier.validation.scores.max() < 0.5:
        return False
    alarms = ((name, fault.alarm(run(fault.code, dossier))) for name, fault in FAULTS.items())
    return all(alarm > PLAIN if name == planted else alarm < QUIET for name, alarm in alarms)


def _has_one_decision(terms: Terms, dossier: Dossier, planted: str) -> bool:
    """No need is a close call, and a fault that flatters does so visibly."""
    needs = _needs(terms, dossier, planted)
    if planted in FLATTERING and needs[0].high > terms.claimed_recall + 0.04:
        return False
    if planted == "too few positives":
        return needs[0].low < needs[0].least - 0.03 and _decision(needs) == "retest"
    fails = any(need.high < need.least - 0.03 for need in needs)
    passes = all(need.low > need.least + 0.02 for need in needs)
    if planted == "shifted prevalence" and terms.needs_probabilities:
        return fails  # Its scores are off too, so its flags alone must settle the matter.
    return fails or (passes and planted != "failing group")


def _needs(terms: Terms, dossier: Dossier, planted: str) -> list[Need]:
    found = run(investigation(planted), dossier)
    return [
        Need("Recall", terms.needed_recall, *found.recall),
        Need("Precision", terms.needed_precision, *found.precision),
        Need(f"Recall, worst {terms.grouping}", GROUP_RECALL, *found.weakest),
    ]


def _decision(needs: list[Need]) -> str:
    met = {need.met for need in needs}
    return "reject" if "no" in met else "retest" if "unknown" in met else "accept"


def _listed(choices: dict[str, str]) -> str:
    return "\n".join(f'- `"{name}"`: {meaning}.' for name, meaning in choices.items())


def _brief(seed: int, terms: Terms) -> str:
    story = terms.story
    use = (
        "Our staff also read each score as a chance, so the scores must be calibrated."
        if terms.needs_probabilities
        else "We use only the flags; nobody sees the scores."
    )
    return f"""\
### Case {seed}: the {story.model}

{story.opening} Should your client buy it? *The people and the data are made up.*

> **The client.** After a false alarm, {story.false_alarm}. After a miss, {story.miss}, which \
costs {terms.fn_cost} times as much. On our own {story.records} we need a recall of at least \
{terms.needed_recall:.0%} and a precision of at least {terms.needed_precision:.0%}. Recall must \
also reach {GROUP_RECALL:.0%} for every {terms.grouping}. {use}

> **The supplier.** We chose the cheapest threshold on our validation set. Then, on a test set of \
{terms.size:,} new {story.records}, recall was above {terms.claimed_recall:.0%} and precision \
above {terms.claimed_precision:.0%}. The scores are probabilities, it works for every \
{terms.grouping}, and it will do as well for you.

**What you have**, after `case = cm.mystery(seed={seed})`:

- `case.validation` and `case.test`: the supplier's two sets.
- `case.expert`: a random half of the test set, labelled afresh by an expert whom you trust.
- `case.training_ids`: the ids of the {story.records} that the model was trained on.
- `case.survey`: the true labels of a random sample of the client's own {story.records}.
- `case.threshold`: a score at or above it is flagged.
- `case.fn_cost`: the cost of a miss, if a false alarm costs 1.

`validation`, `test` and `expert` each hold the arrays `ids`, `y_true` (1 for {story.positive}), \
`scores` and `groups` (the {terms.grouping}). Take some rows as in \
`case.test[case.test.scores > 0.5]`. Besides the library, `np.isin` and `np.unique` may help.

**Your finding.** At most one thing is wrong. Name the cause, not a symptom.

{_listed(FINDINGS)}

**Your decision** is about the model as it is, not about the supplier. Go by 95% intervals.

{_listed(DECISIONS)}

You get one answer: `case.commit(finding="...", decision="...")`."""


def _debrief(case: Mystery, finding: str, decision: str) -> Debrief:
    terms, dossier, planted = case._terms, case._dossier, case._planted
    needs = _needs(terms, dossier, planted)
    rows = [f"| {n.name} | {n.least:.0%} | {n.low:.0%} to {n.high:.0%} | {n.met} |" for n in needs]
    right = _decision(needs)
    if terms.needs_probabilities:
        is_off = planted in ("miscalibration", "shifted prevalence")
        met = "no" if is_off else "unknown" if right == "retest" else "yes"
        rows.append(f"| Calibrated scores | | | {met} |")
        right = "reject" if is_off else right

    def reading(name: str) -> str:
        return FAULTS[name].reading.format_map(vars(run(FAULTS[name].code, dossier)))

    def verdict(what: str, given: str, wanted: str) -> str:
        if given == wanted:
            return f"**Your {what} is right: {wanted}.**"
        return f"**The right {what} is “{wanted}”; you said “{given}”.**"

    parts = [f"### Debrief of case {case.seed}", verdict("finding", finding, planted)]
    if planted in FAULTS:
        parts.append(f"{FAULTS[planted].cause} {reading(planted)}")
    else:
        parts.append("Nothing was planted, and every check comes out clean.")
        parts.append("\n".join(f"- {reading(name)}" for name in FAULTS))
    if planted in FAULTS and finding in FAULTS and finding != planted:
        parts.append(f"The check for “{finding}” finds nothing amiss. {reading(finding)}")
        if finding == "miscalibration" and planted in (*FLATTERING, "shifted prevalence"):
            parts.append("If the scores look off on other records, that is a symptom.")

    m = confusion_at(dossier.test.y_true, dossier.test.scores, dossier.threshold)
    code = investigation(planted)
    if planted == "none" and finding != "none":
        code = f"{dedent(FAULTS[finding].code).lstrip()}\n{code}"
    passage = FAULTS.get(planted, FAULTS.get(finding, FAULTS["leak"])).passage
    parts += [
        verdict("decision", decision, right),
        f"The supplier's test gives a recall of {m.recall:.0%} and a precision of "
        f"{m.precision:.0%}. Here is what the client can expect, as 95% intervals.",
        "\n".join(["| Need | At least | Evidence | Met? |", "|:--|--:|--:|:--|", *rows]),
        "**To see it for yourself,** run this in a new cell.",
        "```python\nimport numpy as np\nimport cmlearn as cm\n\n"
        f"case = cm.mystery(seed={case.seed})\n{code}```",
        f"Read more in [lesson {passage.lesson_number}, “{passage.heading}”]({passage.link}). "
        "`case = cm.mystery()` opens another case.",
    ]
    return Debrief(finding == planted, decision == right, "\n\n".join(parts))
