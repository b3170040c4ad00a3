"""Error rates by group, for any groups that a report may meet."""

import pytest
from statsmodels.stats.proportion import proportion_confint

import cmlearn as cm
from cmlearn.figures.groups import MOST_GROUPS, error_rates_by_group
from tests.figures.reading import texts


def test_each_rate_has_its_own_counts_and_interval():
    figure = error_rates_by_group({"north": cm.ConfusionMatrix(tp=58, fp=39, fn=14, tn=670)})
    for part, whole in ((97, 781), (14, 72), (39, 709), (58, 97)):
        low, high = proportion_confint(part, whole, method="wilson")
        assert f"{part} of {whole}" in texts(figure)
        assert f"({round(100 * low, 1):g}% to {round(100 * high, 1):g}%)" in figure.alt


def test_a_share_near_zero_has_an_exact_interval_on_an_axis_that_shows_it():
    figure = error_rates_by_group({"north": cm.ConfusionMatrix(tp=50, fp=3, fn=50, tn=1997)})
    low, high = proportion_confint(3, 2000, method="beta")
    assert f"({low:.2%} to {high:.1%})" in figure.alt
    assert {"0.25%", "0.5%"} <= set(texts(figure))


def test_a_rate_with_no_records_is_undefined():
    figure = error_rates_by_group({7: cm.ConfusionMatrix(tp=0, fp=0, fn=0, tn=5)})
    assert texts(figure).count("undefined") == 2


def test_a_groups_name_stays_text():
    figure = error_rates_by_group({'<b>"&\n': cm.ConfusionMatrix(tp=1, fp=1, fn=1, tn=1)})
    assert '<b>"& ' in texts(figure)
    assert "<b>" not in figure.html


def test_of_many_groups_the_largest_are_shown_and_the_rest_owned_up_to():
    groups = {f"g{n}": cm.ConfusionMatrix(tp=n, fp=1, fn=1, tn=1) for n in range(1000)}
    figure = error_rates_by_group(groups)
    assert [text for text in texts(figure) if text in groups] == 2 * list(groups)[-MOST_GROUPS:]
    assert f"{MOST_GROUPS} largest of 1,000 groups" in figure.caption


@pytest.mark.parametrize("groups", [{}, ["north", "south"]])
def test_anything_but_matrices_by_name_is_refused(groups):
    with pytest.raises(ValueError, match="group_matrices"):
        error_rates_by_group(groups)


def test_weighted_counts_get_their_rates_but_no_interval():
    groups = cm.group_matrices([0, 0, 1], [0, 1, 1], ["a"] * 3, sample_weight=[300, 100, 1])
    figure = error_rates_by_group(groups)
    assert figure.alt.endswith("false negative rate 0%, false positive rate 25%.")
    assert "no interval" in figure.caption
