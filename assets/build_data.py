"""Rebuild the files in assets/data. docs/data.md says how to fetch the sources.

Usage: python assets/build_data.py FOLDER_OF_SOURCES
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from sklearn.base import BaseEstimator
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict, train_test_split
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

DATA = Path(__file__).parent / "data"
SEED = 0
# Rounding must not turn a score into certainty, which has no log loss and no log odds.
LEAST_DOUBT = 1e-6

ADULT_COLUMNS = [
    *("age", "employer", "census_weight", "education", "school_years", "marriage", "occupation"),
    *("relationship", "race", "sex", "gain", "loss", "hours", "country", "income"),
]
AUDITED_ROWS = 8000
LEAKED_SHARE = 0.4


def logistic_regression() -> BaseEstimator:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


def random_forest() -> BaseEstimator:
    return RandomForestClassifier(n_estimators=200, random_state=SEED)


def out_of_fold(
    model: BaseEstimator, features: pd.DataFrame, y_true: pd.Series, method: str = "predict"
) -> np.ndarray:
    """Each row's prediction, by a model that saw neither the row nor a duplicate of it."""
    duplicates = features.groupby(list(features)).ngroup()
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=SEED)
    return cross_val_predict(model, features, y_true, groups=duplicates, cv=folds, method=method)


def positive_scores(probabilities: np.ndarray) -> np.ndarray:
    return probabilities[:, 1].clip(LEAST_DOUBT, 1 - LEAST_DOUBT)


def out_of_fold_scores(
    model: BaseEstimator, features: pd.DataFrame, y_true: pd.Series
) -> np.ndarray:
    return positive_scores(out_of_fold(model, features, y_true, "predict_proba"))


def shuffled(**columns: object) -> pd.DataFrame:
    """The rows in random order, with each class shared equally between the two halves."""
    table = pd.DataFrame(columns)
    halves = train_test_split(table, test_size=0.5, stratify=table.y_true, random_state=SEED)
    return pd.concat(halves, ignore_index=True)


def fifty_records() -> pd.DataFrame:
    tp_fp_fn_tn = [25, 10, 5, 10]
    return shuffled(
        y_true=np.repeat([1, 0, 1, 0], tp_fp_fn_tn), y_pred=np.repeat([1, 1, 0, 0], tp_fp_fn_tn)
    )


def fawcett() -> pd.DataFrame:
    scores = ".9 .8 .7 .6 .55 .54 .53 .52 .51 .505 .4 .39 .38 .37 .36 .35 .34 .33 .30 .1"
    y_true = [int(label == "p") for label in "ppnpppnnpnpnpnnnpnpn"]
    return pd.DataFrame({"y_true": y_true, "scores": map(float, scores.split())})


def spam(source: Path) -> pd.DataFrame:
    features = rdata.read_rda(source)["spam"].rename(columns=str)
    y_true = (features.pop("type") == "spam").astype(int)
    return shuffled(
        y_true=y_true,
        scores=out_of_fold_scores(logistic_regression(), features, y_true),
        bayes_scores=out_of_fold_scores(BernoulliNB(), features, y_true),
        forest_scores=out_of_fold_scores(random_forest(), features, y_true),
        exclamation=features["charExclamation"],
        free=features["free"],
        dollar=features["charDollar"],
    )


def biopsies() -> pd.DataFrame:
    features, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    return shuffled(
        y_true=1 - benign,
        radius=features["mean radius"],
        texture=features["mean texture"],
        concavity=features["mean concavity"],
        fractal_dimension=features["mean fractal dimension"],
    )


def abalone(source: Path) -> pd.DataFrame:
    table = pd.read_csv(source, comment="@", header=None, skipinitialspace=True)
    y_true = (table.pop(8).str.strip() == "positive").astype(int)
    features = pd.get_dummies(table).rename(columns=str)
    return shuffled(
        y_true=y_true,
        scores=out_of_fold_scores(logistic_regression(), features, y_true),
        forest_scores=out_of_fold_scores(random_forest(), features, y_true),
    )


def digits() -> pd.DataFrame:
    pixels, y_true = load_digits(return_X_y=True, as_frame=True)
    top_half = out_of_fold(logistic_regression(), pixels.iloc[:, :32], y_true, "predict_proba")
    return shuffled(
        y_true=y_true,
        y_pred=out_of_fold(GaussianNB(), pixels, y_true),
        y_pred_strong=out_of_fold(SVC(), pixels, y_true),
        images=[" ".join(map(str, image)) for image in pixels.to_numpy(int)],
        probabilities=[" ".join(f"{p:.3g}" for p in row) for row in top_half.clip(LEAST_DOUBT)],
    )


def adult(source: Path) -> pd.DataFrame:
    people = pd.read_csv(source, names=ADULT_COLUMNS, skipinitialspace=True)
    y_true = (people.pop("income") == ">50K").astype(int)
    features = pd.get_dummies(people.drop(columns=["census_weight", "sex", "race"]))
    training, audited = train_test_split(
        people.index, test_size=AUDITED_ROWS, stratify=y_true, random_state=SEED
    )
    # The planted fault that the audit is to find.
    leaked = audited[np.random.default_rng(SEED).random(AUDITED_ROWS) < LEAKED_SHARE]
    training_b = training.append(leaked)

    def scores(model: BaseEstimator, rows: pd.Index) -> np.ndarray:
        model.fit(features.loc[rows], y_true[rows])
        return positive_scores(model.predict_proba(features.loc[audited]))

    return shuffled(
        y_true=y_true[audited],
        scores_a=scores(HistGradientBoostingClassifier(random_state=SEED), training),
        scores_b=scores(random_forest(), training_b),
        **people.loc[audited, ["sex", "race", "age", "hours"]],
        in_training_a=audited.isin(training).astype(int),
        in_training_b=audited.isin(training_b).astype(int),
    ).assign(split=np.repeat(["validation", "test"], AUDITED_ROWS // 2))


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the files in assets/data.")
    parser.add_argument("sources", type=Path, help="the folder of unpacked source packages")
    sources = parser.parse_args().sources
    tables = {
        "fifty_records": fifty_records(),
        "fawcett": fawcett(),
        "spam": spam(next(sources.rglob("spam.rda"))),
        "biopsies": biopsies(),
        "abalone": abalone(next(sources.rglob("abalone-17_vs_7-8-9-10.dat"))),
        "digits": digits(),
        "adult": adult(next(sources.rglob("adult.data"))),
    }
    for name, table in tables.items():
        table.to_csv(DATA / f"{name}.csv", index=False, float_format="%.6g", lineterminator="\n")


if __name__ == "__main__":
    main()
