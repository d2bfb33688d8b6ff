"""Which values in an excluded file are secrets, and which are ordinary settings."""

import re
from collections.abc import Iterator

SHORTEST = 6
_LONGEST = 500
_SHORTEST_WORD = 8
_ASSIGNMENT = (
    r"""([A-Za-z_][\w.-]{0,80}+)["']?[ \t]*+[=:][ \t]*+(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\n]*+))"""
)
_IN_A_URL = r"://[^\s:/@]*+:([^\s@]++)@"
_OTHER_TELLING_WORDS = frozenset("salt pepper seed pin dsn webhook signature".split())
# Images and tutorials use these as passwords. They are also everyday words of a developer.
_STOCK = frozenset(
    """postgres postgresql rabbitmq minioadmin localhost development production supabase keycloak
    wordpress homestead mongoadmin administrator elasticsearch clickhouse disabled""".split()
)


def named_values(content: str) -> Iterator[tuple[str, str]]:
    """Each value with its name. Judging them is slow, so that waits until one appears in a text."""
    lines = content.strip().splitlines()
    for line in lines:
        for name, value in _in_line(line.strip(), is_alone=len(lines) == 1):
            if SHORTEST <= len(value) <= _LONGEST:
                yield name, value


def _in_line(line: str, is_alone: bool) -> Iterator[tuple[str, str]]:
    words = line.split()
    if "@" in line:
        yield from (("password", password) for password in re.findall(_IN_A_URL, line))
    if "password" in words[:-1] and {"machine", "login", "password"} & set(words[:1]):  # .netrc
        yield "password", words[words.index("password") + 1]
    elif (
        len(words) == 1 and line.count(":") >= 4 and "=" not in line and "//" not in line
    ):  # .pgpass
        yield "password", line.split(":", 4)[4]
    elif len(words) == 1 and "=" not in line.rstrip("=") and ":" not in line:
        if not line.isupper() or not line.endswith("="):  # else it is a variable without a value
            yield "password" if is_alone else "", line
    else:
        for name, double, single, bare in re.findall(_ASSIGNMENT, line):
            yield name, double or single or bare.partition(" #")[0].strip()


def is_secret(name: str, value: str) -> bool:
    from cavemem.privacy import names, values

    if values.is_placeholder(value) or value.lower() in _STOCK:
        return False
    strength = names.strength(name)
    if not _OTHER_TELLING_WORDS.isdisjoint(names.split(name)[-1:]):
        strength = names.Strength.PASSWORD
    if strength <= names.Strength.WEAK and not name.lower().endswith("key"):
        return values.is_dense(value) and " " not in value and "://" not in value
    if strength == names.Strength.NONE:
        return False
    if strength < names.Strength.TOKEN and value.replace("_", "").isalpha():  # such as a column
        return values.is_dense(value)
    if value.isdigit():
        return strength == names.Strength.PASSWORD
    return len(value) >= _SHORTEST_WORD or values.is_chosen(value)
