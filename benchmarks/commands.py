"""Time the commands from launch to exit: python benchmarks/commands.py"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import polars as pl

RUNS = 3
CMLEARN = [sys.executable, "-m", "cmlearn"]
SCORES = ["--truth", "truth", "--score", "score"]
EVERYTHING = [*SCORES, "--group", "group", "--fp-cost", "1", "--fn-cost", "9"]
TEN_COLUMNS = [f"p{digit}" for digit in range(10)]
PEER = """
import sys, pandas
from sklearn import metrics
table = pandas.read_csv(sys.argv[1])
print(metrics.classification_report(table.truth, table.score >= 0.5))
print(metrics.roc_auc_score(table.truth, table.score))
print(metrics.average_precision_score(table.truth, table.score))
"""


def made_up_predictions(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    score, digit = rng.beta(0.5, 4, rows), rng.integers(10, size=rows)
    return pd.DataFrame(
        {
            "truth": (rng.random(rows) < score).astype(int),
            "score": score,
            "group": rng.choice(["north", "south", "east"], rows),
            "digit": digit,
            "guess": np.where(rng.random(rows) < 0.9, digit, rng.integers(10, size=rows)),
        }
    )


def cases(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """What is timed, and its command."""
    big = made_up_predictions(1_000_000)
    big.to_csv(folder / "big.csv", index=False)
    big.to_csv(folder / "commas.csv", index=False, sep=";", decimal=",")
    table = np.random.default_rng(0).dirichlet(np.ones(10), len(big))
    pl.DataFrame(table, TEN_COLUMNS).with_columns(digit=big.digit.to_numpy()).write_csv(
        folder / "table.csv"
    )
    big[:100].to_csv(folder / "small.csv", index=False)
    big[:20_000].to_excel(folder / "sheet.xlsx", index=False)
    report, classes = [*CMLEARN, "report"], ["--truth", "digit", "--pred", "guess"]
    yield "`cmlearn --help`", [*CMLEARN, "--help"]
    yield "`cmlearn start --no-launch`", [*CMLEARN, "start", "lessons", "--no-launch"]
    yield "`cmlearn report`, 100 rows", [*report, "small.csv", *SCORES]
    yield "`cmlearn report`, 20,000 rows of xlsx", [*report, "sheet.xlsx", *SCORES]
    yield "`cmlearn report`, a million rows", [*report, "big.csv", *SCORES]
    yield "the same with groups and costs", [*report, "big.csv", *EVERYTHING]
    yield "the same with decimal commas", [*report, "commas.csv", *SCORES]
    yield "the same with ten classes", [*report, "big.csv", *classes]
    columns = ["--truth", "digit", "--scores", *TEN_COLUMNS]
    yield "the same with ten columns of probabilities", [*report, "table.csv", *columns]
    peer = "pandas and scikit-learn, a million rows, no intervals or figures"
    yield peer, [sys.executable, "-c", PEER, "big.csv"]


def seconds(command: list[str], folder: Path) -> float:
    start = perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start


def main() -> None:
    print(f"| Command | Median of {RUNS} runs (s) |\n|---|---:|")
    with TemporaryDirectory() as name:
        for label, command in cases(Path(name)):
            times = [seconds(command, Path(name)) for _ in range(RUNS)]
            print(f"| {label} | {median(times):.2f} |", flush=True)


if __name__ == "__main__":
    main()
