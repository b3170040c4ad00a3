"""Made-up students who sit a composed assignment, in this process, as a kernel would run it."""

import json
import tempfile
import zlib
from base64 import b64decode
from contextlib import chdir, redirect_stdout
from io import StringIO
from unittest.mock import patch

from cmlearn import tutor
from cmlearn.checking.verdict import CheckFailed
from cmlearn.classroom.notebooks.papers import EDITION, Keys, as_answer
from tests.classroom.handing_in import Notebook, name_of


class Sitter(Notebook):
    def __init__(self, course, assignment, student_id):
        super().__init__(course.release(assignment) / f"{assignment}.ipynb")
        self.course, self.assignment = course, assignment
        self._keys = Keys(course, assignment, EDITION.search(self["paper"]["source"])[1])
        self.folder = tempfile.mkdtemp(dir=course.root.parent)
        self.type_id(student_id).run()

    def type_id(self, student_id):
        return self.write("student_id", f"student_id = {student_id!r}")

    def run(self):
        """Run All. What a cell prints is saved as its output."""
        self.names = {}
        code = [cell for cell in self.cells if cell["cell_type"] == "code"]
        no_shell = patch.object(tutor, "running_shell", lambda: None)
        with chdir(self.folder), no_shell, patch.object(tutor, "_self_study", True):
            for number, cell in enumerate(code, start=1):
                with redirect_stdout(StringIO()) as printed:
                    try:
                        exec(cell["source"], self.names)
                    except (CheckFailed, NameError) as failure:
                        print(failure)
                shown = {"output_type": "stream", "name": "stdout", "text": printed.getvalue()}
                cell |= {"execution_count": number, "outputs": [shown]}
        return self

    def shown(self, name):
        return self[name]["outputs"][0]["text"]

    def clear(self):
        for cell in self.cells:
            cell |= {"execution_count": None, "outputs": []} if "outputs" in cell else {}
        return self

    @property
    def questions(self):
        names = filter(None, map(name_of, self.cells))
        return [name.removesuffix("-question") for name in names if name.endswith("-question")]

    def key(self, name):
        """Found by the words on the screen, and so without the grader's way of telling variants."""
        keys = self._keys.versions(self._keys.current, name)
        return next(key for key in keys if key["prompt"] in self.shown(f"{name}-question"))

    def solve(self, *names):
        for name in names or self.questions:
            self.write(name, as_answer(name, self.key(name)))
        return self.run()

    def hand_in(self, student):
        folder = self.course.submitted(self.assignment, student)
        return self.save(folder / f"{self.assignment}.ipynb")

    def contents(self):
        """All that the paper's cell holds."""
        return json.loads(zlib.decompress(b64decode(self["paper"]["source"].split('"')[-2])))
