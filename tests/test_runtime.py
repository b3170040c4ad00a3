"""The progress bar of a download follows the bytes that have arrived."""

import io
import time

import pytest
from tqdm import tqdm

from cmlearn import runtime


def test_a_download_that_is_cut_short_shows_how_far_it_got_and_leaves_nothing(
    tmp_path, monkeypatch
):
    screen = io.StringIO()

    def on_a_terminal(*arguments, **options):
        return tqdm(*arguments, **options | {"file": screen, "disable": False})

    monkeypatch.setattr(runtime, "tqdm", on_a_terminal)
    monkeypatch.setattr(runtime, "cache", lambda: tmp_path)
    with pytest.raises(KeyboardInterrupt), runtime._downloading("it", 1000) as folder:
        (folder / "part").mkdir()
        (folder / "part" / "file").write_bytes(b"x" * 400)
        deadline = time.monotonic() + 30
        while "40%" not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.05)
        raise KeyboardInterrupt
    assert "40%" in screen.getvalue().split("\r")[-1]
    assert list(tmp_path.iterdir()) == []
