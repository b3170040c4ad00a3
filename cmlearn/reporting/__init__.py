"""A report on anybody's predictions, in the course's own terms and figures.

`evaluation` checks the input and counts. `estimates` adds intervals and baselines, `findings` says
what they mean, `sections` lays out tables and figures, and `document` holds the finished report.
"""

import re
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from cmlearn.errors import UserError
from cmlearn.metrics import Label, OneClassError
from cmlearn.reporting.document import Report
from cmlearn.reporting.evaluation import Settings, evaluate
from cmlearn.reporting.labels import Spellings, read_classes, read_groups
from cmlearn.tables import SeveralSheetsError, read_table


def report(
    y_true: ArrayLike,
    scores: ArrayLike | None = None,
    y_pred: ArrayLike | None = None,
    *,
    pos_label: Label = None,
    threshold: float | None = None,
    groups: ArrayLike | None = None,
    fp_cost: float | None = None,
    fn_cost: float | None = None,
) -> Report:
    """Evaluate a model from its scores, its predicted labels, or both.

    `threshold` is 0.5 for probabilities. Other scores are cut where about as many records are
    flagged as are positive. A notebook shows the report as a page, and `print` shows it as text.

    >>> result = report([1, 0, 1, 0], [0.9, 0.6, 0.7, 0.1]).to_dict()
    >>> result["roc_auc"], result["tp"], result["fp"]
    (1.0, 2, 1)
    """
    settings = Settings(threshold, fp_cost, fn_cost)
    return Report(evaluate(y_true, scores, y_pred, pos_label, groups, settings))


class PredictionsFile(NamedTuple):
    """A file, the headings of its columns, and how to read its labels."""

    path: Path
    truth: str
    score: str | None = None
    pred: str | None = None
    group: str | None = None
    sheet: str | None = None
    positive: str | None = None
    spellings: Spellings = None


def report_on_file(file: PredictionsFile, settings: Settings) -> Report:
    headings = file.truth, file.score, file.pred, file.group
    try:
        if file.score is None and file.pred is None:
            table = read_table(file.path, hints=[file.truth], sheet=file.sheet)
            raise table.lacking("column chosen for the model's output: add --score or --pred")
        table = read_table(file.path, only=list(filter(None, headings)), sheet=file.sheet)
    except SeveralSheetsError as error:
        raise UserError(f"{error.problem} Choose one with --sheet.") from None
    truth, score, pred, group = (None if name is None else table.column(name) for name in headings)
    notes = [f"Read from {table.source}."] * bool(table.sheet) + table.notes
    (y_true, *y_pred), pos_label = read_classes(
        [column for column in (truth, pred) if column],
        file.positive,
        two_only=bool(score),
        spellings=file.spellings,
        notes=notes,
    )
    scores = score.numbers() if score else None
    groups = read_groups(group, file.spellings, notes) if group else None
    if score:
        settings = settings._replace(place_of_score=score.place)
    try:
        evaluation = evaluate(
            y_true, scores, y_pred[0] if pred else None, pos_label, groups, settings
        )
    except OneClassError:
        raise UserError(
            f"{table.source}, column {file.truth!r} holds only one class. Scores can be judged "
            "only on records of both."
        ) from None
    except ValueError as error:
        # The library speaks of its own arguments, and a command has no labels= to offer.
        message = re.sub(r"(?<=\.) [^.]*labels=[^.]*\.", "", str(error))
        columns = {"y_true": f"column {file.truth!r}", "y_pred": f"column {file.pred!r}"}
        raise UserError(re.sub(r"y_true|y_pred", lambda name: columns[name[0]], message)) from None
    return Report(evaluation, file.path.name, notes)
