"""`notes` and `edit`."""

import pytest

from support import fakes, stores
from support.terminal import seen


def texts(box, *flags):
    return [record["content"] for record in box.json("notes", *flags)["records"]]


def test_notes_lists_what_applies_with_the_users_rules(box):
    box.quick_session().prompt("From now on, never use pip.")
    box.cli("handoff")
    box.remember("The queue is Redis.", "--type", "decision", "--topic", "queue")
    box.remember("The queue is Postgres.", "--type", "decision", "--topic", "queue")
    assert texts(box) == ["The queue is Postgres.", "From now on, never use pip."]
    assert texts(box, "--type", "decision", "--all") == [
        "The queue is Postgres.",
        "The queue is Redis.",
    ]
    (rule,) = box.json("notes", "--type", "rules")["records"]
    edited = box.json("edit", rule["id"], "Never use npm.")["id"]
    box.quick_session().prompt("Something else")
    assert texts(box, "--type", "rule") == ["Never use npm."]
    box.cli("forget", edited)
    assert texts(box, "--type", "rule") == []


def test_an_edit_keeps_the_old_text_as_history_and_can_be_undone(box):
    old = box.remember(
        "Deploys go out on Friday.", "--type", "decision", "--file", "deploy.sh", "--global"
    )
    assert "Saved as #2, in place of #1." in seen(
        box, "edit", old, "--force is never used on Friday."
    )
    new = box.json("show", "2")["record"]
    assert (new["kind"], new["everywhere"], new["fields"]) == (
        "decision",
        True,
        {"files": ["deploy.sh"]},
    )
    assert "Deploys go out" in box.cli("show", "2").stdout
    assert "Deploys go out" not in box.session().start()
    assert "--restore" in box.cli("edit", old, "Again", status=1).stderr
    box.cli("edit", old, "--restore")
    assert texts(box) == ["Deploys go out on Friday."]
    assert len(texts(box, "--all")) == 3


def test_what_cannot_be_saved_changes_nothing(box):
    box.quick_session().prompt("A prompt")
    id_ = box.remember("The text")
    assert "captured" in box.cli("edit", "1", "Other", status=1).stderr
    assert "cavemem forget" in box.cli("edit", id_, " ", status=1).stderr
    assert "secret" in box.cli("edit", id_, fakes.github_token(), status=1).stderr
    assert "EDITOR" in box.cli("edit", id_, status=2).stderr
    assert "EDITOR" in box.with_env(EDITOR="false").cli("edit", id_, status=1).stderr
    assert "Nothing was changed" in seen(box, "edit", id_, EDITOR="true")
    assert texts(box, "--all") == ["The text"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_editors_file_is_read_as_it_is_saved(box, encoding):
    id_ = box.remember("The text")
    saved = box.write("saved.md", "Café\r\n# No comment\r\n".encode(encoding))
    editing = box.with_env(EDITOR=f"cp '{saved}'")
    if encoding == "cp1252":
        assert "UTF-8" in editing.cli("edit", id_, status=1).stderr
    else:
        editing.cli("edit", id_)
        assert texts(box) == ["Café\n# No comment"]


def test_a_proposal_that_is_turned_down_or_overtaken_replaces_nothing(box):
    box.remember("The port is 3000.", "--topic", "port")
    with stores.agents_memory_of(box) as memory:
        dismissed, overtaken = (
            memory.remember(f"The port is {n}.", topic="port")["id"] for n in (1, 2)
        )
        memory.review(dismissed, "deprecate")
    assert texts(box) == ["The port is 3000."]
    assert "Would replace #1" in box.cli("review").stdout
    box.remember("The port is 8080.", "--topic", "port")
    assert "--restore" in box.json("review", overtaken, "confirm")["warnings"][0]
    assert texts(box) == ["The port is 8080."]
