"""docs/figures.md is true and complete."""

import inspect
import re
from pathlib import Path
from xml.etree import ElementTree

import cmlearn as cm

PAGE = (Path(__file__).parents[2] / "docs" / "figures.md").read_text(encoding="utf-8")


def test_the_example_prints_what_the_page_says(tmp_path, monkeypatch, capsys):
    code, printed = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed
    assert ElementTree.parse("costs.svg").getroot().tag.endswith("svg")


def test_every_figure_and_widget_is_listed_with_its_arguments():
    rows = dict(re.findall(r"(?m)^(?:\| \d+ )?\| `(\w+)\((.*)$", PAGE))
    public = {
        name: getattr(part, name) for part in (cm.figures, cm.widgets) for name in part.__all__
    }
    del public["Figure"]
    assert rows.keys() == public.keys()
    for name, function in public.items():
        assert set(inspect.signature(function).parameters) <= set(re.findall(r"\w+", rows[name]))
