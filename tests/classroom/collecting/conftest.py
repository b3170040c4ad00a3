import pytest

from tests.classroom.collecting.downloads import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
