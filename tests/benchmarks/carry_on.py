"""Could another agent carry on?  python -m benchmarks.carry_on CORPUS [FOLDER_FOR_TEXTS]

Cuts real sessions off mid-task, imports what is left, and starts a session with "continue".
What the hooks then say is scored against the transcript: by what it held at the cut, and by what
the agent really did next. No language model is involved, so this measures whether the facts
arrive, not whether they read well.
"""

from __future__ import annotations

import random
import re
import sys
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

from benchmarks.real_sessions import Session, Step, lay_out, projects
from support.sandbox import Sandbox

CHECK = re.compile(
    r"\b(?:(?:go|cargo|npm|pnpm|yarn|bun|mise|uv|dotnet) (?:run )?(?:test|build|vet|lint|check|typecheck)"
    r"|pytest|vitest|jest|tsc|golangci-lint|make)\b[^|;&>\n]*"
)
ERROR = re.compile(r"(?i)error|fail|fatal|panic|undefined|cannot|not found")
# `go test | tail` exits 0 whatever the tests did.
FAILED = re.compile(r"(?m)^(?:--- )?FAIL\b|\b[1-9]\d* fail(?:ed)?\b|error TS\d")
CUTS = 40  # of each project
AHEAD = 20  # tool calls after the cut that count as what came next


@dataclass
class Cut:
    session: Session
    before: list[Step]
    after: list[Step]


def cuts(sessions: list[Session], count: int) -> list[Cut]:
    """One a session, three or more calls into a turn with edits to come; at a failure, if any."""
    chooser, found = random.Random(1), []
    for session in sessions:
        steps, possible, calls, prompted = session.steps, [], 0, False
        for n, step in enumerate(steps):
            calls = 0 if step.kind == "prompt" else calls + (step.kind == "call")
            prompted |= step.kind == "prompt"
            end = next(
                (m for m in range(n + 1, len(steps)) if steps[m].kind == "prompt"), len(steps)
            )
            after = [later for later in steps[n + 1 : end] if later.kind == "call"][:AHEAD]
            is_mid_task = prompted and step.kind == "call" and calls >= 3
            if is_mid_task and any(later.edited for later in after) and after[0].line > step.line:
                possible.append(Cut(session, steps[: n + 1], after))
        possible = [cut for cut in possible if errors(cut.before[-3:])] or possible
        found += chooser.sample(possible, min(1, len(possible)))
    return chooser.sample(found, min(count, len(found)))


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def share_of(text: str, said: str) -> float:
    """How much of the text is there, as pairs of neighbouring words; small words may be lost."""
    pairs = [set(pairwise(word for word in words(one) if len(word) > 3)) for one in (text, said)]
    if not pairs[0]:
        return float(" ".join(words(text)) in " ".join(words(said)))
    return len(pairs[0] & pairs[1]) / len(pairs[0])


def checks(steps: list[Step]) -> set[str]:
    found = (
        m[0] for step in steps if "<<" not in step.command for m in CHECK.finditer(step.command)
    )
    return {re.sub(r"\s+2?$", "", command) for command in found}


def errors(steps: list[Step]) -> list[str]:
    """The error lines of the last test, build or lint run among these, if it failed."""
    last = [step for step in steps if checks([step])][-1:]
    lines = (
        line for s in last if s.failed or FAILED.search(s.text) for line in s.text.splitlines()
    )
    return [line for line in lines if ERROR.search(line) and len(words(line)) > 3]


def score(cut: Cut, said: str) -> dict[str, float]:
    """Each measure from 0 to 1; one that does not apply to this cut is left out."""
    before = cut.before
    prompts = [n for n, step in enumerate(before) if step.kind == "prompt"]
    request, turn = before[prompts[-1]].text, before[prompts[-1] :]

    def named(path):
        return Path(path).name in said

    seen = "\n".join(f"{s.text}\n{s.command}\n{s.read}\n{' '.join(s.edited)}" for s in before)
    plan = next((s.open_items for s in reversed(before) if s.open_items is not None), [])
    proposal = [s.text for s in before[: prompts[-1]] if s.kind == "said"][-1:]
    failing = [share_of(line[:200], said) for line in errors(turn)]
    measures = {
        "request": [share_of(request[:1500], said)],
        # "Yes, do the second" means nothing without what it answers.
        "what it answers": [share_of(text[-1000:], said) for text in proposal if len(request) < 80],
        "earlier requests": [share_of(before[n].text[:200], said) for n in prompts[-6:-1]],
        "user's choices": [share_of(text[:200], said) for s in before for text in s.user_said][-5:],
        "agent's remarks": [share_of(s.text[:400], said) for s in turn if s.kind == "said"][-3:],
        "open plan items": [share_of(item, said) for item in plan],
        "files changed": [named(path) for path in {p for s in before for p in s.edited}],
        "failing check": sorted(failing)[-1:],
        "files edited next": [
            named(p) for p in {p for s in cut.after for p in s.edited} if Path(p).name in seen
        ],
        "checks run next": [command in said for command in checks(cut.after) & checks(before)],
    }
    return {name: mean(values) for name, values in measures.items() if values}


def told_at(cut: Cut) -> str:
    with tempfile.TemporaryDirectory() as root:
        box = Sandbox.create(Path(root), has_processes=True)
        lay_out(box, cut.session, cut.before[-1].line, recent=True)
        box.cli("import", "--history")
        session = box.session("next")
        said = f"{session.start()}\n{session.prompt('continue')}".strip()
        return said.replace(str(box.project), cut.session.cwd)


def report(found: list[tuple[Cut, str]]) -> None:
    """Print each measure's percentage, their mean, and the sizes in bytes."""
    scores = [score(cut, said) for cut, said in found]
    table = {}
    for name in dict.fromkeys(name for one in scores for name in one):
        values = [one[name] for one in scores if name in one]
        table[name] = 100 * mean(values)
        print(f"{name:18} {table[name]:5.1f}  ({len(values)} cuts)")
    table["mean"] = mean(table.values())
    sizes = [len(said.encode()) for _, said in found]
    print(
        f"mean {table['mean']:.1f} over {len(found)} cuts; bytes: median {median(sizes):.0f}, most {max(sizes)}"
    )


def main(corpus: str, folder: str = "") -> None:
    found = []
    for _, sessions in projects(Path(corpus)):
        found += [(cut, told_at(cut)) for cut in cuts(sessions, CUTS)]
    report(found)
    if folder:
        Path(folder).mkdir(exist_ok=True)
        for cut, said in found:
            Path(folder, f"{cut.session.id}.txt").write_text(said, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
