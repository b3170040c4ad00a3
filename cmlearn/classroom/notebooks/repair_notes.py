"""Say what had to be repaired in a submission, in a sentence for each kind of repair."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from cmlearn.classroom.notebooks.masters import Master, MasterCell, Role
from cmlearn.classroom.notebooks.matching import Matching, was_edited
from cmlearn.classroom.notebooks.parsing import SubmittedCell

_MOST_NAMED = 5


def describe_repairs(
    master: Master,
    matching: Matching,
    submitted: Sequence[SubmittedCell],
    strayed: list[MasterCell],
) -> Iterator[str]:
    named = [cell for cell in master.cells if cell.name]
    found = {ours: matching.found[ours] for ours in named if ours in matching.found}
    copied = {cell.name for cell in matching.strangers}
    repairs = {
        "Missing cells were put back": [ours for ours in named if ours not in found],
        "Cells that had lost their labels were recognised": [
            ours for ours, theirs in found.items() if theirs.name != ours.name
        ],
        "Copied cells were sorted out": [ours for ours in found if ours.name in copied],
        "Moved cells were put back in order": _moved(found, submitted),
        "Written answers were found beside their cells": strayed,
        "Cells were changed back to their own type": [
            ours for ours, theirs in found.items() if theirs.kind != ours.kind
        ],
        "Locked cells that had been edited were restored": [
            ours
            for ours, theirs in found.items()
            if ours.role is Role.LOCKED and was_edited(ours, theirs)
        ],
    }
    return (f"{what}: {_listed(cells)}." for what, cells in repairs.items() if cells)


def _moved(
    found: dict[MasterCell, SubmittedCell], submitted: Sequence[SubmittedCell]
) -> list[MasterCell]:
    ours = list(found)
    theirs = [cell for cell in submitted if cell in found.values()]
    runs = SequenceMatcher(None, list(found.values()), theirs).get_matching_blocks()
    in_order = {cell for start, _, size in runs for cell in ours[start : start + size]}
    return [cell for cell in ours if cell not in in_order]


def _listed(cells: Iterable[MasterCell]) -> str:
    names = [cell.name for cell in cells]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
