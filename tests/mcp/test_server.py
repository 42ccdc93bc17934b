"""`dshviz mcp` in a process of its own."""

import json
import subprocess
import sys

from sessions_app.demo.builder import DshLog, bash
from tests.support.app import MANAGE
from tests.support.codex import codex_environment, find_codex
from tests.support.failures import no_pnpm, sessions_with
from tests.support.mock_model import MockModel
from tests.support.stores import sqlite_only

TOOLS = ["search", "list_sessions", "show_session", "read_events", "find_fix", "file_history", "usage"]


def test_it_offers_seven_tools_that_only_read(stdio_agent):
    tools = stdio_agent.portal.call(stdio_agent.client.list_tools).tools
    assert [tool.name for tool in tools if tool.annotations.read_only_hint and tool.description] == TOOLS


def test_it_sees_sessions_that_are_new_since_it_started(app, stdio_agent):
    assert stdio_agent.items("list_sessions") == []
    DshLog("new").exchange("修复库存").save(app.home)
    assert [item["quoted"]["title"] for item in stdio_agent.items("list_sessions")] == ["修复库存"]


def test_it_prints_only_messages_and_ends_with_its_input(app):
    DshLog().exchange("Hello").save(app.home)
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "list_sessions", "arguments": {}}},
    ]
    with app.spawn("mcp", stdin=subprocess.PIPE) as process:
        process.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages))
        process.stdin.flush()
        answers = [json.loads(process.stdout.readline()) for _ in range(2)]
        rest, errors = process.communicate()
    assert [answer["id"] for answer in answers if "result" in answer] == [1, 2]
    assert (rest, errors, process.returncode) == ("", "", 0)


@sqlite_only
def test_a_store_that_cannot_be_opened_is_explained(app, request):
    (app.data / "dshviz.sqlite3").write_text("This is not a database. " * 100, encoding="utf-8")
    assert "cannot open its store" in request.getfixturevalue("stdio_agent").error("list_sessions")


def test_other_commands_do_not_load_the_sdk(app):
    command = [sys.executable, "-X", "importtime", *MANAGE[1:], "--help"]
    imports = subprocess.run(command, env=app.environment, capture_output=True, text=True, check=True).stderr
    assert "sessions_app.management.upgrade" in imports
    assert "mcp.server" not in imports


def test_real_codex_asks_for_a_fix(app):
    for log in sessions_with([no_pnpm(), bash("npm install")]):
        log.save(app.home)
    with MockModel() as model:
        environment = app.environment | codex_environment(app.home, model)

        def codex(*arguments):
            options = {"env": environment, "cwd": app.home, "stdin": subprocess.DEVNULL, "capture_output": True}
            subprocess.run([find_codex(), *arguments], **options, timeout=120, check=True)

        codex("mcp", "add", "dshviz", "--env", f"DSHVIZ_DATA_DIR={app.data}", "--", *MANAGE, "mcp")
        # Codex would go on without a server that starts slowly on a busy machine.
        wait = ("-c", "mcp_servers.dshviz.required=true", "-c", "mcp_servers.dshviz.startup_timeout_sec=60")
        prompt = 'mock:mcp dshviz find_fix {"error": "zsh: command not found: pnpm"}'
        codex("exec", "--skip-git-repo-check", *wait, prompt)
    assert "npm install" in model.requests[-1].tool_outputs[0]
