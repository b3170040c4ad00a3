"""`course exercises`, `course new` and `course init --from`."""

import json
import re

import nbformat
import pytest

import cmlearn as cm
from cmlearn.classroom.commands import release_assignment
from cmlearn.classroom.composing import compose
from cmlearn.classroom.course import Course
from cmlearn.classroom.creating import renew_course
from cmlearn.classroom.notebooks.bank import bank
from cmlearn.cli import main
from cmlearn.errors import UserError
from cmlearn.tutor.masters import SOLUTION_MARKER, cells_of
from tests.classroom.handing_in import LESSON, copy_of, grade, item, lost, source, untouched
from tests.classroom.sitting import Sitter

OWN = """
import cmlearn as cm
from cmlearn.checking import cases
from cmlearn.checking.functions import Implement
from cmlearn.checking.values import Choose, Option
from cmlearn.checking.written import Written

error_rate = Implement(
    "error_rate",
    hints=(),
    prompt="Write `error_rate`, the share of the predictions that are wrong.",
    reference=lambda y_true, y_pred: 1 - cm.accuracy(y_true, y_pred),
    cases=cases.predictions,
)
larger = Choose(
    "larger",
    hints=(),
    prompt="Which is larger?\\n\\n- **a.** A half\\n- **b.** A third",
    options={"a": Option(None, "It is."), "b": Option("a third", "It is less.")},
)
essay = Written("essay", title="Why?", prompt="Say why.", rubric=(("Says why", 4),))
"""
HOMEWORK = ["rate_from_counts=2.5", "search_recall", "read_the_complaint", "recall=3"]


@pytest.fixture(scope="module")
def homework(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("composed") / "course")
    (course.root / "my_exercises.py").write_text(OWN)
    compose(course, "week-3", [*HOMEWORK, "error_rate", "larger", "essay=2.5"], exam=False)
    return course


def test_the_listing_has_every_exercise_and_family(homework, monkeypatch, capsys):
    monkeypatch.chdir(homework.root)
    main(["course", "exercises"])
    rows = {
        row[0]: row[1:] for row in map(re.compile("  +").split, capsys.readouterr().out.split("\n"))
    }
    assert rows["search_recall"] == ["The recall of a search", "2", "calculation", "1"]
    assert rows["essay"] == ["Why?", "own", "written", "4"]
    assert all(rows[name][2] == "family" for name in cm.problems())


def test_questions_are_numbered_in_order_with_their_points(homework):
    nbformat.validate(nbformat.read(source(homework, "week-3").path, as_version=4))
    text = "\n".join(cell["source"] for cell in untouched(homework, "week-3").cells)
    found = re.findall(r"## Question (\d).*\n\n\*([\d.]+) points?\*", text)
    assert found == list(zip("1234567", ["2.5", "1", "1", "3", "2", "1", "2.5"], strict=True))
    assert "| Says why | 2.5 |" in text


def test_homework_is_diagnosed_and_graded_and_no_public_line_answers_it(homework):
    ada = Sitter(homework, "week-3", "ada").solve()
    ada.write("error_rate", "def error_rate(a, b):\n    return np.mean(a != b)")
    ada.write("recall", SOLUTION_MARKER.sub("", cells_of("recall")[0]["source"])).run()
    assert ada.shown("search_recall-check").startswith("Right.")
    ada.hand_in("ada")
    bob = Sitter(homework, "week-3", "bob")
    bob.write("search_recall", "search_recall = (shown - shown_but_useless) / relevant")
    mistake, number, _, *_ = bob.key("rate_from_counts")["judge"]["mistakes"][0]
    bob.write("rate_from_counts", f"rate_from_counts = {number}").run().hand_in("bob")
    assert bob.shown("rate_from_counts-check").startswith(f"Not yet: {mistake}.")
    results = grade(homework, "week-3")
    assert (lost(results["ada"]), results["ada"].score) == (set(), 10.5)
    assert item(results["bob"], "rate_from_counts").verdict.misconception == mistake
    assert "search_recall" in lost(results["bob"])


def test_a_fixed_choice_has_another_order_for_each_student(homework):
    versions = Sitter(homework, "week-3", "ada").contents()["questions"]["read_the_complaint"]
    assert len({each["prompt"] for each in versions}) > 20


def test_the_source_runs_and_shows_any_students_answers(homework, monkeypatch):
    ada = Sitter(homework, "week-3", "ada")
    monkeypatch.chdir(homework.source("week-3"))
    names = {"cm": cm, "student_id": "Ada"}
    exec(source(homework, "week-3")["paper"]["source"], names)
    assert repr(names["paper"].answer("search_recall")) == ada.key("search_recall")["right"]


@pytest.mark.parametrize(
    ("name", "wanted", "message"),
    [
        ("quiz", ["recal"], "Did you mean recall"),
        ("quiz", ["recall=two"], "Give points as a number"),
        ("quiz", ["recall=-1"], "Give points as a number"),
        ("quiz", ["recall", "recall"], "named twice"),
        ("quiz", [], "Name its exercises"),
        ("../quiz", ["recall"], "Name it with letters"),
        (LESSON, ["recall"], "exists already"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(course, name, wanted, message):
    with pytest.raises(UserError, match=message):
        compose(course, name, wanted, exam=False)
    assert course.assignments() == [LESSON]


def test_an_own_exercise_that_fails_its_own_check_is_not_set(course):
    wrong = OWN + "from cmlearn.checking.problems import Problem, family\n"
    wrong += "@family('', reveals=(), hints=())\ndef odd(dice): return Problem(larger, 'b', '')"
    (course.root / "my_exercises.py").write_text(wrong)
    with pytest.raises(UserError, match="odd cannot be set: its own answer fails"):
        compose(course, "quiz", ["odd"], exam=True)
    assert course.assignments() == [LESSON]


def test_a_question_that_is_half_deleted_is_refused(homework, tmp_path):
    course = copy_of(homework, tmp_path / "course")
    source(course, "week-3").delete("larger-question").save()
    with pytest.raises(UserError, match="larger needs a line in the paper"):
        release_assignment(course, "week-3")


def test_homework_does_not_pass_for_a_ready_exam(course):
    with pytest.raises(UserError, match="course new final final step_that_leaks"):
        compose(course, "final", ["step_that_leaks"], exam=False)


@pytest.mark.slow
def test_next_year_has_the_assignments_with_other_numbers_and_no_students(homework, tmp_path):
    Sitter(homework, "week-3", "ada").hand_in("last_year")
    renew_course(tmp_path / "next", homework.root)
    course = Course.around(tmp_path / "next")
    assert (course.assignments(), course.layout.course_id) == (homework.assignments(), "next")
    assert not list(course.submissions.iterdir())
    old, new = (Sitter(each, "week-3", "ada") for each in (homework, course))
    assert old.key("search_recall") != new.key("search_recall")
    assert untouched(course)["line_accuracy"] != untouched(homework)["line_accuracy"]
    old.solve()
    old.save(course.submitted("week-3", "ada") / "week-3.ipynb")
    assert "not from any release" in grade(course, "week-3")["ada"].pending[0].hold.detail


def test_next_year_never_shares_last_years_gradebook(course, tmp_path):
    url = json.dumps(course.layout.db_url)
    old = copy_of(course, tmp_path / "old", f"c.CourseDirectory.db_url = {url}")
    with pytest.raises(UserError, match="both courses would share"):
        renew_course(tmp_path / "next", old.root)
    assert not list((tmp_path / "next").iterdir())


@pytest.mark.slow
def test_everything_in_the_bank_can_be_set_and_answered(course):
    compose(course, "all", list(bank()), exam=False)
    ada = Sitter(course, "all", "ada")
    for name, entry in bank().items():
        if not entry.is_drawn:
            ada.write(name, SOLUTION_MARKER.sub("", cells_of(name)[0]["source"]))
    ada.solve().hand_in("ada")
    assert all(ada.shown(f"{name}-check").startswith("Right.") for name in ada.questions)
    assert lost(grade(course, "all")["ada"]) == set()
