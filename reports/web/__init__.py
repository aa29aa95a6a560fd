"""The report as one web page, which needs no network. Its charts are drawn by Chart.js."""

import base64
from collections.abc import Mapping
from importlib.resources import files
from typing import Any


def page(document: Mapping[str, Any], attachments: Mapping[str, bytes]) -> bytes:
    """The template escapes all text, and the script draws text only as text."""
    from jinja2 import Environment

    def read(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    jinja = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    jinja.filters["base64"] = lambda content: base64.b64encode(content).decode()
    scripts = [read("chart.umd.min.js"), read("page.js")]
    template = jinja.from_string(read("page.html"))
    return template.render(document, attachments=attachments, scripts=scripts).encode()
