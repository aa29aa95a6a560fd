"""The screen for best play."""

import pandas as pd

from oddsmith.analysis.play_tables import OPTION
from oddsmith.cli.terminal import Format, as_data, say, table
from oddsmith.reports.play import OPTION_HEADINGS, Strategy


def strategy(found: Strategy, shape: Format) -> None:
    whole = pd.concat({name: found.table(name) for name in found.choices}, names=["the choice"])
    whole = whole[[*whole.columns.drop(OPTION), OPTION]].reset_index(level=0).fillna("any")
    if as_data(shape, whole, found.to_dict):
        return
    say(f"{found.scenario.name}: {found.scenario.question}", "bold")
    say(f"{found.headline}.")
    for name in found.choices:
        guide = found.guide(name)
        say()
        say(found.title(name), "bold")
        say(found.rule_told(name))
        if found.deciding(name):
            say(found.guide_told(name))
        if len(guide) > 1:
            say()
            table(list(guide.columns), guide.to_numpy())
        say()
        table(OPTION_HEADINGS, found.option_rows(name), "llrrr")
