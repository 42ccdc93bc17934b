from hypothesis import given
from hypothesis import strategies as st

from sessions_app.queries.compare import alignment
from sessions_app.queries.compare.alignment import align, fold_equal_rows

letters = st.lists(st.sampled_from("abcABC"), max_size=30)


@given(letters, letters)
def test_every_item_appears_once_and_in_order(left, right):
    pairs = align(left, right, (str, str.lower))
    assert ([a for a, _ in pairs if a], [b for _, b in pairs if b]) == (left, right)


def test_a_later_key_pairs_only_what_lies_between_earlier_pairs():
    assert align("aXb", "BXA", (str, str.lower)) == [("a", None), (None, "B"), ("X", "X"), ("b", None), (None, "A")]


def test_lists_that_are_too_long_to_match_at_once_are_still_matched(monkeypatch):
    monkeypatch.setattr(alignment, "MAX_ITEMS_AT_ONCE", 4)
    assert align("abcdefghij", "abcdefghij", (str,)) == [(letter, letter) for letter in "abcdefghij"]


@given(st.lists(st.booleans(), max_size=60))
def test_folding_keeps_every_row_and_hides_only_equal_ones(is_equal):
    ranges = fold_equal_rows(is_equal)
    assert [position for positions in ranges for position in positions] == list(range(len(is_equal)))
    assert all(is_equal[position] for positions in ranges if len(positions) > 1 for position in positions)
