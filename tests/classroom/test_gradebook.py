"""People's marks are never lost, and never count for something that they were not given for."""

import csv
import shutil
from dataclasses import replace
from datetime import datetime

import pytest

from cmlearn.classroom import commands
from cmlearn.classroom.commands import export_grades, grade_assignment, release_assignment
from cmlearn.classroom.extension import QuotedCsvExport
from cmlearn.classroom.gradebook.database import MOST_BACKUPS, create_gradebook
from cmlearn.classroom.releasing import hand_out
from cmlearn.classroom.results import GradeStatus, Hold, HoldReason
from cmlearn.errors import UserError
from tests.classroom.handing_in import LESSON, copy_of, grade, hand_in, item, solved, source

ESSAY = "which_filter"


def mark(course, cell, points, student="ada"):
    """As the formgrader does, also when Resolve is pressed."""
    with course.gradebook() as gradebook:
        row = gradebook.find_grade(cell, LESSON, LESSON, student)
        row.manual_score, row.needs_manual_grade = points, False
        gradebook.db.commit()


def reweight(course, cell, points):
    edited = source(course)
    edited[cell]["metadata"]["nbgrader"]["points"] = points
    edited.save()


def nbgraders_export(course):
    with course.gradebook() as gradebook:
        QuotedCsvExport(to=str(course.root / "grades.csv"), config=course.config).export(gradebook)
    with (course.root / "grades.csv").open(encoding="utf-8") as file:
        return [row["score"] for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def marked_course(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("marked") / "course")
    hand_in(course, "ada", solved(course))
    grade(course)
    mark(course, ESSAY, 3)
    assert grade(course)["ada"].score == 13
    return course


@pytest.fixture
def course(marked_course, tmp_path):
    return copy_of(marked_course, tmp_path / "course")


@pytest.mark.parametrize("points", [1, 6])
def test_a_hand_mark_waits_after_a_reweight(course, points):
    reweight(course, ESSAY, points)
    ada = grade(course)["ada"]
    assert (ada.status, ada.score, ada.pending_points) == (GradeStatus.PENDING, 10, points)
    said = f"It was given 3 of 3, and is now worth {points}."
    assert item(ada, ESSAY).hold == Hold(HoldReason.REWEIGHTED, said)
    assert nbgraders_export(course) == [""]
    mark(course, ESSAY, min(3, points))
    ada = grade(course)["ada"]
    assert (ada.status, ada.score) == (GradeStatus.GRADED, 10 + min(3, points))


def test_a_reweight_that_is_undone_needs_nobody(course):
    for points in (5, 3):
        reweight(course, ESSAY, points)
        release_assignment(course, LESSON)
    assert grade(course)["ada"].score == 13


def test_a_mark_given_after_the_reweight_stands(course):
    reweight(course, ESSAY, 5)
    release_assignment(course, LESSON)
    mark(course, ESSAY, 4)
    assert grade(course)["ada"].score == 14


def test_a_mark_above_the_points_waits(course):
    mark(course, ESSAY, 30)
    assert grade(course)["ada"].status is GradeStatus.PENDING


@pytest.mark.parametrize("record", [None, '{"marks":[]}', "[]", ""])
def test_the_sums_agree_after_a_resubmission_whatever_became_of_the_record(course, record):
    if record is not None:
        course.record(LESSON, "ada").write_text(record)
        with pytest.raises(UserError, match=f"Run `cmlearn course grade {LESSON}`"):
            export_grades(course, [], "csv", template=None, output=None, partial=False)
    hand_in(course, "ada", solved(course).write(ESSAY, "On second thoughts."))
    ada = grade(course)["ada"]
    assert (ada.score, ada.pending_points) == (10, 3)
    assert item(ada, ESSAY).hold.reason is HoldReason.ANSWER_CHANGED


def test_an_overruled_score_is_known_to_be_a_persons(course):
    mark(course, "accuracy-check", 0.5)
    ada = grade(course)["ada"]
    assert {each.name: each.overruled for each in ada.items if each.overruled} == {"accuracy": 2}


@pytest.mark.parametrize(("settled", "score"), [(0.5, 11.5), (None, 13)])
def test_an_overruled_score_waits_once_its_test_gives_another(course, settled, score):
    correct = source(course)
    source(course).append("accuracy-check", "assert accuracy.__doc__ != 'Mine.'").save()
    hand_in(course, "ada", solved(course).append("accuracy", "accuracy.__doc__ = 'Mine.'"))
    assert item(grade(course)["ada"], "accuracy").points == 0
    mark(course, "accuracy-check", 0.5)
    assert grade(course)["ada"].score == 11.5
    correct.save()
    said = "It was given 0.5 by hand, and its test now gives 2."
    for _ in range(2):
        assert item(grade(course)["ada"], "accuracy").hold == Hold(HoldReason.RETESTED, said)
    assert nbgraders_export(course) == [""]
    mark(course, "accuracy-check", settled)
    ada = grade(course)["ada"]
    assert (ada.status, ada.score) == (GradeStatus.GRADED, score)


def test_nbgraders_export_charges_lateness_as_things_now_stand(course):
    course.config.LateSubmissionPlugin.penalty_method = "zero"
    (course.submitted(LESSON, "ada") / "timestamp.txt").write_text("2020-01-02 00:00:00 UTC")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate=datetime(2020, 1, 1))
    mark(course, ESSAY, 1)
    assert grade(course)["ada"].score == 0
    mark(course, ESSAY, 3)
    assert nbgraders_export(course) == ["0"]
    with course.gradebook() as gradebook:
        gradebook.grant_extension(LESSON, "ada", days=2)
    assert nbgraders_export(course) == ["13"]


@pytest.mark.parametrize(("penalty", "status"), [("zero", "pending"), ("none", "graded")])
def test_an_unknown_time_waits_only_if_it_could_cost_points(course, monkeypatch, penalty, status):
    collect = commands.collect

    def with_unknown_time(*arguments, **options):
        found = collect(*arguments, **options)
        held = [replace(each, holds=[Hold(HoldReason.UNKNOWN_TIME)]) for each in found.submissions]
        return found._replace(submissions=held)

    monkeypatch.setattr(commands, "collect", with_unknown_time)
    course.config.LateSubmissionPlugin.penalty_method = penalty
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate=datetime(2020, 1, 1))
    ada = grade(course)["ada"]
    assert (ada.status, ada.score) == (status, 13)
    assert nbgraders_export(course) == ["" if status == "pending" else "13"]


def made_afresh(course, path):
    """As the formgrader's Generate button would."""
    path.unlink()
    create_gradebook(course)
    hand_out(course, LESSON)


def overwritten(path, start, content):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(content)


DAMAGE = {
    "is missing": lambda course, path: path.unlink(),
    "is empty": lambda course, path: path.write_bytes(b""),
    "is not this course's": made_afresh,
    "malformed": lambda course, path: path.write_bytes(path.read_bytes()[:50_000]),
    "image is malformed": lambda course, path: overwritten(path, 8192, b"x" * 4096),
    "not a database": lambda course, path: path.write_text("student,score\n" * 100),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_lost_gradebook_is_refused_and_can_be_restored(course, cause):
    path, sheet = course.root / "gradebook.db", course.grades / f"{LESSON}.csv"
    before, latest = sheet.read_bytes(), max(course.backups.iterdir())
    DAMAGE[cause](course, path)
    for command in (release_assignment, grade_assignment):
        with pytest.raises(UserError, match=f"{cause}.*copy .*{latest.name} over it"):
            command(course, LESSON)
    assert sheet.read_bytes() == before
    shutil.copy(latest, path)
    assert grade(course)["ada"].score == 13


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_a_damaged_copy_is_passed_over(course, damage):
    damaged = course.backups / "gradebook-2999-01-01-000000.db"
    damaged.write_bytes(damage)
    assert grade(course)["ada"].score == 13
    (course.root / "gradebook.db").unlink()
    with pytest.raises(UserError, match=r"is missing.*copy .*gradebook-20"):
        grade(course)


def test_a_mistyped_late_penalty_is_explained(course):
    course.config.LateSubmissionPlugin.penalty_method = "half"
    with pytest.raises(UserError, match=r"mistake in nbgrader_config.py.*'half'"):
        grade(course)


def test_an_old_copy_does_not_bring_old_points_back(course):
    old = max(course.backups.iterdir()).read_bytes()
    reweight(course, "accuracy-check", 12)
    release_assignment(course, LESSON)
    (course.root / "gradebook.db").write_bytes(old)
    results = grade_assignment(course, LESSON).results
    assert (results.scores, results.max_score) == ([23], 23)


def test_one_can_start_again_as_the_refusal_says(course):
    (course.root / "gradebook.db").unlink()
    shutil.rmtree(course.backups)
    with pytest.raises(UserError, match=r"your own.*move gradebook.db, backups/ and grades/"):
        grade(course)
    shutil.rmtree(course.grades)
    assert grade(course)["ada"].score == 10


def test_a_read_only_gradebook_is_explained(course):
    # SQLite's own sign of a file that it may only read. File modes would not bind the root user.
    overwritten(course.root / "gradebook.db", 18, b"\x03")
    hand_in(course, "bob", solved(course))
    with pytest.raises(UserError, match=r"readonly.*right to write"):
        grade(course)


def test_only_a_few_copies_are_kept_and_only_of_changes(course):
    kept = sorted(course.backups.iterdir())
    grade(course)
    assert sorted(course.backups.iterdir()) == kept
    for year in range(2000, 2010):
        shutil.copy(kept[-1], course.backups / f"gradebook-{year}-01-01-000000.db")
    mark(course, ESSAY, 1)
    grade(course)
    assert len(list(course.backups.iterdir())) == MOST_BACKUPS


@pytest.mark.parametrize("seed", [None, "", " \n"])
def test_a_lost_seed_is_refused_and_a_new_one_keeps_the_scores(course, seed):
    path = course.root / "secret_seed.txt"
    path.unlink() if seed is None else path.write_text(seed)
    with pytest.raises(UserError, match=r"secret_seed.txt is (empty|missing).*random text"):
        grade(course)
    path.write_text("Any long text will do for a test.")
    assert grade(course)["ada"].score == 13
