"""Which version of each question a student saw, going by what is left in their notebook.

A question's saved output names the id and the release that it was shown for, and that settles it.
Failing that, the paper's own output does, and failing that the id as it is typed.
"""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cmlearn.classroom.notebooks.papers import EDITION, Key, Keys, questions_in
from cmlearn.classroom.notebooks.parsing import SubmittedCell
from cmlearn.classroom.notebooks.syntax import parse
from cmlearn.tutor.paper import EARLIER, OPENED, SHOWN, Variant, tidy_id

_MOST_RIVALS = 20
_LINE = re.compile(rf'^({SHOWN}|{OPENED}|{EARLIER}) (\[".{{1,2500}}", "\w+"\])$', re.MULTILINE)


class Sitting:
    def __init__(self, keys: Keys, cells: Sequence[SubmittedCell]) -> None:
        self._keys = keys
        self._shown: dict[str, Variant] = {}
        opened, earlier, shown = [], [], []
        for cell in sorted(cells, key=lambda cell: cell.number):  # What was run last counts.
            marks = list(_variants_in(cell))
            opened += [variant for label, variant in marks if label == OPENED]
            earlier += [variant for label, variant in marks if label == EARLIER]
            shown += (here := [variant for label, variant in marks if label == SHOWN])
            self._shown |= zip(questions_in(cell.source, "show"), here, strict=False)
        typed = _typed_id(cells)
        editions = [each for cell in cells for each in EDITION.findall(cell.source)]
        as_typed = [Variant(typed, each) for each in editions or keys.files if typed]
        self._otherwise = opened[-1:] or shown[-1:] or as_typed
        self.has_outputs = bool(opened or shown)
        # Every variant that they may have answered. Only outputs show that an id was never used.
        seen = [*earlier, *opened, *shown, *(() if opened else as_typed)]
        self.rivals = list(dict.fromkeys(seen))[-_MOST_RIVALS:]

    def question(self, name: str) -> tuple[Variant, Key]:
        """Raises LookupError, with the reason, if it cannot be known."""
        variants = [self._shown[name]] if name in self._shown else self._otherwise
        if not variants:
            raise LookupError("The notebook has no id, and no saved question.")
        if any(each.edition not in self._keys.files for each in variants):
            raise LookupError("Its paper is not from any release of this assignment that is kept.")
        keys = [self._keys.key(each, name) for each in variants]
        if len({key and key["prompt"] for key in keys}) > 1:
            raise LookupError("The notebook does not show which release it is from.")
        if not keys[0]:
            raise Unasked("It is from a release that did not have this question.")
        return variants[0], keys[0]


class Unasked(LookupError):
    """Even a blank answer is then not the student's doing."""


def _variants_in(cell: SubmittedCell) -> Iterator[tuple[str, Variant]]:
    for shown in cell.shown():
        for label, pair in _LINE.findall(shown.get("text/plain", "")):
            with suppress(ValueError, TypeError):
                student, edition = json.loads(pair)
                yield label, Variant(tidy_id(student), edition)


def _typed_id(cells: Sequence[SubmittedCell]) -> str:
    """Nothing, unless the notebook gives just one."""
    code = (cell.source for cell in cells if cell.kind == "code" and "student_id" in cell.source)
    ids = set()
    for statement in (each for source in code for each in parse(source)):
        match statement:
            case ast.Assign([ast.Name("student_id")], ast.Constant(typed)) if typed != "":
                ids.add(tidy_id(typed))
            case ast.Assign([ast.Name("student_id")], value) if not isinstance(value, ast.Constant):
                ids.add("")
    return ids.pop() if len(ids) == 1 else ""
