import pytest

from tests.classroom.collecting.downloads import SmallCourse


@pytest.fixture
def course(tmp_path):
    return SmallCourse(tmp_path)
