"""`cmlearn report`: evaluate the predictions in a file."""

import argparse
import json
import re
import sys
from pathlib import Path

from cmlearn.errors import UserError


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "report",
        help="evaluate your own model's predictions",
        description="Print the matrix and metrics with intervals and baselines, say what they "
        "mean, and write a page with the course's figures.",
    )
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="a table with a row for each record: CSV, TSV, xlsx, Parquet or JSON Lines",
    )
    add("--sheet", metavar="NAME", help="the sheet to read, if a workbook has several")
    add("--truth", required=True, metavar="COL", help="the column of true labels")
    add("--score", metavar="COL", help="the column of scores; higher means positive")
    add("--pred", metavar="COL", help="the column of predicted labels")
    add("--positive", metavar="LABEL", help="the positive class, unless it is 1, yes or true")
    add(
        "--spellings",
        choices=("keep", "merge"),
        help="whether labels such as CO and Co are different classes, or one",
    )
    add(
        "--threshold",
        type=float,
        metavar="T",
        help="flag scores of T or more (default: 0.5 for probabilities)",
    )
    add(
        "--group",
        metavar="COL",
        help="compare selection and error rates between this column's groups",
    )
    add("--fp-cost", type=float, metavar="COST", help="the cost of a false alarm")
    add("--fn-cost", type=float, metavar="COST", help="the cost of a miss")
    add(
        "--html",
        type=Path,
        metavar="PAGE",
        help="where to write the page (default: NAME-report.html, here)",
    )
    add("--json", action="store_true", help="print one JSON object in place of the text")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from cmlearn.reporting import PredictionsFile, Settings, report_on_file

    unpacked = Path(re.sub(r"\.(gz|bz2|xz)$", "", options.file.name))
    page = options.html or Path(f"{unpacked.stem}-report.html")
    if page.exists() and page.samefile(options.file):
        raise UserError(f"{page} holds the predictions. Give the page another name.")
    file = PredictionsFile(
        options.file, *(getattr(options, f) for f in PredictionsFile._fields[1:])
    )
    settings = Settings(options.threshold, options.fp_cost, options.fn_cost)
    report = report_on_file(file, settings)
    print(
        json.dumps(report.to_dict(), indent=2, allow_nan=False) if options.json else f"{report}\n"
    )
    report.save(page)
    print(f"Wrote {page}", file=sys.stderr if options.json else sys.stdout)
