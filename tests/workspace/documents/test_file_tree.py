import sys
from pathlib import Path

import pytest

from dshviz.workspace.documents import file_tree


def names(level):
    return [entry.name for entry in level.entries]


def test_a_level_has_markdown_and_the_folders_that_hold_some(app, folder):
    for name in ("10.md", "2.MD", "main.py", "src/main.py", "docs/deep/a.md", "node_modules/a.md", ".github/a.md"):
        app.write(f"notes/{name}", "")
    assert names(file_tree.list_level(folder)) == [".github", "docs", "2.MD", "10.md"]


def test_the_way_to_the_current_file_is_unfolded(app, folder):
    for name in ("docs/deep/a.md", "docs2/b.md"):
        app.write(f"notes/{name}", "")
    docs, other = file_tree.list_level(folder, current="docs/deep/a.md").entries
    assert (names(docs.level.entries[0].level), other.level) == (["a.md"], None)


def test_a_long_level_comes_in_pages(app, folder, monkeypatch):
    monkeypatch.setattr(file_tree, "PAGE_SIZE", 2)
    for name in "abc":
        app.write(f"notes/{name}.md", "")
    last_page = file_tree.list_level(folder, start=file_tree.list_level(folder).next_start)
    assert (names(last_page), last_page.next_start) == (["c.md"], None)


def test_a_folder_that_is_too_large_to_search_is_listed(app, folder, monkeypatch):
    monkeypatch.setattr(file_tree, "MAX_NAMES_PER_SUBFOLDER", 2)
    for name in "abc":
        app.write(f"notes/src/{name}.py", "")
    assert names(file_tree.list_level(folder)) == ["src"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_links_that_leave_the_folder_are_not_listed(app, folder):
    Path(folder.path, "out.md").symlink_to(app.write("away/out.md", ""))
    Path(folder.path, "away").symlink_to(app.home / "away")
    assert names(file_tree.list_level(folder)) == []
