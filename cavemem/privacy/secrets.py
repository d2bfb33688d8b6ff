"""Finding and masking credentials.

Compiling a pattern costs a hook more than running it, so each waits for one of its literals.
Every pattern must take linear time: repeats are bounded, or cannot start twice in one run.
"""

import re
from collections.abc import Iterator

_EDGE = r"(?<![A-Za-z0-9])"
_RUN = r"(?<![\w-])"
_MASK = "[redacted "

# Kind, literals, pattern. With a group, only the group is secret.
_FORMATS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    ("private key", ("PRIVATE KEY",),
     r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)"
     r"(?:-----END [A-Z ]{0,50}-----|\Z)"),
    ("AWS key", ("AKIA", "ASIA"), _EDGE + r"A[KS]IA[A-Z0-9]{16}(?![A-Z0-9])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
     r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    ("GitLab token", ("glpat-",), r"glpat-[\w-]{16,}"),
    ("API key", ("sk-",),
     _EDGE + r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|(?=[a-z-]{0,80}[A-Z0-9])[\w-]{20,})"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"),
     r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    ("webhook", ("hooks.slack.com/", "/api/webhooks/"),
     r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    ("Google key", ("AIza", "ya29.", "GOCSPX-"), r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{30,}"),
    ("PyPI token", ("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    ("SendGrid key", ("SG.",), _RUN + r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    ("API key", ("hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_", "sbp_", "hvs.", "pplx-"),
     _EDGE + r"(?:hf_|gsk_|xai-|dop_v1_|shpat_|lin_api_|sbp_|hvs\.|pplx-)[A-Za-z0-9]{24}[\w-]*"),
    ("age key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    ("JWT", ("eyJ",), _RUN + r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("password", ("://",), r"://[^\s:/@]{0,200}+:((?![$<{*%\[])[^\s/\"'<>]{1,200})@(?=[\w\[])"),
    ("password", ("curl ",),
     r"curl [^\n]{0,200}?(?:-u|--user) ?['\"]?[^\s:]{1,80}:((?![$<{\[])[^\s'\"]{3,})"),
    ("password", ("mysql", "sshpass"),
     r"(?:mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p|sshpass -p ?)['\"]?((?![$<{\[])[^\s'\"]{3,})"),
    ("token", ("earer ", "Basic ", "uthorization"),
     r"(?:[Bb]earer|uthorization[\"']?: ?[\"']?(?:Basic|[Tt]oken)) +"
     r"((?=[a-z_-]{0,80}[A-Z0-9])(?![A-Z_]{1,80}\b)[\w.~+/=-]{12,})"),
)  # fmt: skip

_NAMES = ("pass", "pwd", "secret", "token", "key", "credential")
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=[a-z]_)(?:pass|pwd)|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|auth|signing|encryption|master|license)[_-]?key"
    r"|secret_key_base)"
)
_VALUE = r"""(?:"([^"\n]{4,500})"|'([^'\n]{4,500})'|([^\s"'`,;&\\]{4,}+))"""
_ASSIGNED = (
    rf"(?i)({_SECRET_NAME}(?:\\?[\"'])?[ \t]{{0,20}}(?::=|=>|[:=](?![:=]))[ \t]{{0,20}}\\?"
    rf"|--(?:password|token|api-key|secret) |(?:password|api key|token|secret) is:? ){_VALUE}"
)
_AFTER_A_NAME = (
    r"""[a-z_]{0,6}\\?["']?[ \t]{0,20}[:=]|[a-z]{0,4} is"""  # in all of those but a flag
)
_REFERENCE = r"[$<{%*\[(/~.]|(?:your|example|changeme|xxx|placeholder)|https?://"
_CODE = r"[A-Za-z_][\w.]*+(?:[(\[<].*)?[)\]}:.!?]*|\d{1,5}\W*"


def mask(text: str) -> str:
    for kind, pattern in _formats_in(text):
        text = _replace(text, kind, [m.span(m.lastindex or 0) for m in re.finditer(pattern, text)])
    return _replace(text, "secret", list(_assigned(text)))


def kind_in(text: str) -> str:
    """What sort of secret the text holds, if any."""
    for kind, pattern in _formats_in(text):
        if re.search(pattern, text):
            return kind
    return "password or key" if any(_assigned(text)) else ""


def is_named_secret(name: str, value: str) -> bool:
    """Whether a field of this name makes its value a secret."""
    lowered = name.lower()
    named = any(part in lowered for part in _NAMES) and re.search(_SECRET_NAME + "$", lowered)
    return bool(named and len(value) >= 4 and _is_literal(named[0], value, quoted=True))


def _formats_in(text: str) -> Iterator[tuple[str, str]]:
    for kind, literals, pattern in _FORMATS:
        for literal in literals:  # a plain loop, because this runs for every field of every event
            if literal in text:
                yield kind, pattern
                break


def _assigned(text: str) -> Iterator[tuple[int, int]]:
    """Values given to a name such as `password`, unless they are code or a placeholder."""
    for start, end in _lines_with_names(text):
        for match in re.compile(_ASSIGNED).finditer(text, start, end):
            group = match.lastindex or 0
            if _is_literal(match[1], match[group], quoted=group < 4):
                yield match.span(group)


def _lines_with_names(text: str) -> list[tuple[int, int]]:
    """An assignment lies within one line, and trying its pattern on every line is slow."""
    # This is the one letter that grows when it is lowered, which would shift the positions.
    lowered = text.replace("İ", "i").lower().replace("passed", "      ") + "\n"
    lines = set()
    for name in _NAMES:
        at = lowered.find(name)
        while at >= 0:
            end = at + len(name)
            if lowered[at - 1] == "-" or re.compile(_AFTER_A_NAME).match(lowered, end):
                end = lowered.index("\n", at)
                lines.add((lowered.rfind("\n", 0, at) + 1, end))
            at = lowered.find(name, end)
    return sorted(lines)


def _is_literal(lead: str, value: str, quoted: bool) -> bool:
    if len(value) >= 30 and re.fullmatch(r"/[A-Za-z0-9+/]*[A-Z][A-Za-z0-9+/]*=*", value[:200]):
        return True  # base64 that happens to start as a path does
    if re.match(_REFERENCE, value, re.IGNORECASE):
        return False
    password = lead.lower().lstrip("-").startswith(("pass", "pwd"))
    if quoted:
        names_a_variable = "_" in value and value.replace("_", "").isalpha() and value.isupper()
        return not names_a_variable and (password or (len(value) >= 8 and " " not in value))
    if len(value) < (6 if password else 8):
        return False
    if not re.fullmatch(_CODE, value):
        return any(c.isdigit() for c in value) or not lead.endswith((" is ", ": "))
    word = value.rstrip(")]}:.!?")
    dotted = "." in word and not any(
        len(part) > 11 and re.search(r"\d", part) for part in word.split(".")
    )
    if dotted or "(" in word or "[" in word or "<" in word:
        return False
    if any(c.isdigit() for c in word):
        return True
    scrambled = len(word) >= 16 and 0.3 < sum(c.isupper() for c in word) / len(word) < 0.8
    return scrambled or (lead.isupper() and lead.endswith("="))  # a line of an environment file


def _replace(text: str, kind: str, spans: list[tuple[int, int]]) -> str:
    parts = []
    position = 0
    for start, end in spans:
        parts += [text[position:start], f"{_MASK}{kind}]"]
        position = end
    return "".join(parts) + text[position:]
