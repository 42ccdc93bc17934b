"""Files over a limit, pipes and links. Each failure is reported with its cause, and the other files are imported."""

import gzip
import lzma
import os
import sys

import pytest
import pyzstd

from sessions_app.agents.base import Probe
from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest.worker import importing
from sessions_app.lib import limits
from sessions_app.models import Session
from tests.agents.gemini_logs import Chat

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes or resource limits")
BAD = DshLog("bad").exchange("never mind")
TEXT = b"".join(BAD.lines())


def assert_refused(app, path, cause):
    good = DshLog().exchange("go").save(app.home)
    ran = app.run("ingest", path, good)
    assert (ran.code, app.prompts()) == (1, ["go"])
    assert f"Failed: {path}: " in ran.err
    assert cause in ran.err


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_zstd_bombs_are_refused_under_a_memory_cap(app):
    import resource

    compressor = pyzstd.ZstdCompressor(1)
    large_frame = b"".join(compressor.compress(b"x\n" * (1 << 20)) for _ in range(50)) + compressor.flush()
    bombs = {"large": large_frame * 400, "small": pyzstd.compress(b"\n" * (1 << 20)) * 20_000}
    for key, bomb in bombs.items():
        log = DshLog(key).exchange("before")
        app.write(log.path(app.home), b"".join(log.frames()) + bomb)
    DshLog().exchange("go").save(app.home)
    process = app.spawn("ingest", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 << 20,) * 2))
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, app.prompts()) == (1, ["go"])
    assert errors.count("it expands past the limit of 512 MB") == 2


def test_a_refused_file_is_not_read_again_until_it_changes(app, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1 << 20)
    path = app.write(BAD.path(app.home), b"".join(BAD.frames()) + pyzstd.compress(bytes(9 << 20)))
    assert_refused(app, path, "expands past the limit")
    with monkeypatch.context() as unreadable:
        unreadable.delattr(importing, "read_lines")
        unreadable.delattr(Probe, "start")
        assert "expands past the limit" in app.run("ingest").err
    app.ingest(BAD)
    assert app.prompts("bad") == ["never mind"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(TEXT + b"\n" * (9 << 20)), "expands past the limit"),
        (gzip.compress(TEXT)[:-8] + bytes(8), "its gzip data is damaged"),
        (lzma.compress(TEXT), "packed in another way"),
        (TEXT.replace(b"\n", b"\r"), "CR alone"),
        (pyzstd.compress(TEXT)[:30], "cut off before its first complete line"),
        (b"", "it is empty"),
    ],
    ids=["gzip bomb", "gzip checksum", "xz", "cr", "cut frame", "empty"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(app, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1 << 20)
    assert_refused(app, app.write("saved.bin", content), cause)


def test_a_log_cut_inside_its_first_frame_is_listed_as_cut_off(app):
    app.write(BAD.path(app.home), b"".join(BAD.frames())[:30])
    app.ingest()
    [folder] = app.items("/api/sources")
    assert [file["reason"] for file in folder["files"]] == ["It is cut off before its first complete line."]


def test_files_with_other_names_are_counted(app):
    for name in ("logs/notes.txt", "logs/old/chat.log"):
        app.write(name, TEXT)
    app.write("logs/chat.jsonl", TEXT)
    app.run("ingest", app.home / "logs")
    [folder] = app.items("/api/sources")
    assert (folder["read"], folder["passed_over"]) == (1, 2)


def test_a_document_over_the_size_limit_is_refused(app, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT", 100)
    assert_refused(app, Chat("big").user("go").save_document(app), "for a file that is read whole")


@posix
def test_a_pipe_is_not_waited_for(app):
    os.mkfifo(pipe := app.home / "pipe.jsonl")
    assert_refused(app, pipe, "it is a pipe")


@posix
def test_links_that_loop_or_point_nowhere_are_skipped(app):
    folder = DshLog().exchange("go").save(app.home).parent
    for name, target in {
        "up": "..",
        "self": "self",
        "a.jsonl": "b.jsonl",
        "b.jsonl": "a.jsonl",
        "c.jsonl": "x",
    }.items():
        (folder / name).symlink_to(target)
    for name in (".codex", ".claude", ".gemini", ".pi", ".openclaw", ".hermes"):
        (app.home / name).symlink_to(name)
    assert "1 new, 0 updated, 0 unchanged, 0 failed" in app.ingest().out
    app.page("/sources/")


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs file permissions, which root ignores")
@pytest.mark.parametrize("levels_up", [0, 1])
def test_a_file_without_read_permission_replaces_nothing_and_is_tried_again(app, levels_up):
    app.ingest(log := DshLog().exchange("one"))
    path = log.exchange("two").save(app.home)
    locked = [path, path.parent][levels_up]
    locked.chmod(0)
    ran = app.run("ingest")
    locked.chmod(0o700)
    assert (ran.code, app.prompts()) == (1, ["one"])
    assert f"{locked}: Permission denied" in ran.err
    app.ingest()
    assert (app.prompts(), app.notices()) == (["one", "two"], [])


def test_the_system_code_page_does_not_matter(app):
    DshLog().exchange("错 ”").save(app.home, compressed=False)
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    app.spawn("ingest", env=legacy).communicate()
    assert app.prompts() == ["错 ”"]
    assert "错 ”" in app.spawn("forget", "s1", env=legacy, stdin=-1).communicate()[0]


def test_nul_in_arguments_is_replaced_and_its_escape_is_not(app):
    app.ingest(DshLog().exchange("go", bash("a\0b \\u0000 \\\0")))
    assert app.of("s1", "tools")[0]["arguments"] == {"command": "a\ufffdb \\u0000 \\\ufffd"}


def test_a_stream_without_its_pieces_keeps_the_reply(app):
    log = DshLog().turn("go").step(think="hm", say="Done.").end()
    next(record for record in log.records if "stream" in record.get("data", ()))["data"]["stream"][0]["texts"] = None
    app.ingest(log)
    assert (app.notices(), app.session()["final_text"]) == ([], "Done.")


def test_spellings_of_a_windows_folder_are_one_project(app):
    app.ingest(*(DshLog(f"s{n}", cwd=cwd).exchange("go") for n, cwd in enumerate([r"C:\my-app", r"c:\my-app"])))
    [project] = set(Session.objects.values_list("project", flat=True))
    assert project.endswith("my-app")
