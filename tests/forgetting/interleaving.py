"""Two machines capture, compact, edit, import, upgrade, sync and forget, in a random order.

Each text has a word of its own, and a summary repeats every word of its conversation.

python -m forgetting.interleaving SEEDS STEPS
"""

import random
import re
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from faults.machines import exported, receive, sync
from support import releases, stores
from support.transcripts import Claude

PROJECTS = ("north", "south")
_WORD = r"zq\d{4}qz"


@dataclass(eq=False)
class Conversation:
    name: str
    machine: int
    project: str
    transcript: Claude
    words: list = field(default_factory=list)  # that its agent has seen
    earlier: set = field(default_factory=set)  # whose task it continues

    def lineage(self):
        return [self, *(one for earlier in self.earlier for one in earlier.lineage())]


@dataclass
class Text:
    project: str
    conversation: Conversation | None
    is_summary: bool = False


class Game:
    def __init__(self, boxes, seed):
        """The second machine begins with the last release. A team's machines also use the mirror."""
        self._chance = random.Random(seed)
        self._boxes = boxes
        self._has_mirror = (boxes[0].data / "team").exists()
        for box in boxes:
            box.configure(context={"promptRecall": False})
            for project in PROJECTS:
                box.repository(project).git(
                    "remote", "add", "origin", f"https://example.com/{project}"
                )
        self._old = None if self._has_mirror else releases.running(boxes[1], releases.FORMAT_2)
        self._conversations = []
        self._texts = {}  # by word
        self._forgotten = set()
        self._affected = set()  # the names of conversations
        self._exports = []
        self.forgets = set()

    def play(self, steps):
        moves = {
            self._prompt: 8, self._answer_in_the_transcript: 3, self._compact: 5, self._continue: 2,
            self._remember: 3, self._edit: 2, self._import_history: 2, self._exchange: 4,
            self._import_an_old_export: 2, self._upgrade: 1, self._forget_record: 2,
            self._forget_matching: 2, self._forget_session: 2, self._forget_project: 0.7,
        }  # fmt: skip
        on_any_release = (self._prompt, self._compact, self._remember, self._upgrade)
        for move in self._chance.choices(list(moves), list(moves.values()), k=steps):
            machine = self._chance.randrange(2)
            time.sleep(0.002)  # so that no two moves share a millisecond
            move(0 if self._old and move not in on_any_release else machine)
            self._note_links()

    def check(self):
        self._upgrade(1)
        for _ in range(3):
            for machine in (0, 1):
                self._import_history(machine)
                self._exchange(machine)
        self._note_links()
        affected = {one.name for one in self._conversations if self._is_affected(one)}
        may_go = {
            w for w, t in self._texts.items() if t.is_summary and t.conversation.name in affected
        }
        for box in self._boxes:
            in_files = set(re.findall(_WORD, box.stored_bytes().decode("latin-1")))
            assert not in_files & self._forgotten, f"still there: {in_files & self._forgotten}"
            stored = set(re.findall(_WORD, " ".join(box.texts())))
            lost = self._texts.keys() - self._forgotten - may_go - stored
            assert not lost, f"lost: {[(word, self._texts[word].is_summary) for word in lost]}"
            assert box.log() == ""
        return self._forgotten

    def _is_affected(self, conversation):
        return any(one.name in self._affected for one in conversation.lineage())

    def _box(self, machine, project=""):
        box = self._old if machine and self._old else self._boxes[machine]
        return box.at(project) if project else box

    def _cli(self, machine, project, *args):
        return self._box(machine, project).cli(*args).stdout

    def _hooks(self, conversation):
        return self._box(conversation.machine, conversation.project).session(conversation.name)

    def _word(self, project, conversation=None, is_summary=False):
        word = f"zq{len(self._texts):04d}qz"
        self._texts[word] = Text(project, conversation, is_summary)
        if conversation and not is_summary:
            conversation.words.append(word)
        return word

    def _begin(self, machine, project):
        name = f"session-{len(self._conversations)}-"
        transcript = Claude(self._boxes[machine].at(project), name, live=True)
        self._conversations.append(Conversation(name, machine, project, transcript))
        return self._conversations[-1]

    def _conversation(self, machine):
        here = [one for one in self._conversations if one.machine == machine]
        if here and self._chance.random() < 0.75:
            return self._chance.choice(here[-4:])
        return self._begin(machine, self._chance.choice(PROJECTS))

    def _prompt(self, machine):
        conversation = self._conversation(machine)
        text = f"Work on {self._word(conversation.project, conversation)}."
        conversation.transcript.user(text)
        self._hooks(conversation).prompt(text)
        self._hooks(conversation).edit(f"{conversation.name}.py")

    def _answer_in_the_transcript(self, machine):
        conversation = self._conversation(machine)
        conversation.transcript.user("And?").says(
            f"It is {self._word(conversation.project, conversation)}."
        )

    def _compact(self, machine):
        conversation = self._conversation(machine)
        seen = " ".join(conversation.words)
        text = f"So far: {seen} {self._word(conversation.project, conversation, is_summary=True)}"
        conversation.transcript.user(text, isCompactSummary=True)
        self._hooks(conversation).fire("PreCompact")
        self._hooks(conversation).fire("PostCompact", compact_summary=text)

    def _continue(self, machine):
        conversation = self._begin(machine, self._chance.choice(PROJECTS))
        told = self._hooks(conversation).prompt("continue")
        self._hooks(conversation).fire("PreCompact")
        conversation.words += re.findall(_WORD, told)

    def _note_links(self):
        """A task that arrives late can turn out to be the one that a session continued."""
        query = (
            "SELECT new.id, old.id FROM sessions old JOIN sessions new ON new.continues = old.key"
        )
        by_name = {one.name: one for one in self._conversations}
        for box in self._boxes[: 1 if self._old else 2]:
            for name, earlier in box.sql(query):
                by_name[name].earlier.add(by_name[earlier])

    def _remember(self, machine):
        if machine and self._old:
            project = self._chance.choice(PROJECTS)
            self._cli(machine, project, "remember", f"Note {self._word(project)}.")
            return
        conversation = self._conversation(machine)
        self._hooks(conversation).fire("PreCompact")
        box = self._box(machine, conversation.project)
        with stores.agents_memory_of(box, conversation.name) as memory:
            text = f"Note {self._word(conversation.project, conversation)}."
            memory.remember(text, everywhere=self._chance.random() < 0.3)

    def _edit(self, machine):
        for uuid, word in self._some(machine, "kind = 'note' AND superseded_by IS NULL"):
            old = self._texts[word]
            if word not in self._forgotten:
                self._cli(
                    machine,
                    old.project,
                    "edit",
                    uuid,
                    f"Note {self._word(old.project, old.conversation)}.",
                )

    def _import_history(self, machine):
        for conversation in self._conversations:
            if conversation.machine == machine and conversation.transcript.path.exists():
                conversation.transcript.at_rest()
        self._cli(machine, "", "import", "--history")

    def _exchange(self, machine):
        if self._old:
            return
        self._exports.append(exported(self._boxes[machine]))
        if self._has_mirror:
            sync(self._boxes[machine])
        else:
            receive(self._boxes[1 - machine], self._exports[-1])

    def _import_an_old_export(self, machine):
        if self._exports:
            receive(self._boxes[machine], self._chance.choice(self._exports))

    def _upgrade(self, _):
        self._old = None
        self._cli(1, "", "status")

    def _some(self, machine, condition="kind != 'summary'"):
        query = f"SELECT uuid, text FROM records WHERE {condition} AND text LIKE '%zq%' ORDER BY text, id"
        rows = [(uuid, re.search(_WORD, text)[0]) for uuid, text in self._boxes[machine].sql(query)]
        return self._chance.sample(rows, min(len(rows), 1))

    def _note_forgotten(self, kind, words):
        self.forgets.add(kind)
        self._forgotten.update(words)
        self._affected.update(
            self._texts[w].conversation.name for w in words if self._texts[w].conversation
        )

    def _forget_record(self, machine):
        for uuid, word in self._some(machine):
            self._cli(machine, "", "forget", uuid)
            self._note_forgotten("record", [word])

    def _forget_matching(self, machine):
        for _, word in self._some(machine):
            self._cli(machine, "", "forget", "--matching", word, "--all-projects", "--yes")
            self._note_forgotten("matching", [word])

    def _forget_session(self, machine):
        for conversation in self._chance.sample(
            self._conversations, min(len(self._conversations), 1)
        ):
            self._cli(machine, "", "forget", "--session", conversation.name, "--yes")
            self._affected.add(conversation.name)
            self._note_forgotten(
                "session", [w for w, t in self._texts.items() if t.conversation is conversation]
            )

    def _forget_project(self, machine):
        project = self._chance.choice(PROJECTS)
        self._cli(
            machine, project, "forget", "--project", self._box(machine, project).project, "--yes"
        )
        self._affected.update(one.name for one in self._conversations if one.project == project)
        self._note_forgotten("project", [w for w, t in self._texts.items() if t.project == project])


if __name__ == "__main__":
    from support.sandbox import Sandbox

    seeds, steps = map(int, sys.argv[1:])
    failed = 0
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as root:
            game = Game([Sandbox.create(Path(root, name)) for name in ("desk", "laptop")], seed)
            try:
                game.play(steps)
                game.check()
            except AssertionError as error:
                failed += 1
                print(f"seed {seed}: {error}")
    sys.exit(f"{failed} of {seeds} games failed" if failed else 0)
