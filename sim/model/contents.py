"""What a report shows: the `[report]` section of a rules file, or of a shipped rule set."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from oddsmith.sim.errors import OddsmithError, at, find
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Switch
from oddsmith.sim.toml import flat, keyed, shaped, spans

# For each kind of chart: the fewest and most settings that it varies, and outcomes that it shows.
_KINDS = {
    "trend": (1, 2, 1, 9),
    "best": (1, 1, 1, 9),
    "rivals": (2, 2, 1, 9),
    "luck": (1, 2, 1, 9),
    "trade": (1, 2, 2, 2),
    "heatmap": (2, 2, 1, 4),
    "price": (1, 2, 2, 2),
    "matchups": (2, 2, 1, 1),
    "play": (0, 0, 1, 99),
}
_TABLE_KEYS = ("scenario", "title", "outcomes", "vary", "settings")
_CHART_KEYS = (*_TABLE_KEYS, "kind", "against_book", "sampled", "published")


@dataclass(frozen=True)
class Question:
    """One chart or table. docs/reports.md tells the kinds."""

    ask: str
    scenario: str
    outcomes: Sequence[str]
    vary: Mapping[str, Any]
    _: KW_ONLY
    settings: Mapping[str, Any] = field(default_factory=dict)
    kind: str = "trend"
    against_book: bool = False
    sampled: bool = False  # check the exact curve against sampled trials
    published: str = ""  # the document's own example, if the defaults are that

    def checked(self, scenario: Scenario) -> "Question":
        """With the scenario's own names for everything."""
        vary, settings = scenario.varied(self.vary), scenario.changed(self.settings).changes
        fixed = list(map(scenario.setting_named, self.settings))
        for name in vary.keys() & fixed:
            raise OddsmithError(f"{name} is both set and varied")
        fewest, most, least, widest = _KINDS[self.kind]
        outcomes = scenario.outcomes_named(self.outcomes) or list(scenario.outcomes)[:widest]
        if not fewest <= len(vary) <= most:
            raise OddsmithError(f"vary takes {_some(fewest, most, 'setting')} here")
        if not least <= len(outcomes) <= widest:
            raise OddsmithError(f"outcomes takes {_some(least, widest, 'name')} here")
        return replace(
            self,
            scenario=scenario.name,
            outcomes=outcomes,
            vary=vary,
            settings={name: settings[name] for name in fixed},
        )


def _some(fewest: int, most: int, noun: str) -> str:
    count = f"{fewest}" if fewest == most else f"{fewest} to {most}"
    return f"{count} {noun}{'s' * (most != 1)}"


@dataclass(frozen=True)
class Contents:
    charts: Sequence[Question] = ()
    tables: Sequence[Question] = ()
    sliders: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, raw: object) -> "Contents":
        spec = keyed(raw, "key", ("charts", "tables", "sliders"))
        asked: dict[str, list[Question]] = {"charts": [], "tables": []}
        for part, keys in (("charts", _CHART_KEYS), ("tables", _TABLE_KEYS)):
            with at(part):
                for number, each in enumerate(shaped(spec.get(part, []), list), 1):
                    with at(f"number {number}"):
                        asked[part].append(_question(keyed(each, "key", keys)))
        with at("sliders"):
            return cls(asked["charts"], asked["tables"], spans(spec.get("sliders", {})))

    def about(self, scenarios: Sequence[Scenario]) -> "Contents":
        names = [each.name for each in scenarios]
        charts, tables = ([q for q in x if q.scenario in names] for x in (self.charts, self.tables))
        return Contents(charts, tables, self.sliders)

    def over(self, shipped: "Contents") -> "Contents":
        """These in place of the shipped ones, with the published examples still marked."""
        examples = {
            each.scenario: each.published
            for each in shipped.charts
            if each.kind != "play" and each.published
        }
        charts = [
            replace(
                each,
                published=each.published or examples.get(each.scenario, "") * (not each.settings),
            )
            for each in self.charts
        ]
        return Contents(charts or shipped.charts, self.tables or shipped.tables, self.sliders)


def _question(spec: dict[str, Any]) -> Question:
    if "scenario" not in spec:
        raise OddsmithError("name its scenario")
    outcomes = spec.get("outcomes", [])
    return Question(
        shaped(spec.get("title", ""), str),
        shaped(spec["scenario"], str),
        outcomes.split(",") if isinstance(outcomes, str) else shaped(outcomes, list),
        spans(spec.get("vary", {})),
        settings=flat(shaped(spec.get("settings", {}), dict)),
        kind=find("kind", spec.get("kind", "trend"), _KINDS),
        against_book=Switch("against_book", spec.get("against_book", False)).default,
        sampled=Switch("sampled", spec.get("sampled", False)).default,
        published=shaped(spec.get("published", ""), str),
    )
