"""Drive the real OpenCode (`opencode run`)."""

import json

from rig import chat
from rig.model import Shell

ENV = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "npm_config_offline": "true",  # plugins wait for an npm install; this makes it fail at once
    "NO_COLOR": "1",
}


def run(sandbox, prompt, script, flags=()):
    def call(step):
        if isinstance(step, Shell):
            return "bash", {"command": step.command}
        return "write", {"filePath": str(sandbox.project / step.path), "content": step.text}

    def launch(url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",  # built into the binary
            "options": {"baseURL": url, "apiKey": "dummy"},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        config = json.dumps({"provider": {"rig": provider}, "enabled_providers": ["rig"]})
        argv = ["opencode", "run", "--model", "rig/scripted", *flags]
        return sandbox.run(argv, 120, prompt, **ENV, OPENCODE_CONFIG_CONTENT=config)

    return chat.play(script, call, launch)
