import io

import openpyxl
import pytest

from cmlearn.reporting.upload import explore_file

COUNTED = "1 true positive, 0 false negatives, 1 false positive"


def upload(widget, text, piece=10**6):
    content = text.encode() if isinstance(text, str) else text
    for offset in range(0, len(content) + 1, piece):
        gesture = {"control": "file", "name": "mine.csv", "size": len(content), "offset": offset}
        widget.respond([gesture], buffers=[memoryview(content[offset : offset + piece])])
    return widget


def choose(widget, **names):
    for control, name in names.items():
        widget.respond(
            [{"control": control, "position": widget.controls[control].names.index(name)}]
        )


def chosen(widget):
    """What the browser is told to show."""
    choices = (state for state in widget.frame["controls"] if "names" in state)
    return [[*state["names"], None][state["position"]] for state in choices]


@pytest.mark.parametrize("piece", [5, 10**6])
def test_usual_headings_need_no_choosing(piece):
    widget = upload(explore_file(), "id;Label;Score\n1;yes;0,9\n2;no;0,6\n3;no;0,1\n", piece)
    assert COUNTED in widget.figure.alt


@pytest.mark.parametrize("order", [1, -1])
def test_columns_that_leave_no_doubt_need_no_choosing(order):
    rows = [("is_fraud", "model_output"), ("1", "0.9"), ("0", "0.6"), ("0", "0.1")]
    widget = upload(explore_file(), "\n".join(",".join(row[::order]) for row in rows))
    assert chosen(widget) == ["is_fraud", "model_output", "1"]
    assert COUNTED in widget.figure.alt


def test_other_files_wait_for_each_choice():
    widget = upload(explore_file(), "id,kind,x\n1,spam,0.9\n2,ham,0.6\n3,ham,0.1\n")
    assert chosen(widget) == ["kind", None, None]
    assert "Choose the scores" in widget.figure.caption
    choose(widget, score="x")
    assert "Choose the positive class" in widget.figure.caption
    choose(widget, positive="spam")
    assert COUNTED in widget.figure.alt
    choose(widget, positive="ham")
    assert "1 true positive, 1 false negative, 1 false positive" in widget.figure.alt
    choose(widget, score="kind")
    assert "different columns" in widget.figure.caption


@pytest.mark.parametrize(
    ("others", "answer", "positives"), [("", "Separate classes", 5), ("Fe,0.1\n", "One class", 10)]
)
def test_spellings_that_may_be_two_classes_wait_for_a_choice(others, answer, positives):
    widget = upload(explore_file(), "label,score\n" + "CO,0.9\nCo,0.8\n" * 5 + others)
    assert widget.figure.caption.endswith(
        "'CO', 'Co', which may be one class or several. Say which."
    )
    choose(widget, spellings=answer)
    choose(widget, positive="CO")
    assert f"{positives} true positives, 0 false negatives" in widget.figure.alt


def test_without_a_header_every_row_is_a_record():
    widget = upload(explore_file(), "1,0.9\n0,0.6\n0,0.1\n")
    assert COUNTED in widget.figure.alt
    assert "3 records. There is no header row" in widget.figure.caption


def test_a_workbook_with_several_sheets_waits_for_a_choice():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, labels in {"Train": (1, 1, 0), "Test": (1, 0, 0)}.items():
        sheet = book.create_sheet(name)
        for row in [("label", "score"), *zip(labels, (0.9, 0.6, 0.1), strict=True)]:
            sheet.append(row)
    book.save(content)
    widget = upload(explore_file(), content.getvalue())
    assert chosen(widget) == [None]
    choose(widget, sheet="Test")
    assert COUNTED in widget.figure.alt
    choose(widget, sheet="Train")
    assert "2 true positives" in widget.figure.alt


def test_a_second_file_with_the_same_name_replaces_the_first():
    widget = upload(explore_file(), "label,score\n1,0.9\n0,0.6\n0,0.1\n")
    upload(widget, "label,score\n1,0.9\n1,0.8\n0,0.1\n")
    assert "2 true positives" in widget.figure.alt


def test_a_bad_file_replaces_the_picture_with_its_fault():
    widget = upload(explore_file(), "label,score\n1,0.9\n0,0.6\n")
    picture = upload(widget, "label,score\n1,0.9\n0,<b>\n").frame["picture"]
    assert "row 3" in picture
    assert "<b>" not in picture
    assert "<svg" not in picture
    assert "empty" in upload(widget, "").figure.caption


def test_a_file_over_the_limit_is_refused_at_its_first_piece():
    widget = explore_file()
    gesture = {"control": "file", "name": "big.csv", "size": 200_000_001, "offset": 0}
    widget.respond([gesture], buffers=[b"label,score"])
    assert "big.csv is over the limit of 200 MB" in widget.frame["problem"]
