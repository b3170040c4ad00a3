"""From a download to submitted/: each student's latest attempt, unless a later one is there."""

import hashlib
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from cmlearn.classroom.collecting.attempts import Attempt, may_hold_work, opened
from cmlearn.classroom.collecting.entries import Entry, Unreadable, open_download, unpack
from cmlearn.classroom.collecting.identity import Register
from cmlearn.classroom.collecting.notebooks import CHECKPOINTS, Choice, Handouts, choose
from cmlearn.classroom.collecting.packing import pack
from cmlearn.classroom.collecting.plain import sort_folder
from cmlearn.classroom.collecting.records import Receipt, format_timestamp
from cmlearn.classroom.collecting.roster import Roster
from cmlearn.classroom.collecting.submitted import Submitted, choose_in
from cmlearn.classroom.lms.downloads import sort_download
from cmlearn.classroom.results import UnmatchedFile
from cmlearn.errors import UserError
from cmlearn.tables.table import quoted


def take_in(
    source: Path, submitted: Submitted, roster: Roster, due: datetime | None
) -> list[UnmatchedFile]:
    """Returns the files that were not taken in."""
    with open_download(source) as entries:
        attempts, rest = _sort([e for e in entries if not e.escapes], submitted.handouts, roster)
        rest += [entry for entry in entries if entry.escapes]
        unmatched = [
            UnmatchedFile(str(file.path), file.refusal or "does not say whose it is")
            for file in rest
            if CHECKPOINTS not in file.path.parts
        ]
        if not attempts:
            found = "; ".join(f"{quoted([file.path])} {file.reason}" for file in unmatched[:5])
            raise UserError(
                f"{source} holds no submissions: {found or 'it is empty'}. Expected an LMS's "
                "download, or a notebook or folder named after each student."
            )
        students = list(dict.fromkeys(attempt.student for attempt in attempts))
        if len(students) > 1 and (other := _meant_for(attempts, submitted.handouts)):
            raise UserError(
                f"{source} holds work for {other}, and none for {submitted.handouts.assignment}, "
                "so nothing was collected."
            )
        admitted = Register(submitted).admit(students, roster)
        by_id = defaultdict(list)
        for attempt in attempts:
            attempt.student = admitted[attempt.student]
            by_id[attempt.student.id].append(attempt)
        for own in by_id.values():
            unmatched += _take_latest(own, submitted, due)
    return unmatched


def _sort(
    entries: list[Entry], handouts: Handouts, roster: Roster
) -> tuple[list[Attempt], list[Entry]]:
    def sort(files: list[Entry]) -> tuple[list[Attempt], list[Entry]]:
        attempts, rest = sort_download(files, handouts.assignment)
        return (attempts, rest) if attempts else sort_folder(files, handouts.titles, roster)

    attempts, rest = sort(entries)
    if any(attempt.student.lms for attempt in attempts):
        return attempts, rest
    work = list(filter(may_hold_work, entries))
    if len(work) == 1 and work[0].is_zip:  # One student's zip, or the download wrapped again.
        with suppress(Unreadable):
            inner, unsorted = sort(unpack(work[0]))
            if len(inner) > len(attempts) or any(attempt.student.lms for attempt in inner):
                return inner, unsorted + [entry for entry in entries if entry is not work[0]]
    return attempts, rest


def _meant_for(attempts: list[Attempt], handouts: Handouts) -> str:
    """The assignment whose download this is, if it is not ours."""
    others: Counter[str] = Counter()
    for attempt in attempts:
        choice = choose(opened(attempt.files), handouts)
        if choice.files:
            return ""
        others[choice.belongs_to] += 1
    other, count = others.most_common(1)[0]
    return other if 2 * count > len(attempts) else ""


def _latest(attempts: list[Attempt], handouts: Handouts) -> tuple[Attempt, list[Entry], Choice]:
    """The last attempt with a notebook: students often add a PDF or a data file afterwards."""
    attempts = sorted(attempts, key=lambda attempt: attempt.time)
    for number, attempt in reversed(list(enumerate(attempts, 1))):
        files = opened(attempt.files)
        if (choice := choose(files, handouts)).attempted:
            if number < len(attempts):
                choice.notes.append(
                    f"Attempt {number} of {len(attempts)} was graded: no later one is a notebook."
                )
            return attempt, files, choice
    files = opened(attempts[-1].files)
    return attempts[-1], files, choose(files, handouts)


def _take_latest(
    attempts: list[Attempt], submitted: Submitted, due: datetime | None
) -> list[UnmatchedFile]:
    attempt, files, choice = _latest(attempts, submitted.handouts)
    packed, left_out = pack(files, choice)
    folder, old = submitted.folder(attempt.student.id), submitted.receipt(attempt.student.id)
    new = Receipt(
        attempt.student if attempt.student.lms or not old.student.lms else old.student,
        format_timestamp(_timestamp(attempt, due)),
        format_timestamp(attempt.time),
        exact=attempt.submitted is not None,
        upload=attempt.upload,
        late=attempt.late,
        problem=choice.problem,
        blocked=choice.blocked and not choice.files,
        notes=choice.notes + ([] if choice.problem else left_out),
        renamings=choice.renamings,
        digests=[*old.digests, _digest(attempt, packed, left_out)],
    )
    if any(path.is_symlink() or path.is_file() for path in (folder, folder.parent)):
        return _passed_over(attempt, f"cannot go to {folder}, which is not an ordinary folder")
    if folder.exists() and old.digests[-1:] == new.digests[-1:]:
        # The folder may hold the instructor's own mending; only an extension can change anything.
        if new.time > old.time and new.late != old.late:
            submitted.save(replace(old, late=new.late, time=new.time))
        return []
    if folder.exists() and not _supersedes(new, old, choice, choose_in(folder, submitted.handouts)):
        why = "is the older attempt" if choice.attempted else "does not hold the notebook"
        return _passed_over(attempt, f"{why}, so the one in submitted/ stays")
    submitted.install(packed, new)
    return []


def _passed_over(attempt: Attempt, reason: str) -> list[UnmatchedFile]:
    return [UnmatchedFile(f"{attempt.student.id}: {attempt.files[0].path}", reason)]


def _timestamp(attempt: Attempt, due: datetime | None) -> datetime:
    """A file's date is often that of the download, and must not make punctual work late."""
    if due and not attempt.submitted and not attempt.late:
        return min(attempt.time, due)
    return attempt.time


def _digest(attempt: Attempt, packed: dict[PurePosixPath, bytes], left_out: list[str]) -> str:
    contents = sorted(
        (str(path), hashlib.sha256(data).hexdigest()) for path, data in packed.items()
    )
    summary = (contents, left_out, attempt.upload, str(attempt.submitted))
    return hashlib.sha256(ascii(summary).encode()).hexdigest()[:16]


def _supersedes(new: Receipt, old: Receipt, new_choice: Choice, old_choice: Choice) -> bool:
    if new_choice.files and not old_choice.attempted and not old.blocked:
        return True
    if old_choice.files and not new_choice.attempted:
        return False
    if new.upload and old.upload and new.upload != old.upload:
        return new.upload > old.upload
    if new.time != old.time:
        return new.time > old.time
    return new.digests[-1] not in old.digests
