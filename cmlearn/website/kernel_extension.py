"""An IPython extension for the site's kernels, which makes up for what JupyterLite lacks."""

import sys
from itertools import count
from pathlib import Path
from typing import Any

MOST_WRITES, MOST_CHARACTERS = 2_000, 500_000
TOO_MUCH = (
    "\nThis cell has shown too much, so the rest is left out. If it does not end, choose "
    "Kernel > Restart Kernel, and look for a loop that never stops. Your answers are kept.\n"
)


def go_on_after_expected_errors(shell: Any) -> None:
    """Honour the tag `raises-exception`, so that Run All passes an unsolved exercise.

    JupyterLite drops every waiting cell when one fails, whatever the request's `stop_on_error`
    says. So such a cell shows its error as an ordinary output, and does not fail.
    """
    fail = shell._showtraceback

    def show(kind: type, error: BaseException, lines: list[str]) -> None:
        if shell.kernel.get_parent()["content"].get("stop_on_error", True):
            fail(kind, error, lines)
        else:
            formats = ("application/vnd.jupyter.stderr", "text/plain")
            shell.display_pub.publish(dict.fromkeys(formats, "\n".join(lines)))

    shell._showtraceback = show


def cap_output(shell: Any, stdout: Any, stderr: Any) -> None:
    """With no server to slow it, a loop that prints would freeze the page and its menus."""
    writes = characters = 0
    running = False
    warn = stderr.write

    def count_afresh(now_running: bool) -> None:
        nonlocal writes, characters, running
        writes, characters, running = 0, 0, now_running

    def is_full() -> bool:
        return running and (writes >= MOST_WRITES or characters >= MOST_CHARACTERS)

    def capped(show: Any) -> Any:
        def show_if_there_is_room(data: Any, *others: Any, **options: Any) -> None:
            nonlocal writes, characters
            if is_full():
                return
            if isinstance(data, str):
                data = data[:MOST_CHARACTERS]
                characters += len(data)
            writes += 1
            show(data, *others, **options)
            if is_full():
                warn(TOO_MUCH)

        return show_if_there_is_room

    stdout.write, stderr.write = capped(stdout.write), capped(stderr.write)
    shell.display_pub.publish = capped(shell.display_pub.publish)
    shell.events.register("pre_run_cell", lambda _: count_afresh(True))
    shell.events.register("post_run_cell", lambda _: count_afresh(False))


def load_ipython_extension(shell: Any) -> None:
    import pyodide_kernel

    visits = count()

    def note_the_folder(_cell: Any) -> None:
        """The kernel moves to its notebook's folder only after IPython has started."""
        if next(visits) == 0:
            shell.starting_dir = str(Path.cwd())

    # The learner's folder goes last, since an import that looks there asks for each of its files.
    sys.path.sort(key=lambda folder: folder == "")
    go_on_after_expected_errors(shell)
    cap_output(shell, pyodide_kernel.stdout_stream, pyodide_kernel.stderr_stream)
    shell.Completer.use_jedi = False  # The site leaves Jedi out.
    shell.events.register("pre_run_cell", note_the_folder)
    shell.extension_manager.load_extension("cmlearn.tutor.resuming")
