"""Puts a report together from its sections, and writes it as a PDF or a web page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from oddsmith.analysis.method import Method
from oddsmith.analysis.words import listed
from oddsmith.reports import blocks, pdf, web
from oddsmith.reports.blocks import Block
from oddsmith.reports.chapters import chapter, odds_card
from oddsmith.reports.flaws import Flaw, flaws
from oddsmith.reports.reference import appendix, errata, examples_and_readings
from oddsmith.reports.saving import replacing
from oddsmith.reports.study import Study
from oddsmith.reports.summary import MOST_EFFECTS, cautions, changes, cut_short, main_results
from oddsmith.reports.targets import target_verdicts
from oddsmith.sim.errors import OddsmithError, find
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

_THINNING = 25  # a chart of a long fight has a hundred points, and needs only two digits of each
_MOST_VERDICTS = 5
_MOST_TARGETS = 3  # with a chart. The others get a line each
_SHORT = 6  # scenarios. A longer report has a table of contents


def write_report(
    book: Rulebook, subjects: Sequence[Subject], path: Path, paper: str, method: Method
) -> Path:
    paper = find("paper", paper, pdf.PAPERS)
    if method.exact or method.precision:
        raise OddsmithError("a report has exact lines and sampled points, so give it only trials")
    live = path.suffix.lower() == ".html"
    quiet = replace(method.quietly(), exact=None, thinning=_THINNING)
    study = Study(book, book.own_subjects(subjects), quiet, paper, live)
    with replacing(path, [".pdf", ".html"]) as write:
        document = _document(study, method)
        files = {Path(book.file).name: book.text.encode()} if book.text else {}
        files |= {PureWindowsPath(file).as_posix(): x for file, x in book.spreadsheets.items()}
        write(web.page(document, files) if live else pdf.typeset(document, paper, files))
    return path


def _document(study: Study, method: Method) -> dict[str, Any]:
    count, titles = len(study.rule_sets), [rules.title for rules in study.rule_sets]
    targets = sum(each.scenario in study.scenarios for each in study.book.targets)
    taken = min(targets, _MOST_TARGETS) + (MOST_EFFECTS if study.is_variant else 1)
    each_gets = -(-max(_MOST_VERDICTS - taken - study.is_short, 1) // count)
    jobs: list[tuple[Any, ...]] = [(_flaws, at, each_gets) for at in range(count)]
    jobs += [(_chapter, at) for at in range(count)]
    blank, done = replace(study, method=study.method.afresh()), []
    tasks = [(blank, *job) for job in (*jobs, (_opening,), (_reference,))]
    for part in study.method.share_out(_section, tasks):
        done.append(part)
        method.runner.tell(len(done), len(tasks))
    found, chapters, (opening, (warnings, front, back)) = done[:count], done[count:-2], done[-2:]

    room = max(_MOST_VERDICTS - sum(each["kind"] == "verdict" for each in opening), 1)
    largest = sorted((x for each in found for x in each if x.verdict), key=lambda x: -x.size)[:room]
    summary = [*opening, *(each.verdict for each in largest)]
    summary += blocks.bullets([*cut_short(study), *warnings])
    body = list(front) if count > 1 else []
    for others, (charts, card) in zip(found, chapters, strict=True):
        rest = (each.bullet for each in others if each not in largest)
        body += [*charts, *blocks.bullets(rest, "What else may be broken"), *card]
    return {
        "title": study.book.title or ("House rules, by the odds" if count > 2 else listed(titles)),
        "subtitle": f"Playtest report: {listed(titles)}",
        "long": len(study.scenarios) > _SHORT and count > 1,
        "summary": summary,
        "body": [*body, *(front if count == 1 else ()), *back],
    }


def _section(method: Method, study: Study, write: Callable[..., Any], *details: Any) -> Any:
    return write(replace(study, method=method), *details)


def _flaws(study: Study, at: int, verdicts: int) -> list[Flaw]:
    return flaws(study, study.rule_sets[at], verdicts)


def _chapter(study: Study, at: int) -> tuple[list[Block], list[Block]]:
    rules = study.rule_sets[at]
    return list(chapter(study, rules)), list(odds_card(study, rules))


def _opening(study: Study) -> list[Block]:
    targets, changed = list(target_verdicts(study)), list(changes(study))
    told: Iterable[Block] = () if changed else main_results(study)
    others = (
        (each["lead"], f"{each['text']} {each['advice']}") for each in targets[_MOST_TARGETS:]
    )
    return [*changed, *told, *targets[:_MOST_TARGETS], *blocks.bullets(others)]


def _reference(study: Study) -> tuple[list[Any], list[Block], list[Block]]:
    back = [*errata(study), *appendix(study)]
    return list(cautions(study)), list(examples_and_readings(study)), back
