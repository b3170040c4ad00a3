"""Stands in for `cmlearn.tutor`, which knows the answers. Verdicts are reached by the grader."""

CHECK_MUST_STAND_ALONE = "Write cm.check(exercise, answer) by itself, at the left margin."

in_a_test = False


def check(*_: object, **__: object) -> None:
    """A student's own check does nothing. One buried in a test must not pass unexamined."""
    if in_a_test:
        raise RuntimeError(CHECK_MUST_STAND_ALONE)


def _nothing(*_: object, **__: object) -> None:
    pass


hint = progress = progress_table = reference = solution = start_assignment = _nothing
