"""Grading again, after a change, a mark, a kill or beside another run."""

import csv
import shutil
import subprocess
import sys
import time
from datetime import datetime

import pytest

from cmlearn.classroom.commands import export_grades, grade_assignment, release_assignment
from cmlearn.classroom.composing import compose
from cmlearn.classroom.creating import renew_course
from cmlearn.classroom.publishing.overview import summary
from cmlearn.classroom.results import GradeStatus, ItemStatus
from cmlearn.errors import UserError
from tests.classroom.handing_in import (
    LESSON,
    copy_of,
    grade,
    hand_in,
    item,
    lost,
    solved,
    source,
    submitted,
    written_answer,
)
from tests.classroom.sitting import Sitter

COMMAND = [sys.executable, "-m", "cmlearn", "course", "grade", LESSON]


def mark(course, student, cell, points, comment=None):
    """As the formgrader does."""
    with course.gradebook() as gradebook:
        row = gradebook.find_grade(cell, LESSON, LESSON, student)
        row.manual_score, row.needs_manual_grade = points, False
        if comment:
            gradebook.find_comment(cell, LESSON, LESSON, student).manual_comment = comment
        gradebook.db.commit()


def scores(course):
    with (course.root / "grades" / f"{LESSON}.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def test_only_what_changed_is_graded_and_marks_are_kept(course):
    essay = written_answer(solved(course))
    for student in ("ada", "bob"):
        hand_in(course, student, solved(course).write("accuracy", "accuracy = None"))
    assert grade_assignment(course, LESSON).newly_graded == 2
    mark(course, "ada", essay, 1.5, "Say why.")
    assert grade_assignment(course, LESSON).newly_graded == 0

    hand_in(course, "ada", solved(course))
    with pytest.raises(UserError, match="changed since grading"):
        export_grades(course, [], "csv", template=None, output=None, partial=False)
    assert grade_assignment(course, LESSON).newly_graded == 1

    lenient = "assert accuracy is None or accuracy(np.ones(1), np.ones(1))"
    source(course).write("accuracy-check", lenient).save()
    results, count = grade_assignment(course, LESSON)
    ada, bob = results.students
    assert (count, lost(bob), bob.notes) == (2, set(), [])
    assert (item(ada, essay).points, item(ada, essay).comment) == (1.5, "Say why.")
    assert (ada.status, bob.status) == (GradeStatus.GRADED, GradeStatus.PENDING)
    with course.gradebook() as gradebook:
        assert gradebook.find_submission(LESSON, "ada").score == ada.score == bob.score + 1.5


@pytest.mark.parametrize(
    ("folder", "name"),
    [("PACKAGE", "metrics/binary.py"), ("PACKAGE", "new/part.py"), ("DATA", "more/spam.csv")],
)
def test_a_correction_to_cmlearn_has_everyone_graded_again(
    course, monkeypatch, tmp_path, folder, name
):
    file = tmp_path / folder / name
    file.parent.mkdir(parents=True)
    file.write_text("as released")
    monkeypatch.setattr(f"cmlearn.classroom.grading.grader.{folder}", tmp_path / folder)
    hand_in(course, "ada", solved(course))
    assert [grade_assignment(course, LESSON).newly_graded for _ in range(2)] == [1, 0]
    file.write_text("corrected")
    assert grade_assignment(course, LESSON).newly_graded == 1


@pytest.mark.parametrize("module", ["keys", "bank.week1.keys"])
def test_a_correction_to_the_instructors_module_changes_the_score(course, module):
    """The test imports `declared`, which takes its inputs from `module`."""
    key = course.root.joinpath(*module.split(".")).with_suffix(".py")
    key.parent.mkdir(parents=True, exist_ok=True)
    key.write_text("inputs = [3]")
    (course.root / "declared.py").write_text(
        f"from {module} import inputs\n"
        "from cmlearn.checking.functions import Implement\n"
        "cases = lambda random: [{'x': x} for x in inputs]\n"
        "exercise = Implement('f', hints=(), reference=lambda x: 2 * x, cases=cases)"
    )
    stub = "### BEGIN SOLUTION\nf = lambda x: x + x\n### END SOLUTION"
    test = "from declared import exercise\ncm.check(exercise, f)"
    edited = source(course).add(stub, grade_id="f", solution=True)
    edited.add_test("f-check", test, after="f").save()
    release_assignment(course, LESSON)
    hand_in(course, "ada", solved(course).write("f", "f = lambda x: 6.0"))
    assert lost(grade(course)["ada"]) == set()
    assert grade_assignment(course, LESSON).newly_graded == 0
    key.write_text("inputs = [3, 4]")
    assert lost(grade(course)["ada"]) == {"f"}


def test_a_correction_to_a_file_that_own_exercises_read_changes_the_score(course, tmp_path):
    """One file is read as the module loads, and the other only when cases are drawn."""
    (data := course.root / "data").mkdir()
    (data / "factor.txt").write_text("2")
    (data / "inputs.txt").write_text("1 2 3")
    (course.root / "my_exercises.py").write_text(
        "from pathlib import Path\n"
        "import numpy as np\n"
        "from cmlearn.checking.functions import Implement\n"
        "DATA = Path(__file__).parent / 'data'\n"
        "factor = float((DATA / 'factor.txt').read_text())\n"
        "cases = lambda random: [{'x': float(x)} for x in np.loadtxt(DATA / 'inputs.txt')]\n"
        "f = Implement('f', hints=(), prompt='Scale.', reference=lambda x: factor * x, cases=cases)"
    )
    compose(course, "quiz", ["f"], exam=False)
    Sitter(course, "quiz", "ada").write("f", "f = lambda x: min(2 * x, 6)").hand_in("ada")
    assert grade(course, "quiz")["ada"].score == 2
    (course.root / "roster.csv").write_text("id\nada")
    assert grade_assignment(course, "quiz").newly_graded == 0
    for inputs, factor, score in [("1 2 30", "2", 0), ("1 2", "2", 2), ("1 2", "3", 0)]:
        (data / "inputs.txt").write_text(inputs)
        (data / "factor.txt").write_text(factor)
        assert grade(course, "quiz")["ada"].score == score

    shutil.rmtree(course.source(LESSON))
    renew_course(tmp_path / "next", course.root)
    assert (tmp_path / "next/data/inputs.txt").read_text() == "1 2"
    assert not (tmp_path / "next/roster.csv").exists()


def test_a_marked_answer_that_changes_keeps_its_mark_and_asks_for_another_look(course):
    essay = written_answer(solved(course))
    hand_in(course, "ada", solved(course))
    grade(course)
    mark(course, "ada", essay, 1)
    hand_in(course, "ada", solved(course).write(essay, "On second thoughts."))
    changed = item(grade(course)["ada"], essay)
    assert (changed.points, changed.status) == (1, ItemStatus.PENDING)
    mark(course, "ada", essay, 1)
    assert grade(course)["ada"].status is GradeStatus.GRADED


def test_installing_a_missing_library_grades_its_users_again(course, tmp_path, monkeypatch):
    hand_in(course, "ada", solved(course).write("accuracy", "from newcomer import accuracy"))
    hand_in(course, "bob", solved(course))
    text = summary(grade_assignment(course, LESSON).results)
    assert "missing library" in text and "ada, accuracy: " in text and "newcomer" in text
    (tmp_path / "newcomer.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert grade_assignment(course, LESSON).newly_graded == 1


def test_a_hidden_test_allows_no_second_guess(course):
    hidden = "### BEGIN HIDDEN TESTS\nassert name_the_outcome == 'y'\n### END HIDDEN TESTS"
    edited = source(course).write("name_the_outcome", "name_the_outcome = 'y'")
    edited.write("name_the_outcome-check", hidden).save()
    notebook = solved(course).write("name_the_outcome", "name_the_outcome = 'x'")
    hand_in(course, "ada", notebook.add("name_the_outcome = 'y'", "accuracy"))
    assert lost(grade(course)["ada"]) == {"name_the_outcome"}


def test_a_damaged_file_marked_by_hand_gets_its_score(course):
    hand_in(course, "ada", solved(course)).write_text("{")
    assert grade(course)["ada"].score is None
    with course.gradebook() as gradebook:
        cells = [cell.name for cell in gradebook.find_notebook(LESSON, LESSON).grade_cells]
    for cell in cells:
        mark(course, "ada", cell, 1)
    assert grade(course)["ada"].score == len(cells)


def test_nbgraders_late_penalties_and_extensions_apply(new_course, tmp_path):
    setting = "c.LateSubmissionPlugin.penalty_method = 'zero'"
    course = copy_of(new_course, tmp_path / "course", setting)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate=datetime(2030, 1, 1))
    hand_in(course, "ada", solved(course))
    submitted(course, "ada").with_name("timestamp.txt").write_text("2030-01-02 00:00:00 UTC")
    late = grade(course)["ada"]
    assert (late.submission.late, late.score) == (True, 0)
    with course.gradebook() as gradebook:
        gradebook.grant_extension(LESSON, "ada", days=2)
    excused = grade(course)["ada"]
    assert (excused.submission.late, excused.score) == (False, late.late_penalty)


def test_a_killed_run_is_finished_by_two_runs_at_once(course):
    students = [f"student{number:02}" for number in range(12)]
    for student in students:
        notebook = solved(course).add("import time; time.sleep(0.1)")
        hand_in(course, student, notebook.delete("accuracy") if student < "student06" else notebook)
    killed = subprocess.Popen(COMMAND, cwd=course.root, stdout=subprocess.DEVNULL)
    while killed.poll() is None and not any(course.state.glob("graded/*/*.json")):
        time.sleep(0.01)
    killed.kill()
    assert killed.wait() != 0
    runs = [subprocess.Popen(COMMAND, cwd=course.root, stdout=subprocess.DEVNULL) for _ in "12"]
    assert [run.wait() for run in runs] == [0, 0]
    found = scores(course)
    full = found["student11"]
    assert found == {student: full - 2 * (student < "student06") for student in students}
    assert lost(grade(course)["student11"]) == set()
