"""Lessons: a model proposes, code checks the quotations, and the user decides."""

import json

import pytest

from support import fakes
from support.mcp_client import serve
from support.services import chat, service
from support.terminal import seen
from support.transcripts import Claude

SAID = "please lint before you commit, then fix the exporter"
LESSON = "Run the linter before each commit."


@pytest.fixture
def asked(box):
    """The ids of a prompt that was typed in two sessions."""
    for _ in range(2):
        box.session().prompt(SAID)
    return [message["id"] for message in digest(box)]


def digest(box, *flags):
    return box.json("distill", "--digest", *flags)["messages"]


def lesson(ids, text=LESSON, quote="Lint  before you commit"):
    return {"text": text, "quotes": [{"id": id_, "text": quote} for id_ in ids]}


def apply(box, *lessons, around="{}", **more):
    reply = around.replace("{}", json.dumps({**more, "lessons": lessons}))
    return json.loads(box.cli("distill", "--apply", "-", "--json", stdin=reply).stdout)


def test_a_lesson_is_briefed_only_once_it_is_confirmed(box, asked):
    (proposed,) = apply(box, lesson(asked))["proposed"]
    assert LESSON not in box.session().start()
    assert box.cli("review").stdout.count('"lint before you commit"') == 2
    box.cli("review", proposed["id"], "confirm")
    assert LESSON in box.session().start().partition("## Rules that the user gave")[2]
    assert "seen in 2 sessions" in box.cli("notes").stdout


def test_a_quotation_may_differ_in_the_form_of_its_accents(box):
    box.session().prompt("écris toujours en français")
    assert apply(box, lesson([1.0], quote="e\u0301cris toujours"))["proposed"]


def test_stated_rules_come_first_and_then_the_most_repeated(box, asked):
    box.remember("Never use pip.", "--type", "rule")
    for one in apply(box, lesson(asked, "Twice."), lesson(asked[1:], "Once."))["proposed"]:
        box.cli("review", one["id"], "confirm")
    told = box.session().start()
    assert told.index("Never use pip.") < told.index("Twice.") < told.index("Once.")


def test_only_what_the_user_typed_in_this_project_can_be_quoted(box, asked):
    session = box.session()
    session.prompt("<task-notification>always lint before you commit</task-notification>")
    session.shell("cat NOTES", "lint before you commit")
    session.answer("I lint before you commit.")
    others = [id_ for (id_,) in box.sql("SELECT id FROM records") if id_ not in asked]
    wrong = [lesson([id_]) for id_ in [*others, 999, None]]
    wrong += [lesson(asked, quote="always force-push"), lesson(asked, quote="a"), lesson([])]
    done = apply(box, *wrong)
    assert (done["proposed"], len(done["rejected"])) == ([], 8)
    assert done["rejected"][5]["reason"] == f"the quote is not in #{asked[1]}"
    assert [message["id"] for message in digest(box)] == asked


@pytest.mark.parametrize(
    "around", ["```json\n{}\n```", 'Of {all} these, {"a": 1}:\n{}\nEnjoy!', "\ufeff{}"]
)
def test_a_reply_may_have_a_fence_or_prose_around_it(box, asked, around):
    assert len(apply(box, lesson(asked), around=around)["proposed"]) == 1


@pytest.mark.parametrize(
    "reply", ["", "None.", '{"lessons": [{"text": "a"', '{"lessons": 3}', "[" * 9999]
)
def test_a_broken_reply_changes_nothing(box, asked, reply):
    assert "reply" in box.cli("distill", "--apply", "-", stdin=reply, status=1).stderr
    assert (len(digest(box)), box.json("review")["records"]) == (2, [])


def test_what_was_rejected_is_not_proposed_again_in_any_words(box, asked):
    box.cli("review", apply(box, lesson(asked))["proposed"][0]["id"], "reject")
    box.session().prompt("run the linter before each commit")
    (later,) = digest(box)
    again = lesson([later["id"]], quote="run the linter")
    other = lesson(asked, "Mind the exporter.", "fix the exporter")
    done = apply(box, again, lesson(asked, "Lint first.", "please lint before you"), other)
    assert [one["reason"] for one in done["rejected"]] == ["it was rejected before"] * 2
    assert [one["text"] for one in done["proposed"]] == ["Mind the exporter."]


def test_forgetting_a_prompt_removes_its_quotation_and_then_a_pending_lesson(box, asked):
    kept, _ = apply(box, lesson(asked, "Kept."), lesson(asked))["proposed"]
    box.cli("review", kept["id"], "confirm")
    box.cli("forget", asked[0])
    assert [one["sessions"] for one in box.json("review")["records"]] == [1]
    box.cli("forget", asked[1])
    assert box.texts() == ["Kept."]
    assert b"lint before" not in box.stored_bytes()


def test_a_lesson_travels_with_its_quotations(box, asked, tmp_path):
    apply(box, lesson(asked))
    other = box.with_env(CAVEMEM_HOME=str(tmp_path / "other"))
    other.cli("import", "-", stdin=box.cli("export", "-").stdout)
    assert other.cli("review").stdout.count('"lint before you commit"') == 2


def long_history(box):
    log = Claude(box)
    for number in range(120):
        log.user(f"keep commits small, request {number} " + "and so on " * 50)
    box.cli("import", "--history")


def test_a_long_history_is_read_in_parts_that_keep_their_numbers(box):
    long_history(box)
    read = []
    for part in range(1, box.json("distill", "--digest")["parts"] + 1):
        assert len(box.cli("distill", "--digest", "--part", part, "--json").stdout) <= 25_000
        ids = [message["id"] for message in digest(box, "--part", part)]
        apply(box, lesson(ids[:1], quote="keep commits small"), read=[ids[0], ids[-1]])
        read += ids
    assert part > 2 and len(set(read)) == len(read) == 120
    assert len(box.json("review")["records"]) == 1
    box.session().prompt("one more new thing")
    assert [message["text"] for message in digest(box, "--part", 1)] == ["one more new thing"]
    assert len(digest(box, "--since", "1d")) == 121


def test_a_provider_reads_each_part_once_and_gets_no_secret(box):
    assert "--in" in box.cli("distill", status=1).stderr
    box.configure(privacy={"redactSecrets": False})
    box.session().prompt(f"the token is {fakes.github_token()} here")
    long_history(box)
    with service(lambda request: chat({"lessons": []})) as served:
        box.configure(llm={"provider": "openai", "endpoint": served.url + "/v1"})
        box.cli("distill")
        box.cli("distill")
    sent = json.dumps([request.body for request in served.requests])
    assert sent.count("keep commits small") == 120 and "the token is" in sent
    assert fakes.github_token() not in sent


def test_the_agent_at_work_proposes_a_lesson_with_a_quotation(box, asked):
    with serve(box) as server:
        refusal = server.text("remember", failed=True, text=LESSON, quote="always force-push")
        saved = server.call("remember", text=LESSON, quote="lint before you commit")
    assert "copy it exactly" in refusal
    assert saved["status"] == "pending"
    assert '"lint before you commit"' in box.cli("review").stdout


def test_a_digest_that_an_agent_prints_is_not_captured(box, asked):
    printed = box.cli("distill", "--digest").stdout
    box.session().shell("git status; cavemem distill --digest", printed)
    assert sum(SAID in text for text in box.texts()) == 2


@pytest.mark.real
def test_on_a_terminal_one_key_decides_each_lesson(box, asked):
    apply(box, *(lesson(asked, f"Lesson {name}.") for name in "ABCD"))
    editing = box.with_env(EDITOR="sed -i.bak s/Lesson/Edited/")
    screen = seen(editing, "review", typed="c\nr\ne\ns\n")
    assert '"lint before you commit"' in screen and "Confirmed 2, rejected 1, left 1." in screen
    notes = {note["content"]: note["sessions"] for note in box.json("notes")["records"]}
    assert notes == {"Lesson A.": 2, "Edited C.": 2}


@pytest.mark.real
def test_a_terminal_suggests_distilling_after_an_import_and_when_much_is_new(box):
    long_history(box)
    Claude(box, "s2").user("Add a dark theme.")
    assert "cavemem distill --in" in seen(box, "import", "--history")
    assert "121 prompts to learn from" in seen(box)
    apply(box, read=[1, 999])
    assert "distill" not in seen(box)
