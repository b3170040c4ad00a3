"""Putting a site in its folder: all of it or none, and never at the cost of anyone's files."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cmlearn.errors import UserError

# Marks a folder as our site, and lists what the build put there, one path a line.
INVENTORY = ".cmlearn-site"


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Gives a place to build in, which becomes `folder` if the build succeeds."""
    _refuse_unfit(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Beside the folder, because only within one file system is a move all or nothing.
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        draft, earlier = Path(scratch, "draft"), Path(scratch, "earlier")
        yield draft
        (draft / INVENTORY).write_text("\n".join([INVENTORY, *_listing(draft)]), encoding="utf-8")
        _refuse_unfit(folder)
        if (folder / INVENTORY).exists():
            _keep_additions(folder, draft)
        try:
            if folder.exists():
                folder.rename(earlier)
            draft.rename(folder)
        finally:
            if earlier.exists() and not folder.exists():
                earlier.rename(folder)


def _refuse_unfit(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a new or empty folder for the site.")
    if folder.exists() and any(folder.iterdir()) and not (folder / INVENTORY).is_file():
        raise UserError(
            f"{folder} is not empty, and is not a site that cmlearn built, so it was left alone. "
            "Name a new or empty folder."
        )
    if Path.cwd().is_relative_to(folder):
        raise UserError(f"The build replaces {folder}, so run it from outside that folder.")


def _listing(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def _keep_additions(folder: Path, draft: Path) -> None:
    """Carry over what somebody added to the earlier site, such as `CNAME` or `.git`."""
    ours = set((folder / INVENTORY).read_text(encoding="utf-8").splitlines())
    for name in _listing(folder):
        if name in ours:
            continue
        source, target = folder / name, draft / name
        if source.is_dir() and not source.is_symlink():
            target.mkdir(parents=True, exist_ok=True)
        elif target.exists():
            raise UserError(f"The new site needs the name of your file {source}. Move that file.")
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target, follow_symlinks=False)
