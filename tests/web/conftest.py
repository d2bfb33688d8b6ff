import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from support.programs import find
from support.viewer import viewer

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("google-chrome") or find("chromium", "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(box, browser):
    """Opens the viewer. A script's error, or a request to anywhere else, fails the test."""
    trouble = []

    def open_page(address="", **options):
        url = running.enter_context(viewer(box))
        page = running.enter_context(browser.new_context(**options)).new_page()
        origin = url.partition("?")[0]
        page.on("pageerror", trouble.append)
        page.on(
            "console", lambda said: "Content Security" in said.text and trouble.append(said.text)
        )
        page.on("request", lambda sent: sent.url.startswith(origin) or trouble.append(sent.url))
        page.goto(f"{url}#{address}")
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        return page

    with ExitStack() as running:
        yield open_page
    assert trouble == []
