"""Parse and write JSON, and read its values safely: a value of the wrong type gives an empty one."""

import json
import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import orjson

from sessions_app.transcript import Json

REPLACEMENT = "\ufffd"
SURROGATE = re.compile("[\ud800-\udfff]")
NUMBER_TYPES = (int, float)  # compared with `type(value)`, so that a bool is not a number
DIGITS = re.compile(r"-?[0-9]{1,14}")
MAX_INT = 2**46  # this keeps sums within SQLite's integers
# As seconds these are the years 2001 to 2286. As milliseconds they are in 1970, when no agent wrote a log.
MIN_SECONDS = 10**9
MAX_SECONDS = 10**10
LATEST_TIME = 32_503_680_000_000  # the year 3000, the last that Windows can show


def parse(raw: bytes | str) -> Any:
    """Parse JSON, tolerating small faults. Raise ValueError if it is not JSON or is nested too deeply."""
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        pass
    # The slower parser accepts half an emoji, NaN and invalid bytes, which agents write, and a BOM.
    try:
        text = raw.decode("utf-8-sig", "replace") if isinstance(raw, bytes) else raw
        value = json.loads(text, strict=False)
        return json.loads(SURROGATE.sub(REPLACEMENT, json.dumps(value, ensure_ascii=False)))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def parse_or_none(raw: bytes | str) -> Any:
    """Parse JSON like `parse`, but return None if that fails."""
    try:
        return parse(raw)
    except ValueError:
        return None


def parse_arguments(arguments: Any) -> Any:
    """Parse a tool call's arguments if they are JSON text. Anything else is returned unchanged."""
    parsed = parse_or_none(arguments) if isinstance(arguments, str) else None
    return arguments if parsed is None else parsed


def dump(value: Any) -> str:
    """Return a value as JSON text."""
    try:
        return orjson.dumps(value).decode()
    except orjson.JSONEncodeError:  # orjson cannot write very deep values or very large numbers
        pass
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return '"(nested too deeply)"'


def dump_as_text(value: Any) -> str:
    """Return a value as JSON text in which each NUL is replaced, because stored text may not hold one."""
    text = dump(value)
    if "\\u0000" not in text:
        return text
    # Splitting at escaped backslashes protects a text that only spells out the escape.
    return "\\\\".join(part.replace("\\u0000", REPLACEMENT) for part in text.split("\\\\"))


def as_text(value: Any) -> str:
    """Return a string with each NUL replaced, or "" for any other type."""
    if not isinstance(value, str):
        return ""
    return value.replace("\0", REPLACEMENT) if "\0" in value else value


def as_object(value: Any) -> Json:
    """Return a JSON object unchanged, or {} for any other type."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """Return a list unchanged, or [] for any other type."""
    return value if isinstance(value, list) else []


def as_objects(value: Any) -> list[Json]:
    """Return the objects in a list, or [] for any other type."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_int(value: Any) -> int | None:
    """Return a number or a text of digits as an integer, or None for a huge number or any other value."""
    if type(value) is int:
        return value if -MAX_INT < value < MAX_INT else None
    if type(value) is str and DIGITS.fullmatch(value):  # some converters write every number as text
        return as_int(int(value))
    return int(value) if type(value) is float and -MAX_INT < value < MAX_INT else None


def as_time(value: Any) -> int | None:
    """Return Unix milliseconds from a number or an ISO 8601 text, or None. A text without an offset is read as UTC."""
    if type(value) is int and MAX_SECONDS <= value < LATEST_TIME:
        return value
    if type(value) is str:
        return _parse_time(value)
    if type(value) not in NUMBER_TYPES:
        return None
    if MIN_SECONDS <= value < MAX_SECONDS:
        value *= 1000
    return int(value) if 0 < value < LATEST_TIME else None


@lru_cache(maxsize=1)
def _parse_time(text: str) -> int | None:
    """The latest time is remembered, because several steps of an import each read it from the same line."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=UTC)
    time = round(moment.timestamp() * 1000)
    return time if 0 < time < LATEST_TIME else None


def dig(value: Any, *keys: str) -> Any:
    """Return the value under these nested keys, or None if one is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of(content: Any) -> str:
    """Return the text of a message's content, which is a string or a list of blocks. Reasoning is left out."""
    if isinstance(content, str):
        return as_text(content)
    texts = (as_text(block.get("text")) for block in as_objects(content) if block.get("type") != "reasoning")
    return "\n".join(filter(None, texts))
