"""Drive the real GitHub Copilot CLI (`copilot -p`)."""

from rig import chat
from rig.model import Shell

ENV = {"COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}


def run(sandbox, prompt, script, flags=()):
    def call(step):
        if isinstance(step, Shell):
            return "bash", {"command": step.command, "description": "run"}
        return "create", {"path": str(sandbox.project / step.path), "file_text": step.text}

    def launch(url):
        # Stands for the user's "yes" to the IDE's own tools; ours are left as the config has them.
        argv = ["copilot", "--allow-tool=shell", "--allow-tool=write", *flags, "-p", prompt]
        return sandbox.run(argv, **ENV, COPILOT_PROVIDER_BASE_URL=url)

    return chat.play(script, call, launch)
