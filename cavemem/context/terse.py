"""Taking filler out of prose. Negations, hedges, comparisons and all that is not prose stay."""

import re

from cavemem.base.settings import Settings

LEVELS = ("lite", "full", "ultra")
_SHORT = 160
_MAX_LINE = 20_000  # characters; the rest of a line stays as it is
_FULL, _ULTRA = LEVELS.index("full"), LEVELS.index("ultra")

_FILLER = frozenset(("basically", "actually", "obviously", "honestly", "please", "kindly"))
_ARTICLES = frozenset(("the", "a", "an"))
_AUXILIARIES = frozenset(("is", "are"))
_NEGATIONS = frozenset(("not", "no", "never", "nor", "without", "hardly"))
# After these an article carries meaning ("a few", "the only"), or was no article ("a or b").
_KEEPS_ARTICLE = frozenset(
    """few little lot bit more less most least only same other rather than or and to is are was were
    in of as vs with for from by on if but not has can will""".split()
)
_NAMES_A_THING = frozenset(
    ("option", "plan", "variable", "column", "key", "letter", "word", "flag", "case", "type")
)
_PHRASES = {
    "in order to": "to",
    "due to the fact that": "because",
    "at this point in time": "now",
    "in the event that": "if",
    "it is worth noting that": "",
    "it is important to note that": "",
    "it should be noted that": "",
    "as you can see,": "",
    "as a matter of fact,": "",
    "needless to say,": "",
    "go ahead and": "",
    "prior to": "before",
    "a number of": "several",
}
_ABBREVIATIONS = {
    "approximately": "about",
    "configuration": "config",
    "documentation": "docs",
    "repository": "repo",
    "information": "info",
    "additionally": "also",
    "furthermore": "also",
    "therefore": "so",
}
_CODE_MARKS = (" = ", "==", "=>", "{", "}", "):", ");", " && ", " | ", "</", "\t")
_QUOTED = r"""(`+[^`]*`+|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w))"""


def said(text: str, level: str | None) -> str:
    """In a title or a sentence or two, articles cost next to nothing and make it easier to read."""
    if not level:
        return text
    title, end, rest = text.partition("\n")
    if len(title) > _SHORT or title.startswith(("```", "~~~")):
        return prose(text, level)
    if len(text) <= _SHORT:
        level = "lite"
    return prose(title, "lite") + end + prose(rest, level)


def prose(text: str, level: str) -> str:
    fence = ""
    lines = text.split("\n")
    for n, line in enumerate(lines):
        mark = line.lstrip()[:3]
        if fence and mark == fence:
            fence = ""
        elif mark in ("```", "~~~"):
            fence = fence or mark
        elif not fence and not line.startswith(("  ", "\t", "$ ", ">", "|", "+", "@@", "#!", "//")):
            lines[n] = _line(line, LEVELS.index(level))
    return "\n".join(lines)


def _line(line: str, level: int) -> str:
    parts = [line[:_MAX_LINE]]
    if any(quote in line for quote in "`\"“'"):
        parts = re.split(_QUOTED, parts[0])
    outside = " ".join(parts[::2])
    # A line of code or a command, unless it reads as a sentence.
    sentence = line.rstrip()[-1:] in ".!?…" or line.lstrip("-*# ")[:1].isupper()
    if not sentence or any(mark in outside for mark in _CODE_MARKS):
        return line
    parts[::2] = [_words(_phrases(part), level) for part in parts[::2]]
    return "".join(parts) + line[_MAX_LINE:]


def _phrases(text: str) -> str:
    lowered = text.lower()
    for phrase, short in _PHRASES.items():
        if phrase in lowered:
            text = re.sub(
                rf"(?<!\S)[{phrase[0]}{phrase[0].upper()}]{phrase[1:]} ", f"{short} ".lstrip(), text
            )
    return text


def _words(text: str, level: int) -> str:
    words = text.split(" ")
    kept = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        plain = word[:1].lower() + word[1:]
        if after and word != "A" and _is_droppable(before.lower(), plain, after, level):
            continue
        if level == _ULTRA:
            word = _ABBREVIATIONS.get(word, word)
        kept.append(word)
    return " ".join(kept)


def _is_droppable(before: str, word: str, after: str, level: int) -> bool:
    if (
        before in _NEGATIONS
        or before.endswith(("n't", "n’t"))
        or before.startswith("-")
        or before in _NAMES_A_THING
    ):
        return False
    if word.removesuffix(",") in _FILLER:
        return before != "to"
    following = after.rstrip(".,;:!?")
    if not (following.isalpha() and len(following) > 1) or following.lower() in _KEEPS_ARTICLE:
        return False
    if word in _ARTICLES:
        return level >= _FULL
    return level == _ULTRA and word in _AUXILIARIES and before.isalpha()


def intensity(settings: Settings) -> str | None:
    """None if the model is to get text as it is stored."""
    if settings["compression.expandForModel"]:
        return None
    return str(settings["compression.intensity"])
