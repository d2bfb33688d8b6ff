"""Past each stated limit, under a cap on memory and processor time."""

import json

import pytest

from cavemem.base import log
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.store import spool
from support import stores

pytestmark = pytest.mark.real


def capped_hook(box, event, stdin):
    line = f"ulimit -v 1000000; ulimit -t 20; exec cavemem-hook claude-code {event}"
    assert box.run(["sh", "-c", line], stdin=stdin).returncode == 0


@pytest.mark.parametrize("megabytes", [60, 70])
def test_payload_size(box, megabytes):
    output = "key token = line of output\n" * (megabytes * 1_000_000 // 28) + "the last line"
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": output}
    capped_hook(box, "PostToolUse", json.dumps(box.session().payload("PostToolUse", **call)))
    assert [text[-13:] for text in box.texts()] == ["the last line"] * (megabytes < 64)
    assert ("over 64 MiB" in box.log()) == (megabytes > 64)


def test_deep_nesting_is_cut_and_the_event_kept(box):
    payload = json.dumps(
        box.session().payload("PostToolUse", tool_name="deep", tool_input="@", tool_response="@")
    )
    capped_hook(box, "PostToolUse", payload.replace('"@"', '{"content":' * 700 + "1" + "}" * 700))
    assert "nested too deep" in box.texts()[0]


def test_a_huge_prompt_query_and_limit(box):
    stores.fill(box, [f"word{n} shared" for n in range(1100)])
    words = " ".join(f"word{n}" for n in range(300_000))
    capped_hook(
        box, "UserPromptSubmit", json.dumps(box.session().payload("UserPromptSubmit", prompt=words))
    )
    assert len(box.texts()[-1]) < 100_100
    with stores.memory_of(box) as memory:
        assert len(memory.search(words, 5)) == 5
        assert len(memory.search("shared", 10**30)) == 1000


def test_the_spool_and_the_log_are_bounded(box, monkeypatch):
    home = Home(str(box.data))
    monkeypatch.setattr(spool, "MAX_EVENTS", 2)
    with pytest.raises(CavememError, match="spool is full"):
        for n in range(3):
            spool.put(home, *stores.event(box, "x", n))
    for _ in range(9000):
        log.write(home, "error", "test", "x" * 400)
    assert sum(path.stat().st_size for path in (box.data / "logs").iterdir()) < 2.01 * log.MAX_BYTES
