"""Telling the user when the IDE cannot read a file that we can."""

from collections.abc import Iterator

from cavemem.install.document import Document
from cavemem.install.formats import jsonc
from cavemem.plugin.configs import ConfigFile, Json


def objections(file: ConfigFile, document: Document) -> Iterator[str]:
    if not isinstance(file, Json):
        return
    if document.bom and not file.bom:
        yield f"{file.path} starts with a byte order mark (BOM)"
    text = (document.original or b"").decode("utf-8-sig", "replace")
    for extension, line in jsonc.extensions(text).items():
        if not getattr(file, extension):
            yield f"{file.path} has {extension.replace('_', ' ')} (line {line})"
