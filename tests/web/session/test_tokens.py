import re

from sessions_app.demo.builder import DshLog
from tests.support.session_pages import fragment


def test_each_turn_has_the_cost_of_its_own_steps(app):
    log = DshLog()
    for step_count in (1, 3, 2):
        log.turn("go")
        for _ in range(step_count):
            log.step(say="Done.", usage={"inputTokens": 1000, "outputTokens": 0})
        log.end()
    app.ingest(log)
    app.client.post("/settings/prices/", {"model": log.model, "input": 1000, "output": 1000})
    turn_table = fragment(app, "/s/s1/tokens/").partition("By turn")[2]
    assert re.findall(r"~\$([\d.]+)", turn_table) == ["1.00", "3.00", "2.00"]
