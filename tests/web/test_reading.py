"""Finding and reading in the viewer, in headless Chromium."""

import re
from datetime import datetime
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from cavemem.base import clock
from support import fakes, stores
from support.sandbox import Sandbox
from support.viewer import go, invent_work, press, settled
from support.work import fix_rounding

pytestmark = pytest.mark.real

MARKUP = (
    "<b>bold</b> <img src=x onerror=alert(1)> <script>alert(2)</script> \x1b]0;title\x07 "
    "![picture](http://127.0.0.1:9/p.png) [link](javascript:alert(3)) &#27;[31m"
)


def test_the_first_page_leads_with_the_open_task_and_the_command_that_continues_it(box, visit):
    invent_work(box)
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    task = page.get_by_role("article").first
    for text in ("Invoice totals are one cent off", "Tell finance", "src/invoice.py"):
        expect(task.get_by_text(text).first).to_be_visible()
    expect(task.get_by_role("listitem").filter(has_text="make migrate")).to_contain_text("failed")
    press(page, task.get_by_role("button", name="Copy"))
    expect(page.get_by_role("status")).to_contain_text("Copied")
    _, *command = page.evaluate("navigator.clipboard.readText()").split()
    assert "cavemem session rounding" in box.cli(*command, "--in", "codex", "--dry-run").stdout

    press(page, task.get_by_role("link", name="src/invoice.py"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Files")
    press(page, page.get_by_text("1 edit"))
    expect(page.locator(".diff .added")).to_have_text("+b")
    press(page, page.get_by_role("link", name="Invoice totals"))
    expect(page.locator(".marked .diff .removed")).to_be_visible()


def test_a_session_reads_as_a_conversation(box, visit):
    fix_rounding(box.quick_session("rounding"))
    page = visit("session?id=rounding")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Invoice totals")
    expect(page.locator(".prose strong")).to_have_text("floats")
    expect(page.locator(".prose ol li")).to_have_count(2)
    error = page.get_by_text("cannot cast total")
    expect(error).to_be_hidden()
    press(page, page.locator(".run > summary"))
    press(page, page.locator("summary", has_text="make migrate"))
    expect(error).to_be_visible()


def test_a_long_record_starts_below_the_sessions_heading_on_a_phone(box, visit):
    box.git("checkout", "-q", "-b", "feature/a-branch-whose-long-name-takes-a-line-of-its-own")
    session = box.quick_session("long")
    session.prompt("Explain the design")
    for _ in range(3):
        session.answer("\n\n".join(fakes.noise(8) for _ in range(60)))
    page = visit()
    page.set_viewport_size({"width": 320, "height": 700})
    page.evaluate("location.hash = 'session?id=long&at=3'")
    expect(page.locator(".marked")).to_be_in_viewport()
    heading = page.locator(".session-head").bounding_box()
    assert 0 <= page.locator(".marked").bounding_box()["y"] - heading["height"] < 40


def test_a_hit_opens_its_session_there_and_back_and_reload_keep_the_place(box, visit):
    stores.fill(box, [f"Quokka step {n}" for n in range(1, 301)])
    page = visit()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("quokka")
    page.keyboard.press("Enter")
    for shown in (80, 120):
        press(page, page.get_by_role("button", name="Show more"))
        expect(page.locator("a.card")).to_have_count(shown)
        expect(page.locator("a.card").nth(shown - 40)).to_be_focused()
    hit = page.locator("a.card").nth(99)
    text = hit.locator(".text").inner_text()
    press(page, hit)
    press(page, page.get_by_role("link", name="Open its session"))
    marked = page.locator(".marked")
    for _ in range(2):
        expect(marked.get_by_text(text, exact=True)).to_be_in_viewport()
        page.reload()
    press(page, marked.get_by_role("link"))
    expect(page.get_by_role("heading", level=1)).to_contain_text("Record")
    page.go_back()
    expect(marked).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("link", name="Open its session")).to_be_focused()
    page.go_back()
    for _ in range(2):
        expect(hit).to_be_in_viewport()
        expect(hit).to_be_focused()
        page.reload()


def test_a_long_session_opens_at_its_last_record_without_loading_the_rest(box, visit):
    stores.fill(box, [f"Step {n}" for n in range(1, 5001)])
    page = visit("sessions")
    with page.expect_response(re.compile("/api/conversations/")) as reply:
        press(page, page.locator("a.card"))
    assert len(reply.value.json()["entries"]) == 100
    expect(page.get_by_text("Step 5000", exact=True)).to_be_in_viewport()
    press(page, page.get_by_role("button", name="Show earlier (4,900)"))
    expect(page.get_by_role("article")).to_have_count(200)
    expect(page.get_by_text("Step 4901", exact=True)).to_be_in_viewport()
    press(page, page.get_by_role("link", name="Start"))
    expect(page.get_by_role("article").first.locator(".text")).to_have_text("Step 1")
    press(page, page.get_by_role("button", name="Show later"))
    expect(page.get_by_role("article").nth(100).get_by_role("link")).to_be_focused()


def test_a_date_filter_agrees_with_the_dates_shown(box, visit):
    evening = int(datetime.fromisoformat("2026-03-14T22:00-07:00").timestamp() * 1000)
    stores.fill(box, ["A quokka in the evening"], ts=evening)
    page = visit(
        "search?query=quokka&before=2026-03-15", timezone_id="America/Los_Angeles", locale="en-US"
    )
    expect(page.locator("a.card")).to_contain_text("Mar 14, 2026")
    page.get_by_label("Before").fill("")
    page.get_by_label("Since").fill("2026-03-15")
    press(page, page.get_by_role("button", name="Search"))
    expect(page.get_by_text("Nothing found")).to_be_visible()
    go(page, "Tasks")
    expect(page.locator(".axis span").last).to_have_text("Mar 14, 2026")


def test_a_pull_requests_number_is_not_a_link(box, visit):
    box.remember("Retries back off.")
    box.remember("The quokka cache was added (#1)")
    page = visit()
    line = page.locator("pre", has_text="quokka cache")
    expect(line).to_contain_text("(#1) (#2)")
    assert sorted(line.get_by_role("link").all_inner_texts()) == ["#1", "#2"]


def test_each_project_has_its_own_part_of_a_session_and_all_are_searched(box, visit):
    other, own = box.repository("other"), box.repository("own")
    own.cli("init")
    box.quick_session("both").prompt("A quokka in the app")
    other.quick_session("both").prompt("A quokka in the other")
    own.quick_session().prompt("A quokka in its own store")
    page = visit("sessions")
    press(page, page.locator("a.card"))
    expect(page.get_by_role("article").locator(".text")).to_have_text(["A quokka in the app"])
    press(page, page.get_by_role("link", name="Its part in other"))
    expect(page.get_by_role("article").locator(".text")).to_have_text(["A quokka in the other"])

    go(page, "Search")
    page.get_by_role("searchbox").fill("quokka")
    page.get_by_label("All projects").press("Space")
    page.keyboard.press("Enter")
    expect(page.locator("a.card")).to_have_count(3)
    assert sorted(page.locator(".badge", has_text=re.compile("^in ")).all_inner_texts()) == [
        "in app",
        "in other",
        "in own",
    ]
    press(page, page.locator("a.card", has_text="own store"))
    expect(page.get_by_role("article")).to_contain_text("A quokka in its own store")


def test_an_import_shows_on_navigation_and_the_chooser_keeps_the_focus(box, visit):
    stores.fill(box, ["The first"])
    page = visit("sessions")
    stores.fill(box, ["The second"], session="later")
    stores.fill(box.repository("zoo"), ["In the zoo"], session="zoo")
    go(page, "Sessions")
    expect(page.locator("a.card")).to_have_count(2)
    chooser = page.get_by_role("combobox", name="Project")
    chooser.press("ArrowDown")
    expect(page.locator("a.card")).to_contain_text(["In the zoo"])
    expect(chooser).to_be_focused()

    database = box.data / "memory.db"
    database.write_bytes(b"damaged" * 10 + database.read_bytes()[70:])
    go(page, "Sessions")
    expect(page.locator("main")).to_contain_text("cavemem doctor --fix")
    box.cli("doctor", "--fix")
    press(page, page.get_by_role("button", name="Try again"))
    expect(page.locator("a.card")).to_contain_text(["In the zoo"])


def test_what_is_typed_right_after_the_slash_is_not_lost(box, visit):
    page = visit()
    held = []
    page.route("**/api/projects*", lambda route: held.append(route))
    with page.expect_request("**/api/projects*"):
        page.keyboard.type("/quo")
    page.unroute("**/api/projects*")  # which lets the request go on
    expect(page.locator(".query")).to_be_focused()
    page.keyboard.type("kka")
    expect(page.locator(".query")).to_have_value("quokka")


def test_a_task_from_another_machine_says_so_and_its_files_are_offered(box, visit, tmp_path):
    desk = Sandbox.create(tmp_path / "desk")
    desk.configure(machineName="desk")
    for machine in (desk, box):
        machine.git("remote", "add", "origin", "https://example.com/acme/shop")
    fix_rounding(desk.quick_session())
    box.cli("import", "-", stdin=desk.cli("export", "-").stdout)
    page = visit()
    expect(page.locator(".task")).to_contain_text("on desk")
    expect(page.locator(".task")).to_contain_text("This checkout lacks: src/invoice.py")
    go(page, "Files")
    press(page, page.get_by_role("link", name="src/invoice.py"))
    expect(page.get_by_role("article")).to_contain_text("Invoice totals")


def test_a_tab_from_an_earlier_run_says_what_to_do(box, visit):
    page = visit()
    stale = re.sub(r"token=[\w-]+", "token=old", page.url)
    old_token = {"Authorization": "Bearer old"}
    page.route("**/api/**", lambda route: route.continue_(headers=old_token))
    go(page, "Sessions")
    expect(page.locator("main")).to_contain_text("Open the new address that cavemem viewer printed")
    page.route("**/api/**", lambda route: route.abort())
    go(page, "Notes")
    expect(page.locator("main")).to_contain_text("Run cavemem viewer again")
    page.goto(stale)
    expect(page.get_by_role("heading")).to_have_text("This address has expired")


def test_stored_markup_stays_text_and_every_page_fits_a_narrow_dark_window(box, visit):
    session = box.quick_session("odd")
    session.start()
    session.prompt(MARKUP + "x" * 300)
    session.edit("<b>.py", MARKUP, MARKUP.upper())
    session.answer(
        f"**Done**: {MARKUP}\n\n<div onclick=alert(4)>block</div>\n\n[site](https://example.com) Shall I?"
    )
    box.remember(MARKUP, "--topic", MARKUP)
    with stores.agents_memory_of(box) as memory:
        memory.remember(f"Proposed {MARKUP}", topic=MARKUP)
    box.quick_session().start()
    page = visit(viewport={"width": 360, "height": 700})
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    with_text = "tasks task?id=t1 sessions search?query=bold record?id=3 files?path=<b>.py knowledge review session?id=odd"
    for address in ["injected", "health", *with_text.split()]:
        page.evaluate(
            "address => { location.hash = address; document.querySelector('main').ariaBusy = true }",
            address,
        )
        settled(page)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        if address in with_text.split():
            expect(page.locator("main")).to_contain_text("<b>bold</b> <img src=x")
        assert page.locator("main :is(b, img, script, [onclick], [href^=javascript])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    expect(page.locator(".answer")).to_contain_text("<div onclick=alert(4)>block</div>")
    expect(page.get_by_role("link", name="site")).to_have_attribute("rel", "noopener noreferrer")


def test_an_exact_path_means_that_file_and_a_card_names_its_file(box, visit):
    for name, path in (("top", "README.md"), ("deep", "docs/README.md")):
        session = box.quick_session(name)
        session.prompt(f"Reword the {name} page")
        session.edit(path)
    for path in ("README.md", box.project / "README.md"):
        page = visit(f"files?path={path}")
        expect(page.locator("article .name")).to_have_text(["Reword the top page"])
        expect(page.locator("article .meta .path")).to_have_text(["README.md"])


def test_a_hit_from_another_project_opens_in_that_project(box, visit):
    box.quick_session().prompt("Something here")
    session = box.repository("shop").quick_session("shopping")
    session.prompt("Mend the quokka cart")
    session.edit("cart.py")
    page = visit("search?query=quokka&all_projects=true")
    press(page, page.locator("a.card"))
    press(page, page.get_by_role("link", name="Open its session"))
    press(page, page.locator(".step > summary"))
    press(page, page.get_by_role("link", name="cart.py"))
    expect(page.get_by_role("article")).to_contain_text("Mend the quokka cart")
    expect(page.locator("#project option:checked")).to_have_text("shop")


def test_back_returns_to_the_same_place_in_a_session_that_has_grown(box, visit):
    stores.fill(box, [f"Step {n}" for n in range(1, 351)])
    page = visit("session?id=past")
    record = page.get_by_role("article").filter(has_text="Step 300")
    record.scroll_into_view_if_needed()
    top = record.bounding_box()["y"]
    record.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Record")
    stores.fill(box, [f"Later {n}" for n in range(20)], ts=clock.now())
    page.go_back()
    expect(page.get_by_role("button", name="Show later (20)")).to_be_attached()
    settled(page)
    assert abs(record.bounding_box()["y"] - top) < 2


def test_back_returns_to_the_same_place_among_unfolded_edits(box, visit):
    for n in range(3):
        session = box.quick_session(f"s{n}")
        session.prompt(f"Rewrite the table, take {n}")
        session.edit("table.py", "old", "\n".join(f"row {n} {k}" for k in range(60)))
    page = visit("files?path=table.py")
    for fold in page.get_by_text("1 edit").all():
        fold.press("Enter")
    expect(page.locator(".diff")).to_have_count(3)
    last = page.get_by_text("row 0 59")
    last.scroll_into_view_if_needed()
    page.get_by_role("link", name="Notes").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Notes")
    page.go_back()
    expect(last).to_be_in_viewport()


@pytest.mark.parametrize("address", ["tasks", "sessions"])
def test_an_empty_viewer_names_the_command_that_starts_capturing(visit, address):
    expect(visit(address).locator(".empty code").first).to_have_text("cavemem install")


def test_a_records_number_finds_it_and_a_filter_keeps_the_focus(box, visit):
    stores.fill(box, ["Merge pull request 12", *(f"Step {word}" for word in "abcdefghijkl")])
    page = visit("search")
    for query in ("#12", "mem_12"):
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(quote(query)))
        expect(page.locator("a.card").first).to_contain_text("Step k")
    page.get_by_label("All projects").press("Space")
    page.keyboard.press("Enter")
    expect(page.locator(".badge", has_text="in app").first).to_be_visible()
    expect(page.get_by_label("All projects")).to_be_focused()
