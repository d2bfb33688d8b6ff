"""The database, its WAL, the spool and the log are searched as bytes."""

import contextlib
import stat

import pytest

from support import fakes, stores

CONTENT = "SUPPLIER=aardvark"


@pytest.mark.parametrize("spooled", [False, True])
def test_an_excluded_file_stays_out_however_it_is_reached(box, spooled):
    env = box.write("app/.env", CONTENT)
    (box.project / "alias.txt").symlink_to(env)
    session = box.session()
    with stores.write_lock(box) if spooled else contextlib.nullcontext():
        session.tool("Read", {"file_path": str(env)}, {"file": {"content": CONTENT}})
        session.tool("Read", {"file_path": "alias.txt"}, {"file": {"content": CONTENT}})
        session.tool("Write", {"file_path": ".env.local", "content": CONTENT})
        session.tool("Grep", {"pattern": "S", "path": ".env"}, {"content": CONTENT})
        session.tool("mcp__fs__read", {"paths": ["a.txt", ".env"]}, CONTENT)
        session.edit(".env", CONTENT, CONTENT + "2")
        for command in ("cat .env", "cat ./.e*", "sh -c 'head <.env'", f"echo {CONTENT} >>.env"):
            session.shell(command, CONTENT)
        session.shell(
            "grep -rn -A1 SUPPLIER .", f"./.env:1:{CONTENT}\n./.env-2-{CONTENT}\n./a.py:3:visible"
        )
        session.shell(
            "git diff", f"diff --git a/.env b/.env\n+{CONTENT}\ndiff --git a/a b/a\n+visible"
        )
        patch = box.payload("codex", "tool-write")
        patch["tool_input"]["command"] = (
            f"*** Begin Patch\n*** Add File: .env\n+{CONTENT}\n*** End Patch"
        )
        box.hook("codex", "PostToolUse", patch)
        assert b"aardvark" not in box.stored_bytes()
    assert len(box.search("visible")) == 2
    assert len(box.texts()) == 13
    assert b"aardvark" not in box.stored_bytes()


@pytest.mark.parametrize("offset", [3975, 3990, 20_000, 35_990])
def test_a_key_across_the_cut_is_masked_first(box, offset):
    key = fakes.github_token()
    box.session().shell("make", ("x" * offset + f" {key} ").ljust(40_000, "y"))
    assert b"ghp_" not in box.stored_bytes()
    assert key[-8:].encode() not in box.stored_bytes()


def test_every_way_in_passes_the_gate(box):
    key = fakes.github_token()
    text = f"use {key} <private>aardvark</private> please"
    session = box.session()
    session.prompt(text)
    session.answer(text)
    session.shell(f"echo {text}", text)
    session.tool("mcp__x__y", {"note": text, "password": "aardvark"}, text)
    session.tool("TodoWrite", {"todos": [{"content": text, "status": "pending"}]})
    session.prompt("<private>aardvark")
    box.hook("claude-code", "Stop", f"not json {text}".encode())
    rows = list(
        stores.rows(
            box, [text, 'Bash input={"command":"cat .env"} output=aardvark'], kind="tool_use"
        )
    )
    rows[1]["metadata"] = {"note": text}
    box.cli("import", stores.write_jsonl(box, rows))
    assert len(box.texts()) == 7
    assert key.encode() not in box.stored_bytes()
    assert b"aardvark" not in box.stored_bytes()


def test_masking_can_be_turned_off_but_private_spans_cannot(box):
    box.configure(privacy={"redactSecrets": False})
    box.session().prompt(f"{fakes.github_token()}<private>x</private>")
    assert box.texts() == [fakes.github_token()]


def test_all_that_we_store_is_for_the_owner_alone(box):
    home = box.home / "new" / "home"
    moved = box.with_env(CAVEMEM_HOME=str(home))
    box.write(".claude/settings.json", {})
    moved.cli("install")
    moved.cli("config", "set", "embedding.autoStart", "false")
    moved.session().prompt("hello")
    moved.hook("claude-code", "Stop", b"")
    assert {stat.S_IMODE(path.stat().st_mode) for path in [home, *home.rglob("*")]} == {
        0o600,
        0o700,
    }
