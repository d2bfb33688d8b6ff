"""What hooks, search and start-up cost, as multiples of `python -c pass` in the same run."""

import argparse
import json
import resource
import subprocess
import sys
import time
import uuid
from pathlib import Path
from statistics import median

from benchmarks import corpus
from support.transcripts import Claude

RUNS = 41
LONG_SESSION = 20_000  # events
# A child's peak memory starts at its parent's, so a bare interpreter starts and measures the hook.
_PEAK = """import os, sys
print(os.wait4(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)[2].ru_maxrss)"""


def cpu(box, argv, stdin=""):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    box.run(argv, stdin=stdin).check_returncode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_mib(box, line, stdin=""):
    return int(box.run([sys.executable, "-S", "-c", _PEAK, line], 7200, stdin).stdout) / 1024


def baseline(box):
    return cpu(box, [sys.executable, "-c", "pass"])


def payload(box, event, prompt=""):
    fields = {
        "PostToolUse": {
            "tool_name": "Bash", "tool_use_id": uuid.uuid4().hex, "tool_input": {"command": "make test"},
            "tool_response": {"stdout": corpus.text(250), "stderr": ""},
        },
        "UserPromptSubmit": {"prompt": prompt or corpus.text(12)},
        "SessionStart": {"source": "startup"},
    }  # fmt: skip
    session = box.session(None if prompt or event == "SessionStart" else "timed")
    return json.dumps(session.payload(event, **fields[event]))


def hook(box, event, label="", prompt=""):
    line = box.read(".claude/settings.json")["hooks"][event][0]["hooks"][0]["command"]
    ratio = median(
        cpu(box, ["/bin/sh", "-c", line], payload(box, event, prompt)) / baseline(box)
        for _ in range(RUNS)
    )
    peak = peak_mib(box, f"{line} >/dev/null", payload(box, event, prompt))
    print(f"{label or event:17} {ratio:4.2f}x  peak {peak:.1f} MiB")


def hooks(box):
    for event in ("PostToolUse", "UserPromptSubmit", "SessionStart"):
        hook(box, event)
    briefing = box.session().start()
    if box.log() or not box.search("make test") or not briefing or "\n# Unfinished" in briefing:
        sys.exit(f"the timed hooks did other work than was meant: {box.log()}")
    _long_session(box)
    if "\n# Unfinished task: Port the parser" not in box.session().prompt("continue"):
        sys.exit("the timed prompt gives no hand-off")
    hook(box, "UserPromptSubmit", '"continue"', prompt="continue")


def _long_session(box):
    box.cli("tasks", "close", *(task["id"] for task in box.json("tasks")["tasks"]))
    log = Claude(box, "long")
    log.clock = time.time() - 3 * LONG_SESSION
    for n in range(LONG_SESSION):
        if n % 1000 == 0:
            log.user("Port the parser to the new grammar.")
        elif n % 3:
            log.call("Bash", {"command": f"pytest tests/test_{n % 50}.py"}, corpus.text(30))
        else:
            log.edit(f"src/module{n % 300}.py")
    log.at_rest()
    box.cli("import", "--history", timeout=600)


def commands(box):
    for command in ("--version", "status"):
        ratio = median(cpu(box, ["cavemem", command]) / baseline(box) for _ in range(11))
        print(f"{command:17} {ratio:4.1f}x")


class Server:
    """A bare client, whose own cost does not blur the server's."""

    def __init__(self, box, argv):
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(argv, cwd=box.project, env=box.env(), **pipes)
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.handshake = time.perf_counter() - began
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=self.process.stdin)

    def ask(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]

    def search(self):
        began = time.perf_counter()
        reply = self.ask("tools/call", name="search", arguments={"query": corpus.text(5)})
        assert json.loads(reply["content"][0]["text"])["hits"]
        return time.perf_counter() - began

    def close(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
        self.process.kill()
        self.process.communicate()
        return self


def searches(box):
    for name, alpha in (("keyword search", 0), ("hybrid search", 0.4)):
        box.configure(search={"alpha": alpha})
        server = Server(box, ["cavemem", "mcp"])
        ratio = median(server.search() / baseline(box) for _ in range(RUNS))
        print(f"{name:17} {ratio:4.1f}x  peak {server.close().peak:.0f} MiB")
    empty = [
        sys.executable,
        "-c",
        "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()",
    ]
    pairs = [
        [Server(box, argv).close().handshake for argv in (["cavemem", "mcp"], empty)]
        for _ in range(7)
    ]
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    print(f"handshake         {ours:.2f} s, {ours / theirs:.2f} times an empty server's")


def prepare(box, count):
    box.cli("install")
    corpus.embed(box, first="a record, so that the real model is fetched and chosen")
    began = time.monotonic()
    corpus.fill(box, count)
    size = (box.data / "memory.db").stat().st_size
    print(
        f"made and imported in {time.monotonic() - began:.0f} s; {size / count:.0f} bytes a record"
    )
    corpus.give_random_vectors(box)
    print(f"{(box.data / 'memory.db').stat().st_size / count:.0f} bytes a record with vectors")


def measure(box):
    unit = median(baseline(box) for _ in range(RUNS))
    print(f"python -c pass takes {1000 * unit:.1f} ms")
    hooks(box)
    searches(box)
    commands(box)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=int)
    with corpus.sandbox() as home:
        prepare(home.with_models(), parser.parse_args().records)
        measure(home.with_models())
