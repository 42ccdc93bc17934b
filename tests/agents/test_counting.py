"""A model call counts once, even if a log shows it several times."""

import pytest

from sessions_app.demo.builder import DshLog
from tests.agents.claude_logs import ClaudeLog


def totals(app):
    usages = [session["usage"] for session in app.items("/api/sessions")]
    return tuple(sum(usage[name] or 0 for usage in usages) for name in ("input", "output"))


def test_a_reply_that_ends_in_a_later_import_and_is_copied_to_another_file_counts_once(app):
    log = ClaudeLog().prompt("go")
    for output in (2, 5, 90):
        log.say(f"part {output}", id="m", usage={"input_tokens": 10, "output_tokens": output}).save(app.home)
        app.ingest()
    log.fork("s2").prompt("on").save(app.home)
    app.ingest()
    assert (totals(app), app.texts("s1", "reply")) == ((10, 90), ["part 2", "part 5", "part 90"])


@pytest.mark.parametrize("announced", [True, False])
def test_steps_whose_streams_interleave_count_once_each(app, announced):
    log = DshLog(version=0).turn().message("go")
    places = [{"turn": 1, "step": 1}, {"turn": 1, "step": 2}]
    for place in places:
        if announced:
            log.event("step/start", place)
        log.event("assistant/chunk", {**place, "chunk": {"type": "usage", "usage": {"inputTokens": 9}}})
    for place in places:
        usage = {"inputTokens": 10, "outputTokens": 50, "reasoningTokens": 20}
        data = {**place, "message": {"content": [{"type": "text", "text": "ok"}]}, "usage": usage}
        log.event("assistant/message", data, sourceEventSeqs=[[2, 4]])
    app.ingest(log.end())
    assert (totals(app), app.notices()) == ((20, 100), [])
