"""Grade the drawn questions of a composed assignment on the versions that one student saw."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace

from cmlearn.checking.plain import Plain, is_number
from cmlearn.checking.portable import from_data
from cmlearn.checking.values import letter_in
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.grading.running import Run
from cmlearn.classroom.notebooks.masters import Check, OnPaper
from cmlearn.classroom.notebooks.papers import Key, Keys, questions_in
from cmlearn.classroom.notebooks.parsing import SubmittedCell
from cmlearn.classroom.notebooks.repairs import Cell
from cmlearn.classroom.notebooks.syntax import numbers_set
from cmlearn.classroom.notebooks.variants import Sitting, Unasked
from cmlearn.classroom.results import Drawn, Hold, HoldReason, ItemStatus
from cmlearn.tutor.paper import NOTED, Variant

_NOTED = re.compile(rf"{NOTED} (?:`(.{{1,100}}?)`|your function)\.")


class OwnPaper:
    """Puts the student's questions into the repaired `cells`, and reviews the marks afterwards."""

    def __init__(self, keys: Keys, submitted: Sequence[SubmittedCell], cells: list[Cell]) -> None:
        self._keys, self._sitting = keys, Sitting(keys, submitted)
        self._tests = {cell.master.asks: cell for cell in cells if cell.master and cell.master.asks}
        self._seen: dict[str, tuple[Variant, Key]] = {}
        self._unknown: dict[str, LookupError] = {}
        for name, test in self._tests.items():
            try:
                self._seen[name] = self._sitting.question(name)
                self._set_exercise(name, test)
            except LookupError as reason:
                self._unknown[name] = reason
        for cell in cells:  # The marker reads each question in place of the call that showed it.
            names = () if cell.is_students else questions_in(cell.source, "show")
            if prompts := [self._seen[n][1]["prompt"] for n in names if n in self._seen]:
                cell.kind, cell.source = "markdown", "\n\n".join(prompts)

    def _set_exercise(self, name: str, test: Cell) -> None:
        if not (exercise := self._keys.exercise(name, self._seen[name][1])):
            raise LookupError("Its family has changed, and no longer draws this version.")
        assert test.master
        test.master = copy(test.master)
        test.master.question = self._seen[name][1]["prompt"]
        test.master.steps = [
            step._replace(exercise=exercise)
            if isinstance(step, Check) and isinstance(step.exercise, OnPaper)
            else step
            for step in test.master.steps
        ]

    def review(self, run: Run) -> None:
        given = {name: run.tests[test].given for name, test in self._tests.items()}
        doubts = self._doubts(given)
        for name, test in self._tests.items():
            mark = run.marks[test.name]
            if name in self._seen:
                mark.drawn = _drawn(*self._seen[name], given[name])
            blank, reason = mark.status is ItemStatus.NOT_ATTEMPTED, self._unknown.get(name)
            passed = mark.status is ItemStatus.PASSED
            if (passed and name not in doubts) or (mark.hold and not reason):
                continue
            if reason and (not blank or isinstance(reason, Unasked)):
                hold: Hold | None = Hold(HoldReason.UNKNOWN_VARIANT, str(reason))
            elif name in doubts and not blank:
                hold = Hold(HoldReason.UNKNOWN_VARIANT, doubts[name])
            else:
                hold = mark.hold or self._noted_otherwise(name, test, mark, given[name])
            run.marks[test.name] = replace(mark, hold=hold)
        if len(ids := sorted({variant.student for variant, _ in self._seen.values()})) > 1:
            run.notes.append(f"Its questions were shown for different ids: {', '.join(ids)}.")

    def _doubts(self, given: Mapping[str, Plain]) -> dict[str, str]:
        """The questions that may have been answered before the id or the release was changed."""
        right = {name for name, (_, key) in self._seen.items() if _is_right(key, given[name])}
        numbers = {name for name in self._seen if is_number(given[name])}
        doubts: dict[str, str] = {}
        for rival in self._sitting.rivals:
            keys = {name: self._keys.key(rival, name) for name in self._seen}
            others = {n: k for n, k in keys.items() if k and k is not self._seen[n][1]}
            fits = {name for name, key in others.items() if _is_right(key, given[name])}
            # A letter is often right by chance, and a number seldom.
            fits_better = not right & numbers and len(fits) > len(right & {*others})
            if fits & numbers - right or fits_better:
                earlier = f"the question shown earlier for the id {rival.student}"
                doubts |= dict.fromkeys(fits - right, f"It is right for {earlier}.")
                lucky = right & {*others} - fits - numbers
                doubts |= dict.fromkeys(lucky, f"It is right here, and wrong for {earlier}.")
                coded = (name for name, key in others.items() if not key["judge"])
                doubts |= dict.fromkeys(coded, f"It may answer {earlier}.")
        if not (self._sitting.has_outputs or right & numbers):
            strays = [name for name in numbers if self._fits_any_version(name, given[name])]
            if 2 * len(strays) > len(numbers):
                why = "The outputs were cleared, and the numbers fit the questions of another id."
                doubts |= dict.fromkeys(self._seen, why)
        return doubts

    def _fits_any_version(self, name: str, number: float) -> bool:
        versions = self._keys.versions(self._seen[name][0].edition, name)
        return any(_is_right(key, number) for key in versions)

    def _noted_otherwise(self, name: str, test: Cell, mark: Mark, given: Plain) -> Hold | None:
        """An exam's check showed a right answer, from cells that now fail or give another."""
        shown = test.saved.shown() if test.saved and name in self._seen else ()
        noted = next(
            filter(None, (_NOTED.match(each.get("text/plain", "")) for each in shown)), None
        )
        computed = is_number(given) and name not in numbers_set(mark.text)
        lost = not mark.verdict or mark.status is ItemStatus.NOT_ATTEMPTED
        if noted and (lost or computed):
            with suppress(ValueError, SyntaxError, TypeError):
                if not noted[1] or _is_right(self._seen[name][1], ast.literal_eval(noted[1])):
                    told = f"The saved notebook noted {noted[1] or 'a function'} as the answer."
                    return Hold(HoldReason.SAVED_PASS, f"{told} Run from the top, it differs.")
        return None


def _is_right(key: Key, answer: Plain) -> bool:
    return bool(key["judge"]) and from_data(key["judge"]).judge(answer).passed


def _drawn(variant: Variant, key: Key, given: Plain) -> Drawn:
    value = given if is_number(given) else letter_in(given)[:1] or None
    return Drawn(
        key["family"], key["prompt"], key["right"], key["solution"], variant.student, value
    )
