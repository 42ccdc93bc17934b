from pathlib import Path

import pytest

from dshviz.workspace.documents import anchors, files


def post(app, document, action, body):
    url = f"/workspace/documents/{document.id}/{action}/?hash={document.hash}"
    return app.client.post(url, body, content_type="text/plain")


@pytest.mark.parametrize("link", ["../README.md", "/README.md", "..\\README.md"])
def test_a_link_opens_another_document(app, write_document, link):
    readme = write_document("welcome", "README.md")
    document = write_document("text", "docs/plan.md")
    response = app.client.get(f"/workspace/documents/{document.id}/link/", {"to": link})
    assert response.url == f"/workspace/documents/{readme.id}/"


def test_a_link_cannot_leave_the_folder(app, write_document):
    app.write("out.md", "private")
    page = app.page(f"/workspace/documents/{write_document('text').id}/link/", 403, to="../out.md")
    assert "not inside the open folder" in page


def test_an_unknown_document_is_a_page_for_browsers_and_json_for_scripts(app):
    page = app.client.get("/workspace/documents/7/", headers={"accept": "text/html"})
    assert (page.status_code, page["Content-Type"]) == (404, "text/html; charset=utf-8")
    assert app.json("/workspace/documents/7/state/", 404) == {"error": "There is no such document."}


def test_a_poll_sends_the_text_only_when_it_has_changed(app, write_document):
    document = write_document("old")
    url = f"/workspace/documents/{document.id}/state/"
    assert "text" not in app.json(url, hash=document.hash)
    Path(document.path).write_bytes(b"new")
    assert app.json(url, hash=document.hash)["text"] == "new"


def test_the_longest_chinese_document_can_be_saved(app, write_document):
    document = write_document("old")
    assert post(app, document, "save", "字" * files.MAX_CHARACTERS).status_code == 200
    assert Path(document.path).stat().st_size == 3 * files.MAX_CHARACTERS


@pytest.mark.parametrize(
    ("body", "status"), [(b"a" * (files.MAX_CHARACTERS + 1), 413), (b"\xff", 422)], ids=["long", "broken"]
)
def test_text_that_cannot_be_saved_whole_is_refused(app, write_document, body, status):
    document = write_document("old")
    assert post(app, document, "save", body).status_code == status
    assert Path(document.path).read_bytes() == b"old"


def test_the_preview_of_a_draft_places_the_anchors_in_it(app, write_document):
    document = write_document("one two")
    anchor = anchors.place(document, document.hash, 4, 7)
    assert post(app, document, "preview", "😀 one two").json()["anchors"] == [{"id": anchor.id, "start": 6, "end": 9}]


def test_other_pages_load_nothing_of_the_workspace(app):
    assert "/workspace/" not in app.page("/usage/").replace('href="/workspace/"', "")
