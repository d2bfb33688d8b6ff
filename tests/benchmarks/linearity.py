"""Redaction and compression on hostile text: four times the input should take four times as long."""

import time

from cavemem.base import frame
from cavemem.base.settings import Settings
from cavemem.ingest.error_signature import signature
from cavemem.privacy import identity
from cavemem.privacy.gate import Gate
from cavemem.search import compression, terse
from cavemem.store.index import indexed_text
from support import secret_forms

GATE = Gate(Settings("/nonexistent"))
UNITS = [
    "a", "1", "4 ", " ", "\n", "-", "`", '"', "'", " '", "“", "<private ", "<private>", "eyJ", "eyJ-", "sk-", "-sk-a", "SG.", "://", "://a:",
    "password=", "password ", 'token:"', "Bearer ", "Bearer a", "curl -u ", "mysql ", "-----BEGIN PRIVATE KEY-----",
    ".env:", ".env ", "diff .env\n", "The a ", "error /tmp/", "aB", "<cavemem-memory>", "部", "key=a.", "hf_",
]  # fmt: skip
UNITS += ["*", "$(", "<<a\n", "cd a;", "cat .env;", "'a.key' ", "key,", "name: token ", "token:\n", "{", "a" * 16 + "1 ", "aB3x" * 6 + "\n"]  # fmt: skip
# The start of each known form, again and again, so that every rule begins and never ends.
BEGINNINGS = {
    sample.text[: sample.text.index(sample.secrets[0]) + keep] + joint
    for name in ("forms", "tokens")
    for sample in secret_forms.load(name)
    for keep, joint in ((1, ""), (17, " "))
}
STEPS = {
    "gate": GATE.text,
    "exclusions": lambda text: GATE.exclusions.filter_output(text, "/app"),
    "command": lambda text: GATE.exclusions.shown_by(text, "/app"),
    "identity": lambda text: list(identity.find(text)),
    "frame": frame.strip,
    "index": indexed_text,
    "prose": lambda text: terse.prose(f"A {text}.", "ultra"),
    "shrink": lambda text: compression.shrink(text, "a key", "full"),
    "signature": lambda text: signature(text, "/app", True),
}


def seconds(step, unit, size):
    text = unit * (size // len(unit))
    began = time.process_time()
    step(text)
    return time.process_time() - began


if __name__ == "__main__":
    for name, step in STEPS.items():
        units = [*UNITS, *(sorted(BEGINNINGS) if name == "gate" else ())]
        large, unit = max((seconds(step, unit, 200_000), unit) for unit in units)
        small = seconds(step, unit, 50_000)
        print(
            f"{name:10} slowest on {unit!r:16} {large:.2f} s for 200 kB, {large / small:.1f} times that for 50 kB",
            flush=True,
        )
