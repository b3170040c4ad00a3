"""For tests of what some systems cannot do."""

import sys
from contextlib import suppress

import pytest

WINDOWS = sys.platform == "win32"


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


def link(path, target):
    """Windows makes a link only for an administrator or a developer, and Wine only pretends to."""
    with suppress(*[OSError] * WINDOWS):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("Links cannot be made here.")
