"""What the marking page shows and saves. Nothing that it is sent says whose an answer is."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from nbgrader.api import MissingEntry

from cmlearn.checking.plain import is_number
from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook.hand_marks import HandMark, Pile
from cmlearn.classroom.notebooks.masters import Role, read_masters
from cmlearn.classroom.notebooks.parsing import SubmittedCell, read_cells
from cmlearn.classroom.notebooks.pictures import pictures_of, without_attachments
from cmlearn.classroom.publishing.markup import as_markup
from cmlearn.errors import UserError
from cmlearn.tutor.masters import SOLUTION_MARKER

LONGEST_COMMENT = 20_000
_RUBRIC = re.compile(r"^ *\|? *rubric *\|.*\n.*-.*((?:\n.*\|.*)+)", re.IGNORECASE | re.MULTILINE)
_ROW = re.compile(r"\|? *(.+?) *\| *(\d+(?:\.\d+)?)(?: *(?:points?|pts?))? *\|?")


class Question(NamedTuple):
    notebook: str
    cell: str
    title: str
    prompt: str  # HTML
    model: str
    is_code: bool
    rubric: dict[str, float]


def split_rubric(question: str) -> tuple[str, dict[str, float]]:
    """The question without its rubric's table, and the points of each row."""
    if table := _RUBRIC.search(question):
        rows = [_ROW.fullmatch(line.strip()) for line in table[1].strip().split("\n")]
        rubric = {row[1]: float(row[2]) for row in rows if row}
        if len(rubric) == len(rows):
            rubric = {words: n for words, n in rubric.items() if words.strip("*_: ") != "Total"}
            return question.replace(table[0], ""), rubric if any(rubric.values()) else {}
    return question, {}


class Desk:
    """Several threads, and several desks, may work on one assignment at once."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.questions = list(self._read_questions())
        if not self.questions:
            raise UserError(f"{assignment} has no written answers to mark.")

    def _read_questions(self) -> Iterator[Question]:
        for master in read_masters(self.course, self.assignment):
            source = read_cells(self.course.source(self.assignment) / master.file_name)
            models = {cell.name: SOLUTION_MARKER.sub("", cell.source).strip() for cell in source}
            for cell in master.graded:
                if cell.role is Role.ANSWER:
                    prompt, rubric = split_rubric(cell.question)
                    title, is_code = cell.heading or cell.name, cell.kind == "code"
                    prompt = as_markup(prompt, pictures=True)
                    shown = title, prompt, models.get(cell.name, ""), is_code, rubric
                    yield Question(master.name, cell.name, *shown)

    def progress(self) -> list[tuple[str, int, int]]:
        """Each question's name, how many answers wait, and how many there are."""
        counts = []
        for question in self.questions:
            with self._pile(question) as pile:
                counts.append((question.cell, len(pile.waiting), len(pile.students)))
        return counts

    def open(self, number: int, marker: str, answer: str = "", after: str = "") -> dict[str, Any]:
        """That answer, or else the next that waits."""
        with self._pile(self.questions[number]) as pile:
            chosen = answer if answer in pile.students else pile.next_for(marker, after)
            return self._view(self.questions[number], pile, marker, chosen)

    def save(
        self, number: int, marker: str, answer: str, revision: str, mark: HandMark
    ) -> dict[str, Any]:
        """Gives the next answer or, with `conflict`, this one as it now stands."""
        question = self.questions[number]
        with self._pile(question) as pile:
            if not is_number(mark.points) or not 0 <= mark.points <= pile.most:
                raise UserError(f"Give a mark from 0 to {pile.most:g}.")
            if len(mark.comment) > LONGEST_COMMENT:
                raise UserError(f"A comment may have {LONGEST_COMMENT:,} characters.")
            if answer not in pile.students:
                raise UserError("This answer has been taken out of the course. Skip it.")
            ticked = [words for words in question.rubric if words in mark.ticked]
            comment = mark.comment.strip().encode(errors="replace").decode()
            saved = pile.save(answer, HandMark(float(mark.points), ticked, comment), revision)
            shown = pile.next_for(marker, answer) if saved else answer
            return self._view(question, pile, marker, shown) | {"conflict": not saved}

    @contextmanager
    def _pile(self, question: Question) -> Iterator[Pile]:
        with self.course.locked(quietly=True), self.course.gradebook() as gradebook:
            try:
                pile = Pile(self.course, gradebook, self.assignment, *question[:2])
            except MissingEntry:
                raise UserError("The assignment has changed. Start the command again.") from None
            yield pile
            gradebook.db.commit()

    def _view(
        self, question: Question, pile: Pile, marker: str, answer: str | None
    ) -> dict[str, Any]:
        # The rubric keeps its proportions when the question is given other points.
        scale = pile.most / (sum(question.rubric.values()) or 1)
        view = {
            "most": pile.most,
            "rubric": [(words, scale * points) for words, points in question.rubric.items()],
            "ids": list(pile.students),
            "waiting": len(pile.waiting),
            "comments": pile.comments(),
            "answer": None,
        }
        if answer:
            standing = pile.standing(answer)
            view["answer"] = {
                "id": answer,
                **standing._asdict(),
                "mark": standing.mark._asdict(),
                "shared": answer in pile.claimed_by_others(marker),
                **self._work(question, pile.students[answer], pile.name_of(answer)),
            }
        pile.claim(marker, answer or "")
        return view

    def _work(self, question: Question, student: str, name: str) -> dict[str, Any]:
        """As the formgrader shows it: in full, with its pictures and what it printed."""
        path = self.course.autograded(self.assignment, student) / f"{question.notebook}.ipynb"
        try:
            cells = json.loads(path.read_bytes())["cells"]
            named = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in cells}
            cell = named[question.cell]
        except (OSError, ValueError, KeyError):
            raise UserError(f"Run `cmlearn course grade {self.assignment}` first.") from None
        if "".join(cells[0]["source"]).startswith("**Not graded.**"):
            unread = "This student's latest file could not be read. Skip it."
            return {"text": "", "printed": unread, "pictures": []}
        outputs = cell.get("outputs", [])
        printed = "".join("".join(each.get("text", each.get("evalue", ""))) for each in outputs)
        return {
            "text": _unsigned(without_attachments("".join(cell["source"])), student, name),
            "printed": _unsigned(printed, student, name),
            "pictures": pictures_of(SubmittedCell(cell)),
        }


def _unsigned(text: str, student: str, name: str) -> str:
    """Without its writer's full name or id. One word, such as Will or Mark, may be just a word."""
    last, _, first = name.partition(", ")
    signs = [each for each in (name, f"{first} {last}".strip()) if " " in each]
    signs += [student] if len(student) > 5 and not student.isalpha() else []
    for sign in signs:
        text = re.sub(rf"(?<!\w){re.escape(sign)}(?!\w)", "[name]", text, flags=re.IGNORECASE)
    return text
