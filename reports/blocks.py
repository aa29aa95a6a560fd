"""The pieces of a report, as plain data for the PDF's template or the web page's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from matplotlib.figure import Figure

from oddsmith.analysis.words import sentence
from oddsmith.reports.figures import encoded
from oddsmith.sim.model.scenario import Scenario

Block: TypeAlias = dict[str, Any]
Bullet: TypeAlias = tuple[str, str]  # a lead-in, set in bold, and its text


def heading(text: str, level: int = 2) -> Block:
    return {"kind": "heading", "text": text, "level": level}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": text}


def bullets(items: Iterable[Bullet], title: str = "", level: int = 2) -> list[Block]:
    """Nothing, not even the title, if there are none."""
    found = [{"kind": "bullets", "items": rows}] if (rows := list(items)) else []
    return [heading(title, level)] * bool(found and title) + found


def small_print(items: Iterable[Bullet]) -> Block:
    return {"kind": "small print", "items": list(items)}


def table(
    headings: Sequence[str],
    rows: Iterable[Iterable[object]],
    widths: Sequence[float],
    *,
    title: str = "",
    note: str = "",
    group: str = "",
) -> Block:
    """`widths` are shares of the page, with 0 for a column of numbers. `group` heads those."""
    cells = [[str(cell) for cell in row] for row in rows]
    layout = {"widths": widths, "title": title, "note": note, "group": group}
    return {"kind": "table", "headings": headings, "rows": cells, **layout}


def chart(question: str, answer: str, figure: Figure, *notes: str) -> Block:
    words = {"question": question, "answer": sentence(answer), "note": " ".join(notes).strip()}
    return {"kind": "chart", "svg": encoded(figure, "svg").decode(), **words}


def verdict(lead: str, text: str, figure: Figure | None, advice: str = "", note: str = "") -> Block:
    """One of the things that matter most: a small chart, a sentence, and what to write instead."""
    words = {"lead": lead, "text": sentence(text), "advice": advice, "note": note.strip()}
    return {"kind": "verdict", "svg": encoded(figure, "svg").decode() if figure else "", **words}


def fix(scenario: Scenario, edit: Mapping[str, Any], side_effects: Sequence[str] = ()) -> Block:
    """What a block needs to offer an edit."""
    plain = scenario.plain(edit)
    return {"scenario": scenario.name, "edit": plain, "side_effects": " ".join(side_effects)}


def card(title: str, tables: Iterable[Block]) -> Block:
    return {"kind": "card", "text": title, "tables": list(tables)}
