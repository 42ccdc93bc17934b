"""The search index: FTS5 says which events hold a word, and a table of all words finds those that hold a fragment.

It only proposes candidates. Search confirms each against the event's text.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import orjson

from sessions_app.models import row_id
from sessions_app.sources.values import dump
from sessions_app.store.jobs import Batch
from sessions_app.store.packing import unpack
from sessions_app.store.sqlite.database import raw_connection
from sessions_app.store.words import SEARCHABLE, searchable_text, words_of

# FTS5 looks at every alternative for every row, so long lists of them go in several queries.
WORDS_AT_ONCE = 24
_AMONG = "id IN (SELECT value FROM json_each(?))"
# The index holds on to deleted words until its segments are merged. It cuts words at 32,768 bytes.
_PURGE = """
INSERT INTO search_index (search_index) VALUES ('optimize');
CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_words USING fts5vocab(main, search_index, row);
DELETE FROM search_word
WHERE CAST(substr(CAST(word AS BLOB), 1, 32768) AS TEXT) NOT IN (SELECT term FROM temp.indexed_words);
"""


class Candidate(NamedTuple):
    id: int
    kind: str
    group: str
    time: int | None
    label: str
    body: bytes


def add(batches: Iterable[tuple[int, Batch]]) -> None:
    """Batches with their session ids. Do it last: FTS5 writes a segment when ids fall or another table changes."""
    db, words = raw_connection(), set[bytes]()
    ordered = sorted(batches, key=lambda entry: entry[0])
    words.update(*(batch.new_words for _, batch in ordered))
    db.executemany("INSERT OR IGNORE INTO search_word VALUES (?)", [(word.decode(),) for word in sorted(words)])
    entries = ((row_id(session_id, number), text) for session_id, batch in ordered for number, text in batch.index)
    db.executemany("INSERT INTO search_index (rowid, words) VALUES (?, ?)", entries)


def remove(first: int, last: int) -> None:
    """An index without content forgets a row only when it is told the row's words again."""
    db = raw_connection()
    events = db.execute("SELECT id, kind, label, body FROM sessions_app_event WHERE id BETWEEN ? AND ?", (first, last))
    for event, kind, label, body in events:
        if kind in SEARCHABLE and (words := words_of(searchable_text(kind, label, unpack(body)))):
            command = "INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', ?, ?)"
            db.execute(command, (event, b" ".join(words).decode()))


def purge() -> None:
    """Let go of the words that no event holds any longer."""
    raw_connection().executescript(_PURGE)


def words_matching(pattern: str) -> list[str]:
    """`pattern` is letters and digits, with `*` at either end for anything."""
    return [word for (word,) in raw_connection().execute("SELECT word FROM search_word WHERE word GLOB ?", (pattern,))]


def events_with_any(words: Sequence[str], first: int, last: int) -> set[int]:
    query = "SELECT json_group_array(rowid) FROM search_index WHERE search_index MATCH ? AND rowid BETWEEN ? AND ?"
    db, quoted, found = raw_connection(), (f'"{word}"' for word in words), set[int]()
    while some := " OR ".join(islice(quoted, WORDS_AT_ONCE)):
        found.update(orjson.loads(db.execute(query, (some, first, last)).fetchone()[0]))
    return found


def searchable_events(first: int, last: int, among: Sequence[int] | None = None) -> Iterator[Candidate]:
    """In order, fetched only as far as they are read."""
    chosen, values = ("id BETWEEN ? AND ?", [first, last]) if among is None else (_AMONG, [dump(among)])
    query = f'SELECT id, kind, "group", time, label, body FROM sessions_app_event WHERE {chosen} ORDER BY id'
    with closing(raw_connection().execute(query, values)) as rows:
        yield from (Candidate(*row) for row in rows if row[1] in SEARCHABLE)
