import pytest

from tests.website.visiting import built, serving


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The self-study course, which stays published at the address that it was built for."""
    folder = tmp_path_factory.mktemp("public") / "course"
    with serving(folder) as url:
        yield built(folder, "--url", url)
