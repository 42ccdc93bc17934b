"""Search finds exactly the events that a plain scan of every text would find."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.demo.builder import DshLog, bash
from sessions_app.queries import search

CJK = "错误页の한"
PIECES = [*CJK, *"ab1_-.+*:'(%\\[\n   ", "AND", "Login", "cache", "É", "é", "ß", "İ", "Σς", "ｆ", "²", "\u0301", "😀"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


def is_letter(character):
    return character.isalnum() and character not in CJK


def contains(text, term):
    """Apply the documented rules of search, without an index or a regular expression."""
    anywhere = len(term) >= 3 or any(character in CJK for character in term)
    text, term = f" {' '.join(text.casefold().split())} ", term.casefold()
    for at in range(len(text)):
        if text.startswith(term, at):
            edges = (text[at - 1], term[0]), (text[at + len(term)], term[-1])
            if anywhere or not any(is_letter(outer) and is_letter(inner) for outer, inner in edges):
                return True
    return False


@pytest.mark.parametrize("budget", [0, 3], ids=["index alone", "scan first"])
@settings(max_examples=8)
@given(outputs=st.lists(texts, min_size=4, max_size=10), random=st.randoms(use_true_random=True))
def test_search_equals_a_plain_scan(app, monkeypatch, budget, outputs, random):
    monkeypatch.setattr(search, "SCAN_BUDGET", budget)
    monkeypatch.setattr(search, "FEW_CANDIDATES", budget)
    monkeypatch.setattr(search, "NEWEST_SESSIONS", 5)
    monkeypatch.setattr(search, "MAX_SESSION_IDS_IN_QUERY", 3)
    app.new_store()
    shutil.rmtree(app.home / ".dsh", ignore_errors=True)
    app.ingest(*(DshLog(f"s{n}").exchange("go", bash("run", output)) for n, output in enumerate(outputs)))
    for _ in range(20):
        source = random.choice(outputs)
        starts = random.choices(range(len(source)), k=random.randint(1, 2))
        terms = [term for at in starts if (term := " ".join(source[at : at + random.randint(1, 7)].upper().split()))]
        if terms:
            query = " ".join(f'"{term}"' if " " in term else term for term in terms)
            expected = {f"s{n}" for n, output in enumerate(outputs) if all(contains(output, term) for term in terms)}
            assert {key for key, _ in app.search(query, kind="result")} == expected, query


def test_sessions_without_a_hit_of_the_wanted_kind_are_not_read_one_by_one(app, monkeypatch):
    oldest = DshLog("asked", at=1000).exchange("Use pnpm.")
    app.ingest(oldest, *(DshLog(f"s{n}").exchange("go", bash("pnpm install")) for n in range(12)))
    reads = []
    read = search.index.events_of_kinds
    monkeypatch.setattr(search, "SCAN_BUDGET", 0)
    monkeypatch.setattr(search.index, "events_of_kinds", lambda *arguments: reads.append(1) or read(*arguments))
    assert [hit["session_id"] for hit in app.json("/api/search", q="pnpm", sort="relevance", limit=1)["items"]] == [
        "asked"
    ]
    assert 0 < len(reads) < 12
