"""Find the classes in a column of labels, and decide which of them is positive."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import (
    NUMBER_TYPES,
    Array,
    column,
    is_missing,
    refuse_missing,
)

Label = Any

MAX_CLASSES = 1000
# An ID column shows itself within this many rows, so the rest need not be read.
FIRST_LOOK = 10 * MAX_CLASSES
# Integer labels below this can index a table, which is far quicker than sorting them.
SMALL_INTEGER = 2**16


class Labels(NamedTuple):
    """A checked column of labels, and the distinct ones among them in sorted order."""

    values: Array
    classes: list[Label]

    def equal_to(self, label: Label) -> Array:
        """For each record, whether it has this label."""
        if label not in self.classes:
            return np.zeros(len(self.values), dtype=bool)
        if self.values.dtype == bool:
            return self.values if label else ~self.values
        return self.values == self.classes[self.classes.index(label)]

    def positions_in(self, classes: Sequence[Label]) -> Array:
        """For each record, the position of its label in `classes`."""
        position = {label: index for index, label in enumerate(classes)}
        if self.values.dtype == object:
            return np.fromiter(map(position.__getitem__, self.values), np.intp, len(self.values))
        positions = np.array([position[label] for label in self.classes], dtype=np.intp)
        if self.values.dtype.kind == "i" and _are_small(self.classes[0], self.classes[-1]):
            table = np.zeros(self.classes[-1] + 1, dtype=np.intp)
            table[self.classes] = positions
            return table[self.values]
        return positions[np.searchsorted(np.array(self.classes, self.values.dtype), self.values)]


def read_labels(values: ArrayLike, name: str, rows: int | None = None) -> Labels:
    """Check a column of labels: all text or all whole numbers, none missing, not too many."""
    array = column(values, name, rows)
    if array.dtype.kind not in "biufU":
        array = array.astype(object, copy=False)
    if len(array) > FIRST_LOOK:
        array = _narrowed(array)
        if len(first := _distinct(array[:FIRST_LOOK], name)) > MAX_CLASSES:
            _check_classes(first, array, name)
    return Labels(array, _check_classes(_distinct(array, name), array, name))


def _narrowed(array: Array) -> Array:
    """Integers that are all 0 or 1 as single bytes, which later passes read far more quickly."""
    zeros_and_ones = array.dtype.kind in "iu" and np.bitwise_or.reduce(array) == 1
    return (array == 1).view(np.int8) if zeros_and_ones else array


def _are_small(low: int, high: int) -> bool:
    return low >= 0 and high < SMALL_INTEGER


def _distinct(array: Array, name: str) -> list[Label]:
    if array.dtype == object:
        try:
            return [plain(label) for label in set(array)]
        except TypeError:
            raise ValueError(f"{name} must hold one label per record, not lists.") from None
    if array.dtype.kind == "U":
        return np.unique(array).tolist()
    low, high = array.min().item(), array.max().item()
    if low == high:
        return [low]
    if array.dtype.kind != "f" and high - low == 1:
        return [low, high]
    if np.count_nonzero(array == low) + np.count_nonzero(array == high) == len(array):
        return [low, high]
    if array.dtype.kind == "i" and _are_small(low, high):
        return np.flatnonzero(np.bincount(array.astype(np.intp, copy=False))).tolist()
    return np.unique(array).tolist()


def _check_classes(classes: list[Label], array: Array, name: str) -> list[Label]:
    if any(map(is_missing, classes)):
        refuse_missing([is_missing(value) for value in array], name)
    for label in classes:
        if isinstance(label, str):
            continue
        if not isinstance(label, NUMBER_TYPES):
            raise ValueError(f"{name} holds {label!r}. Labels are integers, booleans or text.")
        if label % 1 != 0:
            raise ValueError(
                f"{name} holds {label!r}, which looks like a score and not a label. Apply a "
                "threshold first, such as scores >= 0.5, or check the order of the arguments."
            )
    return sorted_classes(classes, name)


def sorted_classes(classes: Iterable[Label], name: str) -> list[Label]:
    """The distinct labels in order, provided that they are of one kind and few enough."""
    distinct = set(classes)
    if len(distinct) > MAX_CLASSES:
        raise ValueError(
            f"There are more than {MAX_CLASSES:,} different labels in {name}, which is the limit "
            "on classes. Is it a column of IDs or scores?"
        )
    try:
        return sorted(distinct)
    except TypeError:
        raise ValueError(
            f"There is a mix of text and numbers in {name}: {listed(sorted(distinct, key=repr))}. "
            "Convert the labels to one type."
        ) from None


def plain(label: Label) -> Label:
    """A NumPy scalar as the Python value that it stands for."""
    return label.item() if isinstance(label, np.generic) else label


def listed(classes: Sequence[Label], most: int = 10) -> str:
    """Labels as they appear in a message."""
    return ", ".join(map(repr, classes[:most])) + (", ..." if len(classes) > most else "")


def has_default_positive(classes: Sequence[Label]) -> bool:
    """Whether the labels are 0/1, -1/1 or booleans, where 1 is positive by convention."""
    return set(classes) <= {0, 1} or set(classes) <= {-1, 1}


def positive_label(classes: Sequence[Label], pos_label: Label) -> Label:
    """The positive class, from `pos_label` or by convention. It is never guessed."""
    if len(classes) > 2:
        _refuse_many(classes)
    if pos_label is None:
        if has_default_positive(classes):
            return True if isinstance(classes[0], bool) else 1
        raise ValueError(
            f"Which class is positive? The labels are {listed(classes)}. Name it with pos_label=."
        )
    pos_label = plain(pos_label)
    # A small batch may hold negatives alone, but "1" against 1 is always a slip.
    same_kind = isinstance(pos_label, str if isinstance(classes[0], str) else NUMBER_TYPES)
    if is_missing(pos_label) or not (pos_label in classes or (len(classes) == 1 and same_kind)):
        raise ValueError(
            f"pos_label={pos_label!r} is not among the labels. Choose from {listed(classes)}."
        )
    return pos_label


def _refuse_many(classes: Sequence[Label]) -> NoReturn:
    raise ValueError(
        f"This needs two classes, but there are {len(classes)} labels: {listed(classes)}. Set one "
        "class against the rest (y == label), or, for precision, recall, specificity and F, pass "
        "average='macro', 'micro', 'weighted' or None. Scores need a threshold first."
    )


def read_positives(y_true: ArrayLike, pos_label: Label) -> Array:
    """For each record, whether it is an actual positive."""
    actual = read_labels(y_true, "y_true")
    return actual.equal_to(positive_label(actual.classes, pos_label))


def read_class_list(labels: ArrayLike) -> list[Label]:
    """A `labels=` argument: classes in the caller's order, each of them once."""
    classes = [plain(label) for label in read_labels(labels, "labels").values]
    if len(set(classes)) < len(classes):
        raise ValueError(f"labels must name each class once, but it is {listed(classes)}.")
    return classes
