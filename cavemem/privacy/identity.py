"""Card numbers and US social security numbers."""

import re
from collections.abc import Iterator

from cavemem.privacy.rules import Found

_DIGITS = r"\d{14,16}|\d{4}(?P<gap>[ -])(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5})"
_CARD = rf"(?<![\w./-])(?:{_DIGITS})(?![\w-]|\.\d)"
# Visa; Mastercard; American Express; Diners Club; JCB, Discover and UnionPay.
_ISSUED = (
    r"4\d{15}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[068]\d{12}"
    r"|(?:35\d\d|6011|6[245]\d\d)\d{12}"
)
_SSN = r"(?<![\w./-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-]|\.\d)"
_NAMED_SSN = r"(?i)\b(?:ssn|social security)\b\D{0,20}(\d{3}\D?\d\d\D?\d{4})\b"
_SSN_KIND = "SSN"


def find(text: str) -> Iterator[Found]:
    for match in re.finditer(_CARD, text):
        digits = re.sub(r"\D", "", match[0])
        if re.fullmatch(_ISSUED, digits) and _passes_luhn(digits):
            yield Found(*match.span(), "card number")
    for match in re.finditer(_SSN, text):
        yield Found(*match.span(), _SSN_KIND)
    for match in re.finditer(_NAMED_SSN, text):
        yield Found(*match.span(1), _SSN_KIND)


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + n % 2) for n, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in doubled) % 10 == 0
