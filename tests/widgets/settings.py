"""Drive any widget through its controls' settings, as a learner would."""

from itertools import product

import ipywidgets
import numpy as np


def settings(control, most=7):
    """Up to `most` of a control's values, evenly spread, with both ends among them."""
    if hasattr(control, "options"):
        options = control.options
        values = [each[1] if isinstance(each, tuple) else each for each in options]
    elif isinstance(control, ipywidgets.BoundedIntText | ipywidgets.BoundedFloatText):
        values = [control.min, control.min + 1, control.max]
    elif hasattr(control, "step"):
        steps = round((control.max - control.min) / control.step)
        values = [control.min + step * control.step for step in range(steps + 1)]
    else:
        values = [False, True]
    return [values[round(at)] for at in np.linspace(0, len(values) - 1, min(most, len(values)))]


def set_to(widget, **values):
    """Move the controls, and give the figure that results."""
    for name, value in values.items():
        widget.controls[name].value = value
    return widget.figure


def tour(widget, most=7):
    """The figures along each control in turn, then at every combination of extremes."""
    start = {name: control.value for name, control in widget.controls.items()}
    for name, control in widget.controls.items():
        for value in settings(control, most):
            yield widget.draw(**start | {name: value})
    for ends in product(*(settings(control, 2) for control in widget.controls.values())):
        yield widget.draw(**dict(zip(start, ends, strict=True)))
