"""One assignment's folders in submitted/: reading them, and adding to them without losing any."""

import shutil
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath

from cmlearn.classroom.collecting import records
from cmlearn.classroom.collecting.entries import in_folder
from cmlearn.classroom.collecting.notebooks import Choice, Handouts, choose
from cmlearn.classroom.collecting.packing import SET_ASIDE
from cmlearn.classroom.collecting.records import TIMESTAMP, Receipt
from cmlearn.classroom.results import Student, Submission, UnmatchedFile


def choose_in(folder: Path, handouts: Handouts) -> Choice:
    if folder.is_symlink() or folder.parent.is_symlink():
        return Choice(problem="The submission's folder is a link, and links are not followed.")
    files = [
        file.refused("is a zip, which is not opened in submitted/") if file.is_zip else file
        for file in in_folder(folder)
        if file.path.parts[0] not in (SET_ASIDE, TIMESTAMP)
    ]
    return choose(files, handouts)


class Submitted:
    def __init__(self, handouts: Handouts) -> None:
        self.handouts = handouts
        self.top = handouts.root / "submitted"
        self.records = handouts.root / "collected" / handouts.assignment

    def folder(self, student_id: str) -> Path:
        return self.top / student_id / self.handouts.assignment

    def everyone(self) -> list[str]:
        """The ids of all who have handed in anything, for any assignment."""
        return sorted(path.name for path in self.top.glob("[!.]*") if path.is_dir())

    def student_ids(self) -> list[str]:
        return [student_id for student_id in self.everyone() if self.folder(student_id).is_dir()]

    def strays(self) -> list[UnmatchedFile]:
        reason = f"is not in a folder submitted/STUDENT/{self.handouts.assignment}"
        paths = sorted([*self.top.glob("[!.]*"), *self.top.glob("[!.]*/[!.]*")])
        root = self.handouts.root
        return [UnmatchedFile(str(p.relative_to(root)), reason) for p in paths if not p.is_dir()]

    def receipt(self, student_id: str) -> Receipt:
        """What is known of the attempt in the folder, also if something else has put it there."""
        receipt = records.load_receipt(self._receipt_path(student_id)) or Receipt(
            Student(student_id)
        )
        path = self.folder(student_id) / TIMESTAMP
        time = (
            path.is_file() and not path.is_symlink() and records.parse_timestamp(path.read_bytes())
        )
        if time and (stamp := records.format_timestamp(time)) != receipt.timestamp:
            return Receipt(
                receipt.student, stamp, stamp, exact=True, digests=[*receipt.digests, ""]
            )
        return receipt

    def submission(self, student_id: str, due: datetime | None) -> Submission:
        folder, receipt = self.folder(student_id), self.receipt(student_id)
        choice = choose_in(folder, self.handouts)
        timestamp = records.parse_timestamp(receipt.timestamp.encode())
        return Submission(
            replace(receipt.student, id=student_id),
            folder,
            {name: folder / file.path for name, file in choice.files.items()},
            timestamp,
            late=receipt.late or bool(receipt.exact and timestamp and due and timestamp > due),
            problem=choice.problem and (receipt.problem or choice.problem),
            notes=list(dict.fromkeys([*receipt.notes, *choice.notes])),
            renamings=choice.renamings or receipt.renamings,
        )

    def install(self, files: dict[PurePosixPath, bytes], receipt: Receipt) -> None:
        """Whole folders are moved and none is deleted, so a run may be killed at any point."""
        draft, folder = self.records / "draft", self.folder(receipt.student.id)
        shutil.rmtree(draft, ignore_errors=True)
        for path, content in {
            **files,
            PurePosixPath(TIMESTAMP): receipt.timestamp.encode(),
        }.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content)
        if folder.exists():
            shelf = self.records / "replaced" / receipt.student.id
            shelf.mkdir(parents=True, exist_ok=True)
            shutil.move(
                folder, next(shelf / str(n) for n in count(1) if not (shelf / str(n)).exists())
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, folder)
        self.save(receipt)

    def save(self, receipt: Receipt) -> None:
        records.save(self._receipt_path(receipt.student.id), receipt)

    def _receipt_path(self, student_id: str) -> Path:
        return self.records / "receipts" / f"{student_id}.json"
