"""Where the Gemini CLI keeps its configuration."""

import json
from pathlib import Path

from cavemem.plugin import Json, Target
from cavemem.plugin.events import inner


def folder(target: Target) -> Path:
    return target.folder("GEMINI_CLI_HOME", target.home) / ".gemini"


def settings_in(base: Path) -> Json:
    return Json(base / "settings.json", comments=True, bom=False)


def settings(target: Target) -> Json:
    return settings_in(folder(target) if target.scope == "user" else target.project / ".gemini")


def project_of(slug: Path) -> str:
    """The project for which a folder under `tmp` stands, if the Gemini CLI has noted it."""
    marker = slug / ".project_root"
    try:
        if marker.exists():
            return marker.read_text("utf-8").strip()
        listed = inner(json.loads((slug.parent.parent / "projects.json").read_bytes()), "projects")
    except (OSError, ValueError):
        return ""
    return next((path for path, name in listed.items() if name == slug.name), "")
