"""Readers for the parts of a learner's counterexample. An error says what the part must be."""

import math

import numpy as np

from cmlearn.checking.plain import Plain, is_number

MAX_COUNT = 10**12


def number(value: Plain) -> float:
    if not is_number(value) or not math.isfinite(value):
        raise ValueError("a number")
    return float(value)


def share(value: Plain) -> float:
    if not is_number(value) or not 0 <= value <= 1:
        raise ValueError("a number from 0 to 1")
    return float(value)


def count(value: Plain) -> int:
    if not is_number(value) or not 0 <= value <= MAX_COUNT or value != int(value):
        raise ValueError(f"a whole number from 0 to {MAX_COUNT:,}")
    return int(value)


def numbers(value: Plain) -> np.ndarray:
    if not isinstance(value, list) or not value or not all(map(is_number, value)):
        raise ValueError("a list of numbers")
    if not all(map(math.isfinite, value)):
        raise ValueError("a list of finite numbers")
    return np.array(value, dtype=float)


def labels(value: Plain) -> np.ndarray:
    if not isinstance(value, list) or not value or any(label not in (0, 1) for label in value):
        raise ValueError("a list of 0s and 1s")
    return np.array(value, dtype=int)


COUNTS = {"tp": count, "fp": count, "fn": count, "tn": count}
