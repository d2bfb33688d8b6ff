"""Telling an agent's remarks from its answers, in a transcript that does not mark them."""

from collections.abc import Iterator

from cavemem.plugin.events import Event


class Speech:
    """Holds the agent's latest text until what follows shows whether the turn ended with it."""

    def __init__(self) -> None:
        self._held: Event | None = None

    def says(self, event: Event) -> Iterator[Event]:
        if event.text.strip():
            yield from self.goes_on()
            self._held = event

    def goes_on(self) -> Iterator[Event]:
        """The agent calls a tool, or is stopped."""
        if self._held:
            yield remark(self._held)
        self._held = None

    def ends(self) -> Iterator[Event]:
        if self._held:
            yield self._held._replace(kind="answer")
        self._held = None


def remark(event: Event) -> Event:
    """Of a subagent's words, only its report is kept."""
    if event.agent:
        return event._replace(kind="alive", text="")
    return event._replace(kind="remark")
