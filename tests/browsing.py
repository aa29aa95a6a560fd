"""Chromium and a running workbench: for the tests, the benchmarks and the screenshot."""

import os
import re
import shutil
import signal
import subprocess
import sys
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


@contextmanager
def workbench(folder, *words):
    command = [sys.executable, "-m", "oddsmith", "open", *words, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60)[1] == ""
            assert server.returncode == 0
