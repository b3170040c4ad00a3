"""A made-up class whose members write alike, as a real one does, but each alone."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from cmlearn.bundled import MASTERS
from cmlearn.classroom.notebooks.parsing import read_cells
from cmlearn.classroom.publishing import copying
from cmlearn.classroom.publishing.pages import publish
from cmlearn.classroom.results import (
    AssignmentResults,
    Drawn,
    ItemResult,
    ItemStatus,
    Student,
    StudentResult,
    Submission,
)
from cmlearn.exercises import families
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.masters import model_solution
from tests.classroom.publishing.sample import MARKUP, course_in

LESSON = "02-precision-recall"
FIXED = ["precision", "recall", "perfect_but_poor", "precision_falls", "wanted_mail_lost"]
PUBLIC = {
    name: model_solution(name).removeprefix("```python\n").removesuffix("\n```")
    for name in [*FIXED, "two_products"]
}
HITS = [
    "np.sum((y_true == 1) & (y_pred == 1))",
    "((y_true == 1) & (y_pred == 1)).sum()",
    "np.sum(y_true * y_pred)",
    "sum(1 for t, p in zip(y_true, y_pred) if t == 1 and p == 1)",
    "np.logical_and(y_true, y_pred).sum()",
]
ENDINGS = [
    "if {n} == 0:\n        return 0.0\n    return {tp} / {n}",
    "return {tp} / {n} if {n} else 0.0",
    "if {n} > 0:\n        return {tp} / {n}\n    else:\n        return 0.0",
]
COMMENTS = ["", "", "", "# avoid dividing by zero", "# count the true positives", "# TP / total"]
SENTENCES = [
    "For {product}|With {product}|In the case of {product}|When it comes to {product}",
    "{metric} matters most|I care more about {metric}|{metric} is more important"
    "|we should focus on {metric}|the key metric is {metric}",
    "because|since|as|, given that",
    "{error} is costly|{error} is worse|customers hate {error}|we cannot afford {error}"
    "|{error} does real harm|{error} would annoy users",
    ". I would use|. So I choose|. My threshold is|. A good choice is|. I recommend",
    "{level}|a threshold of {level}|about {level}|{level} as the cut-off",
    ", which keeps {metric} high.|, where {metric} is best.|.|, and accept the trade-off.|here.",
]


def often(chance, options):
    """The first is much the most popular."""
    return chance.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]


def essay(chance):
    products = [
        {"product": "Shredder", "metric": "precision", "error": "a false positive", "level": 0.9},
        {"product": "Sorter", "metric": "recall", "error": "a missed spam", "level": 0.1},
    ]
    return " ".join(often(chance, s.split("|")).format(**p) for p in products for s in SENTENCES)


def fixed_answers(chance):
    tp = often(chance, ["tp", "TP", "true_pos", "hits", "true_positives"])
    hits, ending, comment = (often(chance, each) for each in (HITS, ENDINGS, COMMENTS))
    for name, of, names in [
        ("precision", "y_pred", ["flagged", "total", "pred_pos", "denom"]),
        ("recall", "y_true", ["positives", "total", "actual_pos", "denom"]),
    ]:
        n = often(chance, names)
        total = often(chance, [f"np.sum({of} == 1)", f"{of}.sum()", f"np.sum({of})"])
        body = f"{tp} = {hits}\n    {n} = {total}  {comment}\n    {ending.format(tp=tp, n=n)}"
        yield name, f"def {name}(y_true, y_pred):\n    {body}"
    missed, rest = often(chance, [100, 99, 1000, 20, 50]), often(chance, [0, 100, 10, 1, 5])
    yield (
        "perfect_but_poor",
        f'perfect_but_poor = {{"tp": 1, "fp": 0, "fn": {missed}, "tn": {rest}}}',
    )
    scores = often(chance, [[0.9, 0.8, 0.7], [0.9, 0.5, 0.1], [0.9, 0.7, 0.6], [3, 2, 1]])
    yield "precision_falls", f'precision_falls = {{"y_true": [0, 1, 1], "scores": {scores}}}'
    formula = often(chance, ["45", "1080 / 0.96 - 1080", "1200 * 0.9 / 0.96 * 0.04"])
    yield "wanted_mail_lost", f"wanted_mail_lost = {formula}"


@pytest.fixture(scope="module")
def versions():
    """A hundred versions of each of six calculations."""
    numeric = [
        family
        for lesson in LESSONS[:3]
        for family in families.of_lesson(lesson)
        if isinstance(family.problem(0, 0).answer, float)
    ]
    return {each.name: [each.problem(seed, 0) for seed in range(100)] for each in numeric[:6]}


def right(name, answer, **fields):
    return ItemResult(name, 1, 1, ItemStatus.PASSED, answer=answer, **fields)


def answering(item, number):
    """With a wrong number."""
    drawn, answer = replace(item.drawn, given=number), f"{item.name} = {number}"
    return replace(item, points=0, status=ItemStatus.FAILED, drawn=drawn, answer=answer)


def honest(number, versions, seed=0):
    chance = random.Random(f"{seed} {number}")
    items = [right(name, answer) for name, answer in fixed_answers(chance)]
    if chance.random() < 0.3:
        slip = f"wanted_mail_lost = 1200 * 0.9 * {often(chance, [0.04, 0.1, 0.96, 0.4, 4, 0.06])}"
        items[-1] = replace(items[-1], points=0, status=ItemStatus.FAILED, answer=slip)
    items.append(right("two_products", essay(chance), written=True, answer_is_code=False))
    for name, problems in versions.items():
        problem = chance.choice(problems)
        drawn = Drawn(name, problem.prompt, repr(problem.answer), "", str(number), problem.answer)
        item = right(name, f"{name} = {problem.answer:.3f}", drawn=drawn)
        guess = round(problem.answer * chance.uniform(0.5, 1.4), chance.choice([1, 2, 2, 3, 4]))
        items.append(answering(item, guess) if chance.random() < 0.25 else item)
    return StudentResult(Submission(Student(f"s{number}"), Path("submitted")), items)


def listed(students):
    signs = copying.signs_of_copying(AssignmentResults(LESSON, 12, students), [], PUBLIC)
    return {(sign.kind, *(each.id for each in sign.students)) for sign in signs}


def with_answers(result, **answers):
    items = [replace(item, answer=answers.get(item.name, item.answer)) for item in result.items]
    return replace(result, items=items)


@pytest.mark.parametrize("seed", range(3))
def test_hardly_anybody_in_an_honest_class_of_200_is_listed(versions, seed):
    assert len(listed([honest(number, versions, seed) for number in range(200)])) <= 1


OWN_ESSAY = (
    "Losing a job offer to the shredder would end our reputation overnight, whereas a little junk "
    "in the inbox is forgotten by lunchtime, so the two products need opposite thresholds."
)
OWN_CODE = """def {}(y_true, y_pred):
    table = {{(a, b): 0 for a in (0, 1) for b in (0, 1)}}
    for k in range(len(y_true)):
        table[int(y_true[k]), int(y_pred[k])] += 1
    below = table[1, 1] + table[{}]
    return 0.0 if not below else table[1, 1] / below"""


@pytest.mark.parametrize("size", [8, 200])
def test_each_kind_of_copying_is_found(versions, size):
    students = [honest(number, versions) for number in range(size)]
    before = listed(students)
    students[0] = with_answers(students[0], **{name: PUBLIC[name] for name in FIXED})
    students[1] = with_answers(
        students[1], two_products=f"I think so. {PUBLIC['two_products'][:250]}"
    )
    students[2] = with_answers(students[2], two_products=OWN_ESSAY)
    students[3] = with_answers(students[3], two_products=OWN_ESSAY.upper().replace("little", "bit"))
    code = {
        name: OWN_CODE.format(name, at) for name, at in [("precision", "0, 1"), ("recall", "1, 0")]
    }
    students[4] = with_answers(students[4], **code)
    students[5] = with_answers(students[5], **{i.name: i.answer for i in students[4].items[:5]})
    borrowed = [
        answering(ours, round(float(theirs.drawn.right), 4)) if ours.drawn else ours
        for ours, theirs in zip(students[6].items, students[7].items, strict=True)
    ]
    students[6] = replace(students[6], items=borrowed)
    assert listed(students) - before == {
        ("The public solutions", "s0"),
        ("The public solutions", "s1"),
        ("Unusual shared work", "s2", "s3"),
        ("Unusual shared work", "s4", "s5"),
        ("Another student's numbers", "s6", "s7"),
    }


def test_two_odd_wrong_numbers_are_a_sign_and_one_or_round_ones_are_not(versions):
    def both_giving(*numbers):
        students = [honest(number, versions) for number in range(30)]
        for at in (0, 1):
            items = students[at].items
            wrong = map(answering, items[-len(numbers) :], numbers)
            students[at] = replace(students[at], items=[*items[: -len(numbers)], *wrong])
        return listed(students)

    assert both_giving(7.123, 0.0917) == {("Unusual shared work", "s0", "s1")}
    assert both_giving(7.123) == both_giving(0.5, 0.25) == set()


def test_a_text_that_many_share_lists_each_of_them_and_not_every_pair(versions):
    students = [honest(number, versions) for number in range(60)]
    students[:30] = [with_answers(each, two_products=OWN_ESSAY) for each in students[:30]]
    signs = listed(students)
    assert {who for _, *pair in signs for who in pair} == {f"s{number}" for number in range(30)}
    assert len(signs) < 30


def test_quoting_the_handout_is_no_sign(versions):
    students = [with_answers(honest(n, versions), two_products=OWN_ESSAY) for n in range(2)]
    assert listed(students)
    assert not copying.signs_of_copying(AssignmentResults(LESSON, 12, students), [OWN_ESSAY], {})


def test_the_pairs_that_are_looked_at_grow_only_with_the_class():
    assert len(copying._overlaps([{"one text"}] * 1000, 1000)) < 1100


def test_only_staff_are_shown_a_sign_and_no_score_changes(versions, tmp_path):
    students = [honest(number, versions) for number in range(3)]
    course, clean = course_in(tmp_path), AssignmentResults(LESSON, 12, students)
    publish(course, clean)
    grades = (course.grades / f"{LESSON}.csv").read_bytes()
    copied = [with_answers(each, two_products=OWN_ESSAY + MARKUP) for each in students[:2]]
    publish(course, replace(clean, students=[*copied, students[2]]))
    path = course.grades / "copying" / f"{LESSON}.html"
    page = BeautifulSoup(path.read_bytes(), "html.parser")
    assert [OWN_ESSAY in side.mark.text for side in page.select(".pair pre")] == [True, True]
    assert not page.select("script")
    assert f'href="copying/{LESSON}.html"' in (course.grades / f"{LESSON}.html").read_text("utf-8")
    assert (course.grades / f"{LESSON}.csv").read_bytes() == grades
    assert not any(b"copying" in each.read_bytes() for each in tmp_path.glob("feedback/*/*/*"))
    publish(course, clean)
    assert not path.exists()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_what_a_lesson_supplies_is_no_sign_and_its_pasted_solutions_are(lesson):
    cells = read_cells(MASTERS / lesson.notebook)
    answers = [cell for cell in cells if cell.nbgrader.get("solution")]
    hidden = re.compile(r" *### BEGIN SOLUTION.*### END SOLUTION", re.DOTALL)
    handout = [hidden.sub("# YOUR CODE HERE", cell.source) for cell in cells]
    public = {
        cell.name: model_solution(cell.name).removeprefix("```python\n").removesuffix("\n```")
        for cell in answers
    }

    def student(name, write):
        items = [right(c.name, write(c), answer_is_code=c.kind == "code") for c in answers]
        return StudentResult(Submission(Student(name), Path("submitted")), items)

    students = [student(name, lambda cell: hidden.sub("x = 1", cell.source)) for name in "ab"]
    # Lesson 13's functions are one line each, as anybody might write them. Its essay is a sign.
    pasted = "markdown" if lesson.name == "13-cross-validation" else "code"
    students.append(student("c", lambda cell: public[cell.name] * (cell.kind == pasted)))
    signs = copying.signs_of_copying(AssignmentResults(lesson.name, 1, students), handout, public)
    assert [(sign.kind, sign.students) for sign in signs] == [
        ("The public solutions", [Student("c")])
    ]
