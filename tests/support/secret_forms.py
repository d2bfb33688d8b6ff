"""Texts with fake secrets, which are made at run time from the templates in privacy/samples.

A template is one line, with ⏎ for a line break and ⇥ for a tab. Each part in angle quotes is a secret.
"""

import random
import re
import string
import uuid
from pathlib import Path
from typing import NamedTuple

SAMPLES = Path(__file__).parent.parent / "privacy" / "samples"
_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "alnum": _ALNUM,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "letters": string.ascii_letters,
    "digits": string.digits,
    "b64": _ALNUM + "+/",
    "url": _ALNUM + "-_",
}
_WORDS = "walrus meadow copper lantern pickle harbour violet thunder biscuit glacier mango fiddle"
_PLACEHOLDER = re.compile("‹([^›]+)›")
_TELLING = 6  # characters of a secret that count as a leak


class Sample(NamedTuple):
    template: str
    text: str
    secrets: list[str]

    def leaks_into(self, stored):
        """Whether any six characters in a row of any secret are there."""
        for secret in self.secrets:
            starts = range(len(secret) - _TELLING + 1)
            if any(secret[start : start + _TELLING] in stored for start in starts):
                return True
        return False


def fake(kind, chance):
    def drawn(alphabet, length):
        return chance.choices(alphabet, k=length)

    if kind == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    if kind == "words":
        return "".join(chance.sample(_WORDS.split(), 2))
    if kind == "phrase":
        return " ".join(chance.sample(_WORDS.split(), 4))
    if kind in ("pw", "sym"):
        rest = drawn(_ALNUM, 9) + drawn(string.digits, 2)
        if kind == "sym":
            rest += drawn("!#%*+^~", 2)
        chance.shuffle(rest)
        return "".join(drawn(string.ascii_letters, 1) + rest)
    alphabet, length = kind.split()
    return "".join(drawn(_ALPHABETS[alphabet], int(length)))


def filled(template, seed=0):
    chance = random.Random(f"{seed} {template}")
    secrets = []

    def fill(match):
        secrets.append(fake(match[1], chance))
        return secrets[-1]

    text = _PLACEHOLDER.sub(fill, template.replace("⏎", "\n").replace("⇥", "\t"))
    return Sample(template, text, secrets)


def load(name, seed=0, folder=SAMPLES):
    """`name` is forms, tokens or harmless."""
    lines = (folder / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    templates = [line for line in lines if line.strip() and not line.startswith("## ")]
    if name == "tokens":
        templates = [line.partition(" | ")[2] for line in templates]
    return [filled(template, seed) for template in templates]
