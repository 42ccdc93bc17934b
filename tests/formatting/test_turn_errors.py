import pytest
from django.utils import translation

from sessions_app.formatting.turn_errors import failure_reason
from sessions_app.queries.notices import notice_text


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("error", "It failed, and the log gives no reason."),
        ("The model stopped with: content_filter", "The provider's content filter stopped the reply."),
        ('API Error: 529 {"type":"error","error":{"message":"Busy"}}', "API Error: 529 Busy"),
        ("Expected {x} here", "Expected {x} here"),
    ],
)
def test_a_code_or_a_json_body_is_put_in_words(stored, shown):
    assert failure_reason(stored) == shown


@pytest.mark.parametrize("stored", ["blocked", "API error", "The model stopped with: odd", "Stop hook: exit 2"])
def test_the_words_that_a_reader_added_are_translated(stored):
    with translation.override("zh-hans"):
        assert not failure_reason(stored).isascii()


def test_a_line_that_a_reader_failed_on_is_reported_without_the_exception():
    assert "KeyError" not in notice_text({"code": "bad_record", "line": 4, "detail": "KeyError: 'id'"})
