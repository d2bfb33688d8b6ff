"""The few plain things that a prompt or an answer can be known to do, by its words alone.

Anything less plain is decided by what was done, or is left to the agent.
"""

import re
from itertools import pairwise

from cavemem.base.text import one_line

MARKER = "cavemem session "  # `cavemem continue` names a session in its prompt with this
_TITLE_WIDTH = 90
_SHORT_REPLY = 160  # characters
_SHORT_ANSWER = 400
_FEW_WORDS = 3
_MARKS = str.maketrans(dict.fromkeys(',;:!?"`()—…。，！？', " ") | {"’": "'"})
_FILLER = frozenset(
    """ok okay yes yeah yep sure please pls now just then and so alright right hi hey hello can could
    would you we let's lets let us i want to great good cool nice perfect fine sorry actually""".split()
)
_CONTINUATIONS = (
    "continue|carry on|keep going|keep working|keep at it|go on|go ahead|resume|proceed|pick up"
    "|pick it up|pick this up|take over|finish|where were we|where was i|where did we|where are we"
    "|what's next|what is next|what's left|what is left|what was i|what were we|try again|next"
    "|继续|続けて|weiter|mach weiter|continuar|continúa|continuez|продолжай|계속"
).split("|")
_CANCELLATIONS = (
    "never mind|nevermind|nvm|forget about|forget|drop|cancel|abandon|scrap|算了".split("|")
)
_VAGUE = frozenset(
    """the a this that it up off on with from where what work working task job left leave last
    previous earlier other session agent claude codex gemini stopped was were doing our my your
    started yesterday until done rest of in here there things thing again thanks whole""".split()
)
_CLOSINGS = frozenset(
    """thanks thank thx ty lgtm works worked awesome bye goodbye exit quit q wq logout clear
    /exit /quit""".split()
)
_DELIVERIES = ("commit", "commits", "push", "pr")
_YES_OR_NO = ("yes", "yeah", "yep", "yup", "sure", "nope")
_CHOICES = frozenset(
    "no do go ahead for option both first second third one it that this with the".split()
)
_ANNOUNCEMENTS = tuple(
    "let me |now let me |now let's |i'll now |now i'll |now i |i'll start ".split("|")
)


def words(text: str) -> list[str]:
    return [
        word
        for word in (one.strip(".-") for one in text[:200].lower().translate(_MARKS).split())
        if word
    ]


def subject_of(text: str) -> list[str]:
    """The words that can tell one task from another."""
    return [word for word in words(text) if word not in _VAGUE and word not in _FILLER]


def _after(openings: list[str], prompt: str) -> str | None:
    said = words(prompt) if is_short(prompt) else []
    while said:
        line = " ".join(said) + " "
        for phrase in openings:
            if line.startswith(phrase + " " * phrase.isascii()):
                return line.removeprefix(phrase)
        if said.pop(0) not in _FILLER:
            break
    return None


def continuation(prompt: str) -> list[str] | None:
    """For "continue", or "carry on with the invoices": the words that say with what. Otherwise None."""
    rest = _after(_CONTINUATIONS, prompt)
    if rest is None or (subject_of(rest) and rest.split()[0] not in _VAGUE):
        return None
    return subject_of(rest)


def cancellation(prompt: str) -> list[str] | None:
    """For "drop it", or "never mind the invoices": the words that say what. Otherwise None."""
    rest = _after(_CANCELLATIONS, prompt)
    if rest is None:
        return None
    subject = [word for word in subject_of(rest) if word not in _CANCELLATIONS]
    # "Drop the users table" is an order.
    is_plain = not subject or _after(["never mind", "nevermind", "forget about"], prompt)
    return subject if is_plain else None


def continuing(session: str, task: str = "") -> str:
    """The prompt of `cavemem continue`."""
    return f"Continue the task {task + ' ' if task else ''}of {MARKER}{session}."


def named(prompt: str) -> tuple[str, str]:
    """The session and the task that `continuing` has put into a prompt."""
    before, found, rest = prompt[:400].partition(MARKER)
    if not found:
        return "", ""
    task = before.removeprefix("Continue the task ").removesuffix("of ").strip()
    return rest.partition("\n")[0].partition(". ")[0].removesuffix("."), task


def may_continue(prompt: str) -> bool:
    """A quick test for a prompt that takes up another session's task."""
    return MARKER in prompt or is_reply(prompt) or continuation(prompt) is not None


def only_steers(prompt: str) -> bool:
    """Whether it is "continue", "thanks" or the like, and says nothing about what to do."""
    return bool(named(prompt)[0]) or continuation(prompt) == [] or is_closing(prompt)


def is_closing(prompt: str) -> bool:
    said = set(words(prompt)) if is_short(prompt) else set()
    return bool(said & _CLOSINGS) and said <= _CLOSINGS | _FILLER | {"it", "that"}


def is_short(prompt: str) -> bool:
    """Whether it may mean nothing without the message before it."""
    return len(prompt) < _SHORT_REPLY


def is_terse(prompt: str) -> bool:
    return len(words(prompt)) <= _FEW_WORDS and is_short(prompt)


def is_reply(prompt: str) -> bool:
    """Such as "yes, and add a test", "no, the other one", "let's do B" or "1: zip, 2: yes"."""
    said = words(prompt)
    if said and (said[0] in _YES_OR_NO or prompt.lstrip()[:3].lower() in ("no,", "no.")):
        return True
    rest = [word for word in said if word not in _FILLER and word not in _CHOICES]
    is_a_choice = is_short(prompt) and all(len(word) == 1 or word.isdigit() for word in rest)
    is_numbered = prompt.lstrip()[:2].lower() in ("1:", "1)", "1.", "a:", "a)")
    return bool(said) and len(prompt) < _SHORT_ANSWER and (is_a_choice or is_numbered)


def asks_to_deliver(prompt: str) -> bool:
    """Such as "commit and push", or "can you open a PR?"."""
    said = words(prompt) if is_short(prompt) else []
    verbs = [
        word for before, word in pairwise(["", *said]) if word in _DELIVERIES and before != "the"
    ]
    return bool(verbs) and len(subject_of(prompt)) <= 3 * len(verbs)


def is_question(prompt: str) -> bool:
    """A request can end in a question mark too, so it is only a hint."""
    return prompt.rstrip().endswith("?") and "".join(words(prompt)[:1]) not in _FILLER


def announces_work(answer: str) -> bool:
    """A transcript that was cut off does not say that its last message was no answer."""
    if len(answer) > _SHORT_ANSWER:
        return False
    last = answer.strip().replace("! ", ". ").replace("\n", ". ").rpartition(". ")[2]
    line = " ".join(words(last)) + " "
    return last.endswith(":") or (
        line.startswith(_ANNOUNCEMENTS) and not line.startswith("let me know")
    )


def asks_user(answer: str) -> bool:
    """Whether it ends in a question, perhaps followed by a list of choices. A courtesy is none."""
    for line in reversed(answer.strip().split("\n")):
        line = line.strip().rstrip("*_)")
        if line.endswith(("?", "？")):
            last = re.split(r"[.!] ", line)[-1].lower()
            return not any(
                cue in last for cue in ("anything else", "any other question", "any questions")
            )
        if line and not (line[0] in "-*•" or line[0].isdigit()):
            return False
    return False


def title(request: str) -> str:
    """The start of a request, or a plan's heading."""
    if request.lstrip().startswith("#"):
        request = request.lstrip("# \n").partition("\n")[0].removeprefix("Plan: ")
    return one_line(request.partition("\n[attached] ")[0], _TITLE_WIDTH)
