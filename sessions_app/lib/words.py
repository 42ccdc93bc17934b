"""What of an event is searchable, and the words under which the index files it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sessions_app.lib.escapes import ESCAPE
from sessions_app.lib.json_values import as_text, parse_or_none
from sessions_app.transcript import Event, Kind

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
MOST_REMEMBERED_WORDS = 400_000
ENCODED_LENGTH = 400
BASE64 = re.compile(rb"[A-Za-z0-9+/]{%d,}" % ENCODED_LENGTH)
_BYTES = [bytes([byte]) for byte in range(256)]
_ASCII = bytes(range(128))
_ASCII_WORDS = b"".join(byte.lower() if byte.isalnum() else b" " for byte in _BYTES)
_BASE64_AS_X = b"".join(b"x" if byte.isalnum() or byte in b"+/" else b" " for byte in _BYTES)
_EVERY_EIGHTH_OF_A_RUN = b"x" * (ENCODED_LENGTH // 8)


class Indexer:
    """Lasts across jobs, and spares the writer the words that it has already been given."""

    def __init__(self) -> None:
        self.given: set[bytes] = set()

    def entries(self, events: Iterable[Event]) -> tuple[list[tuple[int, bytes]], list[bytes]]:
        """Each event's number with its words, and the words that are new."""
        if len(self.given) > MOST_REMEMBERED_WORDS:
            self.given.clear()
        entries, new_words = [], list[bytes]()
        for event in events:
            if event.kind in SEARCHABLE and (words := words_of(searchable_text(event.kind, event.label, event.text))):
                entries.append((event.id, b" ".join(words)))
                if new := words - self.given:
                    self.given |= new
                    new_words += new
        return entries, new_words


def searchable_text(kind: str, label: str, text: str) -> str:
    if kind == Kind.CALL:
        text = as_text("\n".join([label, *_values(parse_or_none(text))]))
    return ESCAPE.sub("", text) if "\x1b" in text else text


def words_of(text: str) -> set[bytes]:
    """The distinct words. Splitting bytes is far faster than a pattern, which only letters such as é call for."""
    data = text.encode()
    if _EVERY_EIGHTH_OF_A_RUN in data[::8].translate(_BASE64_AS_X):
        data = BASE64.sub(_unless_encoded, data)
    if text.isascii():
        return set(data.translate(_ASCII_WORDS).split())
    others = "".join(set(data.translate(None, _ASCII).decode())).casefold()
    runs = (
        " ".join(RUN.findall(data.decode().casefold())).encode() if RUN.search(others) else data.translate(_ASCII_WORDS)
    )
    return {*runs.split(), *map(str.encode, CHARACTER.findall(others))}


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
