"""cmlearn course: the instructor's commands."""

import argparse
import gc
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path

from cmlearn.cli import marking


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("course", help="teach a class: release, grade and export")
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    init = actions.add_parser("init", help="make an nbgrader course, with every lesson released")
    init.add_argument("folder", metavar="DIR", type=Path)
    init.add_argument(
        "--from", dest="old", metavar="OLD", type=Path, help="take its assignments, with a new seed"
    )
    init.set_defaults(run=_init)

    listing = actions.add_parser(
        "exercises", help="list the exercises and families to compose from"
    )
    listing.add_argument("--exam", action="store_true", help="only those that an exam can have")
    listing.set_defaults(run=_exercises)

    new = actions.add_parser("new", help="compose homework or an exam, and release it")
    new.add_argument("assignment", metavar="NAME", help="midterm and final need no exercises")
    # With nargs="*", argparse would take no names after --exam.
    new.add_argument(
        "exercises", metavar="EXERCISE", nargs="+", help="an exercise or family; NAME=3 sets points"
    ).required = False
    new.add_argument("--exam", action="store_true", help="checks confirm only an answer's form")
    new.set_defaults(run=_new)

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
    confinement = grade.add_mutually_exclusive_group()
    confinement.add_argument(
        "--sandbox",
        choices=["linux", "wasm"],
        help="what confines students' code (default: linux where it works, or else wasm)",
    )
    confinement.add_argument(
        "--unconfined",
        action="store_true",
        help="run students' code with no sandbox, with all of your rights",
    )
    grade.set_defaults(run=_grade)

    marking.add_parsers(actions)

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

    feedback = actions.add_parser("feedback", help="hand back: one zip of feedback for your LMS")
    feedback.add_argument("assignment", metavar="ASSIGNMENT")
    feedback.add_argument(
        "--to", choices=("canvas", "moodle", "brightspace"), help="default: only write feedback/"
    )
    feedback.add_argument("--template", metavar="FILE", type=Path, help="Moodle's worksheet")
    feedback.add_argument("--output", metavar="FILE", type=Path, help="default: in grades/export/")
    feedback.add_argument(
        "--partial", action="store_true", help="include students whose marking is unfinished"
    )
    feedback.set_defaults(run=_feedback)

    for action in actions.choices.values():
        action.set_defaults(run=partial(_load_and_run, action.get_default("run")))


def _load_and_run(run: Callable[[argparse.Namespace], None], options: argparse.Namespace) -> None:
    from cmlearn.classroom.sandbox.linux import head_start

    may_fork = run is _grade and not options.unconfined and options.sandbox != "wasm"
    with head_start() if may_fork else nullcontext():
        if "nbgrader" not in sys.modules:
            _import_quickly("cmlearn.classroom.commands")
        run(options)


def _import_quickly(module: str) -> None:
    """Most of the time that nbgrader takes to load goes on two things that we never use.

    One is jsonschema's optional checker of web addresses, which compiles dozens of grammars. The
    other is searching for garbage among objects that all stay.
    """
    gc.disable()
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    try:
        import_module(module)
    finally:
        del sys.modules["rfc3987_syntax"]
        gc.freeze()
        gc.enable()


def _init(options: argparse.Namespace) -> None:
    from cmlearn.classroom.creating import create_course, renew_course

    if options.old:
        renew_course(options.folder, options.old)
    else:
        create_course(options.folder)
    print(
        f"Made a course in {options.folder}.\n"
        "Give students the notebooks in its release/ folder, and keep the rest to yourself.\n"
        "Then, in the course's folder: cmlearn course grade 01-confusion-matrix DOWNLOAD.zip"
    )


def _exercises(options: argparse.Namespace) -> None:
    from cmlearn.classroom.course import course_root
    from cmlearn.classroom.notebooks.bank import bank

    rows = [("Name", "Title", "Lesson", "Kind", "Points")]
    for name, entry in bank(course_root(Path())).items():
        if not (options.exam and entry.is_public):
            lesson = str(entry.lesson.number) if entry.lesson else "own"
            rows.append((name, entry.declared.title, lesson, entry.kind, f"{entry.points:g}"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), sep="\n")


def _new(options: argparse.Namespace) -> None:
    from cmlearn.classroom.composing import compose
    from cmlearn.classroom.course import Course

    course, name = Course.around(Path()), options.assignment
    questions = compose(course, name, options.exercises or (), options.exam)
    for number, question in enumerate(questions, start=1):
        print(f"{number:>3}. {question.entry.name}={question.points:g}")
    source, release = (os.path.relpath(f(name) / name) for f in (course.source, course.release))
    print(f"Points in all: {sum(question.points for question in questions):g}.")
    print(f"Hand out {release}.ipynb. Yours, to edit, is {source}.ipynb.")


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
    from cmlearn.classroom.publishing.pages import Published

    course = Course.around(Path())
    course.settings.unconfined |= options.unconfined
    if options.sandbox:
        course.settings.sandbox, course.settings.unconfined = options.sandbox, False
    assignment = course.assignment_called(options.assignment)
    results, count = grade_assignment(
        course, assignment, options.source, options.roster, dict(options.handed_in)
    )
    print(f"New or changed submissions: {count}.")
    print(summary(results))
    files = Published(course, results)
    written = {"Grades": files.grades, "Class page": files.class_page}
    written |= {"Copying?": files.copying} if files.copying.exists() else {}
    written["Feedback"] = files.feedback("STUDENT")
    print("", *(f"{what:<12}{os.path.relpath(path)}" for what, path in written.items()), sep="\n")
    if files.is_withheld:
        print(f"Once all have sat it, hand it back with: cmlearn course feedback {assignment}")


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


def _feedback(options: argparse.Namespace) -> None:
    from cmlearn.classroom.commands import hand_back
    from cmlearn.classroom.course import Course

    course = Course.around(Path())
    report = hand_back(
        course,
        course.assignment_called(options.assignment),
        options.to,
        template=options.template,
        output=options.output,
        partial=options.partial,
    )
    print(report)
