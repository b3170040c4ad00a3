import pytest

from cmlearn.classroom.gradebook.lateness import LateRule
from cmlearn.cli import main
from tests.classroom.handing_in import LESSON, course_at, grade, hand_in, solved

HOUR = 3600


@pytest.mark.parametrize(
    ("rule", "seconds", "lost"),
    [
        ("10%/day", 1, 2),
        ("10% per day", 24 * HOUR, 2),
        ("10%/day", 24 * HOUR + 1, 4),
        ("2.5 %/Hour", 2 * HOUR, 1),
        ("10%/hour", 99 * HOUR, 20),
        ("25%", 99 * HOUR, 5),
        ("zero", 1, 20),
        ("none", 1, 0),
    ],
)
def test_what_20_points_lose(rule, seconds, lost):
    assert LateRule.read(rule).late_submission_penalty("ada", 20, seconds) == lost


def test_a_due_date_a_rule_and_an_extension_given_before_the_work_comes(
    course, monkeypatch, capsys
):
    course = course_at(course.root, "c.Grading.time_zone = 'Europe/Berlin'")
    monkeypatch.chdir(course.root)
    with course.gradebook() as gradebook:
        gradebook.add_student("ada", first_name="Ada", last_name="Lovelace")

    def run(*command):
        status, said = main(["course", *command]), capsys.readouterr()
        return said.err if status else said.out

    def lost():
        """As nbgrader has it, with no grading since the change."""
        with course.gradebook() as gradebook:
            work = (gradebook.find_submission(LESSON, student) for student in ("ada", "bob"))
            return [each.late_submission_penalty / each.score for each in work]

    assert "has no due date" in run("extend", "1", "ada", "2 days")
    for doubtful in ("01/03/2030 17:00", "2030-13-01 17:00", "30-11-01 17:00"):
        assert "is not one date and time" in run("due", "1", doubtful)
    assert "Fri 29 Mar 2030, 17:00 CET" in run("due", "1", "2030-03-29", "17:00")
    assert "is not a late rule" in run("late", "10")
    assert "loses 10% of its score for each day" in run("late", "10%/day")
    assert "No student is called 'eve'" in run("extend", "1", "eve", "2 days")
    assert "is not after the due date" in run("extend", "1", "ada", "2030-03-01 10:00")
    # The clocks go forward in between.
    assert "ada has until Sun 31 Mar 2030, 17:00 CEST" in run(
        "extend", "1", "lovelace, ada", "2", "days"
    )
    for student in ("ada", "bob"):
        folder = hand_in(course, student, solved(course)).parent
        (folder / "timestamp.txt").write_text("2030-03-31 14:00:00 UTC")
    results = grade(course)
    assert [(r.submission.late, r.late_penalty) for r in results.values()] == [
        (False, 0),
        (True, 2),
    ]
    run("due", "1", "2030-03-28 17:00")
    assert lost() == [0, 0.3]
    run("late", "zero", "1")
    run("late", "none")
    assert lost() == [0, 1]
    run("extend", "1", "ada", "none")
    run("extend", "1", "bob", "2030-04-02 09:00")
    assert lost() == [1, 0]
    run("due", "1", "none")
    assert lost() == [0, 0]
