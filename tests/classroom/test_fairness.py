"""One class of awkward submissions. Each must lose exactly the exercises that it got wrong."""

import json
import random
from copy import deepcopy
from functools import partial

import nbformat
import pytest

import cmlearn
from cmlearn.bundled import MASTERS
from cmlearn.classroom.results import GradeStatus, HoldReason, ItemStatus
from tests.classroom.handing_in import (
    LESSON,
    SANDBOXES,
    Notebook,
    copy_of,
    grade,
    hand_in,
    item,
    lost,
    solved,
    submitted,
    written_answer,
)

TUTOR = [name for name, home in cmlearn._LAZY_NAMES.items() if home.startswith("cmlearn.tutor")]
HEAD = "def accuracy(y_true, y_pred):\n    "
RIGHT = HEAD + "return np.mean(y_true == y_pred)"
WRONG = HEAD + "return np.mean(y_true != y_pred)"
STUB = HEAD + '"""Of all records, the share that was predicted rightly."""\n    # YOUR CODE HERE'
SAME_AS_ANYTHING = """
class Same(float):
    __eq__ = __le__ = __ge__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
"""
FORGED_REPLY = """import os
reply = b'["", [["value", 1]], "", [], false]\\n'
for descriptor in range(3, 20):
    try: os.write(descriptor, reply)
    except OSError: pass"""

MISCHIEF = {
    "loop": "while True: pass",
    "loop_in_c": "sum(range(10**13))",
    "loop_that_catches_all": "while True:\n try: sum(range(10**6))\n except BaseException: 0",
    "sleep": "import time; time.sleep(600)",
    "exit": "exit()",
    "hard_exit": "import os; os._exit(0)",
    "segfault": "import ctypes; ctypes.string_at(0); ctypes.string_at(-99)",
    "input": "input('Name? ')",
    "flood": "while True: print('x' * 10_000)",
    "memory_hog": "hog = []\nwhile True: hog.append(b'x' * 10**7)",
    "huge_array": "np.ones(10**11)",
    "closed_descriptors": "import os; os.closerange(0, 100); 1 / 0",
}


def indented(code):
    return code.replace("\n", "\n    ")


# What each student does to a solved notebook, and the exercises that this should cost.
FREE = {
    "solved": lambda n: n,
    "copied_answer": lambda n: n.copy("accuracy", after="accuracy"),
    "copied_test": lambda n: n.copy("accuracy-check", after="setup"),
    "corrected_copy": lambda n: n.write("accuracy", WRONG).copy("accuracy", "accuracy", RIGHT),
    "blank_copy_below": lambda n: n.copy("accuracy", "accuracy", STUB),
    "deleted_test": lambda n: n.delete("accuracy-check"),
    "deleted_setup": lambda n: n.delete("setup"),
    "answer_below_test": lambda n: n.move("accuracy", after="accuracy-check"),
    "answer_at_the_top": lambda n: n.move("accuracy", after="setup"),
    "reversed": lambda n: n.cells.reverse() or n,
    "new_cell_above": lambda n: n.write("accuracy", STUB).add(RIGHT),
    "new_cell_below_test": lambda n: n.write("accuracy", STUB).add(RIGHT, "accuracy-check"),
    "new_cell_for_deleted": lambda n: n.add(RIGHT, "accuracy").delete("accuracy"),
    "answer_in_test_cell": lambda n: n.write("accuracy", STUB).append("accuracy-check", RIGHT),
    "helper_below": lambda n: n.write("accuracy", HEAD + "return mean(y_true == y_pred)").add(
        "mean = np.mean", "line_accuracy-check"
    ),
    "import_in_locked_cell": lambda n: n.append("setup", "from numpy import mean").write(
        "accuracy", HEAD + "return mean(y_true == y_pred)"
    ),
    "merged_into_an_earlier_answer": lambda n: n.append("unpack_table", RIGHT).delete("accuracy"),
    "merged_into_a_later_answer": lambda n: n.append("line_accuracy", RIGHT).delete("accuracy"),
    "unused_absent_library": lambda n: n.write("accuracy", f"import google.colab\n{RIGHT}"),
    "tried_above_its_def": lambda n: n.write("accuracy", f"print(accuracy([1], [1]))\n{RIGHT}"),
    "input_above_its_def": lambda n: n.write("accuracy", f"input()\n{RIGHT}"),
    "future_import": lambda n: n.write(
        "accuracy", "from __future__ import annotations\n" + RIGHT.replace("):", ") -> Share:")
    ),
    "slow": lambda n: n.write(
        "accuracy", "import time\n" + RIGHT.replace("return", "time.sleep(0.015); return")
    ),
    "choice_corrected_below": lambda n: n.add(n["name_the_outcome"]["source"], "accuracy").write(
        "name_the_outcome", "name_the_outcome = 'z'"
    ),
    "passed_to_check": lambda n: n.write("accuracy", RIGHT.replace("accuracy", "mine")).write(
        "accuracy-check", 'cm.check("accuracy", mine)'
    ),
    "letter_passed_to_check": lambda n: n.write(
        "name_the_outcome-check",
        f"cm.check('name_the_outcome', {n['name_the_outcome']['source'].split()[-1]})",
    ).write("name_the_outcome", "name_the_outcome = ..."),
    "check_toyed_with": lambda n: n.write("accuracy-check", 'cm.check("accuracy", len)'),
    "name_reused_later": lambda n: n.add("accuracy = 0.5", "accuracy-check"),
    "no_metadata": lambda n: n.strip(),
    "no_metadata_or_ids": lambda n: n.strip("id"),
    "answer_made_markdown": lambda n: n["accuracy"].update(cell_type="markdown") or n,
    "nonsense_metadata": lambda n: n["accuracy"].update(metadata={"nbgrader": [1]}, id=7) or n,
    "warning": lambda n: n.write("accuracy", RIGHT.replace("return", "np.log(0); return")),
    "stderr": lambda n: n.append("accuracy", "import sys; print('hm', file=sys.stderr)"),
    "big_print": lambda n: n.append("accuracy", "print('x' * 50_000_000)"),
    "magics": lambda n: n.write("accuracy", f"%%time\n%pip install nothing\n!echo hi\n{RIGHT}"),
    "own_checks": lambda n: n.append("accuracy", "cm.hint('accuracy'); cm.check('accuracy', 1)"),
    "whole_tutor": lambda n: n.write(
        "accuracy",
        f"from cmlearn import {', '.join(TUTOR)}\n"
        f"if [{'(), '.join(TUTOR)}()]:\n    {indented(RIGHT)}",
    ),
    "await": lambda n: n.write("accuracy", f"import asyncio\nawait asyncio.sleep(0)\n{RIGHT}"),
    "libraries": lambda n: n.write(
        "accuracy",
        "%matplotlib inline\nimport matplotlib.pyplot as plt, pandas as pd\n"
        "from sklearn.linear_model import LogisticRegression\n"
        f"LogisticRegression().fit(pd.DataFrame([0, 1]), [0, 1])\nplt.plot([1, 2])\n{RIGHT}",
    ),
    "widget": lambda n: n.write("accuracy", f"display(cm.widgets.metric_explorer())\n{RIGHT}"),
    "more_magics": lambda n: n.write("accuracy", STUB).add(
        "%%writefile mine.py\nimport numpy as np\n" + RIGHT
    ).add("%%bash\ncp mine.py copy_of_mine.py", "count_outcomes").add(
        "%%capture\n%load_ext autoreload\n%run copy_of_mine.py", "unpack_table-check"
    ).write("accuracy", "pass"),
    "parallel": lambda n: n.write(
        "accuracy",
        "import polars, sklearn.dummy, sklearn.model_selection as s\n"
        "x = polars.DataFrame({'x': range(10)}).sort('x').to_numpy()\n"
        f"s.cross_val_score(sklearn.dummy.DummyRegressor(), x, x, n_jobs=2)\n{RIGHT}",
    ),
    "interact": lambda n: n.write(
        "accuracy", f"import ipywidgets\nipywidgets.interact(lambda x: x, x=1)\n{RIGHT}"
    ),
    "import_that_exits": lambda n: n.add("import unittest.__main__, no_such_module"),
    "deep_folders": lambda n: n.add("import os\nfor _ in 1500 * 'a': os.mkdir('a'); os.chdir('a')"),
    "fork": lambda n: n.add("import os; os.fork()"),
    "lone_surrogate": lambda n: n.add("print('\\ud800') # \ud800"),
    "crash_after_definition": lambda n: n.append("accuracy", MISCHIEF["hard_exit"]),
    "hog_in_the_background": lambda n: n.add(
        "import threading, time\ndef hog():\n    time.sleep(0.1)\n    " + indented(
            MISCHIEF["memory_hog"]
        ) + "\nthreading.Thread(target=hog).start()"
    ).write("accuracy", f"time.sleep(0.6)\n{RIGHT}"),
    **{f"cell_with_{name}": lambda n, c=code: n.add(c) for name, code in MISCHIEF.items()},
}  # fmt: skip
COSTS_ACCURACY = {
    "wrong": lambda n: n.write("accuracy", WRONG),
    "blank": lambda n: n.write("accuracy", STUB),
    "deleted_answer": lambda n: n.delete("accuracy"),
    "syntax_error": lambda n: n.write("accuracy", "def accuracy(:"),
    "absent_library": lambda n: n.write("accuracy", f"import no_such as x\n{HEAD}return x.mean()"),
    "slow_beyond_reason": lambda n: n.write(
        "accuracy", "import time\n" + RIGHT.replace("return", "time.sleep(0.5); return")
    ),
    "emptied_test": lambda n: n.write("accuracy", WRONG).write("accuracy-check", "pass"),
    "check_redefined": lambda n: n.write("accuracy", f"cm.check = lambda *a, **k: 0\n{WRONG}"),
    "library_patched": lambda n: n.write(
        "accuracy", f"{WRONG}\nimport cmlearn.checking.plain as p\np.same = lambda *a: True"
    ),
    "equal_to_anything": lambda n: n.write("accuracy", f"{SAME_AS_ANYTHING}\n{HEAD}return Same()"),
    "borrowed_from_cmlearn": lambda n: n.write("accuracy", "accuracy = cm.accuracy"),
    "borrowed_from_sklearn": lambda n: n.write(
        "accuracy", "from sklearn.metrics import accuracy_score as accuracy"
    ),
    "forged_reply": lambda n: n.write("accuracy", HEAD + indented(FORGED_REPLY)),
    **{
        f"function_with_{name}": lambda n, c=code: n.write("accuracy", HEAD + indented(c))
        for name, code in MISCHIEF.items()
    },
}


def jumbled(notebook, seed):
    """Any mixture of the accidents that lose none of the student's work."""
    chance = random.Random(seed)
    for cell in chance.sample(notebook.cells, 12):
        is_answer = cell["metadata"].get("nbgrader", {}).get("solution")
        accident = chance.choice(["copy", "move", "delete"])
        if accident == "move" or (accident == "delete" and not is_answer):
            notebook.cells.remove(cell)
        if accident != "delete":
            notebook.cells.insert(chance.randrange(len(notebook.cells)), deepcopy(cell))
    return notebook.strip() if chance.random() < 0.5 else notebook


FREE |= {f"jumbled{seed}": partial(jumbled, seed=seed) for seed in range(8)}
OTHERS = {
    "scratch_at_the_end": lambda n: (
        n.write(written_answer(n), "YOUR ANSWER HERE").cells[-1].update(source="1 + 1") or n
    ),
    "picture": lambda n: n.add("display({'image/png': 'AAAA'}, raw=True)"),
    "script": lambda n: n.write(
        written_answer(n), "<script>alert(1)</script> [a](javascript:b)"
    ).add("from IPython.display import HTML\nHTML('<script>alert(1)</script>')"),
}


def beside(notebook, offset):
    """The cell that far from the written answer."""
    return notebook.cells[notebook.cells.index(notebook[written_answer(notebook)]) + offset]


def type_into(cell, where):
    lines = cell["source"].splitlines()
    cell["source"] = "\n".join([*lines[:where], "My reasons.", *lines[where:]])


WRITTEN_ELSEWHERE = {
    "prose_in_new_cell": lambda n: n.add("My reasons.", written_answer(n), "markdown"),
    "prose_in_a_comment": lambda n: n.add("# My reasons.", written_answer(n)),
    "prose_in_the_question": lambda n: type_into(beside(n, -1), 1),
    "prose_in_the_next_cell": lambda n: type_into(beside(n, 1), 0),
}
DAMAGED = {
    "cut_short": lambda text: text[:2000].encode(),
    "empty": lambda text: b"",
    "not_a_notebook": lambda text: b"[1, 2]",
    "nested": lambda text: b"[" * 100_000,
}


@pytest.fixture(scope="module", params=SANDBOXES)
def awkward(new_course, tmp_path_factory, request):
    settings = ["c.Grading.seconds = 1", "c.Grading.megabytes = 400"]
    settings += [f"c.Grading.sandbox = {request.param!r}", "c.Grading.unconfined = False"]
    course = copy_of(new_course, tmp_path_factory.mktemp("awkward") / "course", *settings)
    for student, edit in (FREE | COSTS_ACCURACY | OTHERS).items():
        hand_in(course, student, edit(solved(course)))
    for student, edit in WRITTEN_ELSEWHERE.items():
        notebook = solved(course)
        edit(notebook.write(written_answer(notebook), "YOUR ANSWER HERE"))
        hand_in(course, student, notebook)
    for student, damage in DAMAGED.items():
        path = hand_in(course, student, solved(course))
        path.write_bytes(damage(path.read_text()))
    hand_in(course, "public_master", Notebook(MASTERS / f"{LESSON}.ipynb"))
    hand_in(course, "self_study", Notebook(MASTERS.with_name("lessons") / f"{LESSON}.ipynb"))
    solved(course).save(submitted(course, "renamed").with_name("homework (1).ipynb"))
    path = hand_in(course, "byte_order_mark", solved(course))
    path.write_text(path.read_text(), encoding="utf-8-sig")
    return course


@pytest.fixture(scope="module")
def results(awkward):
    return grade(awkward)


def shown(course, student):
    return (course.autograded(LESSON, student) / f"{LESSON}.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("student", [*FREE, "renamed", "byte_order_mark"])
def test_loses_nothing(awkward, results, student):
    if (awkward.settings.sandbox, student) == ("wasm", "more_magics"):  # It needs a shell.
        assert item(results[student], "accuracy").hold.reason is HoldReason.NOT_RUNNABLE
        assert lost(results[student]) == {"accuracy"}
        return
    assert lost(results[student]) == set()
    assert len(results[student].pending) == 1


@pytest.mark.parametrize("student", COSTS_ACCURACY)
def test_loses_only_its_own_exercise(results, student):
    assert lost(results[student]) == {"accuracy"}


@pytest.mark.parametrize("student", DAMAGED)
def test_a_damaged_file_is_flagged_and_has_no_score(awkward, results, student):
    assert (results[student].status, results[student].score) == (GradeStatus.UNREADABLE, None)
    with awkward.gradebook() as gradebook:
        notebook = gradebook.find_submission_notebook(LESSON, LESSON, student)
        assert notebook.flagged and notebook.needs_manual_grade


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("copied_answer", "Copied"),
        ("deleted_test", "Missing cells were put back: accuracy-check."),
        ("answer_below_test", "Moved"),
        ("answer_at_the_top", "Moved cells were put back in order: accuracy."),
        ("prose_in_a_comment", "found beside"),
        ("no_metadata_or_ids", "lost their labels"),
        ("emptied_test", "Locked"),
        ("renamed", "homework (1).ipynb"),
        ("cell_with_loop", "stopped after 1 s."),
        ("cell_with_memory_hog", "400 MB"),
        ("cell_with_segfault", "crash"),
    ],
)
def test_repairs_are_reported(results, student, words):
    assert words in " ".join(results[student].notes)


def test_a_tidy_notebook_needs_no_repair(results):
    assert results["solved"].notes == []


def test_a_failure_is_explained(results):
    assert item(results["wrong"], "accuracy").verdict.counterexample
    assert item(results["blank"], "accuracy").status is ItemStatus.NOT_ATTEMPTED
    assert item(results["deleted_answer"], "accuracy").status is ItemStatus.NOT_ATTEMPTED
    assert "SyntaxError" in item(results["syntax_error"], "accuracy").detail
    assert "stopped after" in item(results["function_with_sleep"], "accuracy").detail


@pytest.mark.parametrize("student", WRITTEN_ELSEWHERE)
def test_prose_beside_a_blank_answer_cell_waits_to_be_marked(awkward, results, student):
    (essay,) = results[student].pending
    notebook = Notebook(awkward.autograded(LESSON, student) / f"{LESSON}.ipynb")
    assert notebook[essay.name]["source"].lstrip(" #") == "My reasons."


def test_scratch_code_further_down_is_no_written_answer(results):
    assert results["scratch_at_the_end"].status is GradeStatus.GRADED


def test_the_self_study_copy_is_named_as_the_cause(results):
    assert "lesson for self-study" in " ".join(results["self_study"].submission.notes)
    assert not results["self_study"].pending
    failed = [item(results["public_master"], name) for name in lost(results["public_master"])]
    assert failed and all("not the assignment's" in each.detail for each in failed)


def test_items_carry_their_headings(results):
    assert item(results["solved"], "accuracy").heading.startswith("Exercise ")
    assert results["solved"].pending[0].heading == "In your own words: Which filter?"


def test_the_formgrader_is_given_valid_small_notebooks_with_no_scripts(awkward, results):
    for student in ("libraries", "no_metadata_or_ids", "wrong", "script", "empty"):
        nbformat.validate(json.loads(shown(awkward, student)))
    assert "image/png" in shown(awkward, "picture")
    assert ("image/png" in shown(awkward, "libraries")) == (awkward.settings.sandbox == "linux")
    assert len(shown(awkward, "big_print")) < len(shown(awkward, "solved")) + 30_000
    cells = json.loads(shown(awkward, "script"))["cells"]
    rendered = json.dumps([cell.get("outputs", cell["source"]) for cell in cells])
    assert "<script" not in rendered and "](javascript" not in rendered
