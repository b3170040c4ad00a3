"""Signs of copying, for a person to judge. They change no score, and no student is shown them.

Text is compared as *phrases*: every run of a few words, or of a few tokens of code. Students are
found through an index of what they wrote, so the work grows with the class, not with its pairs.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, combinations, groupby
from typing import NamedTuple

from cmlearn.classroom.results import AssignmentResults, ItemResult, ItemStatus, Student
from cmlearn.drawing.words import plural

PHRASE = 6  # words or tokens
# How many phrases must be shared, beyond those of the handout, before that is a sign.
FEWEST_OF_PROSE = 15
FEWEST_OF_CODE = 60
FEWEST_OF_A_SOLUTION = 90
MOST_PARTNERS = 8  # Of those who wrote one thing, each is compared with only so many.
FALSE_ALARMS = 0.1  # in a class, from numbers that agree by chance

_COMMENT = re.compile(r"#.*")
_WORD, _TOKEN = re.compile(r"\w+"), re.compile(r"#.*|(\w+|\S)")

Phrase = tuple[str, ...]
Answers = dict[str, ItemResult]  # One student's, by name.
Pair = tuple[int, int]


class Side(NamedTuple):
    whose: str
    pieces: list[tuple[str, bool]]  # The text, and whether the other side has each piece too.
    asked: str = ""  # Their own question, as Markdown.


class Exhibit(NamedTuple):
    question: str
    sides: tuple[Side, Side]


class Sign(NamedTuple):
    kind: str
    students: Sequence[Student]
    why: str
    exhibits: list[Exhibit]


class Writing(NamedTuple):
    """The comments in code count as prose."""

    prose: frozenset[Phrase]
    code: frozenset[Phrase]


def signs_of_copying(
    results: AssignmentResults, handout: Iterable[str], solutions: Mapping[str, str]
) -> list[Sign]:
    """`handout` is the text that everybody was given. `solutions` are public, by question."""
    comparison = _Comparison(results, handout, solutions)
    return [
        *comparison.borrowed_numbers(),
        *comparison.shared_work(),
        *comparison.public_solutions(),
    ]


class _Comparison:
    def __init__(
        self, results: AssignmentResults, handout: Iterable[str], solutions: Mapping[str, str]
    ) -> None:
        self.students = [result.student for result in results.scored]
        self.answers = [{item.name: item for item in result.items} for result in results.scored]
        self.solutions = solutions
        self._in_any_form = cache(_in_any_form)
        self.given = frozenset().union(*map(self._in_any_form, handout))
        # More than this many writers make a thing usual: a class is taught the same idioms.
        self.few = max(3, len(self.students) // 25)

    def _written(self, text: str, item: ItemResult) -> Writing:
        """What is not in the handout, or in this student's own question."""
        prose, code = (_phrases(part) - self.given for part in _parts(text, item.answer_is_code))
        if item.drawn and (prose or code):
            asked = self._in_any_form(f"{item.drawn.prompt}\n{item.drawn.right}")
            return Writing(prose - asked, code - asked)
        return Writing(prose, code)

    def public_solutions(self) -> Iterator[Sign]:
        models: dict[str, Writing] = {}
        for student, answers in zip(self.students, self.answers, strict=True):
            essays, programs, copied = [], [], set[Phrase]()
            for name, item in answers.items():
                if name not in self.solutions or item.drawn:
                    continue
                if name not in models:
                    models[name] = self._written(self.solutions[name], item)
                model, theirs = models[name], self._written(item.answer, item)
                if len(model.prose & theirs.prose) >= FEWEST_OF_PROSE:
                    essays.append(name)
                elif model.code and model.code <= theirs.code:
                    programs.append(name)
                    copied |= model.code
            possible = len(frozenset().union(*(model.code for model in models.values())))
            enough = min(FEWEST_OF_A_SOLUTION, max(FEWEST_OF_CODE, 0.75 * possible))
            if essays or len(copied) >= enough:
                exhibits = [
                    _exhibit(
                        answers[name],
                        (student.label, answers[name].answer),
                        ("The public solution", self.solutions[name]),
                    )
                    for name in essays + programs
                ]
                why = f"Word for word in {plural(len(exhibits), 'answer')}."
                yield Sign("The public solutions", [student], why, exhibits)

    def shared_work(self) -> Iterator[Sign]:
        found: dict[Pair, dict[str, list[str]]] = defaultdict(dict)
        for pair, why, names in chain(self._shared_text(), self._shared_mistakes()):
            found[pair][why] = names
        listed = set[int]()
        for a, b in sorted(found, key=lambda pair: (-len(found[pair]), pair)):
            if not listed >= {a, b}:  # Five who share one text need not fill ten entries.
                listed |= {a, b}
                names = list(dict.fromkeys(chain(*found[a, b].values())))
                exhibits = [self._side_by_side(a, b, name) for name in names]
                students = [self.students[a], self.students[b]]
                yield Sign("Unusual shared work", students, " ".join(found[a, b]), exhibits)

    def _shared_text(self) -> Iterator[tuple[Pair, str, list[str]]]:
        public = frozenset().union(*map(self._in_any_form, self.solutions.values()))
        prose: list[dict[str, frozenset[Phrase]]] = [{} for _ in self.answers]
        code: list[dict[str, frozenset[Phrase]]] = [{} for _ in self.answers]
        for student, answers in enumerate(self.answers):
            for name, item in answers.items():
                written = self._written(item.answer, item)
                prose[student][name], code[student][name] = (part - public for part in written)
        all_prose, all_code = (
            [frozenset().union(*each.values()) for each in part] for part in (prose, code)
        )
        # Stock phrases add up in honest essays too. A whole text is no idiom, however many have it.
        unusual = _overlaps(all_prose, self.few)
        for (a, b), shared in _overlaps(all_prose, len(prose)).items():
            if shared >= FEWEST_OF_PROSE:
                least = 0.5 if unusual[a, b] >= max(FEWEST_OF_PROSE, shared / 2) else 0.95
                alike = _alike(prose[a], prose[b], least)
                if sum(alike.values()) >= FEWEST_OF_PROSE:
                    yield (a, b), "Their prose or comments share long passages.", list(alike)
        for (a, b), shared in _overlaps(all_code, self.few).items():
            if shared >= FEWEST_OF_CODE / 2:
                both, either = all_code[a] & all_code[b], all_code[a] | all_code[b]
                if len(both) >= max(FEWEST_OF_CODE, 0.85 * len(either)):
                    why = "Their code is nearly the same, and unlike the class's."
                    yield (a, b), why, list(_alike(code[a], code[b], 0.5))

    def _shared_mistakes(self) -> Iterator[tuple[Pair, str, list[str]]]:
        slips = [set(filter(None, map(_odd_mistake, each.values()))) for each in self.answers]
        for (a, b), shared in _overlaps(slips, self.few).items():
            if shared > 1:
                names = sorted(name for name, _ in slips[a] & slips[b])
                yield (a, b), f"They gave the same unusual wrong answer {shared} times.", names

    def _side_by_side(self, a: int, b: int, name: str) -> Exhibit:
        one, other = ((self.students[s].label, self.answers[s][name].answer) for s in (a, b))
        return _exhibit(self.answers[a][name], one, other)

    def borrowed_numbers(self) -> Iterator[Sign]:
        """Wrong numbers that are right for one classmate, more often than by chance."""
        owners = cache(self._owners)
        for student, answers in enumerate(self.answers):
            wrong = {name: n for name, item in answers.items() if (n := _wrong_number(item))}
            fits: dict[int, dict[str, float]] = defaultdict(dict)
            for name, number in wrong.items() if len(wrong) > 1 else ():
                places = next((p for p in range(6) if round(number, p) == round(number, 9)), 6)
                by_number, versions = owners(name, places)
                by_version = by_number.get(round(number, places), {})
                # Some numbers, such as 2/3, are the answer to many versions.
                chance = max(3 * 0.1 ** min(_digits(number), 4), (len(by_version) - 1) / versions)
                for holders in by_version.values() if chance < 0.05 else ():
                    for other in holders:
                        fits[other][name] = chance

            def false_alarms(other: int, fits: dict = fits, tried: int = len(wrong)) -> float:
                ways = len(self.students) ** 2 * math.comb(tried, len(fits[other]))
                return ways * math.prod(fits[other].values())

            rivals = (other for other in fits if len(fits[other]) > 1 and other != student)
            best = min(rivals, key=false_alarms, default=None)
            if best is not None and false_alarms(best) < FALSE_ALARMS:
                yield self._borrowed(student, best, list(fits[best]))

    def _owners(self, name: str, places: int) -> tuple[dict[float, dict[str, list[int]]], int]:
        """Who had each right answer, by the version that they saw; and how many versions were."""
        owners: dict[float, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for student, answers in enumerate(self.answers):
            drawn = answers[name].drawn if name in answers else None
            if drawn and re.fullmatch(r"-?\d+\.?\d*(e-?\d+)?", drawn.right):
                owners[round(float(drawn.right), places)][drawn.prompt].append(student)
        return owners, max(1, sum(map(len, owners.values())))

    def _borrowed(self, student: int, other: int, names: list[str]) -> Sign:
        def side(who: int, name: str, told: str) -> Side:
            item = self.answers[who][name]
            assert item.drawn
            number = item.drawn.given if who == student else float(item.drawn.right)
            pieces = [(f"{told} ", False), (f"{number:.6g}", True)]
            return Side(self.students[who].label, pieces, item.drawn.prompt)

        exhibits = [
            Exhibit(name, (side(student, name, "Answered"), side(other, name, "The answer is")))
            for name in names
        ]
        first, second = self.students[student], self.students[other]
        why = (
            f"{len(names)} of the wrong answers of {first.label} are right for the questions of "
            f"{second.label}, who may know nothing of it."
        )
        return Sign("Another student's numbers", [first, second], why, exhibits)


def _overlaps(owned: Sequence[Iterable[Hashable]], most_owners: int) -> Counter[Pair]:
    """How many things each two students share, of those that at most so many have."""
    owners = defaultdict(list)
    for student, things in enumerate(owned):
        for thing in things:
            owners[thing].append(student)
    shared: Counter[Pair] = Counter()
    circles = Counter(tuple(each) for each in owners.values() if 1 < len(each) <= most_owners)
    for circle, number in circles.items():
        first, rest = circle[:MOST_PARTNERS], circle[MOST_PARTNERS:]
        for pair in (
            *combinations(first, 2),
            *zip(circle[MOST_PARTNERS - 1 :], rest, strict=False),
        ):
            shared[pair] += number
    return shared


def _alike(
    ours: Mapping[str, frozenset[Phrase]], theirs: Mapping[str, frozenset[Phrase]], least: float
) -> dict[str, int]:
    """The number of shared phrases in each answer where they are that share of the shorter."""
    sizes = {name: len(ours[name] & theirs[name]) for name in ours if name in theirs}
    return {n: k for n, k in sizes.items() if k and k >= least * min(len(ours[n]), len(theirs[n]))}


def _is_unexplained(item: ItemResult) -> bool:
    """Wrong, and not by a known mistake, which many make alone."""
    wrong = item.status is ItemStatus.FAILED and not item.written
    return wrong and not (item.verdict and item.verdict.misconception)


def _wrong_number(item: ItemResult) -> float | None:
    given = item.drawn.given if item.drawn and _is_unexplained(item) else None
    return given if isinstance(given, int | float) and math.isfinite(given) else None


def _odd_mistake(item: ItemResult) -> tuple[str, Hashable] | None:
    """A letter or a round number is the same by chance."""
    if not _is_unexplained(item):
        return None
    if item.drawn and item.drawn.given is not None:
        number = _wrong_number(item)
        return (item.name, f"{number:.6g}") if number and _digits(number) >= 3 else None
    tokens = tuple(match[1] for match in _tokens(item.answer))
    return (item.name, tokens) if len(tokens) > PHRASE else None


def _digits(number: float) -> int:
    return len(f"{abs(number):.5e}".partition("e")[0].replace(".", "").rstrip("0"))


def _words(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(text))


def _tokens(code: str) -> list[re.Match[str]]:
    return [match for match in _TOKEN.finditer(code) if match[1]]


def _parts(text: str, is_code: bool) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """The words of its prose, and the tokens of its code."""
    if not is_code:
        return _words(text), []
    comments = (comment.span() for comment in _COMMENT.finditer(text))
    return [word for span in comments for word in _WORD.finditer(text, *span)], _tokens(text)


def _each_phrase(matches: list[re.Match[str]]) -> Iterator[Phrase]:
    words = [match[0].casefold() for match in matches]
    return zip(*(words[start:] for start in range(PHRASE)), strict=False)


def _phrases(matches: list[re.Match[str]]) -> frozenset[Phrase]:
    return frozenset(_each_phrase(matches))


def _in_any_form(text: str) -> frozenset[Phrase]:
    """Read as prose, as code, and as the comments alone."""
    return frozenset().union(*map(_phrases, (_words(text), *_parts(text, is_code=True))))


def _exhibit(item: ItemResult, one: tuple[str, str], other: tuple[str, str]) -> Exhibit:
    def side(whose: str, text: str, rival: str) -> Side:
        marked = bytearray(len(text))
        for ours, theirs in zip(
            *(_parts(t, item.answer_is_code) for t in (text, rival)), strict=True
        ):
            shared = _phrases(theirs)
            for at, phrase in enumerate(_each_phrase(ours)):
                if phrase in shared:
                    start, end = ours[at].start(), ours[at + PHRASE - 1].end()
                    marked[start:end] = b"\1" * (end - start)
        runs = groupby(zip(text, marked, strict=True), key=lambda each: each[1])
        return Side(whose, [("".join(c for c, _ in run), bool(flag)) for flag, run in runs])

    return Exhibit(item.name, (side(*one, other[1]), side(*other, one[1])))
