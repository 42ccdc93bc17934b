import json
import sqlite3
import time
from contextlib import closing

import pytest
import pyzstd

from sessions_app.agents import databases
from sessions_app.agents.openclaw.reader import OpenClawReader
from sessions_app.models import Session, Step
from tests.agents.pi_logs import (
    NO_USAGE,
    START,
    USAGE,
    PiLog,
    call,
    counts,
    labelled,
    live,
    sources,
    statuses,
    turn_endings,
)
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive

SESSIONS = ".openclaw/agents/main/sessions"
MAIN, CHILD = "agent:main:main", "agent:main:subagent:k1"
SCHEMA = """
CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq));
CREATE TABLE session_windows (
    session_id PRIMARY KEY, session_key, created_at, updated_at, status, spawned_by, previous_session_id);
CREATE TABLE session_nodes (session_key PRIMARY KEY, current_session_id, entry_json, label, fork_source_session_id);
CREATE TABLE transcript_rewrite_watermarks (session_id PRIMARY KEY, generation);
CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob);
CREATE TABLE session_transcript_archives (session_id, archive_name, archive_blob, created_at);
"""


def save(app, log, name=None, folder=SESSIONS):
    return app.write(f"{folder}/{name or log.key + '.jsonl'}", log.entries)


def index(app, entries, folder=SESSIONS):
    entries = {key: {"updatedAt": START, **entry} for key, entry in entries.items()}
    return app.write(f"{folder}/sessions.json", json.dumps(entries, indent=2))


def load(app, log):
    save(app, log)
    app.ingest()
    return app.session(log.key)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def spawner(key="s1", now=START, child=CHILD):
    log = PiLog(key, now).user("split it")
    log.tool(call("sessions_spawn", "c0", task="Audit"), details={"childSessionKey": "agent:main:subagent:other"})
    return log.tool(call("sessions_spawn", task="Audit"), details={"childSessionKey": child}).model("Sent.")


class Store:
    """The agent's side of its database, left open so that commits stay in the WAL."""

    def __init__(self, app):
        self.path = app.write(".openclaw/agents/main/agent/openclaw-agent.sqlite", b"")
        self.db = sqlite3.connect(self.path, isolation_level=None)
        self.db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE cache (key); PRAGMA wal_checkpoint;")

    def put(self, table, **row):
        self.db.execute(
            f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )

    def save(self, log, key=MAIN, node=None, **window):
        times = {"created_at": log.now - 1000 * len(log.entries), "updated_at": log.now}
        self.put("session_windows", session_id=log.key, session_key=key, **times | window)
        self.put("session_nodes", session_key=key, current_session_id=log.key, **{"entry_json": "{}"} | (node or {}))
        for seq, event in enumerate(map(json.dumps, log.entries)):
            body = {"event_zstd": pyzstd.compress(event.encode())} if len(event) > 1024 else {"event_json": event}
            self.put("transcript_events", session_id=log.key, seq=seq, **body)


@pytest.fixture
def bare_store(app):
    made = Store(app)
    with closing(made.db):
        yield made


@pytest.fixture
def store(bare_store):
    bare_store.db.executescript(SCHEMA)
    return bare_store


# Entries


def test_the_index_gives_the_title_and_window_but_no_totals(app):
    entry = {"label": "Cart", "displayName": "Chat", "inputTokens": 999, "model": "small", "contextTokens": 8000}
    index(app, {MAIN: {"sessionId": "s1", **entry}})
    log = PiLog().exchange("one").add("custom", customType="model-snapshot", data={"modelId": "small"})
    session = load(app, log.user("two").model("Done.", model="small", usage={**USAGE, "reasoningTokens": 7}))
    assert [session[name] for name in ("source", "title", "model")] == ["openclaw", "Cart", "small"]
    assert (session["usage"]["input"], session["usage"]["reasoning"]) == (20, 7)
    assert [step.context_window for step in Step.objects.order_by("pk")] == [None, 8000]
    index(app, {MAIN: {"sessionId": "s1", "label": "Basket"}})
    app.ingest()
    assert app.session()["title"] == "Basket"
    index(app, {})
    assert load(app, log.exchange("three"))["title"] == "Basket"


def test_the_gateways_wrapping_is_not_part_of_a_prompt(app):
    block = '\n```json\n{"id": 1}\n```\n\n'
    internal = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nnote\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
    log = PiLog().exchange("[Wed 2026-02-18 11:21 GMT+1] one")
    log.exchange(f"Conversation info (untrusted metadata):{block}Sender (untrusted metadata):{block}two")
    log.exchange(f"Sender: ⟦openclaw:ctx⟧{block}[Thu 2026-02-19 08:00 UTC] three\n{internal}")
    load(app, log.exchange(f"My data:{block}four"))
    assert app.prompts() == ["one", "two", "three", f"My data:{block}four"]
    assert [label for label, _ in labelled(app, "context")] == ["metadata"] * 2 + ["internal-context", "metadata"]


def test_messages_that_nobody_typed(app):
    report = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nsession_id: k1\nAll clear\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
    log = PiLog().exchange("[OpenClaw heartbeat poll]").exchange("A new session was started via /new")
    log.user("Restarted", provenance={"kind": "internal_system"}).model("Ok.").exchange(report)
    log.user("Hello", provenance={"kind": "inter_session"}).model("Ok.").exchange("[Inter-session message] Hi")
    session = load(app, log.user("mine", provenance={"kind": "external_user"}).model("Ok."))
    assert (app.prompts(), session["title"], counts(app, "turns")) == (["mine"], "mine", [7])
    assert [label for label, _ in labelled(app, "context")] == ["heartbeat", "new-session", "internal_system"]
    assert labelled(app, "report") == [("k1", report), ("", "Hello"), ("", "[Inter-session message] Hi")]


def test_a_prompt_logged_again_after_an_overflow_counts_once(app):
    log = PiLog().user("go").fail("too long", "[assistant turn failed before producing content]")
    log.add("compaction", summary="S").exchange("go").user("more").fail("401", "Hal").exchange("more")
    load(app, log)
    assert (app.prompts(), turn_endings(app)) == (["go", "more", "more"], ["completed", "failed", "completed"])
    assert (counts(app, "steps"), app.texts("s1", "retry"), app.texts("s1", "draft")) == ([2], ["too long"], ["Hal"])


@pytest.mark.parametrize("echo", [{"api": "cli"}, {"model": "delivery-mirror"}, {"model": "gateway-injected"}])
def test_echoes_are_no_steps(app, echo):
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
    assert live(app) == ["one", "Done.", "two", "Done.", "three", "Done."]
    assert (turn_endings(app)[1], app.texts("s1", "command")) == ("interrupted", ["/new"])


def test_messages_appended_again_by_a_rewrite_count_once(app):
    log = PiLog().user("go").tool(call("read"), "long").model("Done.").exchange("more")
    replayed = log.entries[3:]
    log.back_to(replayed[0]["parentId"])
    for entry in replayed:
        log.add("message", message=entry["message"])
    session = load(app, log.exchange("last"))
    assert live(app) == ["go", "Done.", "more", "Done.", "last", "Done."]
    assert (app.prompts(), session["usage"]["output"]) == (["go", "more", "last"], 200)


def test_how_calls_end(app):
    log, run = PiLog().user("go"), call("exec", command="make")
    log.tool(run, "no", details={"status": "completed", "exitCode": 2, "aggregated": "no"})
    log.tool(run, "(Command exited with code 1)", details={"status": "completed", "exitCode": 0})
    log.tool(run, "no\n\n(Command exited with code 3)")
    log.tool(run, "Still running", details={"status": "running"})
    log.tool(run, "Timed out", details={"status": "failed", "exitCode": None})
    log.tool(run, "Exec denied (user): make", isError=True)
    log.tool(run, "Approve it", details={"status": "approval-pending", "approvalId": "a1"})
    log.tool(call("read"), '{"status": "error"}', isError=True, details={"status": "error", "error": "ENOENT"})
    load(app, log.tool(run, "[openclaw] missing tool result in session history", isError=True))
    assert statuses(app) == [
        ("nonzero", 2),
        ("ok", 0),
        ("nonzero", 3),
        ("ok", None),
        ("error", None),
        ("rejected", None),
        ("ok", None),
        ("error", None),
        ("no_result", None),
    ]
    assert [app.of("s1", "tools")[at]["output"] for at in (0, 7)] == ["no", "ENOENT"]
    assert [(approval["tool"], approval["outcome"]) for approval in app.of("s1", "approvals")] == [("exec", "pending")]


def test_plans_patches_and_tools_behind_tool_call(app):
    plan = [{"step": "Ship", "status": "in_progress"}]
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** Add File: b.py\n+c\n*** End Patch\n"
    log = PiLog().user("go").tool(call("update_plan", plan=plan)).tool(call("progress_card", markdown="Soon"))
    inner = {"content": [{"type": "text", "text": "Updated"}]}
    log.tool(call("tool_call", id="openclaw:core:progress_card", args={"plan": plan}), "{}", details={"result": inner})
    log.tool(call("apply_patch", input=patch)).tool(call("edit", file_path="c.py", old_string="x", new_string="y"))
    load(app, log)
    made = app.of("s1", "tools")[2]
    assert (made["name"], made["output"], app.texts("s1", "todos")) == ("progress_card", "Updated", ["Ship", "Ship"])
    assert labelled(app, "change") == [("a.py", "@@\n-a\n+b"), ("b.py", "@@\n+c"), ("c.py", "@@\n-x\n+y")]


@pytest.mark.parametrize(
    ("play", "entry", "status"),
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
def test_a_run_that_ends_without_an_answer(app, play, entry, status):
    log = play(PiLog(now=int(time.time() * 1000)).user("go"))
    index(app, {MAIN: {"sessionId": "s1", "updatedAt": log.now, **entry}})
    assert load(app, log)["status"] == status


def test_a_change_of_status_reads_no_line_again(app, monkeypatch):
    log = PiLog(now=int(time.time() * 1000)).user("go")
    index(app, {MAIN: {"sessionId": "s1", "status": "running"}})
    assert load(app, log)["status"] == "running"
    index(app, {MAIN: {"sessionId": "s1", "status": "killed", "endedAt": log.now}})
    monkeypatch.setattr(OpenClawReader, "feed", lambda reader, record: reader.out.title("read again"))
    app.ingest()
    assert (app.session()["status"], app.session()["title"]) == ("aborted", "go")


# Files


def test_which_files_are_sessions(app):
    stamp = "2026-02-02T02-40-00.000Z"
    for key, name in {"a": "a-topic-7.jsonl", "b": f"b.jsonl.reset.{stamp}", "c": f"c.jsonl.deleted.{stamp}"}.items():
        save(app, PiLog(key).exchange("go"), name)
    app.write(f"{SESSIONS}/d.jsonl.deleted.{stamp}.zst", pyzstd.compress(lines(PiLog("d").exchange("go").entries)))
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
    index(app, {MAIN: {"sessionId": "s1", "label": "Later"}})
    app.ingest()
    assert (app.session()["status"], app.session()["title"]) == ("empty", "Later")
    assert (load(app, PiLog().exchange("go"))["status"], app.ids(), app.notices()) == ("completed", ["s1"], [])


def test_a_rollover_in_the_same_file_is_paid_for_once(app):
    log = PiLog().exchange("one")
    load(app, log)
    Session.objects.update(starred=True)
    log.entries[0]["id"] = "s2"
    save(app, log.exchange("two"))
    index(app, {MAIN: {"sessionId": "s2", "sessionFile": "C:\\far\\s1.jsonl", "label": "Cart"}})
    app.ingest()
    session = app.session("s2")
    assert (app.ids(), session["usage"]["output"], session["title"], session["starred"]) == (["s2"], 100, "Cart", True)


def test_a_broken_index_is_reported_and_transcripts_do_without(app):
    app.write(f"{SESSIONS}/sessions.json", '{"agent:main')
    save(app, PiLog().exchange("go"))
    ran = app.run("ingest")
    assert (ran.code, app.ids()) == (1, ["s1"])
    assert "not valid JSON" in ran.out + ran.err


@pytest.mark.parametrize("rolled_over", [False, True])
@pytest.mark.parametrize("agent", ["main", "ops"])
def test_a_subagent_links_to_the_call_that_names_its_key(app, agent, rolled_over):
    key, folder = f"agent:{agent}:subagent:k1", f".openclaw/agents/{agent}/sessions"
    save(app, spawner(child=key), "s1.jsonl.reset.2026" if rolled_over else None)
    parent = {MAIN: {"sessionId": "s2", "updatedAt": START + 99_000} if rolled_over else {"sessionId": "s1"}}
    index(app, parent)
    index(app, {key: {"sessionId": "k1", "spawnedBy": MAIN}} | (parent if agent == "main" else {}), folder)
    task = "[Subagent Context] Do the [Subagent Task].\n\n[Subagent Task]\n\nAudit\nall\n\nBegin. Execute it."
    save(app, PiLog("k1").exchange(task), folder=folder)
    app.ingest()
    child = Session.objects.get(key="k1")
    assert (child.parent.key, child.relation, child.spawned_by.key) == ("s1", "subagent", "c1")
    assert app.prompts("k1") == ["Audit\nall"]


@pytest.mark.parametrize("named", ["/far/s1.jsonl", "/far/s1-topic-7.jsonl", "sqlite:main:s1:C:\\a.sqlite", "s1"])
def test_a_fork_pays_only_for_its_own(app, named):
    fork = load(app, PiLog().exchange("go").fork("f1", parentSession=named).exchange("other way"))
    assert (fork["parent_id"], fork["relation"], fork["usage"]["output"]) == ("s1", "fork", 50)


# Telling it from Pi


@pytest.mark.parametrize(
    ("name", "play", "source"),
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
def test_content_and_place_tell_the_writer(app, name, play, source):
    path = app.write(name, play(PiLog().exchange("go")).entries)
    assert app.run("ingest", path).code == 0
    assert sources(app) == [(source, "s1")]
    app.new_store()
    app.run("ingest", app.home)
    assert sources(app) == [(source, "s1")]


def test_an_index_beside_it_or_the_user_settles_a_doubt(app):
    for key in ("listed", "stranger"):
        save(app, PiLog(key).exchange("go"), folder="x")
    index(app, {MAIN: {"sessionId": "listed"}}, "x")
    app.run("ingest", app.home / "x")
    app.run("ingest", save(app, PiLog("named").exchange("go"), folder="y"), "--source", "openclaw")
    assert sources(app) == [("openclaw", "listed"), ("openclaw", "named"), ("pi", "stranger")]


def test_a_file_stays_with_its_first_reader_when_the_evidence_changes(app):
    listing = index(app, {MAIN: {"sessionId": "a"}}, "x")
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


def test_commits_in_the_wal_are_followed_one_session_at_a_time(app, bare_store):
    store, log = bare_store, PiLog(version=4).exchange("go", "long " * 400)
    app.ingest()
    before = store.path.read_bytes()
    store.db.executescript(SCHEMA)
    store.save(log, node={"label": "Cart"})
    store.save(PiLog("s2").exchange("other"), "cron:job")
    app.ingest()
    assert (app.session()["title"], app.session()["final_text"].count("long"), app.notices()) == ("Cart", 400, [])
    untouched = Session.objects.get(key="s2").changed_at
    store.save(log.exchange("more"))
    app.ingest()
    assert (app.prompts(), Session.objects.get(key="s1").log.revision) == (["go", "more"], 0)
    assert (Session.objects.get(key="s2").changed_at, store.path.read_bytes()) == (untouched, before)


def test_a_rewrite_of_earlier_rows_is_noticed(app, store):
    store.save(PiLog().exchange("old"))
    app.ingest()
    store.save(PiLog().exchange("new"))
    store.put("transcript_rewrite_watermarks", session_id="s1", generation="2")
    app.ingest()
    assert app.prompts() == ["new"]


@pytest.mark.parametrize("file_first", [True, False])
def test_a_session_in_both_stores_counts_once(app, store, file_first):
    log = PiLog().exchange("one")
    save(app, log)
    save(app, PiLog("s2").exchange("not moved"))
    index(app, {MAIN: {"sessionId": "s1"}})
    if file_first:
        app.ingest()
    store.save(log.exchange("two"))
    store.put("session_windows", session_id="s2", session_key="cron:job", created_at=START, updated_at=START)
    app.ingest()
    assert (sorted(app.ids()), app.prompts(), app.prompts("s2")) == (["s1", "s2"], ["one", "two"], ["not moved"])
    assert (app.session()["usage"]["output"], app.session()["path"]) == (100, str(store.path.resolve()))


def test_an_early_schema_has_only_events(app, bare_store):
    bare_store.db.execute("CREATE TABLE transcript_events (session_id, seq, event_json, PRIMARY KEY (session_id, seq))")
    for prompt in ("go", "repaired"):
        for seq, entry in reversed(list(enumerate(PiLog().exchange(prompt).entries))):
            bare_store.put("transcript_events", session_id="s1", seq=seq, event_json=json.dumps(entry, indent=1))
        app.ingest()
        assert (app.prompts(), app.session()["status"]) == ([prompt], "completed")


def test_archived_sessions_are_read(app, store):
    def cold(key):
        events = [{"kind": "event", "row": {"event_json": json.dumps(e)}} for e in PiLog(key).exchange(key).entries]
        return pyzstd.compress(lines([{"kind": "header"}, *events, {"kind": "identity", "row": {}}]))

    store.put("session_transcript_cold_archives", session_id="a", archive_name="a.jsonl.zst", archive_blob=cold("a"))
    store.put("session_transcript_cold_archives", session_id="b", archive_name="b.jsonl.zst")
    app.write(f"{SESSIONS}/cold/b.jsonl.zst", cold("b"))
    for key, encode in {"c": bytes, "d": pyzstd.compress}.items():
        blob = encode(lines(PiLog(key).exchange(key).entries))
        store.put("session_transcript_archives", session_id=key, archive_name=key, archive_blob=blob)
    app.ingest()
    assert [(app.prompts(key), app.notices(key)) for key in "abcd"] == [([key], []) for key in "abcd"]


def test_a_damaged_row_costs_only_itself(app, store):
    store.save(PiLog().exchange("one").exchange("two"))
    store.put("transcript_events", session_id="s1", seq=2, event_zstd=b"junk")
    app.ingest()
    assert (app.prompts(), app.notices()) == (["one", "two"], ["bad_line"])


def test_a_locked_or_broken_database_is_an_error(app, store, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_SECONDS", 0.01)
    store.save(PiLog().exchange("go"))
    store.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    assert app.run("ingest").code == 1
    store.db.close()
    app.ingest()
    store.path.write_bytes(b"overwritten")
    assert (app.run("ingest").code, app.prompts(), app.notices()) == (1, ["go"], [])


def test_a_renamed_database_is_read_and_a_strangers_is_not(app, store):
    store.save(PiLog().exchange("go"))
    store.db.close()
    copy = store.path.rename(app.home / "backup.db")
    with closing(sqlite3.connect(app.home / "other.db")) as other:
        other.execute("CREATE TABLE sessions (id)")
    assert [app.run("ingest", path).code for path in (copy, app.home / "other.db")] == [0, 1]
    assert (sources(app), list(app.home.glob("*.db-*"))) == ([("openclaw", "s1")], [])


def test_of_a_keys_ids_the_one_that_names_the_child_is_its_parent(app, store):
    store.save(spawner())
    store.save(PiLog("s2", START + 60_000).exchange("next day"), previous_session_id="s1")
    store.save(PiLog("k1", START + 90_000).exchange("Audit"), CHILD, spawned_by=MAIN)
    app.ingest()
    child = Session.objects.get(key="k1")
    assert (child.parent.key, child.spawned_by.key, app.session("s2")["parent_id"]) == ("s1", "c1", None)


def test_copies_made_by_a_rewind_or_a_fork_at_a_message_are_not_paid_again(app, store):
    log = PiLog().exchange("go")
    store.save(log)
    store.save(log.fork("rewound").add("leaf", targetId=None).exchange("anew"), previous_session_id="s1")
    store.save(log.fork("forked").exchange("aside"), "agent:main:aside", {"fork_source_session_id": "s1"})
    app.ingest()
    for key in ("rewound", "forked"):
        assert (app.session(key)["parent_id"], app.session(key)["usage"]["output"]) == ("s1", 50)


def everything(app):
    log = spawner().add("custom", customType="model-snapshot", data={"modelId": "small"})
    kept = log.tip
    log.user("cut off").add("leaf", targetId=kept).user("[Wed 2026-02-18 11:21 UTC] go").fail("too long")
    log.add("compaction", summary="S").user("go").tool(call("update_plan", plan=[{"step": "Ship"}]))
    log.tool(call("exec", command="make"), details={"status": "approval-pending", "approvalId": "a1"})
    log.model("Echo", model="delivery-mirror")
    main = {"sessionId": "s1", "label": "Cart", "status": "killed", "updatedAt": log.now}
    index(app, {MAIN: main, CHILD: {"sessionId": "k1", "spawnedBy": MAIN}})
    return save(app, log)


def test_a_growing_log_ends_like_a_whole_one(app):
    assert_grows_like_a_whole_import(app, everything(app))


def test_reindexing_needs_only_the_archive(app, store):
    everything(app)
    store.save(PiLog("s2").exchange("go"), "cron:job", {"label": "Nightly"})
    store.db.close()
    assert_reindexes_from_the_archive(app)
