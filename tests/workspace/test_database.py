import sqlite3
from contextlib import closing

from dshviz.workspace.documents import store


def test_commands_that_do_not_use_the_workspace_do_not_create_it(app):
    app.ingest()
    assert not (app.data / "workspace.sqlite3").exists()


def test_a_document_is_saved_while_an_import_holds_the_store(app, write_document):
    document = write_document("old")
    with closing(sqlite3.connect(app.data / "dshviz.sqlite3")) as importer:
        importer.execute("BEGIN IMMEDIATE")
        store.save(document, "new", document.hash)
    assert store.get_document(document.id).text == "new"
