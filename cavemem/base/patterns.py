"""Checking a regular expression that the user wrote, and that will run inside every hook."""

import re
import warnings

_TOKEN = r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?[:=!>]?|[()|]|[*+]\+?|\{\d*,\d*\}\+?|\{\d+\}|."


def is_usable(pattern: str) -> bool:
    """False if it is broken, matches an empty text, or could take exponential time."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError):
        return False
    return compiled.search("") is None and not _repeats_a_choice(pattern)


def _repeats_a_choice(pattern: str) -> bool:
    """Whether a repeated group can match in several ways, as in `(a+)+` and `(a|aa)*`."""
    groups = [False]  # for each open group: whether it holds a choice
    closed_with_choice = False
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        is_repeat = token[0] in "*+{" and token != "{"
        is_unbounded = is_repeat and (token[0] != "{" or ",}" in token)
        if closed_with_choice and is_unbounded:
            return True
        closed_with_choice = False
        if token.startswith("("):
            groups.append(False)
        elif token == ")" and len(groups) > 1:
            closed_with_choice = groups.pop()
            groups[-1] |= closed_with_choice
        elif token in ("|", "?") or (is_repeat and ("," in token or is_unbounded)):
            groups[-1] = True
    return False
