"""The wheels that a build makes itself, from the installed package or from the checkout."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from cmlearn import bundled

_PACKAGE = Path(bundled.__file__).parent
_HERE = Path(__file__).parent
# A site is public, so a new part of the package stays out of it until it is named here.
LEARNERS_SIDE = {
    *("checking", "drawing", "exercises", "figures", "metrics", "pages", "reporting", "tables"),
    *("tutor", "widgets", "__init__", "bundled", "datasets", "errors", "files", "syllabus"),
}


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
    members["cmlearn_kernel.py"] = _HERE / "kernel_extension.py"
    members["cmlearn-0.data/data/etc/ipython/startup/cmlearn.ipy"] = _HERE / "settings/startup.ipy"
    return _write(folder, "cmlearn", members)


def empty_jedi(folder: Path) -> Path:
    """The kernel insists on Jedi, which is slow to unpack. IPython completes names without it."""
    return _write(folder, "jedi", {})


def _is_for_the_browser(path: Path) -> bool:
    parts = path.relative_to(_PACKAGE).parts
    is_wanted = parts[0].removesuffix(".py") in LEARNERS_SIDE and "__pycache__" not in parts
    return is_wanted and path.is_file()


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
