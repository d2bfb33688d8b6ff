"""Do saved notes reach the tasks that need them, through the real prompt hook and worker?

Also what the hook costs on the corpus's real prompts, with its sessions in the store.
"""

import argparse
import json
import os
import re
import signal
import sys
import time
from pathlib import Path
from statistics import mean, median

from benchmarks import corpus
from benchmarks.real_sessions import lay_out, projects
from benchmarks.speed import cpu
from support import stores
from support.sandbox import eventually
from support.workers import workers

UNRELATED = 150  # real prompts from each project


def cases():
    lines = Path(__file__).with_name("note_tasks.txt").read_text().splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def cited(box, prompt):
    said = box.session().prompt(prompt)
    return {int(id_) for id_ in re.findall(r"(?m)^- note .*\(#(\d+)\)$", said)}


def real_prompts(sessions):
    prompts = dict.fromkeys(
        step.text for one in sessions for step in one.steps if step.kind == "prompt"
    )
    return list(prompts)[:: max(len(prompts) // UNRELATED, 1)]


def save_notes(box):
    with stores.memory_of(box) as memory:
        return [int(memory.remember(note)["id"].removeprefix("mem_")) for note, _, _ in cases()]


def start_worker(box):
    box.cli("start")
    eventually(
        lambda: cited(box, cases()[0][0].replace(";", ",")) and (box.data / "worker").exists()
    )
    eventually(lambda: not box.json("status")["embedding"]["waiting"], 900)
    time.sleep(2)


def matching(box, ids, prompts):
    needed = mean(id_ in cited(box, task) for id_, (_, task, _) in zip(ids, cases(), strict=True))
    near = mean(bool(cited(box, miss)) for _, _, miss in cases())
    print(f"  the note arrives for {needed:.0%} of tasks; {near:.0%} of near misses bring a note")
    for project, texts in prompts.items():
        share = mean(bool(cited(box, text)) for text in texts)
        print(f"  {share:.0%} of {len(texts)} real prompts of {project} bring a note", flush=True)


def cost(box, prompts):
    hook = [str(box.bin / "cavemem-hook"), "claude-code", "UserPromptSubmit"]
    ratios = []
    for text in prompts:
        payload = json.dumps(box.session().payload("UserPromptSubmit", prompt=text))
        ratios.append(cpu(box, hook, payload) / cpu(box, [sys.executable, "-c", "pass"]))
    return f"median {median(ratios):.2f}, mean {mean(ratios):.2f} times python -c pass"


def seconds(box):
    began = time.monotonic()
    cited(box, cases()[0][1])
    return time.monotonic() - began


def frozen(box):
    (worker,) = workers(box)
    status = Path(f"/proc/{worker}/status").read_text()
    print(f"the worker's peak is {int(re.search(r'VmHWM:.(.+) kB', status)[1]) / 1024:.0f} MiB")
    os.kill(worker, signal.SIGSTOP)
    try:
        slow = median(seconds(box) for _ in range(11))
    finally:
        os.kill(worker, signal.SIGCONT)
        box.cli("stop")
    print(
        f"a frozen worker delays the hook by {slow - median(seconds(box) for _ in range(11)):.2f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    found = {name: sessions for name, sessions in projects(parser.parse_args().corpus) if sessions}
    asked = {name: real_prompts(sessions) for name, sessions in found.items()}
    with corpus.sandbox() as plain:
        home = plain.with_models()
        saved = save_notes(home)
        print("by keyword")
        matching(home, saved, asked)
        start_worker(home)
        print("with the worker")
        matching(home, saved, asked)
        frozen(home)
    for name, sessions in found.items():
        with corpus.sandbox() as plain:
            home = plain.with_models()
            for session in sessions:
                lay_out(home, session)
            home.cli("import", "--history")
            print(f"{name}, without notes: {cost(home, asked[name][::2])}")
            corpus.embed_waiting(home, batches=1)
            corpus.give_random_vectors(home)
            save_notes(home)
            print(f"{name}, with notes by keyword: {cost(home, asked[name][::2])}")
            start_worker(home)
            print(f"{name}, with notes and the worker: {cost(home, asked[name][::2])}", flush=True)
            home.cli("stop")
