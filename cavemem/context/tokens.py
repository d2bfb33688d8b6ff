"""Estimating what text costs a model, without a tokenizer."""

CHARACTERS_PER_TOKEN = 3.5  # between prose, near 4.3, and code or logs, near 3


def estimate(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return int(plain / CHARACTERS_PER_TOKEN + 0.999) + len(text) - plain


def within_bytes(limit: int) -> int:
    """The most tokens that are sure to fit into so many bytes of UTF-8."""
    return limit // 4
