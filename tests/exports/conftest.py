import pytest

from sessions_app.demo.builder import Call, DshLog, bash
from tests.support.exports import cart_log


@pytest.fixture
def cart_session(app):
    app.ingest(cart_log())


@pytest.fixture
def long_output(app):
    """Import 20 turns, of which only the eleventh has a failed call. Return the output that each call has."""
    log = DshLog()
    output = "\n".join(f"line {number} of the output" for number in range(2000))
    for turn in range(20):
        exit_code = 1 if turn == 10 else 0
        log.turn(f"ask {turn}").step(bash(f"job {turn}", output, exit_code), think=f"thought {turn}").end()
    app.ingest(log)
    return output


@pytest.fixture
def picture_session(app):
    picture = {"type": "image", "attachment": {"attachmentId": "sha256:" + "0" * 64}}
    app.ingest(DshLog().turn().begin_step().message([{"type": "text", "text": "See"}, picture]).step(say="Seen").end())


@pytest.fixture
def markup_session(app):
    """Import a session whose texts are HTML and Markdown."""
    markup = '<img src="/probe" onerror="x()"><script>x()</script>'
    call = Call(markup, {markup: markup}, f"```\n{markup}")
    log = DshLog().title(markup).exchange(markup, call, answer="```\n# x")
    app.ingest(log.exchange("![a](https://x.test/a.png)", answer="Use `<div>` **here**.\n\n## Turn 9"))
