import itertools

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import oddsmith
from tests.browsing import browser_page, needs_chromium

ODD = "</script><img src=x onerror=alert(1)> ' & {{ 7 * 7 }}"
RULES = f'''
title = "{ODD}"
[scenario.swing]
description = "{ODD}"
inputs.skill = {{ default = 3, range = "0..8", description = "{ODD}" }}
inputs.armor = {{ default = 12, range = "8..18" }}
inputs.stance = ["plain", "{ODD}"]
knobs.sides = 8
outcomes.damage = {{ description = "{ODD}", good = true }}
steps.damage = "d(sides) * (d20 + skill + 2 * (stance != 'plain') >= armor)"
'''
CHOSEN = """
[report]
sliders = { armor = "10..16:2", sides = "4, 6, 8" }
[[report.charts]]
scenario = "swing"
vary = ["skill"]
[[report.charts]]
scenario = "swing"
kind = "heatmap"
vary = { skill = "0..2", stance = [] }
"""
DRAWN = "canvas => Chart.getChart(canvas).data.datasets[0].data.map(point => point.y)"


@needs_chromium
def test_the_sliders_show_what_a_sweep_gives_with_no_network(rules_file, tmp_path):
    rules = rules_file(RULES + CHOSEN)
    path = oddsmith.report(None, tmp_path / "swing.html", rules=rules)
    assert path.stat().st_size < 3_000_000
    with browser_page(375, 700) as page:
        events = []
        for kind in ("pageerror", "dialog", "console"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda x: x.url.startswith(("file:", "data:")) or events.append(x))
        page.goto(path.as_uri())
        headline = page.locator(".answer").first
        written = headline.inner_text()
        stops = itertools.product(enumerate([10, 12, 14, 16]), enumerate([4, 6, 8]))
        for (first, armor), (second, sides) in stops:
            page.locator("[name=armor]").fill(str(first))
            page.locator("[name=sides]").fill(str(second))
            settings = {"armor": armor, "sides": sides}
            means = list(oddsmith.sweep("swing", "skill", settings, rules=rules)["mean"])
            assert page.locator("canvas").first.evaluate(DRAWN) == pytest.approx(means, rel=1e-4)
            gain = float(f"{(sides + 1) / 40 + 1e-9:.2g}")
            assert any(f"adds {gain - slip:.2g} to" in headline.inner_text() for slip in (0, 0.01))
            assert float(page.locator("tbody td.number").first.inner_text()) == pytest.approx(
                means[3], abs=0.01
            )
            corner = page.locator(".panels tbody td").first.inner_text()
            assert float(corner) == pytest.approx(means[0], abs=0.051)
        page.get_by_role("button", name="Reset").click()
        expect(headline).to_have_text(written)
        assert page.locator("h1").inner_text() == ODD
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert events == []
    pdf = PdfReader(oddsmith.report(None, tmp_path / "swing.pdf", rules=rules))
    text = "".join("".join(each.extract_text() for each in pdf.pages).split())
    assert "".join(written.split()) in text


@needs_chromium
def test_by_default_the_settings_that_matter_get_sliders(rules_file, tmp_path):
    rules = rules_file(RULES.replace("d(sides) *", "(d(sides) + 0 * idle) *") + "knobs.idle = 1")
    path = oddsmith.report(None, tmp_path / "swing.html", rules=rules)
    with browser_page() as page:
        page.goto(path.as_uri())
        names = page.locator("input").evaluate_all("inputs => inputs.map(each => each.name)")
    assert sorted(names) == ["armor", "sides", "skill"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[report.charts]]\nvary = ['skill']", "report: charts: number 1: name its scenario"),
        ("[[report.charts]]\nscenario = 'swing'", "vary takes 1 to 2 settings"),
        ("[[report.tables]]\nscenario = 'swing'\nvary = ['skil']", "tables: number 1: .*skill"),
        ("[[report.charts]]\nscenario = 'swing'\nvary = ['skill']\nkind = 'heat map'", "heatmap"),
        ("[report]\nsliders = ['armour']", "report: sliders: .*armor"),
        ("[report]\nsliders = { sides = '1..900', skill = [] }", "past the limit of 2,000"),
    ],
)
def test_a_slip_in_the_reports_contents_is_named(rules_file, tmp_path, text, message):
    with pytest.raises(oddsmith.OddsmithError, match=message):
        oddsmith.report(None, tmp_path / "a.html", rules=rules_file(RULES + text))
