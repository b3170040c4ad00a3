"""The metrics that treat every class alike, so that they serve two classes or many."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import mul

from cmlearn.metrics.inputs import one_of
from cmlearn.metrics.tables import Table
from cmlearn.metrics.undefined import Metric, metric

EMPTY = "there are no records"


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

    @metric(undefined_when=EMPTY)
    def accuracy(self) -> float:
        """Of all records, the share that was predicted rightly."""
        return sum(self.hits) / self.total

    @metric(undefined_when=EMPTY)
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur."""
        classes = zip(self.hits, self.actual_totals, strict=True)
        recalls = [hits / size for hits, size in classes if size]
        return sum(recalls) / len(recalls)

    @metric(undefined_when="the actual or the predicted labels are all of one class")
    def mcc(self) -> float:
        """Matthews's correlation between the actual and the predicted classes, from -1 to 1.

        For two classes it is (tp*tn - fp*fn) over the root of the four margins' product.
        """
        covariance = self.total * sum(self.hits) - self._agreeing_pairs
        spreads = _spread(self.actual_totals) * _spread(self.predicted_totals)
        return covariance / math.sqrt(spreads)

    @metric(undefined_when="the actual and the predicted labels are all of one class")
    def kappa(self) -> float:
        """Cohen's kappa: (accuracy - chance) / (1 - chance), here multiplied out by total²."""
        total, chance = self.total, self._agreeing_pairs
        return (total * sum(self.hits) - chance) / (total * total - chance)

    @property
    def _agreeing_pairs(self) -> float:
        """Pair every actual label with every prediction: how many agree by chance?"""
        return sum(map(mul, self.actual_totals, self.predicted_totals))

    @classmethod
    def metric_named(cls, name: str) -> Metric:
        """The metric behind a property, for code that is given its name."""
        found = getattr(cls, name, None) if isinstance(name, str) else None
        if not isinstance(found, Metric):
            names = tuple(each for each in dir(cls) if isinstance(getattr(cls, each), Metric))
            one_of(name, "The metric", names)
        return getattr(cls, name)

    def value(self, name: str) -> float | None:
        """The named metric, or None where it is undefined. It never warns."""
        return self.metric_named(name).or_none(self)

    @abstractmethod
    def _table(self) -> Table: ...

    def __str__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _spread(totals: Sequence[float]) -> float:
    """The pairs of records that are in different classes."""
    everything = sum(totals)
    return sum(size * (everything - size) for size in totals)
