"""Stock ipywidgets controls, set up alike throughout the course."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets

from cmlearn.drawing.axis import plain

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
