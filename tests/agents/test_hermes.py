"""Reading Hermes's database, snapshots and transcripts."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest

from sessions_app.agents.hermes.database import DatabaseLog
from sessions_app.agents.hermes.reader import HermesReader
from sessions_app.models import Event, FileChange, KeptLog, Session, Step, ToolCall, Turn, Usage
from tests.agents.hermes_home import UPGRADE_TO_22, Home, answer, call, result, shell, user
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive

both_schemas = pytest.mark.parametrize("schema", [11, 22])
SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted, so read on:\nThe cart is fixed."
END = "\n\n--- END OF CONTEXT SUMMARY — go on ---"
SWITCH = "[Note: model was just switched from big to small-1.5 via custom.]\n\n"
OPENING = user("Fix the cart"), *shell("c1", "make", "a long log"), answer("Fixed.")
CLOSING = user("Ship it"), *shell("c2", "git push", "pushed"), answer("Shipped.")


@pytest.fixture
def schema():
    return 22


@pytest.fixture
def hermes(app, schema, monkeypatch):
    monkeypatch.delenv("HERMES_HOME", raising=False)
    return Home(app.home / ".hermes", schema)


def counts(app, key="s1"):
    return [app.session(key)["counts"][name] for name in ("turns", "steps", "tool_calls", "compactions")]


def undone_prompts(key="s1"):
    session = Session.objects.get(key=key)
    spans = [(session.row_id(first), session.row_id(last)) for first, last in session.undone]
    return [turn.prompt for span in spans for turn in Turn.objects.filter(pk__range=span)]


def outcomes(app):
    return [(tool["status"], tool["exit_code"], tool["output"]) for tool in app.of("s1", "tools")]


def column(model, *names):
    return list(model.objects.order_by("pk").values_list(*names, flat=len(names) == 1))


# Sessions and totals


@pytest.fixture
def session(app, hermes):
    hermes.session(title="Cart", input_tokens=10, output_tokens=5, cache_read_tokens=100, reasoning_tokens=0)
    hermes.say(user("Fix the cart"), *shell("c1", "echo 购物车", "done"))
    hermes.say(answer("Fixed.", reasoning="Easy.", reasoning_content="Easy."), {"role": "session_meta"})
    app.ingest()
    return app.session()


@both_schemas
def test_a_session_has_its_title_folder_model_and_answer(app, session):
    shown = [session[name] for name in ("source", "title", "cwd", "model", "status", "final_text", "notices")]
    assert shown == ["hermes", "Cart", "/srv/shop", "big", "completed", "Fixed.", []]


@both_schemas
def test_usage_comes_from_the_sessions_totals(app, session):
    assert session["usage"] == {"input": 10, "cache_read": 100, "cache_write": 0, "output": 5, "reasoning": None}


@both_schemas
def test_turns_steps_and_calls_are_counted(app, session):
    assert counts(app) == [1, 2, 1, 0]


@both_schemas
def test_reasoning_in_two_columns_is_shown_once(app, session):
    assert app.texts("s1", "reasoning") == ["Easy."]


@both_schemas
def test_escaped_chinese_arguments_are_searchable(app, session):
    assert app.search("购物") == [("s1", "call")]


@pytest.fixture
def usage_rows(app, hermes):
    hermes.session(input_tokens=30, cwd="/srv/other").say(user("a"), answer("b"), user("c", api_content=SWITCH + "c"))
    hermes.say(call("c1", "terminal", command="make"))
    rows = [("small-1.5", "", 2, 20), ("big", "", 1, 10), ("tiny", "title_generation", 3, 4)]
    for model, task, seen, tokens in rows:
        row = {"session_id": "s1", "model": model, "task": task, "last_seen": seen, "input_tokens": tokens}
        hermes.insert("session_model_usage", row)
    app.ingest()


def test_the_latest_main_usage_row_names_the_sessions_model(app, usage_rows):
    assert (app.session()["model"], app.session()["cwd"], app.prompts()) == ("small-1.5", "/srv/other", ["a", "c"])


def test_usage_rows_replace_the_sessions_totals(app, usage_rows):
    assert column(Usage, "model", "input") == [("big", 10), ("small-1.5", 20), ("tiny", 4)]


def test_totals_belong_to_no_step_or_turn(app, usage_rows):
    assert set(column(Usage, "purpose", "step_id")) == {("total", None)}
    assert column(Turn, "input") == [None, None]


def test_a_model_switch_applies_to_later_steps(app, usage_rows):
    assert column(Step, "model") == ["big", "small-1.5"]


@pytest.mark.parametrize("schema", [11])
def test_an_upgrade_keeps_what_was_used_before_it(app, hermes):
    hermes.session(input_tokens=30).say(*OPENING)
    app.ingest()
    hermes.script(UPGRADE_TO_22 + "UPDATE sessions SET input_tokens = 37")
    hermes.insert("session_model_usage", {"session_id": "s1", "model": "big", "input_tokens": 7})
    app.ingest()
    assert app.session()["usage"]["input"] == 37
    assert b"Fix the cart" not in app.kept_text(dropped=True)


def test_only_the_new_rows_of_a_growing_session_are_read(app, hermes, monkeypatch):
    hermes.session("idle").say(*CLOSING).session()
    app.ingest()
    opened = set()
    fed = []
    real_open = DatabaseLog.open
    real_feed = HermesReader.feed
    monkeypatch.setattr(DatabaseLog, "open", lambda log: opened.add(log.key) or real_open(log))
    monkeypatch.setattr(HermesReader, "feed", lambda reader, record: fed.append(record) or real_feed(reader, record))
    steps = [*OPENING, *CLOSING]
    for number, message in enumerate(steps, 1):
        hermes.script(f"UPDATE sessions SET input_tokens = {number}, title = 'v{number}' WHERE id = 's1'")
        app.ingest()
        assert (app.session()["usage"]["input"], app.session()["title"]) == (number, f"v{number}")
        hermes.say(message)
        app.ingest()
    hermes.compact(OPENING[0], answer(SUMMARY), *CLOSING)
    app.ingest()
    # The header is read four more times while it is the only line, because no other line confirms its date yet.
    assert (opened, len(fed), column(KeptLog, "revision")) == ({"s1"}, len(steps) + 6 + 4, [0, 0])
    grown = app.snapshot()
    app.new_store()
    app.ingest()
    assert app.snapshot() == grown


def test_everything_reindexes_from_the_archive(app, hermes):
    picture = "\0json:" + json.dumps([{"type": "image_url", "image_url": {"url": "data:image/png;base64,aGk="}}])
    hermes.session(title="Cart", input_tokens=9).say(*OPENING, user(picture), answer("Oops", active=0), *CLOSING)
    hermes.end("compression").session("s2", parent_session_id="s1").copy(OPENING[0], answer(SUMMARY), *CLOSING)
    hermes.snapshot(*OPENING, key="s3")
    hermes.transcript(*CLOSING, key="s4")
    assert_reindexes_from_the_archive(app)


# Times and statuses


def test_steps_start_when_the_row_before_them_was_written(app, hermes):
    hermes.session().say(*OPENING)
    app.ingest()
    spent = app.session()["time_ms"]
    assert (spent["active"], spent["model"], spent["tools"]) == (6000, 4000, 2000)


def test_a_session_starts_no_later_than_its_first_prompt(app, hermes):
    hermes.session(started_at=hermes.now + 13).say(*OPENING)
    app.ingest()
    assert column(Session, "started_at") == column(Turn, "started_at")


@pytest.mark.parametrize(("schema", "gap"), [(11, 0.2), (22, 0.002)])
def test_a_turn_that_was_stamped_at_its_end_has_no_durations(app, hermes, gap):
    hermes.session().say(*OPENING, gap=gap)
    app.ingest()
    assert app.session()["time_ms"]["active"] is None
    assert app.of("s1", "tools")[0]["duration_ms"] is None
    assert column(Step, "started_at") == [None, None]


@pytest.mark.parametrize(
    ("schema", "rows", "end", "status", "steps"),
    [
        (22, [answer("Done.")], None, "completed", 1),
        (22, [answer("Done."), user("[IMPORTANT: MCP servers have been reloaded.]")], None, "completed", 1),
        (22, [], None, "running", 0),
        (22, shell("c1", "make"), None, "running", 1),
        (22, shell("c1", "make"), "cli_close", "interrupted", 1),
        (11, shell("c1", "make"), None, "interrupted", 1),
        (22, shell("c1", "make"), "compression", "completed", 1),
        (11, shell("c1", "make", code=130), None, "aborted", 1),
        (22, [*shell("c1", "make", code=130), answer("Operation interrupted.", finish_reason=None)], "", "aborted", 1),
        (22, [answer("Half an ans", finish_reason=None)], None, "aborted", 1),
        (22, [answer("I apologize, but I encountered repeated errors: 500", finish_reason=None)], "", "failed", 0),
    ],
)
def test_the_last_rows_and_the_end_reason_decide_the_turns_status(app, hermes, rows, end, status, steps):
    hermes.now = time.time() - 60
    hermes.session().say(user("Go"), *rows)
    if end:
        hermes.end(end)
    app.ingest()
    assert (app.session()["status"], app.session()["counts"]["steps"]) == (status, steps)


@both_schemas
def test_a_prompt_after_ctrl_c_starts_a_new_turn(app, hermes):
    hermes.session().say(user("Build"), *shell("c1", "make", code=130)).say(user("Stop"), answer("OK"), gap=60)
    app.ingest()
    assert column(Turn, "status") == ["aborted", "completed"]
    assert column(Turn, "ended_at")[0] == column(ToolCall, "ended_at")[0]


# Prompts and tools


def test_text_that_hermes_added_is_not_a_prompt(app, hermes):
    skill = '[IMPORTANT: The user has invoked the "lint" skill.]\n\nRules.'
    typed = [
        "[System note: The session was reset.]\n\nfirst",
        SWITCH + "second",
        f"{skill}\n\nThis came alongside the skill invocation: third\n\n[Runtime note: x]",
        skill,
        "[IMPORTANT: Background process p1 completed. Output:\n[ok]\n\nmore output]",
        "[Your active task list was preserved across context compression]\n- [ ] test",
        "[draft] fourth",
        "[draft] fourth",
    ]
    hermes.session().say(*(row for text in typed for row in (user(text), answer("OK"))))
    hermes.say(user("[System: Continue now.]"), answer("More."))
    app.ingest()
    assert app.prompts() == ["first", "second", "third", "[draft] fourth", "[draft] fourth"]
    assert (app.session()["title"], app.session()["model"], counts(app)[:2]) == ("first", "small-1.5", [8, 9])
    assert app.texts("s1", "command") == ["/lint", "/lint"]


def test_images_and_encrypted_reasoning_are_not_text(app, hermes):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,c2VjcmV0"}}
    hermes.session().say(user("\0json:" + json.dumps([{"type": "text", "text": "What is this?"}, picture])))
    hermes.say(answer("A cat.", codex_reasoning_items=[{"encrypted_content": "c2VjcmV0"}]))
    app.ingest()
    assert (app.prompts(), app.texts("s1", "reasoning"), app.search("c2VjcmV0")) == (["What is this?"], [""], [])
    assert len(Event.objects.get(kind="prompt").detail["images"]) == 1


@pytest.mark.parametrize(
    ("fields", "expected", "approvals"),
    [
        ({"output": "no", "code": 2}, ("nonzero", 2, "no"), []),
        (
            {"approval": "Command required approval (recursive delete) and was approved by the user."},
            ("ok", 0, ""),
            [("allowed", "recursive delete", None)],
        ),
        (
            {"error": "BLOCKED: User denied.", "status": "blocked", "code": -1},
            ("rejected", None, "BLOCKED: User denied."),
            [("denied", "", None)],
        ),
        (
            {"error": "BLOCKED (hardline): never", "status": "blocked", "code": -1},
            ("rejected", None, "BLOCKED (hardline): never"),
            [],
        ),
        ({"output": "Background process started", "pid": 7}, ("ok", None, "Background process started"), []),
    ],
)
def test_a_shell_result_gives_its_status_and_approval(app, hermes, fields, expected, approvals):
    hermes.session().say(user("Go"), *shell("a", "make", **fields))
    app.ingest()
    assert outcomes(app) == [expected]
    assert [(item["outcome"], item["reason"], item["wait_ms"]) for item in app.of("s1", "approvals")] == approvals


def test_results_of_any_shape_give_their_text_and_status(app, hermes):
    """All calls have the same id, so each result must also go to its own call."""
    cases = [
        ({"content": "", "error": "File not found"}, ("error", None, "File not found")),
        ({"success": False}, ("error", None, "success: False")),
        ("<persisted-output>\nThe start of it\n</persisted-output>", ("ok", None, "The start of it")),
        ("{not JSON", ("ok", None, "{not JSON")),
        ({"matches": [{"path": "a.py", "line": 3, "content": "x = 1"}]}, ("ok", None, "a.py:3:x = 1")),
    ]
    hermes.session().say(user("Go"))
    for content, _ in cases:
        hermes.say(call("same", "read_file", path="a"), result("same", content))
    app.ingest()
    assert outcomes(app) == [expected for _, expected in cases]


def test_a_hint_after_a_result_is_context(app, hermes):
    content = '{"content": "1|猫"}\n\n[Subdirectory context: rules]'
    hermes.session().say(user("Go"), call("a", "read_file", path="a"), result("a", content))
    app.ingest()
    assert outcomes(app) == [("ok", None, "1|猫")]
    assert app.texts("s1", "context")[-1] == "[Subdirectory context: rules]"


@pytest.fixture
def edits_and_todos(app, hermes):
    diff = "--- a//srv/shop/a.py\n+++ b//srv/shop/a.py\n@@ -1 +1,2 @@\n-x\n+y\n+z\n--- a/b.py\n+++ /dev/null\n@@\n-q\n"
    todos = [{"content": "Plan", "status": "completed"}, {"content": "Do", "status": "pending"}]
    hermes.session().say(
        user("Go"),
        call("a", "patch", patch="*** Begin Patch\n*** Update File: a.py\n*** Delete File: b.py"),
        result("a", {"success": True, "diff": diff}),
        call("b", "write_file", path="c.py", content="1\n2\n"),
        result("b", {"bytes_written": 4}),
        call("c", "patch", path="d.py", old_string="x", new_string="y"),
        result("c", {"success": False, "error": "No match"}),
        call("d", "todo", merge=True, todos=todos[:1]),
        result("d", {"todos": todos}),
    )
    app.ingest()


def test_changes_come_from_the_result_or_else_the_arguments(app, edits_and_todos):
    changes = column(FileChange, "path", "added", "removed")
    assert changes == [("/srv/shop/a.py", 2, 1), ("b.py", 0, 1), ("c.py", 2, 0), ("d.py", 1, 1)]


def test_a_patch_without_a_match_is_an_error(app, edits_and_todos):
    assert column(ToolCall, "status")[2] == "error"


def test_the_subject_of_an_edit_is_its_files(app, edits_and_todos):
    assert column(ToolCall, "kind", "subject")[:2] == [("edit", "a.py\nb.py"), ("write", "c.py")]


def test_todos_come_from_the_result(app, edits_and_todos):
    assert app.texts("s1", "todos") == ["Plan\nDo"]


def test_rows_with_strange_values_are_read(app, hermes):
    hermes.session(model_config="{", started_at="soon", parent_session_id="gone", input_tokens="many")
    hermes.say(user(b"caf\xc3\xa9 \xff"), answer(None, tool_calls="[1, {}]", timestamp=None), result(None, "\0json:{"))
    hermes.say({"role": "critic"}, answer(7))
    app.ingest()
    assert (app.prompts(), app.notices()) == (["café \ufffd"], [])
    assert Event.objects.get(kind="unknown").label == "critic"


# Compaction and undo


@pytest.mark.parametrize(
    "written",
    [
        [OPENING[0], answer(SUMMARY), *CLOSING],
        [*OPENING[:2], result("c1", "[shortened]"), user(SUMMARY + END), *CLOSING[1:]],
        [answer("[CONTEXT SUMMARY]: The cart is fixed."), *CLOSING],
        [*OPENING, user(f"{SUMMARY}{END}\n\nShip it"), *CLOSING[1:]],
        [
            OPENING[0],
            {**CLOSING[1], "content": f"[PRIOR CONTEXT]\n\n[END OF PRIOR CONTEXT]\n\n{SUMMARY}"},
            *CLOSING[2:],
        ],
    ],
)
@pytest.mark.parametrize("in_place", [True, False])
def test_copies_around_a_summary_are_dropped_and_a_repeat_is_not(app, hermes, written, in_place):
    hermes.session().say(*OPENING, *CLOSING)
    if in_place:
        hermes.compact(*written)
    else:
        hermes.end("compression").session("s2", parent_session_id="s1").copy(*written)
    hermes.say(user("Ship it"), answer("Shipped."))
    app.ingest()
    assert app.prompts(hermes.key) == (["Fix the cart", "Ship it", "Ship it"] if in_place else ["Ship it"])
    assert counts(app, hermes.key) == ([3, 5, 2, 1] if in_place else [1, 1, 0, 1])
    assert app.texts(hermes.key, "compaction") == ["The cart is fixed."]
    assert undone_prompts(hermes.key) == []


def test_a_summary_copied_by_a_second_compaction_counts_once(app, hermes):
    hermes.session().say(*OPENING, *CLOSING).compact(OPENING[0], answer(SUMMARY), *CLOSING)
    hermes.say(user("More"), answer("Done."))
    hermes.compact(OPENING[0], answer(SUMMARY), CLOSING[0], answer(SUMMARY + " Twice."), user("More"), answer("Done."))
    app.ingest()
    assert counts(app) == [3, 5, 2, 2]


def test_timestamps_identify_copies_in_a_conversation_that_repeats_itself(app, hermes):
    again = user("Go on"), answer("OK")
    hermes.session().say(*again * 4).compact(*again, user(SUMMARY), *again * 2).say(*again * 2)
    app.ingest()
    assert app.prompts() == ["Go on"] * 6


def test_a_prompt_that_quotes_the_marker_is_a_prompt(app, hermes):
    hermes.session().say(user(f"What does {SUMMARY} mean?"), answer("A summary."))
    app.ingest()
    assert (len(app.prompts()), counts(app)) == (1, [1, 1, 0, 0])


def test_undone_turns_are_marked_and_still_count(app, hermes):
    hermes.session().say(*OPENING, *CLOSING)
    app.ingest()
    hermes.script("UPDATE messages SET active = 0 WHERE id > 4")
    app.ingest()
    assert undone_prompts() == ["Ship it"]
    hermes.say(user("Wait"), answer("OK"))
    app.ingest()
    assert (undone_prompts(), counts(app)) == (["Ship it"], [3, 5, 2, 0])


def test_undoing_a_copy_takes_back_its_original(app, hermes):
    hermes.session().say(*OPENING, *CLOSING).compact(answer(SUMMARY), *({**row, "active": 0} for row in CLOSING))
    app.ingest()
    assert (undone_prompts(), counts(app)) == (["Ship it"], [2, 4, 2, 1])


# Parents


@both_schemas
@pytest.mark.parametrize("parent", ["ended", "resumed", "absent"])
@pytest.mark.parametrize("reason", ["branched", "compression"])
def test_a_fork_owns_only_what_follows_its_copies(app, hermes, schema, parent, reason):
    hermes.session(input_tokens=100).say(*OPENING, *CLOSING).end(reason if parent == "ended" else "cli_close")
    marked = schema == 22 and reason == "branched"
    hermes.session(
        "s2", parent_session_id="s1", input_tokens=7, model_config={"_branched_from": "s1"} if marked else {}
    )
    if reason == "branched":
        hermes.copy(*({**row, "finish_reason": None} for row in OPENING + CLOSING))
    else:
        hermes.copy(OPENING[0], answer(SUMMARY, finish_reason=None), *CLOSING)
    hermes.say(user("Ship it"), answer("Again."))
    if parent == "absent":
        hermes.script("DELETE FROM sessions WHERE id = 's1'; DELETE FROM messages WHERE session_id = 's1'")
    app.ingest()
    fork = app.session("s2")
    assert (fork["title"], fork["status"], fork["usage"]["input"]) == ("Ship it", "completed", 7)
    assert (app.prompts("s2"), counts(app, "s2")) == (["Ship it"], [1, 1, 0, int(reason == "compression")])
    assert Session.objects.filter(key="s2", parent_key="s1", relation="fork").exists()


def test_an_unused_branch_is_empty(app, hermes):
    hermes.session().say(*OPENING).end("branched").session("s2", parent_session_id="s1").copy(*OPENING)
    app.ingest()
    assert (app.session("s2")["status"], counts(app, "s2")) == ("empty", [0, 0, 0, 0])


@pytest.mark.parametrize("schema", [11])
def test_a_turn_that_was_compacted_midway_is_the_continuations_own(app, hermes):
    hermes.session().say(*OPENING, user("Ship it"), answer("Later.")).end("compression")
    hermes.session("s2", parent_session_id="s1").now += 30
    hermes.copy(OPENING[0], answer(SUMMARY), *CLOSING)
    app.ingest()
    assert (app.prompts("s2"), counts(app, "s2")) == (["Ship it"], [1, 2, 1, 1])


@both_schemas
def test_subagents_link_to_the_call_with_their_goal(app, hermes, schema):
    hermes.session().say(user("Delegate"), call("one", "delegate_task", goal="Audit\nthe cart"))
    hermes.say(result("one", {"results": [{"task_index": 0, "summary": "Sound."}]}))
    hermes.say(call("many", "delegate_task", tasks=[{"goal": "Audit tax"}, {"goal": "Audit\nstock"}]))
    for key, goal in (("cart", "Audit\nthe cart"), ("tax", "Audit tax"), ("stock", "Audit\nstock")):
        hermes.session(key, parent_session_id="s1", source="subagent" if schema == 22 else "cli")
        hermes.copy(user(goal), answer("Sound."))
    app.ingest()
    assert (app.ids(), app.prompts("tax"), app.of("s1", "tools")[0]["output"]) == (["s1"], ["Audit tax"], "Sound.")
    links = dict(Session.objects.filter(parent__key="s1").values_list("key", "spawned_by__key"))
    assert links == {"cart": "one", "tax": "many", "stock": "many"}


def test_a_background_subagents_result_is_a_report(app, hermes):
    hermes.session().say(*OPENING).session("s2", parent_session_id="s1", source="subagent").say(user("Audit tax"))
    hermes.key = "s1"
    hermes.say(user("[ASYNC DELEGATION COMPLETE]\nTask: Audit tax\nSound."), answer("All is well."))
    app.ingest()
    assert (app.prompts(), Event.objects.get(kind="report").label) == (["Fix the cart"], "s2")
    assert column(Turn, "status")[:2] == ["completed", "completed"]


# Files


@pytest.mark.parametrize("schema", [11])
@pytest.mark.parametrize("files_first", [True, False])
def test_a_session_in_the_database_and_in_files_counts_once(app, hermes, files_first):
    hermes.snapshot(*OPENING, model="small")
    hermes.transcript(*OPENING)
    routes = {"_README": "Routing.", "chat": {"session_key": "chat", "session_id": "s1", "total_tokens": 0}}
    app.write(".hermes/sessions/sessions.json", json.dumps(routes))
    if files_first:
        app.ingest()
    hermes.session(input_tokens=9).say(*OPENING)
    app.ingest()
    assert (app.ids(), counts(app)) == (["s1"], [1, 2, 1, 0])
    assert (app.session()["usage"]["input"], app.session()["model"]) == (9, "small")


@pytest.mark.parametrize("schema", [11])
@pytest.mark.parametrize(
    ("stored", "context", "prompts", "undone"),
    [
        ([*CLOSING], [user("Wait"), answer("OK")], ["Ship it", "Wait"], ["Ship it"]),
        ([user("A"), answer("a"), *CLOSING[2:]], [*CLOSING], ["A", "Ship it"], ["A"]),
        ([user("A"), answer("b")], [user("A\n\nB"), answer("b")], ["A", "B"], []),
        ([], [user("In progress")], ["In progress"], []),
        ([*CLOSING], [], ["Ship it"], []),
        ([user("A"), answer("<think>a</think>b")], [user("A"), answer("b")], ["A"], []),
    ],
)
def test_the_snapshot_gives_back_what_the_database_lost(app, hermes, stored, context, prompts, undone):
    hermes.session().say(*OPENING, *stored)
    app.ingest()
    hermes.snapshot(*OPENING, *context)
    app.ingest()
    assert (app.prompts(), undone_prompts()) == (["Fix the cart", *prompts], undone)


@pytest.mark.parametrize("write", [Home.snapshot, Home.transcript])
def test_a_session_that_only_a_file_has_is_read(app, hermes, write):
    hermes.snapshot()
    write(hermes, *OPENING)
    app.ingest()
    session = app.session()
    assert (session["status"], session["cwd"], session["model"]) == ("completed", "/srv/shop", "big")
    assert (counts(app), session["usage"]["input"], session["time_ms"]["active"]) == ([1, 2, 1, 0], None, None)
    assert f"{datetime.fromisoformat(session['updated_at']).astimezone():%d %H}" == "15 06"


def test_a_transcript_grows_like_a_whole_import(app, hermes):
    stopped = user("Build"), *shell("c3", "make", code=130, approval="Approved.")
    path = hermes.transcript(*OPENING, *stopped, user(SWITCH + "Again"), answer(SUMMARY), *CLOSING)
    assert_grows_like_a_whole_import(app, path)


def test_profiles_are_found_and_hermes_home_replaces_the_usual_folder(app, hermes, monkeypatch):
    hermes.session("usual").say(*OPENING)
    Home(hermes.folder / "profiles/work").session("profile").say(*OPENING)
    Home(hermes.folder / "backups/old").session("backup").say(*OPENING)
    Home(app.home / "elsewhere").session("moved").say(*OPENING)
    app.ingest()
    assert sorted(app.ids()) == ["profile", "usual"]
    app.new_store()
    monkeypatch.setenv("HERMES_HOME", str(app.home / "elsewhere"))
    app.ingest()
    assert app.ids() == ["moved"]


def test_renamed_files_are_recognised_and_other_programs_files_are_skipped(app, hermes):
    hermes.session("stored").say(*OPENING)
    paths = hermes.path, hermes.snapshot(*OPENING, key="saved"), hermes.transcript(*OPENING)
    renamed = [
        shutil.copy(path, app.home / name) for path, name in zip(paths, ("a.bak", "b.txt", "c.log"), strict=True)
    ]
    other = app.write("other/chat.jsonl", [user("Hello"), answer("Hi")]).parent
    app.write("other/session_1.json", json.dumps({"session_id": "x", "messages": []}))
    with closing(sqlite3.connect(other / "state.db")) as db:
        db.executescript("CREATE TABLE sessions (id); CREATE TABLE messages (session_id, role)")
    assert app.run("ingest", *renamed, other).code == 0
    assert sorted(app.ids()) == ["c", "saved", "stored"]
