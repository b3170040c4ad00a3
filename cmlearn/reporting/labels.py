"""Labels as people type them in a file: Yes and yes, 1 and 1.0, TRUE beside 0."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from cmlearn.errors import UserError
from cmlearn.metrics import MAX_CLASSES, Array
from cmlearn.tables.table import Column, number, quoted, tidy

_YES = {"1", "yes", "y", "true", "t", "positive", "pos"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative", "neg"}
_MISSING = {"", "na", "n/a", "nan", "null", "<na>", "?", "#n/a", "#value!", "#ref!", "#div/0!"}
# Above this many classes, a column in which most values occur once is taken for ids.
_FEW_CLASSES = 30
# With more single letters than this the classes are an alphabet, in which a is not A.
_FEW_LETTERS = 10


def _key(cell: str) -> str:
    """
    >>> _key(" Not  Spam "), _key("1,0")
    ('not spam', '1')
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    value = number(text)
    return str(int(value)) if value.is_integer() and abs(value) < 1e15 else text


def _is_number(key: str) -> bool:
    return not math.isnan(number(key))


class Classes:
    """The classes in one or more columns, each under its commonest spelling."""

    def __init__(self, *columns: Column) -> None:
        self.columns = columns
        spellings = sum(map(_count_spellings, columns), Counter[str]())
        self._keys = {cell: _key(cell) for cell in spellings}
        letters = [cell for cell, key in self._keys.items() if len(key) == 1 and key.isalpha()]
        if len(letters) > _FEW_LETTERS:
            self._keys |= {cell: cell.strip() for cell in letters}
        self.sizes: Counter[str] = Counter()
        self.names: dict[str, str] = {}
        for cell, times in spellings.most_common():
            key = self._keys[cell]
            self.sizes[key] += times
            self.names.setdefault(key, tidy(cell))

    def values(self, column: Column, meaning: dict[str, object], dtype: type = object) -> Array:
        by_cell = {cell: meaning[key] for cell, key in self._keys.items()}
        return np.fromiter(map(by_cell.__getitem__, column.cells), dtype, len(column.cells))

    def keys_in(self, column: Column) -> set[str]:
        return {self._keys[cell] for cell in set(column.cells)}

    def error(self, key: str, complaint: str) -> UserError:
        """An error that points at the first cell of this class."""
        return next(
            column.error(index, complaint)
            for column in self.columns
            for index, cell in enumerate(column.cells)
            if self._keys[cell] == key
        )

    @property
    def yes(self) -> str | None:
        """The class that is positive by convention, if there is one."""
        return min(_YES & set(self.sizes), default=None) if _are_answers(set(self.sizes)) else None

    @property
    def listed(self) -> str:
        return quoted(list(self.names.values()))


def _count_spellings(column: Column) -> Counter[str]:
    spellings = Counter(column.cells)
    mostly_unique = len(spellings) > max(_FEW_CLASSES, 0.9 * len(column.cells))
    if len(spellings) > MAX_CLASSES or mostly_unique:
        raise UserError(
            f"{column.source}, column {column.name!r} has {len(spellings):,} different values in "
            f"{len(column.cells):,} rows, such as {quoted(column.cells[:3])}. Is it a column of "
            f"IDs or scores? The limit is {MAX_CLASSES:,} classes, and they must repeat."
        )
    return spellings


def read_groups(column: Column) -> Array:
    classes = Classes(column)
    return classes.values(column, {key: name or "(blank)" for key, name in classes.names.items()})


def read_classes(
    columns: Sequence[Column], positive: str | None, *, two_only: bool
) -> tuple[list[Array], object]:
    """Each column's labels, and the positive one, which is None for many classes."""
    classes = Classes(*columns)
    _refuse_bad_cells(classes)
    keys = set(classes.sizes)
    wanted = None if positive is None else _key(positive)
    if _are_answers(keys) and wanted in {None, *_YES, *_NO}:
        answers: dict[str, object] = {key: (key in _NO) == (wanted in _NO) for key in keys}
        return [classes.values(column, answers, bool) for column in columns], True
    if len(columns) == 2 and classes.keys_in(columns[0]).isdisjoint(classes.keys_in(columns[1])):
        truth, predicted = (f"{c.name!r} has {Classes(c).listed}" for c in columns)
        raise UserError(
            f"{columns[0].source}: {truth}, but {predicted}. They must use the same labels."
        )
    if len(keys) > 2 and (two_only or wanted):
        raise classes.error(
            classes.sizes.most_common()[-1][0],
            f"is one of {len(keys)} labels ({classes.listed}), but scores and a positive class "
            "need two. For many classes, give only the predicted labels.",
        )
    if len(keys) <= 2 and wanted not in keys:
        problem = (
            "Which class is positive?" if positive is None else f"{positive!r} is not a label."
        )
        raise UserError(f"{problem} Choose from {classes.listed} with --positive.")
    numeric = all(map(_is_number, keys))
    names: dict[str, object] = {k: int(k) if numeric else n for k, n in classes.names.items()}
    return [classes.values(column, names) for column in columns], wanted and names[wanted]


def _are_answers(keys: set[str]) -> bool:
    """Whether these are spellings of yes and no. With -1, 0 and 1 there are three classes."""
    one_sided = len(keys) > 1 and (keys <= _YES or keys <= _NO)
    return keys <= _YES | _NO and not one_sided and not {"0", "-1"} <= keys


def _refuse_bad_cells(classes: Classes) -> None:
    headings = {_key(column.name) for column in classes.columns}
    usual = {key for key, _ in classes.sizes.most_common(2)}
    numbered = sum(size for key, size in classes.sizes.items() if _is_number(key))
    for key, size in classes.sizes.items():
        if key in _MISSING:
            raise classes.error(key, "is not a label. Fill it in or remove the row.")
        if _is_number(key) and not key.lstrip("-").isdigit():
            raise classes.error(key, "is not a class label. Is this the column of scores?")
        stray_text = (
            key not in _YES | _NO and not _is_number(key) and numbered > 0.9 * classes.sizes.total()
        )
        lone = size == 1 and (key in headings or (_are_answers(usual) and not _is_number(key)))
        if key not in usual and not _are_answers({*usual, key}) and (stray_text or lone):
            raise classes.error(key, f"does not fit the other labels ({classes.listed}).")
