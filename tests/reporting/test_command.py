import json
from pathlib import Path

import pandas as pd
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


def test_only_a_class_with_a_name_of_its_own_is_named_in_the_matrix(run):
    assert "Predicted positive\n" in run(["1,1", "0,0"], "--pred", "out")
    assert "positive (b)" in run(["a,a", "b,b"], "--pred", "out", "--positive", "b")


def test_spellings_are_kept_or_merged_as_asked_and_a_merge_is_said(run):
    def report(rows, *flags):
        return json.loads(run(rows, "--pred", "out", "--json", *flags))

    rows = ["CO,CO", "Co,Co", "Na,Na", "Ni,Ni"]
    assert report(rows, "--spellings", "keep")["labels"] == ["CO", "Co", "Na", "Ni"]
    merged = report([*rows[:2], "Fe,Fe", "Ni,Ni"], "--spellings", "merge")
    assert (len(merged["labels"]), merged["notes"]) == (
        3,
        ["The spellings 'CO', 'Co' were taken as one."],
    )
    assert "'Cat', 'cat'" in report(["cat,cat", "Cat,cat", "dog,dog", "owl,owl"])["notes"][0]
    assert report(["cat,cat", "Cat,cat", "dog,dog", "owl,owl"] * 9)["accuracy"] == 1
    assert "'1', 'yes'" in run(["yes,1", "no,0"], "--pred", "out")


@pytest.mark.parametrize("labels", [["Spam", "spam", "ham", "ham"], ["M", "m", "B", "b"]])
def test_scores_need_no_choice_of_spellings_for_a_word_or_a_habit(run, labels):
    rows = [f"{label},{score}" for label, score in zip(labels, (9, 8, 2, 1), strict=True)] * 9
    found = json.loads(run(rows, "--score", "out", "--positive", labels[0], "--json"))
    assert (found["tp"], found["tn"], found["roc_auc"]) == (18, 18, 1)
    assert f"'{labels[0]}', '{labels[1]}'" in found["notes"][0]


@pytest.mark.usefixtures("run")
def test_a_sheet_is_asked_for_and_named(capsys):
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"y": [1, 0], "p": [0.9, 0.1]}).to_excel(book, sheet_name="train")
        pd.DataFrame({"y": [1, 0], "p": [0.1, 0.9]}).to_excel(book, sheet_name="test")
    command = ["report", "a.xlsx", "--truth", "y", "--score", "p", "--json"]
    assert main(command) == 1
    assert "'train', 'test'. Choose one with --sheet" in capsys.readouterr().err
    main([*command, "--sheet", "test"])
    found = json.loads(capsys.readouterr().out)
    assert (found["roc_auc"], found["notes"]) == (0, ["Read from a.xlsx, sheet 'test'."])
    assert "sheet &#39;test&#39;" in Path("a-report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "labels", [["-1", "0", "1"], ["2", "10", "11"], [*"ABCDEFabcdef"], [*"fnt"]]
)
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
        (
            ["1,1", "0,-1"] * 9,
            ["--pred", "out"],
            "0 in column 'y' and -1 in column 'out'. Write them the same way in both.\n",
        ),
        (["1,0.9", "0,0.2"] * 9 + ["1,85"], ["--score", "out"], "row 20, column 'out' is 85"),
        (["CO,CO", "Co,Co", "Ni,Ni"], ["--pred", "out"], "spellings 'CO', 'Co'"),
        (["CO,CO", "Co,CO", "Ni,Ni"] * 9, ["--pred", "out"], "spellings 'CO', 'Co'"),
        (["CO,0.9", "Co,0.2", "Ni,0.1"] * 9, ["--score", "out"], "spellings 'CO', 'Co'"),
        (["May,May", "may,may", "can,can"], ["--pred", "out"], "spellings 'May', 'may'"),
        (["07,07", "7,7", "8,8"], ["--pred", "out"], "spellings '07', '7'"),
        (["1,1", "0,0"], ["--pred", "out", "--sheet", "a"], "not a workbook"),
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
        assert page.locator("figure .phone svg:visible").count() == 5
        assert page.locator("figure .wide svg:visible").count() == 0
        checked = Axe().run(page)
        assert checked.violations_count == 0, checked.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        hidden = "all => all.map(table => table.scrollWidth - table.clientWidth)"
        assert set(page.locator(".scrolling").evaluate_all(hidden)) == {0}
