"""An exam as its student meets it: in real JupyterLab, in Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from cmlearn.classroom.composing import compose
from cmlearn.classroom.course import Course
from cmlearn.classroom.creating import create_course
from tests.classroom.handing_in import Notebook, grade, hand_in


@pytest.mark.slow
def test_a_student_sits_an_exam_and_is_graded_on_what_they_saw(lab, browser, tmp_path):
    create_course(tmp_path / "course", ())
    course = Course.around(tmp_path / "course")
    compose(course, "exam", ["rate_from_counts", "read_a_roc_curve"], exam=True)
    shutil.copy(course.release("exam") / "exam.ipynb", lab.folder)
    (keys,) = course.earlier_releases("exam").glob("papers/*.json")
    with lab.open(browser, "exam.ipynb") as notebook:
        _, own_id, paper, _, answer, check, curve, *_ = map(notebook.cells.nth, range(9))
        notebook.run_all()
        expect(paper).to_contain_text("Type your id")
        notebook.run(own_id, 'student_id = "adda"')
        notebook.run_all()
        expect(paper).to_contain_text("This is the paper of adda")
        assert paper.bounding_box()["height"] < 200
        expect(curve.locator("img")).not_to_have_js_property("naturalWidth", 0)
        notebook.command("docmanager:save")
        shown = "".join(
            Notebook(lab.folder / "exam.ipynb")["answer_1-question"]["outputs"][0]["data"][
                "text/markdown"
            ]
        )
        (key,) = (
            key for key in json.loads(keys.read_bytes())["answer_1"] if key["prompt"] in shown
        )
        notebook.run(answer, f"answer_1 = {key['right']}")
        notebook.run(check)
        expect(check).to_contain_text("It has the right form")
        notebook.run(own_id, 'student_id = "ada"')
        notebook.save_and_shut_down()
    hand_in(course, "ada", Notebook(lab.folder / "exam.ipynb"), "exam")
    ada = grade(course, "exam")["ada"]
    assert (ada.score, ada.variants, ada.pending) == (1, {"adda"}, [])
