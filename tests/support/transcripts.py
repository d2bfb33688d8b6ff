"""Invented transcripts, in the shapes that Claude Code and Codex write."""

import json
import os
import time
import uuid
from datetime import UTC, datetime


class _Transcript:
    """Its entries are a second apart and ten minutes old, or with `live`, dated as they are added."""

    def __init__(self, box, path, live=False):
        self.box = box
        self.path = box.home / path
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.clock = None if live else time.time() - 600

    def write(self, entry):
        if self.clock:
            self.clock += 1
        else:
            time.sleep(0.002)  # so that no two share a millisecond
        stamp = datetime.fromtimestamp(self.clock or time.time(), UTC).isoformat(
            timespec="milliseconds"
        )
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": stamp.replace("+00:00", "Z")} | entry), file=file)
        if not self.clock:
            time.sleep(0.002)  # nor with the next hook
        return self

    def at_rest(self):
        os.utime(self.path, (time.time() - 60,) * 2)


class Claude(_Transcript):
    def __init__(self, box, session="s1", live=False, **common):
        super().__init__(box, f".claude/projects/app/{session}.jsonl", live)
        self.common = {"sessionId": session, "cwd": str(box.project)} | common
        self.last = None

    def message(self, role, content, **more):
        entry = {"type": role, "uuid": str(uuid.uuid4()), "parentUuid": self.last}
        self.last = entry["uuid"]
        return self.write(
            entry | self.common | {"message": {"role": role, "content": content}} | more
        )

    def user(self, text, **more):
        return self.message("user", text, **more)

    def says(self, text, **more):
        return self.message("assistant", [{"type": "text", "text": text}], **more)

    def call(self, name, arguments, output="", failed=False, **more):
        id_ = f"toolu_{uuid.uuid4().hex}"
        self.message(
            "assistant", [{"type": "tool_use", "id": id_, "name": name, "input": arguments}]
        )
        result = {"type": "tool_result", "tool_use_id": id_, "content": output, "is_error": failed}
        return self.message("user", [result], **more)

    def edit(self, path):
        return self.call("Edit", {"file_path": str(self.box.project / path), "new_string": "b"})

    def fork(self, session):
        """It repeats the entries with their own ids and times, and the id of its first prompt."""
        fork = Claude(self.box, session, live=not self.clock, promptId=str(uuid.uuid4()))
        for entry in map(json.loads, self.path.read_text().splitlines()):
            fork.write(entry | {key: fork.common[key] for key in ("sessionId", "promptId")})
        fork.clock, fork.last = self.clock and self.clock + 60, self.last
        return fork

    def queue(self, operation, **more):
        return self.write({"type": "queue-operation", "operation": operation} | more)


class Codex(_Transcript):
    def __init__(self, box, session="c1", live=False, **meta):
        super().__init__(box, f".codex/sessions/2025/07/01/rollout-{session}.jsonl", live)
        meta = {"id": session, "cwd": str(box.project), "source": "cli"} | meta
        self.write({"type": "session_meta", "payload": meta})

    def event(self, kind, **fields):
        return self.write({"type": "event_msg", "payload": {"type": kind} | fields})

    def user(self, text):
        return self.event("user_message", message=text)

    def says(self, text, phase="final_answer"):
        return self.event("agent_message", message=text, phase=phase)

    def call(self, name, arguments, output=""):
        id_ = f"call_{uuid.uuid4().hex}"
        use = {
            "type": "function_call",
            "name": name,
            "arguments": json.dumps(arguments),
            "call_id": id_,
        }
        self.write({"type": "response_item", "payload": use})
        result = {"type": "function_call_output", "call_id": id_, "output": output}
        return self.write({"type": "response_item", "payload": result})

    def shell(self, command, printed="", status="Process exited with code 0", **more):
        return self.call("exec_command", {"cmd": command} | more, wrapped(printed, status))


def wrapped(printed, status):
    return f"Chunk ID: 1a2b3c\nWall time: 0.5 seconds\n{status}\nOriginal token count: 9\nOutput:\n{printed}"


def lines(entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)
