"""Values that are given to a telling name: in code, configuration, options, tables and prose."""

import re
from collections.abc import Iterator

from cavemem.privacy import layouts, names, values
from cavemem.privacy.names import Strength
from cavemem.privacy.rules import Found

Span = tuple[int, int]

_REACH = 60  # characters before a name that can tell what it is
_NO_NAMES = (
    "PASS:",
    "--no-",
    "--ask-",
    "publicKeyToken",
    "existingSecret",
)  # a test's outcome, and switches

# What joins a name to its value. The group that matches says how far the value can be trusted.
_JOINT = r"""(?x)
    (?P<quote>\\{0,3}["'`]|&quot;)? (?:\]|\[\d{0,4}\]|\*\*)?
    (?: (?P<assignment>
            (?: \??:\ ?[A-Za-z&][\w&\[\]<>|.'\ ]{0,40}?(?=\ =\ ) | \ string(?=\ =) | \ \d | \ \[\S{0,30}\] )?
            (?:\)(?=\ [|?o]))? [\ \t]{0,40}
            (?: => | ={1,3} | !==? | :[=-]?(?!:) | \?\??= | \|\|=? | \?\? | <- | or(?=\ ["']) )
            (?:\*\*)? [\ \t]{0,40} )
      | (?P<argument> ,\s{0,40} | \( )
      | (?P<element> (?:\ \w{1,30}="[^"\n]{0,200}"){0,3} > \s{0,40} )
      | (?P<cell> \ {0,60}[|│]\ {1,60} )
      | (?P<space> [\ \t]{1,60} ) )
"""
# What may stand before the literal: a constructor, a string prefix, or a lookup whose default it is.
_WRAPPER = (
    r"(?:(?:new )?[\w.:\[\]]{0,40}(?:[Ss]tr|String|from|byte|Some|Secret|decode|Buffer)\w{0,9}\("
    r"""|\(\s{0,40})?(?:[bruN@](?=["']))?"""
)
_QUOTED = (
    r"""\\{1,3}"((?:[^"\\\n]|\\{2,}+[^"\n]|(?!))++)|"{3}\s{0,40}([^"]++)|"((?:[^"\\\n]|\\.|(?!))++)"""
    r"""|'((?:[^'\\\n]|\\.|''|(?!))++)|`([^`\n]++)|&quot;((?:(?!&quot;)[^\n"]|(?!)){1,1000}+)"""
)
# Punctuation ends a bare value only where the next field or the line's end follows.
_BARE = (
    r"""(?:[^\s"'`,;&\\<]|[,;&](?![\w .-]{1,30}[=:])(?=[^\s"'\\])|\\(?![nrt"'\\\s])|<(?![/a-z])"""
    r"""|(?<=\w)'(?=\w)|(?!))"""
)
_SCHEME = r"[A-Za-z][A-Za-z-]{1,20}(?:\d-[\w-]{1,20})? (?=[\w+/*$<{])"  # such as Bearer
_LINE_START = r"(?:[\w./-]+[:-]\d+[:-])?[-+>#*/:\d→\t ]*+(?:export )?[\w.-]*"
_LINE_END = r"[ \t]*+(?:\r?\n|\Z|#|\\n)"
_DIRECTIVE = (
    r"(?:\S* )?\S*?\b(?:ENV|setenv|setx|define)|(?:set -\w+|login \S+|config(?:ure)? [\w-]+)"
)
_PROSE = r"(?i)(?: (?:for|of|on) [^\n:]{1,50}?)?(?:'s|(?: (?:is|was|to|be|now|set|should|will)\b){1,3}):? "
_LABEL = r"(?: is \w{1,20})? (?:for|of|on) [^\n]{1,50}?: "
_NO_VALUE = r"-|[A-Za-z_]{1,60}=[^\s=]"  # the next option or setting
# Short words up to the end of the line or the code's next bracket, which can be no token.
_PLAIN_WORDS = r"(?:[ ,]{1,9}[A-Za-z][a-z]{0,9}+\b[.,]?|(?!)){1,30}+(?:\n| ?[()])"
_MORE_WORDS = rf"(?: [a-z]{{2,20}}){{2,23}}(?={_LINE_END})"


def find(text: str, name_spans: list[Span]) -> Iterator[Found]:
    """`name_spans` are the words that may be telling names, in order."""
    done_until = 0
    for start, end in name_spans:
        if start < done_until:
            continue
        before = text[max(start - _REACH, 0) : start]
        strength = names.strength(text[start:end], _word_before(before))
        if not strength or text.startswith(_NO_NAMES, start):
            continue
        if "arn:aws:" in before[before.rfind(" ") + 1 :]:
            continue
        if text[end : end + 1] == "." or text.startswith((" {", "/"), end):  # common, and no joint
            continue
        if strength < Strength.PASSWORD and re.compile(_PLAIN_WORDS).match(text, end):
            continue
        name = _Name(text, start, end, before, strength)
        spans = name.secrets()
        if name.has_endless_value:  # judging it again for each name inside it would take long
            done_until = end + values.JUDGED - _REACH
        for span in spans:
            if span[0] < end + _REACH:
                done_until = span[1]
            yield Found(*span, "secret")


def _word_before(before: str) -> str:
    if not before.endswith((" ", ".")):
        return ""
    return before[:-1].rpartition(" ")[2].rpartition(".")[2].lstrip("\"'*(\n")


class _Name:
    """One place where a telling name occurs."""

    def __init__(self, text: str, start: int, end: int, before: str, strength: Strength) -> None:
        self._text = text
        self._name = text[start:end]
        self._start = start
        self._end = end
        self._before = before
        self._strength = strength
        self.has_endless_value = False
        self._is_option = self._name.startswith("-") and (
            text[start + 1] == "-" or before[-1:] == " "
        )
        is_parameter = self._is_option or before.endswith(("?", "&"))
        if strength == Strength.WEAK and is_parameter and self._name.lower().endswith("key"):
            self._strength = Strength.LIKELY

    def secrets(self) -> list[Span]:
        found = self._beside()
        if found or self._strength < Strength.LIKELY:
            return found
        for at in layouts.values_of(self._text, self._start, self._end):
            found += self._value(at, is_literal=True)
        for start, end in layouts.column_under(self._text, self._start, self._end):
            found += self._judged(start, end, is_literal=False)
        if not found and self._strength >= Strength.TOKEN:
            return self._announced()
        return found

    def _announced(self) -> list[Span]:
        """A random word that a sentence or a command leads up to."""
        span = layouts.announced_word(self._text, self._start, self._end)
        if span is None:
            return []
        word = self._text[span[0] : span[1]]
        if values.is_random(word) and not (values.is_placeholder(word) or values.is_code(word)):
            return [span]
        return []

    def _beside(self) -> list[Span]:
        if self._text.startswith("'s ", self._end):
            return self._after_space(self._end)
        joint = re.compile(_JOINT).match(self._text, self._end)
        if joint is None:
            return []
        at = joint.end()
        if joint["assignment"]:
            return self._assigned(joint)
        if joint["argument"]:
            return self._argument(at, is_quoted=bool(joint["quote"]))
        if joint["element"] and re.search(r"""<(?:\w+:|\w+ \w+=")?[\w.]*$""", self._before):
            return self._value(at, is_literal=self._text.find("</", at, at + values.JUDGED) > 0)
        if joint["cell"] and self._before.rstrip(" `*").endswith(("|", "│")):
            return self._value(at, is_literal=False)
        if joint["space"]:
            return self._after_space(at)
        return []

    def _assigned(self, joint: re.Match[str]) -> list[Span]:
        operator = joint["assignment"]
        found: list[Span] = []
        below = layouts.values_below(self._text, joint.end())
        for at in below:
            found += self._value(at, is_literal=False)
        if below:
            return found
        # Code and prose put spaces around an operator, or go on after the value.
        is_setting = operator == "=" and not self._before.endswith(("(", ", "))
        has_own_line = not joint["quote"] and self._starts_line()
        found = self._value(joint.end(), is_setting or operator in (":-", ":="), has_own_line)
        change = found and re.compile(r'" -> ').match(self._text, found[0][1])
        if change:  # Terraform shows the old value, then the new
            found += self._value(change.end(), is_literal=True)
        return found

    def _argument(self, at: int, is_quoted: bool) -> list[Span]:
        """As in `getenv("TOKEN", "…")` and `setPassword("…")`, but not a list of field names."""
        is_setter = self._text[at - 1] == "("
        if is_quoted == is_setter or self._text[at : at + 1] not in ("'", '"'):
            return []
        if is_setter and not self._name.lower().startswith(("set", "with", "pass")):
            self._strength = min(self._strength, Strength.LIKELY)  # perhaps the name to look up
        is_pair = is_setter or self._is_option or self._before[:-1].rstrip("#").endswith("(")
        if not is_pair and "\n" in self._text[self._end : at]:
            return []
        return self._value(at, is_literal=False, trusts_quotes=is_pair and self._name[0] != "#")

    def _after_space(self, at: int) -> list[Span]:
        if re.compile(_NO_VALUE).match(self._text, at) or self._name.lower() == "pass":
            return []
        if self._is_option or self._follows_directive():
            return self._value(at, is_literal=True)
        for pattern in (_PROSE, _LABEL):
            prose = re.compile(pattern).match(self._text, self._end)
            found = prose and self._value(prose.end(), is_literal=False, is_prose=True)
            if found:
                return found
        starts_line = self._starts_line()
        trusts_quotes = starts_line or self._name.lower() == "password"  # as in SQL
        return self._value(at, False, starts_line, trusts_quotes, is_prose=not starts_line)

    def _starts_line(self) -> bool:
        """Whether only a margin is before the name, as in a configuration file."""
        line = self._before.replace("\\n", "\n").rpartition("\n")[2]
        return re.fullmatch(_LINE_START, line) is not None

    def _follows_directive(self) -> bool:
        """Whether the words before the name say that a value follows it, with no operator."""
        words = " ".join(self._before.rpartition("\n")[2].split(" ")[-3:-1])
        return re.fullmatch(_DIRECTIVE, words) is not None

    def _value(
        self,
        at: int,
        is_literal: bool,
        has_own_line: bool = False,
        trusts_quotes: bool = True,
        is_prose: bool = False,
    ) -> list[Span]:
        """The secret that starts here, if it is one."""
        text = self._text
        quoted = re.compile(f"{_WRAPPER}(?:{_QUOTED})").match(text, at)
        if quoted:
            start, end = quoted.span(quoted.lastindex or 0)
            is_literal = trusts_quotes and not (is_prose and text[start - 1] == "`")
            return self._judged(self._after_scheme(start), end, is_literal, is_prose)
        at = self._after_scheme(at)
        bare = re.compile(f"{_BARE}{{1,{values.JUDGED}}}+").match(text, at)
        if bare is None:
            return []
        end = bare.end()
        self.has_endless_value |= end - at >= values.JUDGED
        if text.endswith("_...", at, end):  # such as sk_live_...
            return []
        if text.startswith((",\n", ",\r"), end):  # an argument on a line of its own
            is_literal = False
        if has_own_line and self._strength == Strength.PASSWORD:
            phrase = re.compile(_MORE_WORDS).match(text, end)
            if phrase and bare[0].isalpha():
                end = phrase.end()
            is_alone = re.compile(_LINE_END).match(text, end) is not None
            is_literal |= (
                is_alone and re.fullmatch(r"[a-z-]{6,}|[a-z]+ .*", text[at:end]) is not None
            )
        if not self._judged(at, _trimmed(text, at, end), is_literal, is_prose):
            return []
        rest = re.compile(f"{_BARE}*+").match(text, end)
        return [(at, _trimmed(text, at, rest.end() if rest else end))]

    def _after_scheme(self, at: int) -> int:
        scheme = re.compile(_SCHEME).match(self._text, at)
        if scheme and self._name.lower().endswith(("authorization", "auth", "auth_header")):
            return scheme.end()
        return at

    def _judged(self, start: int, end: int, is_literal: bool, is_prose: bool = False) -> list[Span]:
        strength = self._strength
        if is_prose and strength == Strength.TOKEN:
            strength = Strength.LIKELY
        if values.is_secret(
            self._text[start : min(end, start + values.JUDGED)], strength, is_literal
        ):
            return [(start, end)]
        return []


def _trimmed(text: str, start: int, end: int) -> int:
    """The end of a bare value, without the punctuation of the sentence or the code around it."""
    value = text[start:end].rstrip(".:")
    if not any(bracket in value for bracket in "([{"):
        value = value.rstrip(")]}>.:")
    return start + len(value)
