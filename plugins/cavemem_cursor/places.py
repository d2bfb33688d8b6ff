"""The project for which a folder under `~/.cursor/projects` stands."""

import re
from pathlib import Path


def folder_of(slug: str, parent: Path) -> str:
    """A slug has hyphens for slashes and dots alike, so only the disk can tell the path."""
    try:
        children = [child for child in parent.iterdir() if child.is_dir()]
    except OSError:
        return ""
    slug = (
        slug.removeprefix(f"{parent.drive[:1].lower()}-") if parent == Path(parent.anchor) else slug
    )
    for child in children:
        for name in {
            child.name.replace(".", "-"),
            re.sub(r"[^A-Za-z0-9]+", "-", child.name).strip("-"),
        }:
            if slug == name:
                return str(child)
            if slug.startswith(f"{name}-") and (found := folder_of(slug[len(name) + 1 :], child)):
                return found
    return ""
