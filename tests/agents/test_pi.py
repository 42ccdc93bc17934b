"""Reading Pi's sessions."""

import base64
import json
import time

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.models import Session, SideFile, TodoSnapshot
from sessions_app.queries.raw import side_file
from tests.agents.pi_logs import (
    NO_USAGE,
    START,
    USAGE,
    PiLog,
    active_messages,
    call,
    counts,
    everything,
    iso,
    labelled,
    load,
    save,
    sources,
    statuses,
    text,
    turn_endings,
)
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive

PARENT = "2026-02-02T02-40-00-000Z_s1.jsonl"


@pytest.fixture
def session(app):
    log = PiLog().add("model_change", modelId="auto").add("thinking_level_change", thinkingLevel="high")
    log.add("session_info", name="Old").user([text("Fix the cart")])
    log.model({"type": "thinking", "thinking": "Look first."}, call("read", path="cart.py")).result("x = 1")
    log.model("Fixed.").add("session_info", name="Cart").add("model_change", modelId="unused")
    return load(app, log)


def test_a_session_has_its_last_title_and_the_model_that_answered(app, session):
    shown = [session[name] for name in ("source", "title", "cwd", "model", "status", "final_text", "notices")]
    assert shown == ["pi", "Cart", "/shop", "large", "completed", "Fixed.", []]


def test_usage_is_the_sum_of_the_model_calls(app, session):
    assert session["usage"] == {"input": 20, "cache_read": 200, "cache_write": 10, "output": 100, "reasoning": None}


def test_turns_steps_and_calls_are_counted(app, session):
    assert counts(app, "turns", "steps", "tool_calls") == [1, 2, 1]


def test_time_is_split_between_the_model_and_tools(app, session):
    assert [session["time_ms"][part] for part in ("active", "model", "tools")] == [3000, 1800, 1000]


def test_changes_of_model_and_thinking_level_are_settings(app, session):
    assert labelled(app, "setting") == [("model", "auto"), ("thinking level", "high"), ("model", "unused")]


def test_thinking_blocks_are_reasoning(app, session):
    assert app.texts("s1", "reasoning") == ["Look first."]


def test_usage_outside_assistant_messages_is_counted(app):
    usage = {**USAGE, "reasoning": 7}
    log = PiLog().user("go").tool(call("subagent", task="look"), usage=usage).model("Done.")
    log.add("compaction", summary="So far", usage=usage).add("branch_summary", summary="Tried", usage=usage)
    session = load(app, log.add("usage", kind="cache_warm", model="small", usage=usage))
    assert (session["usage"]["output"], session["usage"]["reasoning"], session["model"]) == (300, 28, "large")
    assert counts(app, "steps", "compactions") == [2, 1]


@pytest.fixture
def mixed_messages(app):
    log = PiLog().message("system", content="", sections={"rules": "Be terse", "gone": None})
    log.add("custom_message", customType="style", content="Use tabs").add("custom", customType="state", data={})
    log.message("hookMessage", customType="hook", content=[text("Hooked")])
    log.message("bashExecution", command="ls nope", output="missing\n", exitCode=2)
    log.exchange('<skill name="lint" location="/s/SKILL.md">\nRun it all\n</skill>\n\nsrc')
    log.exchange('<file name="/shop/a.txt">\nalpha\n</file>\nsum up').exchange("again").exchange("again")
    load(app, log)


def test_only_what_was_typed_is_a_prompt(app, mixed_messages):
    assert app.prompts() == ["/skill:lint src", "@/shop/a.txt sum up", "again", "again"]


def test_the_users_shell_command_is_not_a_tool_call(app, mixed_messages):
    assert labelled(app, "command") == [("", "!ls nope"), ("output", "missing\n[exit code 2]")]
    assert counts(app, "tool_calls") == [0]


def test_added_texts_are_labelled_context(app, mixed_messages):
    assert dict(labelled(app, "context")) == {
        "system-prompt": "Be terse",
        "style": "Use tabs",
        "hook": "Hooked",
        "skill": "Run it all",
        "file": "alpha",
    }


def test_the_system_prompt_is_not_searched(app, mixed_messages):
    assert app.search("terse") == []


def test_images_and_redacted_thoughts_are_not_text(app):
    encoded = base64.b64encode(b"a picture").decode()
    log = PiLog().user([text("See"), {"type": "image", "data": encoded, "mimeType": "image/png"}])
    load(app, log.model({"type": "thinking", "thinking": "", "redacted": True, "thinkingSignature": encoded}, "Seen."))
    session = Session.objects.get()
    assert encoded not in json.dumps(app.of("s1", "events"))
    assert app.texts("s1", "reasoning") == [""]
    assert side_file(session, SideFile.objects.get().name) == b"a picture"


@pytest.mark.parametrize(
    ("add_entries", "status", "steps"),
    [
        (lambda log: log, "running", 0),
        (lambda log: log.model(call("bash", command="make")), "running", 1),
        (lambda log: log.model("Half", stopReason="length"), "completed", 1),
        (lambda log: log.model("Half", stopReason="aborted", usage=NO_USAGE), "aborted", 1),
        (lambda log: log.tool(call("bash")).model(stopReason="aborted", usage=NO_USAGE), "aborted", 1),
        (lambda log: log.fail("503").add("model_change", modelId="other"), "failed", 0),
        (lambda log: log.fail("503", "Half"), "failed", 1),
        (lambda log: log.fail("too long").add("compaction", summary="S"), "failed", 0),
        (lambda log: log.fail("too long").add("compaction", summary="S").model("Done."), "completed", 1),
        (lambda log: log.model("Done.").add("compaction", summary="S"), "completed", 1),
        (lambda log: log.model(call("bash")).message("bashExecution", command="ls"), "interrupted", 1),
    ],
)
def test_the_last_entries_decide_the_turns_status(app, add_entries, status, steps):
    session = load(app, add_entries(PiLog(now=int(time.time() * 1000)).user("go")))
    assert (session["status"], counts(app, "turns", "steps")) == (status, [1, steps])


def test_a_call_that_reported_nothing_has_no_figures(app):
    session = load(app, PiLog().user("go").model("Half", stopReason="aborted", usage=NO_USAGE))
    assert (session["final_text"], session["usage"]["output"]) == ("Half", None)


def test_a_failed_attempt_is_a_retry_only_if_another_follows(app):
    log = PiLog().user("go").fail("503 busy", usage=USAGE).add("context_edit", replacement=None)
    session = load(app, log.wait(8000).model("Done.").user("more").fail("401 key").wait(60_000).exchange("last"))
    assert (app.texts("s1", "retry"), app.texts("s1", "error")) == (["503 busy"], ["401 key"])
    assert (turn_endings(app), counts(app, "steps")) == (["completed", "failed", "completed"], [2])
    assert (session["usage"]["output"], session["time_ms"]["retry"], session["time_ms"]["idle"]) == (150, 9100, 62_000)


def test_steering_joins_the_turn_and_a_prompt_after_a_kill_does_not(app):
    log = PiLog().user("go").tool(call("bash", command="make"))
    log.user("also lint", timestamp=log.now - 500).model(call("bash", "c2", command="lint"))
    session = load(app, log.wait(3_600_000).add("model_change", modelId="large").exchange("hello?"))
    assert (app.prompts(), turn_endings(app)) == (["go", "also lint", "hello?"], ["interrupted", "completed"])
    assert (statuses(app), session["time_ms"]["active"]) == ([("ok", 0), ("no_result", None)], 5000)


def test_a_turn_that_an_extension_starts_begins_with_its_model_call(app):
    session = load(app, PiLog().add("custom_message", customType="timer", content="Wake up").model("Awake."))
    assert (session["time_ms"]["model"], session["status"], app.prompts()) == (900, "completed", [])


@pytest.mark.parametrize(
    ("tool", "output", "is_error", "expected"),
    [
        ("bash", "no\n\nCommand exited with code 2", True, ("nonzero", 2)),
        ("bash", "Command exited with code 1", False, ("ok", 0)),
        ("bash", "half\n\nCommand aborted", True, ("error", None)),
        ("read", "ENOENT", True, ("error", None)),
        ("write", "Tool execution was blocked", True, ("rejected", None)),
    ],
)
def test_the_error_flag_and_the_output_give_a_calls_status(app, tool, output, is_error, expected):
    load(app, PiLog().user("go").tool(call(tool), output, isError=is_error))
    assert statuses(app) == [expected]


def test_parallel_calls_pair_by_id_and_keep_their_own_durations(app):
    log = PiLog().user("go").model(call("bash", "a", command="slow"), call("grep", "b", pattern="x"))
    load(app, log.result("found", "b", durationMs=4).result("slept", "a"))
    calls = [(made["kind"], made["output"], made["duration_ms"]) for made in app.of("s1", "tools")]
    assert calls == [("shell", "slept", 2000), ("search", "found", 4)]


@pytest.mark.parametrize(
    ("arguments", "details", "diff"),
    [
        ({"oldText": "a", "newText": "b"}, None, "@@\n-a\n+b"),
        ({"edits": [{"oldText": "a", "newText": "b"}, {"oldText": "c"}]}, None, "@@\n-a\n+b\n@@\n-c"),
        ({}, {"diff": "    ...\n  9 \n-10 1 a\n+10 1 b\n    ...\n+40 c\n    ..."}, "@@\n \n-1 a\n+1 b\n@@\n+c"),
        ({}, {"diff": "-1 a", "patch": "--- a.py\n+++ a.py\n@@ -1 +1 @@\n-a\n+b\n"}, "@@ -1 +1 @@\n-a\n+b"),
    ],
)
def test_edits_become_diffs(app, arguments, details, diff):
    log = PiLog().user("go").tool(call("edit", path="a.py", **arguments), details=details)
    load(app, log.tool(call("write", path="b.py", content="x\n")))
    assert labelled(app, "change") == [("a.py", diff), ("b.py", "@@\n+x")]


def test_todos_come_from_the_results(app):
    todos = [{"id": 1, "text": "Test", "done": True}, {"id": 2, "text": "Ship", "done": False}]
    load(app, PiLog().user("go").tool(call("todo", action="toggle", id=1), details={"todos": todos}))
    assert TodoSnapshot.objects.get().items == [
        {"content": "Test", "status": "completed"},
        {"content": "Ship", "status": "pending"},
    ]


def test_the_active_branch_is_the_path_to_the_last_entry(app):
    log = PiLog().exchange("root", "R").add("custom", customType="state")
    split = log.tip
    first = log.exchange("first", "F").tip
    load(app, log.back_to(split).add("branch_summary", summary="Tried").exchange("second", "S"))
    assert active_messages(app) == ["root", "R", "second", "S"]
    load(app, log.back_to(first).add("custom").exchange("first again", "G"))
    assert active_messages(app) == ["root", "R", "first", "F", "first again", "G"]
    load(app, log.back_to("lost").exchange("after damage", "D"))
    assert active_messages(app)[:2] == ["root", "R"]
    session = load(app, log.back_to(None).exchange("new root", "N"))
    assert active_messages(app) == ["new root", "N"]
    assert (len(app.prompts()), session["usage"]["output"], counts(app, "compactions")) == (6, 300, [0])


@pytest.mark.parametrize("with_parent", [True, False])
@pytest.mark.parametrize(
    "header", [{"parentSession": f"/moved/{PARENT}"}, {"parentSession": f"C:\\pi\\{PARENT}"}, {"branchedFrom": PARENT}]
)
def test_a_fork_counts_only_its_own_turns_and_tokens(app, header, with_parent):
    parent = PiLog().exchange("go").add("session_info", name="Cart").add("compaction", summary="S", usage=USAGE)
    fork = load(app, parent.fork("f1", **header).exchange("other way"))
    if with_parent:
        assert load(app, parent)["usage"]["output"] == 100
    assert [fork[name] for name in ("parent_id", "relation", "title")] == ["s1", "fork", "Cart"]
    assert (app.session("f1")["usage"]["output"], app.prompts("f1")) == (50, ["other way"])
    assert counts(app, "turns", "compactions", key="f1") == [1, 0]


def test_a_fork_counts_its_own_steps_wherever_it_was_made(app):
    parent = PiLog().user("go").tool(call("bash"))
    empty = PiLog("f3", parentSession=PARENT).exchange("fresh")
    load(app, parent.fork("f1", parentSession=PARENT).model("On."), parent.fork("f2", parentSession=PARENT), empty)
    assert [counts(app, "steps", "tool_calls", key=key) for key in ("f1", "f2", "f3")] == [[1, 0], [0, 0], [1, 0]]
    assert [app.session(key)["status"] for key in ("f1", "f2", "f3")] == ["completed", "empty", "completed"]


def test_a_parent_with_a_name_of_its_own_is_known_by_its_header(app):
    parent = PiLog("my_id").exchange("go")
    app.write(".pi/agent/sessions/--shop--/notes.jsonl", parent.entries)
    assert load(app, parent.fork("f1", parentSession="/x/notes.jsonl"))["parent_id"] == "my_id"


def test_version_1_is_a_plain_list_and_its_migration_counts_once(app):
    log = PiLog().exchange("one").exchange("two")
    old = [{k: v for k, v in entry.items() if k not in ("id", "parentId", "version")} for entry in log.entries]
    app.write(f".pi/agent/sessions/--shop--/{PARENT}", old)
    app.ingest()
    assert active_messages(app) == ["one", "Done.", "two", "Done."]
    assert (load(app, log)["usage"]["output"], app.ids()) == (100, ["s1"])


@pytest.fixture
def future_lines():
    """The lines of a log from a later release of Pi."""
    log = PiLog(version=9).add("hologram").message("oracle").exchange("line\u2028separator")
    return [json.dumps(entry, ensure_ascii=False) for entry in log.entries]


def test_a_newer_format_is_read_and_its_unknown_entries_are_kept(app, future_lines):
    app.write(f".pi/agent/sessions/{PARENT}", "\ufeff" + "\r\n\r\n".join(future_lines) + "\r\n")
    app.ingest()
    assert (app.notices(), app.prompts()) == (["newer_format"], ["line\u2028separator"])
    assert [label for label, _ in labelled(app, "unknown")] == ["hologram", "message/oracle"]


def test_a_log_with_a_damaged_header_takes_its_id_from_the_file_name(app, future_lines):
    app.write(".pi/agent/sessions/2026-02-02T02-40-00-000Z_s_2.jsonl", "\n".join(["{broken", *future_lines[1:], ""]))
    app.ingest()
    assert (app.notices("s_2"), app.prompts("s_2")) == (["bad_line"], ["line\u2028separator"])


@pytest.mark.parametrize("odd", [None, 7, "x", [None], {"a": []}])
def test_fields_of_any_type_are_tolerated(app, odd):
    log = everything()
    for entry in [json.loads(json.dumps(entry)) for entry in log.entries[1:]]:
        for name in entry.keys() - {"type"}:
            log.entries.append({**entry, name: odd})
        for name in entry.get("message", {}).keys() - {"role"}:
            log.entries.append({**entry, "message": {**entry["message"], name: odd}})
    assert load(app, log)["notices"] == []


@pytest.mark.parametrize(
    ("variable", "below"), [("PI_CODING_AGENT_DIR", "/sessions"), ("PI_CODING_AGENT_SESSION_DIR", "")]
)
def test_pis_environment_variables_choose_the_folder(app, monkeypatch, variable, below):
    monkeypatch.setenv(variable, str(app.home / "elsewhere"))
    save(app, PiLog().exchange("go"), f"elsewhere{below}")
    app.ingest()
    assert sources(app) == [("pi", "s1")]


def test_a_file_is_recognised_by_its_content(app):
    renamed = app.write("copy.txt", [{"type": "title"}, *PiLog().exchange("go").entries])
    DshLog("d1").exchange("go").save(app.home, compressed=False)
    app.write("other.jsonl", [{"type": "session", "id": "x", "timestamp": iso(START)}])
    assert app.run("ingest", app.home, "--source", "pi").code == 0
    assert sources(app) == []
    assert app.run("ingest", renamed, app.home / ".dsh").code == 0
    assert sources(app) == [("dsh", "d1"), ("pi", "s1")]


def test_a_growing_log_ends_like_a_whole_one(app):
    assert_grows_like_a_whole_import(app, save(app, everything()))


def test_reindexing_needs_only_the_archive(app):
    save(app, everything())
    assert_reindexes_from_the_archive(app)
