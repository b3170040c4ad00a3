"""The metrics that treat every class alike, so that they serve two classes or many."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from cmlearn.metrics.inputs import one_of
from cmlearn.metrics.metric import EMPTY, Metric, Ratio, Share, metric, ratio
from cmlearn.metrics.tables import Table


class Matrix(ABC):
    """A table of actual against predicted classes."""

    @property
    @abstractmethod
    def hits(self) -> Sequence[float]:
        """For each class, the records that were predicted rightly: the diagonal."""

    @property
    @abstractmethod
    def actual_totals(self) -> Sequence[float]:
        """For each class, the records that belong to it: the row sums."""

    @property
    @abstractmethod
    def predicted_totals(self) -> Sequence[float]:
        """For each class, the records that were assigned to it: the column sums."""

    @property
    def total(self) -> float:
        """The number of records."""
        return sum(self.actual_totals)

    @ratio("Accuracy", among="records")
    def accuracy(self) -> Share:
        """Of all records, the share predicted rightly: (tp + tn) / total."""
        return Share(sum(self.hits), of=self.total)

    @metric("Balanced accuracy", undefined_when=EMPTY)
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur."""
        classes = zip(self.hits, self.actual_totals, strict=True)
        recalls = [hits / size for hits, size in classes if size]
        return sum(recalls) / len(recalls)

    @metric("MCC", undefined_when="the actual or the predicted labels are all of one class")
    def mcc(self) -> float:
        """The correlation of predicted with actual classes: from -1 to 1.

        For two classes it is (tp*tn - fp*fn) over the root of the four margins' product.
        """
        actual, predicted = self.actual_totals, self.predicted_totals
        covariance = self._covariance
        # Two ratios, because the product of the margins can overflow where they cannot.
        square = covariance / _unlike_pairs(actual, actual)
        square *= covariance / _unlike_pairs(predicted, predicted)
        return math.copysign(math.sqrt(square), covariance)

    @metric("Kappa", undefined_when="the actual and the predicted labels are all of one class")
    def kappa(self) -> float:
        """How far accuracy has come from chance to perfect: (accuracy - chance) / (1 - chance)."""
        return self._covariance / _unlike_pairs(self.actual_totals, self.predicted_totals)

    @property
    def _covariance(self) -> float:
        """(accuracy - chance) * total², added up class by class so that rounding does no harm."""
        total = self.total
        classes = zip(self.hits, self.actual_totals, self.predicted_totals, strict=True)
        return sum(tp * (total - size) - size * (flagged - tp) for tp, size, flagged in classes)

    @classmethod
    def metric_named(cls, name: Metric | str) -> Metric:
        """The metric behind a property, for code that is given its name."""
        if isinstance(name, Metric):
            return name
        found = getattr(cls, name, None) if isinstance(name, str) else None
        if not isinstance(found, Metric):
            names = tuple(each for each in dir(cls) if isinstance(getattr(cls, each), Metric))
            one_of(name, "The metric", names)
        return getattr(cls, name)

    def value(self, name: Metric | str) -> float | None:
        """The named metric, or None where it is undefined. It never warns."""
        return self.metric_named(name)(self)

    def fraction(self, name: Metric | str) -> Share:
        """The two counts behind a metric that is a share, as `wilson_interval` takes them."""
        found = self.metric_named(name)
        if not isinstance(found, Ratio):
            raise ValueError(f"{found.name} is not one count over another. Use bootstrap_matrix.")
        return found.formula(self)

    def __radd__(self, other: int) -> Self:
        """Let `sum(matrices)` start from 0."""
        return self if other == 0 else NotImplemented

    @abstractmethod
    def _table(self) -> Table: ...

    def __str__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _unlike_pairs(these: Sequence[float], those: Sequence[float]) -> float:
    """Given two sets of class sizes, the ways to pick a record from each and get two classes."""
    total = sum(those)
    return sum(size * (total - alike) for size, alike in zip(these, those, strict=True))
