"""Turn pretty-printed records, or an array of records, back into JSON lines."""

import json
import re
from collections.abc import Iterator

from sessions_app.lib.json_values import parse_or_none

LEADING_BLANKS = rb"(?:\xef\xbb\xbf)?\s*+"  # with a BOM
ARRAY_START = re.compile(LEADING_BLANKS + rb"\[\s*+\{")
# A pretty-printed object does not end on its first line, and its second line starts with a key.
PRETTY_START = re.compile(LEADING_BLANKS + rb'\{[^\n]*+(?<!\})(?<!\}\r)\n\s*+"')
NEXT_PRETTY_RECORD = re.compile(rb"(?:\n|\}[ ,]*+)\{")
BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def has_other_layout(start: bytes) -> bool:
    """Return whether JSON that starts like this is an array of records, or is pretty-printed."""
    return bool(ARRAY_START.match(start) or PRETTY_START.match(start))


def as_json_lines(content: bytes) -> bytes:
    """Return the records with one on each line. JSON lines, and a document that is one object, stay as they are."""
    is_pretty_series = PRETTY_START.match(content) and NEXT_PRETTY_RECORD.search(content)
    if not is_pretty_series and not ARRAY_START.match(content):
        return content
    # Half of a surrogate pair is written as its JSON escape again.
    return b"".join(line.encode("utf-8", "backslashreplace") for line in _lines(content.decode("utf-8-sig", "replace")))


def _lines(text: str) -> Iterator[str]:
    decoder = json.JSONDecoder(strict=False)
    position = first_record = _skip_separators(text, 0)
    while position < len(text):
        try:
            record, end = decoder.raw_decode(text, position)
            yield _as_line(record)
        except (ValueError, RecursionError):
            first_line_start = text[:first_record].rpartition("\n")[2]
            yield from _lines_after_damage(text[position:], indent=first_line_start.replace("[", ""))
            return
        position = _skip_separators(text, end)


def _lines_after_damage(text: str, indent: str) -> Iterator[str]:
    """Find the records by their indentation. A damaged one becomes one bad line, and a cut one has no newline."""
    parts = re.split(rf"\n{re.escape(indent)}(?=\{{)", text)
    for number, part in enumerate(parts, 1):
        record = parse_or_none(part.rstrip(" \t\r\n,]"))
        if record is not None:
            yield _as_line(record)
        else:
            yield "".join(line.strip() for line in part.split("\n")) + ("\n" if number < len(parts) else "")


def _skip_separators(text: str, position: int) -> int:
    separators = BETWEEN_RECORDS.match(text, position)
    return separators.end() if separators else position


def _as_line(record: object) -> str:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"
