"""A ZIP or a tar is imported like the folder that it holds."""

import gc
import gzip
import io
import json
import tarfile
import zipfile

import pytest
import pyzstd

from sessions_app.demo.builder import DshLog
from sessions_app.ingest.unpack import Unpacker, safe_path
from sessions_app.lib import limits
from sessions_app.models import Session
from tests.agents.claude_logs import ClaudeLog
from tests.support.samples import SAMPLES, event_texts

ONE = b"".join(DshLog("one").exchange("first").lines())
TWO = b"".join(DshLog("two").exchange("second").lines())
BOTH = {"a/session.jsonl": ONE, "b/session.jsonl": TWO}


def as_zip(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def as_tar(members, links=()):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type = tarfile.SYMTYPE
            link.linkname = target
            archive.addfile(link)
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


PACKERS = {
    "logs.zip": as_zip,
    "logs.tar": as_tar,
    "logs.tgz": lambda members: gzip.compress(as_tar(members)),
    "logs.tar.gz": lambda members: gzip.compress(as_tar(members)),
    "logs.tar.zst": lambda members: pyzstd.compress(as_tar(members)),
    "nested.zip": lambda members: as_zip({"inner.tar": as_tar(members)}),
}


def files_below(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def outline():
    columns = ("source", "key", "title", "cwd", "event_count", "tool_calls", "notices")
    return list(Session.objects.order_by("source").values_list(*columns)), event_texts()


@pytest.mark.parametrize(("name", "pack"), PACKERS.items(), ids=PACKERS)
def test_an_archive_of_every_agent_gives_what_its_folder_gives(app, name, pack):
    for agent in ("dsh-4", "claude", "codex-paginated", "gemini", "pi", "openclaw", "hermes"):
        SAMPLES[agent](app)
    app.run("ingest", app.home)
    expected = outline()
    path = app.write(f"sent/{name}", pack(files_below(app.home)))
    app.new_store()
    assert app.run("ingest", path.parent).code == 0
    assert (Session.objects.count(), outline()) == (7, expected)


def test_a_subagent_keeps_the_facts_from_the_file_beside_it(app):
    child = ClaudeLog().exchange("look")
    lines = "".join(json.dumps({**record, "isSidechain": True, "agentId": "kid"}) + "\n" for record in child.records)
    members = {"s1/subagents/agent-kid.jsonl": lines, "s1/subagents/agent-kid.meta.json": '{"agentType": "scout"}'}
    app.run("ingest", app.write("logs.zip", as_zip(members)))
    assert list(Session.objects.values_list("key", "role")) == [("kid", "scout")]


def test_a_session_has_its_path_inside_the_archive(app):
    path = app.write("导出 1.zip", as_zip({"项目\\session.jsonl": ONE}))
    app.run("ingest", path)
    assert app.session("one")["path"] == str(path / "项目" / "session.jsonl")


def test_an_unchanged_archive_is_not_unpacked_again(app, monkeypatch):
    app.run("ingest", app.write("logs.zip", as_zip(BOTH)))
    monkeypatch.delattr(Unpacker, "unpack")
    assert "0 new, 0 updated, 2 unchanged, 0 failed" in app.ingest().out


def test_a_log_that_leaves_the_archive_is_marked_as_missing(app):
    app.run("ingest", app.write("logs.zip", as_zip(BOTH)))
    app.write("logs.zip", as_zip({"a/session.jsonl": ONE}))
    app.ingest()
    assert dict(Session.objects.values_list("key", "missing")) == {"one": False, "two": True}


def test_no_unpacked_file_stays_after_the_import(app, request):
    gc.disable()  # a server may not collect garbage for a long time
    request.addfinalizer(gc.enable)
    leftover = app.data / "unpacked" / "killed"
    leftover.mkdir(parents=True)
    app.run("ingest", app.write("logs.tar", as_tar(BOTH)[:-9000]), app.write("logs.zip", as_zip(BOTH)))
    assert list(leftover.parent.iterdir()) == []


def test_a_named_archive_without_a_log_fails(app):
    ran = app.run("ingest", app.write("logs.tar", as_tar({"notes.txt": b"hi", "data.jsonl": b'{"a":1}\n'})))
    assert (ran.code, "it is an archive that holds no agent's log" in ran.err) == (1, True)


def test_an_archive_without_a_log_is_listed_in_its_folder(app):
    app.run("ingest", app.write("sent/photos.zip", as_zip({"cat.png": b"png"})).parent)
    [folder] = app.items("/api/sources")
    assert [file["reason"] for file in folder["files"]] == ["It is an archive that holds no session log."]


@pytest.mark.parametrize(
    "content",
    [
        as_tar(BOTH).partition(b"b/session")[0],
        as_tar(BOTH).partition(b"b/session")[0] + as_tar({"b/session.jsonl": TWO})[:520],
        as_zip(BOTH, zipfile.ZIP_STORED).replace(b"second", b"wrong!"),
    ],
    ids=["cut between files", "cut in a file", "wrong checksum"],
)
def test_a_damaged_archive_gives_its_whole_logs_and_fails(app, content):
    ran = app.run("ingest", app.write("logs.bin", content))
    assert (ran.code, app.ids()) == (1, ["one"])
    assert "the archive is damaged or cut off" in ran.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_zip({"session.jsonl": ONE + bytes(2 << 20)}), "expands past the limit"),
        (gzip.compress(as_tar({"session.jsonl": ONE, "zeros": bytes(9 << 20)})), "expands past the limit"),
        (as_zip({"session.jsonl": ONE, "a": "", "b": "", "c": ""}), "more than the limit of 3 files"),
        (as_zip({"inner.zip": as_zip({"session.jsonl": ONE, "a": ""}), "b": ""}), "more than the limit of 3 files"),
        (as_zip(BOTH, zipfile.ZIP_BZIP2), "another compression"),
        (as_zip(BOTH)[:-30], "damaged or cut off"),
    ],
    ids=["zip bomb", "tar bomb", "crowded", "crowded inside", "bzip2", "cut"],
)
def test_an_archive_that_cannot_be_read_is_refused(app, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1 << 20)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_FILES", 3)
    ran = app.run("ingest", app.write("saved.zip", content))
    assert (ran.code, app.ids()) == (1, [])
    assert cause in ran.err


def test_names_and_links_in_an_archive_write_nothing_outside(app):
    members = {"../../../../home/a.jsonl": ONE, f"{app.home}/b.jsonl": ONE, "link/c.jsonl": TWO}
    path = app.write("logs.tar", as_tar(members, links=[("link", str(app.home))]))
    assert (app.run("ingest", path).code, sorted(app.ids())) == (0, ["one", "two"])
    assert list(files_below(app.home)) == ["logs.tar"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("C:\\logs\\.. \\a.jsonl", "C_/logs/a.jsonl"), ("//host/nul.txt", "host/_nul.txt"), ("..", "_")],
)
def test_a_name_is_made_safe_for_windows(name, expected):
    assert safe_path(name).as_posix() == expected
