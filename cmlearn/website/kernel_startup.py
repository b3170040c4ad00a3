"""IPython runs this as each kernel starts in the browser."""

from typing import Any

from IPython import get_ipython


def _go_on_after_expected_errors(shell: Any) -> None:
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


if __name__ == "__main__":
    _go_on_after_expected_errors(get_ipython())
    get_ipython().Completer.use_jedi = False  # The site leaves Jedi out.
    del Any, _go_on_after_expected_errors  # This namespace is the learner's.
