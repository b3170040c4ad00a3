"""Let an instructor add and remove cells after grading has begun."""

import json
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, MissingEntry, Notebook
from nbgrader.preprocessors import SaveCells
from sqlalchemy import select

from cmlearn.classroom.course import log
from cmlearn.classroom.gradebook.rows import add_missing_rows

REMOVED_MARKS = Path("removed_marks.jsonl")  # nbgrader works from the course's folder.


class SaveChangedCells(SaveCells):
    """nbgrader's step refuses once there are submissions, so first make the cells agree."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        try:
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
        except MissingEntry:
            notebook = None
        if notebook and notebook.num_submissions:
            for kind in ("grade", "solution", "task", "source"):
                self._match(notebook, kind)
            add_missing_rows(self.gradebook, notebook)
            self.gradebook.db.commit()
        super()._create_notebook(nb)

    def _match(self, notebook: Notebook, kind: str) -> None:
        old = {cell.name: cell for cell in getattr(notebook, f"{kind}_cells")}
        new = getattr(self, f"new_{kind}_cells")
        for name in old.keys() - new.keys():
            self._remove(old[name])
        add = getattr(self.gradebook, f"add_{kind}_cell")
        for name in new.keys() - old.keys():
            add(name, self.notebook_id, self.assignment_id, **new[name])

    def _remove(self, cell: Any) -> None:
        db = self.gradebook.db
        grades = db.scalars(select(Grade).where(Grade.cell_id == cell.id)).all()
        comments = db.scalars(select(Comment).where(Comment.cell_id == cell.id)).all()
        by_hand = [each for each in grades if each.manual_score is not None or each.extra_credit]
        if by_hand := by_hand + [each for each in comments if each.manual_comment]:
            with REMOVED_MARKS.open("a", encoding="utf-8") as kept:
                kept.writelines(f"{json.dumps(each.to_dict())}\n" for each in by_hand)
            log.warning("Your marks and comments on %s are kept in %s.", cell.name, REMOVED_MARKS)
        for row in (*grades, *comments, cell):
            db.delete(row)
        db.commit()
