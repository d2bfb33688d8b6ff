"""Changing memory in the viewer. `press` reaches each control with the Tab key alone."""

import pytest
from playwright.sync_api import expect

from support import fakes, stores
from support.viewer import go, press
from support.work import fix_rounding

pytestmark = pytest.mark.real


def propose(box, text, **options):
    with stores.agents_memory_of(box) as memory:
        return memory.remember(text, **options)


def briefing(box):
    with stores.memory_of(box) as memory:
        return memory.briefing()


def agree(page, verb):
    press(page, page.get_by_role("dialog").get_by_role("button", name=verb))
    expect(page.get_by_role("dialog").get_by_role("button", name=verb)).to_have_count(0)


def test_a_rule_is_added_edited_restored_and_removed(box, visit):
    page = visit()
    go(page, "Notes")
    press(page, page.get_by_role("link", name="Rules"))
    expect(page.get_by_role("link", name="Rules")).to_have_attribute("aria-current", "page")
    press(page, page.get_by_role("button", name="Add a note"))
    page.keyboard.type("Never use pip.")
    agree(page, "Save")
    expect(page.get_by_role("article")).to_contain_text("rule")
    assert "Never use pip." in briefing(box)

    press(page, page.get_by_role("button", name="Edit"))
    refused = f"Use the key {fakes.github_token()}"
    page.get_by_role("textbox").fill(refused)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("looks like a secret")
    expect(page.get_by_role("textbox")).to_have_value(refused)
    page.get_by_role("textbox").fill("Never use npm.")
    agree(page, "Save")
    expect(page.get_by_role("article")).to_contain_text("Never use npm.")
    assert "npm" in briefing(box) and "pip" not in briefing(box)

    press(page, page.get_by_role("link", name="History"))
    press(
        page,
        page.get_by_role("article").filter(has_text="pip").get_by_role("button", name="Restore"),
    )
    expect(page.get_by_role("article")).to_have_count(3)
    assert "pip" in briefing(box) and "npm" not in briefing(box)

    press(page, page.get_by_role("article").first.get_by_role("button", name="Forget"))
    agree(page, "Forget")
    expect(page.get_by_role("dialog")).to_contain_text("Other versions are kept")
    assert briefing(box) == ""


def test_a_question_is_resolved(box, visit):
    box.remember("Do old invoices need a backfill?", "--type", "question")
    page = visit("knowledge")
    press(page, page.get_by_role("button", name="Resolve"))
    page.keyboard.type("Only those of this year")
    agree(page, "Resolve")
    expect(page.get_by_text("Resolution: Only those of this year")).to_be_visible()


def test_going_back_closes_a_question_unanswered(box, visit):
    box.remember("Do old invoices need a backfill?", "--type", "question")
    page = visit()
    go(page, "Notes")
    press(page, page.get_by_role("button", name="Resolve"))
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert box.sql("SELECT status FROM records") == [("confirmed",)]


def test_after_deprecating_a_record_the_one_that_it_replaced_can_come_back(box, visit):
    box.remember("The queue is Redis.", "--topic", "queue")
    box.remember("The queue is Postgres.", "--topic", "queue")
    page = visit("knowledge")
    press(page, page.get_by_role("button", name="Deprecate"))
    expect(page.get_by_text("Now neither applies")).to_be_visible()
    press(page, page.get_by_role("button", name="Bring the old one back"))
    expect(page.get_by_role("status")).to_contain_text("applies again")
    assert "Redis" in briefing(box) and "Postgres" not in briefing(box)


def test_two_clicks_on_confirm_confirm_one_record(box, visit):
    for text in ("Prefer tabs", "Prefer spaces", "Prefer neither"):
        propose(box, text, everywhere=True)
    page = visit("review")
    spot = page.get_by_role("button", name="Confirm").first.bounding_box()
    for _ in range(2):
        page.mouse.click(spot["x"] + 5, spot["y"] + 5)
        page.wait_for_timeout(200)
    expect(page.get_by_role("navigation").get_by_role("link", name="Review")).to_have_text(
        "Review2"
    )
    page.mouse.click(spot["x"] + 5, spot["y"] + 5)
    expect(page.get_by_role("article")).to_have_count(2)
    assert len(box.json("review")["records"]) == 2


def test_a_proposal_says_who_made_it_and_what_it_would_do(box, visit):
    box.quick_session().prompt("Tidy up the settings")
    propose(box, "Prefer tabs", everywhere=True)
    for topic, own, proposed in (("queue", "Redis", "Kafka"), ("port", "3000", "3001")):
        box.remember(f"The {topic} is {own}", "--topic", topic)
        propose(box, f"The {topic} is {proposed}", topic=topic)
    box.remember("The port is 8080", "--topic", "port")
    page = visit("review")
    everywhere, replacing, overtaken = page.get_by_role("article").all()
    expect(everywhere).to_contain_text("sessions in every project")
    expect(replacing).to_contain_text("proposed by claude-code")
    expect(replacing).to_contain_text("would replace your own note #3:The queue is Redis")
    expect(overtaken).to_contain_text("overtaken by your own newer note #7:The port is 8080")
    press(page, overtaken.get_by_role("button", name="Use this instead"))
    expect(page.get_by_role("article")).to_have_count(2)
    press(page, replacing.get_by_role("button", name="Reject"))
    agree(page, "Reject")
    told = briefing(box)
    assert "3001" in told and "8080" not in told and "Redis" in told


def test_what_is_pending_in_other_projects_is_counted_and_can_be_reviewed(box, visit):
    box.remember("Something here")
    other, own = box.repository("other"), box.repository("own")
    own.cli("init")
    for place in (other, own):
        with stores.memory_of(place) as memory:
            memory.observe(
                "fact", title=f"Fact of {place.project.name}", narrative="So", status="pending"
            )
    page = visit("review")
    expect(page.get_by_text("Other projects have 2 pending records")).to_be_visible()
    press(page, page.get_by_role("link", name="Review all projects"))
    press(
        page,
        page.get_by_role("article").filter(has_text="in own").get_by_role("button", name="Confirm"),
    )
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article")).to_contain_text("in other")
    assert "Fact of own" in briefing(own)


def test_a_record_and_then_its_session_are_forgotten_with_a_backup_that_may_hold_them(box, visit):
    fix_rounding(box.quick_session("a/b"))
    box.quick_session("a/bc").prompt("Another session")
    backup = box.write(".cavemem/memory.db.v1.bak", "old")
    page = visit("session?id=a/b")
    forget = page.get_by_role("article").filter(has_text="You're welcome").get_by_role("button")
    press(page, forget)
    page.keyboard.press("Escape")
    expect(forget).to_be_focused()
    press(page, forget)
    agree(page, "Forget")
    expect(page.get_by_role("dialog")).to_contain_text(f"Deleted the backup {backup}")
    agree(page, "OK")
    assert "You're welcome." not in box.texts() and len(box.texts()) > 5

    press(page, page.get_by_role("button", name="Forget session"))
    agree(page, "Forget")
    expect(page.locator("a.card")).to_contain_text(["Another session"])
    assert box.texts() == ["Another session"]


def test_a_write_that_waits_for_the_store_shows_progress(box, visit):
    box.remember("The queue is Redis.")
    page = visit("knowledge")
    with stores.write_lock(box):
        press(page, page.get_by_role("button", name="Deprecate"))
        expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("article")).to_contain_text("deprecated")
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_the_shortcut_erases_nothing_from_the_cancel_button(box, visit):
    box.remember("Keep me.")
    page = visit()
    go(page, "Notes")
    press(page, page.get_by_role("button", name="Forget"))
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.reload()
    expect(page.get_by_role("article")).to_contain_text("Keep me.")


@pytest.mark.parametrize(
    ("elsewhere", "here"), [("confirm", "Reject"), ("reject", "Confirm"), ("deprecate", "Confirm")]
)
def test_a_card_that_was_decided_elsewhere_changes_nothing(box, visit, elsewhere, here):
    propose(box, "Prefer tabs.", everywhere=True)
    page = visit()
    go(page, "Review")
    expect(page.get_by_role("article")).to_contain_text("Prefer tabs.")
    box.cli("review", 1, elsewhere)
    decided = box.sql("SELECT status FROM records")
    press(page, page.get_by_role("button", name=here))
    if here == "Reject":
        press(page, page.get_by_role("dialog").get_by_role("button", name=here))
    expect(page.locator(".card.gone")).to_contain_text("already decided")
    expect(page.get_by_role("article")).to_have_count(0)
    assert box.sql("SELECT status FROM records") == decided


def test_paging_shows_each_hit_once(box, visit):
    for session in range(30):
        words = [
            " ".join(f"w{session}x{n}y{m}" for m in range(1 + (session + 7 * n) % 25))
            for n in range(10)
        ]
        stores.fill(box, [f"Migration {own}" for own in words], session=f"s{session}")
    page = visit()
    go(page, "Search")
    page.get_by_role("searchbox").fill("migration")
    page.keyboard.press("Enter")
    for shown in range(40, 300, 40):
        expect(page.locator("a.card")).to_have_count(shown)
        page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("a.card")).to_have_count(300)
    assert (
        len(set(page.locator("a.card").evaluate_all("cards => cards.map(card => card.href)")))
        == 300
    )


@pytest.mark.parametrize("meanwhile", ["deprecate", "save"])
def test_paging_through_notes_survives_changes_above(box, visit, meanwhile):
    with stores.memory_of(box) as memory:
        for n in range(45):
            memory.remember(f"Note {n}")
    page = visit("knowledge")
    if meanwhile == "save":
        box.remember("Saved elsewhere")
    else:
        press(page, page.get_by_role("button", name="Deprecate").first)
        expect(page.get_by_role("article").first).to_contain_text("deprecated")
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("article .text")).to_have_text([f"Note {n}" for n in reversed(range(45))])


def test_an_answer_is_corrected_and_its_question_reopened(box, visit):
    box.remember("Do old invoices need a backfill?", "--type", "question")
    with stores.memory_of(box) as memory:
        memory.review(1, "resolve", "Yes, from 2091")
    page = visit("knowledge")
    text = page.locator("article .text")
    press(page, page.get_by_role("button", name="Edit"))
    expect(page.get_by_label("The answer")).to_have_value("Yes, from 2091")
    page.get_by_label("Text").fill("Do old invoices need a backfill?\nResolution: Yes, from 2019")
    agree(page, "Save")
    expect(text).to_have_text("Do old invoices need a backfill?\nResolution: Yes, from 2019")
    press(page, page.get_by_role("button", name="Edit"))
    page.get_by_label("The answer").fill("No")
    agree(page, "Save")
    expect(text).to_have_text("Do old invoices need a backfill?\nResolution: No")
    press(page, page.get_by_role("button", name="Reopen"))
    expect(text).to_have_text("Do old invoices need a backfill?")
    expect(page.get_by_role("button", name="Resolve")).to_be_visible()


def test_a_lesson_shows_its_quotations_before_and_after_it_is_confirmed(box, visit):
    box.quick_session().prompt("No, we keep money as Decimal in this shop")
    propose(box, "Use Decimal for money.", quote="we keep money as Decimal")
    page = visit("review")
    expect(page.locator("article blockquote")).to_contain_text("we keep money as Decimal #1")
    press(page, page.get_by_role("button", name="Confirm"))
    expect(page.get_by_role("article")).to_have_count(0)
    go(page, "Notes")
    lesson = page.get_by_role("article").filter(has_text="Use Decimal for money.")
    press(page, lesson.locator("blockquote a"))
    expect(page.get_by_role("article")).to_contain_text("No, we keep money")


def test_a_draft_survives_one_escape_and_a_note_can_go_with_its_versions(box, visit):
    box.remember("The cache lasts 5 minutes.")
    page = visit("knowledge")
    press(page, page.get_by_role("button", name="Edit"))
    page.get_by_label("Text").fill("The cache lasts 10 minutes.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("Escape again")
    agree(page, "Save")
    expect(page.get_by_role("article")).to_contain_text("10 minutes")
    press(page, page.get_by_role("button", name="Forget"))
    page.get_by_label("Also its 1 other version").check()
    agree(page, "Forget")
    assert box.texts() == []
