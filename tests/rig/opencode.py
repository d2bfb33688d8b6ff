"""Drive the real OpenCode (`opencode run`)."""

import json

from rig import chat
from rig.model import Shell

ENV = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "npm_config_offline": "true",  # plugins wait for an npm install; this makes it fail at once
    "OPENCODE_TELEMETRY_LEVEL": "off",
    "NO_COLOR": "1",
}


def config(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",  # built into the binary
        "options": {"baseURL": url, "apiKey": "dummy"},
        "models": {"scripted": {"limit": {"context": 200_000, "output": 8_000}}},
    }
    return json.dumps(
        {"provider": {"rig": provider}, "enabled_providers": ["rig"], "snapshot": False}
    )


def run(sandbox, prompt, script, flags=(), program="opencode"):
    def call(step):
        if isinstance(step, Shell):
            return "bash", {"command": step.command, "description": "run"}
        return "write", {"filePath": str(sandbox.project / step.path), "content": step.text}

    def launch(url):
        env = ENV | {"OPENCODE_CONFIG_CONTENT": config(url)}
        env = {name.replace("OPENCODE", program.upper()): value for name, value in env.items()}
        return sandbox.run([program, "run", "--model", "rig/scripted", *flags], 120, prompt, **env)

    return chat.play(script, call, launch)
