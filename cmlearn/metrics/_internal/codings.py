"""Notice when two columns write the same classes, or the same images, in two ways.

A model may never predict a class, and may predict one that is not in the truth, so a difference
between the columns is not enough. Each function gives an example, (truth's, model's), or None.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np

from cmlearn.metrics._internal.kernels import Array

Example = tuple[Any, Any] | None

NO_AND_YES: list[set[Any]] = [{0, 1}, {-1, 1}, {"no", "yes"}, {"n", "y"}, {"false", "true"}]
NO_AND_YES += [{"negative", "positive"}, {"neg", "pos"}]
# A small batch can fall into a pattern by chance, so the looser the pattern, the more it needs.
FEW_RECORDS = 4
MANY_RECORDS = 20
ENOUGH_IMAGES = 3


def spelling(label: Any) -> Any:
    """What is left of a label without its case, spacing, and way of writing a number."""
    if not isinstance(label, str):
        return label
    text = unicodedata.normalize("NFKC", label).casefold()
    text = re.sub(r"\s+|(?<=[a-z])[-_](?=[a-z])", "", text)
    return int(whole[1]) if (whole := re.fullmatch(r"([-+]?\d{1,99})(\.0*)?", text)) else text


def respelt_class(true: Collection[Any], given: Collection[Any]) -> Example:
    """A label that is not in the truth, and differs from one that is only in how it is written."""
    true, given = set(true), set(given)
    spelt = {spelling(label): label for label in sorted(true)}
    tells_spellings_apart = len(spelt) < len(true)
    for label in sorted(given - true):
        twin = spelt.get(spelling(label))
        if twin is not None and not (tells_spellings_apart and twin in given):
            return twin, label
    ours, theirs = set(spelt), set(map(spelling, given))
    if _say_no_or_yes(ours) and _say_no_or_yes(theirs) and not _say_no_or_yes(ours | theirs):
        return min(true - given), min(given - true)
    return None


def _say_no_or_yes(spellings: set[Any]) -> bool:
    return any(spellings <= convention for convention in NO_AND_YES)


def renamed_class(table: Array, classes: Sequence[Any]) -> Example:
    """A class that the model gives another name, from the table of actual against predicted."""
    actual, predicted, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    sizes = np.count_nonzero(actual), np.count_nonzero(predicted)
    if min(sizes) < 2:
        return None
    rows, columns = np.nonzero(table)
    counts, of_text = table[rows, columns], isinstance(classes[0], str)

    one_to_one = len(counts) == sizes[0] == sizes[1]
    enough = FEW_RECORDS if one_to_one else MANY_RECORDS

    def commonest(among: Array) -> Example:
        cell = np.argmax(counts * among)
        return classes[rows[cell]], classes[columns[cell]]

    # No class is in both columns, though they recur. Numbers do that by chance more than words.
    foreign = (predicted[rows] == 0) & (actual[columns] == 0)
    if foreign.all() and total >= 2 * max(sizes) and (of_text or total >= enough):
        return commonest(foreign)
    for step in () if of_text else (1, -1):  # One column counts from 0, and the other from 1.
        moved = np.take(classes, columns) == np.take(classes, rows) + step
        in_step = set(np.take(classes, columns)) == set(np.take(classes, rows) + step)
        needed = min(enough, 2 * FEW_RECORDS) if in_step else MANY_RECORDS
        if total >= needed and 2 * counts[moved].sum() > total:
            return commonest(moved)
    # One class usually gets a new name, and the model usually gets the others right.
    renamed = foreign & (2 * counts > np.maximum(actual[rows], predicted[columns]))
    renamed &= (2 * counts >= MANY_RECORDS) & (2 * table.trace() > total - actual[rows])
    return commonest(renamed) if renamed.any() else None


def renamed_image(true: Collection[Hashable], given: Collection[Hashable]) -> Example:
    """An image with detections and no true boxes, which has them under another name."""
    unknown = [image for image in given if image not in true]
    if not unknown:
        return None
    none_in_common = len(unknown) == len(given)
    by_path = {_endings(image)[0]: image for image in true}
    by_ending = {ending: image for image in true for ending in _endings(image)}
    for image in unknown:
        # day1/a.jpg and day2/a.jpg are two images, unless no name at all is shared.
        for folders_cut, ending in enumerate(_endings(image)):
            twins = by_path if folders_cut and not none_in_common else by_ending
            if ending in twins:
                return twins[ending], image
    first, other = next(iter(true)), unknown[0]
    of_two_kinds = isinstance(first, str) != isinstance(other, str)
    enough = min(len(true), len(given)) >= ENOUGH_IMAGES
    return (first, other) if none_in_common and (of_two_kinds or enough) else None


def _endings(image: Hashable) -> list[tuple[str, ...]]:
    """An image's path without its extension, and then without each of its folders in turn."""
    name = re.sub(r"^\.[/\\]|\.[A-Za-z]\w{1,3}$", "", str(image))
    name = re.sub(r"(?<![^/\\])0+(?=\d)|\.0$", "", name.strip().casefold())
    parts = tuple(re.split(r"[/\\]", name))
    return [parts[start:] for start in range(len(parts))]
