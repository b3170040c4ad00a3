"""What `??`, `help` and go-to-definition show for a metric is its formula, and is true of it."""

import inspect
import math
import pydoc
import re

import jedi
import numpy as np
import pytest
from IPython.core import oinspect
from pytest import approx
from scipy import stats

import cmlearn as cm
from cmlearn.metrics import CELLS, RATIOS, Metric
from tests.metrics.cases import FAWCETT_LABELS, FAWCETT_SCORES

Y_TRUE, SCORES = np.array(FAWCETT_LABELS[:19]), np.round(FAWCETT_SCORES[:19], 1)
LABELS, SCORED = (Y_TRUE, SCORES >= 0.5), (Y_TRUE, SCORES)
M = cm.confusion_matrix(*LABELS)
MANY = cm.MulticlassMatrix([[5, 1, 0], [2, 3, 4], [0, 7, 9]])
COSTS = {"fp_cost": 2, "fn_cost": 7}
PROPERTIES = [
    each for _, each in inspect.getmembers(cm.ConfusionMatrix) if isinstance(each, Metric)
]

# What the words in a formula stand for, worked out here the slow way.
WORDS = {cell: getattr(M, cell) for cell in CELLS} | COSTS
WORDS |= {each.name: each(M) for each in PROPERTIES}
WORDS |= {"total": 19, "positives": 10, "negatives": 9, "beta": 3, "y_true": Y_TRUE}
WORDS |= {"y_prob": SCORES, "scores": SCORES, "z": stats.norm.ppf(0.975)}
WORDS |= {"chance": cm.random_baseline(Y_TRUE, rate=M.flagged_share).accuracy}
WORDS |= {"wins": np.greater.outer(SCORES[Y_TRUE == 1], SCORES[Y_TRUE == 0]).sum()}
WORDS |= {"ties": np.equal.outer(SCORES[Y_TRUE == 1], SCORES[Y_TRUE == 0]).sum()}
WORDS |= {"sqrt": np.sqrt, "mean": np.mean, "log": np.log, "where": np.where, "ceil": math.ceil}
FLAGGED = np.unique(SCORES)[::-1, np.newaxis] <= SCORES
TP, FP = FLAGGED @ Y_TRUE, FLAGGED @ (1 - Y_TRUE)
HITS = Y_TRUE == 1
RANKED = {"precision": HITS.cumsum() / np.arange(1, 20), "recall": HITS.cumsum() / 13}
IN_ORDER = (~HITS, -np.arange(19))
LISTED = {"relevant": ~HITS, "grade": ~HITS, "best_grade": np.sort(~HITS)[::-1], "k": 5}
LISTED |= {"rank": np.arange(1, 20), "log2": np.log2}

# Each function's result, and any further words that its formula uses.
FUNCTIONS = {
    **{
        function: (function(*LABELS), {})
        for function in (cm.accuracy, cm.precision, cm.recall, cm.specificity, cm.f1)
    },
    **{function: (function(*LABELS), {}) for function in (cm.balanced_accuracy, cm.mcc, cm.kappa)},
    **{function: (function(*SCORED), {}) for function in (cm.roc_auc, cm.brier_score, cm.log_loss)},
    cm.fbeta: (cm.fbeta(*LABELS, 3), {}),
    cm.ConfusionMatrix.fbeta: (M.fbeta(3), {}),
    cm.fbeta_from: (cm.fbeta_from(M.precision, M.recall, 3), {}),
    cm.roc_curve: ([rates[1:] for rates in cm.roc_curve(*SCORED)[:2]], {"tp": TP, "fp": FP}),
    cm.pr_curve: ([rates[-2::-1] for rates in cm.pr_curve(*SCORED)[:2]], {"tp": TP, "fp": FP}),
    cm.threshold_counts: ([M.tp, M.fp], {"threshold": 0.5}),
    cm.average_precision: (
        cm.average_precision(*SCORED),
        {"newly_found": np.diff(TP, prepend=0), "precision": TP / (TP + FP)},
    ),
    cm.net_benefit: (cm.net_benefit(*SCORED, 0.5), {"threshold": 0.5}),
    cm.calibration_error: (
        cm.calibration_error(*SCORED, n_bins=5),
        vars(cm.calibration_curve(*SCORED)),
    ),
    cm.top_k_accuracy: (
        cm.top_k_accuracy([0, 1, 2], [[3, 2, 1]] * 3),
        {"classes_ahead": np.arange(3), "k": 2},
    ),
    cm.precision_at_k: (cm.precision_at_k(*IN_ORDER, k=5), LISTED),
    cm.recall_at_k: (cm.recall_at_k(*IN_ORDER, k=5), LISTED),
    cm.reciprocal_rank: (cm.reciprocal_rank(*IN_ORDER), LISTED),
    cm.ndcg: (cm.ndcg(*IN_ORDER, k=5), LISTED),
    cm.fleiss_kappa: (
        cm.fleiss_kappa([[1, 1], [1, 0], [0, 0]]),
        {"agreement": 2 / 3, "chance": 0.5},
    ),
    cm.corrected_prevalence: (cm.corrected_prevalence(10, 19, M).estimate, {"flagged": 10}),
    cm.expected_cost: (cm.expected_cost(M, **COSTS), {}),
    cm.cost_threshold: (cm.cost_threshold(**COSTS), {}),
    cm.sample_size: (cm.sample_size(0.8, 0.03), {"rate": 0.8, "margin": 0.03, "prevalence": 1}),
    cm.iou: (cm.iou((0, 0, 4, 3), (2, 1, 9, 5)), {"shared": 4, "area_a": 12, "area_b": 28}),
    cm.detection_ap: (
        cm.detection_ap(HITS, -np.arange(19), 13, style="voc11"),
        RANKED | {"levels": np.arange(11) / 10},
    ),
}


def assert_shown(formula, metric):
    assert formula in oinspect.getsource(metric)
    assert formula in pydoc.render_doc(metric, renderer=pydoc.plaintext)


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_a_function_shows_the_formula_that_it_computes(function):
    result, words = FUNCTIONS[function]
    formulas = re.findall(r"(?m)^    \w+ = (.+)$", inspect.getdoc(function))
    shown = [eval(formula, WORDS | words) for formula in formulas]
    assert np.ravel(shown) == approx(np.ravel(result))
    assert_shown(formulas[0], function)


@pytest.mark.parametrize("metric", PROPERTIES, ids=lambda metric: metric.name)
def test_a_property_shows_the_formula_that_it_computes(metric):
    formula = re.search(r"(?m)(?:: |= )([(\da-z][^.\n]*)", metric.__doc__)[1]
    assert eval(formula, dict(WORDS)) == approx(getattr(M, metric.name))
    assert_shown(formula, metric)
    assert "return" in oinspect.getsource(metric)


def test_the_mcc_of_many_classes_shows_its_formula():
    formula = cm.MulticlassMatrix.mcc.__doc__.split(" = ")[1].strip()
    words = {"actual": MANY.counts.sum(1), "predicted": MANY.counts.sum(0), "total": 31}
    assert eval(formula, WORDS | words | {"hits": MANY.hits}) == approx(MANY.mcc)


def test_no_signature_buries_the_formula_in_numpys_types():
    public = filter(inspect.isfunction, (getattr(cm, name) for name in cm.__all__))
    assert [each for each in public if "numpy._typing" in str(inspect.signature(each))] == []


def test_every_function_that_gives_one_number_is_covered():
    functions = filter(inspect.isfunction, (getattr(cm, name) for name in cm.__all__))
    numbers = {
        each for each in functions if each.__annotations__["return"] in ("float", float, int)
    }
    assert numbers <= FUNCTIONS.keys()


@pytest.mark.parametrize(
    ("name", "formula"),
    [("precision", "tp / (tp + fp)"), ("ConfusionMatrix.recall", "tp / (tp + fn)")],
)
def test_go_to_definition_lands_on_the_formula(name, formula):
    script = jedi.Script(
        f"import cmlearn as cm\ncm.{name}", environment=jedi.InterpreterEnvironment()
    )
    (found,) = script.goto(follow_imports=True)
    assert formula in found.get_line_code(after=13)


@pytest.mark.parametrize("ratio", RATIOS, ids=lambda ratio: ratio.name)
def test_a_ratio_knows_its_cells_and_its_words(ratio):
    m = cm.ConfusionMatrix(tp=1, fp=2, fn=4, tn=8)
    sides = (ratio.numerator, ratio.denominator)
    assert m.fraction(ratio) == tuple(sum(getattr(m, cell) for cell in side) for side in sides)
    assert re.fullmatch(f"Of (the|all) {ratio.among}, the share [a-z ]+", ratio.meaning)


def test_a_metric_serves_wherever_its_name_does():
    f1 = cm.ConfusionMatrix.f1
    assert M.value(f1) == M.value("f1") == f1(M) == M.f1
    assert MANY.per_class(f1) == MANY.per_class("f1")
    assert MANY.average(f1) == MANY.average("f1")
    assert [*cm.bootstrap_matrix(M, f1)] == [*cm.bootstrap_matrix(M, "f1")]
