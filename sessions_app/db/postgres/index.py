"""The search index. Each event has an array of its words under GIN, and pg_trgm finds words by a fragment.

The arrays hold hashes, because they are smaller than words and a word of any length fits the index. The index only
gives candidates, so two words with the same hash do no harm. An array also holds its session's id, so that a
search in one session skips the others inside the index.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import orjson

from sessions_app.db.batches import Batch
from sessions_app.db.interface import Candidate
from sessions_app.db.postgres.statements import execute, id_array
from sessions_app.models import EVENT_BITS, id_range_from, row_id, session_id_of

# GIN checks every word of a query for every row that it finds, so a long list of words is split.
MAX_WORDS_PER_QUERY = 64
# A search often stops after a few events, so it reads few at first and then more each time.
FIRST_READ = 16
MAX_READ = 512


def _hashes(words: str) -> str:
    """Return SQL that selects the hashes of the words in a text."""
    return f"SELECT hashtextextended(word, 0) FROM unnest(string_to_array({words}, ' ')) AS word"


# A replaced event keeps its old words, so that `remove_session` finds every word that the session has added.
_ADD_ENTRIES = f"""
INSERT INTO search_index AS stored (id, words)
SELECT id, ARRAY({_hashes("line")} UNION ALL SELECT id >> {EVENT_BITS} ORDER BY 1)
FROM unnest(?::bigint[], string_to_array(convert_from(?, 'UTF8'), E'\\n')) AS entry (id, line)
ON CONFLICT (id) DO UPDATE SET words = ARRAY(SELECT unnest(stored.words) UNION SELECT unnest(excluded.words) ORDER BY 1)
WHERE stored.words != excluded.words
"""
# Everyone adds words in the same order, so that no two imports wait for each other.
_ADD_WORDS = """
INSERT INTO search_word (hash, word)
SELECT hashtextextended(word, 0), word FROM unnest(string_to_array(convert_from(?, 'UTF8'), ' ')) AS word ORDER BY 1
ON CONFLICT DO NOTHING
"""
_REMOVE_ENTRIES = """
WITH removed AS (DELETE FROM search_index WHERE id BETWEEN ? AND ? RETURNING words)
SELECT DISTINCT unnest(words) FROM removed
"""
_REMOVE_WORDS = """
DELETE FROM search_word WHERE hash = ANY(?::bigint[])
AND (SELECT id FROM search_index WHERE words @> ARRAY[hash] LIMIT 1) IS NULL
"""
# Without the added 0, the planner may read a range of ids and compare every array, which is far slower.
_EVENTS_WITH_ANY = f"""
SELECT json_agg(id)::text FROM search_index WHERE words && ARRAY({_hashes("?")}) AND id + 0 BETWEEN ? AND ?
"""
_EVENTS = "SELECT id, kind, \"group\", time, label, body FROM sessions_app_event WHERE kind || '' = ANY(?::text[])"


def add_batches(batches: Iterable[tuple[int, Batch]]) -> None:
    entries: dict[int, list[bytes]] = defaultdict(list)
    new_words: set[bytes] = set()
    for session_id, batch in batches:
        new_words.update(batch.new_words)
        for number, words in batch.index_entries:
            entries[row_id(session_id, number)].append(words)
    if entries:
        execute(_ADD_ENTRIES, [id_array(entries), b"\n".join(map(b" ".join, entries.values()))])
    # This comes last, because another import that adds one of these words waits for our commit.
    if new_words:
        execute(_ADD_WORDS, [b" ".join(new_words)])


def remove_session(session_id: int) -> None:
    hashes = id_array(word_hash for (word_hash,) in execute(_REMOVE_ENTRIES, id_range_from(session_id)))
    # Each look-up would otherwise read the whole list of entries that GIN has not sorted in yet.
    execute("SELECT gin_clean_pending_list('search_index_words')")
    execute(_REMOVE_WORDS, [hashes])


def words_matching(pattern: str) -> list[str]:
    return [word for (word,) in execute("SELECT word FROM search_word WHERE word LIKE ?", [pattern.replace("*", "%")])]


def events_with_any(words: Sequence[str], first: int, last: int) -> set[int]:
    query, limits = _EVENTS_WITH_ANY, [first, last]
    if session_id_of(first) == session_id_of(last):
        query, limits = f"{query} AND words @> ARRAY[?::bigint]", [*limits, session_id_of(first)]
    event_ids: set[int] = set()
    for start in range(0, len(words), MAX_WORDS_PER_QUERY):
        ((ids_json,),) = execute(query, [" ".join(words[start : start + MAX_WORDS_PER_QUERY]), *limits])
        event_ids.update(orjson.loads(ids_json or "[]"))
    return event_ids


def events_of_kinds(
    kinds: Collection[str], first: int, last: int, among: Sequence[int] | None = None
) -> Iterator[Candidate]:
    kind_array = "{" + ",".join(kinds) + "}"
    done = 0
    for size in _growing_sizes():
        if among is None:
            rows = execute(f"{_EVENTS} AND id BETWEEN ? AND ? ORDER BY id LIMIT ?", [kind_array, first, last, size])
            has_more = len(rows) == size
        else:
            ids = id_array(among[done : done + size])
            rows = execute(f"{_EVENTS} AND id = ANY(?::bigint[]) ORDER BY id", [kind_array, ids])
            done += size
            has_more = done < len(among)
        yield from map(Candidate._make, rows)
        if not has_more:
            return
        if rows:
            first = rows[-1][0] + 1


def _growing_sizes() -> Iterator[int]:
    size = FIRST_READ
    while True:
        yield size
        size = min(size * 4, MAX_READ)
