"""`cmlearn start`: lay out or update a learner's workspace, and open JupyterLab on it."""

import argparse
from pathlib import Path

DEFAULT_FOLDER = "my-lessons"


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "start",
        help="open the course in JupyterLab",
        description="Put the lessons in a folder, or bring them up to date, and open JupyterLab. "
        "Your work is never overwritten.",
    )
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help=f"where your lessons are kept (default: {DEFAULT_FOLDER})",
    )
    parser.add_argument(
        "--fresh", metavar="LESSON", help="put a clean copy beside yours: a lesson's number or name"
    )
    parser.add_argument("--no-launch", action="store_true", help="do not open JupyterLab")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from cmlearn.workspace import layout

    folder = (options.folder or layout.choose_folder(DEFAULT_FOLDER)).expanduser().resolve()
    lesson = None if options.fresh is None else layout.find_lesson(options.fresh)
    changes = layout.lay_out(folder)
    print(f"Your lessons are in {folder}")
    for change in layout.Change:
        if names := [name for name in changes if changes[name] is change]:
            print(change.value.format(", ".join(names)))
    notebook = folder / layout.WELCOME
    if lesson:
        notebook = layout.fresh_copy(lesson, folder)
        print(f"Made a fresh copy: {notebook.name}")
    if not options.no_launch:
        _launch(notebook)


def _launch(notebook: Path) -> None:
    from cmlearn.workspace.lab import lab_server

    print("Opening JupyterLab. Keep this window open; press Ctrl+C twice to stop.", flush=True)
    with lab_server(notebook) as server:
        # Jupyter prints the address itself only along with a token of its own making.
        if not server.identity_provider.token_generated:
            print(f"It is at {server.connection_url}", flush=True)
        server.start()
