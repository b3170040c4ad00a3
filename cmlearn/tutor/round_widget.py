"""A round on screen. Python writes each page, and round.js reports which button was pressed."""

from collections.abc import Iterator, Sequence
from datetime import date
from html import escape

from ipywidgets import VBox

from cmlearn import widgets
from cmlearn.checking.verdict import Status, Verdict, as_html, prose
from cmlearn.exercises.misconceptions import Misconception, misconception_behind
from cmlearn.syllabus import LESSONS, Lesson
from cmlearn.tutor import journal
from cmlearn.tutor.choosing import lesson_of
from cmlearn.tutor.markup import rendered, rendered_line
from cmlearn.tutor.questions import CodeQuestion, NotAnAnswer, NumberQuestion
from cmlearn.tutor.rounds import Round, Turn
from cmlearn.widgets.controls import Gesture
from cmlearn.widgets.shell import Shell, script, styles

_AS_TYPED = 'autocapitalize="off" autocomplete="off" autocorrect="off" spellcheck="false"'


class RoundWidget(Shell):
    _esm = script(__package__, "round.js")
    _css = styles(__package__, "round.css")
    wake_up = "Run this cell for a new round. The answers that you gave are kept."

    def __init__(self, round_: Round) -> None:
        super().__init__()
        self.round = round_
        self._page = 0  # Counts the questions shown, so that a late tap never answers the next.
        self._present = {each for each in LESSONS if (round_.folder / each.notebook).exists()}
        self.outermost = VBox([self])  # The widget that cures a mistake opens below.
        self.respond([])

    def respond(self, gestures: Sequence[Gesture], batch: str = "", buffers: Sequence = ()) -> None:
        problem = ""
        for gesture in gestures:
            before = self.round.turn, self.round.is_finished
            try:
                if gesture["page"] == self._page:
                    self._apply(gesture["action"], gesture.get("value", ""), gesture.get("typed"))
            except NotAnAnswer as error:
                problem = str(error)
            except Exception as error:  # No cell would show it.
                problem = f"That did not work. {type(error).__name__}: {error}"
            if self.round.turn is not before[0] or self.round.is_finished != before[1]:
                self._page += 1
                self._open(None)
        parts = self._summary() if self.round.is_finished else self._question()
        self.show(batch, problem, html="".join(parts), page=self._page)
        journal.save()

    def _apply(self, action: str, value: str, typed: str | None) -> None:
        round_, turn = self.round, self.round.turn
        turn.typed = turn.typed if typed is None else typed
        is_open = not (turn.is_over or round_.is_finished)
        match action:
            case "pick" if is_open:
                round_.pick(value)
            case "submit" if is_open:
                round_.submit(turn.typed)
            case "give_up" if is_open:
                round_.give_up()
            case "hint" if is_open and round_.gives_help:
                round_.hint()
            case "go_on" if round_.gives_help:
                round_.go_on()
            case "begin":
                round_.begin()
            case "explore":
                self._open(misconception_behind(value))

    def _open(self, entry: Misconception | None) -> None:
        _, *opened = self.outermost.children
        self.outermost.children = [
            self,
            *([getattr(widgets, entry.cure.widget)()] if entry else []),
        ]
        for widget in opened:
            widget.close()

    def _question(self) -> Iterator[str]:
        round_, turn = self.round, self.round.turn
        yield self._heading(f"{len(round_.turns)} of {round_.count}")
        if round_.gives_help and len(round_.turns) == 1:
            yield self._opening()
        yield f'<div class="cm-prompt">{rendered(turn.question.prompt)}</div>'
        yield f'<fieldset class="cm-answer" {"disabled" * turn.is_over}>'
        yield from _ways_to_answer(turn, "Check" if round_.gives_help else "Answer")
        yield '</fieldset><div class="cm-feedback" tabindex="-1">'
        hints = turn.hints
        if not turn.is_over:
            yield from (
                _note("hint", f"<em>Hint.</em> {prose(h)}") for h in hints[: turn.hints_seen]
            )
        if turn.verdict and not turn.verdict.passed:
            yield self._diagnosis(turn.verdict)
        if turn.is_over:
            yield _worked(turn)
        yield '</div><div class="cm-row">'
        if not round_.gives_help:
            yield _button("I do not know", "give_up")
        else:
            if turn.first_try:
                label = "Next" if len(round_.turns) < round_.count else "Finish"
                yield _button(label, "go_on", keys="n", main=True)
            if not turn.is_over:
                if turn.hints_seen < len(hints):
                    yield _button("Another hint" if turn.hints_seen else "Hint", "hint", keys="?")
                yield _button("Show solution", "give_up", keys="s")
            if not turn.first_try:
                yield _button("Skip", "go_on")
        yield "</div>"

    def _heading(self, place: str) -> str:
        round_ = self.round
        signs = ("✓" if t.scores else "✗" if t.first_try else "○" for t in round_.turns[-20:])
        marks = " ".join(signs) if round_.gives_help else ""
        return (
            f'<div class="cm-heading"><strong>{round_.title}: {place}</strong>'
            f'<span aria-hidden="true">{marks}</span></div>'
        )

    def _opening(self) -> str:
        round_ = self.round
        lesson = lesson_of()[round_.turn.question.family]
        if round_.aim:
            words = f"This round is on one mistake: {prose(round_.aim)}."
        elif lesson not in round_.begun and lesson in self._present:
            words = f"You have not tried the exercises of {self._link(lesson)}, which teaches this."
        elif due := self._due():
            words = f"Due for review: {_kinds(due)}. The most faded come first."
        else:
            return ""
        return f'<p class="cm-aside">{words}</p>'

    def _due(self) -> int:
        skills = self.round.learner.skills
        return sum(skills[family.name].is_due(date.today()) for family in self.round.pool)

    def _diagnosis(self, verdict: Verdict) -> str:
        entry = misconception_behind(verdict.misconception)
        return as_html(verdict) + (self._cure(entry) if entry else "")

    def _cure(self, entry: Misconception) -> str:
        cure = entry.cure
        passage = self._link(cure.lesson, f", “{escape(cure.heading)}”", cure.link)
        return (
            f'<div class="cm-cure"><p>{prose(entry.truth)} See {passage}.</p>'
            f"{_button('Open its widget below', 'explore', entry.name)}</div>"
        )

    def _link(self, lesson: Lesson, more: str = "", address: str = "") -> str:
        words = f"lesson {lesson.number}{more}"
        if lesson not in self._present:
            return words
        return f'<a href="{escape(address or lesson.notebook)}" target="_blank">{words}</a>'

    def _summary(self) -> Iterator[str]:
        round_, turns = self.round, self.round.turns
        score = f"{sum(turn.scores for turn in turns)} of {len(turns)} right"
        yield self._heading(f"{score} at the first try" if round_.gives_help else score)
        if round_.gives_help:
            shown = {turn.first_try.showed for turn in turns if turn.first_try}
            for entry in round_.learner.misconceptions:
                if entry.name in shown:
                    yield _note("wrong", f"<strong>To watch: {prose(entry.name)}.</strong>")
                    yield self._cure(entry)
            due = self._due()
            left = f"Still due: {_kinds(due)}." if due else "Nothing here is due for review today."
            yield f"<p>{left} <code>cm.progress()</code> shows what you have mastered.</p>"
        else:
            yield from self._results()
        again = "Another round" if round_.gives_help else "Take a new test"
        yield f'<div class="cm-row">{_button(again, "begin")}</div>'

    def _results(self) -> Iterator[str]:
        yield "<p>Open a problem to see its solution. <code>cm.practice()</code> will return to "
        yield "those that you missed.</p>"
        for lesson in LESSONS:
            turns = [t for t in self.round.turns if lesson_of()[t.question.family] == lesson]
            if turns:
                score = f"{sum(turn.scores for turn in turns)} of {len(turns)}"
                yield f'<p class="cm-lesson">{lesson.number}. {escape(lesson.title)}: {score}</p>'
            yield from map(self._result, turns)

    def _result(self, turn: Turn) -> str:
        question, verdict = turn.question, turn.first_verdict
        outcome = "✓ Right" if turn.scores else "✗ Wrong" if verdict else "○ Not answered"
        name = f" ({prose(verdict.misconception)})" if verdict and verdict.misconception else ""
        choice = question.choices.get("".join(turn.picked))
        given = rendered_line(choice.words) if choice else f"<pre>{escape(turn.typed)}</pre>"
        return (
            f"<details><summary>{outcome}: {prose(question.problem.exercise.title)}{name}</summary>"
            f'<div class="cm-prompt">{rendered(question.problem.prompt)}</div>'
            + (f"<div><strong>Your answer:</strong> {given}</div>" if verdict else "")
            + (self._diagnosis(verdict) if verdict and not verdict.passed else "")
            + f"{_worked(turn)}</details>"
        )

    def still(self) -> dict[str, str]:
        return {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"{self.round.title}: {self.round.count} problems, to answer in a notebook."


def _ways_to_answer(turn: Turn, submit: str) -> Iterator[str]:
    question, typed = turn.question, escape(turn.typed)
    check = _button(submit, "submit", main=not turn.first_try)
    if isinstance(question, CodeQuestion):
        rows = turn.typed.count("\n") + 2
        yield f'<textarea aria-label="The code to mend" rows="{rows}" data-submits '
        yield f'{_AS_TYPED}>\n{typed}</textarea><div class="cm-row">{check}</div>'
        return
    is_number = isinstance(question, NumberQuestion)
    if is_number:
        yield '<div class="cm-row cm-typing"><input type="text" aria-label="Your answer" '
        yield f'placeholder="A number or a sum" value="{typed}" enterkeyhint="go" data-submits '
        yield f"{_AS_TYPED}>{check}{_button('Show options', 'switch')}</div>"
    yield f'<div class="{"cm-row cm-tapping" if is_number else "cm-options"}">'
    for place, (letter, choice) in enumerate(question.choices.items(), start=1):
        state, sign = "", letter
        if letter in turn.picked:
            is_right = question.problem.check(choice.answer).passed
            state, sign = ('class="cm-right"', "✓") if is_right else ('class="cm-wrong"', "✗")
        yield (
            f'<button data-action="pick" data-value="{letter}" {state} {"disabled" * bool(state)} '
            f'data-keys="{letter}{"" if is_number else place}"><kbd>{sign}</kbd> '
            f"<span>{rendered_line(choice.words)}</span></button>"
        )
    yield f"{_button('Type instead', 'switch') * is_number}</div>"


def _worked(turn: Turn) -> str:
    problem = turn.question.problem
    if turn.verdict and turn.verdict.status is Status.RIGHT:
        kind, lead = "right", "✓ Right."
    else:
        is_letter = isinstance(problem.answer, str)
        kind, lead = "hint", f"The answer is {problem.answer}." if is_letter else "Solution."
    return _note(kind, f"<p><strong>{lead}</strong></p>{rendered(problem.solution)}")


def _note(kind: str, html: str) -> str:
    return f'<div class="cm-note cm-{kind}">{html}</div>'


def _button(label: str, action: str, value: str = "", keys: str = "", main: bool = False) -> str:
    return (
        f'<button data-action="{action}" data-value="{escape(value)}" data-keys="{keys}"'
        f"{' class=cm-main' * main}>{label}</button>"
    )


def _kinds(count: int) -> str:
    return f"{count} kind{'s' * (count != 1)} of problem"
