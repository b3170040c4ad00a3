"""Labels as people type them in a file: Yes and yes, 1 and 1.0, TRUE beside 0."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from cmlearn.errors import UserError
from cmlearn.metrics import MAX_CLASSES, Array
from cmlearn.tables.table import Column, is_number, number, quoted, tidy

_YES = {"1", "yes", "y", "true", "t", "positive", "pos"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative", "neg"}
_MISSING = {"", "na", "n/a", "nan", "null", "<na>", "?", "#n/a", "#value!", "#ref!", "#div/0!"}
# Above this many classes, a column in which most values occur once is taken for ids.
_FEW_CLASSES = 30
# With more single letters than this the classes are an alphabet, in which a is not A.
_FEW_LETTERS = 10
# A spelling this common in a column, in records and as a share of its class, may be no slip.
_COMMON_RECORDS, _COMMON_SHARE = 5, 0.1

# Whether CO and Co are two classes or one. None merges slips, and refuses where it cannot tell.
Spellings = Literal["keep", "merge"] | None


def _key(cell: str) -> str:
    """
    >>> _key(" Not  Spam "), _key("1,0")
    ('not spam', '1')
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    value = number(text)
    return str(int(value)) if value.is_integer() and abs(value) < 1e15 else text


def _spelling(cell: str) -> str:
    """A label without the differences that never part two classes: spacing, and 2.0 for 2."""
    return re.sub(r"^(-?\d+)[.,]0+(e\+0+)?$", r"\1", " ".join(tidy(cell).split()))


class Classes:
    """The classes in one or more columns, each under its commonest spelling."""

    def __init__(self, *columns: Column, spellings: Spellings = None) -> None:
        self.columns, self._choice = columns, spellings
        self._counts = [_count_spellings(column) for column in columns]
        cells = sum(self._counts, Counter[str]())
        self._keys = {cell: _key(cell) for cell in cells}
        letters = [cell for cell, key in self._keys.items() if len(key) == 1 and key.isalpha()]
        if spellings == "keep":
            self._keys = {cell: _spelling(cell) for cell in cells}
        elif spellings is None and len(letters) > _FEW_LETTERS:
            self._keys |= {cell: cell.strip() for cell in letters}
        self.sizes: Counter[str] = Counter()
        self.names: dict[str, str] = {}
        self._cells: dict[str, list[str]] = defaultdict(list)
        for cell, times in cells.most_common():
            key = self._keys[cell]
            self.sizes[key] += times
            self._cells[key].append(cell)
            self.names.setdefault(key, tidy(cell))

    def spellings_of(self, *keys: str) -> list[str]:
        return sorted({_spelling(cell) for key in keys for cell in self._cells.get(key, ())})

    def merges(self, *, must_be_two: bool = False) -> list[str]:
        """A sentence for each class of several spellings. Refuses any that may be two classes."""
        merged = [key for key in self.names if len(self.spellings_of(key)) > 1]
        settled = self._choice or (must_be_two and len(self.names) == 2)
        for key in merged:
            if not settled and key not in _YES | _NO | _MISSING and self._may_be_two(key):
                raise self.error(
                    key,
                    f"is one of the spellings {quoted(self.spellings_of(key))}, which may be one "
                    "class or several. Say which with --spellings merge or --spellings keep.",
                )
        return [_merged(self.spellings_of(key)) for key in merged]

    def _may_be_two(self, key: str) -> bool:
        """Whether two spellings occur in both columns, or are both common in one."""
        by_column = [Counter[str]() for _ in self.columns]
        for spelled, counts in zip(by_column, self._counts, strict=True):
            for cell in self._cells[key]:
                spelled += {_spelling(cell): counts[cell]}
            common = max(_COMMON_RECORDS, _COMMON_SHARE * spelled.total())
            if sum(times >= common for times in spelled.values()) > 1:
                return True
        return len(by_column) == 2 and len(by_column[0] & by_column[1]) > 1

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


def _merged(spellings: list[str]) -> str:
    return f"The spellings {quoted(spellings)} were taken as one."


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


def read_groups(column: Column, spellings: Spellings, notes: list[str]) -> Array:
    classes = Classes(column, spellings=spellings)
    notes += classes.merges()
    return classes.values(column, {key: name or "(blank)" for key, name in classes.names.items()})


def read_classes(
    columns: Sequence[Column],
    positive: str | None,
    *,
    two_only: bool,
    spellings: Spellings = None,
    notes: list[str] | None = None,
) -> tuple[list[Array], object]:
    """Each column's labels, and the positive one, which is None for many classes.

    A sentence is added to `notes` for each set of spellings that was taken as one class.
    """
    classes = Classes(*columns, spellings=spellings)
    notes = [] if notes is None else notes
    _refuse_bad_cells(classes)
    keys = set(classes.sizes)
    wanted = None if positive is None else positive if positive in keys else _key(positive)
    if _are_answers(keys) and wanted in {None, *_YES, *_NO}:
        answers: dict[str, object] = {key: (key in _NO) == (wanted in _NO) for key in keys}
        for side in (_YES, _NO):
            if len(words := classes.spellings_of(*side)) > 1:
                notes.append(_merged(words))
        return [classes.values(column, answers, bool) for column in columns], True
    notes += classes.merges(must_be_two=two_only)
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
    numeric = all(re.fullmatch(r"0|-?[1-9]\d*", key) for key in keys)
    names: dict[str, object] = {k: int(k) if numeric else n for k, n in classes.names.items()}
    return [classes.values(column, names) for column in columns], wanted and names[wanted]


def _are_answers(keys: set[str]) -> bool:
    """Whether these are spellings of yes and no. Beside each other, 0 and -1 are two classes."""
    one_sided = len(keys) > 1 and (keys <= _YES or keys <= _NO)
    rivals = any(pair <= keys for pair in ({"0", "-1"}, {"n", "f"}, {"y", "t"}))
    return keys <= _YES | _NO and not one_sided and not rivals


def _refuse_bad_cells(classes: Classes) -> None:
    headings = {_key(column.name) for column in classes.columns}
    usual = {key for key, _ in classes.sizes.most_common(2)}
    numbered = sum(size for key, size in classes.sizes.items() if is_number(key))
    for key, size in classes.sizes.items():
        if key.lower() in _MISSING and key != "Na":  # Sodium, where spellings are kept.
            raise classes.error(key, "is not a label. Fill it in or remove the row.")
        if is_number(key) and not key.lstrip("-").isdigit():
            raise classes.error(key, "is not a class label. Is this the column of scores?")
        stray_text = (
            key not in _YES | _NO and not is_number(key) and numbered > 0.9 * classes.sizes.total()
        )
        lone = size == 1 and (key in headings or (_are_answers(usual) and not is_number(key)))
        if key not in usual and not _are_answers({*usual, key}) and (stray_text or lone):
            raise classes.error(key, f"does not fit the other labels ({classes.listed}).")
