"""Drive any widget through its controls' settings, as a learner would."""

from itertools import product

import numpy as np

from cmlearn.widgets.controls import Choice, Slider
from tests.figures.reading import elements


def settings(control, most=7):
    """Up to `most` of a control's values, evenly spread, with both ends among them."""
    if isinstance(control, Slider):
        values = control.stops
    else:
        values = control.values if isinstance(control, Choice) else [0, 1, control.most]
    return [values[round(at)] for at in np.linspace(0, len(values) - 1, min(most, len(values)))]


def set_to(widget, **values):
    """Move the controls, and give the figure that results."""
    for name, value in values.items():
        widget.controls[name].value = value
    return widget.figure


def type_in(widget, **texts):
    """Type beside the controls, and give the frame that answers."""
    widget.respond([{"control": name, "typed": text} for name, text in texts.items()])
    return widget.frame


def dots(figure, colour):
    paths = elements(figure, "path")
    return sum(path.get("d").count("h0") for path in paths if path.get("stroke") == colour)


def tour(widget, most=7):
    """The figures along each control in turn, then at every combination of extremes."""
    start = {name: control.value for name, control in widget.controls.items()}
    for name, control in widget.controls.items():
        for value in settings(control, most):
            yield set_to(widget, **start | {name: value})
    for ends in product(*(settings(control, 2) for control in widget.controls.values())):
        yield set_to(widget, **dict(zip(start, ends, strict=True)))
