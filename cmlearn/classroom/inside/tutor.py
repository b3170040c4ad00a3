"""Stands in for `cmlearn.tutor`, which knows the answers. Verdicts are reached by the grader."""

in_a_test = False


def check(*_: object, **__: object) -> None:
    """A student's own check does nothing. One buried in a test must not pass unexamined."""
    if in_a_test:
        raise RuntimeError("To be graded, cm.check(...) must stand alone, at the left margin.")


def _nothing(*_: object, **__: object) -> None:
    pass


hint = progress = solution = start_assignment = _nothing
