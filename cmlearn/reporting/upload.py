"""A widget that opens a learner's own file in the threshold explorer."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from cmlearn.drawing.canvas import Figure
from cmlearn.drawing.words import plural
from cmlearn.errors import UserError
from cmlearn.figures.sweep import Sweep
from cmlearn.reporting.labels import Classes, Spellings, SpellingsError
from cmlearn.tables import Column, SeveralSheetsError, Table, parse_table
from cmlearn.tables.table import is_number
from cmlearn.widgets.controls import Choice, Control, Gesture, Slider, threshold_slider
from cmlearn.widgets.explorer import Explorer, Scene
from cmlearn.widgets.grips import threshold_scene

Result = TypeVar("Result")

MOST_MEGABYTES = 200
_TRUTH = ("y_true", "truth", "label", "actual", "target", "class", "outcome", "y")
_SCORE = ("score", "scores", "y_score", "y_prob", "probability", "prob", "proba", "risk", "p")
_INVITATION = f"Open a CSV file or workbook of true labels and scores, up to {MOST_MEGABYTES} MB."


class FilePicker(Control):
    """A file arrives in pieces. Once it is whole, the value is its name and its bytes."""

    def __init__(self) -> None:
        self.label, self.value = "Open a file", None
        self._received = bytearray()

    def state(self) -> dict[str, Any]:
        return {"kind": "file"}

    def read(self, gesture: Gesture) -> tuple[str, bytes] | None:
        name, size = gesture["name"], gesture["size"]
        if size > MOST_MEGABYTES * 10**6:
            raise ValueError(
                f"{name} is over the limit of {MOST_MEGABYTES} MB. Load its two columns in Python, "
                "and call cm.widgets.threshold_explorer(y_true, scores)."
            )
        self._received[gesture["offset"] :] = b"".join(gesture["buffers"])
        if len(self._received) < size:
            return None
        content, self._received = bytes(self._received), bytearray()
        return name, content


class FileExplorer(Explorer):
    """Each control appears once those before it are settled, and is kept until they change."""

    wake_up = "Run the cell to open a file."

    def __init__(self) -> None:
        self._picker = FilePicker()
        self._kept: dict[Callable, tuple[tuple, Any]] = {}
        super().__init__(self._draw, file=self._picker)

    def _once(self, step: Callable[..., Result], *arguments: object) -> Result:
        """A step is taken again only when its arguments change."""
        if step not in self._kept or self._kept[step][0] != arguments:
            self._kept[step] = arguments, step(*arguments)
        return self._kept[step][1]

    def _draw(self, **_: object) -> Figure | Scene:
        """The controls that depend on the file are read as they are made."""
        self.controls = {"file": self._picker}
        try:
            shown = self._draw_file() if self._picker.value else _INVITATION
        except ValueError as error:
            shown = str(error)
        return Figure("", "", shown) if isinstance(shown, str) else shown

    def _draw_file(self) -> Scene | str:
        """The picture, or what to choose next."""
        table = self._once(_table_or_sheets, *self._picker.value)
        if isinstance(table, Choice):
            self.controls["sheet"] = table
            if table.value is None:
                return "Several sheets could hold the records. Choose one."
            table = self._once(_table, *self._picker.value, table.value)
        truth, score = self._once(_column_choices, table)
        self.controls |= {"truth": truth, "score": score}
        found = " ".join([f"{table.source}: {plural(len(table), 'record')}.", *table.notes])
        spellings = None
        if truth.value is not None:
            if doubt := self._once(_doubt_of_spellings, table, truth.value):
                problem, self.controls["spellings"] = doubt
                if not (spellings := doubt[1].value):
                    return f"{problem} Say which."
            positive = self._once(_class_choice, table, truth.value, spellings)
            self.controls["positive"] = positive
        for control in self.controls.values():
            if control.value is None:
                return f"{found} Choose the {control.label.lower()}."
        if truth.value == score.value:
            return f"{found} Choose different columns for the true labels and the scores."
        choices = truth.value, score.value, positive.value, spellings
        sweep, slider, notes = self._once(_sweep, table, *choices)
        self.controls["threshold"] = slider
        names = dict(zip(positive.values, positive.names, strict=True))
        positive_name = names.pop(positive.value)
        figure, regions = threshold_scene(
            sweep, slider.value, (", ".join(names.values()), positive_name)
        )
        return Scene(replace(figure, caption=" ".join([found, *notes, figure.caption])), regions)


def _table(name: str, content: bytes, sheet: str | None = None) -> Table:
    return parse_table(content, name, hints=_TRUTH + _SCORE, sheet=sheet)


def _table_or_sheets(name: str, content: bytes) -> Table | Choice:
    try:
        return _table(name, content)
    except SeveralSheetsError as doubt:
        return _choice("Sheet", {sheet: sheet for sheet in doubt.sheets}, None)


def _column_choices(table: Table) -> tuple[Choice, Choice]:
    """A column is chosen beforehand if its heading names its part, or no other could play it."""
    uses = Counter(table.header)
    columns = {
        heading if heading and uses[heading] == 1 else f"{heading} (column {at + 1})".strip(): at
        for at, heading in enumerate(table.header)
    }
    truth, score = table.find(*_TRUTH), table.find(*_SCORE)
    if truth is None:
        truth = _only_other(table, score, _is_binary)
    if score is None and truth is not None:
        # Any number will do, so that one bad score cannot hand the part to the IDs.
        score = _only_other(table, truth, lambda column: any(map(is_number, column.cells[:1000])))
    return _choice("True labels", columns, truth), _choice("Scores", columns, score)


def _doubt_of_spellings(table: Table, truth: int) -> tuple[str, Choice] | None:
    try:
        Classes(table.at(truth)).labels(None, two_only=True)
    except SpellingsError as doubt:
        options = {"One class": "merge", "Separate classes": "keep"}
        return doubt.problem, _choice("Spellings", options, None)
    except UserError:
        pass  # Any other is told once the choices are made.
    return None


def _class_choice(table: Table, truth: int, spellings: Spellings) -> Choice:
    classes = Classes(table.at(truth), spellings=spellings)
    options = {name or "(blank)": key for key, name in classes.names.items()}
    return _choice("Positive class", options, classes.yes)


def _sweep(
    table: Table, truth: int, score: int, positive: str, spellings: Spellings
) -> tuple[Sweep, Slider, list[str]]:
    classes = Classes(table.at(truth), spellings=spellings)
    (y_true,), label = classes.labels(positive, two_only=True)
    sweep = Sweep(y_true == label, table.at(score).numbers(), score_name=table.header[score])
    return sweep, threshold_slider(sweep), classes.notes


def _is_binary(column: Column) -> bool:
    with suppress(ValueError):
        return len(Classes(column).names) == 2
    return False


def _only_other(table: Table, taken: int | None, fits: Callable[[Column], bool]) -> int | None:
    positions = [at for at in table.cells if at != taken and fits(table.at(at))]
    return positions[0] if len(positions) == 1 else None


def _choice(label: str, options: dict[str, Any], chosen: object) -> Choice:
    choice = Choice(label, options)
    choice.value = chosen
    return choice


def explore_file() -> FileExplorer:
    """Open a file of predictions, pick its columns, and move the threshold through it."""
    return FileExplorer()
