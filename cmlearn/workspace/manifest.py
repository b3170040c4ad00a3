"""Which version of each notebook the learner was given, which tells their work from ours."""

import json
from hashlib import sha256
from pathlib import Path

from cmlearn.files import write_whole

STATE = ".cmlearn"


class Manifest:
    """A JSON object from file name to SHA-256. If it is lost, every notebook counts as work."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / STATE / "lessons.json"
        try:
            self._digests = dict(json.loads(self._path.read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            self._digests = {}

    def __contains__(self, name: str) -> bool:
        return name in self._digests

    def gave(self, name: str, content: bytes) -> bool:
        return self._digests.get(name) == sha256(content).hexdigest()

    def record(self, name: str, content: bytes) -> None:
        if not self.gave(name, content):
            self._digests[name] = sha256(content).hexdigest()
            write_whole(self._path, json.dumps(self._digests, indent=1).encode())
