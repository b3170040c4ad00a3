"""Canvas: `NAME_[LATE_]USER_UPLOAD_FILE`, and the gradebook as a CSV file.

Group work has the group's name and one member's number. Canvas passes that member's grade on.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, tzinfo

from cmlearn.classroom.lms.interface import Export, HandIn, Label, Lms
from cmlearn.classroom.lms.students import Enrolment, Roster, aliases, student_of
from cmlearn.classroom.results import AssignmentResults, Student
from cmlearn.drawing.words import count
from cmlearn.errors import UserError
from cmlearn.tables import Table, fold, read_table
from cmlearn.tables.table import number, quoted
from cmlearn.tables.writing import Cell

HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
POINTS = "Points Possible"

_FILE = r"_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_NAMES = [
    re.compile(owner + _FILE, re.IGNORECASE | re.DOTALL)
    for owner in (
        r"(?P<name>)(?P<late>late_)?(?P<id>anon_[a-z0-9]+)",
        r"(?P<name>.*?)_(?P<late>late_)?(?P<id>\d+)",
    )
]
_TEST_STUDENT = "Student, Test"
_ANONYMOUS = (
    "This work was downloaded under anonymous grading, and Canvas imports no grades while that "
    "lasts. Enter them in SpeedGrader; or end the anonymity in Canvas, download the submissions "
    "again and grade that download. Your marks are kept."
)


class Canvas(Lms):
    name = "canvas"
    takes_bom = True
    takes_feedback = 'In Canvas, choose "Re-Upload Submissions" on the assignment\'s page.'
    unaddressed = (
        "Canvas takes feedback only on a notebook or zip of theirs. "
        "If they handed one in there, grade that download again"
    )

    def label(self, file_name: str) -> Label | None:
        if not (match := next(filter(None, (name.fullmatch(file_name) for name in _NAMES)), None)):
            return None
        upload = int(match["upload"] or 0)
        return Label(match["id"], match["name"], match["file"], upload, bool(match["late"]))

    def settle(self, labels: list[Label], assignment: str, roster: Roster) -> None:
        """team_1_47_900_x is user 47's file for Team_1, or else user 1's file called 900_x."""
        unsure = [(each, rest) for each in labels if (rest := _as_group_work(each))]
        sure = (len(each.account) for each in labels if not _as_group_work(each))
        digits = min([3, *sure])
        numbers = defaultdict(set)
        for label, _ in unsure:
            numbers[label.name].add(label.account)
        for label, rest in unsure:
            listed = roster.namesakes(student_of(label.name, self.name, label.account))
            member = roster.find(Student("", "", self.name, str(label.upload)))
            if listed:
                continue
            if member is not None or len(numbers[label.name]) > 1 or len(label.account) < digits:
                label.name, label.account = f"{label.name}_{label.account}", str(label.upload)
                label.upload, label.file = int(rest[1] or 0), rest[2]
            if member is None:
                label.note = f"Its name fits two Canvas users, and {label.account} was taken."
        for label in labels:
            suffix = label.file.lower().rpartition(".")[2]
            if label.upload and suffix in ("ipynb", "zip"):
                label.address = f"{label.account}_{label.upload}_feedback.{suffix}"

    def hand_in(
        self, clock: datetime | None, status: str, late: bool, due: datetime, zone: tzinfo | None
    ) -> HandIn:
        return HandIn(None, late, "Canvas marks it late, but not by how much." if late else "")

    def enrolments(self, table: Table) -> list[Enrolment]:
        return [_enrolment(person) for person in _people(table).values()]

    def grade_sheet(self, export: Export) -> list[list[Cell]]:
        """Only the students' ids and our assignments, so an import can change no other grade."""
        if export.column and len(export.assignments) > 1:
            raise UserError("--column is for one assignment. Name the one to export.")
        table = read_table(export.template, hints=HEADER) if export.template else None
        people = _people(table) if table else _downloaded(export)
        if table and not people:
            raise table.lacking("'Student', 'ID' and 'Section' columns, as Canvas's gradebook has")
        columns: dict[str, tuple[float, dict[int, float]]] = {}
        for results in export.assignments:
            heading, points, grades = _column(export, results, table, people)
            if heading in columns:
                raise UserError(f"Two assignments would fill {heading!r}. Give one a --column.")
            columns[heading] = points, grades
        return [
            [*HEADER, *columns],
            [POINTS, "", "", "", "", *(points for points, _ in columns.values())],
            *(
                [*person, *(grades.get(row) for _, grades in columns.values())]
                for row, person in people.items()
                if any(row in grades for _, grades in columns.values())
            ),
        ]

    def feedback_names(
        self, export: Export, addresses: Mapping[str, str]
    ) -> dict[Student, list[str]]:
        """Canvas gives the file the name of the one handed in, and copies it to a whole group.

        It takes the first two numbers for the user and that file, so a name is left out.
        """
        (results,) = export.assignments
        return {
            student: [address if address.startswith("anon_") else f"student_{address}"]
            for student in (result.student for result in results.students)
            if student.lms == self.name
            and (address := addresses.get(student.id, "")).startswith(f"{student.lms_id}_")
        }


def _as_group_work(label: Label) -> re.Match[str] | None:
    """The upload and the file, if the number after the name may be the end of a group's name."""
    possible = label.upload and label.name and not label.late
    return re.fullmatch(r"(?:([1-9]\d*)_|(?=text\.html))(.+)", label.file) if possible else None


def _people(table: Table) -> dict[int, list[str]]:
    """Each student's cells under HEADER, by row, if this is a Canvas gradebook."""
    whole, *others = (table.find(heading) for heading in HEADER)
    names = [table.find("LastName"), table.find("FirstName")] if whole is None else [whole]
    # A class list of one's own may well have a name, an id and a section.
    from_canvas = others[1:3] != [None, None] or None not in (whole, others[3])
    if None in (*names, others[0]) or not (from_canvas or _points(table)):
        return {}
    people = {}
    for index, row in enumerate(table.rows()):
        name = ", ".join(row[at] for at in names if at is not None and row[at])
        account, *rest = ("" if at is None else row[at] for at in others)
        if account and name != _TEST_STUDENT:
            people[index] = [name, account.removesuffix(".0"), *rest]
    return people


def _downloaded(export: Export) -> dict[int, list[str]]:
    """The same for the students whose numbers are known from Canvas's downloads."""
    results = [result for each in export.assignments for result in each.students]
    students = [s for r in results for s in (r.student, *r.submission.members) if s.lms == "canvas"]
    known = {each.lms_id: each.label for each in students if each.lms_id.isdigit()}
    if not students:
        raise UserError("No student's Canvas number is known. Give its gradebook with --template.")
    return dict(enumerate([name, account, "", "", ""] for account, name in known.items()))


def _enrolment(person: list[str]) -> Enrolment:
    name, account, sis_id, login, _ = person
    return Enrolment(student_of(name, "canvas", account), aliases([login, sis_id]))


def _points(table: Table) -> list[str]:
    """The row of points possible, which has numbers and no student's id."""
    rows = (row for row in table.rows() if not row[table.find("ID") or 0])
    return next((row for row in rows if any(number(cell) >= 0 for cell in row)), [])


def _column(
    export: Export, results: AssignmentResults, table: Table | None, people: dict[int, list[str]]
) -> tuple[str, float, dict[int, float]]:
    """The heading, the points that it is out of, and the grade for each of the people's rows."""
    heading, points = export.column or results.assignment, 0.0
    present = [""] * len(people)
    if table:
        position = _position(export, results.assignment, table)
        heading, cells = table.header[position], table.at(position).cells
        present = [cells[row] for row in people]
        points = number((_points(table) or table.header)[position])
        export.columns[results.assignment] = heading
    elif results.assignment in export.columns:
        raise UserError(
            f"{results.assignment} has gone to {export.columns[results.assignment]!r} before. "
            "Give the gradebook with --template again, so that the grades are scaled alike."
        )
    export.say(results, f"filled the column {heading!r}.")
    if not points > 0:
        points = results.max_score
        export.say(
            results, f"no points from Canvas to scale to, so grades are out of {count(points)}."
        )
    enrolments, rows = [*map(_enrolment, people.values())], [*people]
    anonymous = any(result.student.lms_id.startswith("anon_") for result in results.scored)
    advice = _ANONYMOUS if anonymous else "Is this the course's gradebook?"
    grades = export.grades(results, enrolments, points, present, advice)
    excused = [at for at in grades if fold(present[at]) in ("ex", "excused")]
    export.tell(results, [enrolments[at].student for at in excused], "left out, as excused")
    return heading, points, {rows[at]: grade for at, grade in grades.items() if at not in excused}


def _position(export: Export, assignment: str, table: Table) -> int:
    """The column asked for, or else the one filled before, or else the one of the same title."""
    points = _points(table) or [""] * len(table.header)
    choices = {
        position: heading
        for position, heading in enumerate(table.header)
        if number(points[position]) >= 0 or (_split(heading)[1] and not points[position])
    }
    wanted = export.column or export.columns.get(assignment) or assignment
    canvas_id = _split(wanted)[1]
    same_id = [at for at, each in choices.items() if canvas_id and _split(each)[1] == canvas_id]
    # A title may itself end in a number in brackets, as "Essay (2026)" does.
    spelled = _spelling(wanted)
    same_title = [at for at, each in choices.items() if _spelling(_split(each)[0]) == spelled]
    if len(found := same_title or same_id) == 1:
        return found[0]
    how_many = "several columns" if found else "no column"
    raise UserError(
        f"{table.source} has {how_many} titled {wanted!r}. Choose the one for "
        f"{assignment} with --column: {quoted([*choices.values()], most=200) or 'it has none'}."
    )


def _split(heading: str) -> tuple[str, str]:
    """Canvas adds an assignment's number in brackets to its title."""
    heading = unicodedata.normalize("NFKC", heading).strip()
    match = re.fullmatch(r"(.*)\((\d+)\)", heading, re.DOTALL)
    return (match[1], match[2]) if match else (heading, "")


def _spelling(title: str) -> list[str]:
    """Case and separators aside: hw1 is HW 1, but hw1-1 is not HW 11, nor is hw1+ hw1."""
    return re.findall(r"\d+|[^\W\d_]+|[^\w\s:.-]", title.casefold())
