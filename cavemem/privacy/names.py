"""How strongly a name, such as `DB_PASSWORD_PROD` or `cacheKey`, suggests a secret value."""

import re
from enum import IntEnum
from functools import lru_cache

_MAX_NAME = 100
_CACHED = 4096


class Strength(IntEnum):
    NONE = 0
    WEAK = 1  # the value must be random, and not look like a hash or a UUID
    LIKELY = 2  # the value must be random
    TOKEN = 3  # a machine made the value, so it is rarely plain words
    PASSWORD = 4  # a person may have chosen the value


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD_ENDINGS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "pwd",
    "secret",
    "mnemonic",
)
_PASSWORDS = _words("pw psk requirepass masterauth rootpw bindpw storepass keypass sshpass")
_TOKENS = _words("authorization credential credentials creds")
_SECRET_KEYS = _words(
    "api access secret private priv account auth signing encryption encrypt crypto master license "
    "app application subscription shared preshared consumer service admin functions hmac jwt aes "
    "webhook unseal cipher write ingest integration developer session client role deploy server"
)
_PUBLIC = _words(
    "public pub publishable site cache foreign partition sort hash range idempotency object row "
    "i18n translation message query lookup map dedup dedupe unique index storage host page next "
    "continuation pagination cancellation cancel design max min num total has is use no"
)
# After the telling word, these still mean the value itself. Those of the next list mean a fact about it.
_VARIANTS = _words(
    "prod production dev development staging stage test qa uat live local old new current previous "
    "primary secondary base data string value text plain raw hex b base64 ident default override "
    "confirm confirmation ro rw readonly admin salt v"
)
_FACTS = _words(
    "name names id ids type types kind url uri endpoint file files path dir length len size count "
    "limit ttl expiry expires expiration prefix suffix header field fields label placeholder hint "
    "policy pattern regex format error errors message ref arn version method mode provider env var "
    "usage used required enabled stdin helper store manager algorithm fingerprint sha digest etag "
    "user username email host domain at"
)


@lru_cache(_CACHED)
@lru_cache(4096)
def strength(name: str, word_before: str = "") -> Strength:
    """`word_before` is the word that a space or a dot joins to the name, as in `API key`."""
    if len(name) > _MAX_NAME or name in ("PWD", "OLDPWD", "pwd"):
        return Strength.NONE if len(name) > _MAX_NAME else Strength.TOKEN
    words = [word_before.lower(), *split(name)]
    for at in range(len(words) - 1, 0, -1):
        found = _of_word(words[at], words[at - 1], is_first=at == 1)
        if found is None:
            continue
        rest = {word for word in words[at + 1 :] if not word.isdigit()}
        if rest == {"id"} and words[at] == "secret":  # Vault's name for a role's password
            return Strength.LIKELY
        if not _FACTS.isdisjoint(rest):
            return Strength.NONE
        if not rest <= _VARIANTS:
            return min(found, Strength.WEAK)
        if found == Strength.WEAK and name.isupper() and at > 1:
            return Strength.LIKELY  # an environment variable, such as MAPS_KEY
        return found
    return Strength.NONE


def split(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]


def _of_word(word: str, before: str, is_first: bool) -> Strength | None:
    """None for a word that says nothing."""
    if word.endswith(_PASSWORD_ENDINGS) or word in _PASSWORDS:
        return Strength.PASSWORD
    if word == "pass" or word in ("dbpass", "pgpass"):
        return Strength.TOKEN if is_first and word == "pass" else Strength.PASSWORD
    if word.endswith("token"):
        return Strength.NONE if before in _PUBLIC and not is_first else Strength.TOKEN
    if word in _TOKENS or word == "auth":
        return Strength.TOKEN
    if word in ("tokens", "secrets", "passwords"):
        return Strength.LIKELY
    if not word.endswith(("key", "keys")):
        return None
    qualifier = word.rpartition("key")[0] or before
    if qualifier == "secret":
        return Strength.PASSWORD
    if qualifier in _SECRET_KEYS:
        return Strength.TOKEN
    if qualifier == "storage":  # a cloud account's key, or the name of an entry in a browser
        return Strength.WEAK
    if qualifier in _PUBLIC or word not in ("key", "keys"):
        return Strength.NONE
    return Strength.WEAK
