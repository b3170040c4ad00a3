"""Write the source of a new assignment from exercises and families, and release it."""

import keyword
import math
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell

from cmlearn.checking.problems import Family
from cmlearn.checking.written import Written
from cmlearn.classroom.collecting.submitted import Submitted
from cmlearn.classroom.course import Course, log
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.notebooks import bank
from cmlearn.classroom.notebooks.papers import MOST_VERSIONS, POINTS, refuse_if_public
from cmlearn.classroom.notebooks.parsing import START_ASSIGNMENT
from cmlearn.classroom.releasing import release
from cmlearn.errors import UserError
from cmlearn.tables.table import quoted
from cmlearn.tutor.masters import cells_of

READY_EXAMS = {
    "midterm": """
        lay_out_a_matrix change_the_positive_class rate_from_counts rate_at_a_threshold
        raise_the_threshold chance_after_a_result=2 move_to_another_place lead_on_one_beta=2
        what_moves_f read_a_roc_curve=2 auc_from_scores=2 balanced_from_counts kappa_from_counts=2
        ap_from_scores=2
    """,
    "final": """
        count_one_outcome perfect_on_one odds_after_a_flag=2 winner_on_f1 curves_that_cross=2
        repair_with_weights=2 cost_from_counts threshold_by_rule=2 f2_against_the_bill
        shape_of_the_diagram brier_from_scores=2 metric_of_one_class average_over_classes=2
        margin_of_a_rate=2 verdict_on_two_models iou_of_two_boxes match_the_detections=2
        skill_or_memory saving_over_no_model=2 rate_of_the_other_group=2
    """,
}

_FEWEST_VERSIONS = 100
_PAPERS = 10**8  # With so many, two of 300 students get the same one in one class of 2,000.
_TAKEN = ("cm", "np", "paper", "setup", "student_id")
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_OWN_ID = (
    "Your questions are your own. Type your student id between the quotes below, and then choose "
    "**Run ▸ Run All Cells** to see them. Keep the same id to the end: another has other questions."
)
_HOMEWORK = (
    "Each question has a cell for your answer, and then a cell that checks it. Try as often as you "
    "like. A check that fails says how to get a hint."
)
_EXAM = (
    "Each question has a cell for your answer, and then a check. **The check confirms only that "
    "the answer has the right form**, not that it is right. One answer counts for each question: "
    "the one that its check notes when all the cells are run from the top."
)
_HANDING_IN = "When you have finished, run all the cells, save the notebook and hand in that file."


class Question(NamedTuple):
    entry: bank.Entry
    name: str  # of its answer
    points: float


def compose(course: Course, assignment: str, wanted: Sequence[str], exam: bool) -> list[Question]:
    """`wanted` has names, each with `=POINTS` if it likes. A ready exam needs none."""
    if not re.fullmatch(r"[^\W_][\w.-]{0,99}", assignment) or assignment.endswith(".ipynb"):
        raise UserError(
            f"Name it with letters, digits and hyphens, as in quiz-1, not {assignment!r}."
        )
    if not wanted and assignment not in READY_EXAMS:
        raise UserError(
            "Name its exercises, which `cmlearn course exercises` lists. "
            f"Only {' and '.join(READY_EXAMS)} come ready."
        )
    if wanted and assignment in READY_EXAMS and wanted[0] not in READY_EXAMS and not exam:
        raise UserError(
            f"To add to the ready {assignment}, name it first: `cmlearn course new {assignment} "
            f"{assignment} {' '.join(wanted)}`. For an exam of these alone, add --exam."
        )
    if ready := READY_EXAMS.get(wanted[0] if wanted else assignment):
        wanted, exam = [*ready.split(), *wanted[1:]], True
    questions = list(_questions(course, wanted, exam))
    with guarded(course):
        folder = course.source(assignment)
        if assignment.casefold() in (each.name.casefold() for each in course.sources.glob("*")):
            raise UserError(f"{folder} exists already. Edit it there, or choose another name.")
        if sat := Submitted(course, assignment).receipts():
            raise UserError(
                f"Work was handed in for an earlier {assignment}, and would be graded as this one. "
                f"Choose another name, or move it away: {course.submitted(assignment, '*')}, "
                f"from {quoted([each.student.id for each in sat], most=5)}."
            )
        try:
            folder.mkdir(parents=True)
            nbformat.write(_notebook(assignment, questions, exam), folder / f"{assignment}.ipynb")
            release(course, assignment)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    for entry in dict.fromkeys(each.entry for each in questions if exam and each.entry.lesson):
        if _is_soon_exhausted(entry):
            log.warning(
                "%s varies little, so practice can show a student their answer.", entry.name
            )
    return questions


def _is_soon_exhausted(entry: bank.Entry) -> bool:
    """Whether its problems repeat, but for the order of their options."""
    prompts = (entry.problem(seed, 0).prompt for seed in range(_FEWEST_VERSIONS))
    different = {frozenset(re.sub(r"\*\*\w\.\*\*", "", each).split("\n")) for each in prompts}
    return len(different) < 0.9 * _FEWEST_VERSIONS


def _questions(course: Course, wanted: Sequence[str], exam: bool) -> Iterator[Question]:
    times: Counter[str] = Counter()
    for number, typed in enumerate(wanted, start=1):
        called, has_points, points = typed.rstrip(",").partition("=")
        entry = bank.find(called, course.root)
        if has_points and not re.fullmatch(r"\d{1,4}(\.\d+)?|\.\d+", points):
            raise UserError(
                f"Give points as a number, as in {called}=2 or {called}=1.5, not {typed}."
            )
        if exam:
            refuse_if_public(entry, course.root)
        times[called] += 1
        if times[called] > 1 and entry.kind not in ("family", "calculation"):
            raise UserError(f"{called} is named twice, and would be the same question.")
        name = called if times[called] == 1 else f"{called}_{times[called]}"
        # In an exam, a name would say where to look the answer up.
        if exam or not name.isidentifier() or keyword.iskeyword(name) or name in _TAKEN:
            name = f"answer_{number}"
        yield Question(entry, name, float(points) if has_points else entry.points)


def _notebook(assignment: str, questions: list[Question], exam: bool) -> NotebookNode:
    drawn = {each.name: each.entry.name for each in questions if each.entry.is_drawn}
    title = re.sub(r"[-_]+", " ", assignment)
    advice = [_EXAM if exam else _HOMEWORK, _HANDING_IN, *([_OWN_ID] if drawn else ())]
    cells = [
        new_markdown_cell("\n\n".join([f"# {title[0].upper()}{title[1:]}", *advice])),
        _cell("setup", f"import numpy as np\n\nimport cmlearn as cm\n\n{START_ASSIGNMENT}"),
    ]
    if drawn:
        cells += _paper(drawn, exam)
    for number, question in enumerate(questions, start=1):
        cells += _cells(number, question, exam)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    metadata = {
        "kernelspec": _KERNEL,
        "language_info": {"name": "python"},
        "cmlearn": {"exam": exam},
    }
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _paper(drawn: dict[str, str], exam: bool) -> list[NotebookNode]:
    versions = min(max(math.ceil(_PAPERS ** (1 / len(drawn))), _FEWEST_VERSIONS), MOST_VERSIONS)
    lines = "".join(f'        "{name}": "{called}",\n' for name, called in drawn.items())
    return [
        _cell("student_id", _solved('student_id = ""', 'student_id = "instructor"'), solution=True),
        _cell(
            "paper",
            f"paper = cm.draft_paper(\n    student_id,\n    exam={exam},\n"
            f"    versions={versions},\n    questions={{\n{lines}    }},\n)",
        ),
    ]


def _cells(number: int, question: Question, exam: bool) -> Iterator[NotebookNode]:
    entry, name, points = question
    declared = entry.declared
    title = f"Question {number}" + (f": {declared.title}" if declared.title and not exam else "")
    heading = f"## {title}\n\n*{POINTS}*"
    if entry.is_drawn:
        yield new_markdown_cell(heading)
        yield _cell(f"{name}-question", f'paper.show("{name}")')
        stub = _solved(f"{name} = ...", f'{name} = paper.answer("{name}")')
        yield _cell(name, stub, solution=True)
        test = _cell(f"{name}-check", f'paper.check("{name}", {name})', grade=True, points=points)
        test.metadata.tags = ["raises-exception"]
        yield test
        return
    assert not isinstance(declared, Family)
    if isinstance(declared, Written) and points != declared.points:
        declared = _reweighted(declared, points)
    yield new_markdown_cell(f"{heading}\n\n{declared.full_prompt}")
    if entry.lesson:
        *_, graded = cells = [from_dict(cell) for cell in cells_of(entry.name)]
        graded.metadata.nbgrader.points = points
        yield from cells
    else:
        flags = _cell(name, "", solution=True, grade=True, points=points).metadata
        yield new_markdown_cell(_solved("", "Your model answer.").strip(), metadata=flags)


def _reweighted(question: Written, points: float) -> Written:
    """Its rubric's rows still add up to its points."""
    words, shares = zip(*question.rubric, strict=True)
    totals = (round(points * each / question.points, 2) for each in accumulate(shares, initial=0))
    rows = (round(after - before, 2) for before, after in pairwise(totals))
    return replace(question, rubric=tuple(zip(words, rows, strict=True)))


def _solved(stub: str, solution: str) -> str:
    return f"{stub}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION"


def _cell(name: str, source: str, **flags: float) -> NotebookNode:
    usual = {"grade": False, "solution": False, "task": False, "locked": "solution" not in flags}
    nbgrader = {"grade_id": name, "schema_version": 3, **usual, **flags}
    return new_code_cell(source, metadata={"nbgrader": nbgrader})
