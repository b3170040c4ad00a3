"""The tables that cmlearn adds to the gradebook. nbgrader ignores them."""

from datetime import datetime

from nbgrader.api import Gradebook
from sqlalchemy import JSON
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class _Table(DeclarativeBase):
    pass


def add_tables(gradebook: Gradebook) -> None:
    _Table.metadata.create_all(gradebook.db.connection())


class Held(_Table):
    """A submission that waits for a person as a whole, and not for the mark of any one cell."""

    __tablename__ = "cmlearn_held"

    submission_id: Mapped[str] = mapped_column(primary_key=True)


class Basis(_Table):
    """What one of nbgrader's grades is about."""

    __tablename__ = "cmlearn_basis"

    grade_id: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]  # a digest of the one that the formgrader now shows
    # A person's mark and what it was given for, once any of that has changed.
    mark: Mapped[float | None]
    marked_answer: Mapped[str | None]
    marked_out_of: Mapped[float | None]
    marked_auto_score: Mapped[float | None]


class Ticks(_Table):
    """The rubric's rows behind a mark. They stand until the formgrader gives another."""

    __tablename__ = "cmlearn_ticks"

    grade_id: Mapped[str] = mapped_column(primary_key=True)
    mark: Mapped[float]
    rows: Mapped[list[str]] = mapped_column(JSON)


class Claim(_Table):
    """The answer that a marker has open, which the others are not offered."""

    __tablename__ = "cmlearn_claim"

    marker: Mapped[str] = mapped_column(primary_key=True)
    grade_id: Mapped[str]
    since: Mapped[int]  # Unix time


class Extension(_Table):
    """nbgrader keeps an extension with the work, but most are given before there is any."""

    __tablename__ = "cmlearn_extension"

    assignment_id: Mapped[str] = mapped_column(primary_key=True)
    student_id: Mapped[str] = mapped_column(primary_key=True)
    until: Mapped[datetime]  # UTC


class StoredLateRule(_Table):
    __tablename__ = "cmlearn_late_rule"

    assignment_id: Mapped[str] = mapped_column(primary_key=True)  # empty for the whole course
    rule: Mapped[str]
