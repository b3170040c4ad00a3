"""`cmlearn report`: evaluate the predictions in a file."""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cmlearn.errors import UserError

if TYPE_CHECKING:
    from cmlearn.reporting.document import Report


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "report",
        help="evaluate your own model's predictions",
        description="Print the matrix and metrics with intervals and baselines, say what they "
        "mean, and write a page with the course's figures.",
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, TSV, Excel, Parquet or JSON Lines file")
    add("--sheet", metavar="NAME", help="the sheet to read, if a workbook has several")
    add("--truth", required=True, metavar="COL", help="the column of true labels")
    add("--score", metavar="COL", help="the column of scores; higher means positive")
    add("--scores", nargs="+", default=[], metavar="COL", help="a column of probabilities a class")
    add("--compare", metavar="COL", help="a second model's column, like --score or else --pred")
    add("--pred", metavar="COL", help="the column of predicted labels")
    add("--positive", metavar="LABEL", help="the positive class, unless it is 1, yes or true")
    add("--spellings", choices=("keep", "merge"), help="whether CO and Co are two classes or one")
    add("--threshold", type=float, metavar="T", help="flag scores of T or more (usually 0.5)")
    add("--group", metavar="COL", help="compare selection and error rates between groups")
    add("--fp-cost", type=float, metavar="COST", help="the cost of a false alarm")
    add("--fn-cost", type=float, metavar="COST", help="the cost of a miss")
    add("--html", type=Path, metavar="PAGE", help="the page to write (default: NAME-report.html)")
    add("--json", action="store_true", help="print one JSON object in place of the text")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    unpacked = Path(re.sub(r"\.(gz|bz2|xz)$", "", options.file.name))
    page = options.html or Path(f"{unpacked.stem}-report.html")
    if page.exists() and page.samefile(options.file):
        raise UserError(f"{page} holds the predictions. Give the page another name.")
    report = _report(options)
    text = json.dumps(report.to_dict(), indent=2, allow_nan=False) if options.json else None
    print(text or f"{report}\n")
    report.save(page)
    print(f"Wrote {page}", file=sys.stderr if options.json else sys.stdout)


def _report(options: argparse.Namespace) -> "Report":
    import numpy as np

    from cmlearn.reporting.comparison import compare_labels, compare_scores
    from cmlearn.reporting.document import Report
    from cmlearn.reporting.evaluation import evaluate, read_costs
    from cmlearn.reporting.labels import Classes
    from cmlearn.tables import SeveralSheetsError, read_table

    if options.scores and (options.score or len(options.scores) < 2):
        raise UserError("Give one column with --score, or a column for each class with --scores.")
    headings = options.truth, options.score, options.pred, options.group, options.compare
    has_scores, many = bool(options.score or options.scores), len(options.scores) > 2
    try:
        if not has_scores and options.pred is None:
            table = read_table(options.file, hints=[options.truth], sheet=options.sheet)
            raise table.lacking("column chosen for the model's output: add --score or --pred")
        table = read_table(
            options.file, only=[*filter(None, headings), *options.scores], sheet=options.sheet
        )
    except SeveralSheetsError as error:
        raise UserError(f"{error.problem} Choose one with --sheet.") from None
    truth, score, pred, group, rival = (
        None if name is None else table.column(name) for name in headings
    )
    classes = Classes(
        *filter(None, [truth, pred, None if has_scores else rival]), spellings=options.spellings
    )
    (y_true, *y_pred), pos_label = classes.labels(
        options.positive, two_only=has_scores and not many, many=many
    )
    groups = Classes(group, spellings=options.spellings) if group else None
    scores, group_names = score.numbers() if score else None, groups.groups() if groups else None
    labels, comparison, place = None, None, score.place if score else str
    if options.scores:
        columns = list(map(table.column, options.scores))
        scores = np.column_stack([column.numbers() for column in columns])
        labels, place = classes.of_headings([column.name for column in columns]), columns[0].place
    try:
        evaluation = evaluate(
            y_true,
            scores,
            y_pred[0] if pred else None,
            pos_label,
            group_names,
            options.threshold,
            read_costs(options.fp_cost, options.fn_cost),
            place,
            labels,
        )
        if rival and has_scores:
            names = f"“{options.score or options.scores[-1]}”", f"“{rival.name}”"
            comparison = compare_scores(evaluation, rival.numbers(), names, rival.place)
        elif rival:
            comparison = compare_labels(
                y_true, *y_pred, names=(f"“{options.pred}”", f"“{rival.name}”")
            )
    except ValueError as error:
        # The library speaks of its own arguments, and a command has no labels= to offer.
        message = re.sub(r"(?<=\.) [^.]*labels=[^.]*\.", "", str(error))
        message = re.sub(
            r"position (\d+)", lambda n: f"row {table.row_numbers[int(n[1])]}", message
        )
        called = {"y_true": f"column {options.truth!r}", "y_pred": f"column {options.pred!r}"}
        raise UserError(re.sub(r"y_true|y_pred", lambda name: called[name[0]], message)) from None
    notes = [f"Read from {table.source}."] if table.sheet else []
    notes += table.notes + classes.notes + (groups.notes if groups else [])
    return Report(evaluation, options.file.name, notes, table.row_numbers, comparison)
