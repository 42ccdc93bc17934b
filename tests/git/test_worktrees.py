import shutil

import pytest

from sessions_app.demo.builder import DshLog, bash


def projects(app):
    return {row["key"] for row in app.items("/api/usage", by="project")}


def session(key, cwd, *calls):
    return DshLog(key, cwd=cwd).exchange("Go.", *calls)


@pytest.mark.parametrize(
    ("project", "worktree"),
    [
        ("/home/dev/shop", "/home/dev/shop/.worktrees/fix/cart"),
        ("/home/dev/shop", "/home/dev/shop/.claude/worktrees/brave-owl"),
        ("/home/dev/shop", "/home/dev/shop.worktrees/fix"),
        ("/home/dev/code/shop", "/home/dev/.codex/worktrees/a1b2/shop"),
        ("/home/dev/code/shop", "/home/dev/.cursor/worktrees/shop/xyz"),
        ("/home/dev/code/shop", "/home/dev/conductor/workspaces/shop/oslo"),
        ("D:\\Code\\Shop", "d:/code/shop/.worktrees/fix"),
        ("D:\\Code\\Shop", "C:\\Users\\dev\\.codex\\worktrees\\a1b2\\shop"),
    ],
)
def test_a_worktree_is_known_by_its_path_even_if_its_project_comes_later(app, project, worktree):
    app.ingest(session("s2", worktree))
    app.ingest(session("s1", project))
    assert projects(app) == {project}
    assert sorted(app.ids(project=project)) == ["s1", "s2"]


@pytest.mark.parametrize(
    "call",
    [
        bash("git worktree add -b fix ../shop-fix main", "Preparing worktree"),
        bash("git worktree add ~/shop-fix"),
        bash("git worktree list", "/home/dev/shop      1a2b3c4 [main]\n/home/dev/shop-fix  1a2b3c4 [fix]"),
    ],
)
def test_a_worktree_is_known_from_another_sessions_commands(app, call):
    app.ingest(session("s1", "/home/dev/shop", call), session("s2", "/home/dev/shop-fix/web"))
    assert projects(app) == {"/home/dev/shop"}


def test_a_worktree_seen_on_disk_stays_known_after_it_is_deleted(app, tmp_path):
    main, worktree = tmp_path / "shop", tmp_path / "elsewhere"
    worktree.mkdir()
    (worktree / ".git").write_text(f"gitdir: {main}/.git/worktrees/elsewhere\n")
    app.ingest(session("s1", str(worktree)))
    shutil.rmtree(worktree)
    app.run("reindex")
    assert projects(app) == {str(main)}


def test_folders_that_only_look_related_stay_apart(app):
    folders = ["/home/dev/shop", "/home/dev/shop-old", "/home/dev/a/api", "/home/dev/b/api"]
    failed = bash("git worktree add ../shop-old", "fatal: '../shop-old' already exists", 128)
    app.ingest(*(session(f"s{number}", folder, failed) for number, folder in enumerate(folders)))
    assert projects(app) == set(folders)


def test_worktrees_whose_project_is_unknown_form_one_group(app):
    app.ingest(*(session(id, f"/home/dev/.codex/worktrees/{id}/shop") for id in ("a1b2", "c3d4")))
    assert projects(app) == {"/home/dev/.codex/worktrees/shop"}
