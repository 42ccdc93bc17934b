"""Where OpenCode keeps sessions, and what happens when it changes them."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from sessions_app.exports import FORMATS
from sessions_app.models import Session
from tests.agents.opencode_logs import ROOT, START, Chat, bash, everything, text, tool
from tests.agents.promises import assert_reindexes_from_the_archive, pull_into_new_store, undone_prompts
from tests.support.samples import event_texts

SECRET = "heron-walks-at-dawn"  # no masking rule knows this, so only leaving it unread keeps it out
SAVERS = {"database": Chat.save, "files": Chat.save_files}
every_form = pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)


def derived(app):
    return {
        key: (shown["counts"], shown["usage"], shown["title"], rest) for key, (shown, *rest) in app.snapshot().items()
    }


def outline(app):
    session = app.session("ses_1")
    return session["counts"], session["usage"], session["title"], session["notices"], event_texts()


def test_the_files_and_an_export_give_what_the_database_gives(app):
    chat = everything()
    path = chat.save(app)
    app.ingest()
    expected = outline(app)
    path.unlink()
    chat.save_files(app)
    app.new_store()
    app.ingest()
    assert outline(app) == expected
    exports = {"a.json": chat.export(), "b.txt": f"Exporting session: ses_1\n{chat.export()}"}
    for name, content in (exports | {"c.json.gz": gzip.compress(chat.export().encode())}).items():
        app.new_store()
        app.run("ingest", app.write(name, content))
        assert outline(app) == expected, name


def test_a_migrated_session_counts_once_and_comes_from_the_database(app):
    chat = Chat(title="Old").exchange("one")
    chat.save_files(app)
    app.ingest()
    chat.info["title"] = "New"
    chat.exchange("two").save(app)
    app.ingest()
    assert (Session.objects.get().title, app.prompts("ses_1"), app.notices("ses_1")) == ("New", ["one", "two"], [])


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({}, f"{ROOT}/opencode-beta.db"),
        ({"OPENCODE_DB": "work.sqlite"}, f"{ROOT}/work.sqlite"),
        ({"XDG_DATA_HOME": "~/data"}, "data/opencode/opencode.db"),
    ],
)
def test_a_database_is_found_where_the_settings_put_it(app, monkeypatch, variables, name):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    Chat().exchange("go").save(app, name)
    app.ingest()
    assert app.ids() == ["ses_1"]


def test_a_cut_export_is_reported(app):
    ran = app.run("ingest", app.write("cut.json", everything().export()[:900]))
    assert "cut.json: its JSON is damaged or incomplete" in ran.err


@every_form
@pytest.mark.parametrize("after_undo", [False, True])
def test_a_session_that_is_updated_in_place_equals_a_whole_import(app, save, after_undo):
    chat = Chat().exchange("zero")

    def import_now():
        chat.tick()
        save(chat, app)
        app.ingest()

    if after_undo:
        import_now()
        chat.undo().delete_undone()
        for file in app.home.glob(f"{ROOT}/storage/message/*/*"):
            file.unlink()
    chat.user("go").running(text("Test", time={"start": chat.now + 1}))
    import_now()
    parts = chat.messages[-1].parts
    parts[0] |= {"text": "Testing.", "time": {"start": chat.now, "end": chat.tick()}}
    state = {"status": "running", "input": {"command": "make"}, "time": {"start": chat.tick()}}
    parts.append({**tool("bash", {}), "id": chat.new_id("prt"), "callID": "c1", "state": state})
    import_now()
    assert [call["status"] for call in app.of("ses_1", "tools")] == ["no_result"]
    state |= {"status": "completed", "output": "built", "time": {"start": chat.tick(), "end": chat.tick()}}
    chat.messages[-2].info["summary"] = {"diffs": [{"file": "a.py"}]}
    chat.end().reply("Built.")
    import_now()
    assert app.texts("ses_1", "reply")[1:] == ["Testing.", "Built."]
    assert [call["status"] for call in app.of("ses_1", "tools")] == ["ok"]
    assert (app.session("ses_1")["usage"]["output"], app.notices("ses_1"), app.ids()) == (45, [], ["ses_1"])


def test_a_change_to_one_session_leaves_the_others_unread(app):
    Chat("ses_2", START + 5).exchange("other", bash("ls")).save(app)
    chat = Chat().exchange("one")
    chat.save(app)
    app.ingest()
    chat.exchange("two").save(app)
    assert "0 new, 1 updated, 1 unchanged" in app.ingest().out


@every_form
def test_an_undo_shows_at_once_and_a_redo_takes_it_back(app, save):
    chat = Chat().exchange("one").exchange("two")
    save(chat.undo(), app)
    app.ingest()
    assert undone_prompts("ses_1") == [("one", False), ("two", True)]
    del chat.info["revert"]
    save(chat, app)
    app.ingest()
    assert undone_prompts("ses_1") == [("one", False), ("two", False)]


@pytest.fixture
def undone(app):
    """Import a session in which two turns were undone and deleted, one after the other. Give its prompts."""
    chat = Chat().exchange("one")
    for prompt in ("two", "two", "three"):
        chat.exchange(prompt, bash("ls")).save(app)
        app.ingest()
        chat.undo().delete_undone()
    return [("one", False), ("two", True), ("two", True), ("three", False)]


def test_deleted_turns_stay_as_undone_in_the_same_session(app, undone):
    assert (undone_prompts("ses_1"), app.ids(children="true"), app.notices("ses_1")) == (undone, ["ses_1"], [])
    assert app.session("ses_1")["usage"]["output"] == 7 * 15
    assert "Taken back" in app.page("/s/ses_1/story/")


def test_deleted_turns_survive_a_reindex(app, undone):
    assert_reindexes_from_the_archive(app)
    assert undone_prompts("ses_1") == undone


def test_a_pull_gives_the_same_session(app, undone):
    expected = derived(app)
    pull_into_new_store(app)
    assert derived(app) == expected


def readable_content(app, store):
    """Return a store's bytes, with the raw lines and the texts that it keeps compressed."""
    files = b"".join(file.read_bytes() for file in store.parent.glob(f"{store.name}*"))
    return files + app.kept_text("ses_1") + repr(event_texts()).encode()


def test_credentials_reach_no_store_export_backup_or_pull(app):
    with closing(sqlite3.connect(everything().save(app))) as db, db:
        for table in ("account", "control_account", "credential", "session_share", "event"):
            db.execute(f"CREATE TABLE {table} AS SELECT 'ses_1' AS session_id, '{SECRET}' AS data")
        db.execute("UPDATE session SET share_url = ?", (SECRET,))
    app.write(f"{ROOT}/auth.json", f'{{"acme": {{"key": "{SECRET}"}}}}')
    app.write(f"{ROOT}/storage/session_share/ses_1.json", f'{{"id": "ses_1", "secret": "{SECRET}"}}')
    app.run("ingest", app.home / ROOT)
    app.run("backup", app.folder / "backup.sqlite3")
    contents = [readable_content(app, store) for store in (app.data / "dshviz.sqlite3", app.folder / "backup.sqlite3")]
    contents += [app.run("export", "ses_1", "--format", format).out.encode() for format in FORMATS]
    pull_into_new_store(app)
    contents.append(readable_content(app, app.data / "dshviz.sqlite3"))
    assert all(b"fix the cart" in content for content in contents)
    assert not any(SECRET.encode() in content for content in contents)


def test_only_the_session_tables_are_read(app, monkeypatch):
    with closing(sqlite3.connect(everything().save(app))) as db, db:
        db.execute("CREATE TABLE credential (value)")
    tables = set()
    connect = sqlite3.connect

    def note_read(action, table, *_):
        if action == sqlite3.SQLITE_READ:
            tables.add(table)
        return sqlite3.SQLITE_OK

    def watching_connect(name, *arguments, **options):
        db = connect(name, *arguments, **options)
        if "opencode.db" in str(name):
            db.set_authorizer(note_read)
        return db

    monkeypatch.setattr(sqlite3, "connect", watching_connect)
    app.ingest()
    assert tables == {"sqlite_master", "session", "message", "part"}
