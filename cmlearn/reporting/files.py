"""A report on the columns of a predictions file."""

from pathlib import Path
from typing import NamedTuple

from cmlearn.errors import UserError
from cmlearn.metrics import OneClassError
from cmlearn.reporting.document import Report
from cmlearn.reporting.evaluation import Settings, evaluate
from cmlearn.reporting.labels import read_classes, read_groups
from cmlearn.tables import read_table


class Columns(NamedTuple):
    truth: str
    score: str | None = None
    pred: str | None = None
    group: str | None = None


def report_on_file(
    path: Path, columns: Columns, positive: str | None, settings: Settings
) -> Report:
    if columns.score is None and columns.pred is None:
        table = read_table(path, hints=[columns.truth])
        raise table.lacking("column chosen for the model's output: add --score or --pred")
    table = read_table(path, only=[name for name in columns if name is not None])
    truth, score, pred, group = (None if name is None else table.column(name) for name in columns)
    labelled = [column for column in (truth, pred) if column]
    (y_true, *y_pred), pos_label = read_classes(labelled, positive, two_only=bool(score))
    scores = score.numbers() if score else None
    groups = read_groups(group) if group else None
    try:
        evaluation = evaluate(
            y_true, scores, y_pred[0] if pred else None, pos_label, groups, settings
        )
    except OneClassError:
        raise UserError(
            f"{path.name}, column {columns.truth!r} holds only one class. Scores can be judged "
            "only on records of both."
        ) from None
    except ValueError as error:
        raise UserError(str(error)) from None
    return Report(evaluation, title=path.name)
