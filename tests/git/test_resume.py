import shutil
import subprocess
import sys

import pytest

from sessions_app.demo.builder import DshLog
from tests.agents import claude_logs, gemini_logs, openclaw_logs, pi_logs, rollouts
from tests.agents import hermes_home as hermes

ODD_NAMES = ["my shop", "it's", "a\\'; touch x; '", '$(touch x) `touch x` "!', "商店 [1]", "it’s; ni x"]


def only_command(app):
    app.ingest()
    (session,) = app.items("/api/sessions")
    return session["resume_command"]


def pi_log(key="s1", cwd="/srv/shop", **more):
    log = pi_logs.PiLog(key, cwd=cwd, **more)
    log.exchange("Go.")
    return log


@pytest.mark.parametrize(
    ("save", "ending"),
    [
        (lambda app: claude_logs.ClaudeLog().prompt("Go.").save(app.home), "cd /srv/shop && claude --resume s1"),
        (lambda app: rollouts.Rollout(key="s1").exchange("Go.").save(app), " && codex resume s1"),
        (lambda app: gemini_logs.Chat().user("Go.").save(app), "gemini --resume s1"),
        (lambda app: pi_logs.save(app, pi_log()), " && pi --session s1"),
        (lambda app: DshLog().exchange("Go.").save(app.home), " && dsh --profile headless --session-id s1 -"),
        (
            lambda app: app.write(
                ".hermes/profiles/work/sessions/s1.jsonl", [{"role": "session_meta"}, hermes.user("Go")]
            ),
            "hermes --profile work --resume s1",
        ),
    ],
)
def test_each_agent_has_its_own_command(app, save, ending):
    save(app)
    assert only_command(app).endswith(ending)


def test_openclaw_resumes_only_the_latest_session_of_a_key(app):
    for key, now in (("old", pi_logs.START), ("new", pi_logs.START + 60_000)):
        openclaw_logs.save(app, pi_log(key, now=now))
        openclaw_logs.save_index(app, {"agent:main:main": {"sessionId": key}})
        app.ingest()
    assert app.session("old")["resume_command"] is None
    assert app.session("new")["resume_command"] == "cd /srv/shop && openclaw tui --session agent:main:main"


def test_a_log_from_windows_gets_a_powershell_command(app):
    pi_logs.save(app, pi_log("1e5", "\\\\?\\c:\\it's $here"))
    assert only_command(app) == "Set-Location -LiteralPath 'C:\\it''s $here' -ErrorAction Stop; pi --session '1e5'"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not allow these folder names")
@pytest.mark.parametrize("shell", [shell for shell in ("sh", "bash", "zsh", "fish") if shutil.which(shell)])
@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_real_shell_passes_any_folder_and_id_on_unchanged(app, tmp_path, shell, name):
    folder = tmp_path / name
    folder.mkdir()
    program = app.write("bin/pi", '#!/bin/sh\nprintf "%s\\n" "$PWD" "$@"')
    program.chmod(0o755)
    app.write(".pi/agent/sessions/x/log.jsonl", pi_log(name, str(folder)).entries)
    command = [shutil.which(shell), "-c", only_command(app)]
    env = {"PATH": str(program.parent), "HOME": str(app.home), "LC_ALL": "C.UTF-8"}
    ran = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert ran.stdout.splitlines() == [str(folder), "--session", name]


@pytest.mark.parametrize(
    ("key", "cwd"), [("--yolo", "/srv/shop"), ("s1", "/srv/\x1b[201~"), ("a\nb", "/srv/shop"), ("a&b", "C:\\shop")]
)
def test_no_command_is_offered_that_would_be_unsafe_to_paste(app, key, cwd):
    app.write(".pi/agent/sessions/x/log.jsonl", pi_log(key, cwd).entries)
    assert only_command(app) is None


def test_a_subagent_cannot_be_resumed(app):
    parent = DshLog().exchange("Go.")
    app.ingest(parent, parent.subagent("child", "Look").exchange("Look."))
    assert app.session("child")["resume_command"] is None


def test_a_session_whose_log_was_deleted_cannot_be_resumed(app):
    path = pi_logs.save(app, pi_log())
    app.ingest()
    path.unlink()
    assert only_command(app) is None


def test_an_archived_session_cannot_be_resumed(app):
    rollouts.Rollout().exchange("Go.").save(app, ".codex/archived_sessions")
    assert only_command(app) is None
