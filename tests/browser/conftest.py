import pytest

from tests.browser.chromium import chromium
from tests.browser.lab import jupyterlab


# A module at a time, because Playwright's event loop gets in the way of other tests' kernels.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("workspace")) as running:
        yield running
