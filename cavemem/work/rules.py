"""Finding the user's lasting rules, and the limits of one task, in what the user typed.

A wrong rule is told to every later session, so only plain wordings count.
"""

import re
from collections.abc import Iterator

_MAX_TYPED = 1200  # characters; of a longer prompt only the first paragraph counts as typed
_MAX_SENTENCE = 300
_CUES = (
    "never|always|don't|dont|do not|don’t|from now|going forward|in future|in the future|prefer"
    "|every time|whenever|remember|we use|we only|stop |instead of|, not |leave |avoid|永远|总是|以后"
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
    rf"{_LEAD}(?:every time|whenever|each time) you\b",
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
_FILLER = frozenset("the a an to any our my your here ever".split())


def lasting(prompt: str) -> list[str]:
    """The sentences that state a rule for later sessions too."""
    return [sentence for sentence in _candidates(prompt) if _is_lasting(_plain(sentence))]


def for_this_task(prompt: str) -> list[str]:
    """The sentences that forbid something, but not for good."""
    found = []
    for sentence in _candidates(prompt):
        if re.match(_LIMIT, _plain(sentence)) and not _is_lasting(_plain(sentence)):
            found.append(sentence)
    return found


def contradicts(new: str, old: str) -> bool:
    """Whether one rule forbids what the other asks for."""
    earlier = dict(_demands(old))
    return any(earlier.get(subject, wanted) != wanted for subject, wanted in _demands(new))


def _plain(sentence: str) -> str:
    return sentence.lower().replace("’", "'").replace("*", "")


def _is_lasting(sentence: str) -> bool:
    if re.search(_FOR_NOW, sentence) and "from now on" not in sentence:
        return False
    return any(re.match(pattern, sentence) for pattern in _LASTING)


def _candidates(prompt: str) -> Iterator[str]:
    if not _has_cue(prompt):  # most prompts end here, and no pattern is compiled
        return
    for line in filter(_has_cue, _typed_lines(prompt)):
        # Quoted text is someone else's, and must not be split into sentences of the user's.
        sentences = re.findall(r'(?:"[^"]*"|“[^”]*”|`[^`]*`|[^.!?。]|[.!?](?=\S))+[.!?。]*', line)
        for sentence in map(str.strip, sentences):
            if len(sentence) <= _MAX_SENTENCE and not sentence.endswith("?") and _has_cue(sentence):
                yield sentence


def _has_cue(text: str) -> bool:
    lowered = text[: 4 * _MAX_TYPED].lower()
    return any(cue in lowered for cue in _CUES)


def _typed_lines(prompt: str) -> Iterator[str]:
    """The lines before any pasted text, and between fenced blocks."""
    if len(prompt) > _MAX_TYPED:
        prompt = prompt[:_MAX_TYPED].partition("\n\n")[0]
    fenced = False
    for line in prompt.split("\n"):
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
            if (
                line.rstrip().endswith(":")
                and not _introduces_rules(line)
                and re.search(_PASTE_LEAD, line.lower())
            ):
                return


def _introduces_rules(lead: str) -> bool:
    return re.search(rf"\brules?\b|remember|{_FOR_GOOD}|{_PLACE}", lead.lower()) is not None


def _demands(rule: str) -> Iterator[tuple[str, bool]]:
    """Each verb with its object, and whether the rule asks for that or forbids it."""
    verb = ""
    for clause in re.split(r"[,;]| but | and |(?= instead of | rather than | not )", _plain(rule)):
        wanted = not re.search(rf"\b(?:{_NEGATION}|not|instead of|rather than|no longer)\b", clause)
        named = re.search(rf"\b({_VERBS}|using|instead of|rather than|not)\b(?! not\b)(.*)", clause)
        if named is None:
            continue
        if named[1] not in ("instead of", "rather than", "not"):
            verb = named[1].replace("using", "use")
        objects = [word for word in re.findall(r"\w[\w+-]*", named[2]) if word not in _FILLER]
        if objects:
            yield f"{verb} {objects[0]}", wanted
