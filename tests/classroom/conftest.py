import pytest

from cmlearn.classroom.creating import create_course
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import copy_of, course_at


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """A course of the first lesson alone. Tests change copies of it."""
    folder = tmp_path_factory.mktemp("new") / "statistics 101"
    create_course(folder, LESSONS[:1])
    return course_at(folder)


@pytest.fixture
def course(new_course, tmp_path):
    return copy_of(new_course, tmp_path / "course")
