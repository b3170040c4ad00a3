"""Publishing: results as a spreadsheet, a page for each student, a class page and LMS imports."""

from cmlearn.classroom.publishing.exports import export
from cmlearn.classroom.publishing.pages import publish
from cmlearn.classroom.publishing.terminal import summary

__all__ = ["export", "publish", "summary"]
