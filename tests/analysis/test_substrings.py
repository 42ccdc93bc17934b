import pytest

from sessions_app.analysis.masking.substrings import MIN_LONG_TEXT_LENGTH, Substrings

WORDS = ["a.c", "$", "[x]", "\\d", "密码", "😀", "two words", "line\nbreak", "\ud83d"]


@pytest.mark.parametrize("padding", ["", "-" * MIN_LONG_TEXT_LENGTH], ids=["short", "long"])
@pytest.mark.parametrize("text", [*WORDS, "abc x 1 twowords", "A.C", "\udc00 密码 $", " ".join(WORDS[:-1])], ids=ascii)
def test_the_words_are_found_as_plain_text_even_beside_half_an_emoji(text, padding):
    assert Substrings(WORDS).found_in(padding + text) == [word for word in WORDS if word in text]
