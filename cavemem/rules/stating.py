"""Finding the user's lasting rules, and the limits of one task, in what the user typed.

A wrong rule is told to every later session, so only plain wordings count.
"""

import re
from collections.abc import Iterator

_MAX_TYPED = 1200  # characters; of a longer prompt only the first paragraph counts as typed
_MAX_SENTENCE = 300
_CUES = (
    "never|always|don't|dont|do not|don’t|from now|going forward|in future|in the future|prefer"
    "|every time|each time|whenever|remember|we use|we only|stop "
    "|instead of|, not |leave |avoid|永远|总是|以后"
).split("|")
_VERBS = (
    "use|run|commit|push|merge|rebase|amend|squash|force|edit|touch|modify|change|delete|remove|add"
    "|write|create|install|import|call|mock|skip|ask|check|test|format|lint|update|bump|put|keep"
    "|name|include|mention|sign|log|print|hard-?code|store|deploy|work|answer|reply|respond|prefer"
    "|make sure|follow|read|start|open|prefix|indent|pin|generate|leave|explain|do"
)
_LEAD = (
    r"(?:(?:no|nope|ok|okay|yes|and|also|but|so|please|btw|note|important|rule|remember|actually|wait"
    r"|again|oh|just|one more thing|by the way|for the record)\b[\s,:;.!-]*)*"
)
_PLACE = r"(?:in|for|on) (?:this|our|the whole) (?:repo|repository|project|codebase|team)"
_FOR_GOOD = r"from now on|going forward|in (?:the )?future|from here on"
_NEGATION = r"(?:don'?t|do not|stop|avoid|never)"
_LASTING = (
    rf"{_LEAD}(?:{_PLACE},? )?(?:you (?:should|must) |we (?:should |must )?)?"
    rf"(?:never|always) (?:ever )?(?:{_VERBS})\b",
    rf"{_LEAD}(?:{_FOR_GOOD}),? (?:please |you should |let's |we |only )?(?:{_NEGATION}|always|{_VERBS})\b",
    rf"{_LEAD}(?:{_NEGATION}|{_VERBS})\b.*\b(?:from now on|going forward|ever again|{_PLACE}\W*$)",
    rf"{_LEAD}(?:don'?t|do not) ever\b",
    rf"{_LEAD}(?:{_PLACE},? )?we (?:only use|don'?t use|use \S+(?: here)?,? (?:not|instead of|never))\b",
    rf"{_LEAD}(?:{_PLACE},? (?:we |please )?(?:{_NEGATION}|use)\b|we use .*(?:\bhere\b|{_PLACE}))",
    rf"{_LEAD}(?:{_NEGATION} us(?:e|ing) \S+ (?:here|anymore)|use \S+ here,? (?:not|never|instead))\b",
    rf"{_LEAD}(?:every time|whenever|each time) you\b[^,]*,"
    rf" (?:please |you (?:should|must) |also |always )*(?:{_NEGATION}|{_VERBS})\b",
    r"(?:请)?(?:永远不要|以后(?:都|不要|请)|总是)",
)
_FOR_NOW = (
    r"\b(?:for now|this time|for the moment|yet|today|right now|at the moment|until|never mind"
    r"|(?:for|in) this (?:task|pr|change|branch|session|one|fix|step))\b"
)
_LIMIT = rf"{_LEAD}(?:(?:{_NEGATION} (?:{_VERBS})\b)|leave .* (?:alone|as is|untouched))"
_PASTE_LEAD = (
    r"\b(?:says?|said|wrote|writes|reads|got|get|errors?|output|logs?|readme|docs?|review|comments?"
    r"|message|email|ticket|issue|this|following|look|here|from|text|prompt|file|translate)\b"
)
_POINTS_AT_A_PASTE = r"\b(?:below|following|pasted?|attached)\b"
# Later sessions would not know what "this function" or "it" was.
_POINTS_AT_SOMETHING = (
    rf"\b(?!check that|make sure)(?:{_VERBS}) (?:it|this|that|these|those)\b(?! repo| project)"
)
_TO_REMEMBER = r"(?i)\s*(?:please )?(?:remember(?::| that\b)|for future reference\b[,:]?)\s*"
_SENTENCE = r'(?:"[^"]*"|“[^”]*”|`[^`]*`|[^.!?。]|[.!?](?=\S))+[.!?。]*'


def lasting(prompt: str) -> list[str]:
    """The sentences that state a rule for later sessions too."""
    asked = _to_remember(prompt)
    stated = [sentence for sentence in _candidates(prompt) if _is_lasting(_plain(sentence))]
    return asked + [one for one in stated if not any(kept in one or one in kept for kept in asked)]


def _to_remember(prompt: str) -> list[str]:
    """The sentence or the list after "Remember:" and the like. What follows that is today's request."""
    start = prompt[:40].lower()
    lead = re.match(_TO_REMEMBER, prompt) if "remember" in start or "for future" in start else None
    if lead is None:
        return []
    lines = prompt[lead.end() : _MAX_TYPED].partition("\n\n")[0].split("\n")
    if lines[0].startswith(("- ", "* ")):
        found = [line[2:] for line in lines if line.startswith(("- ", "* "))]
    else:
        found = re.findall(_SENTENCE, lines[0])[:1]
    found = [one.strip() for one in found if not re.search(_FOR_NOW, _plain(one))]
    return [one for one in found if 0 < len(one) <= _MAX_SENTENCE and not one.endswith(("?", ":"))]


def for_this_task(prompt: str) -> list[str]:
    """The sentences that forbid something, but not for good."""
    found = []
    for sentence in _candidates(prompt):
        if re.match(_LIMIT, _plain(sentence)) and not _is_lasting(_plain(sentence)):
            found.append(sentence)
    return found


def _plain(sentence: str) -> str:
    return sentence.lower().replace("’", "'").replace("*", "")


def _is_lasting(sentence: str) -> bool:
    if re.search(_FOR_NOW, sentence) and "from now on" not in sentence:
        return False
    is_a_rule = any(re.match(pattern, sentence) for pattern in _LASTING)
    return is_a_rule and not re.search(_POINTS_AT_SOMETHING, sentence)


def _candidates(prompt: str) -> Iterator[str]:
    if not _has_cue(prompt):  # most prompts end here, and no pattern is compiled
        return
    for line in filter(_has_cue, _typed_lines(prompt)):
        # Quoted text is someone else's, and must not be split into sentences of the user's.
        for sentence in map(str.strip, re.findall(_SENTENCE, line)):
            if len(sentence) <= _MAX_SENTENCE and not sentence.endswith("?") and _has_cue(sentence):
                yield sentence


def _has_cue(text: str) -> bool:
    lowered = text[: 4 * _MAX_TYPED].lower()
    return any(cue in lowered for cue in _CUES)


def _typed_paragraphs(prompt: str) -> str:
    """A later paragraph is typed only if it is one line or a list, and nothing has announced a paste."""
    kept, *others = re.split(r"\n\s*\n", prompt[:_MAX_TYPED].strip())
    for paragraph in others if len(prompt) <= _MAX_TYPED else ():
        _, *rest = paragraph.split("\n")
        is_plain = all(re.match(r"\s*(?:[-*]|\d+[.)]) ", line) for line in rest)
        if kept.rstrip().endswith("?") or not (is_plain or paragraph.startswith("```")):
            break
        kept += f"\n{paragraph}"
    return kept


def _typed_lines(prompt: str) -> Iterator[str]:
    """The lines before any pasted text, and between fenced blocks."""
    fenced = False
    for line in _typed_paragraphs(prompt).split("\n"):
        if line.count("```") % 2 or line.count('"""') % 2:
            fenced = not fenced
        elif fenced or line.startswith((">", "\t", "    ", "|")):
            continue
        elif line.lstrip().startswith(("#", "<", "❯", "$ ", "[", "---", "Traceback")):
            return  # a document, a terminal or a log begins
        else:
            lead, colon, _ = line.partition(": ")
            if colon and not _introduces_rules(lead) and re.search(_PASTE_LEAD, lead.lower()):
                yield lead
                return
            yield line.strip().removeprefix("- ")
            lowered = line.rstrip().lower()
            cue = _PASTE_LEAD if lowered.endswith((":", "?")) else _POINTS_AT_A_PASTE
            if re.search(f"{cue}|{_POINTS_AT_A_PASTE}", lowered) and not _introduces_rules(line):
                return


def _introduces_rules(lead: str) -> bool:
    return re.search(rf"\brules?\b|remember|{_FOR_GOOD}|{_PLACE}", lead.lower()) is not None
