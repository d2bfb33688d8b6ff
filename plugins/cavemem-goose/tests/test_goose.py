from cavemem.testing import Conformance


class TestGoose(Conformance):
    adapter = "cavemem_goose.adapter"
    payloads = (
        ("UserPromptSubmit", {"session_id": "s", "message": "find the TODOs"}, "prompt"),
        ("PostToolUse", {"session_id": "s", "tool_name": "developer__shell",
                         "tool_input": {"command": "rg TODO"}, "working_dir": "/app"}, "tool"),
        ("Stop", {"session_id": "s", "last_assistant_message": "There are two."}, "answer"),
    )  # fmt: skip
