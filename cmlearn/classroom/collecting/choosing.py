"""Which of a student's files is the assignment, judged by its content, and where the rest go."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cmlearn.classroom.collecting.downloads import NOTEBOOK_SUFFIX, TIMESTAMP, File, UnusableFile
from cmlearn.classroom.course import Course
from cmlearn.classroom.lms.students import safe_name
from cmlearn.classroom.notebooks.parsing import START_ASSIGNMENT, cells_in
from cmlearn.errors import UserError
from cmlearn.tables.table import quoted

SET_ASIDE = "not-graded"
SECRET = "submission_secret.txt"
BOOKKEEPING = (TIMESTAMP, SECRET)  # nbgrader's exchange reads them in every copy.


class Fingerprint(NamedTuple):
    names: frozenset[str]  # Of graded cells and of functions.
    sources: frozenset[str]

    def share_in(self, other: "Fingerprint") -> float:
        """How much of this notebook the other one holds, by whichever sign has survived."""
        return max(
            len(mine & theirs) / (len(mine) or 1) for mine, theirs in zip(self, other, strict=True)
        )


def fingerprint(content: bytes) -> Fingerprint | None:
    """None for anything that is not a notebook."""
    try:
        cells = cells_in(content)
    except ValueError:
        return None
    sources = {cell.source.strip() for cell in cells} - {""}
    functions = re.findall(r"^def (\w+)", "\n".join(sources), re.MULTILINE)
    names = {*functions, *(cell.name for cell in cells)} - {""}
    return Fingerprint(frozenset(names), frozenset(sources))


class Handouts:
    """The course's notebooks, as the students received them."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.own = self._read(assignment)
        if not self.own:
            raise UserError(f"{course.source(assignment)} holds no notebook.")
        self.titles = [assignment, *(Path(name).stem for name in self.own)]

    @cached_property
    def others(self) -> list[tuple[str, Fingerprint]]:
        names = [name for name in self.course.assignments() if name != self.assignment]
        return [(name, handout) for name in names for handout in self._read(name).values()]

    def _read(self, assignment: str) -> dict[str, Fingerprint]:
        handouts = {}
        for master in sorted(self.course.source(assignment).glob("*.ipynb")):
            released = self.course.release(assignment) / master.name
            if found := fingerprint((released if released.is_file() else master).read_bytes()):
                handouts[master.name] = found
        return handouts

    def other_assignment(self, notebook: Fingerprint) -> str:
        """The assignment that this notebook belongs to, if it is clearly not ours."""
        ours = max(handout.share_in(notebook) for handout in self.own.values())
        if ours >= 0.9:
            return ""
        shares = ((handout.share_in(notebook), name) for name, handout in self.others)
        share, name = max(shares, default=(0.0, ""))
        return name if share > max(ours, 0.5) else ""


@dataclass
class Choice:
    files: dict[str, File] = field(default_factory=dict)  # By the master's file name.
    notes: list[str] = field(default_factory=list)
    renamings: list[str] = field(default_factory=list)
    problem: str = ""
    blocked: bool = False  # The work may be there, in a file that cannot be opened.
    belongs_to: str = ""  # Another assignment, whose notebook was handed in.

    @property
    def attempted(self) -> bool:
        return bool(self.files) or self.blocked


def choose(files: list[File], handouts: Handouts) -> Choice:
    copies: dict[str, dict[File, Fingerprint | None]] = {name: {} for name in handouts.own}
    choice, rejected = Choice(), []
    for file in _possible_notebooks(files):
        try:
            notebook = fingerprint(file.read())
        except UnusableFile as reason:
            if file.may_hold_work:
                rejected.append(f"{file.path} {reason}.")
                choice.blocked = True
            continue
        if not notebook and not file.may_hold_work:
            continue
        if notebook and (other := handouts.other_assignment(notebook)):
            rejected.append(f"{file.path} is the notebook of {other}.")
            choice.belongs_to = other
        elif name := _intended(file, notebook, handouts):
            copies[name][file] = notebook
        else:
            rejected.append(f"{file.path} is not this assignment's notebook.")
    for name, handout in handouts.own.items():
        _pick(choice, name, copies[name], handout)
    if not choice.files:
        only = f", only {quoted([file.path for file in files], most=5)}" if files else ""
        choice.problem = " ".join(rejected[:5]) or f"No notebook was handed in{only}."
        choice.notes.clear()
    return choice


def _possible_notebooks(files: list[File]) -> list[File]:
    suffixes = ("", ".json", ".txt")
    possible = [f for f in files if f.may_hold_work or f.path.suffix.lower() in suffixes]
    saved = [file for file in possible if not file.is_checkpoint]
    return saved if any(NOTEBOOK_SUFFIX.search(file.path.name) for file in saved) else possible


def _intended(file: File, notebook: Fingerprint | None, handouts: Handouts) -> str:
    """The name of the handout that this is a copy of, if of any."""
    share = {name: own.share_in(notebook) if notebook else 0 for name, own in handouts.own.items()}
    name = max(share, key=lambda name: (share[name], _is_named_after(file, name)))
    # A broken file gives no sign either way; grading will say what is wrong with it.
    return name if share[name] or not notebook else ""


def _is_named_after(file: File, name: str) -> bool:
    return Path(name).stem.casefold() in file.path.name.casefold()


def _is_self_study_copy(notebook: Fingerprint, handout: Fingerprint) -> bool:
    setups = (source for source in handout.sources if START_ASSIGNMENT in source)
    return any(each.replace(START_ASSIGNMENT, "").strip() in notebook.sources for each in setups)


def _pick(
    choice: Choice, name: str, copies: dict[File, Fingerprint | None], handout: Fingerprint
) -> None:
    work = {file: len(own.sources - handout.sources) if own else 0 for file, own in copies.items()}

    def merit(file: File) -> tuple:
        notebook = copies[file]
        touched = not notebook or work[file] > 0
        whole = not notebook or handout.share_in(notebook) >= 0.5
        named, recency = _is_named_after(file, name), file.modified.replace(microsecond=0)
        return touched, whole, named, file.upload, recency, work[file], file.path.name == name

    # An untouched copy must not earn a zero in place of work that cannot be opened.
    if not (rivals := [file for file in copies if work[file] or not choice.blocked]):
        choice.notes.append(f"{name} was not handed in.")
        return
    best = choice.files[name] = max(rivals, key=merit)
    if (notebook := copies[best]) == handout:
        choice.notes.append(f"{name} is just as it was handed out. Is it the wrong copy?")
    if notebook and _is_self_study_copy(notebook, handout):
        choice.notes.append(
            f"{name} is the lesson for self-study, whose calculations have other numbers than "
            "the assignment's. Is it the wrong copy?"
        )
    if others := quoted([file.path for file in rivals if file is not best], most=5):
        choice.notes.append(f"Of several notebooks, {best.path} was graded, and not {others}.")
    elif best.is_checkpoint:
        choice.notes.append(f"Only a checkpoint was handed in, and it was graded: {best.path}.")
    elif best.path.name != name:
        choice.renamings.append(f"{best.path.name} was taken to be {name}.")


def pack(files: list[File], choice: Choice) -> tuple[dict[PurePosixPath, bytes], list[str]]:
    """The attempt as nbgrader expects it, by path, and a sentence on what had to be left out."""
    packed = {PurePosixPath(name): file.read() for name, file in choice.files.items()}
    taken = {str(path).casefold() for path in packed} | {f"{SET_ASIDE}/"}
    home = next((file.path.parent for file in choice.files.values()), PurePosixPath())
    left_out = []
    for file in files:
        if file in choice.files.values() or file.is_checkpoint:
            continue
        try:
            content = file.read()
        except UnusableFile as reason:
            left_out.append(f"{file.path} {reason}")
            continue
        path = file.path.relative_to(home) if home in file.path.parents else file.path
        path = PurePosixPath(*map(safe_name, path.parts))
        may_be_a_rival = file.may_hold_work or b'"cell_type"' in content[:1000]
        if may_be_a_rival or path.parts[0].casefold() in BOOKKEEPING:
            path = SET_ASIDE / path
        packed[_free(path, taken)] = content
    more = f", and {len(left_out) - 3:,} more" if len(left_out) > 3 else ""
    return packed, [f"Left out: {'; '.join(left_out[:3])}{more}."] if left_out else []


def _free(path: PurePosixPath, taken: set[str]) -> PurePosixPath:
    """A path that clashes with no file or folder so far, also where letter case is ignored."""
    key = str(path).casefold()
    parents = [str(parent).casefold() for parent in path.parents]
    if {key, f"{key}/", *parents} & taken:
        return _free(PurePosixPath(SET_ASIDE, f"{len(taken)}-{path.name}"), taken)
    taken.update([key], (f"{parent}/" for parent in parents))
    return path
