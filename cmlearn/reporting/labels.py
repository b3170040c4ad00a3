"""Labels as people type them in a file: Yes and yes, 1 and 1.0, TRUE beside 0."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import takewhile
from typing import Any, Literal

import numpy as np

from cmlearn.errors import UserError
from cmlearn.metrics import MAX_CLASSES, Array
from cmlearn.tables.table import Column, fold, is_number, number, quoted, tidy

_YES = {"1", "yes", "y", "true", "t", "positive", "pos"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative", "neg"}
_MISSING = {"", "na", "n/a", "nan", "null", "<na>", "?", "#n/a", "#value!", "#ref!", "#div/0!"}
# Above this many classes, a column in which most values occur once is taken for ids.
_FEW_CLASSES = 30
# With more single letters than this the classes are an alphabet, in which a is not A.
_FEW_LETTERS = 10
# A spelling this common in a column, in records and as a share of its class, may be no slip.
_COMMON_RECORDS, _COMMON_SHARE = 5, 0.1
_SYMBOL = 2  # In a label of up to this many letters, case often has a meaning.

# Whether CO and Co are two classes or one. None merges slips, and refuses where it cannot tell.
Spellings = Literal["keep", "merge"] | None


class SpellingsError(UserError):
    def __init__(self, problem: str) -> None:
        self.problem = problem
        super().__init__(f"{problem} Say which with --spellings merge or --spellings keep.")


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
    """The classes in one or more columns. Each has a key, and a name: its commonest spelling."""

    def __init__(self, *columns: Column, spellings: Spellings = None) -> None:
        self._columns, self._was_told = columns, spellings is not None
        self._counts = [_count_spellings(column) for column in columns]
        cells = sum(self._counts, Counter[str]())
        self._keys = {cell: (_spelling if spellings == "keep" else _key)(cell) for cell in cells}
        letters = [cell for cell, key in self._keys.items() if len(key) == 1 and key.isalpha()]
        if spellings is None and len(letters) > _FEW_LETTERS:
            self._keys |= {cell: cell.strip() for cell in letters}
        self.names: dict[str, str] = {}
        self.notes: list[str] = []  # What reading the labels merged.
        self._sizes: Counter[str] = Counter()
        self._spellings: dict[str, set[str]] = defaultdict(set)
        for cell, times in cells.most_common():
            key = self._keys[cell]
            self.names.setdefault(key, tidy(cell))
            self._sizes[key] += times
            self._spellings[key].add(_spelling(cell))

    @property
    def yes(self) -> str | None:
        """The class that is positive by convention, if there is one."""
        return min(_YES & set(self.names), default=None) if _are_answers(set(self.names)) else None

    def groups(self) -> Array:
        self._merge_spellings()
        return self._arrays({key: name or "(blank)" for key, name in self.names.items()})[0]

    def labels(
        self, positive: str | None, *, two_only: bool, many: bool = False
    ) -> tuple[list[Array], object]:
        """Each column's labels, and the positive one, which is None for many classes.

        `many` says that the model has more than two, even if these records do not.
        """
        self._refuse_bad_cells()
        keys, first = set(self.names), self._columns[0]
        if two_only and len({self._keys[cell] for cell in self._counts[0]}) == 1:
            self._merge_spellings(alone=True)
            raise UserError(
                f"{first.source}, column {first.name!r} holds only one class. Scores can be "
                "judged only on records of both."
            )
        wanted = None if positive is None else positive if positive in keys else _key(positive)
        if not many and _are_answers(keys) and wanted in {None, *_YES, *_NO}:
            self._note_merge(keys & _YES)
            self._note_merge(keys & _NO)
            return self._arrays({key: (key in _NO) == (wanted in _NO) for key in keys}, bool), True
        self._merge_spellings(two_needed=two_only and len(keys) == 2)
        truth, *predicted = ({self._keys[cell] for cell in counts} for counts in self._counts)
        if any(map(truth.isdisjoint, predicted)):
            sides = ", but ".join(f"{c.name!r} has {Classes(c)._listed}" for c in self._columns)
            raise UserError(f"{first.source}: {sides}. They must use the same labels.")
        if len(keys) > 2 and (two_only or wanted):
            raise self._error(
                self._sizes.most_common()[-1][0],
                f"is one of {len(keys)} labels ({self._listed}), but scores and a positive class "
                "need two. For many classes, use --scores or only --pred.",
            )
        if (wanted or not many) and len(keys) <= 2 and wanted not in keys:
            problem = f"{positive!r} is not a label." if positive else "Which class is positive?"
            raise UserError(f"{problem} Choose from {self._listed} with --positive.")
        numeric = all(re.fullmatch(r"0|-?[1-9]\d*", key) for key in keys)
        names: dict[str, object] = {k: int(k) if numeric else n for k, n in self.names.items()}
        return self._arrays(names), wanted and names[wanted]

    def of_headings(self, headings: list[str]) -> list[Any]:
        """The label that each column of probabilities is for. Call `labels` first."""
        known = self._meaning
        by_fold = {fold(key): label for key, label in known.items()}
        if set(known.values()) <= {False, True} and _are_answers(set(known)):
            yes_means = next((label if key in _YES else not label) for key, label in known.items())
            by_fold = dict.fromkeys(_YES, yes_means) | dict.fromkeys(map(fold, _NO), not yes_means)
        for stems in (headings, _without_shared_words(headings)):
            found = [by_fold.get(fold(_key(stem)), stem) for stem in stems]
            if set(known.values()) <= set(found):
                numeric = not isinstance(next(iter(known.values())), str)
                return [
                    int(x) if numeric and isinstance(x, str) and x.isdigit() else x for x in found
                ]
        numbers = [int(stem) if stem.isdigit() else -1 for stem in stems]
        classes: list[Any] = sorted(set(known.values()))
        if sorted(numbers) in ([*range(len(classes))], [*range(1, len(classes) + 1)]):
            order = f"The numbered columns were taken to be {quoted(classes)}, in sorted order."
            self.notes.append(order)
            return [classes[number - min(numbers)] for number in numbers]
        raise UserError(
            f"Which class is each of {quoted(headings)} for? The labels are {self._listed}. "
            "Name each column after its class, as in 'p_cat'."
        )

    def _arrays(self, meaning: dict[str, Any], dtype: type = object) -> list[Array]:
        self._meaning = meaning
        label = {cell: meaning[key] for cell, key in self._keys.items()}.__getitem__
        return [np.fromiter(map(label, c.cells), dtype, len(c.cells)) for c in self._columns]

    def _merge_spellings(self, *, two_needed: bool = False, alone: bool = False) -> None:
        """Notes each class that has several spellings, and refuses any that may be two classes."""
        varied = [key for key, spellings in self._spellings.items() if len(spellings) > 1]
        for key in varied:
            # Scores need two classes, which settles Spam and spam, but not a lone symbol like CO.
            needed = two_needed and (len(key) > _SYMBOL or len(varied) == 2)
            settled = self._was_told or needed or key in _YES | _NO | _MISSING
            if not settled and (alone or self._may_be_two(key)):
                spellings = quoted(sorted(self._spellings[key]))
                doubt = f"is one of the spellings {spellings}, which may be one class or several."
                raise SpellingsError(str(self._error(key, doubt)))
            self._note_merge({key})

    def _note_merge(self, keys: set[str]) -> None:
        if len(spellings := sorted(s for key in keys for s in self._spellings[key])) > 1:
            self.notes.append(f"The spellings {quoted(spellings)} were taken as one.")

    def _may_be_two(self, key: str) -> bool:
        """Whether two spellings occur in both columns, or a symbol's are both common in one."""
        cells = [cell for cell in self._keys if self._keys[cell] == key]
        by_column = [Counter[str]() for _ in self._columns]
        for spelled, counts in zip(by_column, self._counts, strict=True):
            for cell in cells:
                spelled += {_spelling(cell): counts[cell]}
            common = max(_COMMON_RECORDS, _COMMON_SHARE * spelled.total())
            if len(key) <= _SYMBOL and sum(times >= common for times in spelled.values()) > 1:
                return True
        return len(by_column) >= 2 and len(by_column[0] & by_column[1]) > 1

    def _refuse_bad_cells(self) -> None:
        sizes, headings = self._sizes, {_key(column.name) for column in self._columns}
        usual = {key for key, _ in sizes.most_common(2)}
        numbered = sum(size for key, size in sizes.items() if is_number(key)) > 0.9 * sizes.total()
        for key, size in sizes.items():
            if key.lower() in _MISSING and key != "Na":  # Sodium, where spellings are kept.
                raise self._error(key, "is not a label. Fill it in or remove the row.")
            if is_number(key) and not key.lstrip("-").isdigit():
                raise self._error(key, "is not a class label. Is this the column of scores?")
            stray_text = numbered and key not in _YES | _NO and not is_number(key)
            lone = size == 1 and (key in headings or (_are_answers(usual) and not is_number(key)))
            if key not in usual and not _are_answers({*usual, key}) and (stray_text or lone):
                raise self._error(key, f"does not fit the other labels ({self._listed}).")

    def _error(self, key: str, complaint: str) -> UserError:
        """An error that points at the first cell of this class."""
        cells = ((c, index, cell) for c in self._columns for index, cell in enumerate(c.cells))
        return next(c.error(i, complaint) for c, i, cell in cells if self._keys[cell] == key)

    @property
    def _listed(self) -> str:
        return quoted(list(self.names.values()))


def _without_shared_words(headings: list[str]) -> list[str]:
    """
    >>> _without_shared_words(["P(cat)", "P(cow)"]), _without_shared_words(["p0", "p1"])
    (['cat', 'cow'], ['0', '1'])
    """
    words = [re.findall(r"(?<![^\W_])-\d+|\d+|[^\W\d_]+", heading) for heading in headings]
    start = _shared_length(words)
    end = _shared_length([each[start:][::-1] for each in words])
    return [" ".join(each[start : len(each) - end]) for each in words]


def _shared_length(lists: list[list[str]]) -> int:
    return len([*takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))])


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


def _are_answers(keys: set[str]) -> bool:
    """Whether these are spellings of yes and no. Beside each other, 0 and -1 are two classes."""
    one_sided = len(keys) > 1 and (keys <= _YES or keys <= _NO)
    rivals = any(pair <= keys for pair in ({"0", "-1"}, {"n", "f"}, {"y", "t"}))
    return keys <= _YES | _NO and not one_sided and not rivals
