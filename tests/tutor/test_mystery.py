import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

import cmlearn as cm
from cmlearn.checking.problems import Dice
from cmlearn.tutor.mystery import FINDINGS, Mystery
from cmlearn.tutor.mystery.faults import FAULTS

SEEDS = range(60)
case_of = cache(cm.mystery)


def differ(a, b):
    return fisher_exact([[a.sum(), len(a) - a.sum()], [b.sum(), len(b) - b.sum()]]).pvalue < 0.002


def suspicions(case):
    """Every fault that shows in what the brief offers. No check defers to another."""
    test, validation, expert = case.test, case.validation, case.expert
    positives = test[test.y_true == 1]
    found = positives.scores >= case.threshold
    best = cm.best_threshold(validation.y_true, validation.scores, fn_cost=case.fn_cost)
    middling = validation[(validation.scores > 0.2) & (validation.scores < 0.95)]
    chance = middling.scores.mean() if len(middling) else 0.5
    order = np.argsort(test.ids)
    labels = test.y_true[order[np.searchsorted(test.ids[order], expert.ids)]]
    recalls = [found[positives.groups == name] for name in set(positives.groups)]
    low, high = cm.wilson_interval(found.sum(), len(found))
    signs = {
        "leak": set(test.ids) & set(case.training_ids),
        "duplicates": len(set(test.ids)) < len(test),
        "tuned on test": best.threshold != case.threshold,
        "shifted prevalence": differ(test.y_true, case.survey),
        "miscalibration": abs(middling.y_true.sum() - chance * len(middling)) > 5
        and binomtest(middling.y_true.sum(), len(middling), chance).pvalue < 1e-5,
        "failing group": any(cm.wilson_interval(r.sum(), len(r)).high < 0.6 for r in recalls),
        "too few positives": high - low > 0.2,
        "flipped labels": np.sum(labels != expert.y_true) > 10,
    }
    return [name for name, shows in signs.items() if shows]


def decide(case, finding):
    brief = " ".join(repr(case).split())
    recall, precision = (int(share) / 100 for share in re.findall(r"at least (\d+)%", brief))
    if "must be calibrated" in brief and finding in ("miscalibration", "shifted prevalence"):
        return "reject"
    sound = {
        "leak": case.test[~np.isin(case.test.ids, case.training_ids)],
        "duplicates": case.test[np.unique(case.test.ids, return_index=True)[1]],
        "tuned on test": case.validation,
        "flipped labels": case.expert,
    }.get(finding, case.test)
    groups = cm.group_matrices(sound.y_true, sound.scores >= case.threshold, sound.groups).values()
    m = sum(groups)
    shares = [(m.tp, m.positives, recall), *((g.tp, g.positives, 0.5) for g in groups)]
    if finding == "shifted prevalence":
        tp = case.survey.sum() * m.recall
        if tp / (tp + np.sum(case.survey == 0) * m.fpr) < precision:
            return "reject"
    else:
        shares.append((m.tp, m.flagged, precision))
    ends = [(*cm.wilson_interval(k, n), least) for k, n, least in shares if n]
    if any(high < least for _, high, least in ends):
        return "reject"
    return "accept" if all(low > least for low, _, least in ends) else "retest"


@pytest.mark.parametrize("seeds", [SEEDS, pytest.param(range(60, 1000), marks=pytest.mark.slow)])
def test_a_detective_finds_the_fault_and_no_other_and_decides_rightly(seeds):
    outcomes = Counter()
    for seed in seeds:
        case = cm.mystery(seed)
        found = suspicions(case) or ["none"]
        assert len(found) == 1, (seed, found)
        decision = decide(case, *found)
        debrief = case.commit(*found, decision)
        assert debrief.finding_is_right and debrief.decision_is_right, (seed, debrief)
        outcomes[*found, decision] += 1
    assert {finding for finding, _ in outcomes} == set(FINDINGS)
    assert len(outcomes) > len(FINDINGS), "the finding alone settles the decision"


def planting(finding, monkeypatch, seed=3):
    pick = Dice.pick
    with monkeypatch.context() as patch:
        patch.setattr(Dice, "pick", lambda d, of: finding if "leak" in of else pick(d, of))
        return Mystery(seed)


def test_every_fault_looks_the_same_from_outside(monkeypatch):
    def outside(case):
        shapes = case.training_ids.shape, case.survey.shape
        return repr((case, case.test, case.validation, case.expert, dir(case), shapes))

    cases = [planting(finding, monkeypatch) for finding in FINDINGS]
    assert [case._planted for case in cases] == list(FINDINGS)
    assert len(set(map(outside, cases))) == 1
    assert "made up" in repr(cases[0])


def test_the_suppliers_figures_are_true_of_the_test_set_and_the_stories_vary():
    for case in map(case_of, range(20)):
        recall, precision = re.findall(r"above (\d+)%", repr(case))
        m = cm.confusion_at(case.test.y_true, case.test.scores, case.threshold)
        assert m.recall > int(recall) / 100 and m.precision > int(precision) / 100
    assert len({case_of(seed)._terms.story for seed in range(20)}) > 5


@pytest.mark.parametrize("planted", FINDINGS)
def test_the_debriefs_code_runs_and_gives_its_numbers(planted, monkeypatch):
    case = planting(planted, monkeypatch)
    monkeypatch.setattr(cm, "mystery", lambda seed: case, raising=False)
    for finding in FINDINGS:
        case._debrief = None
        debrief = case.commit(finding, "accept")
        assert debrief.finding_is_right == (finding == planted)
        variables = {}
        exec(re.search(r"```python\n(.*)```", debrief.text, re.S)[1], variables)
        for name in ("recall", "precision", "weakest"):
            assert "| {:.0%} to {:.0%} |".format(*variables[name]) in debrief.text


def test_each_link_leads_to_a_heading():
    for fault in FAULTS.values():
        lesson = Path(__file__).parents[2] / "lessons" / fault.passage.lesson.notebook
        assert f"## {fault.passage.heading}\\n" in lesson.read_text(encoding="utf-8")


def test_a_case_names_the_seed_that_brings_it_back():
    case = cm.mystery()
    again = cm.mystery(int(re.search(r"seed=(\d+)", repr(case))[1]))
    assert np.array_equal(case.test.scores, again.test.scores)
    assert case.commit("leak", "reject") == again.commit("leak", "reject")


def test_a_slip_of_the_keys_costs_nothing_and_the_first_answer_stands():
    case = cm.mystery(2)
    with pytest.raises(ValueError, match='Choose one of "leak"'):
        case.commit("leek", "accept")
    with pytest.raises(ValueError, match='Choose one of "accept"'):
        case.commit("leak", "buy")
    case.test.y_true[:] = 0
    first = case.commit(" Tuned_on_test", "Accept")
    assert first == cm.mystery(2).commit("tuned on test", "accept")
    assert case.commit("none", "retest").text.endswith(f"stands.*\n\n{first.text}")
    with pytest.raises(TypeError, match="whole number"):
        cm.mystery("seven")
