import pytest

import cmlearn as cm
from cmlearn.checking import calling
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import number_problem
from cmlearn.checking.verdict import Status
from cmlearn.tutor.markup import rendered
from cmlearn.tutor.questions import CodeQuestion, NotAnAnswer, ask, read_number
from tests.tutor.practising import mended, question_of


@pytest.mark.parametrize(
    ("number", "texts"),
    [
        (
            0.75,
            ["0.75", ".75", " 3 / 4 ", "75%", "75 %", "0,75", "0,750", "=3÷4", "75.0%", "0.75."],
        ),
        (0.75, ["45/(45+15)", "1 − 0.25", "1 - 25%", "sqrt(0.75^2)", "1,500/2,000", "7.5e-1"]),
        (12500, ["12,500", "12 500", "$12,500", "12,500.0", "12\u202f500", "125 × 100"]),
        (-0.125, ["−0.125", "-1/8", "-12,5 %"]),
    ],
)
def test_numbers_are_read_as_people_type_them(number, texts):
    assert [read_number(text) for text in texts] == pytest.approx([number] * len(texts))


@pytest.mark.parametrize(
    "text",
    ["", "a", "1/0", "nan", "1e999", "9^9^9", "(-1)^0.5", "1 2", "1,2,3", "len(1)", "1" * 400],
)
def test_anything_else_is_not_an_answer(text):
    with pytest.raises(NotAnAnswer):
        read_number(text)


def test_two_decimal_places_will_do_where_they_leave_no_doubt():
    mistakes = Mistake("near", 0.669, ""), Mistake("far", 1 / 3, "")
    plain = ask("", number_problem("", 2 / 3, "", mistakes[1]))
    assert plain.judge_typed("67%").passed
    assert plain.judge_typed("0.33").misconception == "far"
    assert not plain.judge_typed("0.66").passed
    for question, text in [
        (plain, "0.7"),
        (ask("", number_problem("", 2 / 3, "", *mistakes)), ".67"),
    ]:
        with pytest.raises(NotAnAnswer, match="decimal places"):
            question.judge_typed(text)
    with pytest.raises(NotAnAnswer, match="percentage"):
        plain.judge_typed("66.7")


@pytest.mark.parametrize("name", cm.problems())
def test_every_family_can_be_answered_as_it_is_shown(name):
    for seed in range(3):
        question = ask(name, problem := cm.problem(name, seed))
        assert "![" not in rendered(question.prompt)
        if isinstance(question, CodeQuestion):
            assert question.starter not in question.prompt
            assert problem.answer.__name__ in question.starter
            continue
        verdicts = [problem.check(choice.answer) for choice in question.choices.values()]
        assert sum(verdict.passed for verdict in verdicts) == 1
        assert set(problem.mistakes) <= {verdict.misconception for verdict in verdicts}
        for (words, answer), verdict in zip(question.choices.values(), verdicts, strict=True):
            if not isinstance(answer, str):
                assert question.judge_typed(words).headline == verdict.headline


def test_code_is_judged_by_what_it_does():
    question = question_of(CodeQuestion)
    assert question.judge_typed(mended(question)).passed
    assert question.judge_typed(question.starter).status is Status.NOT_ATTEMPTED


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(:", "line 1"),
        ("x = 1", "name"),
        ("while True: pass", "seconds"),
        ("#" * 10**5, "over"),
    ],
    ids=["syntax", "renamed", "endless", "long"],
)
def test_code_that_cannot_be_called_is_not_an_answer(code, message, monkeypatch):
    monkeypatch.setattr(calling, "CPU_SECONDS", 0.05)
    with pytest.raises(NotAnAnswer, match=message):
        question_of(CodeQuestion).judge_typed(code)
