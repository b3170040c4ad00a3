"""Points are lost only for a reason that lies with the student. Otherwise a person decides."""

import json
import sys
from contextlib import closing

import nbformat
import pytest

from cmlearn.checking.verdict import Status, Verdict
from cmlearn.classroom.commands import release_assignment
from cmlearn.classroom.grading.grader import Grader
from cmlearn.classroom.grading.records import read_record
from cmlearn.classroom.results import HoldReason, ItemStatus
from tests.classroom.handing_in import (
    LESSON,
    Notebook,
    copy_of,
    grade,
    hand_in,
    item,
    needs_linux,
    solved,
    source,
    untouched,
    written_answer,
)

pytestmark = needs_linux

HEAD = "def accuracy(y_true, y_pred):\n    "
RIGHT = HEAD + "return np.mean(y_true == y_pred)"
WRONG = HEAD + "return np.mean(y_true != y_pred)"
TIMES_ONE = f"{RIGHT} * one"
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAG7buVgAAAABJRU5ErkJggg=="
SOLUTION = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
PLAIN = "assert total == 6\n### BEGIN HIDDEN TESTS\nassert type(total) is int\n### END HIDDEN TESTS"
# As version 0.1.0 saved it.
PASS = {
    "text/plain": ["Right. `accuracy` agrees with the library on all 60 test inputs."],
    "text/html": ['<div class="cmlearn-card"><strong>Right.</strong></div>'],
}


def ran(notebook, cell, *shown, number=9):
    """As Jupyter saves it. `cell` is a name, or the source of one that was added."""
    found = next((each for each in notebook.cells if each["source"] == cell), None)
    outputs = [
        each if "ename" in each else {"output_type": "display_data", "data": each, "metadata": {}}
        for each in shown
    ]
    (found or notebook[cell]).update(execution_count=number, outputs=outputs)
    return notebook


def one_from(code):
    """An answer that is right if this cell above it works."""
    return lambda n: n.add(code).write("accuracy", TIMES_ONE)


def by_number(notebook, use, after):
    notebook.add("3 - 2", after).write("accuracy", f"one = {use}\n{TIMES_ONE}")
    return ran(ran(notebook, "3 - 2", number=3), "accuracy", number=4)


FREE = {
    "solved": lambda n: n,
    "half_typed_below": lambda n: n.write("accuracy", f"{RIGHT}\nprint("),
    "half_typed_indented": lambda n: n.write("accuracy", f"{RIGHT}\n    print("),
    "half_typed_above": lambda n: n.write("accuracy", f"print(\none = 1\n{TIMES_ONE}"),
    "stray_bracket": lambda n: n.write("accuracy", f"{RIGHT}\n)"),
    "open_quotes": lambda n: n.write("accuracy", f"'''to do\n{RIGHT}"),
    "prose_and_magics": lambda n: n.write("accuracy", f"My answer:\n%ls\n{RIGHT}\nI'm done"),
    "timed_and_half_typed": lambda n: n.write("accuracy", f"%%time\n{RIGHT}\nfor x in"),
    "newer_syntax_beside": lambda n: n.write("accuracy", f'{RIGHT}\nprint(f"{{t["y"]}}")'),
    "cm_is_a_matrix": lambda n: n.add("cm = cm.confusion_matrix([0, 1], [0, 1])"),
    "cm_is_matplotlibs": lambda n: n.add("from matplotlib import cm"),
    "np_is_a_count": lambda n: n.add("np = 12"),
    "np_deleted": lambda n: n.add("del np"),
    "own_cm_used_later": lambda n: n.add("cm = [1]").write("accuracy", f"one = cm[0]\n{TIMES_ONE}"),
    "course_cm_in_an_answer": lambda n: n.add("cm = cm.confusion_matrix([1], [1])").write(
        "accuracy", f"one = cm.accuracy([1], [1])\n{TIMES_ONE}"
    ),
    "out": lambda n: by_number(n, "Out[3]", "setup"),
    "out_of_a_cell_below": lambda n: by_number(n, "Out[3]", "accuracy-check"),
    "out_by_its_other_name": lambda n: by_number(n, "_oh[3]", "setup"),
    "underscore_and_number": lambda n: by_number(n, "_3", "setup"),
    "underscore": lambda n: by_number(n, "_", "setup"),
    "out_with_outputs_cleared": lambda n: n.add("3 - 2").write(
        "accuracy", f"one = Out[2]\n{TIMES_ONE}"
    ),
    "underscore_of_a_supplied_cell": lambda n: n.write("total", "total = _"),
    "colab_path": one_from("one = np.loadtxt('/content/loans.csv')[0]"),
    "colab_folder": one_from("folder = '/content'\none = np.loadtxt(f'{folder}/loans.csv')[0]"),
    "colab_joined": one_from("one = np.loadtxt('/content/' + 'loans.csv')[0]"),
    "colab_drive": one_from("one = np.loadtxt('/content/drive/MyDrive/hw/loans.csv')[0]"),
    "colab_shell": one_from("!cp /content/loans.csv /content/a.csv\none = np.loadtxt('a.csv')[0]"),
    "windows_path": one_from(r"one = np.loadtxt(r'C:\Users\me\Downloads\loans.csv')[0]"),
    "home_path": one_from("one = np.loadtxt('~/Downloads/loans.csv')[0]"),
    "loop_below_a_result": one_from("one = len('a')\nwhile True: pass"),
}
HELD = {
    "library": (one_from("import no_such\none = no_such.one"), "missing library", "'no_such'"),
    "library_two_cells_up": (
        lambda n: one_from("one = ones[0]")(n).add("from no_such import ones"),
        "missing library",
        "'no_such'",
    ),
    "library_in_the_function": (
        lambda n: n.write("accuracy", HEAD + "import no_such"),
        "missing library",
        "'no_such'",
    ),
    "function_of_another_version": (
        lambda n: n.write("accuracy", HEAD + "return np.no_such(y_true == y_pred)"),
        "missing library",
        "'no_such'",
    ),
    "function_that_numpy_dropped": (
        lambda n: n.write("accuracy", HEAD + "return np.float(np.mean(y_true == y_pred))"),
        "missing library",
        "'float'",
    ),
    "library_that_fills_a_list": (
        one_from("import no_such\nones = []\nones.append(no_such.one)\none = len(ones)"),
        "missing library",
        "'no_such'",
    ),
    "file_left_at_home": (one_from("one = len(open('mine.txt').read())"), "not runnable", "mine"),
    "newer_syntax": (
        lambda n: n.write("accuracy", RIGHT.replace("(", "[T: ](", 1)),
        "not runnable",
        "SyntaxError",
    ),
    "saved_pass": (
        lambda n: ran(n.write("accuracy", WRONG), "accuracy-check", PASS),
        "saved pass",
        "Not yet",
    ),
    "saved_pass_and_echoes": (
        lambda n: ran(one_from("half = 1 / 0\none = 2 * half")(n), "accuracy-check", PASS),
        "saved pass",
        "ZeroDivisionError",
    ),
    "saved_pass_and_an_error_inside": (
        lambda n: ran(n.write("accuracy", f"{RIGHT}.gone"), "accuracy-check", PASS),
        "saved pass",
        "AttributeError",
    ),
    "saved_pass_in_another_cell": (
        lambda n: ran(
            n.write("accuracy", WRONG).add(check := "cm.check('accuracy', accuracy)"), check, PASS
        ),
        "saved pass",
        "Not yet",
    ),
}
if sys.version_info < (3, 12):
    HELD["newer_f_string"] = (
        lambda n: n.write("accuracy", RIGHT.replace("return", 'f"{dict(y=1)["y"]}"\n    return')),
        "not runnable",
        "f-string",
    )
LOST = {
    "misspelt_function": lambda n: n.write("accuracy", HEAD + "return np.meen(y_true == y_pred)"),
    "wrong_beside_an_unused_library": lambda n: n.write("accuracy", f"import no_such\n{WRONG}"),
    "wrong_beside_a_missing_file": lambda n: n.add("y_true = open('x')").write("accuracy", WRONG),
    "typo": one_from("one = 1 / 0"),
    "saved_failure": lambda n: ran(
        n.write("accuracy", WRONG), "accuracy-check", PASS, {"ename": "CheckFailed"}
    ),
}
PLOT = "import no_such\nno_such.plot()"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
OTHERS = {
    "plot": lambda n: ran(n.write("plot", PLOT), "plot", {"image/png": PNG + "\n"}),
    "svg": lambda n: ran(n.write("plot", PLOT), "plot", {"image/svg+xml": SVG}),
    "plot_below_its_cell": lambda n: n.write("plot", "").add(PLOT, "plot"),
    "asserts_passed": lambda n: ran(n.write("total", "total = gone"), "total-check"),
    "hidden_assert_raised": lambda n: n.write("total", "total = 6\ndef type(_): open('secret')"),
    "hidden_assert_failed": lambda n: ran(n.write("total", "total = 6.0"), "total-check"),
}


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("held") / "c", "c.Grading.seconds = 1")
    (course.source(LESSON) / "loans.csv").write_text("1\n2\n3\n")
    edited, last = source(course), "accuracy-check"
    edited.add(SOLUTION.format("pass"), last, grade_id="plot", solution=True, grade=True, points=1)
    edited.add_test("total-check", PLAIN, last)
    edited.add(SOLUTION.format("total = int(loans.sum())"), last, grade_id="total", solution=True)
    edited.add("cm.ConfusionMatrix(tp=6, fp=0, fn=0, tn=0).tp", last)
    edited.add("loans = np.loadtxt('loans.csv') * cm.accuracy([1], [1])", last).save()
    release_assignment(course, LESSON)
    edits = FREE | LOST | OTHERS | {student: case[0] for student, case in HELD.items()}
    for student, edit in edits.items():
        hand_in(course, student, edit(solved(course)))
    grade(course)
    return course


def marks(course, student):
    return read_record(course.record(LESSON, student)).marks[LESSON]


def failed(course, student):
    return {name: mark for name, mark in marks(course, student).items() if mark.points == 0}


def shown(course, student, cell):
    return Notebook(course.autograded(LESSON, student) / f"{LESSON}.ipynb")[cell]


@pytest.mark.parametrize("student", FREE)
def test_loses_nothing(graded, student):
    assert failed(graded, student) == {}


@pytest.mark.parametrize("student", HELD)
def test_waits_for_a_person_who_is_told_the_first_error(graded, student):
    _, reason, words = HELD[student]
    ((name, mark),) = failed(graded, student).items()
    assert (name, mark.hold.reason) == ("accuracy-check", reason)
    assert words in mark.hold.detail and "NameError" not in mark.hold.detail + mark.detail


@pytest.mark.parametrize("student", LOST)
def test_the_students_own_mistake_is_final(graded, student):
    holds = {name: mark.hold for name, mark in failed(graded, student).items()}
    assert holds == {"accuracy-check": None}


def test_feedback_names_the_first_error_and_not_its_echo(graded):
    assert "ZeroDivisionError" in marks(graded, "typo")["accuracy-check"].detail


def test_a_pass_still_starts_as_saved_notebooks_have_it():
    assert Verdict(Status.RIGHT).headline == "Right."


def test_plain_asserts_count_as_a_saved_pass_only_where_the_student_had_them(graded):
    assert failed(graded, "asserts_passed")["total-check"].hold.reason is HoldReason.SAVED_PASS
    assert failed(graded, "hidden_assert_failed")["total-check"].hold is None


def test_a_hold_tells_nothing_of_a_hidden_test(graded):
    mark = failed(graded, "hidden_assert_raised")["total-check"]
    assert mark.hold and "secret" not in mark.hold.detail + mark.detail


def test_the_marker_sees_a_saved_picture_labelled_as_saved(graded):
    error, label, picture = shown(graded, "plot", "plot")["outputs"]
    assert "no_such" in error["evalue"] and "saved" in label["text"]
    assert picture["data"]["image/png"].strip() == PNG
    drawing = json.dumps(shown(graded, "svg", "plot"))
    assert "data:image/svg+xml;base64" in drawing and "<script" not in drawing
    nbformat.validate(Notebook(graded.autograded(LESSON, "svg") / f"{LESSON}.ipynb").content)


def test_hand_marked_code_beside_its_cell_waits_to_be_marked(graded):
    assert marks(graded, "plot_below_its_cell")["plot"].status is ItemStatus.PENDING


def test_a_rehearsal_runs_every_cell_and_writes_nothing(course):
    notebook = solved(course).write("accuracy", "accuracy = (").save(course.root / "mine.ipynb")
    grader, before = Grader(course, LESSON), set(course.root.rglob("*"))
    with closing(grader.sandbox()) as sandbox:
        record, errors = grader.rehearse({f"{LESSON}.ipynb": notebook}, sandbox)
    assert [(each.master.name, each.error.partition(":")[0]) for each in errors] == [
        ("accuracy", "SyntaxError"),
        ("accuracy-check", "NameError"),
    ]
    assert record.marks[LESSON]["accuracy-check"].points == 0
    assert set(course.root.rglob("*")) == before


def test_feedback_has_the_banks_words_for_a_question_that_was_released_without_any(course):
    edited = source(course)
    edited.cells.pop(edited.cells.index(edited["line_accuracy"]) - 1)
    edited.save()
    release_assignment(course, LESSON)
    hand_in(course, "ada", untouched(course))
    shown = item(grade(course)["ada"], "line_accuracy")
    assert shown.heading == "Accuracy on the production line"
    assert shown.question.startswith("A camera on a production line")


@pytest.mark.parametrize("history", ["kept", "lost"])
def test_text_that_was_ever_released_is_no_answer(course, history):
    essay = written_answer(solved(course))
    handed_out = {"first": untouched(course)}
    for version in ("second", "third") if history == "kept" else ("second",):
        edited = source(course)
        question = edited.cells[edited.cells.index(edited[essay]) - 1]
        question["source"] = f"## The {version} question\n\nThe {version} rubric."
        for name in (essay, "accuracy"):
            edited.write(name, f"# The {version} prompt\n{edited[name]['source']}")
        edited.save()
        release_assignment(course, LESSON)
        handed_out[version] = untouched(course)
    if history == "lost":
        for path in course.earlier_releases(LESSON).glob("*/*.ipynb"):
            path.unlink()
    for version, notebook in handed_out.items():
        hand_in(course, version, notebook)
        if history == "kept":
            hand_in(course, f"{version}_stripped", notebook.strip("id"))
    answered = handed_out["first"]
    next(c for c in answered.cells if c["source"] == "YOUR ANSWER HERE")["source"] = "My reasons."
    hand_in(course, "answered", answered)
    for student in grade(course):
        answers = [mark.text for mark in marks(course, student).values() if mark.text]
        assert answers == (["My reasons."] if student == "answered" else []), student
