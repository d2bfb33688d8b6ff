"""Help, completion, `install --all` on a terminal, and removing everything."""

import re

from cavemem.cli import commands
from support import programs, stores
from support.sandbox import eventually
from support.terminal import seen


def test_help_is_grouped_and_cuts_no_description(box):
    text = seen(box, "--help")
    assert re.findall(r"(?m)^  ([a-z][\w-]+)  ", text) == list(commands.BUILT_IN)
    assert "Look back:" in text
    for printed in (
        text.partition("\n")[2],
        *(seen(box, group, "--help") for group in ("team", "config", "project")),
    ):
        assert not re.search(r"(?m)^  .*\.\.\.$", printed)
    assert "Did you mean sessions?" in box.cli("sesions", status=2).stderr


def test_common_slips_are_met_halfway(box):
    assert box.cli("help").stdout == box.cli("--help").stdout
    assert box.cli("help", "team", "join").stdout == box.cli("team", "join", "--help").stdout
    assert "Put quotes around" in box.cli("remember", "two", "words", status=2).stderr
    assert "Did you mean search.alpha?" in box.cli("config", "get", "alpha", status=1).stderr
    box.quick_session().prompt("Hello")
    assert "are: claude-code" in box.cli("sessions", "-n", "1", "--ide", "claude").stdout
    assert "#1 Hello" in seen(box, "forget", "1")


def test_an_error_is_wrapped_between_words_and_its_commands_stay_whole(box):
    error = seen(box, "show", "nothing", columns=40, status=1)
    assert max(map(len, error.split("\n"))) <= 40
    assert "`cavemem search`" in error and "`cavemem sessions`" in error


def test_bash_completes_commands_options_and_ids(box):
    box.quick_session("rounding").prompt("Hello")
    box.quick_session("r$(touch pwned)").prompt("Hello")
    box.remember("A note")
    script = """eval "$(cavemem completion bash)"
        for line in "ses" "install --ide cod" "show r" "config unset logL" "edit 3"; do
            read -ra COMP_WORDS <<<"cavemem $line"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
            _cavemem_completion cavemem; echo "${COMPREPLY[*]}"
        done"""
    assert box.run([programs.find("bash", "bash"), "-c", script]).stdout.split("\n") == [
        "sessions",
        "codex",
        "rounding",
        "logLevel",
        "3",
        "",
    ]
    for shell in ("zsh", "fish", "powershell"):
        assert f"{shell}_complete" in box.cli("completion", shell).stdout


def test_install_all_shows_its_plan_asks_once_and_offers_the_history(box):
    (box.home / ".codex").mkdir()
    line = {"type": "user", "sessionId": "old", "cwd": str(box.project), "uuid": "1", "timestamp": "2026-03-14T10:00:00Z",
            "message": {"role": "user", "content": "An old request"}}  # fmt: skip
    stores.write_jsonl(box, [line], ".claude/projects/app/old.jsonl")
    before = box.snapshot()
    declined = seen(box, "install", "--all", typed="n\n", status=1)
    assert "Found 2 IDEs" in declined and "~/.codex/config.toml" in declined
    assert box.snapshot() == before

    text = seen(box, "install", "--all", typed="y\ny\n")
    assert text.count("[Y/n]") == 2 and "cavemem continue" in text
    assert box.texts() == ["An old request"]
    assert [ide["scopes"] for ide in box.json("status")["ides"] if ide["installed"]] == [
        {"user": "installed"}
    ] * 2
    assert "up to date" in seen(box, "install", "--all", typed="n\n")


def test_uninstalling_from_the_last_ide_stops_the_worker_and_keeps_memory(box):
    box.configure(embedding={"provider": "none"})
    box.cli("install", "--ide", "codex", "--ide", "gemini-cli")
    box.remember("A note")
    box.cli("start")
    box.cli("uninstall", "--ide", "codex")
    assert box.json("status")["worker"] == "running"
    assert "worker was stopped" in box.cli("uninstall", "--ide", "gemini-cli").stdout
    eventually(lambda: box.json("status")["worker"] == "not running")
    assert box.texts() == ["A note"]


def test_purge_asks_then_leaves_nothing_of_ours(box):
    other = box.repository("other")
    before = box.snapshot()
    box.configure(embedding={"provider": "none"})
    box.cli("install")
    other.cli("install", "--ide", "gemini-cli", "--scope", "project")
    other.cli("init")
    other.remember("In its own store")
    with stores.write_lock(box):
        box.session().prompt("In the spool")
    box.cli("pause")
    box.session().prompt("While it is off")
    box.cli("start")

    assert "--all" in box.cli("uninstall", "--purge", status=2).stderr
    assert str(other.project) in box.cli("uninstall", "--all", "--purge", status=1).stderr
    box.cli("uninstall", "--all", "--purge", "--dry-run")
    assert other.search("store") and box.snapshot() != before
    with stores.store_of(box):
        assert (
            "Close your IDEs" in box.cli("uninstall", "--all", "--purge", "--yes", status=1).stderr
        )
    box.cli("uninstall", "--all", "--purge", stdin="y\n")
    assert box.snapshot() == before
    assert list(box.home.rglob(".cavemem")) == []


def test_purge_spares_the_users_files_in_a_folder_that_it_shares(box):
    kept = [
        "shared/notes.txt",
        "shared/logs/server.log",
        "shared/memory.db.notes",
        "shared/team/roster.json",
        "shared/data.db",
    ]
    for name in kept:
        box.write(name, "mine")
    moved = box.with_env(CAVEMEM_HOME=str(box.home / "shared"))
    moved.cli("config", "set", "embedding.autoStart", "false")
    moved.remember("A note")
    moved.cli("uninstall", "--all", "--purge", "--yes")
    left = [
        path.relative_to(box.home).as_posix()
        for path in (box.home / "shared").rglob("*")
        if path.is_file()
    ]
    assert sorted(left) == sorted(kept)
