"""A student with the exam's file and the installed package tries to learn the answers."""

import json
import re
from contextlib import suppress

import pytest

import cmlearn as cm
from cmlearn.classroom.commands import release_assignment
from cmlearn.classroom.composing import READY_EXAMS, compose
from cmlearn.classroom.notebooks.bank import bank
from cmlearn.cli import main
from cmlearn.errors import UserError
from cmlearn.website.contents import lay_out_assignments
from tests.classroom.handing_in import copy_of, grade, source
from tests.classroom.sitting import Sitter

OWN = """
from cmlearn.checking.values import Calculate, Choose, Option

secret_number = Calculate(
    "secret_number", ("A hint.",), prompt="How many?", answer=lambda _: 0.123, explanation="So."
)
secret_letter = Choose(
    "secret_letter",
    ("A hint.",),
    prompt="Which?\\n\\n- **a.** This\\n- **b.** That",
    options={"a": Option(None, "Yes."), "b": Option("that", "No.")},
)
"""


@pytest.fixture(scope="module")
def exam(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("exam") / "course")
    (course.root / "my_exercises.py").write_text(OWN)
    compose(course, "exam", ["rate_from_counts", "secret_number", "secret_letter"], exam=True)
    return course


def all_it_holds(student):
    """The file, with its paper unpacked."""
    cells = [cell for cell in student.cells if cell is not student["paper"]]
    return json.dumps([cells, student["paper"]["source"][:120], student.contents()])


def test_the_file_and_the_site_are_the_same_whatever_the_answers_are(exam, tmp_path):
    other = copy_of(exam, tmp_path / "other")
    swapped = OWN.replace("0.123", "0.987").replace('"a": Option(None', '"a": Option("this"')
    swapped = swapped.replace('Option("that"', "Option(None").replace("A hint", "Another")
    (other.root / "my_exercises.py").write_text(swapped)
    release_assignment(other, "exam")
    for name in ("answer_2", "answer_3"):
        ours, theirs = (Sitter(each, "exam", "eve").key(name) for each in (exam, other))
        assert ours["right"] != theirs["right"]
    sites = []
    for course in (exam, other):
        lay_out_assignments(files := tmp_path / f"site-{len(sites)}", course.root)
        sites.append({path.name: path.read_bytes() for path in (files / "exam").rglob("*")})
    assert list(sites[0]) == ["exam.ipynb"]
    assert sites[0] == sites[1]


def test_the_file_names_no_family_and_holds_no_seed(exam):
    eve = Sitter(exam, "exam", "eve")
    held = all_it_holds(eve)
    for key in map(eve.key, eve.questions):
        title = bank(exam.root)[key["family"]].declared.title
        secrets = filter(None, [key["family"], title, key["solution"], *map(str, key["seeds"])])
        assert [secret for secret in secrets if secret in held] == []
        assert min(key["seeds"]) > 2**64


def test_a_check_says_the_same_of_right_and_wrong(exam):
    eve = Sitter(exam, "exam", "eve")
    right = eve.key("answer_1")["right"]
    for name, guesses in {"answer_1": [right, "0.001", "75"], "answer_3": ["'a'", "'B'"]}.items():
        told = [eve.write(name, f"{name} = {g}").run().shown(f"{name}-check") for g in guesses]
        assert len({re.sub("`.*`", "", each) for each in told}) == 1
        assert told[0].startswith("Noted")


@pytest.mark.parametrize(
    ("name", "answer"),
    [("answer_1", "'0.5'"), ("answer_1", "0,5"), ("answer_3", "'z'"), ("answer_3", "['a', 'b']")],
)
def test_a_check_objects_to_the_wrong_form(exam, name, answer):
    eve = Sitter(exam, "exam", "eve").write(name, f"{name} = {answer}").run()
    assert "wrong form" in eve.shown(f"{name}-check")


def test_no_name_in_the_file_gets_an_answer_from_the_package(exam, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    eve = Sitter(exam, "exam", "eve")
    paper, keys = eve.names["paper"], list(map(eve.key, eve.questions))
    calls = [cm.solution, cm.hint, cm.problem, paper.hint, lambda name: cm.check(name, "a")]
    told = [vars(paper)]
    for name in set(re.findall(r"\b[a-z]\w*_\w+|\b(?:precision|recall)\b", all_it_holds(eve))):
        for call in calls:
            with suppress(ValueError, KeyError, cm.CheckFailed):
                told.append(call(name))
    with suppress(UserError):
        told.append(vars(cm.draft_paper("eve", questions={"answer_1": "rate_from_counts"})))
    everything = f"{told} {capsys.readouterr().out}"
    assert "An exam has no hints" in everything
    assert [key for key in keys if key["solution"] in everything] == []
    assert "0.123" not in everything


def test_an_exercise_whose_answer_is_public_is_refused(exam, tmp_path):
    for name in (name for name, entry in bank().items() if entry.kind != "family"):
        with pytest.raises(UserError, match=f"{name} cannot be in an exam"):
            compose(exam, "other", [name], exam=True)
    course = copy_of(exam, tmp_path / "course")
    edited = source(course, "exam")
    edited.write("paper", edited["paper"]["source"].replace("secret_number", "search_recall"))
    edited.save()
    with pytest.raises(UserError, match="search_recall cannot be in an exam"):
        release_assignment(course, "exam")


def test_a_visible_check_is_not_released_in_an_exam(exam, tmp_path):
    course = copy_of(exam, tmp_path / "course")
    source(course, "exam").add('cm.check("read_the_complaint", "c")').save()
    with pytest.raises(UserError, match="would say which answer is right"):
        release_assignment(course, "exam")


@pytest.mark.slow
def test_an_exam_has_one_faulty_function_so_that_no_two_can_be_compared(course, monkeypatch):
    monkeypatch.chdir(course.root)
    assert main(["course", "new", "exam", "--exam", "precision_and_recall"]) == 0
    eve = Sitter(course, "exam", "eve")
    versions = eve.contents()["questions"]["answer_1"]
    assert len({each["prompt"].partition("```")[2] for each in versions}) == 1
    assert "precision_and_recall" not in all_it_holds(eve)
    faulty = versions[0]["prompt"].split("```")[1].removeprefix("python")
    told = eve.write("answer_1", faulty).run().shown("answer_1-check")
    eve.hand_in("idle")
    assert eve.solve().shown("answer_1-check") == told
    eve.hand_in("eve")
    assert {name: each.score for name, each in grade(course, "exam").items()} == {
        "eve": 2,
        "idle": 0,
    }


@pytest.mark.parametrize(("name", "last"), [("midterm", 6), ("final", 12)])
def test_a_ready_exam_has_families_of_each_of_its_lessons(name, last):
    entries = [bank()[each.partition("=")[0]] for each in READY_EXAMS[name].split()]
    assert {each.kind for each in entries} == {"family"}
    assert {each.lesson.number for each in entries} == set(range(1, last + 1))


def gist(prompt):
    """Whatever the order of its options."""
    return sorted(re.sub(r"\*\*[a-f]\.\*\*", "", prompt).splitlines())


@pytest.mark.slow
@pytest.mark.parametrize("name", READY_EXAMS)
def test_a_ready_exam_can_be_passed_but_not_with_its_numbers_as_seeds(course, name, monkeypatch):
    (course.root / "secret_seed.txt").write_text("a seed")
    monkeypatch.chdir(course.root)
    assert main(["course", "new", name]) == 0
    eve = Sitter(course, name, "20301234")
    assert eve.contents()["exam"]
    shown = re.sub(r"base64,[^)]*", "", " ".join(eve.shown(f"{n}-question") for n in eve.questions))
    seeds = {0, *map(int, re.findall(r"\d+", shown))}
    for key in map(eve.key, eve.questions):
        drawn = (cm.problem(key["family"], seed).prompt for seed in seeds)
        assert gist(key["prompt"]) not in map(gist, drawn), key["family"]
    eve.solve().hand_in("eve")
    result = grade(course, name)["eve"]
    assert result.score == {"midterm": 20, "final": 30}[name]
