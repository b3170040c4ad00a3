"""Search for one or two small edits that make a wrong function right, and say where they are.

The search runs edited copies of the learner's code, so only a learner's own check calls it.
"""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from cmlearn.checking.calling import Case, Leash, OutOfTime, leashed
from cmlearn.checking.cases import record_count
from cmlearn.checking.diagnosis import Trial
from cmlearn.checking.edits import Edit, edited, edits_of
from cmlearn.checking.listing import Line, Listing
from cmlearn.checking.plain import Plain, is_number, leaves, same

SECONDS = 0.8
_PROBES = 8
_AS_LIKELY = 0.8  # Repairs whose rarities differ by less are both mentioned.
_RIVAL_PAIRS = 200  # how many more are tried once one has passed

Answered = Sequence[tuple[Case, Plain]]
Edits = tuple[Edit, ...]


class Repair(NamedTuple):
    listing: Listing
    edits: Edits
    rivals: list[Edit]  # single edits to other lines, which do as well
    is_complete: bool  # or else 0/0 is still not handled
    halves: list[list[Trial]]  # for two edits, what the function does with each one alone

    @property
    def line(self) -> int | None:
        lines = map(self._line, self.edits)
        return next((line.number for line in lines if not line.in_helper), None)

    @property
    def pointers(self) -> list[str]:
        """Where to look and what for, a paragraph for each slip."""
        size = "One small change" if len(self.edits) == 1 else "Two small changes"
        rest = "" if self.is_complete else ", except where a denominator is zero"
        first, *others = (f"{self._place(edit)}: {edit.kind.value}." for edit in self.edits)
        if len({(edit.line, edit.kind) for edit in self.edits}) < len(self.edits):
            first, others = f"{first[:-1]}, in two places.", []
        return [
            f"{size} would make it pass{rest}. Look at {first}",
            *(f"Then look at {other}" for other in others),
            *(f"If that line is as you meant it, look at {self._place(e)}." for e in self.rivals),
        ]

    @property
    def instructions(self) -> str:
        def instruction(edit: Edit) -> str:
            if edit.advice:
                return f"See {self._place(edit)}. {edit.advice}"
            together = [e for e in self.edits if e.line == edit.line and not e.advice]
            lines = (edited(self.listing.source, together) or "").split("\n")
            end = max(splice.end for each in together for splice in each.splices)
            below = self.listing.source[end:].count("\n")
            new = " ".join(map(str.strip, lines[edit.line - 1 : len(lines) - below]))
            return f"Change {self._place(edit)}, to {_quoted(new)}."

        return " ".join(dict.fromkeys(map(instruction, self.edits)))

    def _line(self, edit: Edit) -> Line:
        return self.listing.lines[edit.line - 1]

    def _place(self, edit: Edit) -> str:
        line = self._line(edit)
        helper = f" of `{line.function}`" if line.in_helper else ""
        return f"line {line.number}{helper}, {_quoted(line.text)}"


def _quoted(code: str) -> str:
    return "`" + code.replace("`", "'") + "`"


def find_repair(
    listing: Listing,
    trials: list[Trial],
    further: Callable[[], Answered],
    off_limits: Collection[str],
    *,
    thorough: bool,
    excused: Callable[[Trial], bool],
) -> Repair | None:
    """A repair passes the cases of `trials`, and `further` ones, which rule out a coincidence.

    Where none is found, one will do whose only failures are `excused`. A search that is not
    `thorough` tries only the commoner edits, one at a time.
    """
    with leashed(off_limits, SECONDS) as leash:
        search = _Search(listing, trials, further, leash, excused)
        with suppress(OutOfTime):
            if search.reproduces():
                search.try_singles(rarest=3 if thorough else 1.7)
                if thorough and not search.found:
                    search.try_pairs()
        return search.best()


class _Found(NamedTuple):
    rarity: float
    edits: Edits
    is_complete: bool
    halves: list[list[Trial]]


class _Search:
    def __init__(
        self,
        listing: Listing,
        trials: list[Trial],
        further: Callable[[], Answered],
        leash: Leash,
        excused: Callable[[Trial], bool],
    ) -> None:
        self._listing, self._trials, self._further = listing, trials, further
        self._leash, self._excused = leash, excused
        self._probes = _probes(trials)
        self._hardest = [(probe.case, probe.expected) for probe in self._probes]
        self._promise: dict[Edit, float] = {}
        self.found: list[_Found] = []

    def reproduces(self) -> bool:
        """The source may have changed since it was run, or the function may depend on chance."""
        function = self._function(())
        return function is not None and all(
            self._try(function, probe.case, probe.expected).result.kind == probe.result.kind
            and str(self._try(function, probe.case, None).result.value) == str(probe.result.value)
            for probe in self._probes
        )

    def try_singles(self, rarest: float) -> None:
        for edit in edits_of(self._listing.source):
            if edit.rarity > min([rarest, *(each.rarity + 1 for each in self.found)]):
                return
            if function := self._function((edit,)):
                first = self._try(function, self._probes[0].case, self._probes[0].expected)
                if self._is_met(first):
                    self._confirm(function, (edit,))
                if first.result.kind == "value" or first.result.kind == self._probes[0].result.kind:
                    self._promise[edit] = 0

    def try_pairs(self) -> None:
        """There are too many to try, so those come first in which one edit helps by itself."""
        before = sum(map(_closeness, self._probes))
        for edit in self._promise:
            if edit.rarity < 2.3 and (function := self._function((edit,))):
                tried = (self._try(function, p.case, p.expected) for p in self._probes)
                self._promise[edit] = sum(map(_closeness, tried)) - before
        promise = self._promise
        leads = sorted(promise, key=lambda edit: 2 * edit.rarity - promise[edit])
        seconds = sorted(promise, key=lambda edit: edit.rarity - 0.5 * (promise[edit] > 0.5))
        seen, rivals = set(), 0
        for pair in _likeliest_first(leads, seconds):
            if (key := frozenset(pair)) not in seen and (function := self._function(pair)):
                seen.add(key)
                self._confirm(function, tuple(sorted(pair, key=lambda edit: edit.line)))
            if (rivals := rivals + bool(self.found)) > _RIVAL_PAIRS:
                return

    def best(self) -> Repair | None:
        if not self.found:
            return None
        best, *others = sorted(self.found)
        rivals = {
            other.edits[0].line: other.edits[0]
            for other in others
            if len(other.edits) == 1 and other.rarity < best.rarity + _AS_LIKELY
        }
        rivals.pop(best.edits[0].line, None)
        return Repair(self._listing, best.edits, [*rivals.values()][:2], *best[2:])

    def _confirm(self, function: Callable[..., Any], edits: Edits) -> None:
        for case, expected in self._hardest:
            if not self._is_met(self._try(function, case, expected)):
                return
        rarity = self._rarity(edits)
        if self.found and rarity > min(self.found).rarity + _AS_LIKELY:
            return
        is_complete = True
        for case, expected in self._every_case():
            trial = self._try(function, case, expected)
            if not self._is_met(trial):
                self._hardest.insert(1, (case, expected))  # It will catch the like of this edit.
                return
            is_complete &= not trial.failed
        is_two_slips = len({edit.line for edit in edits}) == 2  # On one line, it may be one idea.
        halves = [self._function((edit,)) for edit in edits] if is_two_slips else []
        results = [[self._try(f, t.case, t.expected) for t in self._trials] for f in halves if f]
        rarity += (not is_complete) + len(self.found) * 1e-6
        self.found.append(_Found(rarity, edits, is_complete, results))

    def _every_case(self) -> Iterator[tuple[Case, Plain]]:
        yield from ((trial.case, trial.expected) for trial in self._trials)
        yield from self._further()

    def _rarity(self, edits: Edits) -> float:
        """A slip tends to leave a variable unused. An edit that does so is working around one."""
        source = self._listing.source
        unused = _unused(edited(source, edits) or "") - _unused(source)
        in_helpers = sum(self._listing.lines[edit.line - 1].in_helper for edit in edits)
        return sum(edit.rarity for edit in edits) + 0.7 * unused + 0.2 * in_helpers

    def _function(self, edits: Iterable[Edit]) -> Callable[..., Any] | None:
        self._leash.check_time()
        source = edited(self._listing.source, edits)
        with suppress(Exception):
            return self._listing.compiled(source) if source else None
        return None

    def _try(self, function: Callable[..., Any], case: Case, expected: Plain) -> Trial:
        steps = 400 + 20 * _size(case) ** 2
        result = self._leash.run(function, case, steps)
        return Trial(case, expected, result, self._trials[0].tolerance)

    def _is_met(self, trial: Trial) -> bool:
        return not trial.failed or self._excused(trial)


def _size(case: Case) -> int:
    return max((getattr(part, "size", 1) for part in case.values()), default=1)


def _probes(trials: list[Trial]) -> list[Trial]:
    """A few small and varied trials. The first is a failure that few edits will mend by luck."""
    failures = [trial for trial in trials if trial.failed]
    if stopped := [trial for trial in failures if trial.result.kind == "stopped"]:
        return stopped[:1]
    small = [trial for trial in trials if record_count(trial.case) <= 8]

    def variety(trial: Trial) -> tuple[bool, int, int]:
        values = {*map(str, leaves(trial.expected))} - {"0", "1", "0.0", "1.0", "0.5"}
        return record_count(trial.case) <= 8, len(values), -abs(record_count(trial.case) - 6)

    def spread(among: list[Trial], most: int) -> list[Trial]:
        return among[:: len(among) // most + 1]

    return [
        max(failures, key=variety),
        *spread([trial for trial in small if trial.failed], _PROBES - 3),
        *spread([trial for trial in small if not trial.failed], 2),
    ]


def _closeness(trial: Trial) -> float:
    """From 0 to 1. Being near counts for a little, and being right in part for more."""
    given, expected = leaves(trial.result.value), leaves(trial.expected)
    if trial.result.kind != "value" or len(given) != len(expected):
        return 0

    def closeness(ours: Plain, right: Plain) -> float:
        if same(ours, right, trial.tolerance):
            return 1
        gap = abs(ours - right) if is_number(ours) and is_number(right) else None
        return 0.1 + 0.3 * abs(right) / (abs(right) + gap) if gap and gap < 1e300 else 0.05

    return sum(map(closeness, given, expected)) / max(len(expected), 1)


def _likeliest_first(leads: list[Edit], seconds: list[Edit]) -> Iterator[Edits]:
    """Every pair, in rounds. In each, the lead in nth place gets 1/n as many partners."""
    tried = [0] * len(leads)
    for reach in count(50, 50):
        for place, lead in enumerate(leads[:reach]):
            partners = seconds[tried[place] : reach // (place + 1)]
            tried[place] += len(partners)
            yield from ((lead, partner) for partner in partners)
        if not leads or tried[-1] == len(seconds):
            return


def _unused(source: str) -> int:
    """How many variables and parameters are never read."""
    total = 0
    for function in ast.parse(source).body:
        nodes = list(ast.walk(function))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        known = {node.arg for node in nodes if isinstance(node, ast.arg)} | {n.id for n in names}
        total += len(known - {name.id for name in names if isinstance(name.ctx, ast.Load)})
    return total
