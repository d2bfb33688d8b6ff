"""What the IDEs' transcripts hold beyond prompts, calls and answers."""

import hashlib
import json

import pytest

from support import releases
from support.transcripts import Claude, Codex, lines, wrapped

STAMP = "2025-07-01T10:00:0{}Z"
SESSIONS = "SELECT id FROM sessions ORDER BY id"


def imported(box, kind=None):
    assert box.json("import", "--history")["skipped"] == 0
    rows = box.sql("SELECT kind, text FROM records ORDER BY ts, id")
    return [text for stored, text in rows if kind in (None, stored)]


def codex_work(box):
    log = Codex(box).user("Fix the sum.").says("I will run the tests.", "commentary")
    log.call(
        "update_plan", {"plan": [{"step": "Mend the sum", "status": "in_progress"}]}, "Plan updated"
    )
    log.shell(
        "go vet",
        "sum.go:3:1: unused",
        "Process exited with code 1",
        workdir=str(box.project / "api"),
    )
    log.shell("go test ./...", "building\n", "Process running with session ID 7")
    return log.call("write_stdin", {"session_id": 7}, wrapped("FAIL", "Process exited with code 2"))


def test_codexs_outcomes_and_plans_come_without_the_wrapper(box):
    codex_work(box).event("turn_aborted", reason="interrupted")
    assert imported(box, "tool_call")[1:] == [
        "$ go vet\n[failed, exit 1]\nsum.go:3:1: unused",
        "$ go test ./...\n[failed, exit 2]\nbuilding\nFAIL",
    ]
    task = box.json("handoff")["task"]
    assert (task["stopped_by"], task["plan"][0]["text"]) == ("interrupted", "Mend the sum")
    assert [check["folder"] for check in task["checks"]] == ["api", ""]


def test_threads_in_files_of_their_own_are_part_of_their_parent(box):
    Codex(box).user("Review it.").shell("git diff")
    Codex(box, "c2", source={"subagent": "review"}, parent_thread_id="c1").user("Be strict.").says(
        "Fine."
    )
    spawn = {"subagent": {"thread_spawn": {"parent_thread_id": "c1"}}}
    fork = Codex(box, "c3", source=spawn, forked_from_id="c1")
    fork.clock -= 0.9  # the copy of its parent's history is written at once
    fork.event("agent_message", message="Copied.", phase="final_answer")
    fork.event("task_started", turn_id="c4").shell("ls", "a.go")
    assert sorted(imported(box)) == ["$ git diff", "$ ls\na.go", "Fine.", "Review it."]
    assert box.sql(SESSIONS) == [("c1",)]
    assert box.json("handoff")["task"]["status"] == "unfinished"


def test_all_that_the_user_typed_is_kept_once(box):
    log = Claude(box).user("Start.").edit("a.py")
    log.queue("enqueue", content="only queued").queue("remove").edit("a.py")
    log.queue("enqueue", content="queued and attached").queue("remove")
    log.write(
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "prompt": "queued and attached"},
        }
    )
    log.queue("enqueue", content="taken back").queue("popAll")
    log.queue("enqueue", content="sent later").says("Done.").queue("dequeue").user("sent later")
    log.user("<command-message>ship</command-message>\n<command-name>/ship</command-name>")
    log.user([{"type": "image"}, {"type": "text", "text": "<b>with</b> a picture"}]).edit("a.py")
    log.queue("enqueue", content="never sent")
    typed = [
        "only queued",
        "queued and attached",
        "sent later",
        "/ship",
        "<b>with</b> a picture",
        "never sent",
    ]
    assert imported(box, "prompt") == ["Start.", *typed]


def test_what_the_ide_wrote_is_never_the_users_words(box):
    log = Claude(box).user("Implement the following plan:\n\n# Tabs\nAlways use tabs.").edit("a.py")
    log.user("[Request interrupted by user]").user("Skill text", isMeta=True)
    log.user("<task-notification>done</task-notification>").user("Unknown skill: shp")
    log.user("<command-name>/model</command-name><command-args>opus</command-args>")
    log.user("This session is being continued.", isCompactSummary=True)
    log.queue("enqueue", content='{"task_id":"b1"}').queue("remove")
    log.queue("enqueue", content="/model opus").queue("remove").queue("enqueue", content="/plan")
    assert imported(box, "prompt") == []
    assert "The plan that the user approved\n> # Tabs" in box.json("handoff")["text"]
    assert box.sql("SELECT text FROM records WHERE kind = 'rule'") == []


def rewind_claude(box):
    log = Claude(box).user("Start.").says("Started.")
    before = log.last
    log.user("Use Redis.").edit("redis.py").says("Redis it is.")
    box.cli("import", "--history")
    log.last = before
    log.user("Use files instead.").edit("files.py")


def rewind_codex(box):
    log = Codex(box).user("Start.").says("Started.").user("Use Redis.").says("Redis it is.")
    log.event("thread_rolled_back", num_turns=1).user("Use files instead.").shell("touch files.py")


def rewind_gemini(box):
    said = [
        ("user", "Start."),
        ("gemini", "Started."),
        ("user", "Use Redis."),
        ("gemini", "Redis it is."),
    ]
    said.append(("user", "Use files instead."))
    messages = [
        {"id": f"m{n}", "type": role, "content": text, "timestamp": STAMP.format(n)}
        for n, (role, text) in enumerate(said)
    ]
    box.write(".gemini/tmp/app/.project_root", str(box.project))
    entries = [{"sessionId": "g"}, *messages[:4], {"$rewindTo": "m2"}, messages[4]]
    box.write(".gemini/tmp/app/chats/session-1.jsonl", lines(entries))


@pytest.mark.parametrize("rewind", [rewind_claude, rewind_codex, rewind_gemini])
def test_a_rewound_turn_is_not_handed_over(box, rewind):
    rewind(box)
    box.cli("import", "--history")
    told = box.json("handoff", box.json("sessions")["sessions"][0]["id"])["text"]
    assert "Use files instead." in told
    assert "Start." in told
    assert "redis" not in told.lower()


def test_the_branch_and_a_gone_folders_remote(box):
    box.git("remote", "add", "origin", "https://example.com/acme/app.git")
    box.session("live").prompt("Known.")
    git = {"branch": "fix", "repository_url": "git@example.com:acme/app.git"}
    Codex(box, cwd=str(box.home / "gone"), git=git).user("In a removed checkout.")
    Codex(box, "c2", git=git).user("Branch.").shell(
        "git switch -c new", "Switched to a new branch 'new'"
    )
    Claude(box, gitBranch="topic").user("On a topic.")
    box.cli("import", "--history")
    assert box.sql("SELECT id, branch FROM sessions ORDER BY id") == [
        ("c1", "fix"),
        ("c2", "new"),
        ("live", "main"),
        ("s1", "topic"),
    ]
    assert box.sql("SELECT count(DISTINCT project) FROM sessions") == [(1,)]


def test_gemini_names_the_folder_by_its_digest(box):
    digest = hashlib.sha256(bytes(box.project)).hexdigest()
    message = {"id": "m", "type": "user", "content": "Hashed.", "timestamp": STAMP.format(0)}
    document = {"sessionId": "g", "projectHash": digest, "messages": [message]}
    box.write(f".gemini/tmp/{digest}/chats/session-1.json", document)
    box.at("elsewhere").cli("import", "--history")
    assert len(box.search("Hashed")) == 1


def test_an_unknown_folder_does_not_make_paths_start_from_the_importers_own(box):
    call = {"id": "c", "name": "read_file", "args": {"file_path": "src/a.py"}, "status": "success"}
    message = {"id": "m", "type": "gemini", "toolCalls": [call], "timestamp": STAMP.format(0)}
    document = {"sessionId": "g", "projectHash": "ab" * 32, "messages": [message]}
    box.write(f".gemini/tmp/{'ab' * 32}/chats/session-1.json", document)
    assert imported(box) == ["Read src/a.py"]


def test_a_relative_folder_is_not_the_importers_own(box):
    Claude(box, cwd=".").user("Somewhere else.")
    assert imported(box) == ["Somewhere else."]
    assert box.search("Somewhere") == []


def test_opencodes_json_storage(box):
    def put(name, **document):
        box.write(f".local/share/opencode/storage/{name}.json", document)

    put("session/p/ses_1", directory=str(box.project))
    for number, role in enumerate(["user", "assistant"]):
        put(f"message/ses_1/msg_{number}", role=role, time={"created": 1_750_000_000_000 + number})
        put(f"part/msg_{number}/prt_0", type="text", text=f"Words of the {role}.")
    assert imported(box) == ["Words of the user.", "Words of the assistant."]


def test_cursors_patches_and_turn_ends(box):
    patch = "*** Begin Patch\n*** Update File: a.py\n+b\n*** End Patch"
    blocks = [
        {"type": "text", "text": "Patching."},
        {"type": "tool_use", "name": "ApplyPatch", "input": patch},
    ]
    entries = [
        {
            "role": "user",
            "message": {"content": [{"type": "text", "text": "<user_query>Go.</user_query>"}]},
        },
        {"role": "assistant", "message": {"content": blocks}},
        {"type": "turn_ended", "status": "aborted"},
    ]
    slug = str(box.project).strip("/").replace("/", "-")
    box.write(f".cursor/projects/{slug}/agent-transcripts/k/k.jsonl", lines(entries))
    assert imported(box, "remark") == ["Patching."]
    task = box.json("handoff")["task"]
    assert (task["files"], task["stopped_by"]) == (["a.py"], "interrupted")


def test_only_the_new_part_of_a_session_is_read(box):
    log = Claude(box)
    for number in range(20):
        log.user(f"Step {number}.").says("Done.")
    box.cli("import", "--history")
    report = box.json("import", "--history")
    assert (report["added"], report["known"]) == (0, 0)
    log.user("One more.").says("Done too.")
    report = box.json("import", "--history")
    assert (report["added"], report["known"]) == (2, 2)  # it starts again at the last prompt


def test_what_the_first_release_misread_is_corrected_and_not_doubled(box):
    def write_history(home):
        codex_work(home)
        Codex(home, "c2", source={"subagent": "review"}, parent_thread_id="c1").says("Fine.")
        log = Claude(home).user("Implement the following plan:\n\n# Tabs").edit("a.py")
        log.user("<command-name>/model</command-name><command-args>opus</command-args>")
        log.user("Go.").says("I see the cause.").edit("b.py").user("[Request interrupted by user]")

    write_history(box)
    releases.running(box).cli("import", "--history")
    assert "Chunk ID" in json.dumps(box.texts())
    box.cli("import", "--history")
    query = """SELECT s.id, kind, text FROM records r JOIN sessions s ON s.key = r.session
               WHERE kind != 'hidden' ORDER BY 1, 2, 3"""
    corrected = box.sql(query)
    assert box.sql(SESSIONS) == [("c1",), ("s1",)]
    for path in box.data.glob("memory.db*"):
        path.unlink()
    box.cli("import", "--history")
    assert corrected == box.sql(query)
