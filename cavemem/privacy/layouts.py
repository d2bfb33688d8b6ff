"""Where a name's value is when the two do not stand side by side."""

import re
from collections.abc import Iterator

_REACH = 200
_MAX_ROWS = 200
_MAX_LINE = 1000
_MAX_TITLE_WORDS = 3

_MARGIN = r"(?:(?: {0,9}\d{1,9}[→\t:]|[+>])?[ \t]{0,60}+)"  # also a diff's sign, or a line number
_QUOTE = r"""(?:\\?["'])?"""
# A field that holds a name, as in `name: DB_PASSWORD` or `<key>API_KEY</key>`.
_NAMING = rf"(?:name|key){_QUOTE} {{0,9}}[:=>] ?{_QUOTE}[\w./:-]*$"
_VALUE_FIELD = rf"value{_QUOTE} {{0,20}}[:=>] {{0,20}}"
_VALUE_AFTER = (
    rf"(?i)(?:(?!(?<!/)name{_QUOTE} ?[:=>]|[{{}}]|\n{_MARGIN}- |/>)(?s:.)){{0,160}}?{_VALUE_FIELD}"
    r"|</key>\s{0,60}<string>|\"\r?\n\r?\n(?=[^\n]{1,200}\n--)"  # a property list, a web form
)
_VALUE_BEFORE = rf"""(?i)(?:- |\{{\s*+|<\w+ ){_QUOTE}{_VALUE_FIELD}(?=[^\n]*+\n?[^\n{{}}-]*$)"""
_DEFAULT = r'" \{[^{}]{0,400}?default {1,20}= '  # of a Terraform variable
_BLOCK = r"(?:[|>][-+]?)?[ \t]*+\r?\n"
_COLUMNS_BEFORE = r"(?i)INTO [\w.`\"]+ ?\(([\w\s,`\"]*)$"
_ROW_AFTER = r"(?i)[\w\s,`\"]{0,200}\)\s{0,20}VALUES\s{0,20}\("
_SQL_VALUE = r"\s{0,20}(?:'(?:[^'\n]|''){0,500}'|[^,'\n]{1,60}),\s{0,20}"
_LATER_IN_LINE = r"(?: [\w'-]{1,20}){1,5}?:? [`\"']?([\w+/=-]{16,200}+)"
_POINTERS = ("this ", "these ", "my ", "new ", "our ", "here's the ", "here is the ", "following ")
_LINE_BELOW = r"([^\n]{0,200}+)\n(?:[ \t\r]{0,9}\n)?[ \t]{0,9}([^\s.]{8,200}+)[ \t\r]{0,9}(?:\n|\Z)"
_ROW = rf"{_MARGIN}(?:- )?(?=[^\s:=]{{1,{_MAX_LINE}}}+=*{_QUOTE}[,;]?\r?(?:\n|\Z))"
_DELIMITERS = ",|\t"


def values_of(text: str, start: int, end: int) -> list[int]:
    """Where the value starts, if the name is one field of a record and the value is another."""
    reach = max(start - _REACH, 0)
    if text.endswith('variable "', 0, start):
        after = re.compile(_DEFAULT).match(text, end)
        return [after.end()] if after else []
    inserted = _inserted(text, start, end)
    if inserted:
        return inserted
    before = text[max(start - _REACH // 4, 0) : start].lower()
    if not (("name" in before or "key" in before) and re.search(_NAMING, before)):
        return []
    earlier = [match.end() for match in re.compile(_VALUE_BEFORE).finditer(text, reach, start)]
    after = re.compile(_VALUE_AFTER).match(text, end)
    if after:
        return [after.end()]
    return earlier[-1:]


def _inserted(text: str, start: int, end: int) -> list[int]:
    """Where the value of this column starts in an SQL statement that adds a row."""
    row = re.compile(_ROW_AFTER).match(text, end) if text[end : end + 1] in ',)`"' else None
    columns = row and re.compile(_COLUMNS_BEFORE).search(text, max(start - _REACH, 0), start)
    if not (row and columns):
        return []
    at = row.end()
    for _ in range(columns[1].count(",")):
        earlier = re.compile(_SQL_VALUE).match(text, at)
        if earlier is None:
            return []
        at = earlier.end()
    return [at]


def announced_word(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The word that "use this token for the upload" points to, or that `gh auth token` prints."""
    line = text[max(start - _REACH, 0) : start].rpartition("\n")[2]
    if line.lower().endswith(_POINTERS):
        later = re.compile(_LATER_IN_LINE).match(text, end)
        if later:
            return later.span(1)
    below = re.compile(_LINE_BELOW).match(text, end)
    if below is None:
        return None
    is_command = line.startswith("$ ") and not line.startswith(("$ git ", "$ ls ", "$ docker "))
    if is_command or below[1].rstrip().endswith(":"):
        return below.span(2)
    return None


def values_below(text: str, at: int) -> list[int]:
    """Where the values start, if the line ends here: the next line, a YAML block, or a list."""
    if text.startswith("[", at):
        listed = re.compile(r'\[(?:\s{0,60}"[^"\n]{0,1000}",?){1,50}').match(text, at)
        items = re.finditer(r'"[^"]*"', listed[0] if listed else "")
        return [at + item.start() for item in items]
    opening = re.compile(_BLOCK).match(text, at)
    if opening is None:
        return []
    starts: list[int] = []
    position = opening.end()
    row = re.compile(_ROW)
    while len(starts) < _MAX_ROWS:
        found = row.match(text, position)
        if found is None:
            break
        starts.append(found.end())
        position = text.find("\n", found.end()) + 1 or len(text)
    return starts


def column_under(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The cells below a name that heads a column of CSV, or of a table drawn with bars."""
    if not text[end : end + _REACH // 4].lstrip(' "').startswith((*_DELIMITERS, "\r", "\n")):
        return
    line_start = text.rfind("\n", max(start - _REACH, 0), start) + 1
    line_end = text.find("\n", end, end + _REACH)
    if line_end < 0 or start - line_start > _REACH:
        return
    header = text[line_start:line_end]
    delimiter = max(_DELIMITERS, key=header.count)
    if not re.fullmatch(rf"""[\w "{re.escape(delimiter)}\r-]+""", header):
        return
    columns, column = header.count(delimiter), text.count(delimiter, line_start, start)
    titles = header.split(delimiter)
    if not columns or header.rstrip().endswith(",") or titles[0].strip().isdigit():
        return
    if any(len(title.split()) > _MAX_TITLE_WORDS for title in titles):
        return
    position = line_end + 1
    rows = re.compile(rf"[^\n]{{0,{_MAX_LINE}}}+\n?")
    for _ in range(_MAX_ROWS):
        match = rows.match(text, position)
        row = match[0] if match else ""
        cells = row.split(delimiter)
        if row == header + "\n" or (len(cells) != columns + 1 and "-+-" not in row):
            return
        if len(cells) > column:
            cell = cells[column].strip(' "\r\n')
            cell_start = position + row.index(cell, len(delimiter.join(cells[:column])))
            yield cell_start, cell_start + len(cell)
        position += len(row)
