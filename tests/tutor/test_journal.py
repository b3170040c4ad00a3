import subprocess
import sys
from pathlib import Path

from cmlearn.tutor.journal import JOURNAL, Answer, Event, answers, read, record, remember, save

ANSWER = Answer(1.8e9, "a_family", False, tested=("one", "two"), showed="two", story="a story")


def test_answers_are_added_after_the_lines_of_an_earlier_version():
    JOURNAL.parent.mkdir()
    JOURNAL.write_text(earlier := "\nsolved recall\nhinted precision\nhinted precision")
    remember(ANSWER)
    record(Event.HINTED, "precision")
    assert JOURNAL.read_text().startswith(earlier + "\n")
    assert answers(read(Path())) == [ANSWER]
    assert read(Path())[Event.HINTED, "precision"] == 3


def test_a_damaged_line_loses_nothing_else():
    remember(ANSWER)
    save()
    line = JOURNAL.read_text()
    damaged = [line[:cut] for cut in range(len(line))]
    damaged += [line.replace("1800000000.0", at) for at in ('"noon"', "1e99", "null", "NaN")]
    JOURNAL.write_text("".join([*damaged, "\nanswered []", line]))
    assert answers(read(Path())) == [ANSWER]


def test_kernels_that_write_at_once_lose_nothing():
    program = (
        "import sys; from cmlearn.tutor.journal import *\n"
        "for at in range(100): remember(Answer(1.8e9 + at, sys.argv[1], True)); save()"
    )
    kernels = [subprocess.Popen([sys.executable, "-c", program, name]) for name in "ab"]
    assert [kernel.wait() for kernel in kernels] == [0, 0]
    assert len(answers(read(Path()))) == len(JOURNAL.read_text().strip().splitlines()) == 200


def test_a_line_that_another_tab_wrote_over_is_put_back():
    record(Event.SOLVED, "recall")
    JOURNAL.write_text("\nsolved accuracy")
    record(Event.SOLVED, "precision")
    assert JOURNAL.read_text() == "\nsolved accuracy\nsolved recall\nsolved precision"


def test_the_last_answer_is_put_back_with_no_new_one():
    remember(ANSWER)
    save()
    JOURNAL.write_text("\nsolved accuracy")
    save()
    save()
    assert JOURNAL.read_text().count("answered") == 1


def test_deleting_the_journal_starts_afresh():
    record(Event.SOLVED, "recall")
    JOURNAL.unlink()
    assert not read(Path())
