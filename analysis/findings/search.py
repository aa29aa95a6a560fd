"""Runs every detector on a scenario, and merges the findings that have one cause."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from oddsmith.analysis.findings.bargains import mispriced
from oddsmith.analysis.findings.curves import along_inputs
from oddsmith.analysis.findings.dominated import dominated
from oddsmith.analysis.findings.finding import Finding
from oddsmith.analysis.findings.lopsided import lopsided
from oddsmith.analysis.findings.lunches import free_lunches
from oddsmith.analysis.findings.options import empty_choices
from oddsmith.analysis.findings.traps import traps
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import EFFORT
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.windows import within_reach
from oddsmith.sim.evaluate.runner import Progress
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

_THINNING = 25  # a flaw worth telling shows in a long fight after far fewer trials
_SHIPPED_EFFORT = EFFORT // 12  # there are dozens of them


def _flaws(book: Rulebook, name: str, method: Method, thorough: bool) -> Iterator[Finding]:
    scenario = book.scenario(name)
    survey(scenario, {}, method)  # a rule that cannot be played gets no clean bill
    scenario = within_reach(scenario, method, "input", "pick")
    effort = _SHIPPED_EFFORT if scenario.shipped_in else EFFORT
    peers = book.rule_sets([scenario.rule_set])[0].distinct
    yield from along_inputs(scenario, method, thorough * effort)
    yield from free_lunches(scenario, method)
    yield from mispriced(scenario, method)
    yield from lopsided(scenario, method)
    yield from dominated(scenario, method, effort, book.overrides)
    yield from traps(scenario, method, effort // 2, book.overrides, peers)
    yield from empty_choices(scenario)


def _listed(method: Method, book: Rulebook, name: str, thorough: bool) -> list[Finding]:
    return list(_flaws(book, name, method, thorough))


@dataclass
class Cause:
    """The plainest finding of a flaw, and the others that it accounts for."""

    finding: Finding
    size: float
    repeats: list[Finding] = field(default_factory=list)

    def accounts_for(self, other: Finding) -> bool:
        first = self.finding
        alike = (first.kind, first.outcome) == (other.kind, other.outcome) and not other.options
        if alike and first.scenario.name != other.scenario.name:  # one roll, met by two scenarios
            return True
        return bool(
            first.causes & {*other.causes, *other.explains} or first.explains & other.causes
        )

    def tell_where_it_starts(self, in_order: Sequence[Finding]) -> None:
        """Later scenarios build on earlier ones, so a roll that they share is the first one's."""
        told = self.finding
        alike = [x for x in self.repeats if (x.kind, x.outcome) == (told.kind, told.outcome)]
        plain = [told, *(x for x in alike if len(x.shown_by) == 1 and 3 * x.size >= told.size)]
        names = [each.scenario.name for each in in_order]
        self.finding = min(plain, key=lambda each: names.index(each.scenario.name))
        self.repeats = [x for x in (told, *self.repeats) if x is not self.finding]


def merged(found: Sequence[Finding]) -> list[Cause]:
    """Largest first."""
    causes: list[Cause] = []
    alike: Counter[tuple[str, str]] = Counter()
    for each in sorted(found, key=lambda each: (bool(each.reading), -round(each.size, 9))):
        if known := next((cause for cause in causes if cause.accounts_for(each)), None):
            known.repeats.append(each)
            continue
        # A scenario's second cliff is less news than another's first.
        causes.append(Cause(each, min(each.size, 1) * 0.7 ** alike[each.scenario.name, each.kind]))
        alike[each.scenario.name, each.kind] += 1
    for cause in (each for each in causes if each.finding.kind == "wall"):
        cause.tell_where_it_starts(found)
    return sorted(causes, key=lambda cause: -cause.size)


@dataclass
class Inspection:
    """One version of the rules, and what has been found in it so far."""

    book: Rulebook
    method: Method
    progress: Progress = lambda done, total: None
    _found: dict[tuple[str, bool], list[Finding]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, book: Rulebook, method: Method) -> "Inspection":
        return cls(
            book, replace(method.quietly(), thinning=_THINNING, pooled=True), method.runner.tell
        )

    def under(self, method: Method, names: Collection[str]) -> "Inspection":
        """For a job of its own, with what is known of these scenarios."""
        other = Inspection(self.book, method)
        other._found = {key: found for key, found in self._found.items() if key[0] in names}
        return other

    def flaws(self, name: str, thorough: bool = True) -> list[Finding]:
        """Those that are not intended. Unless `thorough`, curves keep to the defaults."""
        return [each for each in self._all(name, thorough) if not self._is_intended(each)]

    def _all(self, name: str, thorough: bool = True) -> list[Finding]:
        if (name, thorough) not in self._found:
            self._found[name, thorough] = _listed(self.method, self.book, name, thorough)
        return self._found[name, thorough]

    def _is_intended(self, found: Finding) -> bool:
        return any(
            (mark.scenario, mark.kind) == (found.scenario.name, found.kind)
            and mark.setting in ("", found.setting)
            and (mark.option is None or found.options == {mark.option})
            for mark in self.book.intended
        )

    def causes(self, subjects: Sequence[Subject], thorough: bool = True) -> list[Cause]:
        """Largest first. The repeats of an intended finding go with it."""
        groups = [[x.name for x in rules.distinct] for rules in self.book.rule_sets(subjects)]
        names = [x for group in groups for x in group if (x, thorough) not in self._found]
        jobs = [(self.book, name, thorough) for name in names]
        for done, found in enumerate(self.method.share_out(_listed, jobs), 1):
            self._found[names[done - 1], thorough] = found
            self.progress(done, len(names))
        causes = []
        for group in groups:
            found = [each for name in group for each in self._all(name, thorough)]
            causes += [each for each in merged(found) if not self._is_intended(each.finding)]
        return sorted(causes, key=lambda cause: -cause.size)
