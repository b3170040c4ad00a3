"""What a student's process says, read with no trust in it."""

import json
import re
from typing import Any, NamedTuple, get_args, get_type_hints

from cmlearn.checking.calling import CallResult
from cmlearn.checking.plain import MAX_TEXT, Plain, to_plain
from cmlearn.classroom.sandbox.watchdog import Stopped

BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
_OUTCOME_KINDS = get_args(get_type_hints(CallResult)["kind"])


class Reply(NamedTuple):
    value: Any = None
    error: str = ""  # "ValueError: ..."
    shown: tuple[tuple[str, str], ...] = ()  # ("text", text) or ("picture", a PNG in base 64)
    lingers: bool = False  # It left a thread or a process running.


def read_reply(data: bytes, token: str) -> Reply:
    """The request's `token` must come back, or replies could fall out of step with requests."""
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        raise _garbled() from None
    match fields:
        case [echo, value, str(error), list(shown), bool(lingers)] if echo == token:
            return Reply(value, error[:MAX_TEXT], tuple(map(_output, shown)), lingers)
    raise _garbled()


def read_outcomes(value: object, most: int) -> list[CallResult]:
    if not isinstance(value, list) or not 0 < len(value) <= most:
        raise _garbled()
    return list(map(_outcome, value))


def read_value(value: object) -> Plain:
    """Converted again, because the limits on size and depth were applied beside student code."""
    return value if type(value) is float else to_plain(value)


def _outcome(fields: Any) -> CallResult:
    match fields:
        case [kind, value, str(message), int(number), str(line), bool(printed)] if (
            kind in _OUTCOME_KINDS
        ):
            message, line = message[:MAX_TEXT], line[:MAX_TEXT]
            return CallResult(kind, read_value(value), message, number, line, printed)
    raise _garbled()


def _output(fields: object) -> tuple[str, str]:
    match fields:
        case ["text", str(text)]:
            return "text", text
        case ["picture", str(picture)] if BASE64.fullmatch(picture):
            return "picture", picture
    raise _garbled()


def _garbled() -> Stopped:
    return Stopped("It interfered with the grader.")
