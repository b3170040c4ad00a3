import bz2
import csv
import gzip
import io
import lzma
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from cmlearn import tables
from cmlearn.errors import UserError
from cmlearn.tables import SeveralSheetsError, csv_text, formats, parse_table, read_table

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
    "bracketed title": "[{draft}]\n" + CLEAN,
    "spaces": CLEAN.replace(",", ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas index": CLEAN.removeprefix("id"),
    "R's write.table": '"truth" "score"\n"1" "yes" 0.9\n"2" "no" 0.25\n"3" "no" 0.5\n',
    "R with commas": '"truth","score"\n"1","yes",0.9\n"2","no",0.25\n"3","no",0.5\n',
    "R with tabs": CLEAN.removeprefix("id,").replace(",", "\t"),
    "aligned": "  truth  score\n    yes    0.9\n     no   0.25\n     no    0.5\n",
    "json lines": '{"truth": "yes", "score": 0.9}\n\n{"score": 0.25, "truth": "no", "x": [1]}\n'
    '{"truth": "no", "score": 0.5}',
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
    with pytest.raises(
        UserError, match=r"sheet 'data', row 7, column 'Score': '\?' is not a number"
    ):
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
        ("truth;score\n1;1.250\n0;980,5\n", "'1.250' could have a decimal comma or a thousands"),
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
    monkeypatch.setattr(tables, "MAX_ROWS", 3)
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
    # Such a cell can look just like two records with stray quotation marks.
    assume(not any("\n" in cell and separator in cell for row in rows for cell in row))
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("one", "two"), *rows])
    assert parse(text.getvalue(), hints=["one", "two"]).rows() == list(map(list, rows))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_formulas_are_written_as_text(text):
    assert next(csv.reader([csv_text([[text, -1.5, "-"]], bom=False)])) == [f"'{text}", "-1.5", "-"]


def test_what_we_write_tells_excel_its_encoding_and_reads_back():
    data = csv_text([["name", "points"], ["Zoë", 2]]).encode()
    assert data.startswith(b"\xef\xbb\xbf")
    assert parse_table(data, "grades.csv").column("name").cells == ["Zoë"]


FRAME = pd.DataFrame({"label": [1, 0, 0], "score": np.float32([0.7, 0.25, 0.5])})
WRITERS = {
    "a.csv.gz": FRAME.to_csv,
    "a.csv.bz2": FRAME.to_csv,
    "a.csv.xz": FRAME.to_csv,
    "a.parquet": FRAME.assign(embedding=[[1], [2], [3]]).to_parquet,
    "a.jsonl.gz": lambda p: FRAME.to_json(p, orient="records", lines=True, double_precision=5),
    "a.txt": lambda p: np.savetxt(p, FRAME, "%.3e", header="Run 1\nlabel score"),
    "a.out": lambda p: np.savetxt(p, FRAME, "%.3e", header="label, score"),
    "a.csv": lambda p: np.savetxt(p, FRAME, "%.3e", ",", header="label,score"),
    # Written once with xlwt.
    "a.xls": lambda p: p.write_bytes(Path(__file__).with_name("predictions.xls").read_bytes()),
}


@pytest.mark.parametrize("only", [(), ("label", "score")])
@pytest.mark.parametrize("name", WRITERS)
def test_other_formats_read_like_csv(name, only, tmp_path):
    WRITERS[name](tmp_path / name)
    table = read_table(tmp_path / name, only=only)
    assert table.column("label").numbers().tolist() == [1, 0, 0]
    assert table.column("score").numbers().tolist() == [0.7, 0.25, 0.5]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gzip.compress(CLEAN.encode())[:-12], "cannot be unpacked as gzip"),
        (FRAME.to_parquet()[:-20], "whole Parquet file"),
        (FRAME.to_json().encode(), "as JSON Lines"),
        (FRAME.to_json(orient="records", indent=1).encode(), "as JSON Lines"),
        (b'{"score": 1}\n{"score": \n', "line 2 is not one record"),
        (b'{"score": 1}\n{"score": null, "a": 1}\n', "row 2, column 'score': an empty cell"),
        (b"\x93NUMPY\x01\x00", "not UTF-8 text, a workbook or"),
        (b"1," * 2_000_000, "line longer than the limit"),
        (lzma.compress(b"1," * 2_000_000, preset=0), "line longer than the limit"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_gets_its_true_cause(data, message):
    with pytest.raises(UserError, match=message):
        parse_table(data, "data").column("score").numbers()


def test_parquet_without_pyarrow_says_what_to_install(monkeypatch):
    data = FRAME.to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UserError, match="pip install pyarrow"):
        parse_table(data, "a.parquet")


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress])
def test_the_size_limit_holds_for_what_a_file_unpacks_to(compress, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 1000)
    with pytest.raises(UserError, match="unpacked, holds more than the limit"):
        parse_table(compress(b"1,2\n" * 1000), "a.csv.gz")


def with_stray_quotes(separator, column, first, last, score="0.5"):
    rows = [["truth", "score"], *(["yes", score] for _ in range(200))]
    for line, row in enumerate(rows, 1):
        row.insert(column, {1: "text", first: '"he said', last: 'size 12"'}.get(line, "words"))
    return "\n".join(map(separator.join, rows))


@pytest.mark.parametrize("score", ["0.5", "no"])
@pytest.mark.parametrize("column", [0, 1, 2])
@pytest.mark.parametrize(("first", "last"), [(6, 61), (2, 3), (150, 201)])
def test_stray_quotation_marks_never_swallow_records(column, first, last, score):
    assert len(parse(with_stray_quotes("\t", column, first, last, score))) == 200
    for separator in (",", ";", ", ", "|"):
        with pytest.raises(UserError, match=f"lines {first} and {last} "):
            parse(with_stray_quotes(separator, column, first, last, score))


@pytest.mark.parametrize(
    "text",
    [
        'y,p,t\n1,.9,x\n1,.9,"a\n0,.1,b, c\n1,.8,c, d, e\n0,.3,d, f"\n1,.4,e\n',
        't,y,p\nx,1,.9\n"a,1,.9\nb, c,0,.1\nc, d, e,1,.8\nd, f",0,.3\ne,1,.4\n',
        'Title\ny\tp\tt\n1\t.9\t"a\n0\t.1\n1\t.8\n0\t.3\td"\n1\t.4\te\n',
    ],
)
def test_nor_do_they_swallow_records_of_uneven_length(text):
    with pytest.raises(UserError, match="lines 3 and 6 "):
        parse(text, only=["y", "p"])


@pytest.mark.parametrize(
    "text",
    [
        'y,p,t\nno,.9,x\nno,.9,"a, b\nyes,.1,c, d"\n',
        't,y,p\nx,no,.9\n"a,b,no,.9\nc,d",yes,.1\n',
        'y,p,t\nyes,no,x\nno,no,"a,b\nyes,no,c,d"\n',
        'y,p,t\nno,no,x\nno,no,"a, b\nyes,no,c, d"\n',
    ],
)
def test_nor_two_such_records(text):
    with pytest.raises(UserError, match="lines 3 and 4 "):
        parse(text, only=["y", "p"])


def test_labels_may_be_parted_by_spaces():
    assert parse("y p\ncat dog\nowl owl\n", only=["y", "p"]).column("p").cells == ["dog", "owl"]


@pytest.mark.parametrize("score", [0.5, "no"])
@pytest.mark.parametrize("separator", ",\t")
def test_a_text_of_several_lines_is_one_cell(separator, score):
    texts = ["Dear Sam,\nwell, yes, no\nred, green, blue", "a\n\nb", "Hi\nwell, 5, or, 6"]
    texts += ["It is\n1,000 km", "plain"]
    frame = pd.DataFrame({"truth": "yes", "score": score, "text": texts})
    assert parse(frame.to_csv(sep=separator, index=False)).column("text").cells == texts


def test_of_several_fitting_sheets_one_must_be_chosen():
    train, test = ({"A1": "truth", "B1": "score", "A2": 1, "B2": score} for score in (0.9, 0.4))
    file = workbook(notes={"A1": "Read me"}, train=train, test=test)
    for options in ({}, {"only": ["truth", "score"]}, {"hints": ["truth"]}):
        with pytest.raises(SeveralSheetsError, match="'train', 'test'"):
            parse_table(file, "a.xlsx", **options)
    table = parse_table(file, "a.xlsx", sheet="Test")
    assert (table.source, table.column("score").cells) == ("a.xlsx, sheet 'test'", ["0.4"])
    with pytest.raises(UserError, match=r"no sheet 'dev'.*'train', 'test'"):
        parse_table(file, "a.xlsx", sheet="dev")


@pytest.mark.parametrize(
    "text",
    [
        "1,0.9\n0,0.2\n1,0.4\n",
        ",0.9\n0,0.2\n1,0.4\n",
        "0,1\n1,1\n0,0\n",
        "n;0,9\ny;0,2\ny;0,4\n",
        "a7,spam,0.9\nb2,ham,0.2\nc1,ham,0.4\n",
        "a7,,0.9\nb2,ham,0.2\nc1,ham,0.4\n",
        "cat,dog\ndog,dog\ncat,cat\n",
        "1.0e+00 9.0e-01\n0.0e+00 2.0e-01\n1.0e+00 4.0e-01\n",
        "Results\n\n1,0.9\n0,0.2\n1,0.4\n",
    ],
)
def test_without_a_header_every_record_counts(text):
    table = parse(text, hints=["y", "score"])
    assert (len(table), table.has_header, table.header[1]) == (3, False, "column 2")


@pytest.mark.parametrize("header", ["0,1", "label,2024", "a,b"])
def test_unusual_headings_are_still_headings(header):
    assert parse(f"{header}\n1,0.9\n0,0.2\n").header == header.split(",")


def test_a_header_that_could_be_a_record_is_one_when_its_columns_are_asked_for():
    table = parse("0,1\n1,1\n0,1\n0,0\n", only=["0", "1"])
    assert table.column("0").cells == ["1", "0", "0"]


def test_an_address_of_two_lines_is_one_cell():
    texts = ["12 Main St\nSpringfield, 12345, IL", "none"]
    frame = pd.DataFrame({"truth": [1, 0], "score": 0.5, "text": texts})
    assert parse(frame.to_csv(index=False)).column("text").cells == texts


def test_a_list_of_names_is_not_split_at_its_spaces():
    assert parse("Full name\nSam Lee\nAl Roy\n", hints=["name", "full name"]).header == [
        "Full name"
    ]


def test_a_null_character_stays_in_its_cell():
    table = parse_table(b'{"note": "a\\u0000b"}\n{"note": "c"}\n', "notes.jsonl")
    assert table.column("note").cells == ["a\0b", "c"]
