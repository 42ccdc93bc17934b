"""Find the whole records in a line that is not one JSON object. A crash or two writers at once leave such lines."""

import json
import re
from collections.abc import Iterator

from sessions_app.agents.base import Source
from sessions_app.lib.json_values import parse_or_none
from sessions_app.transcript import Json

BLANKS = re.compile(r"[\s\ufeff]*")
BETWEEN_NULS = re.compile(rb"[^\0]+")
# In reversed text, an escaped quote is followed by its backslash.
REVERSED_STRING = r'"(?>[^"]++|"(?=\\))*+"'
REVERSED_TOKEN = re.compile(rf'{REVERSED_STRING}|[{{}}"]')
DECODER = json.JSONDecoder(strict=False)


def split_records(line: bytes, source: Source) -> tuple[list[tuple[Json, bytes]], bool]:
    """Return each whole record of the line with its text, and whether the line also has something unreadable."""
    records: list[tuple[Json, bytes]] = []
    is_damaged = b"\0" in line
    for part in BETWEEN_NULS.finditer(line) if b"{" in line else ():
        text = part[0].decode("utf-8", "replace")
        leading, rest = _split_leading_objects(text)
        records += _parse_objects(leading)
        if rest:
            is_damaged = True
            trailing = _parse_objects(list(_trailing_objects(rest))[::-1])
            # A cut record can end with one of its inner objects, which must not be taken for a record.
            records += [(record, raw) for record, raw in trailing if _looks_like_record(record, source)]
    return records, is_damaged or not records


def _split_leading_objects(text: str) -> tuple[list[str], str]:
    """Return the JSON objects at the start of a text, and the text that follows them."""
    objects = []
    start = _skip_blanks(text, 0)
    while text.startswith("{", start):
        try:
            _, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            break
        objects.append(text[start:end])
        start = _skip_blanks(text, end)
    return objects, text[start:]


def _trailing_objects(text: str) -> Iterator[str]:
    """Yield the texts in balanced braces at the end of a text, the last first. Reading backwards skips the stub."""
    backwards = text[::-1]
    start = _skip_blanks(backwards, 0)
    depth = 0
    for token in REVERSED_TOKEN.finditer(backwards):
        if token[0] == '"' or (depth == 0 and (token.start() != start or token[0] != "}")):
            return
        depth += {"}": 1, "{": -1}.get(token[0], 0)
        if depth == 0:
            yield backwards[start : token.end()][::-1]
            start = _skip_blanks(backwards, token.end())


def _skip_blanks(text: str, start: int) -> int:
    blanks = BLANKS.match(text, start)
    return blanks.end() if blanks else start


def _parse_objects(texts: list[str]) -> list[tuple[Json, bytes]]:
    parsed = ((parse_or_none(raw), raw) for raw in map(str.encode, texts))
    return [(record, raw) for record, raw in parsed if isinstance(record, dict)]


def _looks_like_record(record: Json, source: Source) -> bool:
    label = source.label(record)
    return bool(label.type and label.time)
