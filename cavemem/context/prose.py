"""Picking the telling parts out of an agent's answer and a command's output."""

import re

from cavemem.base.text import is_error_line

# A sentence says what is left if it starts with one of the first, or holds one of the second.
_NEXT_STARTS = tuple(
    "next:|next step|next up|next,|next i |next we |todo:|todos:|to do:|to-do:|remaining:"
    "|remaining work|remaining step|remaining task|what remains|what's left|follow-up:|follow-ups:"
    "|still to do|下一步|待办".split("|")
)
_NEXT_CUES = (
    " remains to be |still need|still has to|still have to|still fail|haven't yet|not yet done"
    "| left to do|next step is|还需要"
).split("|")
_NEXT_LABELS = ("next", "next step", "next steps", "todo", "to do", "remaining")
_MAX_CHARACTERS = 20_000
_FAILED_TEST = ("(fail) ", "--- FAIL", "FAILED ", "FAIL: ", "✗ ", "✕ ", "× ")
_VERDICT_LINES = 20
_NAMED_ERRORS = "Error:|Exception:|error:|error[|error TS|--- FAIL|(fail)|panic:".split("|")
_TRAILERS = tuple(
    "make|npm |error: could not compile|Traceback|error: script |Error: Exit".split("|")
)
_OPENERS = ("perfect", "excellent", "great", "done", "sure", "summary", "all done")
_BULLETS = "-*•+>"


def sentences(text: str, for_code: str = "") -> list[str]:
    """The prose of Markdown, without decoration, and with `for_code` in place of a code block.

    A heading ends in a colon.
    """
    found: list[str] = []
    fenced = False
    for line in map(str.strip, text[:_MAX_CHARACTERS].splitlines()):
        if line.startswith("```"):
            fenced = not fenced
            found += [for_code] if fenced and for_code else []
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
        lowered = sentence.lower().removeprefix("- ")
        cued = lowered.startswith(_NEXT_STARTS) or any(cue in lowered for cue in _NEXT_CUES)
        cued = cued and not lowered.startswith(("no ", "nothing ", "there is no", "there's no"))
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


def error_line(output: str) -> str:
    return "".join(error_lines(output, 1))


def error_lines(output: str, count: int) -> list[str]:
    """The lines that best say why a command failed: a named error before a tally or a trailer."""
    stripped = (line.strip("=_ \t") for line in output.splitlines())
    lines = list(dict.fromkeys(line for line in stripped if line))

    def worth(position: int) -> tuple[bool, bool, bool, int]:
        line = lines[position]
        located = _names_a_place(line)
        cued = located or is_error_line(line)
        named = located or any(mark in line for mark in _NAMED_ERRORS)
        passing = line.startswith(("ok ", "ok\t", "PASS", "(pass)", "--- PASS", "✓"))
        is_trailer = line.startswith(_TRAILERS) or line == "FAIL"
        return cued and not passing and not is_trailer, named, cued, position

    ranked = sorted(range(len(lines)), key=worth, reverse=True)
    # A compiler's later errors in a file often follow from the first, so each file's first leads.
    firsts: dict[str, int] = {}
    for position, line in enumerate(lines):
        if count > 1 and _names_a_place(line):
            firsts.setdefault(line.partition(":")[0], position)
    best = list(dict.fromkeys([*list(firsts.values())[:count], *ranked]))[:count]
    telling = [position for position in best if worth(position)[0]] or best[:1]
    return [lines[position] for position in sorted(telling)]


def failed_tests(output: str) -> list[str]:
    """The lines that name a failed test. They say more than the errors that a suite only logs."""
    lines = (line.strip() for line in output.split("\n"))
    return list(dict.fromkeys(line for line in lines if line.startswith(_FAILED_TEST)))


def verdict_line(output: str) -> str:
    """The line near the end in which a runner sums a failure up."""
    for line in reversed(output.rstrip().split("\n")[-_VERDICT_LINES:]):
        if is_error_line(line) and len(line.split()) > 2 and not _names_a_place(line):
            return line.strip("=_ \t")
    return ""


def _names_a_place(line: str) -> bool:
    """As in `path/file.go:12: message`, which compilers and test runners print."""
    for word in line.split(maxsplit=2)[:2]:
        path, _, position = word.partition(":")
        if "." in path and position.endswith(":") and position.replace(":", "").isdigit():
            return not line.endswith(":")
    return False


def last_line(output: str) -> str:
    return output.rstrip().rpartition("\n")[2].strip("=_ \t")
