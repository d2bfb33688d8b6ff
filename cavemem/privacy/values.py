"""Telling a secret from a placeholder, a piece of code or an ordinary word."""

import re
from functools import lru_cache
from operator import add

from cavemem.privacy.names import Strength, split

JUDGED = 200  # characters of a value; the rest would not change the verdict
_CACHED = 4096
MIN_PASSWORD = 4
_MIN_PLAIN = 6  # for a password without quotes
_MIN_TOKEN = 8
_MIN_JOINED = 11  # for a token of plain words; a lexer's kinds of token are shorter
_MIN_UNNAMED = 16
_LONGEST_WORD = 20
_MAX_ORDINARY_SHARE = 0.56  # of neighbouring characters. Identifiers have 0.8, random text 0.3.
_MIN_WORDLIKE_SHARE = 0.72

# Each letter, and those that commonly follow it in English words and identifiers.
_FOLLOWERS = (
    "abcdgiklmnprstuvwxy baeijlorsuy cacehiklmorstu dadeilorstu eabcdefgiklmnopqrstvwxy faefilorstu "
    "gaehilnorsu haeiot iabcdefglmnoprstvxz jaeosu keis lacdeilopstuy mabdeimopsu nacdefgiklnopstuv "
    "oabcdfgiklmnoprstuvw paeiloprstuy qu racdefgiklmnoprstuy sacehiklopstuy tacdefhilmnoprstuy "
    "uabcefilmnprst vaei waehinors xceipt ynpst ze"
)
_PAIRS = [row[0] + following for row in _FOLLOWERS.split() for following in row[1:]]
_ORDINARY_PAIRS = frozenset(
    [
        *_PAIRS,
        *map(str.capitalize, _PAIRS),
        *map(str.upper, _PAIRS),
        *map("{:02}".format, range(100)),
    ]
)

_REFERENCE = (
    r"\\?\$(?:[{(]|(?:[A-Z0-9]++_\w++|[A-Za-z_]++\d{0,2})(?![\w!#%*+^~@])|\d$)"
    r"|[#%]?\{|<|%[\w(]+[%)]|%[sdvq]\b|\[|\(|[\s,)]|\+ ?[a-z]{3}"
    r"|\.\.|…|https?://|(?:op|vault|secret|file|env|arn|ENC):|!\w+ |@\w+@|:[a-z_]+$"
)
_STAND_IN = (
    r"(?i)your|example|changeme|change.me|replace|placeholder|dummy|fake|mock|redacted|xxx|\.\.\.|…"
)
_CODE = r"[&*!@]?([A-Za-z_$][\w$]*+)(?:[(\[<{]|[?!]?\.[A-Za-z_]|::|->)"
_HASH = r"(?i)[0-9a-f-]+"
_HASH_INSIDE = r"(?i)(?<![a-z0-9])[0-9a-f-]{16,}(?![a-z0-9])"
_TECHNICAL = (
    r"(?i)(?:base|sha|utf|md|aes|rsa|[hre]s|oauth|argon|pbkdf|u?int|u|i|x|v|ed|iso|rfc|http|pkcs|gpt)-?\d+"
    r"[a-z]{0,3}(?:[-_/][a-z0-9]+)*|\d+-[a-z-]+|\d+[a-z]{1,5}"
)
# A value made of these alone describes a secret, and is none.
_ABOUT = frozenset(
    (
        "a an the my our this that it its is are be to of for from in on or and not no with as at by "
        "if you must should will can has have was when which here there password passwords passwd "
        "pass pwd passphrase secret secrets token tokens key keys api apikey auth authorization "
        "credential credentials bearer basic access refresh client private user username admin login "
        "db database app session jwt oauth github git string str text bytes int integer number "
        "boolean bool true false yes none null nil undefined any unknown object optional required "
        "missing invalid valid expired empty hidden masked encrypted hashed hash set unset env "
        "environment value values name field input option argument flag parameter param prompt file "
        "path stdin new old current confirm enter reset forgot change changed default custom test "
        "some other wrong bad same origin include omit inherit read write enabled disabled always "
        "never authentication failed error ok await self args config options identifier var "
        "sensitive generated provided stored saved only manager based via using requires needs expects takes"
    ).split()
)


@lru_cache(_CACHED)
def is_secret(value: str, strength: Strength, is_literal: bool) -> bool:
    """Judge what is given to a name. A value that is not known to be literal may be a variable."""
    value = value[:JUDGED]
    if strength == Strength.NONE or len(value) < MIN_PASSWORD or is_placeholder(value):
        return False
    if is_code(value) and not (is_literal and _ABOUT.isdisjoint(split(value))):
        return False
    if strength <= Strength.LIKELY:
        if strength == Strength.WEAK and holds_a_hash(value):
            return False
        return len(value) >= _MIN_UNNAMED and " " not in value and is_dense(value)
    if strength == Strength.TOKEN:
        if len(value) < _MIN_TOKEN or " " in value:
            return False
        if not is_literal and not _ABOUT.isdisjoint(split(value)):  # such as Ed448PrivateKey
            return is_dense(value)
        is_joined_words = len(value) >= _MIN_JOINED and value.isalpha() and value.islower()
        return is_chosen(value) or (is_literal and is_joined_words)
    if not is_literal:
        return len(value) >= _MIN_PLAIN and is_chosen(value)
    return not _is_a_sentence(value)


def is_placeholder(value: str) -> bool:
    """Whether it only refers to a secret, or shows where one goes."""
    if len(set(value)) < 3 or "***" in value or "xxxxxx" in value.lower():
        return True
    if re.match(_REFERENCE, value) or is_path(value):
        return True
    if is_random(value):
        return False
    if "${" in value or "{{" in value or re.search(_STAND_IN, value):
        return True
    if re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+", value):  # the name of a variable
        return True
    return not re.search(r"\d", value) and _ABOUT.issuperset(split(value)) and value.isascii()


def is_path(value: str) -> bool:
    if not re.match(r"[~.]{0,2}/|[A-Z]:\\|[\w.-]+/[\w.-]+/", value):
        return False
    parts = re.split(r"[/\\]", value)
    readable = [part for part in parts if re.fullmatch(r"[a-z_.-]{3,}|[A-Z][a-z]{3,}", part)]
    return len(readable) >= 2 or not is_scrambled(value)


def holds_a_hash(value: str) -> bool:
    return re.search(_HASH_INSIDE, value) is not None


def is_code(value: str) -> bool:
    """Whether it starts with a call, an attribute or an index."""
    start = re.match(_CODE, value)
    if start is None or is_dense(value):
        return False
    name = start[1]
    return not is_random(value) or (len(name) >= MIN_PASSWORD and name.islower())


def is_chosen(value: str) -> bool:
    """Whether it is unlike a word or an identifier, as most passwords are."""
    if is_random(value):
        return True
    if re.fullmatch(_TECHNICAL, value) or not re.search("[A-Za-z]", value):
        return value.isdigit() and len(value) >= _MIN_PLAIN
    return re.search(r"\d|\w[!@#$%^&*+~]+\w", value) is not None


def is_random(value: str) -> bool:
    """Whether some of it was made by a machine."""
    parts = re.findall(r"[A-Za-z0-9]+", value[:JUDGED])
    if max(map(len, parts), default=0) >= _LONGEST_WORD and value.count(value[-1]) > len(value) / 2:
        return True  # such as a prefix and forty times one letter
    return sum(len(part) for part in parts if _is_scrambled_part(part)) >= _MIN_TOKEN


def is_dense(value: str) -> bool:
    """Whether most of it was made by a machine."""
    parts = re.findall(r"[A-Za-z0-9]+", value)
    scrambled = sum(len(part) for part in parts if _is_scrambled_part(part))
    return scrambled >= _MIN_UNNAMED - 2 and 2 * scrambled > len(value)


def _is_scrambled_part(part: str) -> bool:
    if len(part) < MIN_PASSWORD or part.isdigit():
        return False
    if re.fullmatch(_HASH, part):
        return not part.isalpha()
    return is_scrambled(part)


def is_scrambled(word: str) -> bool:
    """Whether its neighbouring characters rarely pair up as they do in words."""
    return _ordinary_share(word) < _MAX_ORDINARY_SHARE


def is_wordlike(word: str) -> bool:
    """Whether it is surely an identifier, and no token of any vendor."""
    return _ordinary_share(word) > _MIN_WORDLIKE_SHARE and not re.search(r"\d{4}|(\w)\1{5}", word)


def _ordinary_share(word: str) -> float:
    word = re.sub(r"[\W_]", "", word[:JUDGED])
    if len(word) < 2:
        return 1
    return sum(map(_ORDINARY_PAIRS.__contains__, map(add, word, word[1:]))) / (len(word) - 1)


def _is_a_sentence(value: str) -> bool:
    """Such as a form's label, or a parameter's description."""
    if " " not in value.strip():
        return False
    return not value.isascii() or not _ABOUT.isdisjoint(value.lower().replace(".", " ").split())
