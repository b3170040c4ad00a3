"""The course's data: true labels beside the scores and predictions of real models.

Every call gives fresh arrays, so a change to one never reaches another exercise.

>>> emails = spam()
>>> len(emails), int(emails.y_true.sum())
(4601, 1813)
"""

from functools import cache
from inspect import get_annotations, getdoc
from typing import Annotated, ClassVar

import numpy as np

from cmlearn.bundled import DATA


class Dataset:
    """Columns of equal length, one row a record.

    A subclass declares each column of its file as `name: Annotated[np.ndarray, kind, meaning]`.
    """

    credit: ClassVar[str]
    y_true: np.ndarray

    def __init__(self, name: str) -> None:
        dataset: type = type(self)
        for column, values in _read(dataset, name).items():
            setattr(self, column, values.copy())

    def __len__(self) -> int:
        return len(self.y_true)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} records of {', '.join(vars(self))}>"

    def _repr_markdown_(self) -> str:
        rows = [
            f"| `{column}` | {meaning} | {_preview(getattr(self, column))} |"
            for column, (_, meaning) in _columns(type(self)).items()
        ]
        table = "\n".join(["| Column | Meaning | First values |", "|:--|:--|:--|", *rows])
        return f"**{len(self):,} records.** {getdoc(self)}\n\n{table}\n\n*{self.credit}*"


def _columns(dataset: type) -> dict[str, tuple[type, str]]:
    return {column: hint.__metadata__ for column, hint in get_annotations(dataset).items()}


@cache
def _read(dataset: type, name: str) -> dict[str, np.ndarray]:
    table = np.loadtxt(DATA / f"{name}.csv", dtype=object, delimiter=",", encoding="utf-8")
    cells = {column[0]: column[1:] for column in table.T}
    # A cell that holds several values, such as an image's pixels, has spaces between them.
    return {
        column: np.loadtxt(cells[column], dtype=kind)
        for column, (kind, _) in _columns(dataset).items()
    }


def _preview(values: np.ndarray) -> str:
    if values.ndim > 1:
        return f"an array of shape {values.shape}"
    first = values[:3].round(3) if values.dtype.kind == "f" else values[:3]
    return ", ".join([*map(str, first.tolist()), "…"])


def _uci(authors: str, title: str, doi: str) -> str:
    return (
        f"Adapted from {authors}, {title}, UCI Machine Learning Repository, "
        f"https://doi.org/10.24432/{doi} (CC BY 4.0)."
    )


class FiftyRecords(Dataset):
    """A worked example, small enough to count by hand."""

    credit = "Made up for this course."
    y_true: Annotated[np.ndarray, int, "1 if the record really is positive, 0 if not"]
    y_pred: Annotated[np.ndarray, int, "1 if the model said positive, 0 if not"]


class Fawcett(Dataset):
    """A textbook example of scored records, highest score first."""

    credit = (
        "A made-up example from Fawcett (2006), An introduction to ROC analysis, "
        "Pattern Recognition Letters 27."
    )
    y_true: Annotated[np.ndarray, int, "1 if the record really is positive, 0 if not"]
    scores: Annotated[np.ndarray, float, "The model's score: higher means more likely positive"]


class Spam(Dataset):
    """Real emails from 1999, each scored by three spam filters that had not seen it."""

    credit = _uci("Hopkins, Reeber, Forman and Suermondt (1999)", "Spambase", "C53G6X")
    y_true: Annotated[np.ndarray, int, "1 for spam, 0 for wanted mail"]
    scores: Annotated[np.ndarray, float, "Chance of spam, by logistic regression"]
    bayes_scores: Annotated[np.ndarray, float, "Chance of spam, by naive Bayes"]
    forest_scores: Annotated[np.ndarray, float, "Chance of spam, by a random forest"]
    exclamation: Annotated[np.ndarray, float, "Percentage of characters that are exclamation marks"]
    free: Annotated[np.ndarray, float, "Percentage of words that are “free”"]
    dollar: Annotated[np.ndarray, float, "Percentage of characters that are dollar signs"]


class Biopsies(Dataset):
    """Real needle biopsies of breast lumps, with measurements of the cells' nuclei."""

    credit = _uci(
        "Wolberg, Mangasarian, Street and Street (1993)",
        "Breast Cancer Wisconsin (Diagnostic)",
        "C5DW2B",
    )
    y_true: Annotated[np.ndarray, int, "1 for malignant (cancer), 0 for benign"]
    radius: Annotated[np.ndarray, float, "Mean distance from a nucleus's centre to its edge"]
    texture: Annotated[np.ndarray, float, "How much the shade of grey varies within a nucleus"]
    concavity: Annotated[np.ndarray, float, "How deep the dents in its outline are"]
    fractal_dimension: Annotated[np.ndarray, float, "How ragged its outline is"]


class Abalone(Dataset):
    """Real abalone (sea snails), a few of them old, scored from their sex, size and weight."""

    credit = _uci("Nash, Sellers, Talbot, Cawthorn and Ford (1994)", "Abalone", "C55C7W")
    y_true: Annotated[np.ndarray, int, "1 for old (17 growth rings), 0 for young (7 to 10)"]
    scores: Annotated[np.ndarray, float, "Chance of being old, by logistic regression"]
    forest_scores: Annotated[np.ndarray, float, "Chance of being old, by a random forest"]


class Digits(Dataset):
    """Real handwritten digits, each read by models that had not seen it."""

    credit = _uci(
        "Alpaydin and Kaynak (1998)", "Optical Recognition of Handwritten Digits", "C50P49"
    )
    y_true: Annotated[np.ndarray, int, "The digit that was written, 0 to 9"]
    y_pred: Annotated[np.ndarray, int, "What a weak model read (naive Bayes)"]
    y_pred_strong: Annotated[np.ndarray, int, "What a strong model read (support vector machine)"]
    images: Annotated[np.ndarray, int, "8 by 8 pixels, from 0 (paper) to 16 (ink)"]
    probabilities: Annotated[np.ndarray, float, "Chance of each digit, from the top half alone"]


class DigitSearch(Dataset):
    """Search by example. Each of the first 50 `digits` is a query, which ranks the next 200."""

    credit = Digits.credit
    y_true: Annotated[np.ndarray, int, "For each image, 1 if it is the same digit as the query"]
    row_scores: Annotated[np.ndarray, float, "How like the query it is, by the ink in each row"]
    pixel_scores: Annotated[np.ndarray, float, "How like the query it is, pixel by pixel"]

    def __init__(self) -> None:
        source, queries, searched = digits(), np.s_[:50, np.newaxis], np.s_[50:250]

        def likeness(features: np.ndarray) -> np.ndarray:
            distances = np.square(features[queries] - features[searched]).sum(axis=2)
            return -distances - np.arange(distances.shape[1]) / 1000  # The earlier wins a tie.

        self.y_true = (source.y_true[queries] == source.y_true[searched]).astype(int)
        self.row_scores = likeness(source.images.sum(axis=2))
        self.pixel_scores = likeness(source.images.reshape(len(source), -1))


class Adult(Dataset):
    """Real people in a 1994 US census survey, each scored by two models of income."""

    credit = _uci("Becker and Kohavi (1996)", "Adult", "C5XW20")
    y_true: Annotated[np.ndarray, int, "1 for an income above 50,000 dollars a year, 0 if not"]
    scores_a: Annotated[np.ndarray, float, "Chance of a high income, by model A (boosted trees)"]
    scores_b: Annotated[np.ndarray, float, "Chance of a high income, by model B (a random forest)"]
    sex: Annotated[np.ndarray, str, "Female or Male, as the census recorded it"]
    race: Annotated[np.ndarray, str, "One of five groups, as the census recorded it"]
    age: Annotated[np.ndarray, int, "Age in years"]
    hours: Annotated[np.ndarray, int, "Hours of work a week"]
    in_training_a: Annotated[np.ndarray, bool, "Whether model A's training data lists this person"]
    in_training_b: Annotated[np.ndarray, bool, "Whether model B's training data lists this person"]
    split: Annotated[np.ndarray, str, "validation (the first half) or test (the second)"]


class Reviews(Dataset):
    """Real people's ratings of sentences from product reviews, and a language model's verdicts."""

    credit = (
        "Rated by the people whom Hutto and Gilbert (2014) recruited for VADER, "
        "https://github.com/cjhutto/vaderSentiment (MIT licence). "
        "The judge is Google's FLAN-T5-small."
    )
    y_true: Annotated[np.ndarray, int, "1 if most of a panel of eleven people saw praise, 0 if not"]
    votes: Annotated[np.ndarray, int, "Nine other people's votes: 1 for praise, 0 if not"]
    judge: Annotated[np.ndarray, int, "Model-labelled: 1 if the language model saw praise"]
    sentence: Annotated[np.ndarray, str, "The sentence's id in the original data"]


def fifty_records() -> FiftyRecords:
    """Fifty made-up labels and predictions."""
    return FiftyRecords("fifty_records")


def fawcett() -> Fawcett:
    """The twenty scored records of Fawcett's introduction to ROC analysis."""
    return Fawcett("fawcett")


def spam() -> Spam:
    """Emails, with three filters' scores and three raw columns for hand-made rules."""
    return Spam("spam")


def biopsies() -> Biopsies:
    """Breast biopsies, with four measurements to try as biomarkers."""
    return Biopsies("biopsies")


def abalone() -> Abalone:
    """Rare positives, with two models' scores."""
    return Abalone("abalone")


def digits() -> Digits:
    """Ten classes: handwritten digits, their pictures and two models' readings."""
    records = Digits("digits")
    records.images = records.images.reshape(-1, 8, 8)
    return records


def digit_search() -> DigitSearch:
    """Queries among the handwritten digits, with two rankers' scores."""
    return DigitSearch()


def adult() -> Adult:
    """Census records, with two models to audit."""
    return Adult("adult")


def reviews() -> Reviews:
    """Noisy labels: several people's votes on each record, and a language model's verdict."""
    return Reviews("reviews")
