"""A "Predict" prompt's choices. Each opens on the answer, so a guess has to come first.

It is plain HTML, so it also works with no kernel: in a saved notebook, or on a web page.
"""

from dataclasses import dataclass

from cmlearn import exercises
from cmlearn.checking.verdict import card, prose
from cmlearn.checking.written import Guess
from cmlearn.syllabus import LESSONS

_OPTION = "margin:6px 0;border:1px solid #8888;border-radius:6px"
_SUMMARY = "display:list-item;padding:12px;cursor:pointer"


@dataclass(frozen=True, repr=False)
class Choices:
    guess: Guess

    def __repr__(self) -> str:
        return f"Your guess: {' / '.join(self.guess.options)}"

    def _repr_html_(self) -> str:
        options = "".join(map(self._option, self.guess.options))
        title = "<strong>Choose your guess to see the answer.</strong>"
        return f'<div class="cm-guess" style="max-width:40em">{title}{options}</div>'

    def _option(self, option: str) -> str:
        why = prose(self.guess.why)
        if option == self.guess.answer:
            answer = card([f"<strong>Good guess.</strong> {why}"], "#009e73")
        else:
            answer = card([f"The answer is: <strong>{prose(self.guess.answer)}.</strong> {why}"])
        # Without the attribute, JupyterLab takes Enter for its own.
        summary = f'<summary style="{_SUMMARY}" data-lm-suppress-shortcuts="true">'
        return f'<details style="{_OPTION}">{summary}{prose(option)}</summary>{answer}</details>'


def guess(name: str) -> Choices:
    """Offer the choices for a lesson's "Predict". A guess is neither recorded nor graded."""
    known: list[str] = []
    for guesses in map(exercises.guesses_of, LESSONS):
        if name in guesses:
            return Choices(guesses[name])
        known += guesses
    raise exercises.no_such_exercise(name, known)
