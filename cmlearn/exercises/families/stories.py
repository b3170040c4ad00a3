"""Made-up fields of use for problems, and the forms in which their counts can be shown."""

from typing import NamedTuple

from cmlearn.checking.problems import Dice, Redraw
from cmlearn.metrics import ConfusionMatrix


class Story(NamedTuple):
    """Reads as "A MODEL checks RECORDS, to flag those that are POSITIVE"."""

    model: str
    record: str
    records: str
    positive: str  # An adjective, as is `negative`.
    negative: str
    prevalence: tuple[float, float]  # The believable range.
    false_alarm: str  # What a false positive leads to.
    miss: str

    @property
    def one(self) -> str:
        """One record, with its article."""
        return f"{'an' if self.record[0] in 'aeiou' else 'a'} {self.record}"

    @property
    def opening(self) -> str:
        return (
            f"A {self.model} checks {self.records}, to flag those that are {self.positive}. "
            f"So *{self.positive}* is the positive class."
        )


STORIES = (
    Story(
        "mail filter",
        "email",
        "emails",
        "malicious",
        "harmless",
        (0.1, 0.4),
        "a wanted email is binned",
        "a scam reaches the inbox",
    ),
    Story(
        "blood test",
        "patient",
        "patients",
        "infected",
        "healthy",
        (0.04, 0.2),
        "a healthy patient is called back",
        "an infection goes untreated",
    ),
    Story(
        "fraud detector",
        "payment",
        "payments",
        "fraudulent",
        "honest",
        (0.02, 0.06),
        "an honest payment is blocked",
        "a fraud goes through",
    ),
    Story(
        "factory camera",
        "weld",
        "welds",
        "cracked",
        "sound",
        (0.03, 0.15),
        "a sound weld is redone",
        "a cracked weld is shipped",
    ),
    Story(
        "search tool",
        "document",
        "documents",
        "relevant",
        "irrelevant",
        (0.05, 0.25),
        "a lawyer reads a useless document",
        "evidence is overlooked",
    ),
    Story(
        "farm drone",
        "tree",
        "trees",
        "diseased",
        "healthy",
        (0.05, 0.3),
        "a healthy tree is sprayed",
        "the disease spreads",
    ),
    Story(
        "moderation model",
        "comment",
        "comments",
        "abusive",
        "civil",
        (0.04, 0.2),
        "a civil comment is hidden",
        "abuse stays on the page",
    ),
    Story(
        "leak sensor",
        "pipe",
        "pipes",
        "leaking",
        "intact",
        (0.03, 0.15),
        "a road is dug up for nothing",
        "water goes on leaking",
    ),
    Story(
        "food test",
        "sample",
        "samples",
        "contaminated",
        "clean",
        (0.03, 0.12),
        "good food is thrown away",
        "bad food is sold",
    ),
    Story(
        "bird recorder",
        "nest",
        "nests",
        "occupied",
        "empty",
        (0.2, 0.45),
        "a ranger guards an empty nest",
        "a brood goes unprotected",
    ),
)


def draw_matrix(dice: Dice, story: Story, total: int = 0) -> ConfusionMatrix:
    """A useful but imperfect model's counts. Each is a plural, and no two are equal."""
    total = total or dice.whole(400, 2_000, 100)
    positives = round(total * dice.share(*story.prevalence, places=3))
    tp = round(positives * dice.share(0.55, 0.92))
    fp = round((total - positives) * dice.share(0.02, 0.18))
    cells = {"tp": tp, "fp": fp, "fn": positives - tp, "tn": total - positives - fp}
    if len(set(cells.values())) < 4 or min(cells.values()) < 2:
        raise Redraw
    return ConfusionMatrix(**cells)


def table(*rows: tuple[object, ...]) -> str:
    """Markdown. The first row is the header."""
    head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    return "\n".join([head, "|:--" + "|--:" * (len(rows[0]) - 1) + "|", *body])


def as_table(dice: Dice, story: Story, m: ConfusionMatrix) -> str:
    """The matrix in any of its layouts, with headings that say which."""
    actual = dice.shuffled([f"Really {story.positive}", f"Really {story.negative}"])
    predicted = dice.shuffled(["Flagged", "Not flagged"])
    counts = {
        frozenset([f"Really {story.positive}", "Flagged"]): m.tp,
        frozenset([f"Really {story.positive}", "Not flagged"]): m.fn,
        frozenset([f"Really {story.negative}", "Flagged"]): m.fp,
        frozenset([f"Really {story.negative}", "Not flagged"]): m.tn,
    }
    rows, columns = dice.shuffled([actual, predicted])
    body = ((row, *(f"{counts[frozenset([row, c])]:,}" for c in columns)) for row in rows)
    return table((story.records.capitalize(), *columns), *body)


def as_paragraph(dice: Dice, story: Story, m: ConfusionMatrix) -> str:
    """Totals and one cell, from which the other cells follow."""
    s = story
    from_truth = (
        f"Of {m.total:,} {s.records}, {m.positives:,} are {s.positive}. The {s.model} flags "
        f"{m.tp:,} of those, and also {m.fp:,} of the {s.negative} ones."
    )
    from_flags = (
        f"Of {m.total:,} {s.records}, it flags {m.flagged:,}, and {m.tp:,} of those turn out to be "
        f"{s.positive}. In all, {m.positives:,} of the {s.records} are {s.positive}."
    )
    return dice.form(from_truth, from_flags)


def as_records(dice: Dice, story: Story, m: ConfusionMatrix) -> str:
    """A row for each record, so the matrix must be small."""
    yes, no = story.positive, story.negative
    kinds = {(yes, "yes"): m.tp, (no, "yes"): m.fp, (yes, "no"): m.fn, (no, "no"): m.tn}
    records = dice.shuffled([kind for kind, count in kinds.items() for _ in range(int(count))])
    rows = ((number, *record) for number, record in enumerate(records, start=1))
    listed = table((story.record.capitalize(), "Really", "Flagged?"), *rows)
    return f"{hand_picked(story, len(records))}\n\n{listed}"


def hand_picked(story: Story, count: int) -> str:
    """Why a short list holds more positives than its story would."""
    return f"It is tried on {count} {story.records}, hand-picked to include both kinds."


def draw_case(dice: Dice) -> tuple[Story, ConfusionMatrix, str]:
    """A story, its counts, and Markdown that sets out both in one of the three forms."""
    story, show = dice.pick(STORIES), dice.form(as_table, as_paragraph, as_records)
    if show is as_records:
        (tp, tn), (fp, fn) = dice.shuffled(range(4, 8))[:2], dice.shuffled([2, 3])
        m = ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
    else:
        m = draw_matrix(dice, story)
    return story, m, f"{story.opening}\n\n{show(dice, story, m)}"


def draw_scores(dice: Dice, count: int, tied: bool = False) -> tuple[list[int], list[float]]:
    """Labels, at least two of each, and falling scores. If `tied`, one of each share a score."""
    scores = [each / 100 for each in sorted(dice.shuffled(range(10, 100, 5))[:count], reverse=True)]
    labels = [int(dice.share(0, 1) < 0.25 + score / 2) for score in scores]
    if tied:
        first = dice.whole(0, count - 2)
        scores[first + 1], labels[first + 1] = scores[first], 1 - labels[first]
    if not 2 <= sum(labels) <= count - 2:
        raise Redraw
    return labels, scores


def as_scores(story: Story, labels: list[int], scores: list[float]) -> str:
    """The story, and a row for each scored record."""
    kinds = story.negative, story.positive
    rows = ((kinds[label], f"{score:.2f}") for label, score in zip(labels, scores, strict=True))
    return (
        f"{story.opening} It gives each {story.record} a score: the higher, the likelier "
        f"that one is to be {story.positive}. {hand_picked(story, len(labels))}\n\n"
        f"{table(('Really', 'Score'), *rows)}"
    )
