"""Picking the telling parts out of an agent's answer and a command's output."""

import re

_NEXT_CUES = (
    "next:|next step|next up|next,|next i|next we|todo|to do:|remaining|remains to|still need"
    "|still has to|still have to|still to|still fail|not yet|haven't yet|left to do|follow-up"
    "|still open|下一步|待办|还需要"
).split("|")
_NEXT_LABELS = ("next", "next step", "next steps", "todo", "to do", "remaining")
_ERROR_CUES = (
    "error|exception|fatal|panic|fail|cannot|can't|not found|no such|denied|refused|undefined"
    "|timed out|assert|unable to|错误"
).split("|")
_MAX_CHARACTERS = 20_000
_OPENERS = ("perfect", "excellent", "great", "done", "sure", "summary", "all done")
_BULLETS = "-*•+>"


def sentences(text: str) -> list[str]:
    """The prose of Markdown, without code blocks and decoration. A heading ends in a colon."""
    found: list[str] = []
    fenced = False
    for line in map(str.strip, text[:_MAX_CHARACTERS].splitlines()):
        if line.startswith("```"):
            fenced = not fenced
        elif not fenced and line.strip("-|=:*_ "):
            found += _sentences_of_line(line)
    telling = [sentence for sentence in found if not _says_nothing(sentence.lower())]
    return telling or found


def _sentences_of_line(line: str) -> list[str]:
    is_heading = line.startswith("#") or (line.startswith("**") and line.endswith("**"))
    line = line.replace("**", "").replace("✅ ", "").lstrip("#").strip()
    if "](" in line:  # a link becomes its text
        line = re.sub(r"\[([^][]{1,200})\]\([^()]{1,300}\)", r"\1", line)
    marker, _, rest = line.partition(" ")
    if rest and (marker in _BULLETS or marker.rstrip(".)").isdigit()):
        return ["- " + rest]
    if is_heading:
        return [line.rstrip(":") + ":"]
    return re.split(r"(?<=[.!?]) +(?=[A-Z`])", line)


def _says_nothing(sentence: str) -> bool:
    announces = sentence.startswith(("here's ", "here is ", "let me ")) and sentence.endswith(":")
    return announces or sentence.rstrip("!.:") in _OPENERS


def done_and_next(answer: str) -> tuple[str, str]:
    """An answer's account of what was done, and apart from it what it says is left."""
    done: list[str] = []
    left: list[str] = []
    listing = False  # inside the list under a heading such as "Next steps:"
    for sentence in sentences(answer):
        cued = any(cue in sentence.lower() for cue in _NEXT_CUES)
        listed = listing and (sentence.startswith("- ") or left[-1].endswith(":"))
        if cued or listed:
            left.append(sentence)
        else:
            done.append(sentence)
        listing = listed or (cued and sentence.endswith(":"))
    rest = _join(left)
    label, colon, after = rest.partition(":")
    if colon and label.lower() in _NEXT_LABELS:
        rest = after.strip()
    if not done and not rest:
        return answer, ""
    return _join(done), rest


def _join(parts: list[str]) -> str:
    text = ""
    for part in parts:
        if text and text[-1] not in ".!?:;。":
            text += ";"
        text += " " + part.removeprefix("- ")
    return text.strip()


def is_error_line(line: str) -> bool:
    lowered = line.lower()
    return any(cue in lowered for cue in _ERROR_CUES) and " 0 fail" not in lowered


def error_line(output: str) -> str:
    """The line that best says why a command failed: a named error before a tally or a trailer."""
    lines = [line for line in (line.strip("=_ \t") for line in output.splitlines()) if line]

    def worth(numbered: tuple[int, str]) -> tuple[bool, bool, bool, int]:
        position, line = numbered
        trailer = line.startswith(("make", "npm ", "error: could not compile", "Traceback"))
        named = any(
            mark in line for mark in ("Error:", "Exception:", "error:", "error[", "error TS")
        )
        cued = is_error_line(line)
        return cued and not trailer, named, cued, position

    return max(enumerate(lines), key=worth, default=(0, ""))[1]


def last_line(output: str) -> str:
    return output.rstrip().rpartition("\n")[2].strip("=_ \t")
