from sessions_app.exports.markdown_escaping import quote_message
from sessions_app.formatting.markdown import markdown_html


def test_text_with_many_open_brackets_is_not_parsed():
    assert markdown_html("[*_" * 5000).startswith("<pre>")


def test_many_links_are_still_rendered():
    assert markdown_html("See [the long guide](https://a.test). " * 500).count("<a ") == 500


def test_a_message_with_many_open_brackets_and_a_tag_is_fenced():
    assert quote_message("[*_" * 5000 + "<").startswith("```")
