"""The wheels that a build makes itself, from the installed package or from the checkout."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from cmlearn import bundled

_PACKAGE = Path(bundled.__file__).parent
_STARTUP = Path(__file__).with_name("kernel_startup.py")
_NOT_FOR_THE_BROWSER = {"__main__.py", "_bundled", "classroom", "cli", "website", "workspace"}


def course_wheel(folder: Path, *, with_masters: bool) -> Path:
    """The learner's side of cmlearn. `cm.solution` reads the masters, and is off without them."""
    members = {
        f"cmlearn/{path.relative_to(_PACKAGE).as_posix()}": path
        for path in _PACKAGE.rglob("*")
        if _is_for_the_browser(path)
    }
    members |= {f"cmlearn/_bundled/assets/data/{p.name}": p for p in bundled.DATA.glob("*.*")}
    members["cmlearn/_bundled/docs/metrics.md"] = bundled.REFERENCE
    if with_masters:
        masters = bundled.MASTERS.glob("*.ipynb")
        members |= {f"cmlearn/_bundled/solutions/{path.name}": path for path in masters}
    members["cmlearn-0.data/data/etc/ipython/startup/cmlearn.py"] = _STARTUP
    return _write(folder, "cmlearn", members)


def empty_jedi(folder: Path) -> Path:
    """The kernel insists on Jedi, which is slow to unpack. IPython completes names without it."""
    return _write(folder, "jedi", {})


def _is_for_the_browser(path: Path) -> bool:
    parts = path.relative_to(_PACKAGE).parts
    return path.is_file() and parts[0] not in _NOT_FOR_THE_BROWSER and "__pycache__" not in parts


def _write(folder: Path, name: str, members: dict[str, Path]) -> Path:
    """Only this site's kernel installs it, which asks for a name and minds no version."""
    contents = {member: path.read_bytes() for member, path in sorted(members.items())}
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n"
    contents[f"{name}-0.dist-info/METADATA"] = metadata.encode()
    wheel = folder / f"{name}-0-py3-none-any.whl"
    with ZipFile(wheel, "w") as archive:
        for member, content in contents.items():
            # A bare ZipInfo has a fixed date, so the same sources give the same wheel.
            archive.writestr(ZipInfo(member), content, ZIP_DEFLATED)
    return wheel
