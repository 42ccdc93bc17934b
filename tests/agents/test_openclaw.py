"""Reading OpenClaw's transcripts, indexes and databases."""

import json
import sqlite3
import time
from contextlib import closing

import pytest
import pyzstd

from sessions_app.agents import databases
from sessions_app.agents.openclaw.reader import OpenClawReader
from sessions_app.models import Session, Step
from tests.agents.openclaw_logs import (
    CHILD,
    MAIN,
    SCHEMA,
    SESSIONS,
    AgentDatabase,
    as_json_lines,
    load,
    parent_log,
    save,
    save_everything,
    save_index,
)
from tests.agents.pi_logs import (
    NO_USAGE,
    START,
    USAGE,
    PiLog,
    active_messages,
    call,
    counts,
    labelled,
    sources,
    statuses,
    turn_endings,
)
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive


@pytest.fixture
def empty_database(app):
    made = AgentDatabase(app)
    with closing(made.db):
        yield made


@pytest.fixture
def database(empty_database):
    empty_database.db.executescript(SCHEMA)
    return empty_database


# Entries


@pytest.fixture
def indexed_log(app):
    """An imported log whose second turn uses the model that its index entry names."""
    entry = {"label": "Cart", "displayName": "Chat", "inputTokens": 999, "model": "small", "contextTokens": 8000}
    save_index(app, {MAIN: {"sessionId": "s1", **entry}})
    log = PiLog().exchange("one").add("custom", customType="model-snapshot", data={"modelId": "small"})
    load(app, log.user("two").model("Done.", model="small", usage={**USAGE, "reasoningTokens": 7}))
    return log


def test_the_index_gives_the_title(app, indexed_log):
    assert [app.session()[name] for name in ("source", "title", "model")] == ["openclaw", "Cart", "small"]


def test_usage_comes_from_the_transcript_and_not_the_index(app, indexed_log):
    usage = app.session()["usage"]
    assert (usage["input"], usage["reasoning"]) == (20, 7)


def test_the_index_gives_the_context_window_of_its_own_model_only(indexed_log):
    assert [step.context_window for step in Step.objects.order_by("pk")] == [None, 8000]


def test_a_new_title_is_read_and_stays_after_the_entry_is_removed(app, indexed_log):
    save_index(app, {MAIN: {"sessionId": "s1", "label": "Basket"}})
    app.ingest()
    assert app.session()["title"] == "Basket"
    save_index(app, {})
    assert load(app, indexed_log.exchange("three"))["title"] == "Basket"


def test_the_gateways_wrapping_is_not_part_of_a_prompt(app):
    block = '\n```json\n{"id": 1}\n```\n\n'
    internal = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nnote\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
    log = PiLog().exchange("[Wed 2026-02-18 11:21 GMT+1] one")
    log.exchange(f"Conversation info (untrusted metadata):{block}Sender (untrusted metadata):{block}two")
    log.exchange(f"Sender: ⟦openclaw:ctx⟧{block}[Thu 2026-02-19 08:00 UTC] three\n{internal}")
    load(app, log.exchange(f"My data:{block}four"))
    assert app.prompts() == ["one", "two", "three", f"My data:{block}four"]
    assert [label for label, _ in labelled(app, "context")] == ["metadata"] * 2 + ["internal-context", "metadata"]


REPORT = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nsession_id: k1\nAll clear\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"


@pytest.fixture
def untyped_messages(app):
    log = PiLog().exchange("[OpenClaw heartbeat poll]").exchange("A new session was started via /new")
    log.user("Restarted", provenance={"kind": "internal_system"}).model("Ok.").exchange(REPORT)
    log.user("Hello", provenance={"kind": "inter_session"}).model("Ok.").exchange("[Inter-session message] Hi")
    load(app, log.user("mine", provenance={"kind": "external_user"}).model("Ok."))


def test_a_message_that_nobody_typed_starts_a_turn_without_a_prompt(app, untyped_messages):
    assert (app.prompts(), app.session()["title"], counts(app, "turns")) == (["mine"], "mine", [7])


def test_the_gateways_own_messages_are_context(app, untyped_messages):
    assert [label for label, _ in labelled(app, "context")] == ["heartbeat", "new-session", "internal_system"]


def test_messages_from_other_sessions_are_reports(app, untyped_messages):
    assert labelled(app, "report") == [("k1", REPORT), ("", "Hello"), ("", "[Inter-session message] Hi")]


def test_a_prompt_logged_again_after_an_overflow_counts_once(app):
    log = PiLog().user("go").fail("too long", "[assistant turn failed before producing content]")
    log.add("compaction", summary="S").exchange("go").user("more").fail("401", "Hal").exchange("more")
    load(app, log)
    assert (app.prompts(), turn_endings(app)) == (["go", "more", "more"], ["completed", "failed", "completed"])
    assert (counts(app, "steps"), app.texts("s1", "retry"), app.texts("s1", "draft")) == ([2], ["too long"], ["Hal"])


@pytest.mark.parametrize("echo", [{"api": "cli"}, {"model": "delivery-mirror"}, {"model": "gateway-injected"}])
def test_messages_that_no_model_wrote_are_not_steps(app, echo):
    log = PiLog().exchange("go").model("Echo", usage=NO_USAGE, **echo)
    session = load(app, log.user("/status").model("Fine", usage=NO_USAGE, **echo))
    assert [session[name] for name in ("model", "final_text", "status")] == ["large", "Done.", "completed"]
    assert counts(app, "turns", "steps") == [2, 1]


def test_a_leaf_leaves_a_prompt_on_a_dead_branch_and_a_reset_does_not(app):
    log = PiLog().exchange("one")
    kept = log.tip
    log.user("cut off").add("leaf", targetId=kept).back_to(kept).exchange("two")
    load(app, log.add("reset", reason="new").exchange("three"))
    assert app.prompts() == ["one", "cut off", "two", "three"]
    assert active_messages(app) == ["one", "Done.", "two", "Done.", "three", "Done."]
    assert (turn_endings(app)[1], app.texts("s1", "command")) == ("interrupted", ["/new"])


def test_messages_appended_again_by_a_rewrite_count_once(app):
    log = PiLog().user("go").tool(call("read"), "long").model("Done.").exchange("more")
    replayed = log.entries[3:]
    log.back_to(replayed[0]["parentId"])
    for entry in replayed:
        log.add("message", message=entry["message"])
    session = load(app, log.exchange("last"))
    assert active_messages(app) == ["go", "Done.", "more", "Done.", "last", "Done."]
    assert (app.prompts(), session["usage"]["output"]) == (["go", "more", "last"], 200)


@pytest.mark.parametrize(
    ("output", "fields", "expected"),
    [
        ("no", {"details": {"status": "completed", "exitCode": 2, "aggregated": "no"}}, ("nonzero", 2)),
        ("(Command exited with code 1)", {"details": {"status": "completed", "exitCode": 0}}, ("ok", 0)),
        ("no\n\n(Command exited with code 3)", {}, ("nonzero", 3)),
        ("Still running", {"details": {"status": "running"}}, ("ok", None)),
        ("Timed out", {"details": {"status": "failed", "exitCode": None}}, ("error", None)),
        ("Exec denied (user): make", {"isError": True}, ("rejected", None)),
        ("[openclaw] missing tool result in session history", {"isError": True}, ("no_result", None)),
    ],
)
def test_the_details_and_the_output_give_a_commands_status(app, output, fields, expected):
    load(app, PiLog().user("go").tool(call("exec", command="make"), output, **fields))
    assert (statuses(app), app.of("s1", "approvals")) == ([expected], [])


def test_output_that_the_details_repeat_is_shown_once(app):
    details = {"status": "completed", "exitCode": 2, "aggregated": "no"}
    load(app, PiLog().user("go").tool(call("exec", command="make"), "no", details=details))
    assert app.of("s1", "tools")[0]["output"] == "no"


def test_a_command_that_waits_for_approval_has_a_pending_approval(app):
    details = {"status": "approval-pending", "approvalId": "a1"}
    load(app, PiLog().user("go").tool(call("exec", command="make"), "Approve it", details=details))
    assert statuses(app) == [("ok", None)]
    assert [(approval["tool"], approval["outcome"]) for approval in app.of("s1", "approvals")] == [("exec", "pending")]


def test_a_json_error_is_shown_as_its_message(app):
    details = {"status": "error", "error": "ENOENT"}
    load(app, PiLog().user("go").tool(call("read"), '{"status": "error"}', isError=True, details=details))
    assert (statuses(app), app.of("s1", "tools")[0]["output"]) == ([("error", None)], "ENOENT")


@pytest.fixture
def plans_and_edits(app):
    plan = [{"step": "Ship", "status": "in_progress"}]
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** Add File: b.py\n+c\n*** End Patch\n"
    log = PiLog().user("go").tool(call("update_plan", plan=plan)).tool(call("progress_card", markdown="Soon"))
    inner = {"content": [{"type": "text", "text": "Updated"}]}
    log.tool(call("tool_call", id="openclaw:core:progress_card", args={"plan": plan}), "{}", details={"result": inner})
    log.tool(call("apply_patch", input=patch)).tool(call("edit", file_path="c.py", old_string="x", new_string="y"))
    load(app, log)


def test_a_tool_behind_tool_call_has_its_real_name_and_output(app, plans_and_edits):
    tool_call = app.of("s1", "tools")[2]
    assert (tool_call["name"], tool_call["output"]) == ("progress_card", "Updated")


def test_only_calls_with_a_plan_give_todos(app, plans_and_edits):
    assert app.texts("s1", "todos") == ["Ship", "Ship"]


def test_patches_and_edits_become_diffs(app, plans_and_edits):
    assert labelled(app, "change") == [("a.py", "@@\n-a\n+b"), ("b.py", "@@\n+c"), ("c.py", "@@\n-x\n+y")]


@pytest.mark.parametrize(
    ("add_entries", "entry", "status"),
    [
        (lambda log: log, {"status": "running", "abortedLastRun": True}, "running"),
        (lambda log: log, {"status": "failed", "endedAt": START}, "running"),
        (lambda log: log, {"status": "timeout"}, "failed"),
        (lambda log: log, {"status": "killed"}, "aborted"),
        (lambda log: log, {"abortedLastRun": True}, "aborted"),
        (lambda log: log.tool(call("message")), {"status": "done"}, "completed"),
        (lambda log: log.tool(call("sessions_yield"), details={"status": "yielded"}), {}, "completed"),
        (lambda log: log.tool(call("exec"), details={"status": "approval-pending"}), {}, "running"),
        (lambda log: log.add("custom", customType="openclaw:prompt-error", data={"error": "down"}), {}, "failed"),
        (lambda log: log.add("custom", customType="openclaw:prompt-error", data={"error": "aborted"}), {}, "aborted"),
    ],
)
def test_a_run_without_an_answer_gets_its_status_from_the_index_or_its_last_entry(app, add_entries, entry, status):
    log = add_entries(PiLog(now=int(time.time() * 1000)).user("go"))
    save_index(app, {MAIN: {"sessionId": "s1", "updatedAt": log.now, **entry}})
    assert load(app, log)["status"] == status


def test_a_change_of_status_reads_no_line_again(app, monkeypatch):
    log = PiLog(now=int(time.time() * 1000)).user("go")
    save_index(app, {MAIN: {"sessionId": "s1", "status": "running"}})
    assert load(app, log)["status"] == "running"
    save_index(app, {MAIN: {"sessionId": "s1", "status": "killed", "endedAt": log.now}})
    monkeypatch.setattr(OpenClawReader, "feed", lambda reader, record: reader.out.title("read again"))
    app.ingest()
    assert (app.session()["status"], app.session()["title"]) == ("aborted", "go")


# Files


def test_archived_transcripts_are_sessions_and_backups_are_not(app):
    stamp = "2026-02-02T02-40-00.000Z"
    for key, name in {"a": "a-topic-7.jsonl", "b": f"b.jsonl.reset.{stamp}", "c": f"c.jsonl.deleted.{stamp}"}.items():
        save(app, PiLog(key).exchange("go"), name)
    app.write(
        f"{SESSIONS}/d.jsonl.deleted.{stamp}.zst", pyzstd.compress(as_json_lines(PiLog("d").exchange("go").entries))
    )
    for name in ("a.checkpoint.1-2.jsonl", "a.jsonl.bak-1", "a.bak.jsonl", "a.jsonl.lock"):
        save(app, PiLog("copy").exchange("go"), name)
    app.write(f"{SESSIONS}/a.trajectory.jsonl", [{"type": "session.started", "sessionId": "a"}])
    assert app.run("ingest", app.home).code == 0
    assert sources(app) == [("openclaw", key) for key in "abcd"]


@pytest.mark.parametrize(
    ("variable", "root"),
    [
        ("OPENCLAW_STATE_DIR", "there"),
        ("OPENCLAW_HOME", "there/.openclaw"),
        ("UNRELATED", ".openclaw-work"),
        ("UNRELATED", ".clawdbot"),
    ],
)
def test_every_root_and_agent_is_found(app, monkeypatch, variable, root):
    monkeypatch.setenv(variable, str(app.home / "there"))
    for agent in ("main", "ops"):
        save(app, PiLog(agent).exchange("go"), folder=f"{root}/agents/{agent}/sessions")
    app.ingest()
    assert sources(app) == [("openclaw", "main"), ("openclaw", "ops")]


def test_an_entry_is_listed_until_its_transcript_comes(app):
    save_index(app, {MAIN: {"sessionId": "s1", "label": "Later"}})
    app.ingest()
    assert (app.session()["status"], app.session()["title"]) == ("empty", "Later")
    assert (load(app, PiLog().exchange("go"))["status"], app.ids(), app.notices()) == ("completed", ["s1"], [])


def test_a_rollover_in_the_same_file_counts_once(app):
    log = PiLog().exchange("one")
    load(app, log)
    Session.objects.update(starred=True)
    log.entries[0]["id"] = "s2"
    save(app, log.exchange("two"))
    save_index(app, {MAIN: {"sessionId": "s2", "sessionFile": "C:\\far\\s1.jsonl", "label": "Cart"}})
    app.ingest()
    session = app.session("s2")
    assert (app.ids(), session["usage"]["output"], session["title"], session["starred"]) == (["s2"], 100, "Cart", True)


def test_a_broken_index_is_reported_and_transcripts_are_still_read(app):
    app.write(f"{SESSIONS}/sessions.json", '{"agent:main')
    save(app, PiLog().exchange("go"))
    ran = app.run("ingest")
    assert (ran.code, app.ids()) == (1, ["s1"])
    assert "not valid JSON" in ran.out + ran.err


@pytest.mark.parametrize("rolled_over", [False, True])
@pytest.mark.parametrize("agent", ["main", "ops"])
def test_a_subagent_links_to_the_call_that_names_its_key(app, agent, rolled_over):
    key = f"agent:{agent}:subagent:k1"
    folder = f".openclaw/agents/{agent}/sessions"
    save(app, parent_log(child=key), "s1.jsonl.reset.2026" if rolled_over else None)
    parent = {MAIN: {"sessionId": "s2", "updatedAt": START + 99_000} if rolled_over else {"sessionId": "s1"}}
    save_index(app, parent)
    save_index(app, {key: {"sessionId": "k1", "spawnedBy": MAIN}} | (parent if agent == "main" else {}), folder)
    task = "[Subagent Context] Do the [Subagent Task].\n\n[Subagent Task]\n\nAudit\nall\n\nBegin. Execute it."
    save(app, PiLog("k1").exchange(task), folder=folder)
    app.ingest()
    child = Session.objects.get(key="k1")
    assert (child.parent.key, child.relation, child.spawned_by.key) == ("s1", "subagent", "c1")
    assert app.prompts("k1") == ["Audit\nall"]


@pytest.mark.parametrize("named", ["/far/s1.jsonl", "/far/s1-topic-7.jsonl", "sqlite:main:s1:C:\\a.sqlite", "s1"])
def test_a_fork_counts_only_its_own_tokens(app, named):
    fork = load(app, PiLog().exchange("go").fork("f1", parentSession=named).exchange("other way"))
    assert (fork["parent_id"], fork["relation"], fork["usage"]["output"]) == ("s1", "fork", 50)


# Which agent wrote a file


@pytest.mark.parametrize(
    ("name", "add_entries", "source"),
    [
        ("x/a.jsonl", lambda log: log, "pi"),
        ("x/a.jsonl", lambda log: log.add("custom", customType="model-snapshot"), "openclaw"),
        ("x/a.jsonl", lambda log: log.user("go", __openclaw={}), "openclaw"),
        ("x/a.jsonl", lambda log: log.tool(call("exec")), "openclaw"),
        ("x/a.jsonl.reset.2026", lambda log: log, "openclaw"),
        ("agents/ops/sessions/a.jsonl", lambda log: log, "openclaw"),
        ("agents/ops/sessions/2026-02-02T02-40-00-000Z_s1.jsonl", lambda log: log, "pi"),
        ("--shop--/a.jsonl", lambda log: log.tool(call("exec")), "pi"),
    ],
)
def test_content_and_location_identify_the_agent(app, name, add_entries, source):
    path = app.write(name, add_entries(PiLog().exchange("go")).entries)
    assert app.run("ingest", path).code == 0
    assert sources(app) == [(source, "s1")]
    app.new_store()
    app.run("ingest", app.home)
    assert sources(app) == [(source, "s1")]


def test_an_index_or_the_source_option_decides_an_unclear_file(app):
    for key in ("listed", "stranger"):
        save(app, PiLog(key).exchange("go"), folder="x")
    save_index(app, {MAIN: {"sessionId": "listed"}}, "x")
    app.run("ingest", app.home / "x")
    app.run("ingest", save(app, PiLog("named").exchange("go"), folder="y"), "--source", "openclaw")
    assert sources(app) == [("openclaw", "listed"), ("openclaw", "named"), ("pi", "stranger")]


def test_a_file_stays_with_its_first_reader_when_the_evidence_changes(app):
    listing = save_index(app, {MAIN: {"sessionId": "a"}}, "x")
    logs = [PiLog(key).exchange("go") for key in "ab"]
    for log in logs:
        save(app, log, folder="x")
    app.run("ingest", app.home)
    listing.unlink()
    save(app, logs[0].exchange("more"), folder="x")
    save(app, logs[1].tool(call("exec")), folder="x")
    app.run("ingest", app.home)
    assert (sources(app), app.prompts("a")) == ([("openclaw", "a"), ("pi", "b")], ["go", "more"])


# SQLite


def test_commits_in_the_wal_are_followed_one_session_at_a_time(app, empty_database):
    database = empty_database
    log = PiLog(version=4).exchange("go", "long " * 400)
    app.ingest()
    before = database.path.read_bytes()
    database.db.executescript(SCHEMA)
    database.save(log, node={"label": "Cart"})
    database.save(PiLog("s2").exchange("other"), "cron:job")
    app.ingest()
    assert (app.session()["title"], app.session()["final_text"].count("long"), app.notices()) == ("Cart", 400, [])
    untouched = Session.objects.get(key="s2").changed_at
    database.save(log.exchange("more"))
    app.ingest()
    assert (app.prompts(), Session.objects.get(key="s1").log.revision) == (["go", "more"], 0)
    assert (Session.objects.get(key="s2").changed_at, database.path.read_bytes()) == (untouched, before)


def test_a_rewrite_of_earlier_rows_is_noticed(app, database):
    database.save(PiLog().exchange("old"))
    app.ingest()
    database.save(PiLog().exchange("new"))
    database.put("transcript_rewrite_watermarks", session_id="s1", generation="2")
    app.ingest()
    assert sorted(app.prompts(key) for key in app.ids()) == [["new"], ["old"]]


@pytest.mark.parametrize("file_first", [True, False])
def test_a_session_in_both_stores_counts_once(app, database, file_first):
    log = PiLog().exchange("one")
    save(app, log)
    save(app, PiLog("s2").exchange("not moved"))
    save_index(app, {MAIN: {"sessionId": "s1"}})
    if file_first:
        app.ingest()
    database.save(log.exchange("two"))
    database.put("session_windows", session_id="s2", session_key="cron:job", created_at=START, updated_at=START)
    app.ingest()
    assert (sorted(app.ids()), app.prompts(), app.prompts("s2")) == (["s1", "s2"], ["one", "two"], ["not moved"])
    assert (app.session()["usage"]["output"], app.session()["path"]) == (100, str(database.path.resolve()))


def test_an_early_schema_with_only_events_is_read(app, empty_database):
    empty_database.db.execute(
        "CREATE TABLE transcript_events (session_id, seq, event_json, PRIMARY KEY (session_id, seq))"
    )
    for prompt in ("go", "repaired"):
        for seq, entry in reversed(list(enumerate(PiLog().exchange(prompt).entries))):
            empty_database.put("transcript_events", session_id="s1", seq=seq, event_json=json.dumps(entry, indent=1))
        app.ingest()
        assert (len(app.search(prompt, kind="prompt")), app.session()["status"]) == (1, "completed")


def test_archived_sessions_are_read(app, database):
    def cold(key):
        events = [{"kind": "event", "row": {"event_json": json.dumps(e)}} for e in PiLog(key).exchange(key).entries]
        return pyzstd.compress(as_json_lines([{"kind": "header"}, *events, {"kind": "identity", "row": {}}]))

    database.put("session_transcript_cold_archives", session_id="a", archive_name="a.jsonl.zst", archive_blob=cold("a"))
    database.put("session_transcript_cold_archives", session_id="b", archive_name="b.jsonl.zst")
    app.write(f"{SESSIONS}/cold/b.jsonl.zst", cold("b"))
    for key, encode in {"c": bytes, "d": pyzstd.compress}.items():
        blob = encode(as_json_lines(PiLog(key).exchange(key).entries))
        database.put("session_transcript_archives", session_id=key, archive_name=key, archive_blob=blob)
    app.ingest()
    assert [(app.prompts(key), app.notices(key)) for key in "abcd"] == [([key], []) for key in "abcd"]


def test_the_rows_around_a_damaged_one_are_read(app, database):
    database.save(PiLog().exchange("one").exchange("two"))
    database.put("transcript_events", session_id="s1", seq=2, event_zstd=b"junk")
    app.ingest()
    assert (app.prompts(), app.notices()) == (["one", "two"], ["bad_line"])


def test_a_locked_or_broken_database_is_an_error(app, database, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_SECONDS", 0.01)
    database.save(PiLog().exchange("go"))
    database.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    assert app.run("ingest").code == 1
    database.db.close()
    app.ingest()
    database.path.write_bytes(b"overwritten")
    assert (app.run("ingest").code, app.prompts(), app.notices()) == (1, ["go"], [])


def test_a_renamed_database_is_read_and_another_programs_is_not(app, database):
    database.save(PiLog().exchange("go"))
    database.db.close()
    copy = database.path.rename(app.home / "backup.db")
    with closing(sqlite3.connect(app.home / "other.db")) as other:
        other.execute("CREATE TABLE sessions (id)")
    assert [app.run("ingest", path).code for path in (copy, app.home / "other.db")] == [0, 1]
    assert (sources(app), list(app.home.glob("*.db-*"))) == ([("openclaw", "s1")], [])


def test_the_parent_is_the_session_whose_transcript_names_the_child(app, database):
    database.save(parent_log())
    database.save(PiLog("s2", START + 60_000).exchange("next day"), previous_session_id="s1")
    database.save(PiLog("k1", START + 90_000).exchange("Audit"), CHILD, spawned_by=MAIN)
    app.ingest()
    child = Session.objects.get(key="k1")
    assert (child.parent.key, child.spawned_by.key, app.session("s2")["parent_id"]) == ("s1", "c1", None)


def test_copies_made_by_a_rewind_or_a_fork_add_no_usage(app, database):
    log = PiLog().exchange("go")
    database.save(log)
    database.save(log.fork("rewound").add("leaf", targetId=None).exchange("anew"), previous_session_id="s1")
    database.save(log.fork("forked").exchange("aside"), "agent:main:aside", {"fork_source_session_id": "s1"})
    app.ingest()
    for key in ("rewound", "forked"):
        assert (app.session(key)["parent_id"], app.session(key)["usage"]["output"]) == ("s1", 50)


def test_a_growing_log_ends_like_a_whole_one(app):
    assert_grows_like_a_whole_import(app, save_everything(app))


def test_reindexing_needs_only_the_archive(app, database):
    save_everything(app)
    database.save(PiLog("s2").exchange("go"), "cron:job", {"label": "Nightly"})
    database.db.close()
    assert_reindexes_from_the_archive(app)
