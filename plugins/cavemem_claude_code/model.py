"""The user's own `claude` as a language model, with no tools, hooks, servers or files."""

import json
import subprocess
import tempfile
from dataclasses import dataclass

from cavemem.plugin import ProviderConfig, ProviderError, find_program

_OPTIONS = "-p --safe-mode --strict-mcp-config --no-session-persistence --disable-slash-commands"
# Without the first, `@file` in a user's old message would send that file.
_ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CAVEMEM_DISABLE": "1"}
_MESSAGE_WIDTH = 200


@dataclass(frozen=True)
class ClaudeCode:
    config: ProviderConfig

    def complete(self, instructions: str, text: str, timeout: float) -> str:
        program = find_program("claude")
        if program is None:
            raise ProviderError("claude is not on PATH.", "stop")
        argv = [program, *_OPTIONS.split(), "--tools", "", "--output-format", "json"]
        argv += ["--system-prompt", "You answer with one JSON object."]
        argv += [f"--model={self.config.model}"] if self.config.model else []
        # Fixed words come first, since a prompt that begins with a slash never reaches the model.
        prompt = f"Your task: {instructions}\n\n{text}".encode()
        env = {**self.config.env, **_ENVIRONMENT}
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                done = subprocess.run(
                    argv, input=prompt, capture_output=True, cwd=folder, env=env, timeout=timeout
                )
            reply = json.loads(done.stdout)
        except subprocess.TimeoutExpired:
            raise ProviderError(f"claude did not answer in {timeout:.0f} s.", "retry") from None
        except (OSError, ValueError):
            raise ProviderError("claude gave no reply. It may need an update.", "stop") from None
        if done.returncode or reply.get("is_error"):
            raise ProviderError(f"claude said: {str(reply.get('result'))[:_MESSAGE_WIDTH]}", "stop")
        return str(reply.get("result"))
