import os
import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import oddsmith
from tests.browsing import browser_page, needs_chromium

OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]

pytestmark = needs_chromium


@pytest.fixture
def lab(tmp_path):
    """The address of `oddsmith lab`, started on a folder that is not there yet."""
    private = {f"JUPYTER_{part}_DIR": str(tmp_path / part) for part in ("CONFIG", "RUNTIME")}
    options = ["--no-browser", "--ip=127.0.0.1", "--allow-root", *OFFLINE]
    with subprocess.Popen(
        [sys.executable, "-m", "oddsmith", "lab", tmp_path / "study", "--", *options],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | private,
        start_new_session=True,
    ) as server:
        try:
            addresses = (re.search(r"http://127\S+token=\w+", line) for line in server.stderr)
            yield next(filter(None, addresses))[0]
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            server.communicate()


def test_a_designer_runs_a_notebook_moves_a_slider_reloads_and_saves_twice(lab, tmp_path):
    expect.set_options(timeout=120_000)
    with browser_page() as page:
        page.set_default_timeout(120_000)
        page.goto(lab)
        page.get_by_text("1_tour.ipynb").dblclick()
        expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()

        chart = page.locator("img.widget-image")
        expect(page.get_by_text("Wearer's drain: 0.193, against 0.193")).to_be_attached()
        before = chart.screenshot()
        source = chart.get_attribute("src")
        slider = page.locator(".widget-slider", has_text="Bonus drain dice")
        slider.locator(".noUi-handle").drag_to(slider.locator("label"))

        expect(page.get_by_text("Wearer's drain: 1.19, against 0.193")).to_be_attached()
        expect(chart).not_to_have_attribute("src", source)
        assert chart.screenshot() != before

        page.get_by_role("menuitem", name="File", exact=True).click()
        page.get_by_text("Save Notebook", exact=True).click()
        expect(page.get_by_text("Saving completed")).to_be_visible()
        page.reload()
        expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible()
        page.locator(".jp-WindowedPanel-outer").evaluate("box => box.scrollTo(0, 1e6)")
        page.get_by_role("button", name="Knobs").click()
        expect(page.get_by_title("Lowest target number")).to_be_visible()
        page.get_by_role("button", name="Inputs").click()
        page.get_by_label("Spell", exact=True).select_option(label="Increase Reflexes +3")
        expect(page.get_by_label("Spell's drain level")).to_have_value("Deadly")

        saved = tmp_path / "study" / "variant.toml"
        page.get_by_role("button", name="Rules file").click()
        expect(page.get_by_text("Saved variant.toml")).to_be_visible()
        settings = oddsmith.run("tattoo.drain", rules=saved, trials=1).settings
        assert (settings["drain_level"], settings["bonus_dice"]) == ("D", 0)
        saved.write_text(typed := saved.read_text() + "# mine\n")
        page.get_by_role("button", name="Rules file").click()
        expect(page.get_by_text("has changed since it was saved")).to_be_visible()
        assert saved.read_text() == typed
