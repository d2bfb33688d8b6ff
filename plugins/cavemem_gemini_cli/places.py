"""Where the Gemini CLI keeps its configuration."""

from pathlib import Path

from cavemem.plugin import Json, Target


def folder(target: Target) -> Path:
    return target.folder("GEMINI_CLI_HOME", target.home) / ".gemini"


def settings_in(base: Path) -> Json:
    return Json(base / "settings.json", comments=True, bom=False)


def settings(target: Target) -> Json:
    return settings_in(folder(target) if target.scope == "user" else target.project / ".gemini")
