from cmlearn.reporting.upload import explore_file


def upload(widget, text):
    content = memoryview(text.encode())
    file = {"name": "mine.csv", "type": "text/csv", "size": len(content), "last_modified": 0}
    widget.upload.set_state({"value": [file | {"content": content}]})
    return widget


def test_usual_headings_need_no_choosing():
    widget = upload(explore_file(), "Label;Score\nyes;0,9\nno;0,6\nno;0,1\n")
    assert (
        "1 true positive, 0 false negatives, 1 false positive" in widget.view.children[0].figure.alt
    )


def test_other_files_wait_for_each_choice():
    widget = upload(explore_file(), "kind,x\nspam,0.9\nham,0.6\nham,0.1\n")
    widget.truth.label, widget.score.label = "kind", "x"
    assert not widget.view.children
    widget.positive.label = "spam"
    assert "1 true positive" in widget.view.children[0].figure.alt


def test_a_bad_file_replaces_the_picture_with_its_fault():
    widget = upload(explore_file(), "label,score\n1,0.9\n0,0.6\n")
    upload(widget, "label,score\n1,0.9\n0,<b>\n")
    assert not widget.view.children
    assert "row 3" in widget.message.value
    assert "<b>" not in widget.message.value
