"""NumPy's default integer has 32 bits in Pyodide. The numbers must be those of a 64-bit NumPy."""

from contextlib import closing
from textwrap import indent

import numpy as np
import pytest
from sklearn import metrics

from cmlearn.checking.plain import to_plain
from cmlearn.classroom.creating import create_course
from cmlearn.classroom.releasing import hand_out
from cmlearn.classroom.sandbox import TOO_NARROW, Limits
from cmlearn.classroom.sandbox.session import Needs, Session
from cmlearn.classroom.sandbox.wasm import WasmSandbox
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import (
    LESSON,
    SANDBOXES,
    course_at,
    grade,
    hand_in,
    item,
    lost,
    solved,
    source,
)

pytestmark = pytest.mark.slow
LIMITS = Limits(seconds=5, megabytes=400)
GIVEN = """import numpy as np
yes, n = np.ones(100_000, bool), 100_000
a, wide = np.array([n, 3]), np.array([1, 0], np.int64)"""
EXPRESSIONS = """
    yes.sum() ** 2; sum(yes[:999]) ** 4; np.count_nonzero(yes) ** 2; yes.cumsum()[-1] ** 2
    yes.astype(np.uint8).sum() ** 2; np.bincount(yes)[1] * n; n * a[0]; a[0] << 20; a[0] / n**2
    np.unique(yes, return_counts=True)[1] ** 2; (yes * n * n)[-1]; np.arange(n).sum()
    (np.arange(n) * 2 * n)[-1]; np.argsort(yes).cumsum()[-1]; a * a; a * n**2; a // n**2
    a * 20_000 + a * 20_000; -a * 20_000 - a * 20_000; np.square(a); np.power(n, 2); a @ a
    a.dot(a); np.dot([n], [n]); np.vdot(a, a); np.inner(a, a); np.outer([n], [n]); np.kron(a, a)
    np.einsum("i,i", a, a); np.tensordot(a, a, 1); np.convolve(a, a); np.multiply.outer(a, a)
    np.prod((n, n)); np.prod([n, n], dtype=int); np.cumprod([n, n]); np.full((2, 2), n).prod(0)
    np.trace(np.diag([2**30] * 2)); np.linalg.matrix_power(np.diag(a), 2); np.r_[n, n].prod()
    np.multiply.reduceat([n, n], wide[1:]); (a * 1e5).astype(int); (a * a).astype("int")
    np.float64(1e10).astype(int); np.array([n * n], dtype=int); np.asarray(a * a, np.int_)
    np.where(a > 3, n * n, 0); np.minimum(a, n * n); np.trapezoid(a, a)
    np.ma.array(a, mask=[0, 1]).sum() ** 2; np.cumsum(a, out=a); np.add(a, a, out=a); [0] * a[1]
    np.sum(a * 20_000 + 10**8); np.prod(a[[0, 0]]); (a * a).astype(a.dtype); np.polyval(a, a)
    np.ones((n, 2), np.uint8).sum(0) ** 2; np.linalg.multi_dot([a, a]); np.nansum([2**30] * 3)
    np.bincount(wide); np.repeat(a, wide); a.repeat(wide); a.take(wide); np.choose(wide, [3, 4])
    np.put(a, wide, 7) or a; np.partition(a, wide); np.delete(a, wide[:1]); np.split(a, wide[:1])
    np.take_along_axis(a, wide, 0); np.unravel_index(wide, (2, 2)); np.histogram(a, wide.sum())
    np.percentile(a, 30); np.isin(a, wide); np.tile(a, wide.sum()); np.roll(a, wide.sum())
    np.random.default_rng(0).choice(9, 3, p=[1 / 9] * 9); np.random.RandomState(0).permutation(5)
"""
SWEEP = """
import re
# These depend on the type, have some other effect, or would make an array of 2**30 numbers.
SKIPPED = "view byte frombuffer size type cast empty unique_values dump info test show print set"
SKIPPED += " init del eye ^tri$ bincount repeat tile pad indices ones zeros shift"
calls = {name: getattr(owner, name) for owner in (np, np.linalg) for name in owner.__all__}
calls |= {f"ndarray.{name}": getattr(np.ndarray, name) for name in dir(np.ndarray)}
compared, differing = 0, set()
for name, call in calls.items():
    if re.search(SKIPPED.replace(" ", "|"), name):
        continue
    for numbers in ([2**30, -(2**30) - 9, 2**30 + 7], [[2**30, 2**30], [2**30, -(2**30) - 9]]):
        for count in () if isinstance(call, type) else (1, 2):
            try:
                wide = np.array(numbers, np.int64)
                right = call(*[wide.copy(), wide[::-1].copy()][:count])
                given = call(*[wide.astype(int), wide[::-1].astype(int)][:count])
                if np.asarray(right).dtype.kind in "if":
                    np.testing.assert_allclose(given, right)
                    compared += 1
            except AssertionError:
                differing.add(name)
            except Exception:
                pass  # An error is no wrong number.
compared, sorted(differing)"""

COUNTS = """t, p = np.asarray(y_true) == 1, np.asarray(y_pred) == 1
tp, fp, fn, tn = (int(np.sum(each)) for each in (t & p, ~t & p, t & ~p, ~t & ~p))
"""
TABLE = "m = np.zeros((2, 2), int)\nnp.add.at(m, (y_true, y_pred), 1)\n"
MCC = "return (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))"
TOP = "return (tp * tn - fp * fn) / "
# Each of these overflows 32 bits on the test's 100,000 records.
ANSWERS = {
    "array": ("mcc", f"{COUNTS}tp, fp, fn, tn = np.array([tp, fp, fn, tn])\n{MCC}"),
    "prod": ("mcc", f"{COUNTS}{TOP}np.prod(np.sqrt(np.outer([tp + fp], [tn + fn])))"
             " / np.sqrt(np.prod([tp + fn, tn + fp]))"),
    "astype": ("mcc", "t, p = (y_true == 1).astype(int), (y_pred == 1).astype(int)\nn = len(t)\n"
               "top = n * (t @ p) - t.sum() * p.sum()\n"
               "return top / np.sqrt(t @ t * (n - t @ t)) / np.sqrt(p @ p * (n - p @ p))"),
    "zeros": ("mcc", f"{TABLE}r, c = m.sum(0), m.sum(1)\n"
              "return (m.diagonal().prod() - m[0, 1] * m[1, 0]) / np.sqrt(r * c).prod()"),
    "quiet": ("mcc", f"{TABLE}(tn, fp), (fn, tp) = m\nwith np.errstate(all='ignore'):\n    {MCC}"),
    "outer": ("kappa", f"{TABLE}e = np.outer(m.sum(1), m.sum(0)) / m.sum()\n"
              "return (m.trace() - e.trace()) / (m.sum() - e.trace())"),
    "matmul": ("kappa", f"{TABLE}n, e = len(y_true), m.sum(0) @ m.sum(1)\n"
               "return (n * m.trace() - e) / (n * n - e)"),
    "dtype": ("kappa", "a, b = (np.array(np.bincount(y), dtype=int) for y in (y_true, y_pred))"
              "\ne = np.dot(a, b) / len(y_true) ** 2\n"
              "return (np.mean(y_true == y_pred) - e) / (1 - e)"),
    "einsum": ("kappa", f"{TABLE}e = np.einsum('ij,jk', m, m).sum() / m.sum() ** 2\n"
               "return (m.trace() / m.sum() - e) / (1 - e)"),
    "ranks": ("auc", "ranks = scores.argsort().argsort() + 1\nk = np.count_nonzero(y_true)\n"
              "return (ranks @ y_true - k * (k + 1) // 2) / (k * (len(ranks) - k))"),
    "running": ("auc", "y = y_true[np.argsort(scores)]\nbelow = np.cumsum(1 - y)\n"
                "return np.cumsum(below * y)[-1] / (below[-1] * y.sum())"),
    "search": ("auc", "wins = np.searchsorted(np.sort(scores[y_true == 0]), scores[y_true == 1])\n"
               "return np.add.reduce(wins) / np.prod(np.bincount(y_true))"),
}  # fmt: skip
RECORDS = """random = np.random.RandomState(0)
y_true = random.randint(2, size=100_000)
scores = random.rand(100_000) + y_true / 2
y_pred = (scores > 0.7).astype(int)
"""


@pytest.fixture(scope="module")
def student():
    with closing(WasmSandbox(LIMITS)) as sandbox, Session(sandbox, LIMITS, Needs()) as session:
        yield lambda code: session.run("test", f"{GIVEN}\n{code}")


@pytest.mark.parametrize(
    "code", [each for line in EXPRESSIONS.strip().split("\n") for each in line.strip().split("; ")]
)
def test_it_gives_what_this_computer_gives(student, code):
    exec(GIVEN, names := {})
    reply = student(code)
    assert (reply.error, reply.value) == ("", to_plain(eval(code, names)))


def test_no_function_of_numpy_gives_other_numbers_for_narrow_integers(student):
    compared, differing = student(SWEEP).value
    assert compared > 500
    assert differing == []


@pytest.mark.parametrize(
    "code",
    [
        "a *= n",
        "a[:] = a * a",
        "a[0] = n * n",
        "a[[0]] = a[0] * 1e5",
        "np.full(2, a[0] * n, int)",
        "np.cumprod([n, n], out=a)",
        "np.insert(a, 0, a[0] * n)",
    ],
)
def test_a_number_that_an_array_cannot_hold_is_refused(student, code):
    assert TOO_NARROW in student(code).error


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_right_answers_get_their_points_and_wrong_ones_are_not_held(sandbox, tmp_path):
    """The instructor has added a test of their own, on many records."""
    exec(RECORDS, records := {"np": np})
    y_true, y_pred, scores = records["y_true"], records["y_pred"], records["scores"]
    expected = {
        "mcc": metrics.matthews_corrcoef(y_true, y_pred),
        "kappa": metrics.cohen_kappa_score(y_true, y_pred),
        "auc": metrics.roc_auc_score(y_true, scores),
    }
    create_course(tmp_path / "course", LESSONS[:1])
    course = course_at(tmp_path / "course", f"c.Grading.sandbox = {sandbox!r}")
    test = f"{RECORDS}assert abs(measure(y_true, y_pred, scores) - EXPECTED[METRIC]) < 1e-9"
    test = test.replace("EXPECTED", str({name: float(x) for name, x in expected.items()}))
    source(course).add_test("many", test, after="accuracy-check").save()
    hand_out(course, LESSON)
    for name, (metric, body) in ANSWERS.items():
        for student, code in {name: body, f"{name}_wrong": body.replace(" / ", " * ", 1)}.items():
            answer = f"METRIC = {metric!r}\ndef measure(y_true, y_pred, scores):\n"
            hand_in(course, student, solved(course).append("accuracy", answer + indent(code, "  ")))
    results = grade(course)
    for name in ANSWERS:
        assert lost(results[name]) == set(), name
        assert lost(wrong := results[f"{name}_wrong"]) == {"many"}, name
        assert item(wrong, "many").hold is None, name
