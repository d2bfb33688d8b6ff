"""Taking filler out of long prose.

An error message or a name must stay as it is, and neither need be in quotes. So a short text is
never changed, nor is a sentence that may hold one.
"""

import re

from cavemem.base.settings import Settings

LEVELS = ("lite", "full", "ultra")
_SHORT = 600  # characters
_MAX_LINE = 20_000  # characters; the rest of a line stays as it is
_FULL, _ULTRA = LEVELS.index("full"), LEVELS.index("ultra")

_FILLER = frozenset(("basically", "actually", "obviously", "honestly", "please", "kindly"))
_ARTICLES = frozenset(("the", "an"))  # "a" may be a letter, as in "vitamin a"
_AUXILIARIES = frozenset(("is", "are"))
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
_SENTENCE_END = r"(?<=[.!?] )"
# A message is introduced, or says that something is wrong. A name has a capital letter.
_MAY_QUOTE = (
    r"(?i:\b(?:errors?|exceptions?|warn\w*|fail\w*|(?:crash|exit|stop)\w* with|messages?|logs?|logged"
    r"|outputs?|sa(?:ys?|id|ying)|show\w*|print\w*|reads|report\w*|return\w*|throw\w*|threw|rais\w+"
    r"|complain\w*|called|named|titled|no|not|never|nor|without|hardly|cannot|unable|invalid|missing"
    r"|denied|refused|unknown|unexpected)\b|n['’]t\b)|: |\w[,;)]? \(?(?!I\b)[A-Z]"
)
_CODE_MARKS = (" = ", "==", "=>", "{", "}", "):", ");", " && ", " | ", "</", "\t")
_QUOTED = r"""(`+[^`]*`+|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w))"""


def said(text: str, level: str | None) -> str:
    if not level or len(text) <= _SHORT:
        return text
    return prose(text, level)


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
    parts[::2] = [_sentences(part, level) for part in parts[::2]]
    return "".join(parts) + line[_MAX_LINE:]


def _sentences(text: str, level: int) -> str:
    shortened = []
    for sentence in re.split(_SENTENCE_END, text):
        if not re.search(_MAY_QUOTE, sentence):
            sentence = _words(_phrases(sentence), level)
        shortened.append(sentence)
    return "".join(shortened)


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
        if after and _is_droppable(before.lower(), plain, after, level):
            continue
        if level == _ULTRA:
            word = _ABBREVIATIONS.get(word, word)
        kept.append(word)
    return " ".join(kept)


def _is_droppable(before: str, word: str, after: str, level: int) -> bool:
    if before.startswith("-") or before in _NAMES_A_THING:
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
