"""nbgrader's own commands in a course, and stock nbgrader as the reference for scores."""

import csv
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin
from traitlets.utils.importstring import import_item

from cmlearn.classroom.results import GradeStatus
from tests.classroom.handing_in import (
    LESSON,
    copy_of,
    grade,
    hand_in,
    lost,
    needs_linux,
    solved,
    submitted,
    untouched,
)
from tests.platforms import not_on_windows

pytestmark = [  # nbgrader's own
    pytest.mark.filterwarnings("ignore:Object of type .* not in session"),
    pytest.mark.filterwarnings("ignore:Passing unrecognized arguments"),
]
WRONG = "def accuracy(y_true, y_pred):\n    return np.mean(y_true != y_pred)"


def auto_scores(course):
    with course.gradebook() as gradebook:
        return {
            (row.student.id, row.name): (row.auto_score, row.needs_manual_grade)
            for notebook in gradebook.notebook_submissions(LESSON, LESSON)
            for row in notebook.grades
        }


def exported(course, plugin):
    with course.gradebook() as gradebook:
        plugin(to=str(course.root / "grades.csv")).export(gradebook)
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def autograde(course, **options):
    layout = CourseDirectory(root=str(course.root), assignment_id=LESSON)
    Autograde(layout, **options).start()


def test_scores_are_stock_nbgraders_on_a_well_behaved_notebook(course, tmp_path):
    blank = untouched(course)["harmless_and_cleared"]["source"]
    hand_in(
        course, "ada", solved(course).write("accuracy", WRONG).write("harmless_and_cleared", blank)
    )
    stock = copy_of(course, tmp_path / "stock")
    autograde(stock)
    assert lost(grade(course)["ada"]) == {"accuracy", "harmless_and_cleared"}
    assert auto_scores(course) == auto_scores(stock)


@needs_linux
def test_nbgrader_autograde_repairs_confines_and_scores_as_we_do(course, tmp_path):
    hand_in(course, "copied", solved(course).copy("accuracy", after="accuracy"))
    hand_in(course, "damaged", solved(course)).write_text("{")
    solved(course).save(submitted(course, "renamed").with_name("homework (1).ipynb"))
    nosy = f"del accuracy; accuracy = open({str(course.root / 'gradebook.db')!r}) and mine"
    hand_in(course, "nosy", solved(course).append("accuracy", f"mine = accuracy; {nosy}"))
    ours = copy_of(course, tmp_path / "ours")
    autograde(course, config=course.config)
    results = grade(ours)
    assert auto_scores(course) == auto_scores(ours)
    assert lost(results["nosy"]) == {"accuracy"}
    assert lost(results["copied"]) == lost(results["renamed"]) == set()
    assert results["damaged"].status is GradeStatus.UNREADABLE


@not_on_windows("nbgrader has no exchange there.")
def test_the_exchange_the_formgraders_buttons_and_export_work(new_course, tmp_path, monkeypatch):
    (tmp_path / "exchange").mkdir()
    course = copy_of(new_course, tmp_path / "course", f"c.Exchange.root = r'{tmp_path}/exchange'")
    monkeypatch.chdir(course.root)
    folder = hand_in(course, "ada", solved(course).write("accuracy", WRONG)).parent
    (folder / "timestamp.txt").write_text("2030-01-01 00:00:00 UTC")
    (folder / "submission_secret.txt").write_text("0123")
    buttons = NbGraderAPI(config=course.config)
    for press in (buttons.generate_assignment, buttons.release_assignment):
        assert press(LESSON)["success"]
    assert buttons.autograde(LESSON, "ada")["success"]
    assert buttons.generate_feedback(LESSON)["success"]
    page = course.root / "feedback" / "ada" / LESSON / f"{LESSON}.html"
    assert "HIDDEN TESTS" not in page.read_text(encoding="utf-8")

    page.with_name("submission_secret.txt").unlink()
    hand_in(course, "emailed", solved(course))
    scores = [result.score for result in grade(course).values()]
    assert buttons.release_feedback(LESSON)["success"]
    assert page.read_bytes() in map(Path.read_bytes, tmp_path.glob("exchange/*/feedback/*.html"))
    assert sorted(float(row["score"]) for row in exported(course, CsvExportPlugin)) == scores


def test_nbgrader_export_keeps_its_columns_and_gives_a_damaged_file_no_zero(course):
    hand_in(course, "ada", solved(course))
    hand_in(course, "bob", solved(course)).write_text("{")
    score = grade(course)["ada"].score
    columns = list(exported(course, CsvExportPlugin)[0])
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("ada", last_name="King, Countess")
    bob, ada = exported(course, import_item(course.config.ExportApp.plugin_class))
    assert list(ada) == columns
    assert (ada["last_name"], float(ada["score"]), bob["score"]) == ("King, Countess", score, "")


def test_unconfined_grading_gives_the_same_scores(course):
    course.settings.unconfined = True
    kernel = "%pip install nothing\nimport asyncio\nawait asyncio.sleep(0)\n"
    notebook = solved(course).add("import os; os._exit(0)").write("accuracy", WRONG)
    hand_in(
        course, "ada", notebook.write("unpack_table", kernel + notebook["unpack_table"]["source"])
    )
    ada = grade(course)["ada"]
    assert lost(ada) == {"accuracy"}
    assert "crash" in ada.notes[0]
