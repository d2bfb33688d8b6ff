import pytest

from rig import codex
from rig.model import Say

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
