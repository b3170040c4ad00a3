"""An assignment is proved before anybody gets it."""

import pytest

from cmlearn.classroom.commands import grade_assignment, release_assignment
from cmlearn.classroom.course import Course
from cmlearn.classroom.creating import create_course
from cmlearn.classroom.grading.grader import Grader
from cmlearn.classroom.sandbox import NoConfinement
from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import LESSON, grade, hand_in, solved, source, untouched

TEST = "accuracy-check"
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
NO_BODY = "def one():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
MISTAKES = {
    "no end solution": lambda n: n.append("accuracy", "### BEGIN SOLUTION"),
    f"{TEST}.*left margin": lambda n: n.write(TEST, "if True: cm.check('accuracy', accuracy)"),
    f"{TEST}.*Did you mean 'accuracy'": lambda n: n.write(TEST, "cm.check('acuracy', accuracy)"),
    f"test cell '{TEST}' cannot be used": lambda n: n.write(TEST, "assert ("),
    f"fails the test {TEST}.*'acuracy'": lambda n: n.append(TEST, HIDDEN.format("assert acuracy")),
    f"fails the test {TEST}.*0.5 of 2": lambda n: n.append(TEST, "0.5"),
    f"fails the test {TEST}.*error rate": lambda n: n.write(
        "accuracy", n["accuracy"]["source"].replace("==", "!=")
    ),
    f"blank notebook earns 2 from the test {TEST}": lambda n: n.write(TEST, "assert accuracy"),
    "one is not valid Python": lambda n: n.add(NO_BODY, grade_id="one", solution=True),
    "fails: NameError.*'dropped'": lambda n: n.add("print(dropped)"),
    "export.py holds solutions": lambda n: beside(n, "export.py"),
    "Copy1.ipynb.*set the same exercises": lambda n: beside(n, "Copy1.ipynb"),
    "fails: ZeroDivisionError": lambda n: n.append("accuracy", "1 / 0"),
}


def beside(notebook, name):
    notebook.save(notebook.path.with_name(name))
    return notebook


def handed_out(course):
    with course.gradebook() as gradebook:
        cells = gradebook.find_notebook(LESSON, LESSON).source_cells
        return untouched(course).content, {cell.name: cell.source for cell in cells}


@pytest.mark.parametrize("complaint", MISTAKES)
def test_a_mistake_is_named_and_leaves_the_last_release(course, complaint):
    before = handed_out(course)
    MISTAKES[complaint](source(course)).save()
    with pytest.raises(UserError, match=f"(?s){complaint}"):
        release_assignment(course, LESSON)
    assert handed_out(course) == before


def test_grading_after_a_bad_edit_changes_no_score_and_removes_no_mark(course):
    hand_in(course, "ada", solved(course))
    grade(course)
    with course.gradebook() as gradebook:
        gradebook.find_grade("which_filter", LESSON, LESSON, "ada").manual_score = 3
        gradebook.db.commit()
    path = source(course).path
    good = path.read_bytes()
    source(course).delete("which_filter").append(TEST, HIDDEN.format("assert acuracy")).save()
    with pytest.raises(UserError, match="was not released"):
        grade(course)
    path.write_bytes(good)
    results, newly_graded = grade_assignment(course, LESSON)
    assert (results.scores, newly_graded) == ([13], 0)


def test_a_drawing_that_uses_a_dropped_answer_is_found(tmp_path):
    create_course(tmp_path, tuple(each for each in LESSONS if each.name == "05-roc"))
    course = Course.around(tmp_path)
    source(course, "05-roc").delete("roc_point", "roc_point-check").save()
    with pytest.raises(UserError, match="name 'roc_point' is not defined"):
        release_assignment(course, "05-roc")


def test_a_cell_may_be_meant_to_fail_and_a_test_may_be_worth_nothing(course):
    edited = source(course).add("1 / 0", grade_id="oops", locked=True)
    edited["oops"]["metadata"]["tags"] = ["raises-exception"]
    edited.add_test("free", "assert True", after="oops", points=0).save()
    release_assignment(course, LESSON)
    assert untouched(course)["oops"]["source"] == "1 / 0"


def test_with_no_sandbox_the_instructors_notebook_runs_but_no_students(course, monkeypatch):
    def refuse(grader, **_):
        raise NoConfinement("this is a test")

    monkeypatch.setattr(Grader, "sandbox", refuse)
    source(course).add("A new remark.", kind="markdown").save()
    hand_in(course, "ada", solved(course))
    with pytest.raises(NoConfinement):
        grade(course)
    assert "A new remark." in [cell["source"] for cell in untouched(course).cells]


@pytest.mark.parametrize("marker", ["BEGIN HIDDEN TEST", "Begin hidden tests", "BEGN HIDDEN TESTS"])
def test_a_mistyped_marker_gives_no_hidden_test_away(course, marker):
    hidden = f"### {marker}\nassert accuracy != 987654\n### END HIDDEN TESTS"
    source(course).append("accuracy-check", hidden).save()
    with pytest.raises(UserError, match="Check the spelling"):
        release_assignment(course, LESSON)
    assert "987654" not in (course.release(LESSON) / f"{LESSON}.ipynb").read_text("utf-8")
