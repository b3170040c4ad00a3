"""The widget benchmark's peer: `threshold_explorer` as `interact` and matplotlib would draw it.

It has the same panels at the same size, from the same precomputed counts: only drawing differs.
"""

import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import SelectionSlider, interactive

from cmlearn.figures.confusion import CLASS_COLOURS, CLASS_NAMES, OUTCOMES
from cmlearn.figures.sweep import Sweep
from cmlearn.widgets.controls import threshold_slider

PANELS = [["negative", "roc"], ["positive", "roc"], ["matrix", "rates"]]


def matplotlib_explorer(y_true, scores):
    sweep = Sweep(y_true, scores)

    def draw(threshold):
        m = sweep.at(threshold)
        _, panels = plt.subplot_mosaic(PANELS, figsize=(7.6, 4.5), dpi=100)
        for name, shares, colour in zip(CLASS_NAMES, sweep.shares, CLASS_COLOURS, strict=True):
            panels[name].stairs(shares, sweep.edges, color=colour, fill=True)
            panels[name].axvline(threshold, color="black")
            panels[name].set(ylabel=name)
        panels["roc"].plot(*sweep.roc, [0, 1], [0, 1], "--", m.fpr, m.recall, "ko")
        panels["roc"].set(xlabel="False positive rate", ylabel="True positive rate", title="ROC")
        panels["matrix"].imshow(np.asarray(m), cmap="Blues", aspect="auto")
        panels["matrix"].set(xticks=[0, 1], yticks=[0, 1], xlabel="Predicted", ylabel="Actual")
        for key, outcome in OUTCOMES.items():
            panels["matrix"].text(outcome.predicted, outcome.actual, getattr(m, key), ha="center")
        panels["rates"].barh(["FPR", "TPR"], [m.fpr, m.recall], color=CLASS_COLOURS)
        plt.show()

    slider = SelectionSlider(options=sweep.stops, value=threshold_slider(sweep).value)
    return interactive(draw, threshold=slider)
