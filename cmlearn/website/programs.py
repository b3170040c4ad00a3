"""Running the programs that a build relies on."""

import subprocess
from pathlib import Path

from cmlearn.errors import UserError

_LINES_SHOWN = 12


def run(*command: str | Path, purpose: str, folder: Path | None = None) -> None:
    """Run quietly. A failure says what was being done, and the program's last words."""
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if done.returncode:
        last_words = "\n".join(done.stdout.strip().splitlines()[-_LINES_SHOWN:])
        raise UserError(f"Could not {purpose}:\n{last_words}")
