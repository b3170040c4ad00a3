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
    from cmlearn.reporting.document import Report
    from cmlearn.reporting.evaluation import evaluate, read_costs
    from cmlearn.reporting.labels import Classes
    from cmlearn.tables import SeveralSheetsError, read_table

    headings = options.truth, options.score, options.pred, options.group
    try:
        if options.score is None and options.pred is None:
            table = read_table(options.file, hints=[options.truth], sheet=options.sheet)
            raise table.lacking("column chosen for the model's output: add --score or --pred")
        table = read_table(options.file, only=list(filter(None, headings)), sheet=options.sheet)
    except SeveralSheetsError as error:
        raise UserError(f"{error.problem} Choose one with --sheet.") from None
    truth, score, pred, group = (None if name is None else table.column(name) for name in headings)
    classes = Classes(*filter(None, [truth, pred]), spellings=options.spellings)
    (y_true, *y_pred), pos_label = classes.labels(options.positive, two_only=bool(score))
    groups = Classes(group, spellings=options.spellings) if group else None
    scores, group_names = score.numbers() if score else None, groups.groups() if groups else None
    try:
        evaluation = evaluate(
            y_true,
            scores,
            y_pred[0] if pred else None,
            pos_label,
            group_names,
            options.threshold,
            read_costs(options.fp_cost, options.fn_cost),
            score.place if score else str,
        )
    except ValueError as error:
        # The library speaks of its own arguments, and a command has no labels= to offer.
        message = re.sub(r"(?<=\.) [^.]*labels=[^.]*\.", "", str(error))
        columns = {"y_true": f"column {options.truth!r}", "y_pred": f"column {options.pred!r}"}
        raise UserError(re.sub(r"y_true|y_pred", lambda name: columns[name[0]], message)) from None
    notes = [f"Read from {table.source}."] if table.sheet else []
    notes += table.notes + classes.notes + (groups.notes if groups else [])
    return Report(evaluation, options.file.name, notes)
