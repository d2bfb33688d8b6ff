"""The viewer, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.viewer import invent_work, viewer

expect.set_options(timeout=20_000)


@pytest.fixture
def page(box):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    invent_work(box)
    with viewer(box) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(url.partition("?")[0]) or trouble.append(request.url)
            ),
        )
        page.goto(url)
        expect(page.get_by_text("Unfinished task: Invoice totals")).to_be_visible()
        yield page
        assert trouble == []


def test_search_open_a_session_and_forget_by_keyboard(box, page):
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("cannot cast")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="make migrate").press("Enter")
    page.get_by_role("link", name="Open its session").press("Enter")
    expect(page.get_by_role("article")).to_have_count(10)
    forget = (
        page.get_by_role("article")
        .filter(has_text="make migrate")
        .get_by_role("button", name="Forget")
    )
    forget.press("Enter")
    page.keyboard.press("Escape")
    assert box.search("cast")
    forget.press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Forget").press("Enter")
    expect(page.get_by_role("article")).to_have_count(9)
    assert box.search("cast") == []


def test_review_shows_markup_as_text_and_confirms(box, page):
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_text("Prefer <b>bold</b> names <img src=x>")).to_be_visible()
    assert page.locator("main b, main img").count() == 0
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("status")).to_contain_text("confirmed")
    assert box.json("review") == {"records": []}
    page.get_by_role("link", name="Knowledge").click()
    page.get_by_role("link", name="Open questions").click()
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_role("button", name="Resolve").click()
    page.get_by_role("textbox").fill("Only those of this year")
    page.get_by_role("dialog").get_by_role("button", name="Resolve").click()
    expect(page.get_by_text("Resolution: Only those of this year")).to_be_visible()


def test_lists_page_and_every_page_fits_a_narrow_dark_window(page):
    page.get_by_role("link", name="Sessions").click()
    expect(page.locator("a.card")).to_have_count(40)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("a.card")).to_have_count(46)
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    for name in ("Overview", "Sessions", "Search", "Knowledge", "Review", "Injected", "Health"):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
