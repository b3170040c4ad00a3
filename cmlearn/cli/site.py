"""`cmlearn site`: build the course as a static site that runs in the browser."""

import argparse
import shlex
from pathlib import Path

from cmlearn.errors import UserError


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "site",
        help="build the course as a website, with nothing for learners to install",
        description="Build a static site with the lessons to read, and to run inside the browser. "
        "Any web host can serve it.",
    )
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="a new or empty folder, or an earlier site"
    )
    parser.add_argument(
        "--course",
        type=Path,
        metavar="FOLDER",
        help="publish this course's released assignments, with no solutions, instead",
    )
    parser.add_argument(
        "--url",
        metavar="ADDRESS",
        help="where the site will be published; it then offers notebooks for Colab and VS Code",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    try:
        from cmlearn.website import build_site, size
    except ModuleNotFoundError as error:
        raise UserError(
            f"Building a site needs the `site` extra ({error.name} is missing). "
            'In a clone of cmlearn, run: pip install ".[site]"'
        ) from error

    folder = options.folder.expanduser()
    print("Building the site. The first build downloads Python for the browser.", flush=True)
    build_site(folder, options.course and options.course.expanduser(), options.url)
    held = "the released assignments" if options.course else "the lessons and their solutions"
    print(f"Built {folder} ({size(folder) / 1e6:.0f} MB), with {held}.")
    print("To try it, run this and open http://localhost:8000")
    print(f"    python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}")
