"""What every lesson must have, and that `lessons/` is what nbgrader makes of `solutions/`."""

import ast
import re
from itertools import pairwise

import numpy as np
from bs4 import BeautifulSoup

import cmlearn as cm
from cmlearn import bundled, exercises, widgets
from cmlearn.checking.functions import Implement
from cmlearn.checking.values import Calculate, Choose
from cmlearn.checking.verdict import Status
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.masters import cells_of, points_of
from scripts.build_lessons import build, with_questions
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
    answers = [cell for cell in cells if grading(cell).get("solution")]
    (written,) = exercises.written_of(lesson)

    assert cells[0].source.startswith(f"# {int(lesson.name[:2])}. {lesson.title}\n")
    assert "By the end you can" in cells[0].source
    (reading,) = (cell for cell in cells if cell.source.startswith("## Further reading"))
    assert reading.source.count("\n- ") in (2, 3)
    assert cells[-2].source == f"cm.practice(lessons=[{lesson.number}], count=5)"
    assert cells[-2].metadata.tags == ["self-study"]
    names = [grading(cell)["grade_id"] for cell in answers]
    assert names == [question.name for question in exercises.questions_of(lesson)]
    assert written.points == points_of(written.name)


def test_every_question_has_a_name_and_a_title_of_its_own():
    questions = [question for lesson in LESSONS for question in exercises.questions_of(lesson)]
    assert len({q.name for q in questions}) == len({q.title for q in questions}) == len(questions)


@every_lesson
def test_a_master_asks_each_question_in_the_banks_words(lesson):
    assert with_questions(lesson) == master(lesson), "run scripts/build_lessons.py"
    above = ""
    questions = {question.name: question for question in exercises.questions_of(lesson)}
    for cell in master(lesson).cells:
        if question := questions.get(grading(cell).get("grade_id")):
            assert f": {question.title}\n\n{question.prompt}" in above
            above = ""
        above += cell.source


@every_lesson
def test_a_prompt_does_not_point_into_its_lesson(lesson):
    pointing = r"\b(lesson|widget|as before|as always|same rules|(table|cell|one|figure) above)\b"
    for question in exercises.questions_of(lesson):
        assert question.title and question.prompt
        assert not re.search(pointing, question.full_prompt, re.IGNORECASE), question.name


@every_exercise()
def test_an_exercises_cells_work_outside_its_lesson(lesson, exercise):
    answer, check = cells_of(exercise.name)
    namespace = {"np": np, "cm": cm}
    exec(answer["source"], namespace)
    assert exercise.check(namespace[exercise.name]).passed
    assert check["source"].startswith(f'cm.check("{exercise.name}", {exercise.name})')


@every_lesson
def test_each_prediction_takes_a_guess(lesson):
    asked = []
    for cell, following in pairwise(master(lesson).cells):
        if "**Predict" in cell.source:
            assert "**Predict" in cell.source.split("\n\n")[-1], "it must end its cell"
            asked += [re.fullmatch(r'cm\.guess\("(\w+)"\)', following.source)[1]]
    assert asked == list(exercises.guesses_of(lesson))
    for name, guess in exercises.guesses_of(lesson).items():
        shown = cm.guess(name)
        assert shown.guess is guess, "an earlier lesson has this name"
        assert guess.answer in guess.options
        page = BeautifulSoup(shown._repr_html_(), "html.parser")
        assert [each.summary.text for each in page("details")] == list(guess.options)
        said = [each.div.text for each in page("details", open=False)]
        assert ["Good guess" in each for each in said] == [o == guess.answer for o in guess.options]
        assert guess.why not in repr(shown)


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
        shown = exercise.with_numbers(numbers).full_prompt
        assert all(f"{exercise.meanings[name]} | {numbers[name]} |" in shown for name in numbers)
        for name, value in numbers.items():
            redrawn = re.sub(rf"(?m)^{name} = .*", f"{name} = {value!r}", redrawn, count=1)
        assert (
            exercise.with_numbers(numbers).check(answer_in(redrawn, lesson, exercise.name)).passed
        )


@every_exercise(Choose)
def test_every_option_shown_is_explained(lesson, exercise):
    assert re.findall(r"- \*\*(\w)\.", exercise.prompt) == list(exercise.options)
