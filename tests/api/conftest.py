import pytest

from sessions_app.demo.builder import DshLog
from tests.api.library import DAY, START, busy_log


@pytest.fixture
def library(app):
    """The app with five sessions: s1 and its subagent helper, blog and its fork, and the failed one, broken."""
    log, child = busy_log()
    blog = DshLog("blog", cwd="/home/dev/blog", at=START + DAY).exchange("Add a feed")
    failed = DshLog("broken", at=START + 2 * DAY).turn("Deploy").end("error", error={"message": "No balance"})
    app.ingest(log, child, blog, failed, blog.wait(1000).fork("fork").exchange("Try Atom"))
    return app
