"""The search index. FTS5 finds the events that contain a word, and a table of all words finds words by a fragment.

The index only gives candidates, and search checks each one against the event's text. So the old words of a replaced
event may stay in the index, and an append or a reindex does not have to remove them.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing

import orjson

from sessions_app.db.batches import Batch
from sessions_app.db.interface import Candidate
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.json_values import dump
from sessions_app.models import id_range_from, row_id

# FTS5 checks every word of an OR query for every row, so a long list of words is split into several queries.
MAX_WORDS_PER_QUERY = 24
_CREATE_WORD_OCCURRENCES = (
    "CREATE VIRTUAL TABLE IF NOT EXISTS temp.word_occurrences USING fts5vocab(main, search_index, instance)"
)
_COLLECT_WORDS = "CREATE TEMP TABLE removed AS SELECT doc, term FROM temp.word_occurrences WHERE doc BETWEEN ? AND ?"
_DELETE_EVENTS = """
INSERT INTO search_index (search_index, rowid, words)
SELECT 'delete', doc, group_concat(term, ' ') FROM temp.removed GROUP BY doc
"""
# FTS5 stores only the first 32,768 bytes of a word.
_DELETE_UNUSED_WORDS = """
DELETE FROM search_word WHERE CAST(substr(CAST(word AS BLOB), 1, 32768) AS TEXT) IN (SELECT term FROM temp.removed)
AND NOT EXISTS (SELECT 1 FROM search_index WHERE search_index MATCH '"' || word || '"')
"""
# A search runs these for each session. With `IN`, SQLite would first build a table of the values each time.
_CANDIDATE = 'SELECT event.id, kind, "group", time, label, body'
_HAS_KIND = "instr(?, ' ' || kind || ' ')"
_EVENTS_IN_RANGE = f"{_CANDIDATE} FROM sessions_app_event AS event WHERE id BETWEEN ? AND ? AND {_HAS_KIND} ORDER BY id"
_EVENTS_AMONG = f"""
{_CANDIDATE} FROM json_each(?) CROSS JOIN sessions_app_event AS event WHERE event.id = value AND {_HAS_KIND}
"""


def add_batches(batches: Iterable[tuple[int, Batch]]) -> None:
    """Add the words of these (session id, batch) pairs to the index.

    Call it last in a transaction. FTS5 writes a new segment whenever an id decreases or another table changes.
    """
    db = raw_connection()
    in_id_order = sorted(batches, key=lambda pair: pair[0])
    new_words = set[bytes]().union(*(batch.new_words for _, batch in in_id_order))
    db.executemany("INSERT OR IGNORE INTO search_word VALUES (?)", ((word.decode(),) for word in sorted(new_words)))
    entries = (
        (row_id(session_id, number), words)
        for session_id, batch in in_id_order
        for number, words in batch.index_entries
    )
    db.executemany("INSERT INTO search_index (rowid, words) VALUES (?, CAST(? AS TEXT))", entries)


def remove_session(session_id: int) -> None:
    """Remove every entry that a session has ever had in the index, and the words that only it had."""
    # The index stores no text, so deleting a row needs a list of that row's words.
    db = raw_connection()
    db.execute(_CREATE_WORD_OCCURRENCES)
    db.execute(_COLLECT_WORDS, id_range_from(session_id))
    for statement in (_DELETE_EVENTS, _DELETE_UNUSED_WORDS, "DROP TABLE temp.removed"):
        db.execute(statement)


def words_matching(pattern: str) -> list[str]:
    """Return the indexed words that match a pattern of letters and digits. A `*` at either end matches any text."""
    return [word for (word,) in raw_connection().execute("SELECT word FROM search_word WHERE word GLOB ?", (pattern,))]


def events_with_any(words: Sequence[str], first: int, last: int) -> set[int]:
    """Return the ids, from `first` to `last`, of the events that the index lists for any of these words."""
    query = "SELECT json_group_array(rowid) FROM search_index WHERE search_index MATCH ? AND rowid BETWEEN ? AND ?"
    db = raw_connection()
    event_ids: set[int] = set()
    for start in range(0, len(words), MAX_WORDS_PER_QUERY):
        any_word = " OR ".join(f'"{word}"' for word in words[start : start + MAX_WORDS_PER_QUERY])
        (ids_json,) = db.execute(query, (any_word, first, last)).fetchone()
        event_ids.update(orjson.loads(ids_json))
    return event_ids


def events_of_kinds(
    kinds: Collection[str], first: int, last: int, among: Sequence[int] | None = None
) -> Iterator[Candidate]:
    """Yield the events of these kinds with ids from `first` to `last`, or with ids in `among` if it is given.

    They come in order, and a row is fetched only when the caller asks for it.
    """
    query, ids = (_EVENTS_IN_RANGE, (first, last)) if among is None else (_EVENTS_AMONG, (dump(among),))
    with closing(raw_connection().execute(query, (*ids, f" {' '.join(kinds)} "))) as rows:
        yield from map(Candidate._make, rows)
