"""Scripts run against a real Git, whose own list of new commits is the right answer."""

import os
import shutil
import subprocess
import sys

import pytest

from sessions_app.demo.builder import DshLog, bash

pytestmark = pytest.mark.skipif(sys.platform == "win32" or not shutil.which("git"), reason="it needs Bash and Git")

SETUP = """
git init -q --bare ../remote.git; git init -q -b main; git remote add origin ../remote.git
echo 1 > a.txt; git add .; git commit -qm 'Start'; git push -qu origin main
git checkout -qb side; echo 2 > b.txt; git add .; git commit -qm 'Side one'; echo 3 > c.txt; git add .
git commit -qm 'Side two'; git checkout -qb clash main; echo 4 > a.txt; git commit -qam 'Clash'
git checkout -q main; echo 5 > a.txt; git commit -qam 'Main moves on'; git push -q
"""
CHANGE = "echo 6 >> a.txt; "
SCRIPTS = {
    "plain": CHANGE + "git commit -am 'Round the total'",
    "two": CHANGE + "git commit -am First && " + CHANGE + "git commit -am Second",
    "chinese": CHANGE + "git commit -am '修复合计'",
    "amend": "git commit --amend -m 'Better words'",
    "quiet": CHANGE + "git commit -qam 'Round the total'",
    "quiet, log": CHANGE + "git commit -qam 'Round the total'; git log --oneline",
    "quiet, full log": CHANGE + "git commit -qam 'Round the total'; git log -2",
    "quiet, status": CHANGE + "git add . && git commit -q -m 'Round the total'; git status",
    "quiet, push": CHANGE + "git commit -qam 'Round the total' && git push 2>&1 | tail -1",
    "quiet amend": CHANGE + "git commit -qa --amend --no-edit && git rev-parse HEAD",
    "redirected": CHANGE + "git commit -am 'Round the total' >/dev/null; echo done",
    "substitution": CHANGE + "git commit -qam \"$(cat <<'EOF'\nRound the total\n\nIt's off.\nEOF\n)\"",
    "here-document": CHANGE + "git commit -qa -F - <<'EOF'\nRound the total\n\nIt was off.\nEOF\ngit log --oneline -1",
    "piped": CHANGE + "git commit -am 'Round the total' 2>&1 | tail -1",
    "loop": 'for n in x y; do echo $n > $n; git add $n; git commit -m "Add $n"; done',
    "detached": "git checkout -q --detach; " + CHANGE + "git commit -am Away",
    "merge": "git merge --no-edit side",
    "merge, log": "git merge --no-ff side -m 'Bring in side' | tail -1; git log --oneline -1",
    "cherry-pick": "git cherry-pick main..side",
    "revert": "git revert --no-edit HEAD",
    "alias": CHANGE + "git config alias.ci commit; git ci -am 'Round the total'",
    "push fails": CHANGE + "git commit -qam 'Round the total' && git push origin nowhere",
    "log": "git log --oneline; git show --stat HEAD",
    "nothing to commit": "git commit -m 'Main moves on'; git log --oneline -1",
    "nothing, quiet": "git commit -qm 'Round the total'; echo done",
    "nothing, piped": "git commit -m 'Round the total' | tail -1",
    "skipped": "git diff --quiet || git commit -qam 'Round the total'; echo done",
    "add fails": "git add missing.txt && git commit -qm 'Round the total'; echo done",
    "hook refuses": CHANGE + "ln -s /bin/false .git/hooks/pre-commit; git commit -qam 'Round it'; git log --oneline",
    "dry run": CHANGE + "git commit --dry-run -am 'Round the total'",
    "conflict": "git merge --no-ff clash | tail -3",
    "merged already": "git merge --no-ff origin/main",
    "fast-forward": "git checkout -qb behind main~1; git merge side",
    "squash": "git merge --squash side",
    "only printed": "echo 'git commit -m x'; echo '[main 1234abc] x'",
}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("git")
    (folder / "shop").mkdir()
    run(SETUP, folder / "shop")
    return folder


def run(script, folder, language="en"):
    names = {f"GIT_{who}_{what}": "dev@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8", "LANGUAGE": language, **names}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(["bash", "-c", script], cwd=folder, env=env, check=False, **pipes)


def all_commits(folder):
    return dict(line.split(" ", 1) for line in run("git log --all --format='%H %s'", folder).stdout.splitlines())


# Where Git has no translations, every language gives English.
@pytest.mark.parametrize("language", ["en", "zh_CN", "zh_TW", "de"])
@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_the_commits_found_are_those_that_git_made(app, prepared, tmp_path, script, language):
    folder = shutil.copytree(prepared, tmp_path / "work") / "shop"
    before = all_commits(folder)
    ran = run(script, folder, language)
    made = {hash: subject for hash, subject in all_commits(folder).items() if hash not in before}

    app.ingest(DshLog().exchange("Commit it.", bash(script, ran.stdout, ran.returncode)))

    found = app.items("/api/commits")
    assert len(found) == len(made), ran.stdout
    for hash, subject in made.items():
        shown = [commit for commit in found if commit["hash"] and hash.startswith(commit["hash"])]
        assert shown or hash[:7] not in ran.stdout
        assert all(commit["message"] in (subject, None) for commit in shown or found)
