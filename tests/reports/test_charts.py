import io

import pandas as pd
import pytest
from matplotlib.figure import Figure

import oddsmith
from oddsmith.reports.figures import encoded


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_curves_show_the_sweeps_numbers_in_the_players_words(ax):
    vary = {"force": "1..6", "bonus_dice": [0, 5]}
    frame = oddsmith.sweep("tattoo.drain", vary, outcomes="wounded")
    samples = oddsmith.sweep("tattoo.drain", vary, trials=1000)
    assert oddsmith.plot(frame, ax=ax, samples=samples) is ax
    for line, dice in zip(ax.lines, (0, 5), strict=False):
        assert list(line.get_ydata()) == list(frame["mean"][frame["bonus_dice"] == dice])
    assert ax.lines[0].get_marker() != ax.lines[1].get_marker()
    assert len(ax.containers) == 2
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Force", "Chance of a drain wound")


def test_cases_that_the_rules_forbid_are_crossed_out(ax):
    frame = oddsmith.sweep("anchor.dismantle", {"creator_skill": "0..4"}, {"overclocks": 1})
    oddsmith.plot(frame, "dismantled", ax=ax)
    (crosses,) = (line for line in ax.lines if line.get_label() == "Not allowed by the rules")
    assert list(crosses.get_xdata()) == [0, 1, 2]


def test_a_choice_is_drawn_as_bars(ax):
    oddsmith.plot(oddsmith.sweep("anchor.ward", {"ward": None}), "radius", ax=ax)
    assert [bar.get_width() for bar in ax.patches] == [10, 100]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Simple Ward", "Great Ward"]


def test_a_distribution(ax):
    assert oddsmith.odds("2d4").plot(ax=ax) is ax
    assert [16 * bar.get_height() for bar in ax.patches] == pytest.approx([1, 2, 3, 4, 3, 2, 1])


def test_rankings_and_printed_rolls():
    moves, audit = oddsmith.rank("anchor.dispel", outcomes="dismantled"), oddsmith.check("tattoo")
    assert oddsmith.plot_rank(moves).patches[0].get_width() == moves["change"][0]
    widths = [bar.get_width() for bar in oddsmith.plot_rolls(audit).patches]
    assert widths == list(audit["chance"].dropna())


def test_a_label_stays_text(ax, rules_file):
    rules = rules_file("""
        [scenario.odd]
        inputs.n = { default = 2, description = '$\\frac{$ cost' }
        inputs.way = ['$\\frac{$ up', 'down']
        steps.total = "n + d6"
        outcomes.total.description = '<script>$x$</script>'""")
    oddsmith.plot(oddsmith.sweep("odd", {"n": "1..3"}, rules=rules), ax=ax)
    assert rb"$\frac{$ cost" in encoded(ax.figure, "svg")
    bars = oddsmith.plot(oddsmith.sweep("odd", {"way": None}, rules=rules), ax=Figure().gca())
    assert rb"$\frac{$ up" in encoded(bars.figure, "svg")
    shown = oddsmith.run("odd", rules=rules, exact=True)._repr_html_()
    assert "&lt;script&gt;$x$" in shown
    assert "<img" in shown


def test_a_sweep_can_be_trimmed_joined_or_saved_and_still_be_drawn():
    ours, theirs = (
        oddsmith.sweep("tattoo.drain", {"force": "1..4"}, {"staging": n}) for n in (2, 3)
    )
    saved = pd.read_csv(io.StringIO(ours.to_csv()))
    for frame in (saved, ours.set_index("force"), ours[["force", "outcome", "mean"]]):
        (line,) = oddsmith.plot(frame, "boxes", ax=Figure().gca()).lines
        assert line.get_ydata() == pytest.approx(ours["mean"][::3].to_numpy())
    both = pd.concat([ours.assign(rule="ours"), theirs.assign(rule="theirs")])
    assert len(oddsmith.plot(both, ax=Figure().gca()).lines) == 2
    with pytest.raises(oddsmith.OddsmithError, match="tells them apart"):
        oddsmith.plot(pd.concat([ours, theirs]))
