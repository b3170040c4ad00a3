"""The lessons, in order."""

from typing import NamedTuple


class Lesson(NamedTuple):
    name: str
    title: str
    question: str

    @property
    def number(self) -> int:
        return int(self.name[:2])

    @property
    def topic(self) -> str:
        """The name of its modules in the bank."""
        return self.name[3:].replace("-", "_")

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"


LESSONS = (
    Lesson("01-confusion-matrix", "The confusion matrix", "What kinds of mistake does it make?"),
    Lesson("02-precision-recall", "Precision and recall", "Can I trust a flag? What is missed?"),
    Lesson("03-specificity", "Specificity and prevalence", "I tested positive. Am I sick?"),
    Lesson("04-f-measures", "F-measures", "Can one number stand for precision and recall?"),
    Lesson("05-roc", "Thresholds and ROC", "How good is a score, before choosing a cut?"),
    Lesson("06-imbalance", "Imbalance", "What changes when positives are rare?"),
    Lesson("07-costs", "Costs and thresholds", "Where should the threshold go?"),
    Lesson("08-calibration", "Calibration", "Does a score of 0.8 mean 80%?"),
    Lesson("09-multiclass", "Many classes", "What if there are ten answers, not two?"),
    Lesson("10-uncertainty", "Uncertainty", "Would another test set say the same?"),
    Lesson("11-detection", "Object detection", "When does a box count as right?"),
    Lesson("12-audit", "Audit", "Should this model be used?"),
    Lesson("13-cross-validation", "Cross-validation", "How do I test a model of my own?"),
    Lesson("14-noisy-labels", "Noisy labels", "What if the labels are wrong?"),
    Lesson("15-ranking", "Ranking", "Are the right records at the top of the list?"),
)
