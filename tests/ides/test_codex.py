import pytest

from rig import codex
from rig.model import Say
from support import releases

pytestmark = pytest.mark.ide


def trust_by_command(box):
    listed = codex.hooks_list(box)
    assert listed["warnings"] == []
    return {hook["command"]: hook["trustStatus"] for hook in listed["hooks"]}


def test_codex_agrees_with_doctor_about_trust(box):
    box.cli("install", "--ide", "codex")
    assert set(trust_by_command(box).values()) == {"untrusted"}
    assert [check["name"] for check in box.problems()] == ["hook-trust"]
    box.cli("install", "--ide", "codex", "--trust")
    assert set(trust_by_command(box).values()) == {"trusted"}
    assert box.problems() == []


def test_a_moved_store_reaches_hooks_and_server(box):
    moved = box.with_env(CAVEMEM_DB_PATH=str(box.home / "其他 place" / "m.db"))
    moved.cli("install", "--ide", "codex", "--trust")
    codex.run(box, "Tune the cache.", [Say("Tuned.")])
    assert box.texts() == []
    assert [hit["snippet"] for hit in moved.search("cache")] == ["Tune the cache."]


def test_a_hook_that_the_user_trusted_after_ours_still_runs_after_uninstall(box):
    box.cli("install", "--ide", "codex", "--trust")
    hooks = box.read(".codex/hooks.json")
    hooks["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "touch ~/theirs"}]})
    box.write(".codex/hooks.json", hooks)
    (theirs,) = [hook for hook in codex.hooks_list(box)["hooks"] if "theirs" in hook["command"]]
    with (box.home / ".codex/config.toml").open("a") as config:
        config.write(
            f'\n[hooks.state."{theirs["key"]}"]\ntrusted_hash = "{theirs["currentHash"]}"\n'
        )
    box.cli("uninstall", "--ide", "codex")
    assert trust_by_command(box) == {"touch ~/theirs": "trusted"}
    codex.run(box, "Hello.", [Say("Hi.")])
    assert (box.home / "theirs").exists()


@pytest.mark.parametrize("command", ["install --ide codex", "doctor --fix"])
def test_what_the_user_approved_in_codex_still_runs_with_the_safer_line(box, command):
    releases.running(box, releases.FORMAT_2).cli("install", "--ide", "codex")
    with (box.home / ".codex/config.toml").open("a") as config:
        for hook in codex.hooks_list(box)["hooks"]:
            config.write(
                f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            )
    box.cli(*command.split())
    lines = trust_by_command(box)
    assert {("PYTHONPATH=" in line, status) for line, status in lines.items()} == {
        (True, "trusted")
    }
    codex.run(box, "Tune the cache.", [Say("Tuned.")])
    assert box.texts() == ["Tune the cache.", "Tuned."]
