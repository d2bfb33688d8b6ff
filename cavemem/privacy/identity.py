"""Numbers that identify a person, which are refused in records that are saved explicitly."""

import re

_CARD = r"(?<![\w.-])(?:[3-6]\d|2[2-7])\d\d(?:[ -]?\d){9,15}(?![\w-]|\.\d)"
_SSN = r"(?<![\w-])(?!000|666|9)\d{3}([- ])(?!00)\d\d\1(?!0000)\d{4}(?![\w-])"
_NAMED_SSN = r"(?i)\b(?:ssn|social security)\b\D{0,20}\d{3}\D?\d\d\D?\d{4}\b"


def kind_in(text: str) -> str:
    for match in re.finditer(_CARD, text):
        digits = re.sub(r"\D", "", match[0])
        # An expiry date may follow on the same line.
        if any(_passes_luhn(number) for number in {digits, digits[:16]}):
            return "card number"
    named = re.search(_SSN, text) or re.search(_NAMED_SSN, text)
    return "social security number (SSN)" if named else ""


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + n % 2) for n, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in doubled) % 10 == 0
