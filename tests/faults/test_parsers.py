"""No input crashes our own parsers. `FUZZ=long` runs these at length."""

import json
import tempfile
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cavemem.base.project import Place
from cavemem.base.settings import Settings
from cavemem.ingest import drafts
from cavemem.plugin.events import OtherIde
from cavemem.privacy.gate import Gate
from cavemem.search import compression, terse
from cavemem.store.fields import encode, pack
from support import fakes
from support.sandbox import PAYLOADS

GATE = Gate(Settings("/nonexistent"))
PIECES = [
    "<private>",
    "</private>",
    "<",
    ">",
    "password=",
    '"',
    "\n",
    " ",
    ".env",
    "*",
    "/",
    "\0",
    "\ud83d",
    "é",
    "Exit code 1",
    "\x1b[1m",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["text", "type", "command", "file_path", "content"]), inner
        )
    ),
    max_leaves=4,
)


def mutated(draw, value):
    """The value, with one part of it replaced by junk."""
    if not (isinstance(value, dict | list) and value) or draw(st.integers(0, 7)) == 0:
        return draw(junk)
    copy, key = (
        value.copy(),
        draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))),
    )
    copy[key] = mutated(draw, value[key])
    return copy


def store_ready(event):
    if draft := drafts.draft(event, drafts.visit(event, "x", Place("/app", "/app")), GATE):
        (draft.text + pack(encode(draft.details))).encode()


@pytest.mark.parametrize("ide", ["claude-code", "codex", "cursor", "gemini-cli"])
@given(data=st.data())
def test_payload_decoders(ide, data):
    payload = json.loads(data.draw(st.sampled_from(sorted((PAYLOADS / ide).iterdir()))).read_text())
    broken = mutated(data.draw, payload)
    codec = import_module(f"cavemem_{ide.replace('-', '_')}.events")
    try:
        for event in codec.decode(
            payload["hook_event_name"], broken if isinstance(broken, dict) else {}, {}
        ):
            drafts.place_of(event)
            store_ready(event)
    except OtherIde:
        pass


@pytest.mark.parametrize("ide", ["claude-code", "codex", "gemini-cli"])
@given(data=st.data())
def test_transcript_readers(ide, data):
    """One bad entry costs no more than itself and what depends on it."""
    entries = list(map(json.loads, (PAYLOADS / f"{ide}.jsonl").read_text().splitlines()))
    at = data.draw(st.integers(0, len(entries) - 1))
    entries[at] = mutated(data.draw, entries[at])
    read = import_module(f"cavemem_{ide.replace('-', '_')}.transcripts").read
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.jsonl")
        path.write_text("\n".join(map(json.dumps, entries)))
        events = [event for event in read(path) if event and not isinstance(event, int)]
    assert len(events) >= 4
    for event in events:
        store_ready(event)


@given(texts, texts)
def test_the_gate_lets_nothing_private_through(before, after):
    cleared = GATE.text(
        f"{before.replace('<', '')}<private>aardvark</private>{after} {fakes.github_token()}"
    )
    assert "aardvark" not in cleared
    assert fakes.github_token() not in cleared
    cleared.encode()


@given(st.lists(texts, min_size=1).map("\n".join), texts, st.sampled_from(terse.LEVELS))
def test_shrinking_invents_no_line(text, query, level):
    assert set(compression.shrink(text, query, level).split("\n")) <= {*text.split("\n"), "…"}
