"""Imports point one way, and what ships to the browser needs only what the browser has."""

import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
from importlinter.cli import lint_imports
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cmlearn.runtime import PINS
from cmlearn.website.course_wheel import LEARNERS_SIDE, REQUIREMENTS

ROOT = Path(__file__).parents[1]
# Imported only for a file of that kind, which is refused by name where the library is missing.
OPTIONAL = {"pyarrow"}
NOT_ON_WINDOWS = {"fcntl", "grp", "pty", "pwd", "pyseccomp", "resource", "termios", "tty"}


def test_imports_point_down():
    assert lint_imports(config_filename=str(ROOT / ".importlinter"), no_cache=True) == 0


def test_the_browser_has_and_the_wheel_requires_all_that_the_learners_side_imports():
    graph = grimp.build_graph("cmlearn", include_external_packages=True, cache_dir=None)
    pinned = set(re.findall(r"^([\w-]+)==", PINS.read_text(encoding="utf-8"), re.MULTILINE))
    pinned &= {Requirement(each).name for each in REQUIREMENTS}
    available = {*sys.stdlib_module_names, *OPTIONAL, "cmlearn"}
    for package, distributions in packages_distributions().items():
        if pinned & set(map(canonicalize_name, distributions)):
            available.add(package)

    def is_shipped(module):
        return module.startswith("cmlearn.") and module.split(".")[1] in LEARNERS_SIDE

    missing = [
        (module, imported)
        for module in filter(is_shipped, graph.modules)
        for imported in graph.find_modules_directly_imported_by(module)
        if not (is_shipped(imported) or imported in available)
    ]
    assert missing == []


def test_no_module_that_pytest_collects_needs_unix(pytestconfig):
    """One failed import, in the search for doctests, stops the whole suite on Windows."""
    graph = grimp.build_graph("cmlearn", include_external_packages=True, cache_dir=None)
    needing = {
        f"{module.replace('.', '/')}.py"
        for name in NOT_ON_WINDOWS & graph.modules
        for module in graph.find_modules_that_directly_import(name)
    }
    assert needing and needing <= set(pytestconfig.getoption("ignore"))
