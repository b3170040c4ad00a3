"""Answering a round as a learner would."""

import cmlearn as cm
from cmlearn.tutor.evidence import shown_by
from cmlearn.tutor.questions import ask


def question_of(kind):
    return next(q for name in cm.problems() if type(q := ask(name, cm.problem(name))) is kind)


def letter(question, right=True, showing=None):
    verdicts = {key: question.problem.check(c.answer) for key, c in question.choices.items()}
    if showing:
        return next(key for key, verdict in verdicts.items() if shown_by(verdict) == showing)
    return next(key for key, verdict in verdicts.items() if verdict.passed == right)


def mended(question):
    return question.problem.solution.split("```python\n")[-1].removesuffix("```")


def answer_rightly(round_):
    question = round_.turn.question
    round_.pick(letter(question)) if question.choices else round_.submit(mended(question))


def play(round_, answer=answer_rightly):
    while not round_.is_finished:
        answer(round_)
        if round_.gives_help:
            round_.go_on()
    return [turn.question for turn in round_.turns]
