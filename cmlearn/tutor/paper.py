"""A student's own questions, picked by their id from the versions that an assignment carries.

The versions arrive as finished text, with no seed. An exam's say nothing of the answers.
"""

import hashlib
import json
import math
import unicodedata
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from cmlearn import tutor
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.plain import is_number, to_plain, written
from cmlearn.checking.portable import from_data, renamed
from cmlearn.checking.values import letter_in
from cmlearn.checking.verdict import CheckFailed, Status, Verdict, card, prose
from cmlearn.exercises import families
from cmlearn.tutor.journal import STATE, notebook_folder

# Grading looks for these in saved outputs, so they do not change.
SHOWN, OPENED, EARLIER, NOTED = "Shown for", "Opened for", "Earlier opened for", "Noted:"
MAX_ID_CHARACTERS = 200

_HISTORY = Path(STATE, "papers.txt")
_HOW_TO_ANSWER = {
    "number": "Give one number, with no quotes or commas. Unless it is whole, give three "
    "decimal places or more.",
    "choice": 'Give one letter, in quotes, as in `{name} = "a"`.',
    "function": "Write the whole function `{name}` in the answer cell, in place of the dots.",
    "other": "Put your answer in place of the dots.",
}
_opened: list[str] = []  # The history's lines, for a folder that cannot be written to.


class Variant(NamedTuple):
    """Whose paper it is, in which release. That settles every question."""

    student: str
    edition: str

    def pick(self, name: str, versions: list[Any]) -> Any:
        drawn = hashlib.sha256(json.dumps([name, self.student]).encode()).digest()
        return versions[int.from_bytes(drawn) % len(versions)]

    def line(self, label: str) -> str:
        return f"{label} {json.dumps(self)}"


def tidy_id(typed: object) -> str:
    """Letter case and spaces make no difference. Empty, for what is not an id."""
    text = str(typed) if isinstance(typed, str | int) else ""
    tidy = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return "".join(filter(str.isprintable, tidy))[:MAX_ID_CHARACTERS]


def pack(contents: dict[str, Any]) -> str:
    return b64encode(zlib.compress(json.dumps(contents).encode(), 9)).decode()


def open_paper(student_id: object, edition: str, packed: str) -> "Paper":
    """A composed assignment calls this, with the id that its student has typed."""
    if not tidy_id(student_id):
        raise _not_yet(
            "Type your id between the quotes in the cell above, and run both cells again."
        )
    paper = Paper(
        Variant(tidy_id(student_id), edition), json.loads(zlib.decompress(b64decode(packed)))
    )
    paper.greet()
    return paper


class NoPoints:
    """Shows as nothing. Without it, stock nbgrader would give a blank answer full points."""

    def __repr__(self) -> str:
        return "0"

    def _repr_html_(self) -> str:
        return "<span></span>"


class Paper:
    def __init__(self, variant: Variant, contents: dict[str, Any]) -> None:
        self._variant, self._assignment = variant, contents["assignment"]
        self._exam, self._hints = contents["exam"], contents["hints"]
        self._questions = {n: variant.pick(n, each) for n, each in contents["questions"].items()}
        self._hinted = dict.fromkeys(self._questions, 0)

    def greet(self) -> None:
        earlier = [each for each in self._remember() if each != self._variant]
        lines = [f"This is the paper of `{self._variant.student}`. Keep that id to the end."]
        if others := [each.student for each in earlier if each.student != self._variant.student]:
            lines.append(
                f"*It was also opened here as* `{others[-1]}`, *which has other questions.* If you "
                "have answered those, go back to that id, even if it is mistyped. Otherwise run "
                "all the cells below again."
            )
        notes = [self._variant.line(OPENED), *(each.line(EARLIER) for each in earlier)]
        _say(lines, notes)

    def show(self, name: str) -> None:
        """Show your version of a question."""
        question = self._questions[name]
        how = _HOW_TO_ANSWER[question["kind"]].format(name=name)
        says_how = question["kind"] == "number" and "decimal" in question["prompt"]
        markdown = question["prompt"] + ("" if says_how else f"\n\n*{how}*")
        tutor._show(f"{self._variant.line(SHOWN)}\n{markdown}", {"text/markdown": markdown})

    def check(self, name: str, answer: object) -> NoPoints | None:
        """In an exam, this confirms only that the answer has the right form."""
        if answer is ... or answer is None:
            # An error here would stop Run All in Colab, with the other questions still unseen.
            _say([f"Not answered yet. Replace the dots in `{name}`, and run both cells."])
            return NoPoints()
        if not (exercise := self._exercise(name)):
            self._note(name, answer)
            return None
        try:
            tutor.check(exercise, answer)
            return None
        except CheckFailed as failure:
            advice = f'Stuck? Run paper.hint("{name}") in a new cell.'
            raise CheckFailed(str(failure), failure.verdict, tutor._GREY.format(advice)) from None

    def hint(self, name: str) -> None:
        """Show the next hint, below those already seen."""
        hints = self._hints.get(name, ())
        self._hinted[name] += 1
        seen = enumerate(hints[: self._hinted[name]], start=1)
        none = "An exam has no hints." if self._exam else "This question has no hints."
        _say([f"*Hint {n} of {len(hints)}.* {text}" for n, text in seen] or [none])

    def _exercise(self, name: str) -> Exercise | None:
        question = self._questions[name]
        if question.get("judge"):
            return replace(from_data(question["judge"]), hints=tuple(self._hints[name]))
        # Code judges it, so it is drawn again. Another version of cmlearn may draw another.
        with suppress(KeyError, ValueError):
            drawn = families.find(question["family"]).problem(*question["seeds"])
            if (exercise := renamed(drawn.exercise, name)).prompt == question["prompt"]:
                return exercise
        return None

    def _note(self, name: str, answer: object) -> None:
        question, value = self._questions[name], to_plain(answer)
        kind = question["kind"]
        fits = {
            "number": is_number(value) and not isinstance(value, bool) and math.isfinite(value),
            "choice": letter_in(value) in question["letters"],
            "function": callable(answer),
        }
        if not fits.get(kind, True):
            letters = f" The letters are {', '.join(question['letters'])}." * (kind == "choice")
            how = _HOW_TO_ANSWER[kind].format(name=name)
            raise _not_yet(f"That answer has the wrong form. {how}{letters}")
        noted = "your function" if kind == "function" else f"`{written(value, 7)}`"
        _say([f"{NOTED} {noted}. It has the right form, and will be marked after you hand in."])

    def _remember(self) -> list[Variant]:
        """Each variant of this assignment that has been opened in this folder, oldest first."""
        path, saved = notebook_folder() / _HISTORY, []
        _opened.append(json.dumps([self._assignment, *self._variant]))
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            with path.open("a", encoding="utf-8") as history:
                history.write(f"\n{_opened[-1]}")
            saved = path.read_text(encoding="utf-8", errors="replace").splitlines()
        variants = []
        for line in dict.fromkeys(saved or _opened):
            with suppress(ValueError, TypeError):
                assignment, *variant = json.loads(line)
                variants += [Variant(*variant)] if assignment == self._assignment else []
        return variants


def _say(lines: list[str], for_grading: Sequence[str] = ()) -> None:
    tutor._show("\n".join([*lines, *for_grading]), {"text/html": card(list(map(prose, lines)))})


def _not_yet(advice: str) -> CheckFailed:
    return CheckFailed(advice, Verdict(Status.NOT_ATTEMPTED, advice), advice.replace("`", ""))
