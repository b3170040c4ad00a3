"""cmlearn course: init, release, grade and export."""

import argparse
import os
from pathlib import Path


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("course", help="teach a class: release, grade and export")
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    init = actions.add_parser("init", help="make an nbgrader course, with every lesson released")
    init.add_argument("folder", metavar="DIR", type=Path)
    init.set_defaults(run=_init)

    release = actions.add_parser("release", help="make the students' version again after an edit")
    release.add_argument("assignment", metavar="ASSIGNMENT")
    release.set_defaults(run=_release)

    grade = actions.add_parser("grade", help="collect, grade, and write grades and feedback")
    grade.add_argument("assignment", metavar="ASSIGNMENT")
    grade.add_argument(
        "source",
        metavar="SOURCE",
        type=Path,
        nargs="?",
        help="an LMS download or a folder (default: submitted/)",
    )
    grade.add_argument("--roster", metavar="FILE", type=Path, help="a class list")
    grade.add_argument(
        "--handed-in",
        nargs=2,
        action="append",
        default=[],
        metavar=("STUDENT", "TIME"),
        help="when work was handed in, such as '2030-03-01 18:05'; STUDENT is an id, or 'rest'",
    )
    grade.add_argument(
        "--unconfined",
        action="store_true",
        help="run students' code with no sandbox, with all of your rights",
    )
    grade.set_defaults(run=_grade)

    export = actions.add_parser("export", help="write grades for Canvas, Moodle or a spreadsheet")
    export.add_argument("assignments", metavar="ASSIGNMENT", nargs="*", help="default: all graded")
    export.add_argument("--to", choices=("csv", "canvas", "moodle"), default="csv")
    export.add_argument(
        "--template", metavar="FILE", type=Path, help="Canvas's gradebook or Moodle's worksheet"
    )
    export.add_argument("--column", metavar="TITLE", help="of Canvas's gradebook; it is remembered")
    export.add_argument("--output", metavar="FILE", type=Path, help="default: in grades/export/")
    export.add_argument(
        "--partial", action="store_true", help="include students whose marking is unfinished"
    )
    export.set_defaults(run=_export)


def _init(options: argparse.Namespace) -> None:
    from cmlearn.classroom.creating import create_course

    create_course(options.folder)
    print(
        f"Made a course in {options.folder}.\n"
        "Give students the notebooks in its release/ folder, and keep the rest to yourself.\n"
        "Then, in the course's folder: cmlearn course grade 01-confusion-matrix DOWNLOAD.zip"
    )


def _release(options: argparse.Namespace) -> None:
    from cmlearn.classroom.commands import release_assignment
    from cmlearn.classroom.course import Course

    course = Course.around(Path())
    assignment = course.assignment_called(options.assignment)
    release_assignment(course, assignment)
    print(f"The students' version is in {course.release(assignment)}.")


def _grade(options: argparse.Namespace) -> None:
    from cmlearn.classroom.commands import grade_assignment
    from cmlearn.classroom.course import Course
    from cmlearn.classroom.publishing.overview import summary

    course = Course.around(Path())
    course.settings.unconfined |= options.unconfined
    assignment = course.assignment_called(options.assignment)
    results, count = grade_assignment(
        course, assignment, options.source, options.roster, dict(options.handed_in)
    )
    print(f"New or changed submissions: {count}.")
    print(summary(results))
    written = {
        "Grades": course.grades / f"{assignment}.csv",
        "Class page": course.grades / f"{assignment}.html",
        "Feedback": course.feedback(assignment, "STUDENT"),
    }
    print("", *(f"{what:<12}{os.path.relpath(path)}" for what, path in written.items()), sep="\n")


def _export(options: argparse.Namespace) -> None:
    from cmlearn.classroom.commands import export_grades
    from cmlearn.classroom.course import Course

    course = Course.around(Path())
    report = export_grades(
        course,
        list(map(course.assignment_called, options.assignments)),
        options.to,
        template=options.template,
        output=options.output,
        partial=options.partial,
        column=options.column,
    )
    print(report)
