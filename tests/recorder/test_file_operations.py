"""Deleted and renamed files are labelled wherever changes are shown."""

import pytest

from tests.agents.rollouts import Rollout

REMOVAL = "*** Delete File: notes.txt"
MOVE = "*** Update File: cart.py\n*** Move to: basket.py\n@@\n-a\n+b"


def patched(app, *patches):
    log = Rollout(key="s1").turn("Tidy up")
    for patch in patches:
        log.step(("apply_patch", f"*** Begin Patch\n{patch}\n*** End Patch", "Success. Updated the following files:"))
    log.end().save(app)
    app.ingest()


def operations(app):
    return [(file["path"], file["operation"], file["old_path"]) for file in app.of("s1", "files")]


def test_the_api_says_what_became_of_each_file(app):
    patched(app, REMOVAL, MOVE)
    assert operations(app) == [("notes.txt", "delete", None), ("basket.py", "rename", "cart.py")]


def test_a_file_that_is_written_again_is_no_longer_deleted(app):
    patched(app, REMOVAL, "*** Add File: notes.txt\n+new")
    assert operations(app) == [("notes.txt", "edit", None)]


def test_a_file_that_is_edited_after_a_rename_stays_renamed(app):
    patched(app, MOVE, "*** Update File: basket.py\n@@\n-b\n+c")
    assert operations(app) == [("basket.py", "rename", "cart.py")]


@pytest.mark.parametrize(
    "path", ["/s/s1/", "/s/s1/files/", "/api/sessions/s1/export?format=html", "/api/sessions/s1/export?format=md"]
)
def test_pages_and_reports_label_them(app, path):
    patched(app, REMOVAL, MOVE)
    page = app.page(path)
    assert [words for words in ("deleted", "renamed", "cart.py → ") if words not in page] == []


def test_the_json_export_has_the_operations(app):
    patched(app, REMOVAL, MOVE)
    changes = app.json("/api/sessions/s1/export", format="json")["changes"]
    assert [(change["operation"], bool(change["old_path"])) for change in changes] == [
        ("delete", False),
        ("rename", True),
    ]
