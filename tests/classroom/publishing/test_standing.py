from dataclasses import replace
from pathlib import Path

from bs4 import BeautifulSoup

from cmlearn.classroom.publishing import standing
from cmlearn.classroom.publishing.pages import publish
from cmlearn.classroom.results import (
    AssignmentResults,
    ItemResult,
    ItemStatus,
    Student,
    StudentResult,
    Submission,
)
from tests.classroom.publishing.sample import UNMARKED, course_in


def student(rank):
    """Of twenty, the strongest has rank 19."""
    earned = {f"fair{bar}": rank >= bar for bar in (2, 4, 6, 8, 10, 12, 13)}
    earned |= {"easy": True, "hard": rank >= 16, "miskeyed": rank < 12}
    items = [
        ItemResult(name, float(passed), 1, ItemStatus.PASSED if passed else ItemStatus.FAILED)
        for name, passed in earned.items()
    ]
    return StudentResult(Submission(Student(f"s{rank}"), Path("submitted")), [*items, UNMARKED])


CLASS = AssignmentResults("quiz", 12, [student(rank) for rank in range(20)])


def test_questions_are_told_apart():
    questions = standing.questions(CLASS)
    assert "essay" not in [each.name for each in questions]
    assert [each.name for each in questions if each.is_too_easy] == ["easy"]
    assert [each.name for each in questions if each.is_too_hard] == ["hard"]
    assert [each.name for each in questions if each.fails_the_strongest] == ["miskeyed"]


def test_a_handful_of_students_say_nothing_about_a_question():
    assert not standing.questions(replace(CLASS, students=CLASS.students[:9]))


def test_who_is_falling_behind(tmp_path):
    earlier = {f"s{rank}": 0.6 for rank in range(20)} | {"s1": 0.1, "s4": 1.0, "gone": 0.7}
    others = {"week-1": earlier, "group-work": {"red": 0.1, "blue": 0.9}}
    found = [(s.student.id, *s[1:]) for s in standing.stragglers(CLASS, others)]
    assert found == [
        ("s1", 0.2, None, ["week-1"]),
        ("gone", None, None, []),
        ("s0", 0.2, 0.6, []),
        ("s2", 0.3, 0.6, []),
        ("s3", 0.3, 0.6, []),
        ("s4", 0.4, 1.0, []),
    ]
    publish(course_in(tmp_path), CLASS, others)
    page = BeautifulSoup((tmp_path / "grades/quiz.html").read_bytes(), "html.parser")
    text = " ".join(page.main.text.split())
    for part in ["Failed by the strongest", "gone handed in nothing", "Also behind in week-1"]:
        assert part in text
