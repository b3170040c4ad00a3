"""A widget that opens a learner's own file in the threshold explorer."""

from collections.abc import Callable
from html import escape

import ipywidgets

from cmlearn.reporting.labels import Classes, read_classes
from cmlearn.tables import Table, parse_table
from cmlearn.widgets.explorer import SETUP
from cmlearn.widgets.thresholds import threshold_explorer

_TRUTH = ("y_true", "truth", "label", "actual", "target", "class", "outcome", "y")
_SCORE = ("score", "scores", "y_score", "y_prob", "probability", "prob", "proba", "risk", "p")
_INVITATION = (
    "Choose a CSV, TSV or xlsx file with true labels and scores: up to 200 MB, or 10 MB if this "
    "Jupyter was not opened by “cmlearn start”."
)


class FileExplorer(ipywidgets.VBox):
    def __init__(self) -> None:
        self.upload = ipywidgets.FileUpload(
            accept=".csv,.tsv,.txt,.xlsx", description="Open a file"
        )
        self.truth, self.score, self.positive = (
            ipywidgets.Dropdown(description=label, disabled=True)
            for label in ("True labels", "Scores", "Positive class")
        )
        self.message = ipywidgets.HTML()
        self.view = ipywidgets.VBox()
        self._table: Table | None = None
        self._busy = False
        controls = [self.upload, self.truth, self.score, self.positive]
        panel = ipywidgets.Box(controls, _dom_classes=["cm-controls"])
        setup = ipywidgets.HTML(SETUP, _dom_classes=["cm-setup"])
        super().__init__([panel, self.message, self.view, setup], _dom_classes=["cm-widget"])
        self._say(_INVITATION)
        self._on_change(self.upload, self._read, self._offer_classes, self._show)
        self._on_change(self.truth, self._offer_classes, self._show)
        self._on_change(self.score, self._show)
        self._on_change(self.positive, self._show)

    def _on_change(self, control: ipywidgets.ValueWidget, *steps: Callable[[], None]) -> None:
        def respond(_change: object) -> None:
            if self._busy:  # One step is setting up the controls of the next.
                return
            self._busy, self.view.children = True, ()
            try:
                for step in steps:
                    step()
            except ValueError as error:
                self._say(str(error))
            finally:
                self._busy = False

        control.observe(respond, "value")

    def _say(self, text: str) -> None:
        self.message.value = (
            f'<p role="status" class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'
        )

    def _read(self) -> None:
        self._table = None
        for menu in (self.truth, self.score, self.positive):
            _offer(menu, [])
        for file in self.upload.value:
            self._table = table = parse_table(bytes(file.content), file.name, hints=_TRUTH + _SCORE)
            headings = [(name, position) for position, name in enumerate(table.header) if name]
            _offer(self.truth, headings, table.find(*_TRUTH))
            _offer(self.score, headings, table.find(*_SCORE))

    def _offer_classes(self) -> None:
        _offer(self.positive, [])
        if self._table and self.truth.value is not None:
            classes = Classes(self._table.at(self.truth.value))
            _offer(self.positive, [(name, key) for key, name in classes.names.items()], classes.yes)

    def _show(self) -> None:
        table = self._table
        if not table or None in (self.truth.value, self.score.value, self.positive.value):
            self._say("Choose the two columns and the positive class." if table else _INVITATION)
            return
        truth, score = table.at(self.truth.value), table.at(self.score.value)
        (y_true,), label = read_classes([truth], self.positive.value, two_only=True)
        positive = self.positive.label
        negative = next((name for name, _ in self.positive.options if name != positive), "other")
        explorer = threshold_explorer(
            y_true == label,
            score.numbers(),
            score_name=score.name,
            class_names=(negative, positive),
        )
        self.view.children = (explorer,)
        self._say(f"{table.source}: {len(table):,} records.")


def _offer(menu: ipywidgets.Dropdown, options: list, chosen: object = None) -> None:
    menu.options, menu.disabled = options, not options
    menu.value = chosen


def explore_file() -> FileExplorer:
    """Upload a file of predictions, pick its columns, and move the threshold through it."""
    return FileExplorer()
