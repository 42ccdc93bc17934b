import pytest

from sessions_app.demo.builder import DshLog, bash
from tests.agents import hermes_home as hermes
from tests.agents import rollouts
from tests.agents.claude_logs import ClaudeLog
from tests.agents.promises import assert_grows_like_a_whole_import


def test_claude_codes_branch_is_the_last_that_its_lines_name(app):
    log = ClaudeLog().prompt("Go.", gitBranch="main").say("Here.", gitBranch="fix/cart").say("Away.", gitBranch="HEAD")
    assert_grows_like_a_whole_import(app, log.save(app.home))
    assert app.session()["branch"] == "fix/cart"
    assert app.json("/api/sessions/s1/git")["branches"] == ["main", "fix/cart"]


def test_the_logs_own_field_wins_over_gits_output(app):
    log = ClaudeLog().prompt("Go.", gitBranch="main")
    log.bash("git checkout fix; git checkout -q -", "Switched to branch 'fix'", gitBranch="main")
    log.say("Done.", gitBranch="main").save(app.home)
    app.ingest()
    assert app.session()["branch"] == "main"


def test_codexs_branch_starts_as_its_header_says_and_follows_a_switch(app):
    switch = rollouts.shell("git switch -c fix", "Switched to a new branch 'fix'")
    log = rollouts.Rollout(git={"branch": "main"}).exchange("Go.", switch)
    rollouts.load(app, log)
    assert app.json(f"/api/sessions/{log.key}/git")["branches"] == ["main", "fix"]


def test_hermes_names_its_branch_in_the_system_prompt(app):
    system = {"role": "system", "content": "Workspace:\n- Root: /srv/shop\n- Branch: fix → origin/fix\n"}
    app.write(".hermes/sessions/s1.jsonl", [{"role": "session_meta"}, system, hermes.user("Go.")])
    app.ingest()
    assert app.session()["branch"] == "fix"


@pytest.mark.parametrize(
    ("script", "output", "branch"),
    [
        ("git status", "On branch fix/cart\nnothing to commit", "fix/cart"),
        ("git status", "位于分支 修复\r\n", "修复"),
        ("git status -sb", "## fix...origin/fix [ahead 1]\n M a.py", "fix"),
        ("cd web && git branch --show-current", "fix\n", "fix"),
        ("git branch", "  main\n* fix", "fix"),
        ("git status; git checkout -b fix", "On branch main\n切换到一个新分支 'fix'", "fix"),
        ("git checkout -q -b fix", "", "fix"),
        ("git commit -m x", "[fix 1a2b3c4] x", "fix"),
        ("git rev-parse --abbrev-ref HEAD", "HEAD", None),
        ("git -C ../blog status", "On branch fix", None),
        ("cd .worktrees/fix && git status", "On branch fix", None),
        ("git status -s; cat README.md", "## Install", None),
        ("cat git-status.txt", "On branch fix", None),
    ],
)
def test_without_a_field_the_branch_comes_from_gits_output_in_the_sessions_folder(app, script, output, branch):
    app.ingest(DshLog().exchange("Go.", bash(script, output)))
    assert app.session()["branch"] == branch
