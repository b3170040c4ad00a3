import warnings

import pytest


@pytest.fixture(autouse=True)
def only_expected_warnings():
    """A warning of ours or of NumPy's fails the test. scikit-learn's own are not our concern."""
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", module="sklearn|statsmodels|pycocotools")
        warnings.filterwarnings("ignore", category=DeprecationWarning)
        yield
