import json
import time
from datetime import datetime, timedelta

import pytest

from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import work, write_folder

A = work("a")
DUE = datetime(2026, 3, 1, 17)
HOUR = timedelta(hours=1)
LATE = {"leesam_LATE_11_900_ps1.ipynb": A}
MOODLE = {"Sam Lee_5_assignsubmission_file_/ps1.ipynb": A}
WAITS, ON_TIME = "waits", "on time"
ENGLISH = "Identifier,Full name,Status,Grade,Maximum grade,"
ENGLISH += "Last modified (submission),Last modified (grade)"
GERMAN = "ID,Name,Status,Bewertung,Bestwertung,"
GERMAN += "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)"

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="sets the computer's zone")


@pytest.fixture(autouse=True)
def computer_in_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def lateness(collection):
    """How long after the due date the only work came, and that timestamp.txt says the same."""
    (each,) = (each for each in collection.submissions if each.folder)
    stamp = each.folder / "timestamp.txt"
    assert stamp.exists() == bool(each.timestamp)
    if each.timestamp:
        assert stamp.read_text().startswith(str(each.timestamp)) and not each.holds
        assert each.late == (each.timestamp > DUE)
        return each.timestamp - DUE
    return WAITS if each.holds else ON_TIME


def worksheet(status, clock, header=ENGLISH):
    return f'{header}\nParticipant 5,Sam Lee,"{status}",,10.00,"{clock}",-\n'


@pytest.mark.parametrize(
    ("files", "day", "extension", "expected"),
    [
        (LATE, 9, 0, WAITS),
        (LATE, 9, 2, WAITS),
        (LATE, 9, 10, ON_TIME),
        (LATE, 1, 0, WAITS),
        ({"leesam_11_900_ps1.ipynb": A}, 9, 0, ON_TIME),
        (MOODLE, 9, 0, WAITS),
        (MOODLE, 1, 0, ON_TIME),
        ({"leesam_11.ipynb": A}, 9, 0, WAITS),
    ],
)
def test_a_downloads_date_is_no_time_of_handing_in(course, files, day, extension, expected):
    options = {"due": DUE, "extensions": {"leesam_11": timedelta(days=extension)}}
    assert lateness(course.collect(files, day=day, **options)) == expected
    assert lateness(course.collect(**options)) == expected


@pytest.mark.parametrize(
    ("first", "emailed", "roster"),
    [
        ({"leesam_11_900_ps1.ipynb": A}, "leesam_11.ipynb", None),
        (MOODLE, "sam-lee.ipynb", worksheet("Submitted", "1 March 2026, 9:00 AM")),
    ],
)
def test_an_emailed_file_does_not_take_the_time_of_the_work_it_replaces(
    course, first, emailed, roster
):
    assert lateness(course.collect(first, day=2, due=DUE, roster=roster)) != WAITS
    assert lateness(course.collect({emailed: work("b")}, day=9, due=DUE, roster=roster)) == WAITS


def test_without_a_due_date_only_what_the_lms_marks_late_waits(course):
    canvas, moodle = course.collect(LATE | MOODLE, day=9).submissions
    assert "no due date" in canvas.holds[0].detail
    assert (canvas.late, moodle.late, moodle.holds) == (True, False, [])


@pytest.mark.parametrize("who", ["leesam_11", "rest", "by hand"])
def test_a_time_that_a_person_gives_stays_until_a_new_attempt(course, who):
    (sam,) = course.collect(LATE, day=9, due=DUE).submissions
    if who == "by hand":
        (sam.folder / "timestamp.txt").write_text("2026-03-01 19:00:00.000000 UTC")
    else:
        course.collect(due=DUE, handed_in={who: "1 March 2026 8:00 pm +01:00"})
    assert lateness(course.collect(due=DUE)) == 2 * HOUR
    assert lateness(course.collect(LATE, day=10, due=DUE)) == 2 * HOUR
    again = {"leesam_LATE_11_950_ps1.ipynb": work("b")}
    assert lateness(course.collect(again, day=11, due=DUE)) == WAITS


@pytest.mark.parametrize(
    ("handed_in", "message"),
    [
        ({"sam": "2026-03-01 18:00"}, "The ids are 'leesam_11'"),
        ({"leesam_11": "2026-03-01"}, "not one date and time"),
        ({"leesam_11": "01/03/2026 18:00"}, "not one date and time"),
        ({"leesam_11": "3. 2. 2026, 18:00"}, "not one date and time"),
    ],
)
def test_a_time_that_could_be_misread_is_refused(course, handed_in, message):
    with pytest.raises(UserError, match=message):
        course.collect(LATE, due=DUE, handed_in=handed_in)


def test_a_time_that_version_0_1_guessed_is_dropped(course):
    (sam,) = course.collect(LATE, day=9).submissions
    path, guess = course.collected / "ps1/receipts/leesam_11.json", "2026-03-09 12:00:00.000000 UTC"
    receipt = json.loads(path.read_text()) | {"timestamp": guess, "exact": False}
    del receipt["clock"], receipt["status"]
    path.write_text(json.dumps(receipt))
    (sam.folder / "timestamp.txt").write_text(guess)
    assert lateness(course.collect(due=DUE)) == WAITS


EXTENDED = "Extension granted until: Tuesday, 3 March 2026, 5:00 PM"


@pytest.mark.parametrize(
    ("status", "clock", "zone", "expected"),
    [
        ("Submitted - 1 hour late", "6:00 PM", "", HOUR),
        ("Submitted - 1 hour late", "7:00 PM", "", HOUR),
        ("Submitted - 1 hour late", "7:00 PM", "Europe/Berlin", HOUR),
        ("Submitted - 1 hour late", "1:00 PM", "", WAITS),
        ("Submitted - 1 hour late", "1:00 PM", "America/New_York", HOUR),
        ("Submitted - 1 hour late", "11:00 PM", "UTC", WAITS),
        ("Submitted - 30 secs late", "5:00 PM", "", timedelta(seconds=30)),
        ("Submitted", "4:00 PM", "", -HOUR),
        ("Submitted", "5:30 PM", "", WAITS),
        ("Submitted", "5:30 PM", "Europe/Berlin", -HOUR / 2),
        ("Submitted", "6:00 PM", "UTC", HOUR),
        (f"Submitted - {EXTENDED}", "11:00 PM", "", ON_TIME),
    ],
)
def test_moodles_worksheet_gives_the_time(course, status, clock, zone, expected):
    course.settings.time_zone = zone
    sheet = worksheet(status, f"Sunday, 1 March 2026, {clock}")
    collection = course.collect(MOODLE, day=9, due=DUE, roster=sheet)
    assert lateness(collection) == lateness(course.collect(due=DUE)) == expected
    assert bool(collection.remarks) == (not zone)


def test_moodles_worksheet_in_german(course):
    sheet = worksheet("Abgegeben - 1 Stunde zu spät", "Sonntag, 1. März 2026, 18:00", GERMAN)
    assert lateness(course.collect(MOODLE, day=9, due=DUE, roster=sheet)) == HOUR


def test_a_worksheet_with_a_later_attempt_than_the_download_is_listed(course):
    sheet = worksheet("Submitted - 4 days late", "5 March 2026, 5:00 PM")
    (sam,) = course.collect(MOODLE, day=1, due=DUE, roster=sheet).submissions
    assert "Download it again" in sam.notes[0]


@pytest.mark.parametrize(
    ("status", "clock"),
    [("4 days late", "5 March 2026, 5:00 PM"), ("1 hour late", "1 March 2026, 6:00 PM")],
)
@pytest.mark.parametrize("resubmitted", [A, work("b")])
def test_a_later_attempts_lateness_is_not_taken_from_the_earlier(
    course, status, clock, resubmitted
):
    sheet = worksheet(status, clock)
    assert lateness(course.collect(MOODLE, day=1, due=DUE, roster=sheet)) == WAITS
    again = course.collect(dict.fromkeys(MOODLE, resubmitted), day=9, due=DUE, roster=sheet)
    assert lateness(again) == (HOUR if "hour" in status else 96 * HOUR)
    assert not again.submissions[0].notes


@pytest.mark.parametrize("downloaded", [False, True])
def test_the_exchanges_timestamp_is_no_guess(course, downloaded):
    files = {"sam/ps1/ps1.ipynb": A, "sam/ps1/timestamp.txt": b"2026-03-01 19:00:00.000000 UTC"}
    if not downloaded:
        write_folder(course.submissions, files)
    assert lateness(course.collect(files if downloaded else None, day=9, due=DUE)) == 2 * HOUR
    assert lateness(course.collect(due=DUE)) == 2 * HOUR


def test_an_old_worksheet_does_not_date_a_new_attempt(course):
    course.collect(MOODLE, day=2, due=DUE, roster=worksheet("", "1 March 2026, 4:00 PM"))
    assert lateness(course.collect(dict.fromkeys(MOODLE, work("b")), day=9, due=DUE)) == WAITS


@pytest.mark.parametrize(
    "spelled",
    [
        "Jul 30, 2026 1053 PM",
        "30 juli 2026 2253",
        "30 juillet 2026 22 h 53",
        "30 de julio de 2026 1053 p. m.",
        "30. Juli 2026 22.53",
        "30 de julho de 2026 2253 (1)",
        "2026年7月30日 2253",
        "2026-07-30 22_53",
    ],
)
def test_brightspace_gives_the_time_in_any_language(course, spelled):
    collection = course.collect({f"7-42 - Sam Lee - {spelled}/ps1.ipynb": A}, due=DUE)
    assert DUE + lateness(collection) == datetime(2026, 7, 30, 22, 53)


def test_a_time_that_cannot_be_read_is_listed(course):
    files = {"7-42 - Sam Lee - 01-03-2026 1053/ps1.ipynb": A}
    collection = course.collect(files, day=9, due=DUE)
    assert lateness(collection) == WAITS
    assert "cannot be read" in collection.submissions[0].notes[0]


def test_a_time_zone_that_is_set_later_corrects_the_times(course):
    files = {"ps1_sam_attempt_2026-03-01-17-30-00_ps1.ipynb": A}
    assert lateness(course.collect(files, due=DUE)) == HOUR / 2
    course.settings.time_zone = "Europe/Berlin"
    assert lateness(course.collect(due=DUE)) == -HOUR / 2
    course.settings.time_zone = "Berlin"
    with pytest.raises(UserError, match="such as 'Europe/Berlin'"):
        course.collect(due=DUE)
