"""Each student has their own questions, and is graded on those that they saw."""

import json
import shutil

import nbformat
import pytest
from nbgrader.utils import get_partial_grade

from cmlearn.classroom.commands import grade_assignment, release_assignment
from cmlearn.classroom.composing import compose
from cmlearn.classroom.publishing.overview import summary
from cmlearn.classroom.results import GradeStatus, HoldReason
from cmlearn.tutor.paper import NoPoints
from tests.classroom.handing_in import copy_of, grade, item, source
from tests.classroom.sitting import Sitter

OWN = """
from cmlearn.checking.problems import choice_problem, family, number_problem
from cmlearn.checking.values import Option


@family("Share", reveals=(), hints=())
def share(dice):
    part, whole = dice.whole(100, 900), dice.whole(1000, 2000)
    asked = dice.form("share", "fraction", "part")
    return number_problem(f"What {asked} of {whole} is {part}?", part / whole, "Divide.")


@family("Least", reveals=(), hints=())
def least(dice):
    low = dice.whole(1, 10_000)
    options = {str(low + more): Option("larger" if more else None, "") for more in range(4)}
    return choice_problem(dice, "Which is least?", options)
"""
NUMBERS, CHOICE = ["answer_1", "answer_2", "answer_3"], "answer_4"


@pytest.fixture(scope="module")
def composed(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("variants") / "course")
    (course.root / "my_exercises.py").write_text(OWN)
    # With one seed, no answer is right for another id by chance.
    (course.root / "secret_seed.txt").write_text("a seed")
    compose(course, "exam", ["share", "share", "share", "least"], exam=True)
    return course


@pytest.fixture
def course(composed, tmp_path):
    return copy_of(composed, tmp_path / "course")


def other_letter(sitter):
    return next(each for each in "abcd" if repr(each) != sitter.key(CHOICE)["right"])


def with_a_guess_below(sitter, first):
    right = sitter.key(CHOICE)["right"]
    sitter.solve().write(CHOICE, first.format(wrong=repr(other_letter(sitter))))
    return sitter.add(f"{CHOICE} = {right}\nlater = 1", after=f"{CHOICE}-check").run()


def changed_half_way(sitter):
    sitter.solve(*NUMBERS[:2]).type_id("half").run()
    return sitter.solve(NUMBERS[2])


def with_a_letter_that_comes_right(sitter):
    others = (Sitter(sitter.course, "exam", f"lucky{number}") for number in range(20))
    other = next(
        each for each in others if each.key(CHOICE)["right"] != sitter.key(CHOICE)["right"]
    )
    sitter.solve().write(CHOICE, f"{CHOICE} = {other.key(CHOICE)['right']}")
    return sitter.write("student_id", other["student_id"]["source"]).run()


def without_its_working(sitter):
    sitter.solve().add(f"working = {sitter.key('answer_1')['right']}", grade_id="scratch")
    return sitter.write("answer_1", "answer_1 = working").run().delete("scratch")


# What each student does, the points that they get, and the number of answers that wait.
SITTINGS = {
    "plain": (lambda s: s.solve(), 4, 0),
    "blank": (lambda s: s, 0, 0),
    "wrong": (lambda s: s.solve().write(CHOICE, f"{CHOICE} = {other_letter(s)!r}").run(), 3, 0),
    "corrected_id": (lambda s: s.solve().type_id("another"), 4, 0),
    "corrected_at_once": (lambda s: s.type_id("at once").run().solve(), 4, 0),
    "cleared": (lambda s: s.solve().clear(), 4, 0),
    "stripped": (lambda s: s.solve().strip("id"), 4, 0),
    "paper_deleted": (lambda s: s.solve().clear().delete("paper"), 4, 0),
    "id_deleted": (lambda s: s.solve().delete("student_id", "paper"), 4, 0),
    "no_trace": (lambda s: s.solve(*NUMBERS).clear().type_id(""), 0, 3),
    "run_as_another": (lambda s: s.solve(*NUMBERS).type_id("else").run(), 0, 3),
    "cleared_as_another": (lambda s: s.solve(*NUMBERS).type_id("other").clear(), 0, 3),
    "changed_half_way": (changed_half_way, 1, 2),
    "lucky_letter": (with_a_letter_that_comes_right, 0, 4),
    "second_guess": (lambda s: with_a_guess_below(s, CHOICE + " = {wrong}"), 3, 0),
    "guess_after_error": (lambda s: with_a_guess_below(s, CHOICE + " = {wrong}\nlater"), 3, 0),
    "answered_below": (lambda s: with_a_guess_below(s, CHOICE + " = ..."), 4, 0),
    "every_letter": (lambda s: s.solve().write(CHOICE, f"{CHOICE} = list('abcd')").run(), 3, 0),
    "lost_working": (without_its_working, 3, 1),
}


@pytest.fixture(scope="module")
def graded(composed, tmp_path_factory):
    course = copy_of(composed, tmp_path_factory.mktemp("graded") / "course")
    sitters = {name: act(Sitter(course, "exam", name)) for name, (act, *_) in SITTINGS.items()}
    sitters["twin"] = Sitter(course, "exam", " PLAIN ").solve()
    for name, sitter in sitters.items():
        sitter.hand_in(name)
    results = grade_assignment(course, "exam").results
    return sitters, {each.student.id: each for each in results.students}, summary(results)


@pytest.mark.parametrize("name", SITTINGS)
def test_work_is_graded_on_what_was_seen_or_else_waits(graded, name):
    result = graded[1][name]
    assert (result.score, len(result.pending)) == SITTINGS[name][1:]


def test_results_hold_each_students_own_question(graded):
    sitters, results, _ = graded
    prompts = {name: sitters[name].key("answer_1")["prompt"] for name in ("plain", "wrong")}
    assert prompts["plain"] != prompts["wrong"]
    for name, prompt in prompts.items():
        first = item(results[name], "answer_1")
        assert first.question.endswith(prompt)
        assert (first.drawn.family, first.drawn.variant) == ("share", name)
        assert first.drawn.given == float(first.drawn.right)


def test_only_those_with_one_id_are_listed(graded):
    assert "1 id typed by several students" in graded[2]
    assert "plain, twin: as plain" in graded[2]


def test_a_changed_id_is_pointed_out_to_the_student(graded):
    assert "also opened here as* `run_as_another`" in graded[0]["run_as_another"].shown("paper")


def test_a_class_of_300_has_300_papers_of_one_form(composed):
    sitter = Sitter(composed, "exam", "anybody")
    paper, contents = sitter.names["paper"], sitter.contents()
    papers = {
        tuple(
            paper._variant._replace(student=f"s{number:07}").pick(name, versions)["prompt"]
            for name, versions in contents["questions"].items()
        )
        for number in range(300)
    }
    assert len(papers) == 300
    assert len({first.split()[1] for first, *_ in papers}) == 1


def test_earlier_releases_are_graded_as_they_were_but_for_a_corrected_key(course):
    early, cleared = (Sitter(course, "exam", name).solve() for name in ("early", "cleared"))
    early.hand_in("early")
    cleared.clear().hand_in("cleared")
    Sitter(course, "exam", "unknown").solve().clear().delete("paper").hand_in("unknown")
    redrawn = OWN.replace("(100, 900)", "(10, 90)").replace("if more else", "if more < 3 else")
    (course.root / "my_exercises.py").write_text(redrawn)
    release_assignment(course, "exam")
    late = Sitter(course, "exam", "early")
    assert late.key(CHOICE)["prompt"] == early.key(CHOICE)["prompt"]
    assert late.key("answer_2") != early.key("answer_2")
    late.solve(*NUMBERS).hand_in("late")
    results = grade(course, "exam")
    for name in ("early", "cleared", "late"):
        assert [each.points for each in results[name].items] == [1, 1, 1, 0]
        assert results[name].status is GradeStatus.GRADED
    assert [each.name for each in results["unknown"].pending] == NUMBERS


@pytest.mark.slow
def test_a_question_is_added_by_copying_cells_and_a_doubt_settled_by_the_id(course):
    before, edited = Sitter(course, "exam", "ada"), source(course, "exam")
    edited.cells += json.loads(json.dumps(edited.cells[-4:]).replace(CHOICE, "extra"))
    for number, cell in enumerate(edited.cells):
        cell["id"] = f"new-{number}"
    line = 'questions={\n"extra": "rate_from_counts",'
    edited.write("paper", edited["paper"]["source"].replace("questions={", line)).save()
    release_assignment(course, "exam")
    ada = Sitter(course, "exam", "ada").solve()
    assert ada.key("answer_1") == before.key("answer_1")
    ada.type_id("adda").run().hand_in("ada")
    assert grade(course, "exam")["ada"].status is GradeStatus.PENDING
    ada.type_id("ada").clear().hand_in("ada")
    settled = grade(course, "exam")["ada"]
    assert (settled.status, settled.score) == (GradeStatus.GRADED, 5)


@pytest.mark.slow
def test_a_question_that_was_added_later_or_a_lost_key_waits(course):
    whole = source(course, "exam")
    source(course, "exam").delete(CHOICE, f"{CHOICE}-question", f"{CHOICE}-check").save()
    release_assignment(course, "exam")
    Sitter(course, "exam", "ada").solve().hand_in("ada")
    whole.save()
    (waiting,) = grade(course, "exam")["ada"].pending
    assert (waiting.name, waiting.hold.reason) == (CHOICE, HoldReason.UNKNOWN_VARIANT)
    Sitter(course, "exam", "bob").solve().hand_in("bob")
    shutil.rmtree(course.state)
    results = grade(course, "exam")
    assert (len(results["ada"].pending), results["bob"].score) == (3, 4)


def test_stock_nbgrader_reads_a_blank_answers_result_as_no_points():
    result = nbformat.v4.new_output("execute_result", {"text/plain": repr(NoPoints())})
    assert get_partial_grade(result, max_points=2) == 0
