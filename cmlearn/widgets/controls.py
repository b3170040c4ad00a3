"""Stock ipywidgets controls, set up alike throughout the course."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import plain
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import Label

MOST_BUTTONS = 5
LARGEST_COUNT = 10**9


def slider(label: str, value: int, low: int, high: int, step: int = 1) -> ipywidgets.IntSlider:
    """Whole numbers."""
    return ipywidgets.IntSlider(value, low, high, step, description=label, readout_format=",d")


def decimal_slider(
    label: str,
    value: float,
    low: float = 0,
    high: float = 1,
    step: float = 0.01,
    shown_as: str = ".2f",
) -> ipywidgets.FloatSlider:
    """Evenly spaced numbers. `shown_as=".0%"` shows them as percentages."""
    return ipywidgets.FloatSlider(
        value, min=low, max=high, step=step, description=label, readout_format=shown_as
    )


def stops_slider(
    label: str, value: float, stops: Iterable[float], shown_as: Callable[[float], str] = plain
) -> ipywidgets.SelectionSlider:
    """Any rising numbers, such as 1, 2, 5, 10. `value` joins them if it is not among them."""
    options = [(shown_as(stop), stop) for stop in sorted({*stops, value})]
    return ipywidgets.SelectionSlider(options=options, value=value, description=label)


def choice(label: str, options: Mapping[str, Any]) -> ipywidgets.ValueWidget:
    """Buttons, or a menu for many options. The first is chosen."""
    kind = ipywidgets.ToggleButtons if len(options) <= MOST_BUTTONS else ipywidgets.Dropdown
    return kind(options=list(options.items()), description=label)


def count_box(label: str, value: float) -> ipywidgets.ValueWidget:
    """A count to type in. Only a weighted count, which starts as a fraction, can be one."""
    kind = ipywidgets.BoundedIntText if value == int(value) else ipywidgets.BoundedFloatText
    return kind(value, min=0, max=max(value, LARGEST_COUNT), step=1, description=label)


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


def threshold_slider(sweep: Sweep) -> ipywidgets.SelectionSlider:
    """It starts at 0.5 for probabilities, or else flags about as many as are positive."""
    if 0 <= sweep.axis.low < 0.5 < sweep.axis.high <= 1:
        start = 0.5
    else:
        start = min(sweep.stops, key=lambda s: abs(sweep.at(s).flagged - sweep.counts.positives))
    return stops_slider("Threshold", start, sweep.stops)
