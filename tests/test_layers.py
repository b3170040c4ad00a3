"""Imports point one way, and a learner's side needs only what the browser has."""

import ast
import sys
from pathlib import Path

import pytest

import cmlearn

PACKAGE = Path(cmlearn.__file__).parent
LAYERS = [
    {"__main__", "cli"},
    {"classroom", "reporting", "website", "workspace"},
    {"pages", "tables"},
    {"tutor", "widgets"},
    {"exercises"},
    {"checking"},
    {"figures"},
    {"drawing"},
    {"datasets", "metrics"},
    {"bundled", "errors", "files", "syllabus"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
IN_THE_BROWSER = {"numpy", "IPython", "ipywidgets", "anywidget", "traitlets", "drawsvg"}
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("part", sorted(DEPTH))
def test_imports_point_down(part):
    for path in MODULES:
        if path.relative_to(PACKAGE).parts[0].removesuffix(".py") == part:
            for top, *rest in imports(path):
                if top == "cmlearn" and rest and rest[0] in DEPTH:
                    assert DEPTH[rest[0]] >= DEPTH[part], f"{path} imports {rest[0]}"
                elif top not in {"cmlearn", *sys.stdlib_module_names}:
                    assert DEPTH[part] < DEPTH["tutor"] or top in IN_THE_BROWSER, f"{path}: {top}"


def test_every_part_has_a_layer():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in MODULES} == {*DEPTH}
