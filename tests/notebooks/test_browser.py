import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]

pytestmark = pytest.mark.skipif(not BROWSER or os.name != "posix", reason="needs Chromium")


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


def test_a_designer_opens_a_notebook_runs_it_and_moves_a_slider(lab):
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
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
