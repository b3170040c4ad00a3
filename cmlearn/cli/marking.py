"""cmlearn course: mark, credit, due, late and extend."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cmlearn.classroom.course import Course


def add_parsers(actions: argparse._SubParsersAction) -> None:
    mark = actions.add_parser("mark", help="mark written answers, a question at a time")
    mark.add_argument("assignment", metavar="ASSIGNMENT")
    mark.add_argument("--port", type=int, help="default: Jupyter's")
    mark.add_argument("--no-browser", action="store_true", help="only print the page's address")
    mark.set_defaults(run=_mark)

    credit = actions.add_parser("credit", help="show or change the partial credit for mistakes")
    credit.add_argument(
        "mistake", metavar="MISTAKE", nargs="?", help="a mistake's name, a kind, 'on' or 'off'"
    )
    credit.add_argument("share", metavar="SHARE", nargs="?", help="such as 50%%, or 'default'")
    credit.set_defaults(run=_credit)

    due = actions.add_parser("due", help="set or show an assignment's due date")
    due.add_argument("assignment", metavar="ASSIGNMENT")
    due.add_argument("time", metavar="TIME", nargs="*", help="such as 2030-03-01 17:00, or 'none'")
    due.set_defaults(run=_due)

    late = actions.add_parser("late", help="set what late work loses")
    late.add_argument("rule", metavar="RULE", help="10%%/day, 2%%/hour, 25%%, zero or none")
    late.add_argument("assignments", metavar="ASSIGNMENT", nargs="*", help="default: the course")
    late.set_defaults(run=_late)

    extend = actions.add_parser("extend", help="give one student more time")
    extend.add_argument("assignment", metavar="ASSIGNMENT")
    extend.add_argument("student", metavar="STUDENT", help="an id or a full name")
    extend.add_argument(
        "until", metavar="UNTIL", nargs="+", help="such as 2030-03-04 17:00, 2 days, or 'none'"
    )
    extend.set_defaults(run=_extend)


def _course() -> "Course":
    from cmlearn.classroom.course import Course

    return Course.around(Path())


def _mark(options: argparse.Namespace) -> None:
    from cmlearn.classroom.marking.server import open_desk, serve

    course = _course()
    desk = open_desk(course, course.assignment_called(options.assignment))
    serve(desk, options.port, browser=not options.no_browser)
    for question, waiting, answers in desk.progress():
        print(f"{question}: {waiting:,} of {answers:,} left to mark.")
    print(f"To bring the grades and feedback up to date: cmlearn course grade {desk.assignment}")


def _credit(options: argparse.Namespace) -> None:
    from cmlearn.classroom.crediting import credit

    print(credit(_course(), options.mistake, options.share))


def _due(options: argparse.Namespace) -> None:
    from cmlearn.classroom.deadlines import set_due_date

    course, time = _course(), " ".join(options.time) or None
    print(set_due_date(course, course.assignment_called(options.assignment), time))


def _late(options: argparse.Namespace) -> None:
    from cmlearn.classroom.deadlines import set_late_rule

    course = _course()
    print(
        set_late_rule(course, options.rule, [*map(course.assignment_called, options.assignments)])
    )


def _extend(options: argparse.Namespace) -> None:
    from cmlearn.classroom.deadlines import extend

    course, until = _course(), " ".join(options.until)
    print(extend(course, course.assignment_called(options.assignment), options.student, until))
