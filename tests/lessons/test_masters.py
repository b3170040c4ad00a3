"""What every lesson must have, and that `lessons/` is what nbgrader makes of `solutions/`."""

import ast
import re

from cmlearn import bundled, exercises, widgets
from cmlearn.checking.functions import Implement
from cmlearn.checking.values import Calculate, Choose
from cmlearn.checking.verdict import Status
from cmlearn.syllabus import LESSONS
from scripts.build_lessons import build
from tests.lessons.notebooks import (
    answer_in,
    cell_named,
    every_exercise,
    every_lesson,
    grading,
    master,
    read,
)


def widgets_in(lesson):
    code = "\n".join(cell.source for cell in master(lesson).cells if cell.cell_type == "code")
    return set(re.findall(r"cm\.widgets\.(\w+)", code))


@every_lesson
def test_a_lesson_has_all_its_parts(lesson):
    cells = master(lesson).cells
    declared = exercises.of_lesson(lesson)
    answers = [cell for cell in cells if grading(cell).get("solution")]
    (written,) = (cell for cell in answers if cell.cell_type == "markdown")

    assert cells[0].source.startswith(f"# {int(lesson.name[:2])}. {lesson.title}\n")
    assert "By the end you can" in cells[0].source
    names = [grading(cell)["grade_id"] for cell in answers if cell is not written]
    assert names == [exercise.name for exercise in declared]

    rubric = cells[cells.index(written) - 1].source
    points = re.findall(r"\| (\d+) \|$", rubric, re.MULTILINE)
    assert sum(map(int, points)) == grading(written)["points"]


def test_every_exercise_has_a_name_of_its_own():
    names = [exercise.name for lesson in LESSONS for exercise in exercises.of_lesson(lesson)]
    assert len(set(names)) == len(names)


def test_every_widget_is_met_in_a_lesson():
    assert set().union(*map(widgets_in, LESSONS)) == set(widgets.__all__)


@every_lesson
def test_a_master_is_stored_clean(lesson):
    for cell in master(lesson).cells:
        assert not cell.get("outputs"), "clear the outputs, then save the master"
        assert "cm.solution" not in cell.source or "self-study" in cell.metadata.get("tags", [])


@every_lesson
def test_the_lesson_has_not_drifted_from_its_master(lesson, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # The guide runs the script without activating the environment.
    build([bundled.MASTERS / lesson.notebook], tmp_path)
    assert read(tmp_path, lesson) == read(bundled.LESSONS, lesson), "run scripts/build_lessons.py"


@every_lesson
def test_the_lesson_gives_nothing_away(lesson):
    notebook = read(bundled.LESSONS, lesson)
    for cell in notebook.cells:
        assert not re.search("BEGIN SOLUTION|HIDDEN TESTS", cell.source)
    for exercise in exercises.of_lesson(lesson):
        assert "seed" not in cell_named(notebook, f"{exercise.name}-check").source
        untouched = answer_in(cell_named(notebook, exercise.name).source, lesson, exercise.name)
        assert exercise.check(untouched).status is Status.NOT_ATTEMPTED


@every_lesson
def test_no_cell_takes_over_an_answers_name(lesson):
    names = {exercise.name for exercise in exercises.of_lesson(lesson)}
    for cell in master(lesson).cells:
        if cell.cell_type == "code":
            assigned = {
                node.id
                for statement in ast.parse(cell.source).body
                if not isinstance(statement, ast.FunctionDef)
                for node in ast.walk(statement)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            }
            assert assigned & names <= {grading(cell).get("grade_id")}


@every_exercise()
def test_a_model_solution_passes_without_any_other_answer(lesson, exercise):
    answer = answer_in(cell_named(master(lesson), exercise.name).source, lesson, exercise.name)
    for seed in range(4):
        assert exercise.check(answer, seed).passed


@every_exercise()
def test_a_check_is_graded_and_does_not_stop_run_all(lesson, exercise):
    cell = cell_named(master(lesson), f"{exercise.name}-check")
    assert grading(cell)["points"] > 0
    assert grading(cell)["locked"]
    assert "raises-exception" in cell.metadata.tags
    assert ("HIDDEN TESTS" in cell.source) == isinstance(exercise, Implement)


@every_exercise(Calculate)
def test_a_calculation_holds_for_a_courses_own_numbers(lesson, exercise):
    source = cell_named(master(lesson), exercise.name).source
    assert {name: answer_in(source, lesson, name) for name in exercise.given} == exercise.given
    for seed in range(20):
        numbers = exercise.draw_numbers(seed)
        assert numbers.keys() == exercise.given.keys()
        redrawn = source
        for name, value in numbers.items():
            redrawn = re.sub(rf"(?m)^{name} = .*", f"{name} = {value!r}", redrawn, count=1)
        assert (
            exercise.with_numbers(numbers).check(answer_in(redrawn, lesson, exercise.name)).passed
        )


@every_exercise(Choose)
def test_every_option_shown_is_explained(lesson, exercise):
    cells = master(lesson).cells
    question = cells[: cells.index(cell_named(master(lesson), exercise.name))]
    shown = next(
        found for cell in question[::-1] if (found := re.findall(r"- \*\*(\w)\.", cell.source))
    )
    assert shown == list(exercise.options)
