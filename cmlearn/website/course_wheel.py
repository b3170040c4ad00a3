"""The wheels that a build makes itself, from the installed package or from the checkout."""

from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import metadata
from io import BytesIO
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
# What those parts need. Colab's own versions must meet these, or pip would replace them.
REQUIREMENTS = (
    *("anywidget>=0.9.18", "drawsvg>=2.4", "fsrs>=6", "ipython>=7.34", "ipywidgets>=7.7.1"),
    *("jinja2>=3.1", "markdown-it-py>=3", "numpy>=2.1", "python-calamine>=0.12", "traitlets>=5.7"),
)


def course_wheel(folder: Path, *, with_masters: bool) -> Path:
    """The learner's side of cmlearn. `cm.solution` reads the masters, and is off without them."""
    members = {
        f"cmlearn/{path.relative_to(_PACKAGE).as_posix()}": path
        for path in _PACKAGE.rglob("*")
        if _is_for_the_learner(path)
    }
    members |= {f"cmlearn/_bundled/assets/data/{p.name}": p for p in bundled.DATA.glob("*.*")}
    members["cmlearn/_bundled/docs/metrics.md"] = bundled.REFERENCE
    if with_masters:
        masters = bundled.MASTERS.glob("*.ipynb")
        members |= {f"cmlearn/_bundled/solutions/{path.name}": path for path in masters}
    whole = metadata("cmlearn")
    return _write(
        *(folder, "cmlearn", whole["Version"], members),
        "Summary: The learner's side of cmlearn: the library, widgets, checks and practice",
        *(f"{field}: {whole[field]}" for field in ("License-Expression", "Requires-Python")),
        *(f"Requires-Dist: {requirement}" for requirement in REQUIREMENTS),
    )


def kernel_wheels(folder: Path) -> list[Path]:
    """Our extension to the site's kernel, and an empty Jedi.

    The kernel insists on Jedi, which is slow to unpack. IPython completes names without it.
    """
    extension = {
        "cmlearn_kernel.py": _HERE / "kernel_extension.py",
        "cmlearn_kernel-0.data/data/etc/ipython/startup/cmlearn.ipy": _HERE
        / "settings/startup.ipy",
    }
    return [_write(folder, "cmlearn_kernel", "0", extension), _write(folder, "jedi", "0", {})]


def zipped(members: Mapping[str, bytes]) -> bytes:
    """A bare ZipInfo has a fixed date, so the same members give the same bytes."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, data in sorted(members.items()):
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return content.getvalue()


def _is_for_the_learner(path: Path) -> bool:
    parts = path.relative_to(_PACKAGE).parts
    is_wanted = parts[0].removesuffix(".py") in LEARNERS_SIDE and "__pycache__" not in parts
    return is_wanted and path.is_file()


def _write(folder: Path, name: str, version: str, members: dict[str, Path], *fields: str) -> Path:
    contents = {member: path.read_bytes() for member, path in sorted(members.items())}
    about = f"{name}-{version}.dist-info"
    contents[f"{about}/METADATA"] = _lines(
        "Metadata-Version: 2.4", f"Name: {name}", f"Version: {version}", *fields
    )
    contents[f"{about}/WHEEL"] = _lines(
        "Wheel-Version: 1.0", "Generator: cmlearn", "Root-Is-Purelib: true", "Tag: py3-none-any"
    )
    records = [f"{member},sha256={_digest(data)},{len(data)}" for member, data in contents.items()]
    contents[f"{about}/RECORD"] = _lines(*records, f"{about}/RECORD,,")
    wheel = folder / f"{name}-{version}-py3-none-any.whl"
    wheel.write_bytes(zipped(contents))
    return wheel


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
