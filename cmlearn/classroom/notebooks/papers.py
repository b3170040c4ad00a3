"""Draw the versions of a composed assignment's questions, and keep the keys to them.

A source declares its paper with `cm.draft_paper`. In the release, that cell holds the words of
every version instead. The seeds that drew them, and an exam's answers, never leave the course.
"""

import ast
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from cmlearn.checking.exercise import Exercise
from cmlearn.checking.functions import Implement
from cmlearn.checking.plain import to_plain
from cmlearn.checking.portable import from_data, renamed, to_data, with_name
from cmlearn.checking.problems import Problem
from cmlearn.checking.values import Calculate, Choose
from cmlearn.classroom.course import Course, digest
from cmlearn.classroom.notebooks import bank
from cmlearn.classroom.notebooks.syntax import parse
from cmlearn.errors import UserError
from cmlearn.files import write_whole
from cmlearn.tutor.paper import Paper, Variant, pack, tidy_id

POINTS = "{points}"  # In a source's Markdown, it stands for those of the next graded cell.
EDITION = re.compile(r'cm\.open_paper\(\s*student_id,\s*"(\w+)"')
MOST_VERSIONS = 1_000

Key = dict[str, Any]  # One version of one question: its words, its answer and how to judge one.
_KINDS = {Calculate: "number", Choose: "choice", Implement: "function", Exercise: "other"}
_CODE = re.compile(r"```python\n(.*?)\n```", re.DOTALL)


class Plan(NamedTuple):
    """The arguments of `cm.draft_paper`."""

    questions: dict[str, str]  # The name of each answer, and that of its exercise or family.
    exam: bool = False
    versions: int = 100


def plan_in(source: str) -> Plan | None:
    for statement in parse(source) if "cm.draft_paper" in source else ():
        match statement:
            case ast.Assign(value=ast.Call(ast.Attribute(attr="draft_paper"), _, keywords)):
                try:
                    plan = Plan(**{str(k.arg): ast.literal_eval(k.value) for k in keywords})
                    if 0 < plan.versions <= MOST_VERSIONS and len(parse(source)) == 1:
                        return plan._replace(questions=dict(plan.questions))
                except (ValueError, TypeError):
                    pass
    if "draft_paper(" in source:
        raise UserError(
            "The paper's cell must hold only `paper = cm.draft_paper(student_id, exam=..., "
            f"versions=..., questions={{...}})`, with plain values "
            f"and 1 to {MOST_VERSIONS:,} versions."
        )
    return None


def deal(course: Course, assignment: str, notebook: NotebookNode) -> None:
    """Turn a source's paper, if it has one, into the students'."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not (plans := [(cell, plan) for cell in code if (plan := plan_in(cell.source))]):
        return
    for cell, plan in plans:
        asked = {name for each in code for name in questions_in(each.source, "check")}
        shown = {name for each in code for name in questions_in(each.source, "show")}
        if odd := sorted((asked | shown) - (asked & shown & plan.questions.keys())):
            raise UserError(
                f"{odd[0]} needs a line in the paper's questions, a cell with "
                f'paper.show("{odd[0]}") and a test with paper.check. Give it all three, or none.'
            )
        plan = plan._replace(questions={n: e for n, e in plan.questions.items() if n in asked})
        keys = _keys(course, assignment, plan)
        packed = pack(_handout(course, assignment, plan, keys))
        edition = digest(packed)[:12]
        write_whole(_folder(course, assignment) / f"{edition}.json", json.dumps(keys).encode())
        # Colab hides a cell that has a title, and JupyterLab shows only its first line.
        cell.source = (
            f'# @title Open your paper\npaper = cm.open_paper(student_id, "{edition}", "{packed}")'
        )
        notebook.metadata.setdefault("cmlearn", {})["exam"] = bool(plan.exam)
        cell.metadata.update(cellView="form", jupyter={"source_hidden": True})
    worth = ""
    for cell in reversed(notebook.cells):
        if (points := cell.metadata.get("nbgrader", {}).get("points")) is not None:
            worth = f"{points:g} point{'s' * (points != 1)}"
        elif cell.cell_type == "markdown":
            cell.source = cell.source.replace(POINTS, worth)


def questions_in(source: str, action: str) -> list[str]:
    """The names in a cell's calls of `paper.show`, or of another method."""
    return re.findall(rf"""^(?:\w+ = )?paper\.{action}\(\s*["'](\w+)["']""", source, re.MULTILINE)


def _folder(course: Course, assignment: str) -> Path:
    return course.earlier_releases(assignment) / "papers"


def _keys(course: Course, assignment: str, plan: Plan) -> dict[str, list[Key]]:
    keys = {}
    for name, called in plan.questions.items():
        entry = bank.find(called, course.root)
        if plan.exam:
            refuse_if_public(entry, course.root)
        # An edit elsewhere in the assignment leaves each student's version of this one as it was.
        form, *seeds = (
            course.seed_for("paper", assignment, name, called, plan.exam, number)
            for number in range(plan.versions + 1)
        )
        try:
            keys[name] = _versions(entry, name, form, tuple(seeds), plan.exam)
        except Exception as error:
            raise UserError(f"{called} cannot be set: {error}.") from error
    return keys


def refuse_if_public(entry: bank.Entry, root: Path) -> None:
    if entry.is_public:
        others = bank.bank(root).values()
        instead = [
            each.name for each in others if each.lesson == entry.lesson and not each.is_public
        ]
        raise UserError(
            f"{entry.name} cannot be in an exam, because cmlearn holds its answer. Set a family or "
            f"an exercise of your own. Its lesson's families are: {', '.join(instead) or 'none'}."
        )


@lru_cache(maxsize=64)  # A release is made twice: once to prove it.
def _versions(
    entry: bank.Entry, name: str, form: int, seeds: tuple[int, ...], exam: bool
) -> list[Key]:
    """Each is proved here: its own answer must pass, as the grader will judge it."""
    keys, proved, starters = [], set(), []
    for seed in seeds:
        problem = entry.problem(seed, form)
        exercise = renamed(problem.exercise, name)
        starters.append(getattr(exercise, "starter", ""))
        if exam and starters[-1] != starters[0]:
            continue  # Each version of a faulty function would show how to mend the others.
        judge = json.loads(json.dumps(to_data(exercise)))
        if not exercise.prompt.strip():
            raise ValueError("it has no prompt")
        if (task := starters[-1] or exercise.prompt) not in proved:
            proved.add(task)
            if not (from_data(judge) if judge else exercise).check(problem.answer).passed:
                raise ValueError("its own answer fails its check")
        keys.append(
            {
                "prompt": exercise.prompt,
                "kind": next(word for kind, word in _KINDS.items() if isinstance(exercise, kind)),
                "letters": list(getattr(exercise, "options", ())),
                "judge": judge,
                "family": entry.name,
                "seeds": [seed, form],
                "right": _as_python(problem, name),
                "solution": problem.solution,
            }
        )
    return keys if len({key["prompt"] for key in keys}) > 1 else keys[:1]


def _as_python(problem: Problem, name: str) -> str:
    """Its right answer, or nothing for a function whose source is not in the worked solution."""
    if not isinstance(problem.exercise, Implement):
        return repr(to_plain(problem.answer))
    return with_name(name, problem.exercise, "".join(_CODE.findall(problem.solution)[-1:]))


def as_answer(name: str, key: Key) -> str:
    """The code that answers it."""
    return key["right"] if key["kind"] == "function" else f"{name} = {key['right']}"


def _handout(
    course: Course, assignment: str, plan: Plan, keys: dict[str, list[Key]]
) -> dict[str, Any]:
    """All that students are given. Homework also has what it takes to check an answer."""

    def public(key: Key) -> Key:
        checking = () if plan.exam else ("judge",) if key["judge"] else ("family", "seeds")
        return {field: key[field] for field in ("prompt", "kind", "letters", *checking)}

    declared = {
        name: bank.find(each, course.root).declared for name, each in plan.questions.items()
    }
    return {
        "assignment": assignment,
        "exam": plan.exam,
        "hints": {} if plan.exam else {n: getattr(d, "hints", ()) for n, d in declared.items()},
        "questions": {name: list(map(public, versions)) for name, versions in keys.items()},
    }


class Keys:
    """Those of every release of an assignment. `current` is the edition of the latest."""

    def __init__(self, course: Course, assignment: str, current: str) -> None:
        self.current, self._root = current, course.root
        self.files = {
            path.stem: path for path in sorted(_folder(course, assignment).glob("*.json"))
        }
        self._edition = lru_cache(maxsize=None)(self._read)
        self._redrawn = lru_cache(maxsize=None)(self._redraw)

    def _read(self, edition: str) -> dict[str, list[Key]]:
        return json.loads(self.files[edition].read_bytes()) if edition in self.files else {}

    def versions(self, edition: str, name: str) -> list[Key]:
        return self._edition(edition).get(name, [])

    def key(self, variant: Variant, name: str) -> Key | None:
        """If the latest release has the same words, its key counts: it may be a correction."""
        if not (versions := self.versions(variant.edition, name)):
            return None
        key = variant.pick(name, versions)
        latest = self.versions(self.current, name)
        return next((each for each in latest if each["prompt"] == key["prompt"]), key)

    def exercise(self, name: str, key: Key) -> Exercise | None:
        """None if it has to be drawn again, and its family no longer draws it."""
        if key["judge"]:
            return from_data(key["judge"])
        redrawn = self._redrawn(name, key["family"], *key["seeds"])
        return redrawn if redrawn and redrawn.prompt == key["prompt"] else None

    def _redraw(self, name: str, family: str, seed: int, form: int) -> Exercise | None:
        entry = bank.bank(self._root).get(family)
        return renamed(entry.problem(seed, form).exercise, name) if entry else None


class Draft(Paper):
    """The paper in a source, where the instructor can see any student's questions and answers."""

    def answer(self, name: str) -> object:
        key = self._questions[name]
        entry = bank.find(key["family"], Course.around(Path()).root)
        return entry.problem(*key["seeds"]).answer


def draft_paper(student_id: object, **options: Any) -> Draft:
    """A composed assignment's source calls this, from its own folder in the course."""
    course, assignment = Course.around(Path()), Path.cwd().name
    keys = _keys(course, assignment, Plan(**options))
    contents = _handout(course, assignment, Plan(**options), keys) | {"questions": keys}
    return Draft(Variant(tidy_id(student_id), "draft"), contents)
