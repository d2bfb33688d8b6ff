"""Dropping what the user marked `<private>`."""

import re

# Words without a value, as in `<private key>` or `<private ip address>`, make it a placeholder,
# unless it is closed.
_TAG = r"(?i)<(/?)private(?:\s++(?:[\w-]++\s*+=[^<>]*+>?|/?>|$)|/?>|$|(\s[^<>]*+>))"


def drop_private(text: str) -> str:
    """Nested spans count as one, and one that is never closed runs to the end."""
    if "<" not in text or not ("<p" in text or "<P" in text) or "<private" not in text.lower():
        return text
    kept = []
    depth = position = 0
    last_closing = text.replace("İ", "i").lower().rfind("</private")
    for tag in re.finditer(_TAG, text):
        if tag[2] and not tag[1] and (depth or last_closing < tag.start()):
            continue
        if not depth:
            kept.append(text[position : tag.start()])
        if tag[1]:
            depth = max(depth - 1, 0)
        elif not tag[0].endswith("/>"):
            depth += 1
        position = tag.end()
    return "".join(kept) + ("" if depth else text[position:])
