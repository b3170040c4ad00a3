"""A named mistake earns its share, and nothing that takes no work earns any."""

import inspect
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import cmlearn as cm
from cmlearn import exercises
from cmlearn.checking.calling import run_cases
from cmlearn.checking.functions import FindTheBug, Implement, answered_cases
from cmlearn.checking.values import Calculate, Choose
from cmlearn.classroom.commands import grade_assignment
from cmlearn.classroom.grading.credit import FILE, KINDS, kind_for_function, kind_for_value
from cmlearn.classroom.results import ItemStatus
from cmlearn.cli import main
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import LESSON, grade, hand_in, item, solved, source, untouched
from tests.classroom.sitting import Sitter

BANK = [exercise for lesson in LESSONS for exercise in exercises.of_lesson(lesson)]
FUNCTIONS = [exercise for exercise in BANK if isinstance(exercise, Implement)]


def percent(exercise, answer):
    exercise = exercises.find(exercise) if isinstance(exercise, str) else exercise
    verdict = exercise.check(answer)
    mistake = verdict.misconception
    if isinstance(exercise, Implement):
        cases = [case for case, _ in answered_cases(exercise, 0)] if mistake else []
        kind = kind_for_function(exercise, 0, verdict, [r.value for r in run_cases(answer, cases)])
    else:
        kind = kind_for_value(exercise, mistake, answer, "")
    return KINDS[kind].percent if kind else 0


def found(y_true, y_pred):
    return int(np.sum(y_true & y_pred))


@pytest.mark.parametrize(
    ("name", "answer", "share"),
    [
        ("precision", lambda t, p: found(t, p) / int(p.sum()), 75),
        ("precision", lambda t, p: 100 * found(t, p) / max(1, p.sum()), 50),
        ("precision", lambda t, p: found(t, p) / max(1, t.sum()), 0),
        ("precision", lambda t, p: t and p, 0),
        ("precision", lambda t, p: cm.precision(t, p), 0),
        ("precision", lambda t, p: found(t, p) // max(1, p.sum()), 0),
        ("roc_auc", lambda t, s: np.mean(s[t == 1][:, None] > s[t == 0]), 75),
        ("brier_score", lambda t, s: np.sum((t - s) ** 2), 25),
        ("brier_score", lambda t, s: np.mean(abs(t - s)), 25),
        ("corrected_rate", lambda reported, *_: reported, 0),
        ("corrected_rate", lambda r, found, clear: (r + clear - 1) / (found + clear - 1), 75),
        ("line_accuracy", 94.5, 50),
        ("line_accuracy", 0.055, 25),
        ("line_accuracy", 0.9, 0),
    ],
)
def test_default_shares(name, answer, share):
    assert percent(name, answer) == share


def lazy_functions(exercise):
    for constant in (0, 0.0, 0.5, 1, None, np.inf, (0, 0), (0, 0, 0, 0)):
        yield repr(constant), lambda *_, constant=constant: constant
    positions = range(len(answered_cases(exercise, 0)[0][0]))
    for at in positions:
        for summary in (lambda x: x, len, np.sum, np.mean, np.max):
            yield f"{summary.__name__} of {at}", lambda *given, at=at, f=summary: f(given[at])
    for a, b in permutations(positions[:3], 2):
        for join in (np.equal, np.multiply, np.add, np.greater_equal):
            yield f"{join} {a} {b}", lambda *g, a=a, b=b, f=join: np.mean(f(g[a], g[b]))


@pytest.mark.slow
@pytest.mark.parametrize("exercise", FUNCTIONS, ids=lambda exercise: exercise.name)
def test_no_constant_one_liner_or_other_questions_answer_earns_anything(exercise):
    tries = dict(lazy_functions(exercise))
    arguments = list(answered_cases(exercise, 0)[0][0])
    for other in FUNCTIONS:
        if list(answered_cases(other, 0)[0][0]) == arguments:
            tries[other.name] = other.reference
    lenient = replace(exercise, off_limits=())
    assert [name for name, answer in tries.items() if percent(lenient, answer)] == []


@pytest.mark.parametrize(
    "exercise", [each for each in BANK if isinstance(each, FindTheBug)], ids=lambda each: each.name
)
def test_a_bug_that_is_left_in_earns_nothing(exercise):
    def nudged(*arguments):
        return np.round(exercise.faulty(*arguments), 3)

    nudged.__signature__ = inspect.signature(exercise.faulty)
    assert (percent(exercise, exercise.faulty), percent(exercise, nudged)) == (0, 0)


def test_no_option_round_guess_or_number_from_the_question_earns_anything():
    drawn = [cm.problem(name, seed=1).exercise for name in cm.problems()]
    for exercise in (*BANK, *drawn):
        guesses = list(exercise.options) if isinstance(exercise, Choose) else []
        if isinstance(exercise, Calculate):
            given = [n for n in exercise.given.values() if isinstance(n, int | float)]
            guesses = [*given, *(n / 10 for n in range(11))]
            guesses = [n for n in guesses if n / 100 != pytest.approx(exercise.expected, rel=0.05)]
        assert [guess for guess in guesses if percent(exercise, guess)] == [], exercise.name


def accuracy(body):
    return f"def accuracy(y_true, y_pred):\n    {body}"


IN_PERCENT = accuracy("return 100 * np.mean(y_true == y_pred)")


def test_shares_reach_the_gradebook_and_change_for_everybody_with_no_new_run(
    course, monkeypatch, capsys
):
    monkeypatch.chdir(course.root)
    for student in ("ada", "bob"):
        hand_in(course, student, solved(course).write("accuracy", IN_PERCENT))
    hand_in(course, "blank", untouched(course))

    def points():
        results, newly_graded = grade_assignment(course, LESSON)
        with course.gradebook() as gradebook:
            stored = gradebook.find_grade("accuracy-check", LESSON, LESSON, "bob").score
        assert (results.students[1].score, newly_graded) == (0, 0)
        assert item(results.students[0], "accuracy").points == stored
        return stored

    slip = item(grade(course)["ada"], "accuracy")
    assert (slip.points, slip.status) == (1, ItemStatus.PARTIAL)
    assert "50% of the points, because the method is right" in slip.credit
    assert slip.credit in (course.feedback(LESSON, "ada") / f"{LESSON}.html").read_text("utf-8")
    assert main(["course", "credit"]) == 0
    assert "50% slip 2 a percentage" in " ".join(capsys.readouterr().out.split())
    for change, expected in [
        (["slip", "25%"], 0.5),
        (["A Percentage", "90 %"], 1.8),
        (["off"], 0),
        (["on"], 1.8),
        (["a percentage", "default"], 0.5),
    ]:
        assert main(["course", "credit", *change]) == 0
        assert points() == expected
    for refused in (["a percentge", "5%"], ["slip", "1"], ["slip", "101%"], ["slip"]):
        assert main(["course", "credit", *refused]) == 1
    assert "Did you mean 'a percentage'" in capsys.readouterr().err
    (course.root / FILE).write_text('{"on": true, "percent": {"slip": 500}}')
    assert main(["course", "grade", "1"]) == 1
    (course.root / FILE).unlink()  # As in a course from before partial credit.
    assert points() == 0


@pytest.mark.slow
def test_a_mistake_earns_nothing_if_a_hidden_test_finds_worse(course):
    edited = source(course)
    hidden = "assert accuracy(np.ones(7777), np.ones(7777)) > 0\n### END HIDDEN"
    check = edited["accuracy-check"]["source"].replace("### END HIDDEN", hidden)
    edited.write("accuracy-check", check).save()
    worse = accuracy("return 100 * np.mean(y_true == y_pred) * (len(y_true) != 7777)")
    hand_in(course, "ada", solved(course).write("accuracy", IN_PERCENT))
    hand_in(course, "bob", solved(course).write("accuracy", worse))
    ada, bob = (item(result, "accuracy") for result in grade(course).values())
    assert (ada.points, bob.points, bob.detail) == (1, 0, "A hidden test failed.")


@pytest.mark.slow
def test_an_exam_gives_shares_on_each_students_own_numbers(course, monkeypatch):
    monkeypatch.chdir(course.root)
    families = ["accuracy_from_counts=4", "four_counts", "outcome_of_a_record"]
    assert main(["course", "new", "exam", *families, "--exam"]) == 0
    sitter = Sitter(course, "exam", "ada")
    number, _, choice = sitter.questions
    letter = "a" if sitter.key(choice)["right"] != "'a'" else "b"
    sitter.write(number, f"{number} = 100 * {sitter.key(number)['right']}")
    sitter.write(choice, f"{choice} = {letter!r}").run().hand_in("ada")
    assert [each.points for each in grade(course, "exam")["ada"].items] == [2, 0, 0]
