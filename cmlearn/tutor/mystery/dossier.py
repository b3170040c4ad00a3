"""What a mystery hands the learner: terms that no fault bears on, and data that hides one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmlearn.checking.problems import Dice, Redraw
from cmlearn.exercises.families.stories import STORIES, Story
from cmlearn.metrics import best_threshold, confusion_at

GROUP_RECALL = 0.5  # The least that any client will put up with.
_GROUPS = {
    "email": ("language", "English", "French", "Polish"),
    "patient": ("clinic", "city", "coast", "hills"),
    "payment": ("channel", "online", "phone", "shop"),
    "weld": ("metal", "aluminium", "steel", "titanium"),
    "document": ("kind", "contract", "letter", "memo"),
    "tree": ("crop", "apple", "cherry", "pear"),
    "comment": ("forum", "games", "news", "sport"),
    "pipe": ("material", "clay", "iron", "plastic"),
    "sample": ("food", "dairy", "fish", "salad"),
}
_GROUP_SHARES = (0.13, 0.32, 0.55)
FLATTERING = ("leak", "duplicates", "flipped labels")
# How good the model must really be for the claim to hold, given what the fault adds or takes.
_SEPARATIONS = {"too few positives": (4.5, 6), "failing group": (4, 5.2)}
_SEPARATIONS |= dict.fromkeys(FLATTERING, (1.6, 3))


class Terms(NamedTuple):
    """All that the brief says. It is drawn before the fault, so it cannot give that away."""

    story: Story
    size: int
    fn_cost: int
    claimed_recall: float
    claimed_precision: float
    needs_probabilities: bool

    @property
    def needed_recall(self) -> float:
        return self.claimed_recall - 0.15

    @property
    def needed_precision(self) -> float:
        return self.claimed_precision - 0.15

    @property
    def grouping(self) -> str:
        return _GROUPS[self.story.record][0]


def draw_terms(dice: Dice) -> Terms:
    return Terms(
        story=dice.pick([story for story in STORIES if story.record in _GROUPS]),
        size=dice.whole(8_000, 12_000, 500),
        fn_cost=dice.whole(2, 4),
        claimed_recall=dice.pick([0.8, 0.85]),
        claimed_precision=dice.pick([0.65, 0.7, 0.75]),
        needs_probabilities=dice.pick([True, False]),
    )


@dataclass(eq=False, repr=False)
class Records:
    """Columns of equal length, one row a record."""

    ids: np.ndarray
    y_true: np.ndarray
    scores: np.ndarray
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray | slice) -> "Records":
        if np.isscalar(rows):
            raise TypeError("Write a column as in case.test.scores, or rows as in case.test[:5].")
        return Records(*(column[rows] for column in vars(self).values()))

    def __repr__(self) -> str:
        return f"<{len(self):,} made-up records of {', '.join(vars(self))}>"


@dataclass(eq=False)
class Dossier:
    threshold: float
    fn_cost: int
    validation: Records
    test: Records
    training_ids: np.ndarray
    expert: Records
    survey: np.ndarray


def draw_dossier(terms: Terms, fault: str, dice: Dice) -> Dossier:
    """Data on which the supplier's figures are true, however they were reached."""
    # Unlike `default_rng`, this generator gives the same numbers in every version of NumPy.
    rng = np.random.RandomState(dice.whole(0, 2**31 - 1))
    size = terms.size
    prevalence = float(np.clip(rng.uniform(0.05, 0.11), *terms.story.prevalence))
    separation = rng.uniform(*_SEPARATIONS.get(fault, (2.6, 4)))
    if fault == "too few positives":
        prevalence = rng.uniform(6, 10) / size
    names = np.array(dice.shuffled(_GROUPS[terms.story.record][1:]))
    weakest = rng.uniform(0.6, 1.3) if fault == "failing group" else separation
    stretch, lift = (1.5, rng.uniform(2, 3.5)) if fault == "miscalibration" else (1, 0)

    def score(y_true: np.ndarray, separations: np.ndarray | float) -> np.ndarray:
        """The true chance, given a measurement whose two bell curves lie this far apart."""
        measured = separations * (y_true - 0.5) + rng.standard_normal(len(y_true))
        log_odds = separations * measured + np.log(prevalence / (1 - prevalence))
        return np.round(1 / (1 + np.exp(-stretch * log_odds - lift)), 5)

    def records(ids: np.ndarray) -> Records:
        y_true = (rng.random_sample(size) < prevalence).astype(int)
        group = rng.choice(len(names), size, p=_GROUP_SHARES)
        scores = score(y_true, np.where(group == 0, weakest, separation))
        return Records(ids, y_true, scores, names[group])

    *ids, training_ids = (100_000 + rng.permutation(3 * size)).reshape(3, size)
    validation, test = map(records, ids)
    if min(validation.y_true.sum(), test.y_true.sum()) < 5:
        raise Redraw
    tuned_on = test if fault == "tuned on test" else validation
    threshold = best_threshold(tuned_on.y_true, tuned_on.scores, fn_cost=terms.fn_cost).threshold

    severity = rng.uniform(0.6, 0.95)
    if fault == "leak":
        seen = rng.random_sample(size) < severity * 0.85
        training_ids[seen] = test.ids[seen]
        test.scores[seen] = score(test.y_true[seen], 6)
    if fault == "duplicates":
        test = _with_successes_copied(test, threshold, severity * 0.85, rng)
    expert = test[rng.permutation(size)[: size // 2]]
    if fault == "flipped labels":
        _flip_mistakes(test, threshold, severity, rng)
    # Even careful people differ over a few records.
    expert.y_true[: min(dice.whole(1, 4), expert.y_true.sum() // 80)] ^= 1

    m = confusion_at(test.y_true, test.scores, threshold)
    if not m.tp or m.recall <= terms.claimed_recall or m.precision <= terms.claimed_precision:
        raise Redraw
    if fault == "shifted prevalence":
        prevalence /= rng.uniform(2, 10)
    survey = (rng.random_sample(size // 2) < prevalence).astype(int)
    return Dossier(
        threshold, terms.fn_cost, validation, test, np.sort(training_ids), expert, survey
    )


def _with_successes_copied(
    test: Records, threshold: float, share: float, rng: np.random.RandomState
) -> Records:
    """Copies take the place of records of their own class, which keeps size and prevalence."""
    rows, replaced = np.arange(len(test)), rng.random_sample(len(test)) < share
    is_right = (test.scores >= threshold) == test.y_true
    for label in (0, 1):
        in_class = test.y_true == label
        successes = np.flatnonzero(in_class & is_right & ~replaced)
        if not len(successes):
            raise Redraw
        rows[in_class & replaced] = rng.choice(successes, np.sum(in_class & replaced))
    return test[rows]


def _flip_mistakes(
    test: Records, threshold: float, share: float, rng: np.random.RandomState
) -> None:
    """Misses become negatives. As many of the likeliest negatives become positives, which keeps
    the prevalence."""
    misses = np.flatnonzero((test.scores < threshold) & (test.y_true == 1))
    misses = misses[rng.random_sample(len(misses)) < share]
    negatives = np.flatnonzero(test.y_true == 0)
    likeliest = negatives[np.argsort(-test.scores[negatives], kind="stable")[: len(misses)]]
    test.y_true[misses], test.y_true[likeliest] = 0, 1
