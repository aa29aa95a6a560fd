import pytest

from oddsmith.analysis.words import estimate, figure, one_in, percent
from oddsmith.sim.model.outcomes import chance


@pytest.mark.parametrize(
    ("share", "words"),
    [(0.335, "about 1 in 3"), (0.74, "about 3 in 4"), (0.0123, "about 1 in 81"), (0, "never")],
)
def test_plain_odds(share, words):
    assert one_in(share) == words


@pytest.mark.parametrize(
    ("share", "words"),
    [(0, "0%"), (1e-8, "1 in 100,000,000"), (0.33489, "33.5%"), (0.99998, "99.9980%"), (1, "100%")],
)
def test_only_a_certainty_is_0_or_100_percent(share, words):
    assert percent(share) == words


def test_equal_chances_print_alike():
    assert {percent(0.8125 + noise) for noise in (-1e-15, 0, 1e-15)} == {"81.3%"}


def test_the_sampling_error_decides_the_digits():
    assert [figure(11.69471, error) for error in (0.3, 0.004)] == ["11.7", "11.695"]
    assert estimate(1e-6, 2e-7, 6e-6, chance("Botch")) == "0.0001%"
    assert estimate(0, 0, 3.84e-6, chance("Botch")) == "under 0.000384%"
