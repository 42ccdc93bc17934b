"""Gemini CLI's background commands, questions and folders."""

import pytest
import pyzstd

from sessions_app.agents.gemini.tools import describe
from sessions_app.models import FileChange, Session, ToolCall
from tests.agents.gemini_logs import PROJECT, Chat, shell, tool
from tests.agents.pi_logs import statuses


def started():
    return Chat().user("go").run(shell("Command is running in background. PID: 41. Initial output:\n"))


def listing(line):
    return tool("list_background_processes", f"- [PID 9] EXITED: `ls` (Exit Code: 5)\n- [PID 41] {line}")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("RUNNING: `make`", ("ok", None)),
        ("EXITED: `make` (Exit Code: 0)", ("ok", 0)),
        ("EXITED: `cd web\nmake` (Exit Code: 2)", ("nonzero", 2)),
        ("EXITED: `make` (Signal: 15)", ("error", None)),
    ],
)
def test_the_list_of_processes_tells_how_a_command_ended(app, line, expected):
    started().run(listing(line)).load(app)
    assert statuses(app) == [expected, ("ok", None)]


def test_output_that_is_read_later_belongs_to_its_command(app):
    read = tool("read_background_output", "error: no rule", pid=41)
    started().run(listing("EXITED: `make` (Exit Code: 2)")).run(read).load(app)
    assert ToolCall.objects.get(kind="shell").preview == "error: no rule"


@pytest.mark.parametrize(("how", "status"), [("successfully", "ok"), ("with error: lost", "error")])
def test_a_notification_is_no_prompt_and_gives_no_exit_code(app, how, status):
    body = f"[Background command completed {how}. Output saved to /tmp/background-41.log]\n\ntext"
    started().reply().user(f"Background execution update:\n<background_output>\n{body}\n</background_output>").load(app)
    assert (statuses(app), app.prompts()) == ([(status, None)], ["go"])


def test_a_write_of_the_same_text_adds_no_lines(app):
    shown = {"resultDisplay": {"fileDiff": "--- a.py\n+++ a.py\n"}}
    Chat().user("go").run(tool("write_file", fields=shown, file_path="a.py", content="a")).load(app)
    assert FileChange.objects.values_list("added", "removed").get() == (0, 0)


def test_a_question_waits_for_the_user():
    action = describe({"name": "ask_user", "args": {"questions": [{"question": "Which port?"}]}})
    assert (action.asks_user, action.subject) == (True, "Which port?")


def test_chats_under_the_macos_sandbox_are_found(app):
    Chat().user("go").save(app, ".cache/.gemini/tmp/shop/chats/session-1.jsonl")
    app.ingest()
    assert app.ids() == ["s1"]


def test_a_windows_directory_gets_its_capitals_back(app):
    app.write(f"{PROJECT}/.project_root", "c:\\work\\shop")
    Chat().user("<session_context>\nFolders:\n  - C:\\Work\\Shop\n</session_context>").user("go").load(app)
    assert Session.objects.get().cwd == "C:\\Work\\Shop"


def test_an_old_chat_that_was_compressed_is_read(app):
    document = Chat().user("go").reply().save_document(app, "chat.json")
    packed = app.write("chat.json.zst", pyzstd.compress(document.read_bytes()))
    assert (app.run("ingest", packed).code, app.prompts()) == (0, ["go"])
