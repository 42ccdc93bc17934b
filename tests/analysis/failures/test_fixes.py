"""What counts as the fix of a failed call."""

import pytest

from sessions_app.demo.builder import Call, DshLog, bash, edit, read
from tests.support.failures import groups_of, no_pnpm

UNREAD = edit("cart.py", "a", "b", "Error: the file has not been read yet", error=True)
NO_LOCK = bash("git commit -m Tidy", "fatal: Unable to create '/shop/.git/index.lock': File exists.", 128)
NO_PYTEST = bash("pytest -q", "bash: pytest: command not found", 127)

FIXED = {
    "another launcher": ([NO_PYTEST, bash("uv run pytest -q | tail", "3 passed")], "other_command", "uv run pytest -q"),
    "a run that starts and is red": (
        [NO_PYTEST, bash("source .venv/bin/activate && pytest -q", "1 failed, 2 passed in 0.1s", 1)],
        "other_command",
        "source .venv/bin/activate && pytest -q",
    ),
    "another program": (
        [no_pnpm(), bash("ls"), bash("npm install", "added 3 packages")],
        "other_command",
        "npm install",
    ),
    "an install": (
        [no_pnpm(), bash("mkdir out"), bash("npm i -g pnpm"), bash("touch a"), bash("pnpm install")],
        "ran_first",
        "npm i -g pnpm",
    ),
    "one command between": (
        [NO_LOCK, bash("ls .git"), bash("rm .git/index.lock"), bash("git commit -m Tidy")],
        "ran_first",
        "rm .git/index.lock",
    ),
    "an edit between": (
        [bash("./serve", "error: address already in use", 1), edit("ports.ini", "80", "81"), bash("./serve")],
        "edited_first",
        "ports.ini",
    ),
    "PowerShell's separator": (
        [bash("cd web && npm ci", "标记“&&”不是此版本中的有效语句分隔符。", 1), bash("cd web; npm ci")],
        "other_command",
        "cd web; npm ci",
    ),
    "a switch": (
        [NO_LOCK, Call("bash", {"command": "git commit -m Tidy", "sandbox": "off", "justification": "lock"})],
        "other_arguments",
        'sandbox="off"',
    ),
    "a read": ([UNREAD, read("cart.py", "a"), edit("cart.py", "a", "b")], "read_first", ""),
    "a path": (
        [read("cart.py", "File not found", error=True), read("shop/cart.py", "a")],
        "other_path",
        "shop/cart.py",
    ),
    "a retry": ([NO_LOCK, bash("git commit -m Tidy")], "retried", ""),
}


@pytest.mark.parametrize(("calls", "kind", "text"), FIXED.values(), ids=FIXED)
def test_the_fix_is_what_was_different_when_it_worked(app, calls, kind, text):
    (group,) = groups_of(app, calls, calls[0])
    assert [(fix["kind"], fix["text"], fix["session_id"]) for fix in group["fixes"]] == [(kind, text, "s1")]


NOT_FIXED = {
    "other work follows": [no_pnpm(), bash("git status"), bash("make docs")],
    "only its version is asked": [no_pnpm(), bash("pnpm --version", "9.0.0")],
    "it fails again behind a pipe": [no_pnpm(), bash("pnpm install | tail", "bash: pnpm: command not found")],
    "another commit works": [NO_LOCK, bash("git commit -m Other")],
    "too much happens between": [NO_LOCK, bash("make a"), bash("make b"), bash("make c"), bash("git commit -m Tidy")],
    "another file is edited": [UNREAD, read("tax.py", "a"), edit("tax.py", "a", "b")],
    "a guard is avoided": [
        Call("bash", {"command": "git push -f"}, "Blocked by policy", error=True),
        bash("git push -f --no-verify"),
    ],
}


@pytest.mark.parametrize("calls", NOT_FIXED.values(), ids=NOT_FIXED)
def test_no_fix_is_named_unless_the_log_shows_one(app, calls):
    (group,) = groups_of(app, calls, calls[0])
    assert group["fixes"] == []


def test_a_call_made_beside_the_failed_one_is_no_fix(app):
    together = DshLog("together").turn("Install").step(no_pnpm(), bash("npm install")).step(say="Done.").end()
    app.ingest(together)
    assert groups_of(app, no_pnpm())[0]["fixes"] == []


def test_a_retry_after_the_user_has_spoken_is_no_fix(app):
    app.ingest(DshLog("helped").exchange("Commit", NO_LOCK).exchange("Try now", bash("git commit -m Tidy")))
    assert groups_of(app, NO_LOCK)[0]["fixes"] == []


def test_a_fix_that_is_appended_to_the_log_is_found(app):
    growing = DshLog("growing").turn("Install").step(no_pnpm())
    app.ingest(growing)
    app.ingest(growing.step(bash("npm install")).step(say="Done.").end())
    (group,) = groups_of(app, no_pnpm())
    assert (group["count"], [fix["text"] for fix in group["fixes"]]) == (2, ["npm install"])
