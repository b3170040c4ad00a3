"""Check what users pass, once, and turn it into arrays; or say what is wrong with it.

A metric calls one of the `read_` functions at the top, and then trusts what it gets.
"""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import codings, kernels
from cmlearn.metrics._internal.kernels import Array

Label = Any
Weights = ArrayLike | None

NUMBER_TYPES = (Real, Decimal, np.bool_)
LARGEST_EXACT_FLOAT = 2**53
MAX_CLASSES = 1000
# Probabilities that were saved to two or three decimals add up to within this of 1.
ROUNDED_SUM = 0.03
# An ID column shows itself within this many rows, so the rest need not be read.
FIRST_LOOK = 10 * MAX_CLASSES

# The columns of a call, together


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
        return kernels.recode(self.values, {label: position[label] for label in self.classes})


class Predicted(NamedTuple):
    """True and predicted labels, the classes found in either, and those chosen with `labels=`."""

    actual: Labels
    predicted: Labels
    classes: list[Label]
    weights: Array | None
    chosen: list[Label] | None = None

    def table(self, classes: Sequence[Label], weights: Array | None = None) -> Array:
        """The records of each actual class (rows) that were given each class (columns)."""
        size = len(classes)
        cells = self.actual.positions_in(classes)
        cells *= size
        cells += self.predicted.positions_in(classes)
        return np.bincount(cells, weights, size * size).reshape(size, size)


def read_predicted(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: Weights = None,
    labels: ArrayLike | None = None,
) -> Predicted:
    """The input of every metric of predicted labels."""
    if isinstance(y_true, Labels) and isinstance(y_pred, Labels):
        # A resample of checked records. It keeps their classes, even those that were not drawn.
        classes = sorted({*y_true.classes, *y_pred.classes})
        chosen = None if labels is None else read_class_list(labels)
        return Predicted(y_true, y_pred, classes, np.asarray(sample_weight), chosen)
    return Records(y_true, sample_weight).predicted(y_pred, "y_pred", labels)


def read_scored(
    y_true: ArrayLike,
    scores: ArrayLike,
    pos_label: Label,
    sample_weight: Weights = None,
    labels: ArrayLike | None = None,
) -> tuple[Array, Array, Array | None]:
    """The input of every metric of scores: which records are positive, scores and weights."""
    records = Records(y_true, sample_weight)
    values = read_numbers(*records.positive_column(scores, "scores", pos_label, labels))
    return records.positive(pos_label), values, records.weights


def read_forecasts(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    pos_label: Label,
    sample_weight: Weights = None,
    labels: ArrayLike | None = None,
) -> tuple[Array, Array, Array | None]:
    """Like `read_scored`, for scores that are probabilities."""
    records = Records(y_true, sample_weight)
    values = read_probabilities(*records.positive_column(y_prob, "y_prob", pos_label, labels))
    return records.positive(pos_label), values, records.weights


def read_positives(y_true: ArrayLike, pos_label: Label) -> Array:
    """For each record, whether it is an actual positive."""
    return Records(y_true).positive(pos_label)


class Records:
    """The true labels and the weights of a call, beside which its other columns are read.

    A record of weight 0 is left out here, before anything looks at its values. `weights` is None
    when every other record counts once.
    """

    def __init__(self, y_true: ArrayLike, sample_weight: Weights = None) -> None:
        truth = column(y_true, "y_true")
        self.rows = len(truth)
        self.present, self.weights = read_weights(sample_weight, self.rows)
        self.actual = read_labels(*self.column(truth, "y_true"))

    def column(self, values: ArrayLike, name: str) -> tuple[Array, str]:
        """The values of the records that are present, and what a message should call them."""
        array = column(values, name, self.rows)
        if self.present is None:
            return array, name
        return array[self.present], f"{name} (without the records of weight 0)"

    def positive(self, pos_label: Label) -> Array:
        return self.actual.equal_to(positive_label(self.actual.classes, pos_label))

    def positive_column(
        self, scores: ArrayLike, name: str, pos_label: Label, labels: ArrayLike | None
    ) -> tuple[Array, str]:
        """Like `column`, but it also takes a column for each of two classes."""
        if is_table(scores) and (table := _as_array(scores, name)).shape[1:] == (2,):
            _require_rows_of_one(read_numbers(table.ravel(), name).reshape(table.shape))
            classes = _column_classes(scores, 2, self.actual.classes, labels)
            scores = table[:, classes.index(positive_label(sorted(classes), pos_label))]
        return self.column(scores, name)

    def predicted(self, y_pred: ArrayLike, name: str, labels: ArrayLike | None = None) -> Predicted:
        actual, predicted = self.actual, read_labels(*self.column(y_pred, name))
        classes = sorted_classes(actual.classes + predicted.classes, f"y_true and {name}")
        chosen = None if labels is None else read_class_list(labels)
        records = Predicted(actual, predicted, classes, self.weights, chosen)
        if len(classes) > len(actual.classes):
            example = codings.respelt_class(actual.classes, predicted.classes)
            if not example and len(classes) > len(predicted.classes):
                example = codings.renamed_class(records.table(classes), classes)
            if example and not set(example) <= set(chosen or ()):
                advice = " If they are two classes, name both in labels=, as in multiclass_matrix."
                refuse_two_codings(example, "y_true", name, advice=advice)
        if chosen is not None:
            sorted_classes(chosen + classes, "labels and the data")
            left_out, unused = set(classes) - set(chosen), set(chosen) - set(classes)
            refuse_two_codings(codings.respelt_class(left_out, unused), "the data", "labels")
        return records


def refuse_two_codings(
    example: codings.Example, first: str, second: str, what: str = "classes", advice: str = ""
) -> None:
    """Raise an error if there is an example of one thing written in two ways."""
    if example:
        raise ValueError(
            f"There seem to be two codings of the same {what}: {example[0]!r} in {first} and "
            f"{example[1]!r} in {second}. Write them the same way in both.{advice}"
        )


# Tables


class ScoreTable(NamedTuple):
    """`actual` has the number of each record's own column in `scores`."""

    actual: Array
    scores: Array
    weights: Array | None

    @property
    def own_scores(self) -> Array:
        return self.scores[np.arange(len(self.actual)), self.actual]


class Indicators(NamedTuple):
    """Boolean tables with a row for each record, and a column for each label that it may have."""

    actual: Array
    predicted: Array
    labels: list[int]
    weights: Array | None


def is_table(values: Any) -> bool:
    """Whether it has several columns. A list is judged by its first row, to save converting it."""
    if isinstance(values, list | tuple):
        return (
            bool(values)
            and isinstance(values[0], list | tuple | np.ndarray)
            and np.size(values[0]) > 1
        )
    shape: Any = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def read_score_table(
    y_true: ArrayLike, table: ArrayLike, labels: ArrayLike | None, sample_weight: Weights
) -> ScoreTable:
    """The input of a metric of predict_proba's table."""
    records, scores = Records(y_true, sample_weight), _as_array(table, "The table of scores")
    if not is_table(scores) or len(scores) != records.rows:
        raise ValueError(
            f"The scores have shape {scores.shape}, but must have a row for each of the "
            f"{records.rows:,} records and a column for each class."
        )
    classes = _column_classes(table, scores.shape[1], records.actual.classes, labels)
    scores = scores if records.present is None else scores[records.present]
    scores = read_numbers(scores.ravel(), "The table of scores").reshape(scores.shape)
    if len(classes) == 2:  # Or they might be the scores of two models.
        _require_rows_of_one(scores)
    return ScoreTable(records.actual.positions_in(classes), scores, records.weights)


def read_probability_table(
    y_true: ArrayLike, table: ArrayLike, labels: ArrayLike | None, sample_weight: Weights
) -> ScoreTable:
    """Like `read_score_table`, for rows that add up to 1, but for rounding."""
    actual, scores, weights = read_score_table(y_true, table, labels, sample_weight)
    scores = read_probabilities(scores.ravel(), "y_prob").reshape(scores.shape)
    _require_rows_of_one(scores)
    return ScoreTable(actual, scores, weights)


def _require_rows_of_one(scores: Array) -> None:
    sums = scores @ np.ones(scores.shape[1])
    if abs(sums[worst := np.abs(sums - 1).argmax()] - 1) > ROUNDED_SUM:
        raise ValueError(
            f"Each row of a table from predict_proba must add up to 1, but the one at position "
            f"{worst} comes to {sums[worst]:g}. Pass every class's column, or only the positive's."
        )


def rows_of(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """A column or a table, with a row for each record."""
    if not is_table(values):
        return column(values, name, rows)
    table = _as_array(values, name)
    column(table[:, 0], name, rows)
    return table


def classes_of_columns(
    y_true: ArrayLike, table: ArrayLike, labels: ArrayLike | None
) -> list[Label]:
    return _column_classes(table, np.shape(table)[1], read_labels(y_true, "y_true").classes, labels)


def _column_classes(
    table: Any, columns: int, seen: list[Label], labels: ArrayLike | None
) -> list[Label]:
    """The class of each column. It is worked out only where there is one way to do so."""
    headings = list(map(plain, getattr(table, "columns", ())))
    if labels is not None:
        classes = read_class_list(labels)
    elif set(seen) <= set(headings):
        classes = headings
    elif len(seen) == columns:
        classes = seen
    else:
        counted = [list(range(first, first + columns)) for first in (0, 1)]
        fitting = [each for each in counted if set(seen) <= set(each)]
        classes = fitting[0] if len(fitting) == 1 or (fitting and columns == 2) else []
    if len(set(classes)) != columns or not set(seen) <= set(classes):
        raise ValueError(
            f"Which class does each of the {columns} columns belong to? y_true holds "
            f"{listed(seen)}. Name them all in order, as with labels=model.classes_."
        )
    return classes


def read_classified(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: Weights = None,
    labels: ArrayLike | None = None,
) -> Predicted | Indicators:
    """The input of a metric that also takes records with several labels."""
    if isinstance(y_true, Labels) or not is_table(y_true):
        return read_predicted(y_true, y_pred, sample_weight, labels)
    tables = _same_shape(y_true, y_pred, "y_pred")
    present, weights = read_weights(sample_weight, len(tables[0]))
    columns = range(tables[0].shape[1])
    chosen = list(columns) if labels is None else read_class_list(labels)
    if not set(chosen) <= set(columns):
        raise ValueError(f"With a table, labels are column numbers from 0 to {columns[-1]}.")
    marks = []
    for table, name in zip(tables, ("y_true", "y_pred"), strict=True):
        table = table if present is None else table[present]
        cells = read_labels(table.ravel(), name)
        if not set(cells.classes) <= {0, 1}:
            raise ValueError(f"A table of several labels holds 0s and 1s, but {name} has others.")
        marked = cells.equal_to(1).reshape(table.shape)
        marks.append(marked if labels is None else marked[:, chosen])
    return Indicators(marks[0], marks[1], chosen, weights)


def read_queries(
    y_true: ArrayLike, scores: ArrayLike, pos_label: Label = None
) -> tuple[Array, Array]:
    """Grades of relevance and scores, with a row for each query."""
    if is_table(y_true):
        truth, values = _same_shape(y_true, scores, "scores")
    else:
        truth = column(y_true, "y_true")[np.newaxis]
        values = column(scores, "scores", truth.size)
    if pos_label is None:
        grades = read_numbers(truth.ravel(), "y_true")
        if grades.min() < 0 or grades.max() == np.inf:
            raise ValueError(
                "y_true must be 0 for an irrelevant record, and above 0 for a relevant one."
            )
    else:
        grades = read_positives(truth.ravel(), pos_label)
    return grades.reshape(truth.shape), read_numbers(values.ravel(), "scores").reshape(truth.shape)


def read_ratings(ratings: ArrayLike) -> Array:
    """Each rating as the number of its class, with a row for each record."""
    table = _as_array(ratings, "ratings")
    if not is_table(table):
        raise ValueError("ratings needs a row for each record, and two or more raters' columns.")
    given = read_labels(table.ravel(), "ratings")
    codes = given.positions_in(given.classes).reshape(table.shape)
    first, *others = ([given.classes[code] for code in np.unique(rater)] for rater in codes.T)
    for number, classes in enumerate(others, start=1):
        refuse_two_codings(codings.respelt_class(first, classes), "column 0", f"column {number}")
    return codes


def _same_shape(y_true: ArrayLike, other: ArrayLike, name: str) -> tuple[Array, Array]:
    first, second = _as_array(y_true, "y_true"), _as_array(other, name)
    if first.shape != second.shape or first.ndim != 2:
        raise ValueError(
            f"y_true has shape {first.shape} and {name} has {second.shape}. Pass one column "
            "each, or two tables of one shape."
        )
    return first, second


# One column


def column(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """One value per record. `rows` is the length of `y_true`, which the others must share."""
    array = _as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 0:
        raise ValueError(f"{name} must be a list, array or series, not {type(values).__name__}.")
    if array.size == 0:
        raise ValueError(f"{name} is empty. Pass at least one record.")
    if array.ndim > 1:
        raise ValueError(
            f"{name} has shape {array.shape}, but must be one column with a value per record. "
            "From predict_proba, take the positive class's column, such as [:, 1]."
        )
    if rows is not None and len(array) != rows:
        raise ValueError(
            f"y_true and {name} have different lengths, {rows} and {len(array)}. "
            "Pass one value per record in each."
        )
    return array


def _as_array(values: ArrayLike, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data)
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths.") from None
    # Given a list, NumPy would turn ["a", nan] into text and round huge integers to floats.
    if isinstance(values, list | tuple):
        huge = array.dtype == np.float64 and np.abs(array).max(initial=0) >= LARGEST_EXACT_FLOAT
        if huge or array.dtype.kind in "US":
            return np.array(values, dtype=object)
    return array


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT or pandas's NA (which is not even unequal to itself)."""
    return value is None or ((value == value) is not True and (value == value) is not np.True_)


def refuse_missing(missing: ArrayLike, name: str) -> NoReturn:
    raise ValueError(
        f"{name} has missing values (NaN, None or NA): {np.count_nonzero(missing):,} in all, "
        f"the first at position {np.argmax(missing)}. Drop those records or fill them in."
    )


def read_numbers(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """A column of numbers. It keeps its type, so that no two different scores become a tie."""
    array = column(values, name, rows)
    if array.dtype.kind not in "biuf":
        array = _numbers_from_objects(array.astype(object), name)
    if array.dtype.kind == "f" and math.isnan(array.min()):
        refuse_missing(np.isnan(array), name)
    return array.astype(np.uint8) if array.dtype == bool else array


def _numbers_from_objects(array: Array, name: str) -> Array:
    types = set(map(type, array))
    if not all(issubclass(kind, NUMBER_TYPES) for kind in types):
        odd = next(value for value in array if not isinstance(value, NUMBER_TYPES))
        if not np.ndim(odd) and is_missing(odd):
            refuse_missing([is_missing(value) for value in array], name)
        raise ValueError(f"{name} must hold numbers, but it holds {odd!r}. Convert it first.")
    if not all(issubclass(kind, Integral) for kind in types):
        return array.astype(np.float64)
    try:
        return array.astype(np.int64)
    except OverflowError:
        return array


def read_probabilities(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """A column of numbers from 0 to 1, in float64."""
    array = read_numbers(values, name, rows).astype(np.float64, copy=False)
    if array.min() < 0 or array.max() > 1:
        raise ValueError(
            f"{name} must hold probabilities between 0 and 1, but it runs from {array.min():g} to "
            f"{array.max():g}. Divide percentages by 100; turn raw scores into probabilities first."
        )
    return array


def read_rates(values: ArrayLike, name: str) -> Array:
    """Numbers from 0 to 1, in any shape."""
    rates = read_probabilities(np.ravel(values), name).reshape(np.shape(values))
    return np.abs(rates)  # The reciprocal of -0.0 would cancel that of 0.0.


def read_weights(sample_weight: Weights, rows: int) -> tuple[Array | None, Array | None]:
    """The records whose weight is not 0, and their weights in float64. None is all, and all 1."""
    if sample_weight is None:
        return None, None
    weights = read_numbers(sample_weight, "sample_weight", rows).astype(np.float64, copy=False)
    least, most = weights.min(), weights.max()
    if least < 0:
        raise ValueError(
            f"sample_weight has a negative weight, {least:g} at position {weights.argmin()}. "
            "Weights must be 0 or more."
        )
    if not 0 < most < math.inf:
        raise ValueError("sample_weight must be finite, and above zero for at least one record.")
    present = None if least else np.flatnonzero(weights)
    kept = weights if present is None else weights[present]
    return present, None if most == 1 and kept.min() == 1 else kept


# Labels and classes


def read_labels(values: ArrayLike, name: str, rows: int | None = None) -> Labels:
    """Check a column of labels: all text or all whole numbers, none missing, not too many."""
    array = column(values, name, rows)
    if array.dtype.kind not in "biufU":
        array = array.astype(object, copy=False)
    if len(array) > FIRST_LOOK and len(first := _distinct(array[:FIRST_LOOK], name)) > MAX_CLASSES:
        _check_classes(first, array, name)
    return Labels(array, _check_classes(_distinct(array, name), array, name))


def _distinct(array: Array, name: str) -> list[Label]:
    if array.dtype == object:
        try:
            return [plain(label) for label in set(array)]
        except TypeError:
            raise ValueError(f"{name} must hold one label per record, not lists.") from None
    return np.unique(array).tolist() if array.dtype.kind == "U" else kernels.distinct_numbers(array)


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


def read_class_list(labels: ArrayLike) -> list[Label]:
    """A `labels=` argument: classes in the caller's order, each of them once."""
    classes = [plain(label) for label in read_labels(labels, "labels").values]
    if len(set(classes)) < len(classes):
        raise ValueError(f"labels must name each class once, but it is {listed(classes)}.")
    return classes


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
        raise ValueError(
            f"This needs two classes, but there are {len(classes)} labels: {listed(classes)}. "
            "If some are two codings of one class, write them alike. Otherwise set one class "
            "against the rest (y == label), or, for precision, recall, specificity and F, pass "
            "average='macro', 'micro', 'weighted' or None. Scores need a threshold first."
        )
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
    if isinstance(pos_label, str) and pos_label not in classes:
        refuse_two_codings(codings.respelt_class(classes, [pos_label]), "the data", "pos_label")
    return pos_label


# Boxes and detections


def read_boxes(boxes: Any, name: str) -> Array:
    """An array with a row for each box. There may be none."""
    expected = f"Each box in {name} must be four finite numbers: x_min, y_min, x_max, y_max."
    try:
        array = np.asarray(boxes, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(expected) from None
    if array.shape == (0,):
        return array.reshape(0, 4)
    if array.ndim != 2 or array.shape[1] != 4 or not np.isfinite(array).all():
        raise ValueError(expected)
    if (inverted := (array[:, 2:] < array[:, :2]).any(axis=1)).any():
        raise ValueError(
            f"The box {array[inverted][0].tolist()} in {name} ends before it begins. Give x_min, "
            "y_min, x_max, y_max, and not a width and a height."
        )
    return array


def read_confidences(scores: ArrayLike, detections: int) -> Array:
    """A score for each detection. There may be none."""
    if np.size(scores) != detections:
        raise ValueError(
            f"The detections and their scores have different lengths, {detections} and "
            f"{np.size(scores)}. Pass one score for each."
        )
    return read_numbers(scores, "scores") if detections else np.empty(0)


def read_hits(hits: ArrayLike) -> Array:
    if not np.size(hits):
        return np.empty(0, dtype=bool)
    labels = read_labels(hits, "hits")
    if not set(labels.classes) <= {False, True}:
        raise ValueError("hits must be True or False. From match_boxes, pass matches >= 0.")
    return labels.equal_to(True)


# Single values


class Weight(float):
    """A sum of weights. Even when it is whole it is no count of records, and nor are its sums."""

    def __add__(self, other: Any) -> Any:
        return as_weight(super().__add__(other))

    def __sub__(self, other: Any) -> Any:
        return as_weight(super().__sub__(other))

    __radd__ = __add__


def as_weight(count: Any) -> Any:
    """Mark a count that the library has made: it is a float only if it is not of whole records."""
    return Weight(count) if isinstance(count, float) else count


def number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """One Python number from `low` to `high`. An integer stays an integer."""
    if type(value) not in (int, float, Weight):
        if not isinstance(value, NUMBER_TYPES):
            raise ValueError(f"{name} must be a number, not {value!r}.")
        value = int(value) if isinstance(value, Integral) else float(value)
    if not low <= value <= high:
        allowed = f"between {low} and {high:,}" if high < math.inf else f"{low:g} or more"
        raise ValueError(
            f"{name} must be {allowed if value == value else 'a number'}, not {value}."
        )
    return value


def amount(value: Any, name: str) -> float:
    """A count, a weight or a cost: finite and not negative."""
    value = number(value, name)
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} cannot be negative or infinite, but it is {value}.")
    return value


def whole_number(value: Any, name: str, low: int = 0, high: float = math.inf) -> int:
    """An integer from `low` to `high`."""
    if number(value, name, low, high) % 1 != 0:
        raise ValueError(f"{name} must be a whole number, not {value}.")
    return int(value)


def fraction(value: Any, name: str) -> float:
    """A number above 0 and below 1."""
    if not 0 < number(value, name) < 1:
        raise ValueError(f"{name} must be above 0 and below 1, not {value}. Write 95% as 0.95.")
    return float(value)


def one_of(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    """Refuse an option that is not among its choices."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
