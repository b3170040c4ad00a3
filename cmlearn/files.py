"""Writing into a folder that holds somebody's work."""

from itertools import chain, count
from pathlib import Path

from cmlearn.errors import UserError


def write_whole(path: Path, content: bytes) -> None:
    """Write all or nothing: half a notebook would later be taken for the learner's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except PermissionError as error:
        raise UserError(
            f"{path} cannot be written. If it is open in another program, such as Excel, close it; "
            "if it or its folder is read-only, change that. Then run this again."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def free_name(path: Path, label: str) -> Path:
    """The first of NAME-label, NAME-label-2 and so on that no file has."""
    labels = chain([label], (f"{label}-{number}" for number in count(2)))
    candidates = (path.with_stem(f"{path.stem}-{ending}") for ending in labels)
    return next(candidate for candidate in candidates if not candidate.exists())
