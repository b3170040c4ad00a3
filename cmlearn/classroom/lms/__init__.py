"""What each learning management system (LMS) hands out and takes back."""

from pathlib import Path

from cmlearn.classroom.lms.blackboard import Blackboard
from cmlearn.classroom.lms.brightspace import Brightspace
from cmlearn.classroom.lms.canvas import Canvas
from cmlearn.classroom.lms.interface import Lms
from cmlearn.classroom.lms.moodle import Moodle
from cmlearn.classroom.lms.students import HEADINGS, Enrolment, class_list
from cmlearn.tables import read_table

# Canvas comes last, because a name of any other kind may fit its pattern by chance.
SYSTEMS: dict[str, Lms] = {
    lms.name: lms for lms in (Moodle(), Blackboard(), Brightspace(), Canvas())
}


def read_roster(path: Path) -> list[Enrolment]:
    """From an LMS's grade sheet, or from any table of ids or names."""
    table = read_table(path, hints=HEADINGS)
    rows = next(filter(None, (lms.enrolments(table) for lms in SYSTEMS.values())), None)
    # A student in two sections is often listed twice.
    return list({(row.student, *row.aliases): row for row in rows or class_list(table)}.values())
