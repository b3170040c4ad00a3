"""Use the faster sandbox where it works, and the other everywhere else."""

from collections.abc import Sequence
from contextlib import suppress

from cmlearn.classroom.sandbox import NoConfinement, Process, Sandbox


class FirstThatConfines(Sandbox):
    def __init__(self, first: Sandbox, second: Sandbox) -> None:
        self._first, self._second = first, second
        self._first_may_work = True

    def launch(self, imports: Sequence[str]) -> Process:
        if self._first_may_work:
            with suppress(NoConfinement):
                return self._first.launch(imports)
            self._first_may_work = False
        return self._second.launch(imports)

    def close(self) -> None:
        self._first.close()
        self._second.close()
