"""Puts the report together, and has Typst set it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path, PureWindowsPath

import typst

from oddsmith.analysis.method import Method
from oddsmith.analysis.words import listed
from oddsmith.reports import fonts
from oddsmith.reports.blocks import Block
from oddsmith.reports.chapters import chapter
from oddsmith.reports.reference import appendix, errata, examples_and_readings
from oddsmith.reports.saving import replacing
from oddsmith.reports.study import Study
from oddsmith.reports.summary import summary
from oddsmith.sim.errors import OddsmithError, find
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

_THINNING = 25  # a chart of a long fight has a hundred points, and needs only two digits of each
_PAPERS = {"a4": "a4", "letter": "us-letter"}


def write_report(
    book: Rulebook, subjects: Sequence[Subject], path: Path, paper: str, method: Method
) -> Path:
    paper = find("paper", paper, _PAPERS)
    if method.exact or method.precision:
        raise OddsmithError("a report has exact lines and sampled points, so give it only trials")
    study = Study(book, subjects, replace(method.quietly(), exact=None, thinning=_THINNING), paper)
    titles = [rules.title for rules in study.rule_sets]
    with replacing(path, [".pdf"]) as write:
        chapters = [chapter(study, rules) for rules in study.rule_sets]
        parts: list[Iterable[Block]] = [
            summary(study),
            examples_and_readings(study),
            *chapters,
            errata(study),
            appendix(study),
        ]
        done: list[list[Block]] = []
        for part in parts:
            method.runner.tell(len(done), len(parts))
            done.append(list(part))
        document = {
            "title": book.title or ("House rules, by the odds" if len(titles) > 1 else titles[0]),
            "subtitle": f"Playtest report: {listed(titles)}",
            "paper": _PAPERS[paper],
            "long": len(titles) > 1,
            "summary": done[0],
            "body": [block for part in done[1:] for block in part],
        }
        write(_typeset(json.dumps(document, ensure_ascii=False), _attachments(book)))
    return path


def _attachments(book: Rulebook) -> dict[str, bytes]:
    rules = {Path(book.file).name: book.text.encode()} if book.text else {}
    return rules | {PureWindowsPath(file).as_posix(): x for file, x in book.spreadsheets.items()}


def _typeset(document: str, attachments: dict[str, bytes]) -> bytes:
    """The template is fixed, and gets text only as JSON, so no text can become markup."""
    attached = [{"name": name, "bytes": list(content)} for name, content in attachments.items()]
    return typst.compile(
        files(__package__).joinpath("template.typ").read_bytes(),
        font_paths=typst.Fonts(bool(fonts.system_fonts_for(document)), font_paths=[fonts.FOLDER]),
        sys_inputs={"document": document, "attachments": json.dumps(attached)},
    )
