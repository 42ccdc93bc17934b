"""JSON as agents write it, and its fields as the types we need whatever they really hold."""

import json
import re
from datetime import UTC, datetime
from typing import Any

import orjson

from sessions_app.transcript import Json

REPLACEMENT = "\ufffd"
SURROGATE = re.compile("[\ud800-\udfff]")
NUMBERS = (int, float)  # and not bool
LATEST_TIME = 32_503_680_000_000  # the year 3000, the last that Windows can show


def parse(raw: bytes | str) -> Any:
    """Raises ValueError for what is not JSON, or is nested too deeply."""
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        pass
    # Agents write halves of emoji, NaN and stray bytes, and editors add a BOM.
    try:
        value = json.loads(raw.decode("utf-8-sig", "replace") if isinstance(raw, bytes) else raw, strict=False)
        return json.loads(SURROGATE.sub(REPLACEMENT, json.dumps(value, ensure_ascii=False)))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def parse_or_none(raw: bytes | str) -> Any:
    try:
        return parse(raw)
    except ValueError:
        return None


def parse_arguments(arguments: Any) -> Any:
    """Arguments that a log holds as JSON text. What the model wrote stays text where it is not valid."""
    parsed = parse_or_none(arguments) if isinstance(arguments, str) else None
    return arguments if parsed is None else parsed


def dump(value: Any) -> str:
    try:
        return orjson.dumps(value).decode()
    except orjson.JSONEncodeError:  # deeper or larger than orjson writes, though it was read
        pass
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return '"(nested too deeply)"'


def dump_as_text(value: Any) -> str:
    """JSON whose strings, like all stored text, hold no NUL."""
    text = dump(value)
    if "\\u0000" not in text:
        return text
    return "\\\\".join(part.replace("\\u0000", REPLACEMENT) for part in text.split("\\\\"))


def as_text(value: Any) -> str:
    if not isinstance(value, str):
        return ""
    return value.replace("\0", REPLACEMENT) if "\0" in value else value


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_int(value: Any) -> int | None:
    # The bound keeps sums within SQLite's integers.
    return int(value) if type(value) in NUMBERS and -(2**46) < value < 2**46 else None


def as_time(value: Any) -> int | None:
    """From Unix milliseconds or ISO 8601, which is taken as UTC when it names no offset."""
    if type(value) is str:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return None
        value = round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
    return int(value) if type(value) in NUMBERS and 0 < value < LATEST_TIME else None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of(content: Any) -> str:
    """A string, or the text blocks of a list joined together."""
    if isinstance(content, str):
        return as_text(content)
    texts = (as_text(block.get("text")) for block in as_objects(content) if block.get("type") != "reasoning")
    return "\n".join(filter(None, texts))
