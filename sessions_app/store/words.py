"""What of an event is searchable, and the words under which the index files it."""

import re
from collections.abc import Iterator
from typing import Any

from sessions_app.analysis.escapes import ESCAPE
from sessions_app.sources.values import as_text, parse_or_none
from sessions_app.transcript import Kind

SEARCHABLE = frozenset(
    {
        Kind.TITLE,
        Kind.PROMPT,
        Kind.REPORT,
        Kind.REASONING,
        Kind.REPLY,
        Kind.DRAFT,
        Kind.CALL,
        Kind.RESULT,
        Kind.APPROVAL,
        Kind.TODOS,
        Kind.RETRY,
        Kind.ERROR,
        Kind.COMMAND,
        Kind.COMPACTION,
    }
)
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3040-\u30ff\uff66-\uff9f"
HANGUL = "\u1100-\u11ff\u3130-\u318f\uac00-\ud7af"
CJK = HAN + KANA + HANGUL
# A word is a run of letters and digits. Chinese, Japanese and Korean are filed by the character.
LETTER = rf"[^\W_{CJK}]"
RUN = re.compile(f"{LETTER}+")
CHARACTER = re.compile(f"[{CJK}]")
ENCODED_LENGTH = 400
BASE64 = re.compile(rb"[A-Za-z0-9+/]{%d,}" % ENCODED_LENGTH)
_BYTES = [bytes([byte]) for byte in range(256)]
_ASCII_FOLD = b"".join(byte.lower() if byte.isalnum() or not byte.isascii() else b" " for byte in _BYTES)
_BASE64_AS_X = b"".join(b"x" if byte.isalnum() or byte in b"+/" else b" " for byte in _BYTES)


def searchable_text(kind: str, label: str, text: str) -> str:
    if kind == Kind.CALL:
        text = as_text("\n".join([label, *_values(parse_or_none(text))]))
    return ESCAPE.sub("", text) if "\x1b" in text else text


def words_of(text: str) -> set[bytes]:
    """The distinct words. Splitting bytes is many times faster than a pattern, which only sees the rest."""
    data = text.encode()
    if len(data) >= ENCODED_LENGTH and b"x" * ENCODED_LENGTH in data.translate(_BASE64_AS_X):
        data = BASE64.sub(_unless_encoded, data)
    words = set(data.translate(_ASCII_FOLD).split())
    if not text.isascii():
        mixed = [word for word in words if not word.isascii()]
        words.difference_update(mixed)
        rest = b" ".join(mixed).decode().casefold()
        words.update(" ".join([*RUN.findall(rest), *CHARACTER.findall("".join(set(rest)))]).encode().split())
    return words


def _unless_encoded(run: re.Match[bytes]) -> bytes:
    # Encoded data uses most of its alphabet, and a long word or number does not.
    return b" " if len(set(run[0])) > 48 else run[0]


def _values(arguments: Any) -> Iterator[str]:
    pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.values())
        elif isinstance(value, list):
            pending += reversed(value)
        elif value is not None:
            yield str(value)
