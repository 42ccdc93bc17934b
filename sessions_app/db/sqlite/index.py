"""The search index: FTS5 says which events hold a word, and a table of all words finds those that hold a fragment.

It only proposes candidates, and search confirms each against the event's text. So an event that is replaced may stay
filed under its old words too, which spares appends and reindexing the work of taking them out.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import orjson

from sessions_app.db.batches import Batch
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.json_values import dump
from sessions_app.lib.words import SEARCHABLE
from sessions_app.models import ids_from, row_id

# FTS5 looks at every alternative for every row, so long lists of them go in several queries.
WORDS_AT_ONCE = 24
_AMONG = "id IN (SELECT value FROM json_each(?))"
_WORDS_FILED = "CREATE VIRTUAL TABLE IF NOT EXISTS temp.filed_words USING fts5vocab(main, search_index, instance)"
_DELETE = """
INSERT INTO search_index (search_index, rowid, words)
SELECT 'delete', doc, group_concat(term, ' ') FROM temp.filed_words WHERE doc BETWEEN ? AND ? GROUP BY doc
"""
# The index holds on to deleted words until its segments are merged. It cuts words at 32,768 bytes.
_COMPACT = """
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
    db.executemany("INSERT INTO search_index (rowid, words) VALUES (?, CAST(? AS TEXT))", entries)


def purge(session_id: int) -> None:
    """Take out all that was ever filed under a session. An index without content must be told each row's words."""
    raw_connection().execute(_WORDS_FILED)
    raw_connection().execute(_DELETE, ids_from(session_id))


def compact() -> None:
    """Let go of the words that no event is filed under."""
    raw_connection().executescript(_COMPACT)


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
