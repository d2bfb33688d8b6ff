"""Calls to every front end, with the replies that they really give."""

import json
from urllib.request import Request, urlopen

from cavemem import Memory
from support.mcp_client import serve
from support.viewer import viewer
from support.work import fix_rounding


def shape(value, path=""):
    """Each path into a JSON value, with the type that is found there."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from shape(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from shape(item, f"{path}[]")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield f"{path or 'value'}: number"
    else:
        yield f"{path or 'value'}: {type(value).__name__}"


def observed(box):
    box.git("remote", "add", "origin", "https://example.com/acme/app")
    box.write("app/src/invoice.py", "total = 1")
    box.remember("The queue is Redis", "--topic", "queue", "--file", "src/invoice.py")
    session = box.session("rounding")
    fix_rounding(session)
    session.end()
    box.session("next").start()
    box.write("app/src/invoice.py", "total = 2")
    yield from _python(box)
    yield from _tools(box)
    yield from _routes(box)
    yield from _commands(box)


def _python(box):
    with Memory(cwd=box.project, home=box.data) as memory:
        calls = {
            "remember": lambda: memory.remember("The queue is Postgres", "decision", "queue"),
            "remember_typed": lambda: memory.remember_typed("question", question="Backfill?"),
            "observe": lambda: memory.observe(
                "bugfix", status="pending", title="Cents", facts=["a"]
            ),
            "observe_raw": lambda: memory.observe_raw(
                "Fixed `total` in src/invoice.py. It rounds."
            ),
            "search": lambda: memory.search("queue Redis invoice"),
            "recall": lambda: memory.recall("queue Redis"),
            "recover": lambda: memory.recover(1),
            "get": lambda: memory.get(range(1, 20)),
            "timeline": lambda: memory.timeline("rounding"),
            "sessions": memory.sessions,
            "records": memory.records,
            "knowledge": memory.knowledge,
            "briefing": memory.briefing,
            "summarize": lambda: memory.summarize(
                "rounding", "Fixed.", work_in_progress="Tests", key_files=["a.py"], tags=["money"]
            ),
            "pending": memory.pending,
            "review": lambda: memory.review(memory.pending()[0]["id"], "reject"),
            "forget": lambda: memory.forget(memory.remember("gone")["id"]),
            "projects": memory.projects,
            "prune": memory.prune,
            "overview": memory.overview,
        }
        for name, call in calls.items():
            yield f"Memory.{name}", call()


def _tools(box):
    def spare():
        return box.remember("a spare question", "--type", "question")

    sets = {
        "default": {
            "search": lambda: {"query": "invoice queue"},
            "timeline": lambda: {"session_id": "rounding"},
            "get_observations": lambda: {"ids": [1, 3, 999]},
            "list_sessions": dict,
            "remember": lambda: {"text": "Tabs", "scope": "global"},
            "recall": lambda: {"query": "queue Postgres"},
            "summarize": lambda: {"session_id": "rounding"},
            "review": lambda: {"id": spare(), "action": "resolve", "resolution": "Yes"},
            "forget": lambda: {"id": spare()},
        },
        "minimal": {
            "cavemem_remember": lambda: {"text": "Spaces"},
            "cavemem_recall": lambda: {"query": "queue Postgres"},
            "cavemem_forget": lambda: {"id": spare()},
        },
        "cc-mem": {
            "add_observation": lambda: {"type": "feature", "title": "Zebra", "narrative": "Added"},
            "search": lambda: {"query": "zebra"},
            "list_projects": dict,
            "summarize": lambda: {"session_id": "rounding"},
            "review_observation": lambda: {"id": spare(), "action": "deprecate"},
            "delete_observation": lambda: {"id": spare()},
        },
        "pensieve": {
            "pensieve_remember": lambda: {"type": "preference", "key": "indent", "value": "four"},
            "pensieve_recall": lambda: {"type": "preferences"},
            "pensieve_session_end": lambda: {"summary": "Done", "next_steps": "Ship"},
            "pensieve_session_start": dict,
            "pensieve_resolve_question": lambda: {"id": spare(), "resolution": "No"},
            "pensieve_status": dict,
        },
    }
    for name, calls in sets.items():
        with serve(box, ("mcp", "--tools", name)) as server:
            for tool, arguments in calls.items():
                yield f"tool {name} {tool}", server.call(tool, **arguments())


def _routes(box):
    spare = box.remember("another spare")
    calls = [
        *(("GET", path, None) for path in ("projects", "records", "records/3", "sessions")),
        *(
            ("GET", path, None)
            for path in ("sessions/rounding", "briefing", "activity", "injections")
        ),
        *(
            ("GET", path, None)
            for path in ("search?query=queue", "recall?query=queue+Postgres", "health")
        ),
        ("POST", "remember", {"text": "The queue is Kafka", "topic": "queue"}),
        ("POST", "records/{id}/review", {"action": "deprecate"}),
        ("DELETE", "records/{id}", None),
    ]
    with viewer(box) as url:
        base, _, token = url.partition("/?token=")
        for method, path, body in calls:
            data = json.dumps(body).encode() if body else None
            headers = {"Authorization": f"Bearer {token}"}
            request = Request(f"{base}/api/{path.format(id=spare)}", data, headers, method=method)
            with urlopen(request) as reply:
                yield f"route {method} {path}", json.load(reply)


def _commands(box):
    box.configure(embedding={"provider": "none"})
    box.repository("other").remember("elsewhere")
    notes = box.write("notes.md", "Basically, the queue is slow.")
    lines = [
        "install --dry-run",
        "install",
        "status",
        "doctor --fix",
        "plugins",
        "config show",
        "search queue",
        "remember Kept",
        "recall queue",
        "recover 1",
        "review",
        "review 1 deprecate",
        "auto-save --summary Saved",
        "load-context",
        "project list",
        "project merge other",
        "prune",
        "reindex",
        "stop",
        "export ../all.jsonl",
        "import ../all.jsonl",
        "import --history",
        f"compress ../{notes.name}",
        "forget --matching Kept --yes",
        "init",
        "uninstall",
    ]
    for line in lines:
        yield f"command {line}", box.json(*line.split())
    rows = [json.loads(line) for line in (box.home / "all.jsonl").read_text().splitlines()]
    for row in rows:
        yield f"export, type {row['type']}", row
