"""Dropping what the user marked `<private>`."""

import re

_TAG = r"(?i)<(/?)private(?:\s[^<>]*+>?|/?>|$)"


def drop_private(text: str) -> str:
    """Nested spans count as one, and one that is never closed runs to the end."""
    if "<" not in text or "<private" not in text.lower():
        return text
    kept = []
    depth = position = 0
    for tag in re.finditer(_TAG, text):
        if not depth:
            kept.append(text[position : tag.start()])
        if tag[1]:
            depth = max(depth - 1, 0)
        elif not tag[0].endswith("/>"):
            depth += 1
        position = tag.end()
    return "".join(kept) + ("" if depth else text[position:])
