"""What is typed is what is drawn, or else the learner is told why not."""

import pytest
from sklearn.metrics import confusion_matrix

import cmlearn as cm
from tests.widgets.settings import type_in


def shown(frame, name):
    return next(state for state in frame["controls"] if state["name"] == name)


@pytest.mark.parametrize(("typed", "value"), [("17", 17), ("14.33", 14.33), (" 12,05 ", 12.05)])
def test_a_typed_threshold_gives_its_own_matrix(typed, value):
    widget, biopsies = cm.widgets.threshold_explorer(), cm.datasets.biopsies()
    frame = type_in(widget, threshold=typed)
    (_, fp), (_, tp) = confusion_matrix(biopsies.y_true, biopsies.radius >= value)
    assert f"Flagging {value} or more finds {tp} of" in frame["picture"]
    assert f"{fp} false alarm" in frame["picture"]
    state = shown(frame, "threshold")
    assert state["text"] == str(value)
    assert widget.controls["threshold"].stops[state["position"]] == value


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("50%", 0.5),
        ("50", 0.5),
        ("50 %", 0.5),
        ("５０%", 0.5),
        ("0", 0),
        ("100", 1),
        ("0.7%", 0.007),
    ],
)
def test_percentages(typed, value):
    widget = cm.widgets.averaging_explorer()
    assert type_in(widget, recall=typed)["problem"] == ""
    assert widget.controls["recall"].value == value


@pytest.mark.parametrize(
    ("build", "name", "typed", "problem"),
    [
        ("averaging_explorer", "recall", "0.5", "could mean 0.5% or 50%"),
        ("averaging_explorer", "recall", "101%", "not a number from 0% to 100%"),
        ("averaging_explorer", "frauds", "12.5", "not a whole number from 10 to 200"),
        *(("mean_comparison", "recall", t, "from 0 to 1") for t in ("", "nan", "inf", "-1", "½")),
        *(("metric_explorer", "tp", t, "to 1,000,000,000") for t in ("-1", "2.5", "1e400", "x")),
    ],
)
def test_a_refused_value_changes_nothing(build, name, typed, problem):
    widget = getattr(cm.widgets, build)()
    before = widget.frame
    after = type_in(widget, **{name: typed})
    assert problem in after["problem"]
    assert after | {"problem": ""} == before


@pytest.mark.parametrize("typed", ["1,000,000", "1000000", "1 000 000", "1e6"])
def test_a_million_is_read_and_shown_whole(typed):
    assert shown(type_in(cm.widgets.metric_explorer(), tn=typed), "tn")["text"] == "1,000,000"


@pytest.mark.parametrize("text", ["10,000,000", "123,456,789", "1,000,000,000"])
def test_larger_counts_are_shown_whole(text):
    assert shown(type_in(cm.widgets.metric_explorer(), tn=text), "tn")["text"] == text


def test_a_count_steps_down_to_zero_and_no_further():
    widget = cm.widgets.metric_explorer()
    widget.respond([{"control": "fn", "step": -1}] * 9 + [{"control": "fn", "step": 1}])
    assert widget.controls["fn"].value == 1
