"""Making a course, and what an instructor may then change in it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from cmlearn.classroom.commands import release_assignment
from cmlearn.classroom.course import Course
from cmlearn.classroom.creating import create_course
from cmlearn.classroom.notebooks.masters import read_masters
from cmlearn.classroom.releasing import hand_out
from cmlearn.classroom.results import GradeStatus, ItemStatus
from cmlearn.cli import main
from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import (
    LESSON,
    copy_of,
    course_at,
    grade,
    hand_in,
    item,
    lost,
    solved,
    source,
    untouched,
    written_answer,
)
from tests.platforms import not_on_windows


@pytest.fixture(scope="module")
def whole_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "course"
    assert main(["course", "init", str(folder)]) == 0
    return course_at(folder)


@pytest.mark.parametrize("lesson", [lesson.name for lesson in LESSONS])
def test_the_master_earns_full_marks_and_the_release_none(whole_course, monkeypatch, lesson):
    release_assignment(whole_course, lesson)  # `init` relies on this proof.
    hand_in(whole_course, "master", source(whole_course, lesson), lesson)
    hand_in(whole_course, "blank", untouched(whole_course, lesson), lesson)
    monkeypatch.chdir(whole_course.root)
    assert main(["course", "grade", lesson]) == 0
    results = grade(whole_course, lesson)
    assert lost(results["master"]) == set()
    assert results["master"].score > 0
    assert (results["blank"].score, results["blank"].status) == (0, GradeStatus.GRADED)
    assert {each.status for each in results["blank"].items} == {ItemStatus.NOT_ATTEMPTED}
    assert results["blank"].repairs == []
    assert all(each.heading and each.question.strip() for each in results["master"].items)


def test_a_release_gives_nothing_away(whole_course):
    secret = (whole_course.root / "secret_seed.txt").read_text().strip()
    for lesson in LESSONS:
        text = untouched(whole_course, lesson.name).path.read_text(encoding="utf-8")
        assert "cm.start_assignment()" in text
        for giveaway in ("cm.solution", "BEGIN SOLUTION", "HIDDEN TESTS", secret):
            assert giveaway not in text


def test_each_course_has_its_own_numbers_and_hidden_cases(whole_course, new_course):
    def seeds(course):
        cells = {cell.name: cell for cell in read_masters(course, LESSON)[0].cells}
        return [step.seed for step in cells["accuracy-check"].steps]

    (visible, hidden), (other_visible, other_hidden) = seeds(whole_course), seeds(new_course)
    assert visible == other_visible
    assert len({hidden, other_hidden, 1}) == 3
    ours, theirs = (untouched(each)["harmless_and_cleared"] for each in (whole_course, new_course))
    assert ours["source"] != theirs["source"]


def test_the_public_answer_to_a_calculation_earns_nothing(course):
    hand_in(
        course, "ada", solved(course).write("harmless_and_cleared", "harmless_and_cleared = 1868")
    )
    assert lost(grade(course)["ada"]) == {"harmless_and_cleared"}


def test_init_never_overwrites_a_course(course):
    seed = (course.root / "secret_seed.txt").read_text()
    with pytest.raises(UserError, match="already has"):
        create_course(course.root)
    assert (course.root / "secret_seed.txt").read_text() == seed


def test_mistyped_commands_are_explained(course, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["course", "grade", LESSON]) == 1
    assert "is not in a course" in capsys.readouterr().err
    monkeypatch.chdir(course.source(LESSON))
    assert main(["course", "release", "lesson1"]) == 1
    assert f"This course has {LESSON}" in capsys.readouterr().err
    assert main(["course", "export"]) == 1
    assert "Nothing has been graded" in capsys.readouterr().err
    assert main(["course", "release", "01"]) == 0


@pytest.mark.parametrize("name", ["ML [2027]", "why?", "50%25", "a*b/ml"])
def test_a_path_that_nbgrader_would_misread_is_refused(tmp_path, name):
    with pytest.raises(UserError, match=f"{re.escape(str(Path(name)))}, because of the"):
        create_course(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def graded_after_moving(course, name):
    moved = Course.around(course.root.rename(course.root.with_name(name)))
    hand_in(moved, "ada", solved(moved))
    assert grade(moved)["ada"].score == 10
    return moved


@not_on_windows("It allows no * or ? in a name.")
def test_a_course_that_is_moved_to_such_a_path_does_all_that_nbgrader_can(course):
    course = graded_after_moving(course, "a*b")
    release_assignment(course, LESSON)
    course = graded_after_moving(course, "ML [2027]")
    with pytest.raises(UserError, match="another name"):
        release_assignment(course, LESSON)
    with pytest.raises(UserError, match="another name"):
        graded_after_moving(course, "why?")
    assert [path.name for path in course.root.parent.iterdir()] == ["why?"]


@not_on_windows("It allows no ? in a name.")
def test_a_gradebook_that_nbgrader_put_outside_the_course_is_used(course):
    (course.root / "gradebook.db").rename(course.root.with_name("why"))
    course = graded_after_moving(course, "why?")
    release_assignment(course, LESSON)
    assert grade(course)["ada"].score == 10


def test_a_rearranged_course_is_graded(new_course, tmp_path):
    structure = "{nbgrader_step}/{assignment_id}/{student_id}"
    course = copy_of(
        new_course, tmp_path / "course", f"c.CourseDirectory.directory_structure = {structure!r}"
    )
    hand_in(course, "ada", solved(course))
    assert grade(course)["ada"].score == 10
    assert (course.root / "autograded" / LESSON / "ada" / f"{LESSON}.ipynb").exists()


def test_other_odd_paths_and_renamed_folders_work(tmp_path, monkeypatch):
    root = tmp_path / "Zoë's 100% {ML} #1 (a+b) [x"
    create_course(root, LESSONS[:1])
    (root / "source").rename(root / "masters")
    shutil.rmtree(root / "release")
    (root / "submitted").rmdir()
    (root / "gradebook.db").rename(root / "marks.db")
    names = {"source": "masters", "release": "out", "submitted": "in", "autograded": "run"}
    with (root / "nbgrader_config.py").open("a") as config:
        for step, name in (names | {"feedback": "back/pages"}).items():
            print(f"c.CourseDirectory.{step}_directory = {name!r}", file=config)
        print("c.CourseDirectory.db_url = 'sqlite:///marks.db'", file=config)
    monkeypatch.chdir(root / "masters")
    assert main(["course", "release", "1"]) == 0
    course = course_at(root)
    solved(course).save(tmp_path / "download" / "ada.ipynb")
    assert main(["course", "grade", "1", str(tmp_path / "download")]) == 0
    assert main(["course", "export"]) == 0
    assert grade(course)["ada"].score == 10
    folders = {path.name for path in root.iterdir() if path.is_dir()} - {"__pycache__", ".cmlearn"}
    assert folders == {*names.values(), "back", "backups", "collected", "grades"}
    assert f"../back/pages/ada/{LESSON}/" in (course.grades / f"{LESSON}.html").read_text("utf-8")
    assert {path.name for path in tmp_path.iterdir()} == {root.name, "download"}


DECLARED = """### BEGIN HIDDEN TESTS
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import Implement

exercise = Implement(
    "errors",
    hints=(),
    reference=lambda y_true, y_pred: np.sum(y_true != y_pred),
    cases=lambda random: [
        {"y_true": random.integers(2, size=n), "y_pred": random.integers(2, size=n)}
        for n in range(1, 30)
    ],
    mistakes=(Mistake("counts the hits", lambda t, p: np.sum(t == p), "Count the others."),),
)
cm.check(exercise, errors)
### END HIDDEN TESTS"""
PLAIN = """assert errors(np.array([1]), np.array([1])) == 0, "No errors here."
### BEGIN HIDDEN TESTS
print("the secret is", 987654)
assert errors(np.array([987654]), np.array([0])) == 1, "secret message"
### END HIDDEN TESTS"""
ENDINGS = {
    "False": 0,
    "-1": 0,
    "float('nan')": 0,
    "np.float64(0.5)": 0.5,
    "np.array([True, False])": 0,
    "True": 1,
    "'Well done'": 1,
    "exit()": 0,
    "from cmlearn import check; check('accuracy', None)": 0,
}


@pytest.fixture(scope="module")
def own_exercises(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("own") / "course")
    answer = "def errors(y_true, y_pred):\n    return {}"
    solution = "### BEGIN SOLUTION\n    return np.sum(y_true != y_pred)\n    ### END SOLUTION"
    stub = f"def errors(y_true, y_pred):\n    ...\n    {solution}"
    edited = source(course).add(stub, grade_id="errors", solution=True)
    edited.add_test("declared", DECLARED, after="errors").add_test("plain", PLAIN, after="errors")
    for number, ending in enumerate(ENDINGS):
        edited.add_test(f"ending{number}", ending, after="setup")
    edited.save()
    hand_out(course, LESSON)  # Most of these endings would be refused by a release.
    answers = {
        "right": "np.sum(y_true != y_pred)",
        "hits": "np.sum(y_true == y_pred)",
        "lazy": "0",
        "peeking": "exercise.reference(y_true, y_pred)",
        "muffled": "5\nget_ipython().showtraceback = get_ipython().run_cell = lambda *a, **k: None",
    }
    for student, body in answers.items():
        hand_in(course, student, solved(course).write("errors", answer.format(body)))
    return course, grade(course)


def test_an_instructor_can_declare_an_exercise(own_exercises):
    _, results = own_exercises
    assert item(results["right"], "declared").points == 1
    assert item(results["hits"], "declared").verdict.misconception == "counts the hits"
    assert item(results["peeking"], "declared").points == 0


def test_plain_asserts_count_and_hidden_ones_stay_hidden(own_exercises):
    course, results = own_exercises
    points = {student: item(result, "plain").points for student, result in results.items()}
    assert points == {"right": 1, "hits": 0, "lazy": 0, "peeking": 0, "muffled": 0}
    assert "No errors here." in item(results["hits"], "plain").detail
    page = (course.root / "feedback" / "lazy" / LESSON / f"{LESSON}.html").read_text("utf-8")
    assert "A hidden test failed." in page
    assert "987654" not in page and "secret message" not in page


@pytest.mark.parametrize(("number", "ending"), list(enumerate(ENDINGS)))
def test_the_value_that_a_test_ends_with(own_exercises, number, ending):
    assert item(own_exercises[1]["right"], f"ending{number}").points == ENDINGS[ending]


def test_the_guides_exercise_works(course):
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    answer, test = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    edited = source(course).add(answer, grade_id="error_rate", solution=True)
    edited.add_test("error_rate-check", test, after="error_rate").save()
    release_assignment(course, LESSON)
    hand_in(course, "ada", solved(course))
    hand_in(course, "bob", solved(course).write("error_rate", answer.replace("!=", "==")))
    results = grade(course)
    assert lost(results["ada"]) == set()
    assert item(results["bob"], "error_rate").verdict.misconception == "this is accuracy"


def test_exercises_can_be_added_dropped_and_reweighted_after_marking(course):
    hand_in(course, "ada", solved(course))
    before, essay = grade(course)["ada"], written_answer(solved(course))
    with course.gradebook() as gradebook:
        gradebook.find_grade(essay, LESSON, LESSON, "ada").manual_score = 2
        gradebook.find_comment(
            "harmless_and_cleared", LESSON, LESSON, "ada"
        ).manual_comment = "Neat."
        gradebook.db.commit()
    edited = source(course).delete("harmless_and_cleared", "harmless_and_cleared-check")
    edited["accuracy-check"]["metadata"]["nbgrader"]["points"] += 10
    edited.add_test(
        "late", "assert accuracy(np.ones(1), np.ones(1))", after="accuracy-check", points=100
    ).save()
    after = grade(course)["ada"]
    assert after.score == before.score + 2 - item(before, "harmless_and_cleared").points + 10 + 100
    kept = json.loads((course.root / "removed_marks.jsonl").read_text())
    assert (kept["student"], kept["manual_comment"]) == ("ada", "Neat.")


@pytest.mark.parametrize("typed", ["1", "01", "01-conf", f"source/{LESSON}/", f"{LESSON}.ipynb"])
def test_an_assignment_is_found_as_people_type_it(new_course, typed):
    assert new_course.assignment_called(typed) == LESSON
