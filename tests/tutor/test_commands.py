import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from IPython import display

import cmlearn as cm
from cmlearn import tutor
from cmlearn.checking.verdict import as_html
from cmlearn.syllabus import LESSONS
from cmlearn.tutor import journal
from tests.lessons.notebooks import grading, master


def really_recall(y_true, y_pred):
    return np.sum(y_true & y_pred) / np.sum(y_true)


def test_a_wrong_answer_raises_with_its_name_and_smallest_example():
    with pytest.raises(AssertionError) as raised:
        cm.check("precision", really_recall)
    assert isinstance(raised.value, cm.CheckFailed)
    assert raised.value.misconception == "recall instead of precision"
    assert str(raised.value).splitlines()[1:] == [
        "    y_true = [1, 1]",
        "    y_pred = [1, 0]",
        "    expected: 1.0",
        "    yours:    0.5",
    ]


def test_the_learners_text_stays_text():
    with pytest.raises(cm.CheckFailed) as raised:
        cm.check("precision", lambda t, p: int("<img src=x>"))
    html = as_html(raised.value.verdict)
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html


def test_a_courses_numbers_replace_the_public_ones():
    given = {"bags": 100, "threats": 5, "alarms": 10, "caught": 4}
    cm.check("harmless_and_cleared", 89, given=given)
    with pytest.raises(cm.CheckFailed):
        cm.check("harmless_and_cleared", 1868, given=given)


def test_progress_survives_a_restart_and_a_torn_line():
    cm.check("name_the_outcome", "b")
    with journal.JOURNAL.open("ab") as file:
        file.write(b"\nsol\xff")
    cm.check("harmless_and_cleared", 1868)
    with pytest.raises(cm.CheckFailed):
        cm.check("line_accuracy", 0.5)
    program = "import cmlearn; print(cmlearn.progress().rows[0].solved)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2\n"


def test_hints_come_one_at_a_time_even_where_nothing_can_be_saved(capsys):
    Path(".cmlearn").touch()
    shown = []
    for _ in range(4):
        cm.hint("precision")
        shown.append(capsys.readouterr().out.count("Hint "))
    assert shown == [1, 2, 3, 3]


def test_a_solution_comes_from_the_master_without_the_starting_point(capsys):
    cm.solution("predict_at")
    shown = capsys.readouterr().out
    assert "scores >= threshold" in shown
    assert "scores > threshold" not in shown
    assert "SOLUTION" not in shown


def test_an_assignment_shows_hints_but_no_solution(capsys):
    cm.start_assignment()
    for _ in range(3):
        cm.hint("recall")
    cm.solution("recall")
    shown = capsys.readouterr().out
    assert shown.startswith("This notebook is an assignment.")
    assert "Hint 2 of 2" in shown
    assert "def recall" not in shown
    assert "cm.solution" not in shown


def test_the_reference_is_the_manuals_page(capsys):
    cm.reference()
    page = Path(__file__).parents[2] / "docs" / "metrics.md"
    assert capsys.readouterr().out == page.read_text(encoding="utf-8") + "\n"


@pytest.mark.parametrize("command", [cm.hint, cm.solution, lambda name: cm.check(name, 1)])
def test_a_misspelt_name_gets_a_suggestion(command):
    with pytest.raises(ValueError, match="Did you mean 'precision'"):
        command("precison")


def test_every_written_answer_has_a_hint(capsys):
    cells = (cell for lesson in LESSONS for cell in master(lesson).cells)
    written = [c for c in cells if c.cell_type == "markdown" and grading(c).get("solution")]
    for cell in written:
        cm.hint(grading(cell)["grade_id"])
    assert capsys.readouterr().out.count("rubric") == len(written) == len(LESSONS)


@pytest.fixture
def failing(monkeypatch):
    """Gives the HTML that a failed check shows in a notebook."""
    outputs = []
    monkeypatch.setattr(tutor, "running_shell", lambda: True)
    monkeypatch.setattr(display, "display", lambda data, **_: outputs.append(data))

    def failing(name, answer):
        with pytest.raises(cm.CheckFailed):
            cm.check(name, answer)
        return outputs[-1]["text/html"]

    return failing


def test_a_failed_check_offers_hints_and_after_a_second_try_the_solution(failing):
    Path(LESSONS[1].notebook).touch()
    first, second = (failing("precision", really_recall) for _ in range(2))
    assert "Hint 1 of" in first
    assert 'href="02-precision-recall.ipynb#Two-questions"' in first
    assert "cm.widgets.metric_explorer()" in first
    assert "def precision" not in first
    assert "Show solution" in second
    assert "def precision" in second


def test_an_assignments_failed_check_never_holds_the_solution(failing):
    cm.start_assignment()
    for _ in range(4):
        cm.hint("precision")
        shown = failing("precision", really_recall)
        assert "Hint 1 of" in shown
        assert "solution" not in shown
        assert "def precision" not in shown


def test_no_attempt_still_raises_but_is_not_a_try(failing):
    for _ in range(3):
        shown = failing("precision", ...)
        assert "Hint 1 of" in shown
        assert "Show solution" not in shown
    assert not journal.JOURNAL.exists()


def test_a_lessons_mistake_is_evidence_once_however_often_its_cell_is_run(failing):
    for _ in range(3):
        failing("precision", really_recall)
    (answer,) = journal.answers(journal.read(Path()))
    assert answer.showed == "precision and recall swapped"
    assert [entry.name for entry in cm.progress().misconceptions] == [answer.showed]


@pytest.mark.parametrize("peek", [cm.hint, cm.solution])
def test_a_pass_after_help_is_no_evidence(peek):
    peek("name_the_outcome")
    cm.check("name_the_outcome", "b")
    assert journal.answers(journal.read(Path())) == []


@pytest.mark.parametrize("command", [cm.practice, cm.final_test])
def test_practice_and_its_solutions_are_off_in_an_assignment(command, capsys):
    cm.start_assignment()
    assert command() is None
    assert "off in an assignment" in capsys.readouterr().out
