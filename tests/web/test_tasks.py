"""The viewer's front page, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support.pictures import hours_ago
from support.viewer import go, press
from support.work import fix_rounding, take_turn

pytestmark = pytest.mark.real


def work(box, name, asked, *files, answer=""):
    take_turn(box.quick_session(name), asked, *files, answer=answer).end()


def titles(page, group):
    return page.get_by_role("region", name=group, exact=True).get_by_role("heading", level=3)


def test_tasks_are_grouped_and_an_old_one_does_not_lead(box, visit):
    with hours_ago(400 * 24):
        work(box, "old", "Port the importer to Rust", "a.rs", "b.rs", "c.rs")
    for n in range(6):
        with hours_ago(100 - n):
            work(box, f"s{n}", f"Polish the page {'abcdef'[n] * 5}", f"{n}.html", answer="Done.")
    work(
        box, "asks", "Plan the move of the queue", "queue.py", answer="Shall I use Redis or Kafka?"
    )
    page = visit()
    expect(page.get_by_role("heading", level=2).first).to_have_text("Waiting for you")
    expect(titles(page, "Waiting for you")).to_have_text(["Plan the move of the queue"])
    expect(titles(page, "Left open over two weeks ago")).to_have_text(["Port the importer to Rust"])
    expect(titles(page, "Finished")).to_have_count(5)
    press(page, page.get_by_role("button", name="Show more"))
    expect(titles(page, "Finished").last).to_have_text("Polish the page aaaaa")


def test_a_task_is_renamed_closed_and_reopened(box, visit):
    fix_rounding(box.quick_session("rounding"), last_todo="in_progress")
    page = visit()
    expect(page.get_by_role("img", name="in progress", exact=True)).to_be_visible()
    press(page, page.get_by_role("button", name="Rename"))
    page.keyboard.type("Round <b>money</b>")
    page.keyboard.press("Enter")
    expect(titles(page, "Open")).to_have_text(["Round <b>money</b>"])
    press(page, page.get_by_role("button", name="Close", exact=True))
    expect(titles(page, "Finished")).to_have_text(["Round <b>money</b>"])
    expect(page.get_by_role("article")).to_be_focused()
    assert box.json("tasks")["tasks"] == []
    press(page, page.get_by_role("button", name="Reopen"))
    expect(titles(page, "Open")).to_have_count(1)
    assert [task["title"] for task in box.json("tasks")["tasks"]] == ["Round <b>money</b>"]


def test_a_timeline_has_each_session_and_opens_it_where_it_took_the_task_up(box, visit):
    with hours_ago(2):
        work(box, "first", "Rename the billing module", "ledger.py")
    work(box, "second", "continue", "callers.py")
    page = visit()
    press(page, page.get_by_role("link", name="Rename the billing module"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Rename the billing module")
    stints = page.get_by_role("list", name="Its sessions").get_by_role("listitem")
    expect(stints).to_have_count(2)
    left, right = (bar.bounding_box()["x"] for bar in page.locator(".track i").all())
    assert right - left > 150
    press(page, stints.last.get_by_role("link"))
    expect(page.locator(".marked .text")).to_have_text("continue")


def test_the_next_briefing_is_what_the_hook_gives(box, visit):
    with hours_ago(30):
        work(box, "cut", "Rename the billing module", "a.py", "b.py", "c.py")
    page = visit()
    shown = page.locator("section", has_text="The next session's briefing").locator("pre")
    told = box.quick_session("next").start().replace(" This session's id: next", "")
    assert shown.text_content().strip() == told.strip()
    box.configure(context={"briefing": False})
    go(page, "Tasks")
    expect(shown).to_have_count(0)


def test_the_project_card_is_shown(box, visit):
    for n in range(4):
        session = box.quick_session(f"s{n}")
        session.prompt(f"Check part {n}")
        session.shell("uv run pytest -q", "4 passed")
        session.answer("They pass.")
    page = visit()
    card = page.locator(
        "section", has=page.get_by_role("heading", name=re.compile("^Project card"))
    )
    expect(card.locator("code")).to_contain_text("uv run pytest")
    go(page, "Notes")
    press(page, page.get_by_role("button", name="Deprecate"))
    expect(page.get_by_role("status")).to_contain_text("deprecated")
    press(page, page.get_by_role("link", name="History"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Notes")
    expect(page.get_by_role("button", name="Restore")).to_be_visible()


def test_the_page_follows_a_task_that_moves_and_a_record_or_an_id_leads_to_its_task(box, visit):
    for n in range(5):
        work(box, f"s{n}", f"Polish the page {'abcde'[n] * 5}", f"{n}.html", answer="Done.")
    page = visit(viewport={"width": 420, "height": 500})
    press(page, page.get_by_role("button", name="Reopen").last)
    expect(titles(page, "Open")).to_be_in_viewport()
    expect(page.get_by_role("article").first).to_contain_text("It was reopened")
    for address in ("record?id=2", "search?query=t1"):
        page = visit(address)
        press(page, page.get_by_role("link", name="Polish the page aaaaa"))
        expect(page.get_by_role("heading", level=1)).to_have_text("Polish the page aaaaa")
