"""How soon practice finds simulated learners' misconceptions, and how long a problem takes to come.

This is a simulation, and says nothing of people. Each learner holds three misconceptions from those
that the families can reveal, and is never cured. Whenever a problem lets them make one, they do,
but for the times that they guess or slip. Their answers go through the real checks.

    python -m benchmarks.practice [LEARNERS]
"""

import sys
import time
from contextlib import chdir
from random import Random
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from cmlearn.syllabus import LESSONS
from cmlearn.tutor.choosing import fresh_question
from cmlearn.tutor.evidence import shown_by
from cmlearn.tutor.learner import CONFIRMED
from cmlearn.tutor.round_widget import RoundWidget
from cmlearn.tutor.rounds import MAX_COUNT, Round

HELD = 3
GUESS = 0.1  # They pick any option.
SLIP = 0.1  # They would have been right, and pick a wrong option.
EVERY_LESSON = [lesson.number for lesson in LESSONS]


class RandomOrder(Round):
    """Every family once, shuffled, and then again: this beats drawing with replacement."""

    def _next(self):
        if len(self.turns) % len(self.pool) == 0:
            self.chance.shuffle(self.pool)
        return fresh_question(self.pool[len(self.turns) % len(self.pool)], self.chance)


def answer(round_, held, chance):
    question = round_.turn.question
    if not question.choices:  # Code: a holder cannot find the bug, which names no mistake.
        if held & set(question.tested) or chance.random() < SLIP:
            return round_.give_up()
        return round_._take(question.problem.check(question.problem.answer))
    verdicts = {key: question.problem.check(c.answer) for key, c in question.choices.items()}
    tempting = [letter for letter, verdict in verdicts.items() if shown_by(verdict) in held]
    if chance.random() < GUESS:
        return round_.pick(chance.choice(list(verdicts)))
    is_right = chance.random() >= SLIP
    others = [letter for letter, verdict in verdicts.items() if verdict.passed == is_right]
    return round_.pick(chance.choice(tempting or others))


def simulate(kind, seed):
    """The problems until all three have been named once, and until all three are confirmed, and
    how many that the learner does not hold were confirmed on the way."""
    chance = Random(seed)
    with TemporaryDirectory() as folder, chdir(folder):
        round_ = kind(EVERY_LESSON, MAX_COUNT, seed=seed)
        held = set(chance.sample(revealed(round_.pool), HELD))
        named, confirmed, all_named = set(), set(), MAX_COUNT
        while not held <= confirmed and not round_.is_finished:
            answer(round_, held, chance)
            showed, asked = round_.turn.first_try.showed, len(round_.turns)
            named.add(showed)
            if showed and round_.learner.beliefs[showed] >= CONFIRMED:
                confirmed.add(showed)
            if held <= named:
                all_named = min(all_named, asked)
            round_.go_on()
    return all_named, asked, len(confirmed - held)


def revealed(pool):
    """By a number or a choice."""
    asked = [family for family in pool if fresh_question(family, Random(0)).choices]
    return sorted({name for family in asked for name in family.reveals})


def milliseconds_to_next(problems=300):
    """Python's time from the press of Next to the finished page."""
    with TemporaryDirectory() as folder, chdir(folder):
        widget, chance = RoundWidget(Round(EVERY_LESSON, problems + 1, seed=0)), Random(0)
        for _ in range(problems):
            answer(widget.round, set(), chance)
            began = time.process_time()
            widget.respond([{"action": "go_on", "page": widget.frame["page"]}])
            yield (time.process_time() - began) * 1000


if __name__ == "__main__":
    learners = int(sys.argv[1]) if sys.argv[1:] else 200
    print(f"{learners} simulated learners: mean (median) problems until all {HELD} are")
    for label, kind in (("practice", Round), ("random order", RandomOrder)):
        named, confirmed, false = zip(*(simulate(kind, s) for s in range(learners)), strict=True)
        print(
            f"{label:>13}: named {mean(named):.1f} ({median(named):g}), confirmed "
            f"{mean(confirmed):.1f} ({median(confirmed):g}); {mean(false):.2f} confirmed falsely"
        )
    times = list(milliseconds_to_next())
    print(
        f"Next problem: median {median(times):.1f} ms, 99th percentile "
        f"{quantiles(times, n=100)[-1]:.1f} ms, slowest {max(times):.1f} ms"
    )
