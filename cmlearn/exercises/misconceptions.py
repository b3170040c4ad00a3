"""The course's one catalogue of misconceptions, each with the passage and widget that cure it.

A `Mistake` or `Option` anywhere in the bank belongs here through its name. One that is only a slip
of Python or arithmetic, such as missing brackets, is in no entry.
"""

from typing import NamedTuple
from urllib.parse import quote

from cmlearn.syllabus import LESSONS, Lesson


class Passage(NamedTuple):
    lesson_number: int
    heading: str
    widget: str  # Its name in `cm.widgets`.

    @property
    def lesson(self) -> Lesson:
        return next(lesson for lesson in LESSONS if lesson.number == self.lesson_number)

    @property
    def link(self) -> str:
        """From a notebook in the learner's workspace."""
        return f"{self.lesson.notebook}#{quote(self.heading.replace(' ', '-'))}"


class Misconception(NamedTuple):
    name: str  # Learners' progress holds it, so it does not change.
    truth: str
    cure: Passage
    forms: str = ""  # The names of the mistakes that are cases of it, between semicolons.


CATALOGUE = (
    Misconception(
        "the second word read as the true class",
        "The second word is what the model said. The first says whether it was right.",
        Passage(1, "Four outcomes", "moving_records"),
        forms="flagged taken for right; the prediction left out; a right answer called false",
    ),
    Misconception(
        "false positives and false negatives swapped",
        "A false positive is a false alarm. A false negative is a miss.",
        Passage(1, "Four outcomes", "moving_records"),
        forms="false negatives instead of false positives; false positives instead of false "
        "negatives",
    ),
    Misconception(
        "a total taken for a cell",
        "Each row and each column holds two outcomes: one right and one wrong.",
        Passage(1, "Four outcomes", "moving_records"),
        forms="all actual negatives counted; all predicted negatives counted; every flag "
        "counted as a find; all flags instead of the wrong ones; every flag charged as a "
        "false alarm; every fraud charged as a miss; every negative counted as a false "
        "alarm",
    ),
    Misconception(
        "the positive class taken as fixed",
        "Somebody chooses the positive class, and the four outcomes change names with that choice.",
        Passage(1, "Which class is positive?", "matrix_layouts"),
        forms="0 taken as the positive class; the outcomes taken as fixed; a right answer "
        "turned into a wrong one",
    ),
    Misconception(
        "TP is always top left",
        "Tools print the matrix in different layouts. Read the headings first.",
        Passage(1, "Which way round?", "matrix_layouts"),
        forms="rows taken for predictions; scikit-learn's order; rows and columns swapped; "
        "the classes' order reversed",
    ),
    Misconception(
        "only the positives scored",
        "A true negative is a right answer too, and both kinds of error count.",
        Passage(1, "Accuracy", "metric_explorer"),
        forms="false positives left out; false negatives left out",
    ),
    Misconception(
        "the error rate instead of accuracy",
        "Accuracy counts the right answers, and the error rate the wrong ones.",
        Passage(1, "Accuracy", "metric_explorer"),
        forms="accuracy instead of the error rate",
    ),
    Misconception(
        "high accuracy taken for skill",
        "When one class is rare, always naming the other is accurate and useless.",
        Passage(1, "Where accuracy misleads", "accuracy_paradox"),
        forms="plain accuracy; accuracy instead of kappa",
    ),
    Misconception(
        "precision and recall swapped",
        "Precision is a share of the flagged records. Recall is a share of the actual positives.",
        Passage(2, "Two questions", "metric_explorer"),
        forms="recall instead of precision; precision instead of recall; precision instead of "
        "TPR; recall judged from the results alone; misses counted against precision; "
        "precision taken as a share of the spam; divided by the predictions",
    ),
    Misconception(
        "divided by all records",
        "Each rate is a share of one row or one column, and only accuracy is a share of everybody.",
        Passage(2, "Two questions", "metric_explorer"),
        forms="a share of all records; divided by all the records; divided by the whole group; "
        "accuracy instead of precision; accuracy instead of recall; accuracy instead of "
        "specificity; sensitivity taken for accuracy; rates taken as shares of everybody",
    ),
    Misconception(
        "0/0 taken for a measurement",
        "With nothing to divide by, a rate is undefined. The 0.0 that is printed is a convention.",
        Passage(2, "When there is nothing to divide by", "metric_explorer"),
        forms="0/0 taken for a measured zero; 0/0 taken for a perfect score; both denominators "
        "taken to be zero; a measured zero taken for 0/0",
    ),
    Misconception(
        "one of precision and recall taken as enough",
        "A useless model can make either one perfect, so ask for both.",
        Passage(2, "Where each one misleads", "search_results"),
    ),
    Misconception(
        "precision always rises with the threshold",
        "A higher threshold never raises recall. Precision usually rises, but it can fall.",
        Passage(2, "The trade-off", "precision_recall_tradeoff"),
    ),
    Misconception(
        "`>` instead of `>=`",
        "A record that scores exactly the threshold is flagged.",
        Passage(2, "The trade-off", "threshold_explorer"),
    ),
    Misconception(
        "a rate and its complement swapped",
        "Specificity and the false positive rate add up to 1. So do recall and the false "
        "negative rate.",
        Passage(3, "Starting from the truth", "metric_explorer"),
        forms="specificity and false positive rate swapped; the false positive rate instead of "
        "specificity; specificity instead of the false positive rate; recall instead of "
        "the false negative rate; the false negative rate instead of recall; success "
        "rates instead of error rates",
    ),
    Misconception(
        "sensitivity and specificity swapped",
        "Sensitivity is about the actual positives, and specificity about the actual negatives.",
        Passage(3, "Starting from the truth", "metric_explorer"),
        forms="recall instead of specificity; specificity instead of recall; the two rates swapped",
    ),
    Misconception(
        "P(positive | sick) read as P(sick | positive)",
        "A test's rates start from the truth. The person tested needs a rate that starts from "
        "the result.",
        Passage(3, "Starting from the result", "thousand_people"),
        forms="specificity read as PPV; specificity instead of NPV; NPV instead of specificity; "
        "the negative predictive value instead of specificity; a miss rate read as a "
        "chance of being sick; the false discovery rate instead of the false positive "
        "rate; false positives divided by the flags",
    ),
    Misconception(
        "prevalence left out",
        "The rarer the positives, the more of the flags are false, however good the test.",
        Passage(3, "Bayes' rule", "ppv_curve"),
        forms="predictive values taken as properties of the test; precision taken for a "
        "property of the model; the effect of prevalence reversed; resampling the test "
        "set is harmless; the weights ignored",
    ),
    Misconception(
        "odds and probability confused",
        "A likelihood ratio multiplies odds. Odds of a to b are a probability of a / (a + b).",
        Passage(3, "Likelihood ratios", "ppv_curve"),
        forms="odds instead of a probability; the probability multiplied, not the odds; a "
        "probability used as odds",
    ),
    Misconception(
        "F1 taken for an ordinary mean",
        "F1 is the harmonic mean, which stays near the lower of precision and recall.",
        Passage(4, "Why not just average?", "mean_comparison"),
        forms="the arithmetic mean; the geometric mean; a weighted arithmetic mean; the plain "
        "mean of precision and recall",
    ),
    Misconception(
        "a large beta favours precision",
        "A beta above 1 favours recall, and one below 1 favours precision.",
        Passage(4, "When one error is worse", "fbeta_surface"),
        forms="beta favours precision",
    ),
    Misconception(
        "beta is not squared",
        "F-beta weights misses by beta squared.",
        Passage(4, "When one error is worse", "fbeta_surface"),
        forms="beta is squared in one place only; beta is doubled, not squared",
    ),
    Misconception(
        "scores compared across betas",
        "Each beta is a different measure. Fix it first, and score every model with it.",
        Passage(4, "A real contest", "fbeta_surface"),
        forms="a larger beta taken as a harder test; F scores taken as convertible",
    ),
    Misconception(
        "true negatives are counted",
        "No F-measure sees the true negatives.",
        Passage(4, "What F ignores", "metric_explorer"),
        forms="accuracy instead of F1; specificity in place of precision",
    ),
    Misconception(
        "the threshold's direction reversed",
        "A lower threshold flags more records, so both TPR and FPR can only rise.",
        Passage(5, "One model, many matrices", "threshold_explorer"),
        forms="the low scores are flagged; the lowest scores flagged; a lower threshold taken "
        "for a better model",
    ),
    Misconception(
        "the ROC axes misread",
        "A ROC curve has the false positive rate across and the true positive rate up.",
        Passage(5, "One model, many matrices", "threshold_explorer"),
        forms="the axes are swapped",
    ),
    Misconception(
        "a curve taken to depend on a threshold",
        "A threshold picks one point. The curve and its area belong to the scores.",
        Passage(5, "One model, many matrices", "threshold_explorer"),
        forms="the curve taken to depend on the threshold; AUC taken to depend on a threshold; "
        "average precision taken to need a threshold; a ROC curve from hard labels; an "
        "AUC from hard labels; accuracy instead of AUC",
    ),
    Misconception(
        "ties are mishandled",
        "Tied records are flagged together, and a tied pair counts as half a win.",
        Passage(5, "The area under the curve", "auc_pairs"),
        forms="ties counted as wins; ties counted as losses; ties left out; ties counted twice; "
        "ties ranked by row order",
    ),
    Misconception(
        "AUC cannot fall below 0.5",
        "An AUC below 0.5 means that the scores rank the classes backwards.",
        Passage(5, "Where ROC misleads", "auc_pairs"),
        forms="a low AUC taken for no information",
    ),
    Misconception(
        "a higher AUC taken as better everywhere",
        "Curves can cross. Compare them where the model will be used.",
        Passage(5, "Where ROC misleads", "roc_builder"),
        forms="the whole ranking taken for its top",
    ),
    Misconception(
        "the wrong baseline",
        "What a model with no skill scores depends on the metric and on the prevalence.",
        Passage(6, "Two baselines", "accuracy_paradox"),
        forms="chance taken as one half; the majority baseline used as chance; the random "
        "baseline used as chance; the PR baseline is a diagonal",
    ),
    Misconception(
        "balanced accuracy from the wrong rates",
        "Balanced accuracy is the mean of recall and specificity.",
        Passage(6, "Balanced accuracy", "accuracy_paradox"),
        forms="precision and recall averaged",
    ),
    Misconception(
        "the gain over chance not rescaled",
        "Kappa divides the gain over chance by the most that could have been gained.",
        Passage(6, "Kappa: accuracy beyond luck", "accuracy_paradox"),
        forms="the gain not rescaled; chance accuracy instead of kappa",
    ),
    Misconception(
        "MCC cannot be negative",
        "The MCC runs from -1 to 1, and no skill scores 0.",
        Passage(6, "The MCC: all four cells", "accuracy_paradox"),
        forms="the sign reversed",
    ),
    Misconception(
        "average precision is a trapezoid area",
        "Average precision is the mean of the precisions at which the positives are found.",
        Passage(6, "Average precision", "roc_beside_pr"),
        forms="a trapezoid area; averaged over every threshold; the precision before the step",
    ),
    Misconception(
        "imbalance changes the ROC curve",
        "Each ROC rate lies within one class, so prevalence moves precision but not the ROC curve.",
        Passage(6, "ROC beside PR", "roc_beside_pr"),
        forms="rarity taken to harm every metric",
    ),
    Misconception(
        "the costs swapped",
        "False positives are charged the price of a false alarm, and false negatives that of a "
        "miss.",
        Passage(7, "Two errors, two prices", "cost_explorer"),
        forms="the two costs swapped",
    ),
    Misconception(
        "costs charged on rates",
        "A cost is paid for each error, so it needs counts, or rates with the prevalence.",
        Passage(7, "Two errors, two prices", "cost_explorer"),
        forms="rates instead of counts",
    ),
    Misconception(
        "the threshold is always a half",
        "A half is right only when both errors cost the same.",
        Passage(7, "A threshold from the costs alone", "cost_explorer"),
        forms="the costs ignored",
    ),
    Misconception(
        "a metric taken to need no costs",
        "Every rule for choosing a threshold implies a price for each error.",
        Passage(7, "When nobody will name a price", "cost_explorer"),
        forms="Youden's J needs no costs; J confused with accuracy; F1 taken as neutral",
    ),
    Misconception(
        "tuning the threshold on the test set is harmless",
        "Whatever is chosen on some records looks too good on them. Report on others.",
        Passage(7, "Where the cheapest threshold misleads", "threshold_optimism"),
        forms="the bias points the wrong way; more tries taken for a cure; measured on the "
        "validation set; tuned on the test set; the records not split; tuned on all the "
        "records; the threshold tuned on the test records; the cost measured on the "
        "validation records",
    ),
    Misconception(
        "the reliability diagram misread",
        "A dot compares a bin's mean score, across, with its share of positives, up.",
        Passage(8, "The reliability diagram", "reliability_explorer"),
        forms="the axes swapped; the dot read as recall; the dot read as accuracy at a "
        "threshold; a share of all positives; accuracy instead of the share of positives",
    ),
    Misconception(
        "the gaps not squared",
        "The Brier score is the mean of each record's own squared gap.",
        Passage(8, "The Brier score", "reliability_explorer"),
        forms="gaps that cancel; the bin's gap instead of each day's; scores turned into "
        "predictions",
    ),
    Misconception(
        "log loss charges the wrong chance",
        "Each record is charged for the chance that was given to what happened.",
        Passage(8, "Log loss", "reliability_explorer"),
        forms="the chance of what did not happen; the labels ignored; the negatives left out",
    ),
    Misconception(
        "the Brier score taken for calibration alone",
        "The Brier score rewards both calibration and ranking.",
        Passage(8, "Where the Brier score misleads", "reliability_explorer"),
        forms="the Brier score taken for ranking alone; the Brier score taken for an error rate",
    ),
    Misconception(
        "ranking taken for calibration",
        "Scores can rank perfectly and still be wrong as probabilities.",
        Passage(8, "Why the break-even threshold needs calibration", "reliability_explorer"),
        forms="the break-even formula used on any score; calibration where only order matters",
    ),
    Misconception(
        "only the diagonal counted as true negatives",
        "For one class, every record outside its row and its column is a true negative.",
        Passage(9, "One against the rest", "digit_confusions"),
        forms="all other rows counted as true negatives",
    ),
    Misconception(
        "the averages confused",
        "Macro gives each class one vote. Weighted and micro give each record one.",
        Passage(9, "Three averages", "averaging_explorer"),
        forms="the macro average instead of the weighted one; micro instead of macro; weighted "
        "instead of macro; rare classes given more weight; the classes weighted by size",
    ),
    Misconception(
        "micro-F1 equal to accuracy taken for a bug",
        "With one label for each record, micro precision, recall and F1 all equal accuracy.",
        Passage(9, "Three averages", "averaging_explorer"),
        forms="equality put down to balanced classes; equality read as evenly spread errors",
    ),
    Misconception(
        "the F1 of the macro averages",
        "Macro-F1 is the mean of each class's F1.",
        Passage(9, "Where averages mislead", "averaging_explorer"),
    ),
    Misconception(
        "the wrong records counted as evidence",
        "A rate's interval depends on the records in its own denominator.",
        Passage(10, "Intervals", "interval_coverage"),
        forms="negatives counted as evidence; the interval for precision; the interval for "
        "accuracy; divided by the successes",
    ),
    Misconception(
        "the margin shrinks in step with the sample",
        "Halving a margin takes four times the records.",
        Passage(10, "The standard error", "interval_coverage"),
        forms="no square root; the trials left outside the root; the square left out; the "
        "square and the healthy left out; a root instead of a square",
    ),
    Misconception(
        "the 95% misread",
        "The method catches the true value in 95% of test sets like this one.",
        Passage(10, "Intervals", "interval_coverage"),
        forms="confidence taken for accuracy; an interval for the next estimate; an interval "
        "taken to cover changing data",
    ),
    Misconception(
        "an estimate taken for the truth",
        "Another test set would give another number, most of all when it is small.",
        Passage(10, "One filter, ten test sets", "interval_coverage"),
        forms="a rate read without its interval",
    ),
    Misconception(
        "the bootstrap resamples the wrong thing",
        "Draw whole records, with repeats, as many as there were.",
        Passage(10, "The bootstrap", "bootstrap_explorer"),
        forms="labels parted from their predictions; repeats dropped",
    ),
    Misconception(
        "paired results compared as if apart",
        "On one test set, only the records on which two models differ tell them apart.",
        Passage(10, "Comparing two models", "bootstrap_explorer"),
        forms="shared successes counted; each model's errors counted",
    ),
    Misconception(
        "no evidence taken for no difference",
        "A large p-value says that these records cannot tell, and nothing more.",
        Passage(10, "Comparing two models", "bootstrap_explorer"),
        forms="the p-value read backwards",
    ),
    Misconception(
        "IoU divided by the wrong area",
        "IoU divides the shared area by the area that either box covers, counted once.",
        Passage(11, "When is a box right?", "iou_explorer"),
        forms="divided by one box; the intersection counted twice; the union taken for a "
        "rectangle; the intersection taken away twice",
    ),
    Misconception(
        "a duplicate counted as a hit",
        "Each object is taken once, by the highest-scoring box that fits it.",
        Passage(11, "Matching", "detection_explorer"),
        forms="duplicates forgiven; matched by fit instead of by score; the pass mark ignored",
    ),
    Misconception(
        "detection has true negatives",
        "Nobody can count the boxes that were rightly not drawn.",
        Passage(11, "The missing cell", "detection_explorer"),
        forms="accuracy without true negatives; specificity without true negatives; a ROC curve "
        "without true negatives",
    ),
    Misconception(
        "objects never found left out",
        "Recall is a share of all the objects, found or not.",
        Passage(11, "Average precision", "detection_explorer"),
        forms="divided by the detections",
    ),
    Misconception(
        "VOC's and COCO's mAP confused",
        "VOC has one pass mark. COCO averages ten, so its numbers are lower.",
        Passage(11, "Mean average precision", "iou_explorer"),
        forms="VOC's single pass mark; the IoUs averaged",
    ),
    Misconception(
        "a leak taken for skill",
        "Records that a model has seen, or features that hold the answer, flatter it.",
        Passage(12, "Step 1: question the data", "threshold_optimism"),
        forms="the leak left in; a leak seen in both models",
    ),
    Misconception(
        "a metric chosen without the decision",
        "Choose the metric from what will be done with the predictions.",
        Passage(12, "Step 2: choose the metric", "threshold_explorer"),
        forms="a threshold that nobody will use",
    ),
    Misconception(
        "an overall rate taken for every group's",
        "A good overall number can hide a group that the model fails.",
        Passage(12, "Step 5: whom does it let down?", "group_explorer"),
        forms="the group ignored; a small group hidden; divided by everybody's totals",
    ),
    Misconception(
        "the kinds of fairness taken to agree",
        "Where base rates differ, selection rates, error rates and precision cannot all be equal.",
        Passage(12, "Why not make them all equal?", "group_explorer"),
    ),
    Misconception(
        "a training score taken for skill",
        "A model can remember its training set. Only records that it has not seen test it.",
        Passage(13, "The model flatters itself", "split_luck"),
        forms="a small gap taken for skill; the training score mixed in",
    ),
    Misconception(
        "the training and test folds confused",
        "Each round tests on one fold, and trains on all the others.",
        Passage(13, "One split, or k folds", "fold_explorer"),
        forms="trained on the test fold; trained on every record; only the record itself left out",
    ),
    Misconception(
        "any folds taken to do",
        "A test fold must be new to the model in the way that the future will be.",
        Passage(13, "Which folds?", "fold_explorer"),
        forms="stratifying taken to stop a leak; shuffling taken to stop a leak; the wrong group "
        "kept together",
    ),
    Misconception(
        "preparing the data taken as harmless",
        "Whatever learns from the records, or copies them, goes inside the folds.",
        Passage(13, "Leaks before the split", "leak_explorer"),
        forms="the test fold scaled by itself; half of the scaling still leaks; oversampled "
        "before the split; the test fold oversampled",
    ),
    Misconception(
        "cross-validation taken to excuse tuning",
        "A threshold is learned too, so each round must choose its own, without the test fold.",
        Passage(13, "Tuning inside the folds", "threshold_optimism"),
        forms="the threshold tuned once for all the folds",
    ),
    Misconception(
        "pooling and averaging confused",
        "Pooling adds the folds' counts and divides once. Averaging gives each fold an equal say.",
        Passage(13, "Pool, or average?", "split_luck"),
        forms="the folds averaged instead of pooled",
    ),
    Misconception(
        "agreement taken for reliable labels",
        "Raters also agree by luck, on both answers, and most of all when one answer is rare.",
        Passage(14, "Agreement beyond chance", "accuracy_paradox"),
        forms="agreement instead of kappa; lucky noes left out",
    ),
    Misconception(
        "labels taken for the truth",
        "A test measures how well a model matches the labels, and some labels are wrong.",
        Passage(14, "The ceiling", "label_noise"),
        forms="two wrongs left out; the noise subtracted; one ceiling for every metric; the "
        "ceiling taken for a hard limit; noise taken always to lower a score",
    ),
    Misconception(
        "votes taken to remove every error",
        "A vote removes raters' separate slips, but not the errors that they share.",
        Passage(14, "Majority votes", "label_noise"),
        forms="shared errors left out; shared errors taken as independent; only unanimous errors "
        "counted; repeated verdicts taken for new evidence",
    ),
    Misconception(
        "a judge's pass rate taken at face value",
        "A judge is a classifier. The rate that it reports includes its errors.",
        Passage(14, "A language model as a judge", "judge_correction"),
        forms="the reported rate left uncorrected; an interval on the uncorrected rate; the judge "
        "still taken for the truth",
    ),
    Misconception(
        "the judge's errors wrongly undone",
        "The true rate is how far the report has come from 1 − specificity to the sensitivity.",
        Passage(14, "Correcting the pass rate", "judge_correction"),
        forms="false passes left in; the correction not rescaled; the judge's errors applied "
        "again; the judge's two rates swapped",
    ),
    Misconception(
        "the judge's rates taken as exact",
        "A judge's sensitivity and specificity are estimates, and their luck widens the interval.",
        Passage(14, "An interval for the corrected rate", "judge_correction"),
        forms="more verdicts taken to cure the judge",
    ),
    Misconception(
        "lift not measured against chance",
        "Lift is a list's precision divided by the prevalence, which is the precision of luck.",
        Passage(15, "A fixed budget", "budget_explorer"),
        forms="precision instead of lift; recall instead of lift; lift taken for a difference; "
        "lift upside down; recall divided by the prevalence",
    ),
    Misconception(
        "the ceiling on recall at k forgotten",
        "A list of k records holds at most k positives, however good the model.",
        Passage(15, "A fixed budget", "budget_explorer"),
        forms="recall at k compared with the prevalence",
    ),
    Misconception(
        "reciprocal rank averaged wrongly",
        "Every query earns one over the rank of its first relevant result, or 0 if it has none.",
        Passage(15, "The first good result", "search_by_example"),
        forms="failed queries left out; one over the mean rank; every relevant result credited; "
        "the last relevant result taken",
    ),
    Misconception(
        "relevant results never returned left out",
        "Average precision is a mean over all the relevant records, returned or not.",
        Passage(15, "All the good results", "search_by_example"),
        forms="divided by the results",
    ),
    Misconception(
        "nDCG measured against the wrong ideal",
        "nDCG divides by the DCG of the best k records, whether or not the search showed them.",
        Passage(15, "Good, better, best", "rank_discounts"),
        forms="DCG not compared with the ideal; the ideal made from the results shown; the ideal "
        "not cut at k; the ideal sorted from the worst",
    ),
    Misconception(
        "unjudged taken for irrelevant",
        "A result that nobody judged may be relevant, so the true precision lies in a range.",
        Passage(15, "Results that nobody judged", "unjudged_results"),
        forms="unjudged results dropped",
    ),
    Misconception(
        "right cells taken for right records",
        "With several labels, most cells can be right while many records have a mistake.",
        Passage(15, "Several labels for each record", "averaging_explorer"),
        forms="wrong records taken for wrong cells; one right label taken for enough",
    ),
)

_BY_MISTAKE = {
    mistake: entry
    for entry in CATALOGUE
    for mistake in (entry.name, *filter(None, entry.forms.split("; ")))
}


def misconception_behind(mistake: str | None) -> Misconception | None:
    """The entry for the name in a verdict."""
    return _BY_MISTAKE.get(mistake or "")
