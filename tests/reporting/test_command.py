import json
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

from cmlearn.cli import main
from tests.browser.chromium import chromium

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(rows, *flags):
        Path("data.csv").write_text("y,out\n" + "\n".join(rows), "utf-8")
        status = main(["report", "data.csv", "--truth", "y", *flags])
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (["1,1", "1,1", "1,0", "0,0"], []),
        (["1.0,1", "1.0,1", "1.0,-1", "-1.0,-1"], []),
        (["Yes,TRUE", " yes ,true", "YES,False", "no,0"], []),
        (["0,no", "0,no", "0,yes", "1,yes"], ["--positive", "0"]),
        (["Spam,spam", "spam ,SPAM", "spam,ham", "Ham,ham"], ["--positive", "SPAM"]),
        (["2,2", "2,2.0", "2,4", "4,4"], ["--positive", "2"]),
    ],
)
def test_labels_mean_the_same_however_they_are_spelled(run, rows, flags):
    found = json.loads(run(rows, "--pred", "out", "--json", *flags))
    assert [found[key] for key in ("n", "tp", "fp", "fn", "tn")] == [4, 2, 0, 1, 1]


@pytest.mark.parametrize("labels", [["-1", "0", "1"], ["2", "10", "11"], [*"ABCDEFabcdef"]])
def test_many_classes_keep_their_order_and_stay_apart(run, labels):
    found = json.loads(run([f"{each},{each}" for each in labels] * 2, "--pred", "out", "--json"))
    assert found["labels"] == labels


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (["1,1", "0,0"], [], "add --score or --pred. Its columns are 'y', 'out'"),
        (["1,1", ",0"], ["--pred", "out"], "row 3, column 'y': an empty cell"),
        (["1,1", "0,N/A"], ["--pred", "out"], "row 3, column 'out': 'N/A'"),
        (["1,1", "0,0", "0,oops"], ["--pred", "out"], "row 4, column 'out': 'oops'"),
        (["1,0.9", "0,0.2"], ["--pred", "out"], "Is this the column of scores?"),
        (
            ["a,1", "a,2", "b,1", "b,2", "c,1"],
            ["--score", "out"],
            "row 6, column 'y': 'c' is one of 3",
        ),
        (["spam,1", "ham,0"], ["--score", "out"], "Choose from 'spam', 'ham' with --positive"),
        (["1,1", "0,0"], ["--score", "out", "--positive", "spam"], "'spam' is not a label"),
        (["spam,1", "ham,0"] * 2, ["--pred", "out"], "must use the same labels"),
        (["1,0.9", "1,0.2"], ["--score", "out"], "only one class"),
        ([f"id{n},1" for n in range(50)], ["--pred", "out"], "Is it a column of IDs"),
        (["1,1", "0,0"], ["--score", "out", "--threshold", "nan"], "must be a number"),
        (["1,1", "0,0"], ["--pred", "out", "--html", "data.csv"], "holds the predictions"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_page(run, rows, flags, message):
    assert message in run(rows, *flags)
    assert not Path("data-report.html").exists()


@pytest.mark.parametrize("flags", [["--positive", MARKUP, "--group", "y"], []])
def test_labels_stay_text_and_the_page_loads_nothing(run, flags):
    rows = [f"{MARKUP},{MARKUP}", f"b,{MARKUP}", "b,b"] + ([] if flags else ["c,c"])
    assert "Wrote data-report.html" in run(rows, "--pred", "out", *flags)
    page = BeautifulSoup(Path("data-report.html").read_bytes(), "html.parser")
    assert MARKUP in page.get_text()
    assert not page.select("img, script, link, [src]")


def test_the_full_page_is_accessible_and_fits_a_phone(run):
    rows = [f"{int(n % 7 < n / 10)},{n / 70}" for n in range(70)]
    run(rows, "--score", "out", "--group", "y", "--fp-cost", "1", "--fn-cost", "4")
    with chromium() as browser:
        page = browser.new_page(color_scheme="dark", viewport={"width": 375, "height": 800})
        page.goto(Path("data-report.html").resolve().as_uri())
        assert page.locator("figure svg").count() == 5
        checked = Axe().run(page)
        assert checked.violations_count == 0, checked.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
