import pytest

from sessions_app.demo.builder import DshLog

EMPTY_LOG = ".dsh/sessions/shop/empty/session.jsonl"


@pytest.fixture
def two_folders(app):
    """The app with this machine's DSH folder, which holds one empty log, and a folder from a laptop."""
    DshLog().exchange("Hello").save(app.home)
    app.write(EMPTY_LOG, "")
    DshLog("far").exchange("Hello").save(app.folder / "synced")
    app.ingest()
    app.run("ingest", app.folder / "synced", "--machine", "laptop")
    return app


def test_a_folder_counts_its_files_by_state(two_folders):
    own, _synced = two_folders.items("/api/sources", limit=1)
    assert (own["source"], own["seen"], own["read"], own["skipped"], own["failed"]) == ("dsh", 2, 1, 1, 0)


def test_a_folder_says_which_files_were_not_read_and_why(two_folders):
    own, _synced = two_folders.items("/api/sources")
    assert own["files"] == [{"path": str(two_folders.home / EMPTY_LOG), "state": "skipped", "reason": "It is empty."}]


def test_a_given_folder_names_its_machine(two_folders):
    _own, synced = two_folders.items("/api/sources")
    assert (synced["machine"], synced["given"]) == ("laptop", True)


def test_each_machine_counts_its_sessions(two_folders):
    machines = two_folders.json("/api/sources")["machines"]
    assert machines == [{"name": None, "sessions": 1}, {"name": "laptop", "sessions": 1}]


def test_an_agents_folder_is_listed_before_its_first_import(app):
    DshLog().exchange("Hello").save(app.home)
    [folder] = app.items("/api/sources")
    assert (folder["source"], folder["present"], folder["given"], folder["seen"]) == ("dsh", True, False, 0)
