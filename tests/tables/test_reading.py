import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from cmlearn.errors import UserError
from cmlearn.tables import csv_text, formats, parse_table, read_table, reading

CLEAN = "id,truth,score\n1,yes,0.9\n2,no,0.25\n3,no,0.5\n"
SAVED_FORMS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'id,truth,score\n1,yes,"0,9"\n2,no,"0,25"\n3,no,"0,5"\n',
    "percentages": "id,truth,score\n1,yes,90%\n2,no,25%\n3,no,50 %\n",
    "title": "Results, March\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n2", "\n\n  \n,,\n2") + ",,\n\n",
    "headings": CLEAN.replace("truth,score", " TRUTH , Score "),
    "spaces": CLEAN.replace(",", ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas index": CLEAN.removeprefix("id"),
}


def parse(text, **options):
    return parse_table(text.encode(), "data.csv", **options)


def workbook(**sheets):
    book = Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("only", [(), ("truth", "score")])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_reads_like_the_clean_one(form, only):
    table = parse(SAVED_FORMS[form], only=only)
    assert table.column("truth").cells == ["yes", "no", "no"]
    assert table.column("score").numbers().tolist() == [0.9, 0.25, 0.5]


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns():
    data = {
        "B2": "Results",
        "B4": "Truth",
        "C4": "Score",
        "B5": 1,
        "C5": 0.5,
        "B7": True,
        "C7": "?",
    }
    file = workbook(notes={"A1": "Read me", "A2": "first"}, data=data)
    table = parse_table(file, "data.xlsx", only=["truth", "score"])
    assert table.column("truth").cells == ["1", "True"]
    with pytest.raises(UserError, match=r"data.xlsx, row 7, column 'Score': '\?' is not a number"):
        table.column("score").numbers()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\ntruth,score\n1,0.5\n\n0,high\n", "row 6, column 'score': 'high' is not"),
        ("truth,score\n1,0.5\n0,\n", "row 3, column 'score': an empty cell"),
        ("truth,score\n1,0.5\n0\n", "row 3, column 'score': an empty cell"),
        ("truth,score\n1,NaN\n", "row 2, column 'score': 'NaN'"),
        ("truth,score\n1,0,5\n", "row 2 has more cells than the header"),
        ("truth,score,\n1,0,5,\n", "row 2 has more cells than the header"),
        ('truth,score\n1,"1,250"\n0,980\n', "decimal comma or a thousands separator"),
        ('truth,score\n1,0.5\n"0,0.1\n1,0.2\n', "line 3: .* quotation mark"),
        ("truth,prob\n1,0.5\n", "no column 'score'. Its columns are 'truth', 'prob'"),
        ("truth,score,score\n1,0.5,0.6\n", "2 columns called 'score'"),
        ("id,truth,score\na,1,0.5\nTotal,1,0.5\n", "row 3 looks like a row of totals"),
        ("truth,score\n", "no rows below its header"),
        ("\n\n", "Is it empty"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        parse(text, only=["truth", "score"]).column("score").numbers()


def test_row_numbers_stay_right_across_batches():
    table = parse("a,b\n" + "1,2\n\n" * 700 + "3,x\n")
    with pytest.raises(UserError, match="row 1402,"):
        table.column("b").numbers()


def test_other_encodings_are_refused_with_the_fix():
    with pytest.raises(UserError, match=r"line 2\). Save it as 'CSV UTF-8'"):
        parse_table("name\nZoë\n".encode("cp1252"), "data.csv")


def test_limits(monkeypatch, tmp_path):
    with pytest.raises(UserError, match="reaches cell XFD1000000"):
        parse_table(workbook(data={"A1": "a", "XFD1000000": 1}), "data.xlsx")
    with pytest.raises(UserError, match="not a workbook"):
        parse_table(b"PK\x03\x04 cut short", "data.xlsx")
    monkeypatch.setattr(reading, "MAX_ROWS", 3)
    assert len(parse(CLEAN)) == 3
    with pytest.raises(UserError, match="limit of 3 rows"):
        parse(CLEAN + "4,no,0.1\n")
    monkeypatch.setattr(formats, "MAX_BYTES", 10)
    (tmp_path / "big.csv").write_text(CLEAN)
    with pytest.raises(UserError, match="more than the limit"):
        read_table(tmp_path / "big.csv")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(*[st.text('ab,;\t"\n|é').map("x{}x".format)] * 2), min_size=1),
    st.sampled_from(formats.SEPARATORS),
)
def test_whatever_the_csv_module_writes_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("one", "two"), *rows])
    assert parse(text.getvalue(), hints=["one", "two"]).rows() == list(map(list, rows))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_formulas_are_written_as_text(text):
    assert next(csv.reader([csv_text([[text, -1.5, "-"]])])) == [f"'{text}", "-1.5", "-"]
