"""Pictures as a browser lays them out."""

import pytest

import cmlearn as cm
from tests.browser.collisions import collisions
from tests.widgets.awkward import AWKWARD_RECORDS
from tests.widgets.settings import tour

LONG = "An unreasonably long name for anything at all, which goes on and on"


@pytest.fixture(scope="module")
def faults_in(browser):
    page = browser.new_page()

    def faults(figures):
        page.set_content("".join({figure.svg for figure in figures}))
        return collisions(page)

    return faults


@pytest.mark.parametrize("name", cm.widgets.__all__)
def test_no_text_overlaps_at_any_setting(faults_in, name):
    assert faults_in(tour(getattr(cm.widgets, name)())) == []


@pytest.mark.slow
@pytest.mark.parametrize("width", [274, 358])
@pytest.mark.parametrize("name", cm.widgets.__all__)
def test_no_text_overlaps_on_a_phone(faults_in, name, width):
    widget = getattr(cm.widgets, name)()
    widget.respond([{"width": width}])
    assert faults_in(tour(widget, most=3)) == []


@pytest.mark.parametrize("name", ["threshold_explorer", "precision_recall_tradeoff", "roc_builder"])
def test_no_text_overlaps_with_awkward_scores(faults_in, name):
    widgets = (getattr(cm.widgets, name)(*records) for records in AWKWARD_RECORDS.values())
    assert faults_in(figure for widget in widgets for figure in tour(widget, most=3)) == []


def test_no_text_overlaps_with_long_names_and_large_counts(faults_in):
    m = cm.ConfusionMatrix(tp=10**12, fp=10**12, fn=10**12, tn=10**12)
    figures = [
        cm.figures.matrix(m, (LONG, LONG)),
        cm.figures.frequency_tree(m, (LONG, LONG)),
        cm.figures.roc({f"{LONG} {n}": AWKWARD_RECORDS["large"] for n in range(12)}),
        *tour(cm.widgets.threshold_explorer(score_name=LONG, class_names=(LONG, LONG))),
    ]
    assert faults_in(figures) == []
