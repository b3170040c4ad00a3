"""Run the instructor's own declarations, and note the files that they import and read.

Grades depend on those files. A declaration may read one at any call, so Python's audit hook reports
them. Releasing runs every declaration, and so they are known before any work is graded.
"""

import json
import os
import sys
from functools import cache
from pathlib import Path
from threading import Lock
from types import CodeType, FrameType
from typing import Any

from cmlearn.files import write_whole

_NOTED = Path(".cmlearn", "own-files.json")  # Relative to the course, if they are inside it.
_courses: dict[str, Path] = {}  # The course's folder, by the file name of each piece of own code.
_noting = Lock()


def run_own(code: CodeType, names: dict[str, Any], root: Path) -> Any:
    if code.co_names:  # Most tests declare only constants, and a hook slows everything a little.
        _courses[code.co_filename] = root
        _start_watching()
    return eval(code, names)


def own_files(root: Path) -> list[Path]:
    """The configuration, the modules beside it, and whatever they have been seen to use."""
    files = {*root.glob("*.py"), *(root / name for name in _noted(root))}
    return sorted(filter(Path.is_file, files))


def _noted(root: Path) -> list[str]:
    try:
        return json.loads((root / _NOTED).read_bytes())
    except (FileNotFoundError, ValueError):
        return []


@cache
def _start_watching() -> None:
    sys.addaudithook(_watch)


def _watch(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("exec", "open", "sqlite3.connect"):
        return
    root = _course_behind(sys._getframe().f_back, past_imports=event == "exec")
    match arguments[0]:
        case CodeType(co_filename=name) if root and Path(name).is_relative_to(root):
            if not Path(name).is_relative_to(sys.prefix):  # Libraries may be in the course too.
                _courses[name] = root
                _note(Path(name), root)
        case str() | Path() as file if root:
            _note(Path(file), root)


def _course_behind(frame: FrameType | None, past_imports: bool) -> Path | None:
    """The one whose code made this call. What a library reads as it is imported is its own."""
    while frame and (name := frame.f_code.co_filename) not in _courses:
        if name == __file__ or (not past_imports and name.startswith("<frozen importlib")):
            return None
        frame = frame.f_back
    return _courses[name] if frame else None


def _note(path: Path, root: Path) -> None:
    # The system's own files, such as /proc/meminfo, change all the time and have no size.
    if path.is_file() and path.stat().st_size:
        path, root = Path(os.path.abspath(path)), root.resolve()  # noqa: PTH100, a link may change
        name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
        with _noting:
            if name not in (noted := _noted(root)):
                write_whole(root / _NOTED, json.dumps([*noted, name]).encode())
