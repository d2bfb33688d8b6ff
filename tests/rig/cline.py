"""Drive the real Cline CLI, without its daemon."""

from rig import chat
from rig.dialogue import Dialogue
from rig.model import Shell

ENV = {
    "CLINE_NO_AUTO_UPDATE": "1",
    "CLINE_SESSION_BACKEND_MODE": "local",
    "CLINE_PLUGIN_IMPORT_TIMEOUT_MS": "90000",  # the usual 8 s are too few on a busy machine
}


def run(sandbox, prompt, script, flags=(), later=None):
    """`later` is called after the first turn, and gives a second prompt for the same session."""

    def call(step):
        if isinstance(step, Shell):
            return "run_commands", {"commands": [step.command]}
        return "editor", {"path": str(sandbox.project / step.path), "new_text": step.text}

    def launch(url):
        provider = ["--provider", "openai-compatible", "--apikey", "dummy", "--modelid", "scripted"]
        sandbox.run(["cline", "auth", *provider, "--baseurl", url], **ENV)
        argv = ["cline", "--act", "--auto-approve", "true", *flags]
        if later is None:
            return sandbox.run([*argv, prompt], **ENV)
        model = {
            "CLINE_PROVIDER": "openai-compatible",
            "CLINE_MODEL": "scripted",
            "CLINE_API_KEY": "dummy",
        }
        with Dialogue(sandbox, [*argv, "--acp"], **ENV, **model) as cline:
            cline.call("initialize", protocolVersion=1, clientCapabilities={})
            session = cline.call("session/new", cwd=str(sandbox.project), mcpServers=[])[
                "sessionId"
            ]
            for text in (lambda: prompt, later):
                cline.call(
                    "session/prompt", sessionId=session, prompt=[{"type": "text", "text": text()}]
                )
        return cline.done

    return chat.play(script, call, launch)
