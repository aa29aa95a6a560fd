"""Has Typst set a report. The template gets text only as JSON, so no text can become markup."""

import json
from collections.abc import Iterable, Mapping
from importlib.resources import as_file, files
from typing import Any

import typst

from oddsmith.reports import fonts

PAPERS = {"a4": "a4", "letter": "us-letter"}

_ZOOMS = (1, 0.94, 0.88, 1.07, 0.82, 1.14, 1.2)
_FULL_ENOUGH = 0.6
_SHORT = 3  # pages


def typeset(document: Mapping[str, Any], paper: str, attachments: Mapping[str, bytes]) -> bytes:
    text = json.dumps({**document, "paper": PAPERS[paper]}, ensure_ascii=False)
    attached = [{"name": name, "bytes": list(content)} for name, content in attachments.items()]
    faces = typst.Fonts(bool(fonts.system_fonts_for(text)), font_paths=[fonts.FOLDER])

    with as_file(files(__package__) / "template.typ") as template:

        def compiler(zoom: float) -> typst.Compiler:
            inputs = {"document": text, "attachments": json.dumps(attached), "zoom": str(zoom)}
            return typst.Compiler(template, font_paths=faces, sys_inputs=inputs)

        chosen: Any = compiler(1) if document["long"] else _best_fitting(map(compiler, _ZOOMS))
        return bytes(chosen.compile())


def _best_fitting(versions: Iterable[typst.Compiler]) -> Any:
    """The first that is short and fills its last page, or else the one that comes nearest."""
    tried: list[tuple[Any, ...]] = []
    for version in versions:
        pages, filled = json.loads(version.query("<end>", field="value", one=True))
        if filled >= _FULL_ENOUGH and (pages <= _SHORT or pages > _SHORT + 2):
            return version
        tried.append((filled < _FULL_ENOUGH, max(pages, _SHORT), -filled, len(tried), version))
    return min(tried)[-1]
