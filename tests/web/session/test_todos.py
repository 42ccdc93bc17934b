import re

from sessions_app.demo.builder import DshLog, plan
from tests.support.session_pages import fragment


def test_a_task_that_a_new_list_leaves_out_is_cancelled_only_if_it_was_not_done(app):
    first = plan(("Round the total", "completed"), ("Add tax", "pending"))
    app.ingest(DshLog().exchange("Plan", first, plan(("Release", "in_progress"))))
    page = fragment(app, "/s/s1/todos/")
    marks = re.findall(r'<th scope="row".*?class="todo (\w+)"', page, re.DOTALL)
    assert marks == ["completed", "cancelled", "in_progress"]
