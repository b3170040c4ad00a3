"""An attempt laid out as nbgrader expects it: the notebooks at the top, under their right names."""

from pathlib import PurePosixPath

from cmlearn.classroom.collecting.attempts import may_hold_work
from cmlearn.classroom.collecting.entries import Entry, Unreadable
from cmlearn.classroom.collecting.names import safe_path
from cmlearn.classroom.collecting.notebooks import CHECKPOINTS, Choice
from cmlearn.classroom.collecting.records import BOOKKEEPING

SET_ASIDE = "not-graded"


def pack(files: list[Entry], choice: Choice) -> tuple[dict[PurePosixPath, bytes], list[str]]:
    """The content for each path, and a sentence on what had to be left out."""
    packed = {PurePosixPath(name): file.read() for name, file in choice.files.items()}
    taken = {str(path).casefold() for path in packed} | {f"{SET_ASIDE}/"}
    home = next((file.path.parent for file in choice.files.values()), PurePosixPath())
    left_out = []
    for file in files:
        if file in choice.files.values() or CHECKPOINTS in file.path.parts:
            continue
        try:
            content = file.read()
        except Unreadable as reason:
            left_out.append(f"{file.path} {reason}")
            continue
        path = safe_path(file.path.relative_to(home) if home in file.path.parents else file.path)
        if path.parts[0].casefold() in BOOKKEEPING or _may_be_a_rival(file, content):
            path = SET_ASIDE / path
        packed[_free(path, taken)] = content
    more = f", and {len(left_out) - 3:,} more" if len(left_out) > 3 else ""
    return packed, [f"Left out: {'; '.join(left_out[:3])}{more}."] if left_out else []


def _may_be_a_rival(file: Entry, content: bytes) -> bool:
    return may_hold_work(file) or b'"cell_type"' in content[:1000]


def _free(path: PurePosixPath, taken: set[str]) -> PurePosixPath:
    """A path that clashes with no file or folder so far, also where letter case is ignored."""
    key = str(path).casefold()
    parents = [str(parent).casefold() for parent in path.parents]
    if {key, f"{key}/", *parents} & taken:
        return _free(PurePosixPath(SET_ASIDE, f"{len(taken)}-{path.name}"), taken)
    taken.update([key], (f"{parent}/" for parent in parents))
    return path
