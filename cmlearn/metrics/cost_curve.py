"""What each threshold costs, given the price of a false alarm and of a miss."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal.validation import Array, Label
from cmlearn.metrics.costs import OperatingPoint, best_threshold, expected_cost
from cmlearn.metrics.curves import ThresholdCounts
from cmlearn.metrics.matrix import ConfusionMatrix


class Costs(NamedTuple):
    """The price of a false alarm, and of a miss."""

    fp_cost: float
    fn_cost: float

    def of(self, m: ConfusionMatrix) -> float:
        return expected_cost(m, fp_cost=self.fp_cost, fn_cost=self.fn_cost)

    def cheapest(self, y_true: ArrayLike, scores: ArrayLike, label: Label = None) -> OperatingPoint:
        return best_threshold(y_true, scores, **self._asdict(), pos_label=label)

    def along(self, counts: ThresholdCounts, thresholds: ArrayLike) -> Array:
        """The cost per record at each of many thresholds."""
        reached = len(counts.thresholds) - np.searchsorted(counts.thresholds[::-1], thresholds)
        tp, fp = (np.where(reached, column[reached - 1], 0.0) for column in (counts.tp, counts.fp))
        total = fp * self.fp_cost + (counts.positives - tp) * self.fn_cost
        return total / (counts.positives + counts.negatives)

    def baseline(self, counts: ThresholdCounts) -> tuple[float, str]:
        """The cost and the name of the cheaper policy that needs no model."""
        nothing = ConfusionMatrix(tp=0, fp=0, fn=counts.positives, tn=counts.negatives)
        everything = counts.at(-math.inf)
        return min((self.of(nothing), "flag nothing"), (self.of(everything), "flag everything"))


class CostCurve(NamedTuple):
    """One model's cost at every threshold. `best` is its cheapest point."""

    counts: ThresholdCounts
    costs: Costs
    best: OperatingPoint

    @property
    def lowest(self) -> float:
        return self.costs.of(self.best.matrix)
