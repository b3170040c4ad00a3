"""Run a learner's `roc_point`, whatever state it is in, without a traceback or any output."""

import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from reprlib import repr as brief
from typing import Any

import numpy as np

from cmlearn.figures.roc_attempt_view import Point

UNWRITTEN = (
    "Your curve will appear here once you have written the function and run this cell again."
)


def attempted_point(
    function: Callable[..., Any] | None, y_true: np.ndarray, scores: np.ndarray, threshold: float
) -> Point | str:
    """The function's (fpr, tpr), or a sentence on why there is none."""
    if not callable(function):
        return UNWRITTEN
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(StringIO()),
            redirect_stderr(StringIO()),
        ):
            result = function(y_true.copy(), scores.copy(), threshold)
    except NotImplementedError:
        return UNWRITTEN
    except (Exception, SystemExit) as error:
        return (
            f"At threshold {threshold:g} your function stopped with {type(error).__name__}: {error}"
        )
    if result is None or result is ...:
        return UNWRITTEN
    return _as_point(result) or (
        f"At threshold {threshold:g} your function gave {brief(result)}, but a point is two "
        "numbers from 0 to 1: the false positive rate, then the true positive rate."
    )


def _as_point(result: Any) -> Point | None:
    try:
        fpr, tpr = result
        return (float(fpr), float(tpr)) if 0 <= fpr <= 1 and 0 <= tpr <= 1 else None
    except (TypeError, ValueError):
        return None
