import pytest

from dshviz.workspace.documents import store
from dshviz.workspace.models import Document, Folder


def open_path(app, path):
    return app.client.post("/workspace/open/", {"path": str(path)}, follow=True)


def test_a_folder_opens_with_its_readme(app):
    app.write("notes/a.md", "first")
    app.write("notes/README.md", "welcome")
    assert "welcome" in open_path(app, "~/notes").text


def test_a_folder_opens_with_the_document_that_was_used_last(app, folder, write_document):
    app.write("notes/README.md", "welcome")
    write_document("latest", "docs/plan.md")
    assert "latest" in open_path(app, folder.path).text


def test_a_pasted_path_may_have_quotes(app):
    assert "welcome" in open_path(app, f' "{app.write("我的 文档/a.md", "welcome")}" ').text


def test_a_file_in_an_open_folder_opens_in_that_folder(app, folder):
    open_path(app, app.write("notes/docs/plan.md", "text"))
    assert (Folder.objects.get(), Document.objects.get().name) == (folder, "docs/plan.md")


@pytest.mark.parametrize(
    ("name", "message"), [("gone", "no file or folder"), ("a.txt", "not a Markdown file"), ("gbk.md", "not UTF-8")]
)
def test_a_refused_path_is_explained_and_opens_no_folder(app, name, message):
    app.write("a.txt", "text")
    app.write("gbk.md", "计划".encode("gbk"))
    assert message in open_path(app, app.home / name).text
    assert not Folder.objects.exists()


@pytest.mark.parametrize("route", ["open", "browse"])
def test_a_link_cannot_open_or_list_a_path(app, route):
    app.page(f"/workspace/{route}/", 405, path=app.home)


def test_browsing_lists_folders_and_markdown(app):
    for name in ("notes/a.py", "plan.md", "secret.txt", ".ssh/key"):
        app.write(name, "")
    page = app.client.post("/workspace/browse/").text
    assert [name for name in ("notes", "plan.md", "secret.txt", ".ssh") if name in page] == ["notes", "plan.md"]


def test_a_closed_folder_cannot_be_listed(app, folder):
    app.client.post(f"/workspace/folders/{folder.id}/close/")
    assert "is closed" in app.json(f"/workspace/folders/{folder.id}/tree/", 403)["error"]


def test_a_folder_that_is_opened_again_has_its_documents(app, folder, write_document):
    document = write_document("text")
    app.client.post(f"/workspace/folders/{folder.id}/close/")
    assert open_path(app, folder.path).request["PATH_INFO"] == f"/workspace/documents/{document.id}/"


def test_the_tree_lists_nothing_above_the_folder(app, folder):
    app.page(f"/workspace/folders/{folder.id}/tree/", 403, path="..")


def test_an_empty_folder_says_so(app, folder):
    assert "has no Markdown files" in app.page(f"/workspace/folders/{folder.id}/")


def test_a_new_document_has_its_name_as_its_title(app, folder):
    app.client.post(f"/workspace/folders/{folder.id}/new/", {"name": "docs/缓存"})
    assert store.open_document(folder, "docs/缓存.md").text == "# 缓存\n\n"
