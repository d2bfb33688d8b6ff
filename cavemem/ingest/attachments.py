"""Taking attached files out of a prompt. Several IDEs paste a file in where the user typed `@file`."""

import re

# Each form after a text that shows it may be there.
_FORMS = {
    # Gemini CLI and Qwen Code
    "--- Content from referenced files ---": r"\s*--- Content from referenced files ---.*",
    # Hermes
    "--- Attached Context ---": r"\s*(?:--- Context Warnings ---\n.*?)?--- Attached Context ---\n.*",
    # Cline
    "<file_content path=": r"\s*<file_content path=(?:.*</file_content>|.*)",
    # Continue
    "<context name=": r"\A<context name=.*</context>\s*",
    # Pi
    "<file name=": r"\A<file name=.*</file>\s*",
}


def typed_part(prompt: str) -> str:
    """A file may hold a form's closing mark, so each form reaches to the last one."""
    for sign, form in _FORMS.items():
        if sign in prompt:
            prompt = re.sub(form, "", prompt, flags=re.DOTALL)
    return prompt
