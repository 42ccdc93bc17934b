import json
import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest

from sessions_app.agents import SOURCES
from sessions_app.demo.builder import Call, DshLog, bash
from sessions_app.models import Session, now_ms
from tests.support.samples import every_agent

AT = "2026-09-14T07:41:48.000Z"
AT_MS = 1_789_371_708_000
WRITTEN_SOURCES = ("dsh", "codex", "claude", "gemini", "pi", "openclaw", "hermes")  # by the fixture `agents`


def pi_lines(key):
    usage = {"input": 10, "output": 5, "cacheRead": 20, "cacheWrite": 0}
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Hi."}], "stopReason": "stop", "usage": usage}
    return [
        {"type": "session", "version": 3, "id": key, "timestamp": AT, "cwd": "/shop"},
        {
            "type": "message",
            "id": "a",
            "parentId": None,
            "timestamp": AT,
            "message": {"role": "user", "content": "Hello"},
        },
        {"type": "message", "id": "b", "parentId": "a", "timestamp": AT, "message": reply},
    ]


def write_claude(app):
    head = {"sessionId": "claude-1", "cwd": "/shop", "timestamp": AT}
    reply = {"id": "m", "role": "assistant", "content": [{"type": "text", "text": "Hi."}], "stop_reason": "end_turn"}
    reply |= {"model": "quill", "usage": {"input_tokens": 10, "output_tokens": 5}}
    prompt = {**head, "type": "user", "uuid": "a", "parentUuid": None, "message": {"role": "user", "content": "Hello"}}
    answer = {**head, "type": "assistant", "uuid": "b", "parentUuid": "a", "message": reply}
    app.write(".claude/projects/-shop/claude-1.jsonl", [prompt, answer])


def write_codex(app):
    def said(role, kind, text):
        return "response_item", {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    lines = [
        ("session_meta", {"id": "codex-1", "cwd": "/shop", "cli_version": "0.130.0"}),
        ("event_msg", {"type": "task_started"}),
        said("user", "input_text", "Hello"),
        ("event_msg", {"type": "user_message", "message": "Hello"}),
        said("assistant", "output_text", "Hi."),
        ("event_msg", {"type": "task_complete"}),
    ]
    records = [{"timestamp": AT, "type": type, "payload": payload} for type, payload in lines]
    app.write(".codex/sessions/2026/09/14/rollout-codex-1.jsonl", records)


def write_gemini(app):
    lines = [
        {"sessionId": "gemini-1", "projectHash": "0" * 64, "startTime": AT, "lastUpdated": AT},
        {"id": "a", "type": "user", "timestamp": AT, "content": [{"text": "Hello"}]},
        {"id": "b", "type": "gemini", "timestamp": AT, "model": "quill", "content": "Hi."},
    ]
    app.write(".gemini/tmp/shop/chats/session-1.jsonl", lines)


def write_hermes(app):
    with closing(sqlite3.connect(app.write(".hermes/state.db", b""))) as db:
        db.executescript(f"""
            CREATE TABLE sessions (id, source, model, parent_session_id, started_at, session_key, input_tokens);
            CREATE TABLE messages (id, session_id, role, content, tool_calls, timestamp, finish_reason);
            INSERT INTO sessions VALUES ('hermes-1', 'webhook', 'quill', NULL, {AT_MS / 1000}, 'agent:main:ci', 10);
            INSERT INTO messages VALUES (1, 'hermes-1', 'user', 'Hello', NULL, {AT_MS / 1000}, NULL),
                (2, 'hermes-1', 'assistant', 'Hi.', NULL, {AT_MS / 1000}, 'stop');
        """)


@pytest.fixture
def agents(app):
    app.write(".pi/agent/sessions/--shop--/2026_pi-1.jsonl", pi_lines("pi-1"))
    app.write(".openclaw/agents/default/sessions/openclaw-1.jsonl", pi_lines("openclaw-1"))
    index = {
        "agent:default:hook:alert:42": {"sessionId": "openclaw-1", "updatedAt": AT_MS, "status": "done"},
        "agent:default:hook:new": {"sessionId": "starting", "updatedAt": AT_MS},
    }
    app.write(".openclaw/agents/default/sessions/sessions.json", json.dumps(index))
    for write in (write_claude, write_codex, write_gemini, write_hermes):
        write(app)
    app.ingest(DshLog("dsh-1").exchange("Hello", answer="Hi."))
    return app


def test_all_sessions_are_listed_with_the_last_active_first(agents):
    listed = agents.json("/sessions")
    assert listed["total"] == 8 and listed["sessions"][0]["source"] == "dsh"


@pytest.mark.parametrize("source", WRITTEN_SOURCES)
def test_a_sessions_record_is_the_one_in_the_list(agents, source):
    assert agents.json(f"/sessions/{source}-1") in agents.json("/sessions")["sessions"]


@pytest.mark.parametrize("source", WRITTEN_SOURCES)
def test_a_session_gives_its_messages(agents, source):
    messages = agents.json(f"/sessions/{source}-1/messages")["messages"]
    assert [(message["role"], message["content"]) for message in messages] == [
        ("user", [{"type": "text", "content": "Hello"}]),
        ("assistant", [{"type": "text", "content": "Hi."}]),
    ]


@pytest.mark.parametrize("source", WRITTEN_SOURCES)
def test_a_session_gives_its_final_answer(agents, source):
    final = agents.json(f"/sessions/{source}-1/final")
    assert (final["source"], final["text"], final["isFinal"], final["messageCount"]) == (source, "Hi.", True, 2)


@every_agent
def test_every_agent_is_served(app, sample):
    sample(app)
    app.ingest()
    session = Session.objects.get()
    assert app.json(f"/sessions/{session.key}/final")["source"] == session.source
    assert app.json(f"/sessions/{session.key}/messages")["messages"]


EXPECTED_FIELDS = {
    "pi-1": {"shortKey": "2026_pi-1", "updatedAt": "2026-09-14T07:41:48", "status": "done", "hasFile": True},
    "codex-1": {"cliVersion": "0.130.0", "cwd": "/shop"},
    "gemini-1": {"project": "shop"},
    "openclaw-1": {"shortKey": "hook:alert:42", "updatedAt": "2026-09-14 07:41:48", "status": "done"},
    "hermes-1": {"key": "agent:main:ci", "file": None, "platform": "webhook", "estimatedCostUsd": 0},
    "starting": {"file": None, "hasFile": False, "status": "unknown"},
    "starting/messages": {"messages": [], "total": 0},
    "pi-1/final": {"stopReason": "stop", "timestamp": AT_MS},
    "claude-1/final": {"stopReason": "end_turn", "timestamp": AT, "model": "quill"},
}


@pytest.mark.parametrize(("url", "expected"), EXPECTED_FIELDS.items(), ids=EXPECTED_FIELDS)
def test_each_agent_has_the_fields_that_clients_expect(agents, url, expected):
    answer = agents.json(f"/sessions/{url}")
    assert {name: answer[name] for name in expected} == expected


def test_a_session_without_a_transcript_has_no_final_answer(agents):
    assert "not available yet" in agents.json("/sessions/starting/final")["error"]


@pytest.mark.parametrize(("source", "name"), [("pi", "input"), ("claude", "input_tokens"), ("hermes", "inputTokens")])
def test_usage_has_the_agents_own_token_names(agents, source, name):
    assert agents.json(f"/sessions/{source}-1/final")["usage"][name] == 10


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (" Run: Session: PI-1 ", "pi-1"),
        ("42", "openclaw-1"),
        ("agent:main:ci", "hermes-1"),
        ("-shop/claude-1.jsonl", "claude-1"),
        ("rollout-codex", "codex-1"),
        ("x42", "x42x"),
    ],
)
def test_a_pattern_finds_its_best_match(agents, pattern, expected):
    Session.objects.filter(key="dsh-1").update(key="x42x")
    assert agents.json(f"/sessions/{quote(pattern, safe='')}")["sessionId"] == expected


@pytest.fixture
def long_session(app):
    log = DshLog().turn("Go").step(bash("ls", "é" * 501), think="t" * 1001, say="s" * 2000).end()
    for number in range(30):
        log.exchange(f"Prompt {number}")
    app.ingest(log)
    return app


def test_the_earliest_messages_come_with_long_thinking_and_results_cut(long_session):
    _, asked, result = long_session.json("/sessions/s1/messages", limit=3)["messages"]
    assert asked["content"] == [
        {"type": "thinking", "content": "t" * 1000 + "...[truncated]"},
        {"type": "text", "content": "s" * 2000},
        {"type": "toolCall", "name": "bash", "arguments": {"command": "ls"}},
    ]
    assert result["content"] == [{"type": "toolResult", "toolName": "bash", "content": "é" * 500 + "...[truncated]"}]


@pytest.mark.parametrize(
    ("limit", "total"), [("", 50), ("x", 50), ("1&limit=2", 50), ("0", 0), ("-4", 0), ("9" * 19, 63)]
)
def test_a_strange_limit_is_read_as_the_original_reads_it(long_session, limit, total):
    assert long_session.json(f"/sessions/s1/messages?limit={limit}")["total"] == total


def test_nested_calls_are_not_messages(app):
    inner = {"rootCallId": "call_4_0", "subCallId": "n1", "name": "bash", "arguments": {"command": "ls"}}
    app.ingest(DshLog().exchange("Go", Call("run_code", {"code": "list()"}, during=[("tool/ptc-dispatch", inner)])))
    blocks = [block for message in app.json("/sessions/s1/messages")["messages"] for block in message["content"]]
    assert [block["type"] for block in blocks] == ["text", "toolCall", "toolResult", "text"]


def test_final_is_the_last_answer_and_waits_for_the_turn_to_end(app):
    log = DshLog(at=now_ms() - 60_000).turn("One").begin_step()

    def final():
        app.ingest(log)
        answer = app.json("/sessions/s1/final")
        return answer["text"], answer["isFinal"], answer["isProcessing"]

    assert final() == ("", False, True)
    log.step(say="First.").end().turn("Two").step(bash("ls"), say="Looking.")
    assert final() == ("Looking.", False, True)
    log.step(say="Second.").end()
    assert final() == ("Second.", True, False)


def test_json_is_compact_sorted_and_unescaped(app):
    app.ingest(DshLog().exchange("<折扣>"))
    response = app.client.get("/sessions/s1/messages?limit=1")
    assert response.content.decode().startswith('{"messages":[{"content":[{"content":"<折扣>","type":"text"}],"id"')
    assert response["Content-Type"] == "application/json; charset=utf-8"


def test_other_origins_are_not_allowed(app):
    app.ingest(DshLog().exchange("Hello"))
    assert "Access-Control-Allow-Origin" not in app.client.get("/sessions/s1/messages?limit=1")


def test_head_and_options_are_answered(app):
    assert app.client.head("/sessions").status_code == app.client.options("/sessions").status_code == 200


def test_post_is_refused_with_501(app):
    refused = app.client.post("/sessions")
    assert (refused.status_code, refused.content) == (501, b"Unsupported method ('POST')")


@pytest.mark.parametrize("path", ["/sessions/", "/sessions/s1/", "/sessions/s1/final/", "/health/"])
def test_a_path_that_ends_with_a_slash_is_not_found(app, path):
    app.ingest(DshLog().exchange("Hello"))
    assert app.json(path, 404) == {"error": "Not found"}


@pytest.mark.parametrize("path", ["/sessions/nobody", "/sessions/%20/final"])
def test_a_pattern_without_a_match_is_not_found(app, path):
    app.ingest(DshLog().exchange("Hello"))
    assert app.json(path, 404) == {"error": "Session not found"}


def test_health_and_stats_count_requests(app):
    before = app.json("/stats")
    app.json("/sessions/nobody", 404)
    health = app.json("/health")
    assert (health["status"], health["sources"]) == ("ok", list(SOURCES))
    more = {"total_connections": before["total_connections"] + 2, "bad_requests": before["bad_requests"] + 1}
    assert health["stats"] == before | more
