import pytest

from sessions_app.analysis.masking.substrings import CHARACTERS_BEFORE_SWITCH, Substrings

WORDS = ["a.c", "$", "[x]", "\\d", "密码", "😀", "two words", "line\nbreak", "long" * 9000, "\ud83d"]
TEXTS = [*WORDS, "abc x 1 twowords", "A.C", "\udc00 密码 $", " ".join(WORDS[:-1])]


@pytest.mark.parametrize("padding", ["", "-" * CHARACTERS_BEFORE_SWITCH], ids=["short", "long"])
@pytest.mark.parametrize(
    "text",
    TEXTS,
    ids=lambda text: ascii(text[:20]),
)
def test_the_words_are_found_as_plain_text_even_beside_half_an_emoji(text, padding):
    assert Substrings(WORDS).found_in(padding + text) == [word for word in WORDS if word in text]


def test_a_word_that_is_added_after_a_search_is_found():
    words, text = Substrings(["heron"]), "heron wren " * CHARACTERS_BEFORE_SWITCH
    assert words.found_in(text) == ["heron"]
    words.add("wren")
    assert words.found_in(text) == ["heron", "wren"]
