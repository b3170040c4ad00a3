"""The shell's half in Python."""

from cmlearn.drawing.canvas import Canvas
from cmlearn.widgets.controls import Slider
from cmlearn.widgets.explorer import Explorer


def test_a_batch_is_drawn_once_and_always_answered():
    drawn = []

    def draw(a, b):
        drawn.append((a, b))
        return Canvas(50).figure(f"{a} and {b}")

    widget = Explorer(draw, a=Slider("A", 0, range(9)), b=Slider("B", 0, range(9)))
    widget.respond([{"control": "a", "position": 3}, {"control": "b", "position": 5}], "first")
    widget.respond([{"control": "a", "position": 3}, {"control": "b", "position": 99}], "second")
    assert drawn == [(0, 0), (3, 5)]
    assert widget.frame["answers"] == "second"


def test_a_failed_drawing_is_reported_and_the_controls_still_match_the_picture():
    widget = Explorer(lambda n: Canvas(50).figure(f"{6 / n}"), n=Slider("N", 2, range(4)))
    widget.respond([{"control": "n", "position": 0}])
    assert "ZeroDivisionError" in widget.frame["problem"]
    assert widget.frame["controls"][0]["text"] == "2"
    assert widget.figure.alt == "3.0"
