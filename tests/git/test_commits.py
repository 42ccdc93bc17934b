"""Commits as the API lists them, for each agent and each kind of session."""

import pytest

from sessions_app.demo.builder import DshLog, bash
from tests.agents import gemini_logs, openclaw_logs, pi_logs, rollouts
from tests.agents import hermes_home as hermes
from tests.agents.claude_logs import ClaudeLog, notification
from tests.agents.promises import assert_grows_like_a_whole_import

COMMIT = "git commit -m 'Round the total'"
HEADER = "[fix/cart 1a2b3c4] Round the total\n 1 file changed, 2 insertions(+)"


def commit(hash, message, branch="main"):
    return bash(f"git commit -m '{message}'", f"[{branch} {hash}] {message}\n 1 file changed")


def listed(app, *names, **params):
    return [tuple(item[name] for name in names) for item in app.items("/api/commits", **params)]


def _save_hermes(app):
    messages = [{"role": "session_meta"}, hermes.user("Go."), *hermes.shell("c1", COMMIT, HEADER)]
    app.write(".hermes/sessions/20231115_060000_ab.jsonl", messages)


def _pi_log(tool):
    log = pi_logs.PiLog()
    log.user("Go.")
    log.tool(pi_logs.call(tool, command=COMMIT), HEADER)
    return log


SAVERS = {
    "dsh": lambda app: DshLog().exchange("Go.", bash(COMMIT, HEADER)).save(app.home),
    "claude": lambda app: ClaudeLog().prompt("Go.").bash(COMMIT, HEADER).save(app.home),
    "codex": lambda app: rollouts.Rollout().exchange("Go.", rollouts.shell(COMMIT, HEADER)).save(app),
    "gemini": lambda app: (
        gemini_logs.Chat().user("Go.").run(gemini_logs.tool("run_shell_command", f"Output: {HEADER}", command=COMMIT))
    ).save(app),
    "pi": lambda app: pi_logs.save(app, _pi_log("bash")),
    "openclaw": lambda app: openclaw_logs.save(app, _pi_log("exec")),
    "hermes": _save_hermes,
}


@pytest.mark.parametrize("source", SAVERS)
def test_a_commit_of_every_agent_leads_to_its_call(app, source):
    SAVERS[source](app)
    app.ingest()
    (found,) = app.items("/api/commits")
    assert (found["hash"], found["message"], found["branch"]) == ("1a2b3c4", "Round the total", "fix/cart")
    assert (found["source"], found["event"]) == (source, app.of(found["session_id"], "tools")[0]["event"])


@pytest.mark.parametrize(
    ("script", "output", "expected"),
    [
        (COMMIT, "[main (root-commit) 1a2b3c4] Round the total", ("1a2b3c4", "main", "commit")),
        (COMMIT, "[main（根提交） 1a2b3c4] Round the total", ("1a2b3c4", "main", "commit")),
        (COMMIT, "[分离头指针 1a2b3c4] Round the total", ("1a2b3c4", None, "commit")),
        (COMMIT, "\x1b(B\x1b[m[main 1a2b3c4] Round the total\r\n", ("1a2b3c4", "main", "commit")),
        (f"{COMMIT} --amend", "[main 1a2b3c4] Round the total", ("1a2b3c4", "main", "amend")),
        (
            "git add -A; git commit -q -m @'\nRound the total\n\nIt's off.\n'@\ngit push 2>&1 | Select-Object -Last 2",
            "To https://example.org/shop\r\n   9999999..1a2b3c4  main -> main",
            ("1a2b3c4", None, "commit"),
        ),
        (
            "$message = 'Round the total'; & git.exe -C C:\\shop commit -q -m $message; git log --oneline -2",
            "1a2b3c4 (HEAD -> main) Round the total\r\n9999999 Start",
            ("1a2b3c4", None, "commit"),
        ),
    ],
)
def test_a_commit_is_read_in_any_shell_and_language(app, script, output, expected):
    app.ingest(DshLog().exchange("Go.", bash(script, output)))
    assert listed(app, "hash", "branch", "kind", "message") == [(*expected, "Round the total")]


@pytest.mark.parametrize(
    "call",
    [
        bash(COMMIT, "", approval="rejected", error=True),
        bash(COMMIT, None),
        bash("cat commit.log", HEADER),
        bash("pytest tests/test_commit.py", HEADER),
        bash(f"{COMMIT}; cat old.log", "nothing to commit\n[main 9999999] An old one\n 1 file changed"),
        bash("pytest && git commit -qm x; echo done", "1 failed, 2 passed\ndone"),
    ],
)
def test_a_commit_that_was_not_made_is_not_listed(app, call):
    app.ingest(DshLog().exchange("Go.", call))
    assert app.items("/api/commits") == []


def test_a_quiet_commit_gets_its_hash_from_a_later_log_and_its_branch_from_the_session(app):
    status = bash("git status", "On branch fix/cart")
    log = bash("git log --oneline", "1a2b3c4 Round the total\n9999999 Start")
    app.ingest(DshLog().exchange("Go.", status, bash(f"{COMMIT} -q"), log))
    assert listed(app, "hash", "branch") == [("1a2b3c4", "fix/cart")]


def test_a_background_commit_is_listed_once_however_the_log_grows(app):
    log = ClaudeLog().prompt("Go.").background(f"{COMMIT} && make").user(notification("b1", "done (exit code 0)"))
    for _ in range(2):
        log.call("Read", {"file_path": "/t/tasks/b1.output"}).result(HEADER)
    assert_grows_like_a_whole_import(app, log.say("Done.").save(app.home))
    assert listed(app, "hash") == [("1a2b3c4",)]


def test_the_commits_that_a_fork_inherited_are_its_parents(app):
    parent = DshLog().exchange("Go.", commit("1111111", "Before"))
    fork = parent.fork("fork").exchange("On.", commit("2222222", "After"))
    app.ingest(parent, fork)
    assert listed(app, "hash", "session_id") == [("2222222", "fork"), ("1111111", "s1")]
    assert [each["hash"] for each in app.json("/api/sessions/fork/git")["commits"]] == ["2222222"]


def test_a_subagents_commits_count_for_its_parent(app):
    parent = DshLog().exchange("Go.", commit("1111111", "Own"))
    app.ingest(parent, parent.subagent("child", "Fix").exchange("Fix.", commit("2222222", "Helped", "fix/cart")))
    commits = app.json("/api/sessions/s1/git")["commits"]
    assert [(each["hash"], each["session_id"]) for each in commits] == [("1111111", "s1"), ("2222222", "child")]


@pytest.mark.parametrize("query", ["1a2b", "1A2B3C4", "1a2b3c4" + "d" * 33, "TOTAL round"])
def test_a_commit_is_found_by_a_short_or_full_hash_or_by_words(app, query):
    app.ingest(DshLog().exchange("Go.", commit("1a2b3c4", "Round the total"), commit("1a2c000", "Other")))
    assert listed(app, "hash", q=query) == [("1a2b3c4",)]


def test_commits_are_paged_newest_first(app):
    app.ingest(DshLog().exchange("Go.", *(commit(str(digit) * 7, f"Step {digit}") for digit in range(5))))
    assert listed(app, "message", limit=2) == [(f"Step {digit}",) for digit in reversed(range(5))]


def test_commits_are_filtered_by_project_and_branch(app):
    shop = DshLog().exchange("Go.", commit("1111111", "A"), commit("2222222", "B", "fix"))
    app.ingest(shop, DshLog("s2", cwd="/srv/blog").exchange("Go.", commit("3333333", "C", "fix")))
    assert listed(app, "message", project="shop", branch="fix") == [("B",)]


def test_a_reindex_and_forgetting_leave_no_extra_commit(app):
    app.ingest(DshLog().exchange("Go.", commit("1111111", "A")), DshLog("s2").exchange("Go.", commit("2222222", "B")))
    app.run("reindex")
    app.run("forget", "s2", "--yes")
    assert listed(app, "message") == [("A",)]
