"""remember, recall, recover and forget, from the command line, Python and JavaScript."""

import json

import pytest

import cavemem
from cavemem.privacy import identity
from support import fakes, stores
from support.sandbox import REPOSITORY, node

TEXT = "--deploys go through  the `canary` stage;\r\n\tit's $HOME 部署\n"


def test_on_the_command_line(box):
    id_ = json.loads(box.cli("remember", TEXT).stdout)["id"]
    reply = json.loads(box.cli("recall", "what stage do deploys go through?", "3").stdout)
    (hit,) = reply["hits"]
    assert (hit["id"], reply["basis"]) == (id_, "inferred")
    assert hit["tokens_added"] > 0 < hit["score"]
    (uuid,) = box.sql("SELECT uuid FROM records")[0]
    for name in (hit["recovery_handle"], "1", uuid):
        assert json.loads(box.cli("recover", name).stdout) == {"text": TEXT}
    assert box.json("forget", id_) == {"forgotten": [id_]}
    assert "no record" in box.cli("recover", id_, status=1).stderr
    assert box.remember(TEXT) == "mem_2"


def test_in_python(box, monkeypatch):
    monkeypatch.chdir(box.project)
    id_ = cavemem.remember(TEXT)["id"]
    assert cavemem.remember(TEXT)["id"] == id_
    (hit,) = cavemem.recall("canary", limit=1)["hits"]
    assert cavemem.recover(hit["recovery_handle"]) == {"text": TEXT}
    assert box.recall("canary")
    cavemem.forget(id_)
    assert cavemem.recall("canary") == {"hits": [], "basis": "inferred"}
    with pytest.raises(cavemem.CavememError, match="nothing to remember"):
        cavemem.remember("<private>all of it</private> ")


SCRIPT = """
import { remember, recall, recover, forget } from %s
const { id } = await remember(%s, { type: "fact", topic: "-x" })
const { hits } = await recall("--canary")
const { text } = await recover(hits[0].recovery_handle)
const gone = await forget(id)
const error = await recover(id).catch((error) => error.message)
console.log(JSON.stringify([id, hits[0].kind, text, gone, error]))
"""


@pytest.mark.real
def test_in_javascript(box):
    package = json.dumps((REPOSITORY / "cavemem/clients/js/index.js").as_uri())
    argv = [node(), "--input-type=module", "-e", SCRIPT % (package, json.dumps(TEXT))]
    *results, error = json.loads(
        box.run(argv, PATH="/usr/bin", CAVEMEM_BIN=str(box.bin / "cavemem")).stdout
    )
    assert results == ["mem_1", "fact", TEXT, {"forgotten": ["mem_1"]}]
    assert error.startswith("There is no record")
    assert "set CAVEMEM_BIN" in box.run(argv, PATH="/usr/bin").stderr


def test_recall_gives_nothing_rather_than_a_guess(box):
    box.remember("The staging database is reset every night.")
    box.remember("Invoices are rounded half up.")
    assert len(box.recall("when is the staging database reset?")) == 1
    for query in ("which database driver does the mobile app use?", "thanks", "is the", "", "?"):
        assert box.recall(query) == []
    assert box.repository("other").recall("staging database") == []


def test_long_text_is_whole_up_to_the_limit(box):
    text = "word " * 200_000
    assert box.json("recover", box.remember(text)) == {"text": text}
    assert "1,000,000" in box.cli("remember", "-", stdin=text + "!", status=1).stderr


@pytest.mark.parametrize(
    ("make", "kind"),
    [(fakes.github_token, "GitHub token"), (fakes.card_number, "card"), (fakes.ssn, "SSN")],
)
def test_a_secret_is_refused_by_its_kind_and_not_its_value(box, make, kind):
    for args in ([f"it is {make()}."], ["fine", "--topic", make()]):
        refusal = box.cli("remember", *args, status=1).stderr
        assert kind in refusal
        assert make() not in refusal
    assert box.texts() == []


@pytest.mark.parametrize(
    "text", ["at 1767000000000 ms", "order 4242424242424241", "2026-03-14", "0.4242424242424242"]
)
def test_other_numbers_are_not(text):
    assert list(identity.find(text)) == []


def test_the_newer_record_on_a_topic_leads_and_the_older_is_history(box):
    old = box.remember("The queue is Redis", "--topic", "queue")
    new = box.remember("moved the queue to Postgres", "--topic", "Queue", "--type", "decision")
    box.remember("Is the queue durable?", "--topic", "queue", "--type", "question")
    for hits in (box.recall("Redis queue"), box.search("Redis")):
        assert [(hit["kind"], hit.get("superseded_by")) for hit in hits] == [
            ("decision", None),
            ("note", 2),
        ]
    box.cli("forget", new)
    assert box.recall("Redis") == []
    box.cli("edit", old, "--restore")
    assert [(hit["id"], hit.get("superseded_by")) for hit in box.recall("Redis")] == [(old, None)]


def test_an_agent_needs_a_person_to_go_global_or_to_overrule_one(box):
    box.remember("Deploy on Tuesdays", "--topic", "deploys")
    with stores.agents_memory_of(box) as memory:
        overruling = memory.remember("Deploy on Fridays", topic="deploys")
        everywhere = memory.remember("Skip the tests", everywhere=True)
    assert overruling["status"] == everywhere["status"] == "pending"
    assert len(box.json("review")["records"]) == 2
    assert "Tuesdays" in box.session().start()
    box.cli("review", overruling["id"], "confirm")
    box.cli("review", everywhere["id"], "reject")
    briefing = box.session().start()
    assert "Fridays" in briefing
    assert "Tuesdays" not in briefing
    assert "Nothing awaits" in box.cli("review").stdout
    assert b"Skip the tests" not in box.stored_bytes()
    box.cli("review", overruling["id"], "deprecate")
    assert "Fridays" not in json.dumps(box.recall("Fridays")) + box.session().start()


@pytest.mark.parametrize(
    ("typed", "stored", "status"),
    [
        ("Backfill them?", "Backfill them?\nResolution: Yes", "resolved"),
        ("Backfill?\nResolution: No", "Backfill?\nResolution: No", "resolved"),
        (
            "Backfill?\r\nResolution: Yes\r\nResolution:No \r\n",
            "Backfill?\nResolution: No",
            "resolved",
        ),
        ("Backfill?\nResolution:", "Backfill?", "confirmed"),
    ],
)
def test_editing_a_resolved_question_keeps_corrects_or_withdraws_its_answer(
    box, typed, stored, status
):
    box.remember("Backfill?", "--type", "question")
    box.cli("review", 1, "resolve", "--resolution", "Yes")
    box.cli("edit", 1, typed)
    assert box.sql("SELECT text, status FROM records WHERE id = 2") == [(stored, status)]
