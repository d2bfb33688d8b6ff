"""Drive the real Factory Droid (`droid exec`)."""

from rig import chat
from rig.dialogue import Dialogue
from rig.model import McpCall, Shell

MODEL = {
    "model": "scripted",
    "displayName": "scripted",
    "baseUrl": chat.PLACEHOLDER,
    "apiKey": "dummy",
    "provider": "generic-chat-completion-api",
}
ENV = {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}
RISK = {"summary": "run", "riskLevel": "low", "riskLevelReason": "it is a test"}


def prepare(sandbox):
    sandbox.write(".factory/settings.json", {"customModels": [MODEL], "cloudSessionSync": False})


def run(sandbox, prompt, script, flags=(), later=None):
    """`later` is called after the first turn, and gives a second prompt for the same session."""

    def call(step):
        if isinstance(step, Shell):
            return "Execute", {"command": step.command} | RISK
        if isinstance(step, McpCall):  # deferred, so the request does not list it
            return f"{step.server}___{step.tool}", step.arguments
        return "Create", {"file_path": str(sandbox.project / step.path), "content": step.text}

    def launch(url):
        chat.point_at(sandbox.home / ".factory/settings.json", url)
        argv = ["droid", "exec", "--auto", "high", "-m", "custom:scripted-0", *flags]
        if later is None:
            return sandbox.run([*argv, prompt], **ENV)
        argv += ["--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
        envelope = {"factoryApiVersion": "1.0.0", "type": "request"}
        session = {"modelId": "custom:scripted-0", "autonomyLevel": "high", "machineId": "rig"}
        with Dialogue(sandbox, argv, envelope, **ENV) as droid:
            droid.call("droid.initialize_session", cwd=str(sandbox.project), **session)
            for text in (lambda: prompt, later):
                droid.call("droid.add_user_message", text=text())
                droid.wait_for(lambda line: "agent_turn_completed" in str(line.get("params")))
        return droid.done

    return chat.play(script, call, launch)
