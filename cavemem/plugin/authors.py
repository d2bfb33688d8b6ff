"""Telling what the user typed from what an IDE puts into the user's turn. Hooks use this.

Prefer the IDE's own marks, and set `Event.author` by them. These helpers go by the text.
"""

import re
from collections.abc import Mapping

from cavemem.plugin.events import Author, Event

# A message that opens with one of these blocks was sent whole by a machine.
_MESSAGES: Mapping[str, Author] = {
    "task-notification": "ide",
    "agent-notification": "ide",
    "system-notification": "ide",
    "system_notification": "ide",
    "subagent_notification": "subagent",
    "cross-session-message": "agent",
    "teammate-message": "agent",
    "agent-message": "agent",
}
_WRAPPERS = "system[-_]reminder"
_BY_KIND: Mapping[str, Author] = {
    "tool": "tool",
    "answer": "agent",
    "remark": "agent",
    "summary": "agent",
}


def with_author(event: Event) -> Event:
    """cavemem does this to every event."""
    if event.author:
        return event
    author = _BY_KIND.get(event.kind, "ide")
    if event.kind == "prompt":
        event = typed_only(event, without_blocks(event.text, _WRAPPERS))
        author = "agent" if event.agent else sender_of(event.text) or "user"
    elif event.agent and author == "agent":
        author = "subagent"
    return event._replace(author=author)


def sender_of(text: str) -> Author | None:
    """Who sent a message that opens with a notice's block. One that only mentions the tag has none."""
    start = text.lstrip()
    tag = start[1:40].replace(">", " ").split(" ")[0] if start.startswith("<") else ""
    return _MESSAGES.get(tag) if f"</{tag}>" in text else None


def by_the_ide(prompt: Event, openings: tuple[str, ...]) -> Event:
    """The IDE wrote the prompt if it starts with one of these."""
    if prompt.text.lstrip().startswith(openings):
        return prompt._replace(author="ide")
    return prompt


def without_blocks(text: str, tags: str) -> str:
    """Remove the blocks that start a line and have one of these tags, which are a pattern."""
    if "</" not in text:
        return text
    block = rf"<({tags})(?: [^<>\n]{{0,500}})?>.*?(?:</\1>|\Z)\s*"
    rest = re.sub(rf"(?sm)^[ \t]{{0,40}}(?:{block}|(?!))++", "", text)
    return text if rest == text else rest.strip()


def typed_only(prompt: Event, typed: str) -> Event:
    """The prompt with only the words that the user typed, of which there may be none."""
    if typed == prompt.text:
        return prompt
    return prompt._replace(text=typed, wrapped=prompt.wrapped or prompt.text)
