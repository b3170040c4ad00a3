"""The controls above a picture. Python holds their values; the browser only reports gestures."""

import math
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from cmlearn.drawing.axis import multiples, plain
from cmlearn.drawing.words import count
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import Label

# What the learner did to one control: the `position` moved to, the text `typed`, or a `step`.
Gesture = Mapping[str, Any]

HUNDREDTHS = multiples(0.01, 0, 100)
MOST_BUTTONS = 5
LARGEST_COUNT = 10**9
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class Control(ABC):
    label: str
    value: Any

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """The `kind` of element that explorer.js builds, and what that element shows."""

    @abstractmethod
    def read(self, gesture: Gesture) -> Any:
        """The value that a gesture asks for. A ValueError tells the learner why there is none."""


class Slider(Control):
    """It slides among `stops`. Any number between them can be typed, and then becomes a stop.

    If every stop is an `int`, only whole numbers can be typed. With `play`, a button runs through
    the stops. A `hidden` one is set only in the picture, by a region that has `keys`.
    """

    def __init__(
        self,
        label: str,
        value: float,
        stops: Iterable[float],
        *,
        percent: bool = False,
        play: bool = False,
        hidden: bool = False,
    ) -> None:
        self.label, self.value, self.percent = label, value, percent
        self.play, self.hidden = play, hidden
        self.stops = sorted({*stops, value})
        self.whole = all(isinstance(stop, int) for stop in self.stops)

    def shown(self, value: float) -> str:
        return f"{plain(100 * value)}%" if self.percent else plain(value)

    def nearest(self, value: float) -> float:
        return min(self.stops, key=lambda stop: abs(stop - value))

    def stepped(self, steps: int) -> float:
        position = bisect_left(self.stops, self.value) + steps
        return self.stops[min(max(position, 0), len(self.stops) - 1)]

    def state(self) -> dict[str, Any]:
        position, last = bisect_left(self.stops, self.value), len(self.stops) - 1
        return {
            "kind": "hidden" if self.hidden else "slider",
            "play": self.play,
            "position": position,
            "last": last,
            "text": self.shown(self.value),
        }

    def read(self, gesture: Gesture) -> float:
        if "position" in gesture:
            return self.stops[gesture["position"]]
        if "step" in gesture:
            return self.stepped(gesture["step"])
        typed, low, high = gesture["typed"], self.stops[0], self.stops[-1]
        # Beside a percentage, a bare number could be a percentage or a share.
        spellings = [f"{typed}%", typed] if self.percent else [typed]
        meanings = sorted({n for n in map(parse_number, spellings) if low <= n <= high})
        if len(meanings) > 1:
            raise ValueError(f"“{typed}” could mean {' or '.join(map(self.shown, meanings))}.")
        if not meanings or (self.whole and not meanings[0].is_integer()):
            raise _refusal(typed, self.whole, self.shown(low), self.shown(high))
        value = int(meanings[0]) if self.whole else meanings[0]
        self.stops = sorted({*self.stops, value})
        return value


class Again(Slider):
    """A button that moves on to the next of `draws` random draws, which are numbered from 1."""

    def __init__(self, label: str, draws: int) -> None:
        super().__init__(label, 1, range(1, draws + 1))

    def stepped(self, steps: int) -> float:
        return (self.value + steps - 1) % len(self.stops) + 1

    def state(self) -> dict[str, Any]:
        return {"kind": "again"}


class Count(Control):
    """A count to type in, or to step by one. Only a weighted count can be a fraction."""

    def __init__(self, label: str, value: float) -> None:
        self.label, self.value = label, value
        self.whole, self.most = value == int(value), max(value, LARGEST_COUNT)

    def state(self) -> dict[str, Any]:
        return {"kind": "count", "text": count(self.value)}

    def read(self, gesture: Gesture) -> float:
        if "step" in gesture:
            return min(max(self.value + gesture["step"], 0), self.most)
        value = parse_number(gesture["typed"])
        if not 0 <= value <= self.most or (self.whole and not value.is_integer()):
            raise _refusal(gesture["typed"], self.whole, "0", count(self.most))
        return int(value) if self.whole else value


class Choice(Control):
    """Buttons, or a menu for many options. It starts on the first."""

    def __init__(self, label: str, options: Mapping[str, Any]) -> None:
        self.label, self.names, self.values = label, list(options), list(options.values())
        self.value = self.values[0]

    def state(self) -> dict[str, Any]:
        kind = "buttons" if len(self.names) <= MOST_BUTTONS else "menu"
        position = self.values.index(self.value) if self.value in self.values else -1
        return {"kind": kind, "names": self.names, "position": position}

    def read(self, gesture: Gesture) -> Any:
        return self.values[gesture["position"]]


def parse_number(typed: str) -> float:
    """A number as people type one, or NaN.

    >>> [parse_number(typed) for typed in ("1,000", "1 000", "0,25", "−3", "7 %", "many")]
    [1000.0, 1000.0, 0.25, -3.0, 0.07, nan]
    """
    text = "".join(typed.split()).replace("−", "-")
    digits = text.removesuffix("%")
    try:
        value = float(digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else "."))
    except ValueError:
        return math.nan
    return value if digits == text else float(f"{value / 100:.15g}")


def _refusal(typed: str, whole: bool, low: str, high: str) -> ValueError:
    return ValueError(f"“{typed}” is not a {'whole ' * whole}number from {low} to {high}.")


def threshold_slider(sweep: Sweep) -> Slider:
    """It starts at 0.5 for probabilities, or else flags about as many as are positive."""
    if 0 <= sweep.axis.low < 0.5 < sweep.axis.high <= 1:
        start = 0.5
    else:
        start = min(sweep.stops, key=lambda s: abs(sweep.at(s).flagged - sweep.counts.positives))
    return Slider("Threshold", start, sweep.stops)


def own_records(
    y_true: ArrayLike | None, scores: ArrayLike | None
) -> tuple[ArrayLike, ArrayLike] | None:
    """The learner's records, or None if the widget is to show its example."""
    if y_true is None and scores is None:
        return None
    if y_true is None or scores is None:
        raise ValueError("Give both y_true and scores, or neither to see the example.")
    return y_true, scores


def names_of_classes(pos_label: Label) -> tuple[str, str]:
    return (f"not {pos_label}", pos_label) if isinstance(pos_label, str) else CLASS_NAMES
