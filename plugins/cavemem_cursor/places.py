"""The folders under `~/.cursor/projects`, each of which is named after a project's path."""

import os
import re

from cavemem.plugin.reading import names_in


def parent_of(subagent: str, root: str) -> str:
    """The session under which a subagent's transcript is kept, once it has been written."""
    slug = re.sub(r"[^A-Za-z0-9]+", "-", root).strip("-")
    folder = os.path.expanduser(f"~/.cursor/projects/{slug}/agent-transcripts")
    for session in names_in(folder):
        if os.path.isfile(os.path.join(folder, session, "subagents", f"{subagent}.jsonl")):
            return session
    return ""


def folder_of(slug: str, parent: str) -> str:
    """A slug has hyphens for slashes and dots alike, so only the disk can tell the path."""
    if parent == os.path.dirname(parent):
        slug = slug.removeprefix(f"{os.path.splitdrive(parent)[0][:1].lower()}-")
    for child in names_in(parent):
        path = os.path.join(parent, child)
        for name in {child.replace(".", "-"), re.sub(r"[^A-Za-z0-9]+", "-", child).strip("-")}:
            if slug == name and os.path.isdir(path):
                return path
            if slug.startswith(f"{name}-") and (found := folder_of(slug[len(name) + 1 :], path)):
                return found
    return ""
