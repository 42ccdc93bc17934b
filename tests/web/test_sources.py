"""The Sources page scans, adds and removes folders, and says why a file was not read."""

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.ingest.requested import RequestedImport
from sessions_app.models import Folder, SourceFile
from tests.agents.hermes_home import Home, user
from tests.support.stores import sqlite_only

CHINESE = {"accept-language": "zh-CN"}


def submit(app, path, form=None, **headers):
    """Send a form that starts an import, and return the page that it leads to once the import has ended."""
    address = app.client.post(path, form).url
    RequestedImport.latest.join()
    return app.client.get(address, headers=headers).text


def scan_result(page):
    """Return the markup of the banner that gives a scan's result."""
    return page.partition("scan-result")[2].partition("</div>")[0]


def rescan(app, **headers):
    return scan_result(submit(app, "/sources/rescan", **headers))


@pytest.fixture
def broken_log(app):
    path = DshLog("broken").exchange("go").save(app.home)
    path.write_bytes(b"these are no records\n")
    return path


def test_a_rescan_counts_sessions_and_not_files(app):
    hermes = Home(app.home / ".hermes")
    for key in ("h1", "h2", "h3"):
        hermes.session(key).say(user("Hello"))
    app.ingest()
    DshLog().exchange("go").save(app.home)
    assert "1 new, 0 updated, 3 unchanged" in rescan(app)


def test_a_rescan_finds_new_logs(app):
    DshLog().exchange("go").save(app.home)
    rescan(app)
    assert app.ids() == ["s1"]


@sqlite_only
def test_an_import_that_fails_as_a_whole_says_so(app):
    (app.data / "import.lock").mkdir()
    assert "The import failed" in rescan(app)


def test_the_address_of_an_import_that_the_server_has_forgotten_shows_no_result(app):
    assert scan_result(app.page("/sources/", scan="old")) == ""


def test_a_rescan_names_a_failure_and_shows_no_tick(app, broken_log):
    result = rescan(app)
    assert ("1 log could not be read" in result, str(broken_log) in result, "check" in result) == (True, True, False)


def test_the_reason_for_a_failure_is_translated(app, broken_log):
    assert "每行" in rescan(app, **CHINESE)


def test_an_exception_is_never_shown_as_a_reason(app, broken_log):
    app.run("ingest")
    SourceFile.objects.update(reason="KeyError: 'payload'")
    page = app.page("/sources/")
    assert ("KeyError" in page, "did not expect" in page) == (False, True)


@pytest.mark.parametrize("typed", ["{}", '"{}"', " {} ", "~/elsewhere"])
def test_a_folder_is_added_and_imported(app, typed):
    DshLog().exchange("go").save(app.home / "elsewhere")
    form = {"path": typed.format(app.home / "elsewhere"), "machine": "laptop"}
    assert "1 new" in scan_result(submit(app, "/sources/", form))
    assert app.ids(machine="laptop") == ["s1"]


@pytest.mark.parametrize("typed", ["", ".", "~/absent", "~nobody-at-all/logs", "/a\0b"])
def test_a_path_that_is_relative_or_absent_is_refused(app, typed):
    response = app.client.post("/sources/", {"path": typed})
    assert (response.status_code, 'role="alert"' in response.text, Folder.objects.count()) == (400, True, 0)


def test_files_passed_over_for_their_name_are_counted(app):
    notes = app.write("elsewhere/notes.txt", "not a log")
    assert "1 file passed over for its name" in submit(app, "/sources/", {"path": notes.parent})


def test_adding_its_log_brings_a_forgotten_session_back(app):
    app.ingest(log := DshLog().exchange("go"))
    app.run("forget", "s1", "--yes")
    submit(app, "/sources/", {"path": log.path(app.home)})
    assert app.ids() == ["s1"]


def test_a_removed_folder_is_not_imported_and_its_sessions_stay(app):
    folder = app.home / "elsewhere"
    DshLog().exchange("go").save(folder)
    app.run("ingest", folder)
    app.client.post("/sources/folders/remove", {"path": Folder.objects.get().path})
    DshLog("later").exchange("more").save(folder)
    app.ingest()
    assert app.ids() == ["s1"]
