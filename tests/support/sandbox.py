"""A scratch home and repository, in which cavemem is used as a person or an IDE would."""

import json
import os
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil

from support import in_process, programs

REPOSITORY = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
IDE_BIN = REPOSITORY / ".tools" / "node_modules" / ".bin"
DOWNLOAD_ENV = {"HF_HOME": str(Path.home() / ".cache" / "huggingface")} | {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("HF_", "SSL_", "HTTPS_PROXY"))
}
GOOSE_ENTRY_POINT = "[cavemem]\ngoose = cavemem_goose.adapter\n"
PAYLOADS = REPOSITORY / "tests" / "payloads"


@dataclass(frozen=True)
class Sandbox:
    """Nothing of the caller's environment leaks in.

    Commands and hooks run in the test's process, unless `has_processes` is set.
    """

    home: Path
    project: Path
    extra_env: dict = field(default_factory=dict)
    bin: Path = BIN
    has_processes: bool = False
    running: list = field(default_factory=list, init=False, compare=False)

    @classmethod
    def create(cls, root, has_processes=False):
        home = root / "dev home"
        (home / ".cavemem").mkdir(parents=True, mode=0o700)
        box = cls(home, home, has_processes=has_processes).repository("app")
        box.configure(embedding={"autoStart": False})
        return box

    @property
    def data(self):
        return self.home / ".cavemem"

    def configure(self, **settings):
        path = self.data / "settings.json"
        known = json.loads(path.read_text()) if path.exists() else {}
        for key, value in settings.items():
            known[key] = known.get(key, {}) | value if isinstance(value, dict) else value
        path.write_text(json.dumps(known))

    def at(self, folder):
        (self.home / folder).mkdir(parents=True, exist_ok=True)
        return replace(self, project=self.home / folder)

    def repository(self, name):
        box = self.at(name)
        box.git("init", "-q", "-b", "main")
        return box

    def worktree(self, name):
        self.git("commit", "-q", "--allow-empty", "-m", "start")
        self.git("worktree", "add", "-q", "-b", Path(name).name, str(self.home / name))
        return self.at(name)

    def with_env(self, **variables):
        return replace(self, extra_env=self.extra_env | variables)

    def with_processes(self):
        return replace(self, has_processes=True)

    def entered(self, **env):
        """A block in which this process has the sandbox's environment and working directory."""
        return in_process.entered(self.env(**env), self.project)

    def with_models(self):
        """With this machine's model cache, and what a download needs."""
        return self.with_env(**DOWNLOAD_ENV)

    def with_goose(self):
        """Its adapter is a package of its own, which is here made to look installed."""
        self.write("site/cavemem_goose-1.dist-info/METADATA", "Name: cavemem-goose\nVersion: 1\n")
        self.write("site/cavemem_goose-1.dist-info/entry_points.txt", GOOSE_ENTRY_POINT)
        folders = [self.home / "site", REPOSITORY / "plugins" / "cavemem-goose"]
        return self.with_env(PYTHONPATH=os.pathsep.join(map(str, folders)))

    def with_ides(self):
        folders = [IDE_BIN, Path(node()).parent, self.env()["PATH"]]
        return self.with_env(PATH=os.pathsep.join(map(str, folders)))

    def env(self, **more):
        base = {"HOME": str(self.home), "PATH": f"{self.bin}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        return base | self.extra_env | more

    def run(self, argv, timeout=120, stdin="", **env):
        text = {"encoding": "utf-8"} if isinstance(stdin, str) else {}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(
            argv, cwd=self.project, env=self.env(**env), **pipes, **text
        ) as process:
            self.running.append(process)
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
            finally:
                self.running.remove(process)
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)

    def kill(self):
        """Kill what `run` is running, with its children, as closing a terminal by force would."""
        for process in list(self.running):
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                for member in [parent, *parent.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()

    def git(self, *args):
        done = self.run(["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *args])
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cli(self, *args, status=0, stdin="", timeout=120):
        done = self._command(list(map(str, args)), stdin, timeout)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def _command(self, args, stdin="", timeout=120):
        if self.has_processes:
            return self.run([str(self.bin / "cavemem"), *args], timeout, stdin)
        return in_process.command(args, stdin, self.env(), self.project)

    def json(self, *args, status=0):
        return json.loads(self.cli(*args, "--json", status=status).stdout)

    def search(self, query, *flags):
        return self.json("search", query, *flags)["hits"]

    def remember(self, text, *flags):
        return json.loads(self.cli("remember", "-", *flags, stdin=text).stdout)["id"]

    def recall(self, query):
        return self.json("recall", query)["hits"]

    def problems(self, *flags):
        """What doctor does not pass."""
        done = self._command(["doctor", "--json", *flags])
        checks = json.loads(done.stdout)["checks"]
        assert done.returncode == any(check["status"] == "fail" for check in checks)
        assert all(check["fix"] for check in checks if check["status"] != "ok")
        return [check for check in checks if check["status"] != "ok"]

    def hook(self, ide, event, payload, *flags, **env):
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        if not self.has_processes:
            return in_process.run_hook([ide, event, *flags], stdin, self.env(**env), self.project)
        done = self.run([str(self.bin / "cavemem-hook"), ide, event, *flags], 30, stdin, **env)
        assert done.returncode == 0
        return done.stdout.decode()

    def payload(self, ide, name):
        """A recorded payload, moved into this project."""
        text = (PAYLOADS / ide / f"{name}.json").read_text()
        return json.loads(text.replace("/home/dev/app", str(self.project)))

    def session(self, name=None):
        return ClaudeSession(self, name or str(uuid.uuid4()))

    def quick_session(self, name=None):
        """For a test with processes that also fires many events."""
        return replace(self, has_processes=False).session(name)

    def sql(self, query, *values):
        if not (self.data / "memory.db").exists():
            return []
        with closing(sqlite3.connect(self.data / "memory.db", timeout=30)) as db, db:
            return db.execute(query, values).fetchall()

    def texts(self):
        return [text for (text,) in self.sql("SELECT text FROM records ORDER BY ts, id")]

    def log(self):
        path = self.data / "logs" / "cavemem.log"
        return path.read_text() if path.exists() else ""

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.data.rglob("*") if path.is_file())

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return json.loads((self.home / name).read_text("utf-8-sig"))

    def snapshot(self):
        """Every file and folder but cavemem's own."""
        return {
            str(path.relative_to(self.home)): path.read_bytes() if path.is_file() else None
            for path in self.home.rglob("*")
            if not {".cavemem", ".git"} & set(path.parts)
        }


@dataclass(frozen=True)
class ClaudeSession:
    """Fires hooks as Claude Code does. Each method returns the context that was injected."""

    box: Sandbox
    id: str

    def payload(self, event, **fields):
        common = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.box.project)}
        return common | {"prompt_id": str(uuid.uuid4())} | fields

    def fire(self, event, **fields):
        launch = {"CLAUDE_PROJECT_DIR": str(self.box.project)}
        reply = self.box.hook("claude-code", event, self.payload(event, **fields), **launch)
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    def start(self, source="startup"):
        return self.fire("SessionStart", source=source)

    def prompt(self, text):
        return self.fire("UserPromptSubmit", prompt=text)

    def tool(self, name, arguments, response="", error=None, **fields):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        if error is not None:
            return self.fire("PostToolUseFailure", **call | fields, error=error)
        return self.fire("PostToolUse", **call | fields, tool_response=response)

    def shell(self, command, output="", code=0, **fields):
        error = f"Exit code {code}\n{output}" if code else None
        return self.tool(
            "Bash", {"command": command}, {"stdout": output, "stderr": ""}, error, **fields
        )

    def edit(self, path, old="a", new="b"):
        full = str(self.box.project / path)
        return self.tool("Edit", {"file_path": full, "old_string": old, "new_string": new}, {})

    def answer(self, text):
        return self.fire("Stop", last_assistant_message=text)

    def end(self):
        return self.fire("SessionEnd", reason="other")


def node():
    return programs.find("node", "Node.js 22", REPOSITORY / ".tools/node/bin")


def eventually(check, seconds=60):
    """Wait for another process to make something true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return result
