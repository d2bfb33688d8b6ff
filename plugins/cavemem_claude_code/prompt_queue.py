"""What the user types while Claude Code works.

It waits in a queue. `dequeue` sends it as an ordinary message, and `popAll` returns it to the input
line. `remove` hands it to the running turn, and only newer versions then write an attachment too.
"""

from collections.abc import Iterator

from cavemem.plugin.events import Event, Payload, inner, string, text_of
from cavemem.plugin.reading import parse_time
from cavemem_claude_code import events, local_commands


class PromptQueue:
    def __init__(self) -> None:
        self._waiting: list[Event] = []  # without text, if the IDE wrote it
        self._delivered: list[str] = []  # in this turn, and so far seen in one form only

    def take(self, entry: Payload, base: Event) -> Iterator[Event]:
        stamp = string(entry, "timestamp")
        now = base._replace(kind="prompt", id=stamp, ts=parse_time(stamp) or base.ts)
        attachment = inner(entry, "attachment")
        operation = string(entry, "operation") if entry["type"] == "queue-operation" else ""
        queued = text_of(entry.get("content")) if operation == "enqueue" else ""
        if queued.startswith("<task-notification>"):  # it may reach the model in no other form
            yield now._replace(text=queued, id=events.NOTIFICATION, author="ide")
        if attachment.get("type") == "queued_command":
            if attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta"):
                yield from self._deliver(now._replace(text=_typed(attachment.get("prompt"))))
        elif operation == "enqueue":
            self._waiting.append(now._replace(text=_typed(entry.get("content"))))
        elif operation == "popAll":
            self._waiting.clear()
        elif operation in ("dequeue", "remove") and self._waiting:
            texts = [waiting.text for waiting in self._waiting]
            named = _typed(entry.get("content"))
            first = self._waiting.pop(texts.index(named) if named and named in texts else 0)
            if operation == "remove":
                yield from self._deliver(now._replace(text=first.text))

    def sent(self, text: str) -> None:
        """An ordinary message begins a turn."""
        self._waiting = [waiting for waiting in self._waiting if waiting.text != text]
        self._delivered.clear()

    def undelivered(self) -> Iterator[Event]:
        return (waiting for waiting in self._waiting if waiting.text)

    def _deliver(self, prompt: Event) -> Iterator[Event]:
        if prompt.text in self._delivered:
            self._delivered.remove(prompt.text)
        elif prompt.text:
            self._delivered.append(prompt.text)
            self._waiting = [
                w._replace(text="") if w.text == prompt.text else w for w in self._waiting
            ]
            yield prompt


def _typed(content: object) -> str:
    prompt = events.attributed(Event("prompt", "", "", text=text_of(content)))
    text = prompt.text.strip() if prompt.author == "user" else ""
    return "" if text.startswith('{"task_id"') or local_commands.is_one(text) else text
