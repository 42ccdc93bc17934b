import pytest

from dshviz.workspace.documents.merge import merge


@pytest.mark.parametrize(
    ("draft", "disk", "merged"),
    [
        ("A b c d", "a b c D e", "A b c D e"),
        ("b c d", "a b c new d", "b c new d"),
        ("A b c d", "A b c D", "A b c D"),
        ("a B c d", "a X c d", None),
        ("a b c d mine", "a b c d theirs", None),
        ("a d", "a b C d", None),
    ],
)
def test_changes_are_combined_only_if_they_are_apart(draft, disk, merged):
    result = merge(*(text.replace(" ", "\n") for text in ("a b c d", draft, disk)))
    assert result == (merged and merged.replace(" ", "\n"))
