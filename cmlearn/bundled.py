"""Where the lessons, masters, data and reference are: in an installed wheel, or in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

LESSONS = _ROOT / "lessons"
MASTERS = _ROOT / "solutions"
DATA = _ROOT / "assets" / "data"
REFERENCE = _ROOT / "docs" / "metrics.md"
