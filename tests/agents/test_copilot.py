"""Copilot CLI's sessions, turns and tokens."""

import pytest

from sessions_app.models import Session, Step
from tests.agents.copilot_logs import CHILD, FORK, KEY, USAGE, Events, bash, everything
from tests.agents.promises import (
    assert_grows_like_a_whole_import,
    assert_reindexes_from_the_archive,
    imported,
    pull_into_new_store,
    tokens,
    turn_statuses,
    undone_prompts,
)


def test_a_turn_lasts_from_a_prompt_to_the_step_without_calls(app):
    session = imported(app, Events().exchange("one", bash("ls")).exchange("two"))
    assert (session["counts"]["steps"], turn_statuses()) == (3, ["completed", "completed"])


def test_the_branch_and_the_resume_command_come_from_the_header(app):
    session = imported(app, Events().exchange("go"))
    assert (session["branch"], session["resume_command"]) == ("main", f"cd /srv/shop && copilot --resume={KEY}")


@pytest.mark.parametrize("variable", ["COPILOT_HOME", "XDG_STATE_HOME"])
def test_a_log_is_found_where_the_settings_put_it(app, monkeypatch, variable):
    monkeypatch.setenv(variable, "~/state/.copilot" if variable == "COPILOT_HOME" else "~/state")
    Events().exchange("go").save(app, "state/.copilot")
    app.ingest()
    assert app.ids() == [KEY]


def test_input_leaves_out_the_cache_and_the_totals_are_not_added(app):
    assert tokens(imported(app, Events().exchange("go").exit(1))) == [10, 60, 30, 10]


def test_the_first_token_is_timed_from_the_end_of_the_call(app):
    imported(app, Events().exchange("go"))
    step = Step.objects.get()
    assert step.first_token_at - step.started_at == 300


def test_a_compaction_adds_its_tokens_once_and_no_step(app):
    log = Events().exchange("go").add("model.message", message={"content": "So far.", "outputTokens": 10})
    session = imported(
        app, log.add("session.compaction_complete", summaryContent="So far.", compactionTokensUsed=USAGE)
    )
    assert (tokens(session), session["counts"]["steps"], app.texts(KEY, "unknown")) == ([20, 120, 60, 20], 1, [])


@pytest.mark.parametrize(("totals", "calls"), [((2, 3), 3), ((2, 1), 3)], ids=["running totals", "totals of each run"])
def test_without_usage_records_input_comes_from_the_totals(app, totals, calls):
    log = Events(has_usage_records=False).exchange("one", bash("ls")).exit(totals[0])
    session = imported(app, log.add("session.resume").exchange("two").exit(totals[1]))
    assert tokens(session) == [count * calls for count in (10, 60, 30, 10)]


def test_a_step_without_input_tokens_shows_no_size_of_its_context(app):
    imported(app, Events(has_usage_records=False).exchange("go"))
    assert "Context in use" not in app.page(f"/s/{KEY}/story/")


def test_a_session_with_a_subagent_has_the_size_of_its_file(app):
    path = Events().user("go").delegate().save(app)
    app.ingest()
    assert app.session(KEY)["file_size"] == path.stat().st_size


def test_injected_messages_are_context_and_steering_joins_the_turn(app):
    log = Events().user("go").step(bash("ls")).user("Use the skill", source="skill-plan")
    imported(
        app, log.user("Go on", isAutopilotContinuation=True).user("in Chinese", delivery="steering").step(say="好。")
    )
    assert (app.prompts(KEY), turn_statuses()) == (["go", "in Chinese"], ["completed"])
    assert app.texts(KEY, "context") == ["Use the skill", "Go on"]


@pytest.mark.parametrize(
    ("ending", "status"), [("abort", "aborted"), ("session.error", "failed"), ("session.resume", "interrupted")]
)
def test_a_request_without_an_answer_is_no_step(app, ending, status):
    log = Events().user("go").add("assistant.turn_start").add("assistant.turn_end").add(ending, message="400")
    assert (imported(app, log)["counts"]["steps"], turn_statuses()) == (0, [status])


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        ("name: 'It''s: done'\nuser_named: true", "It's: done"),
        ('name: "\\u4fee\\u590d"\r\nuser_named: true', "修复"),
        ("name: |-\n  # fix the\n\n  cart\nuser_named: false", "fix the cart"),
        ("summary: Cart repair", "Cart repair"),
    ],
)
def test_a_new_name_beside_the_log_becomes_the_title(app, fields, title):
    path = Events().exchange("fix the cart").save(app)
    app.ingest()
    app.write(path.with_name("workspace.yaml"), f"id: {KEY}\n{fields}\ncwd: /srv/shop\n")
    app.ingest()
    assert app.session(KEY)["title"] == title


def test_a_log_with_a_damaged_first_line_keeps_its_id(app):
    path = Events().exchange("go").save(app)
    path.write_bytes(path.read_bytes()[5:])
    app.ingest()
    assert app.prompts(KEY) == ["go"]


def test_a_subagent_is_a_session_with_its_own_figures(app):
    parent = imported(app, Events().user("go").delegate().step(say="Done."))
    child = Session.objects.get(key=CHILD)
    assert (child.parent.key, child.spawned_by.name, child.role, child.cwd) == (KEY, "task", "explore", "/srv/shop")
    assert (app.prompts(CHILD), child.title, child.status, child.output) == (["look"], "Look around", "completed", 20)
    assert (app.prompts(KEY), parent["counts"]["tool_calls"], parent["usage"]["output"]) == (["go"], 1, 20)


def test_a_subagent_of_a_subagent_has_that_as_its_parent_and_a_short_id_is_made_unique(app):
    log = Events().user("go")
    imported(app, log.delegate(inside=lambda: log.delegate("call_1")))
    assert app.session(f"{KEY}-call_1")["parent_id"] == CHILD


def test_old_releases_mark_a_subagent_by_its_call_and_mark_no_steps(app):
    log = Events(has_usage_records=False).user("go").delegate().step(say="Done.")
    key = next(line["data"]["toolCallId"] for line in log.lines if line["type"] == "subagent.started")
    log.lines = [line for line in log.lines if "agentId" not in line or ".turn_" not in line["type"]]
    for line in log.lines:
        if line.pop("agentId", None) and not line["type"].startswith("subagent."):
            line["data"]["parentToolCallId"] = key
    assert imported(app, log)["counts"]["steps"] == 2
    assert Session.objects.values_list("steps", "output", "status").get(parent__key=KEY) == (2, 20, "completed")


def test_a_log_with_a_subagent_grows_like_a_whole_import(app):
    assert_grows_like_a_whole_import(app, Events().user("go").delegate().step(say="Done.").save(app))


@pytest.mark.parametrize("names_parent", [True, False])
def test_a_fork_counts_only_its_own_lines_and_has_no_copy_of_the_subagent(app, names_parent):
    parent = Events().user("one").delegate().step(say="Done.")
    parent.save(app)
    fork = imported(app, parent.fork(names_parent=names_parent).exchange("two").exit(5))
    assert (fork["parent_id"], tokens(fork), app.prompts(FORK)) == (KEY, [10, 60, 30, 10], ["two"])
    assert (len(app.ids(children="true")), app.session(CHILD)["parent_id"]) == (3, KEY)


def test_a_fork_names_a_parent_that_is_not_stored(app):
    imported(app, Events().exchange("one").fork().exchange("two"))
    assert Session.objects.values_list("parent_key", "turns").get() == (KEY, 1)


def test_the_totals_of_an_old_fork_do_not_count_its_copies(app):
    fork = Events(has_usage_records=False).exchange("one").fork().exchange("two").exit(2)
    assert tokens(imported(app, fork.add("session.resume").exchange("three").exit(3))) == [10, 60, 30, 20]


def test_a_rewind_shows_before_the_next_prompt(app):
    log = Events().exchange("one").exchange("two")
    imported(app, log)
    imported(app, log.rewind())
    assert (undone_prompts(KEY), app.notices(KEY)) == ([("one", False), ("two", True)], [])


def test_a_rewind_of_a_turn_that_was_never_imported_undoes_nothing(app):
    imported(app, Events().exchange("one").exchange("two").rewind().exchange("three"))
    assert undone_prompts(KEY) == [("one", False), ("three", False)]


@pytest.fixture
def rewound(app):
    """Import a log that is rewound twice, and outgrows its old size before each import. Give its prompts."""
    log = Events().exchange("one").exchange("two")
    imported(app, log)
    imported(app, log.rewind().exchange("two", bash("ls")))
    imported(app, log.rewind().exchange("three", bash("ls"), bash("pwd")))
    imported(app, log.exchange("four"))
    return [("one", False), ("two", True), ("two", True), ("three", False), ("four", False)]


def test_rewound_turns_stay_as_undone_in_the_same_session(app, rewound):
    assert (undone_prompts(KEY), app.ids(children="true"), app.notices(KEY)) == (rewound, [KEY], [])
    assert app.session(KEY)["usage"]["output"] == 70


def test_rewound_turns_survive_a_reindex_and_a_pull(app, rewound):
    assert_reindexes_from_the_archive(app)
    pull_into_new_store(app)
    assert (undone_prompts(KEY), app.notices(KEY)) == (rewound, [])


def test_a_log_that_is_only_cut_back_has_a_notice_and_nothing_undone(app):
    log = everything()
    imported(app, log)
    del log.lines[-5:]
    imported(app, log)
    assert (app.notices(KEY), Session.objects.get().undone) == (["dropped"], [])
