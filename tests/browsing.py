import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
needs_chromium = pytest.mark.skipif(not BROWSER or os.name != "posix", reason="needs Chromium")


@contextmanager
def browser_page(width=1300, height=1000):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        yield browser.new_context(viewport={"width": width, "height": height}).new_page()
