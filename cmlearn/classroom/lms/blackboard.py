"""Blackboard: `TITLE_USERNAME_attempt_TIME_FILE`, and a receipt in text for each attempt."""

import os
import re

from cmlearn.classroom.lms.interface import Label, Lms
from cmlearn.classroom.lms.students import Roster

_FILE = re.compile(
    r"(?P<stem>.+?_.+?)_(?:attempt|poging|versuch|intento|tentativ[aeo])"
    r"_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)(?:\.txt|_(?P<file>.+))?",
    re.IGNORECASE | re.DOTALL,
)
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+?) \((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)


class Blackboard(Lms):
    name = "blackboard"

    def label(self, file_name: str) -> Label | None:
        if not (match := _FILE.fullmatch(file_name)):
            return None
        time = f"{match['day']} {match['time'].replace('-', ':')}"
        return Label(match["stem"], file=match["file"] or "", time=time)

    def settle(self, labels: list[Label], assignment: str, roster: Roster) -> None:
        """Split TITLE_USERNAME. Either half may hold underscores, so the receipts decide."""
        shared = os.path.commonprefix([label.account for label in labels])  # noqa: RUF071
        title = shared[: shared.rfind("_") + 1]
        if title.startswith(f"{assignment}_"):
            title = f"{assignment}_"
        names = {}
        for label in (each for each in labels if not each.file):
            if receipt := _RECEIPT.match(label.read()[:500].decode("utf-8-sig", "replace")):
                names[label.account] = receipt["name"]
                if label.account.endswith(f"_{receipt['username']}"):
                    title = label.account.removesuffix(receipt["username"])
        for label in labels:
            stem = label.account
            username = stem.removeprefix(title) if title and stem.startswith(title) else ""
            label.account, label.name = username or stem.rpartition("_")[2], names.get(stem, "")
