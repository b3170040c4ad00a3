"""Metrics for classifiers, in plain NumPy. Every public name is also `cmlearn.NAME`.

A good order to read in: `binary`, `matrix`, `multiclass`, `predictions`, `thresholds`, `curves`.
Input is checked in `inputs`, `labels` and `records`, and 0/0 is settled in `undefined`, so that
the other modules can be definitions.
"""
