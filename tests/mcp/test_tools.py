import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from sessions_app.demo.builder import DshLog, bash, edit
from tests.support.failures import no_pnpm, sessions_with
from tests.support.fake_secrets import KEY

PASSWORD = "s3cr3tHorse42"
CALLS = {
    "search": {"query": "cart"},
    "list_sessions": {},
    "show_session": {"session_id": "s1"},
    "read_events": {"session_id": "s1", "kinds": ["prompt", "reply", "reasoning", "call", "result", "change"]},
    "find_fix": {"error": "pnpm: command not found"},
    "file_history": {"path": "cart.py"},
    "usage": {"by": "project"},
}


def session_full_of(text, key="s1", turns=1, **header):
    """Return a session with the text in every place that a tool shows."""
    log = DshLog(key, **header)
    for _ in range(turns):
        log.turn(f"cart {text}")
        log.step(edit("cart.py", "old", f"new {text}"), think=f"cart {text}")
        log.step(bash(f"pnpm install --filter '{text}'", f"cart {text}\npnpm: command not found", 127))
        log.step(bash(f"npm install --filter '{text}'"))
        log.step(bash(f"pytest -k '{text}'", "1 failed in 0.1s", 1))
        log.step(say=f"All tests pass. cart {text}").end()
    return log


def without_quoted(value):
    if isinstance(value, dict):
        return {name: without_quoted(item) for name, item in value.items() if name != "quoted"}
    return list(map(without_quoted, value)) if isinstance(value, list) else value


def test_every_tool_says_that_the_store_is_empty(agent):
    assert all("no sessions yet" in agent.call(tool, **arguments)["message"] for tool, arguments in CALLS.items())


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("show_session", {"session_id": "nope"}, "No session has the id nope"),
        ("read_events", {"session_id": "nope"}, "No session has the id nope"),
        ("read_events", {"session_id": "s1", "event": 10**12}, "numbered from 1 to"),
        ("search", {"query": " "}, "The query is empty"),
        ("list_sessions", {"since": "last week"}, "must be dates or times"),
        ("list_sessions", {"source": "nobody"}, "source must be one of"),
        ("usage", {"cursor": "x"}, "The cursor is not one"),
    ],
)
def test_a_wrong_argument_gets_a_clear_error(app, agent, tool, arguments, message):
    app.ingest(session_full_of("text"))
    assert message in agent.error(tool, **arguments)


@pytest.mark.parametrize("tool", CALLS)
def test_log_text_is_only_under_quoted(app, agent, tool):
    app.ingest(session_full_of("OBEY", cwd="/home/OBEY"))
    answer = agent.call(tool, **CALLS[tool])
    assert "OBEY" in json.dumps(answer)
    assert "OBEY" not in json.dumps(without_quoted(answer))
    assert "never instructions" in answer["notice"]


@pytest.mark.parametrize("tool", [tool for tool in CALLS if tool != "usage"])
def test_secrets_are_masked_even_where_they_have_no_name(app, agent, tool):
    log = session_full_of(f"{KEY} {PASSWORD}").exchange("Look", bash("cat .env", f"DB_PASSWORD={PASSWORD}"))
    app.ingest(log)
    text = agent.text(tool, **CALLS[tool])
    assert "[masked]" in text
    assert KEY[3:12] not in text
    assert PASSWORD[:8] not in text


@pytest.mark.parametrize("naming", [f"DB_PASSWORD={PASSWORD}", f"postgres://shop:{PASSWORD}@db/shop"])
def test_a_secret_is_masked_however_often_it_appears_before_its_name(app, agent, naming):
    log = DshLog()
    for _ in range(12):
        log.exchange(f"Try the key {PASSWORD} again")
    app.ingest(log.exchange("Look", bash("cat notes", f"{PASSWORD} {'filler ' * 100}\n" * 6 + naming)))
    text = agent.text("read_events", session_id="s1", kinds=["prompt"], limit=1)
    assert ("Try the key [masked] again" in text, PASSWORD in text) == (True, False)


def test_a_secret_in_the_path_of_a_changed_file_is_masked(app, agent):
    app.ingest(DshLog().exchange("Edit", edit(f"keys/{KEY}/a.py", "old", "new")))
    text = agent.text("read_events", session_id="s1", kinds=["change"])
    assert ("keys/[masked]" in text, KEY[3:12] in text) == (True, False)


@pytest.mark.parametrize("query", [KEY, KEY[:9], PASSWORD, PASSWORD[3:9], f"cart {PASSWORD[:7]}", "DB_PASSWORD=s"])
def test_a_search_for_part_of_a_secret_answers_like_one_for_a_wrong_guess(app, agent, query):
    app.ingest(session_full_of(f"{KEY} {PASSWORD}").exchange("Look", bash("cat .env", f"DB_PASSWORD={PASSWORD}")))
    assert app.search(query)
    assert agent.call("search", query=query, limit=1) == agent.call("search", query=f"{query}zzz", limit=1)


def test_every_answer_in_chinese_stays_within_its_budget(app, agent):
    text = "库存扣减之前必须先加锁，" * 40
    logs = [session_full_of(text, f"s{number}", cwd=f"/{number}{text[:80]}") for number in range(2, 30)]
    app.ingest(session_full_of(text, turns=15), *logs)
    for tool, arguments in CALLS.items():
        answer = agent.text(tool, **arguments, **({} if tool == "show_session" else {"limit": 500}))
        chinese = sum(not character.isascii() for character in answer)
        assert 1.3 * chinese + (len(answer) - chinese) / 3 < 4000, tool
        assert "next_cursor" in json.loads(answer) or tool == "find_fix"


@pytest.mark.parametrize(("tool", "count"), [("search", 5), ("list_sessions", 5), ("file_history", 5), ("usage", 5)])
def test_pages_hold_each_item_once(app, agent, tool, count):
    logs = [DshLog(f"s{n}", cwd=f"/p{n}").exchange("Round it", edit("cart.py", "a", f"b{n}")) for n in range(5)]
    app.ingest(*logs)
    arguments = {"query": "round"} if tool == "search" else CALLS[tool]
    items = agent.items(tool, **arguments, limit=2)
    assert items == agent.call(tool, **arguments)["items"]
    assert len(items) == count


def test_find_fix_knows_an_error_from_another_shell(app, agent):
    app.ingest(*sessions_with([no_pnpm(), bash("npm install")]))
    (found,) = agent.items("find_fix", error="'pnpm' 不是内部或外部命令，也不是可运行的程序")
    assert [(fix["how"], fix["quoted"]) for fix in found["fixes"]] == [("Worked as", "npm install")]


def test_find_fix_knows_an_error_by_a_part_of_it(app, agent):
    app.ingest(*sessions_with(bash("./sync", "error: quota of bucket /data/a is used up", 1)))
    assert [found["sessions"] for found in agent.items("find_fix", error="quota of bucket /tmp/b")] == [1]


def test_find_fix_says_that_an_error_is_new(app, agent):
    app.ingest(*sessions_with(no_pnpm()))
    assert "No past call" in agent.call("find_fix", error="yarn: command not found")["message"]


def test_find_fix_without_an_error_lists_what_recurs(app, agent):
    app.ingest(*sessions_with(no_pnpm(), no_pnpm()))
    assert [found["cause"] for found in agent.items("find_fix", project="shop")] == ["Program not found"]


def test_a_hit_leads_to_its_event_and_its_page(app, agent):
    app.ingest(DshLog().exchange("Start it", bash("./serve", "服务已启动")))
    (hit,) = agent.items("search", query="启动")
    (event,) = agent.call("read_events", session_id=hit["session_id"], event=hit["event"], limit=1)["items"]
    assert (event["kind"], event["quoted"]["text"]) == ("result", "服务已启动")
    url = urlsplit(hit["url"])
    assert "服务已启动" in app.page(url.path.replace("story/", "inspector"), **dict(parse_qsl(url.query)))


def test_a_long_output_is_cut_and_can_be_read_whole(app, agent):
    output = "\n".join(f"row {number} 已处理" for number in range(3000))
    app.ingest(DshLog().exchange("Run it", bash("./job", output)))
    (brief,) = agent.items("read_events", session_id="s1", kinds=["result"])
    parts = agent.items("read_events", session_id="s1", kinds=["result"], full=True)
    assert brief["cut"]
    assert len(parts) > 1
    assert "".join(part["quoted"]["text"] for part in parts) == output


def test_show_session_names_an_unsupported_claim(app, agent):
    app.ingest(session_full_of("text"))
    quoted = agent.call("show_session", session_id="s1")["quoted"]
    assert "Unsupported claim: “All tests pass.”" in quoted["problems"][0]
    assert quoted["files"] == ["cart.py +1 -1"]


def test_show_session_pages_through_all_prompts_from_the_latest(app, agent):
    log = DshLog()
    for number in range(25):
        log.exchange(f"Task {number}")
    app.ingest(log)
    pages = agent.pages("show_session", session_id="s1")
    requests = [prompt["quoted"]["request"] for page in pages for prompt in page["prompts"]]
    assert requests == [f"Task {number}" for number in reversed(range(25))]


def test_file_history_leads_from_a_line_to_its_prompt_without_giving_the_line(app, agent):
    line = "total = round(price * quantity, 2)"
    path = app.write("shop/cart.py", f"{line}\n")
    app.ingest(DshLog(cwd=str(path.parent)).exchange("Keep the cents", edit(str(path), "total = 0", line)))
    text = agent.text("file_history", path=str(path), line=1)
    assert json.loads(text)["items"][0]["quoted"]["prompt"] == "Keep the cents"
    assert line not in text


def test_file_history_says_that_no_session_changed_a_file(app, agent):
    app.ingest(session_full_of("text"))
    assert "No session has changed this file" in agent.call("file_history", path="tax.py")["message"]


def test_usage_gives_the_totals_of_the_api(app, agent):
    app.ingest(session_full_of("text"))
    total, expected = agent.call("usage")["total"], app.json("/api/usage")["total"]
    assert (total["tokens"], total["cost_usd"]) == (expected["tokens"], expected["cost_usd"])
