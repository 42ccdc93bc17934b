import codecs
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connections
from hypothesis import given
from hypothesis import strategies as st

from dshviz.workspace.documents import files, folders, store
from dshviz.workspace.errors import ConflictError, ForbiddenError, NotFoundError, TooLargeError, UnreadableError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes or permission bits")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_saving_keeps_line_ends_bom_and_encoding(write_document, line_end, bom, encoding):
    document = write_document(bom + f"# 计划{line_end}one 😀{line_end}".encode(encoding))
    assert document.text == "# 计划\none 😀\n"
    store.save(document, "# 计划\ntwo\n三", document.hash)
    assert Path(document.path).read_bytes() == bom + f"# 计划{line_end}two{line_end}三".encode(encoding)


def test_unchanged_lines_keep_their_own_ends(write_document):
    document = write_document("a\r\nb\nc\r\n")
    store.save(document, "new\na\nb\nc\n", document.hash)
    assert Path(document.path).read_bytes() == b"new\r\na\r\nb\nc\r\n"


@given(old=st.text("ab\r\n"), new=st.text("ab\n"))
def test_saved_text_reads_back_the_same(write_document, old, new):
    document = write_document(old)
    store.save(document, new, document.hash)
    assert store.refresh(document).text == new


@posix_only
def test_saving_keeps_permissions(write_document):
    document = write_document("old")
    Path(document.path).chmod(0o640)
    store.save(document, "new", document.hash)
    assert Path(document.path).stat().st_mode & 0o777 == 0o640


def test_a_change_made_elsewhere_is_never_overwritten(write_document):
    document = write_document("old")
    Path(document.path).write_bytes(b"theirs")
    with pytest.raises(ConflictError):
        store.save(document, "mine", document.hash)
    assert (Path(document.path).read_bytes(), store.get_document(document.id).text) == (b"theirs", "theirs")


def test_a_change_made_during_the_save_is_never_overwritten(write_document, monkeypatch):
    document = write_document("old")
    monkeypatch.setattr(os, "fsync", lambda handle: Path(document.path).write_bytes(b"theirs"))
    with pytest.raises(ConflictError):
        store.save(document, "mine", document.hash)
    assert Path(document.path).read_bytes() == b"theirs"


def test_a_failed_write_leaves_the_folder_as_it_was(folder, write_document, monkeypatch):
    def fail(handle):
        raise OSError(28, "No space left on device")

    document = write_document("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ForbiddenError, match="No space left"):
        store.save(document, "new", document.hash)
    assert {file.name: file.read_bytes() for file in Path(folder.path).iterdir()} == {"plan.md": b"old"}


def test_one_of_several_saves_from_the_same_text_wins(write_document):
    document = write_document("old")

    def save(text):
        try:
            return store.save(store.get_document(document.id), text, document.hash).text
        except ConflictError:
            return None
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        winners = list(filter(None, pool.map(save, "abcdefgh")))
    assert winners == [Path(document.path).read_text(encoding="utf-8")]


@pytest.mark.parametrize("content", ["计划".encode("gbk"), "plan".encode("utf-16-le"), b"cut \xe8\xae"])
def test_a_file_that_is_no_longer_utf8_is_left_untouched(write_document, content):
    document = write_document("old")
    Path(document.path).write_bytes(content)
    with pytest.raises(UnreadableError, match="not UTF-8"):
        store.save(document, "new", document.hash)
    assert Path(document.path).read_bytes() == content


def test_a_nul_is_named_with_its_line(write_document):
    with pytest.raises(UnreadableError, match="NUL character on line 2"):
        write_document(b"one\r\ntwo\0")


def test_a_deleted_file_keeps_its_stored_text(write_document):
    document = write_document("old")
    Path(document.path).unlink()
    with pytest.raises(NotFoundError):
        store.refresh(document)
    assert store.get_document(document.id).text == "old"


def test_the_limit_counts_characters(write_document):
    assert len(write_document("字" * files.MAX_CHARACTERS).text) == files.MAX_CHARACTERS
    with pytest.raises(TooLargeError, match="1,000,000"):
        write_document("a" * (files.MAX_CHARACTERS + 1))


@pytest.mark.parametrize(
    "name", ["../out.md", "a/../../out.md", "..\\out.md", "C:\\out.md", "C:out.md", "\\out.md", "a\0.md", "notes.txt"]
)
def test_only_markdown_inside_the_folder_is_opened_or_created(app, folder, name):
    app.write("out.md", "private")
    app.write("notes/notes.txt", "private")
    with pytest.raises(ForbiddenError):
        store.open_document(folder, name)
    with pytest.raises(ForbiddenError):
        store.create(folder, name, "new")


def test_an_absolute_path_is_refused(app, folder):
    with pytest.raises(ForbiddenError):
        store.open_document(folder, str(app.write("out.md", "private")))


@posix_only
@pytest.mark.parametrize("target", ["out.md", "notes/secret.env"])
def test_a_file_that_becomes_a_link_to_forbidden_text_is_not_read(app, write_document, target):
    document = write_document("old")
    Path(document.path).unlink()
    Path(document.path).symlink_to(app.write(target, "private"))
    with pytest.raises(ForbiddenError):
        store.refresh(document)


@posix_only
def test_nothing_is_created_through_a_link_that_leaves_the_folder(app, folder):
    Path(folder.path, "away").symlink_to(app.home)
    with pytest.raises(ForbiddenError):
        store.create(folder, "away/new.md", "new")
    assert not (app.home / "new.md").exists()


@posix_only
def test_a_link_inside_the_folder_is_the_same_document(folder, write_document):
    document = write_document("old")
    Path(folder.path, "alias.md").symlink_to(document.path)
    assert store.open_document(folder, "alias.md") == document


@posix_only
def test_a_named_pipe_is_not_read(folder):
    os.mkfifo(Path(folder.path, "pipe.md"))
    with pytest.raises(UnreadableError):
        store.open_document(folder, "pipe.md")


def test_a_closed_folder_is_not_written(folder, write_document):
    document = write_document("old")
    folders.close_folder(folder)
    with pytest.raises(ForbiddenError, match="closed"):
        store.save(document, "new", document.hash)


def test_a_new_document_gets_its_folders(folder):
    document = store.create(folder, "rfc/缓存.md", "# 缓存\n")
    assert (document.name, Path(document.path).read_bytes()) == ("rfc/缓存.md", "# 缓存\n".encode())


def test_a_new_document_replaces_no_file(folder, write_document):
    document = write_document("old")
    with pytest.raises(ConflictError):
        store.create(folder, "plan.md", "new")
    assert Path(document.path).read_bytes() == b"old"


@pytest.mark.parametrize("name", [".git/hook.md", "a/.cache/b.md", ".secret.md"])
def test_a_new_document_cannot_be_hidden(folder, name):
    with pytest.raises(ForbiddenError, match="hidden"):
        store.create(folder, name, "new")
