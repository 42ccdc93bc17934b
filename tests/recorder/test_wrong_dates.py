"""One line with a wrong date counts for nothing, and a session that is resumed much later stays right."""

import pytest

from sessions_app.models import Event, Session, Usage
from tests.agents.claude_logs import START, ClaudeLog, iso
from tests.agents.promises import assert_grows_like_a_whole_import

DAY = 24 * 3_600_000
FUTURE, PAST = START + 9000 * DAY, 5 * DAY


def six_lines():
    return ClaudeLog(old=True).exchange("First").prompt("Second").bash("ls").say("Done.")


def with_wrong_date(line, time):
    log = six_lines()
    log.records[line]["timestamp"] = iso(time)
    return log


@pytest.mark.parametrize("time", [FUTURE, PAST])
@pytest.mark.parametrize("line", range(6))
def test_a_wrong_date_reaches_no_time_or_duration(app, line, time):
    app.ingest(with_wrong_date(line, time))
    session = Session.objects.get()
    times = [session.started_at, session.updated_at, *Usage.objects.values_list("time", flat=True)]
    times += Event.objects.values_list("time", flat=True)
    assert all(START < time <= START + 6000 for time in times)
    assert 0 < session.active_ms + session.idle_ms <= 5000


def test_a_session_that_is_resumed_years_later_keeps_its_dates(app):
    app.ingest(six_lines().prompt("Third", after=700 * DAY).say("Done."))
    session = Session.objects.get()
    assert (session.updated_at, session.active_ms) == (START + 700 * DAY + 7000, 5000)


def test_a_last_prompt_a_week_later_is_believed(app):
    app.ingest(six_lines().prompt("Third", after=7 * DAY))
    assert Session.objects.get().updated_at == START + 7 * DAY + 6000


@pytest.mark.parametrize("line", [0, 3])
def test_a_growing_log_is_dated_like_a_whole_one(app, line):
    log = with_wrong_date(line, FUTURE).prompt("Third", after=90 * DAY).say("Done.")
    assert_grows_like_a_whole_import(app, log.save(app.home))
