"""The command line. Each command's module parses and prints, and imports its work only when run."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from io import TextIOWrapper

from cmlearn.cli import course, report, site, start
from cmlearn.errors import UserError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cmlearn", description="Learn and teach how to evaluate a classifier."
    )
    parser.add_argument("--version", action="version", version=f"cmlearn {version('cmlearn')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (start, course, report, site):
        command.add_parser(commands)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # Windows gives a pipe an encoding with no minus sign
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parser.parse_args(arguments)
    try:
        return options.run(options) or 0
    except (UserError, OSError) as error:
        print(f"cmlearn: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
