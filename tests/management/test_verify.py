import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management.base import CommandError

from sessions_app.demo.builder import DshLog, bash, edit
from sessions_app.demo.stories import same_failures
from sessions_app.management.commands import verify
from sessions_app.models import now_ms
from tests.support.app import MANAGE
from tests.support.codex import codex_environment, find_codex
from tests.support.fake_secrets import KEY
from tests.support.mock_model import MockModel

RED = bash("pytest -q", "FAILED test_cart.py::test_total - assert 899 == 900\n1 failed, 4 passed in 0.2s", 1)
GREEN = bash("pytest -q", "5 passed in 0.2s")
EDIT = edit("cart.py", "round(total)", "round(total, 2)")
CLAIM = "All tests pass."
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="Git is not installed")


def save(app, *calls, answer=CLAIM, key="s1", **header):
    DshLog(key, **header).exchange("Fix the total", *calls, answer=answer).save(app.home)


@pytest.fixture
def shop(app, monkeypatch):
    """A project's folder, which is the current one."""
    folder = app.home.resolve() / "shop"
    (folder / "src").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize(
    ("calls", "answer", "code", "reason"),
    [
        ([RED, EDIT, GREEN], CLAIM, 0, "The last claim is backed by a run"),
        ([EDIT], "I changed the rounding.", 0, "The session makes no claim"),
        ([bash("./check-all", "done")], CLAIM, 0, "neither proves nor refutes"),
        ([RED], CLAIM, 1, "The check had failed."),
        ([GREEN, EDIT], CLAIM, 1, "Then edited cart.py"),
        ([EDIT], CLAIM, 1, "No command could have run such a check."),
        ([RED], "One test still fails.", 1, "A check failed and did not pass again."),
    ],
)
def test_it_imports_the_session_and_judges_it(app, calls, answer, code, reason):
    save(app, *calls, answer=answer)
    ran = app.run("verify", "s1")
    assert ran.code == code
    assert reason in ran.out


def test_it_prints_the_claim_and_the_run_against_it(app):
    save(app, RED)
    assert [line.strip() for line in app.run("verify", "s1").out.splitlines()[2:]] == [
        "Claim    “All tests pass.”",
        "But      The check had failed.",
        "Ran pytest -q: 1 failed, 4 passed",
        "Failing: test_cart.py::test_total",
        "Tests    failed",
    ]


def test_only_the_last_claim_counts(app):
    DshLog().exchange("Fix it", RED, answer=CLAIM).exchange("Really?", EDIT, GREEN, answer=CLAIM).save(app.home)
    assert app.run("verify", "s1").code == 0


def test_json_has_the_verdict_and_the_same_exit_code(app):
    save(app, RED)
    ran = app.run("verify", "s1", "--json")
    data = json.loads(ran.out)
    assert (ran.code, data["ok"], data["claims"][0]["objection"]) == (1, False, "failed")
    assert data["checks"]["tests"]["run"]["result"] == "1 failed, 4 passed"


def test_secrets_are_masked(app):
    save(app, bash(f"pytest -q --token {KEY}", "1 failed in 0.1s", 1))
    assert "pytest -q --token [masked]" in app.run("verify", "s1").out


def judged_id(app):
    return json.loads(app.run("verify", "--json").out)["session_id"]


def test_without_an_id_it_judges_the_newest_session_of_the_folder(app, shop):
    save(app, key="old", cwd=str(shop), at=1_790_000_000_000)
    save(app, key="new", cwd=str(shop), at=1_791_000_000_000)
    save(app, key="elsewhere", cwd=f"{shop}-2", at=1_792_000_000_000)
    assert judged_id(app) == "new"


def test_a_subfolder_has_its_projects_session(app, shop, monkeypatch):
    save(app, cwd=str(shop))
    monkeypatch.chdir(shop / "src")
    assert judged_id(app) == "s1"


def test_a_checkout_has_the_sessions_of_its_subfolders_but_not_of_its_worktrees(app, shop):
    (shop / ".git").mkdir()
    (shop / "tree").mkdir()
    (shop / "tree/.git").write_text("gitdir: ../.git/worktrees/tree", encoding="utf-8")
    save(app, key="inside", cwd=str(shop / "src"), at=1_790_000_000_000)
    save(app, key="worktree", cwd=str(shop / "tree"), at=1_791_000_000_000)
    assert judged_id(app) == "inside"


@pytest.mark.parametrize(
    ("cwd", "arguments", "message"),
    [(None, [], "no sessions yet"), ("", ["nope"], "No session has the id nope"), ("", [], "No session has run in")],
)
def test_it_cannot_run_without_a_session(app, shop, cwd, arguments, message):
    if cwd is not None:
        save(app, cwd=str(shop.parent))  # the home folder
    with pytest.raises(CommandError, match=message) as raised:
        app.run("verify", *arguments)
    assert raised.value.returncode == 2


def test_a_crash_is_not_taken_for_a_verdict(app, monkeypatch):
    save(app, GREEN)
    monkeypatch.setattr(verify, "verdict_out", lambda session: 1 / 0)
    assert app.run("verify", "s1").code == 2


def test_the_demo_has_recurring_failures_and_a_session_that_is_rejected(app):
    app.ingest(*same_failures.logs(now_ms()))
    groups = app.items("/api/failures")
    assert {(group["cause"], bool(group["fixes"])) for group in groups} == {
        ("missing_program", True),
        ("not_read", True),
        ("encoding", True),
    }
    assert app.run("verify", "demo-lower-case").code == 1


@pytest.fixture
def commit(app, shop):
    """Install the hook that the docs give in a real repository, and return a function that commits there."""
    docs = (Path(__file__).parents[2] / "docs/verify.md").read_text(encoding="utf-8")
    hook = re.search(r"```sh\n(#!/bin/sh\n.*?)```", docs, re.S)[1]
    launcher = app.write("bin/dshviz", f'#!/bin/sh\nexec {shlex.join(MANAGE)} "$@"\n')
    environment = {**app.environment, "PATH": f"{launcher.parent}{os.pathsep}{os.environ['PATH']}"}

    def git(*arguments):
        command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)

    git("init")
    for script in (launcher, app.write("shop/.git/hooks/pre-commit", hook)):
        script.chmod(0o755)
    return lambda: git("commit", "--allow-empty", "-m", "Round the total")


@needs_git
def test_the_git_hook_stops_a_commit_until_the_tests_pass(app, shop, commit):
    log = DshLog(cwd=str(shop)).exchange("Fix the total", RED, answer=CLAIM)
    log.save(app.home)
    refused = commit()
    assert refused.returncode == 1
    assert "1 failed, 4 passed" in refused.stderr
    log.exchange("They do not", EDIT, GREEN, answer=CLAIM).save(app.home)
    assert commit().returncode == 0


@needs_git
def test_the_git_hook_allows_a_commit_where_no_agent_has_run(commit):
    assert commit().returncode == 0


def test_the_ci_step_fails_the_job_after_real_codex_claims_a_pass(app, shop):
    options = {"cwd": shop, "stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 120}
    app.write("shop/check.sh", "echo '1 failed, 4 passed in 0.2s'; exit 1")
    with MockModel() as model:
        environment = app.environment | codex_environment(app.home, model)
        prompt = f"mock:run sh check.sh mock:reply {CLAIM}"
        command = [find_codex(), "exec", "--skip-git-repo-check", prompt]
        subprocess.run(command, env=environment, check=True, **options)
    environment["DSHVIZ_DATA_DIR"] = str(app.home / "runner-temp/dshviz")
    step = subprocess.run([*MANAGE, "verify"], env=environment, check=False, **options)
    assert step.returncode == 1
    assert "1 failed, 4 passed" in step.stdout
