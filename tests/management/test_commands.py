import json
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, get_commands

from dshviz import __version__
from sessions_app.demo.builder import DshLog, bash

LONG_ID = "01a2d5af-4e62-7311-b319-2e90dbd8738e"
OURS = [name for name, app in get_commands().items() if app == "sessions_app"]


@pytest.fixture
def library(app):
    failing = bash("pytest -q", "FAILED heron", exit_code=1)
    log = DshLog().title("修复折扣 \x1b]0;x\x07\x1b[31mred").exchange("Fix it", failing, answer="All \x1b[2Jfixed.")
    twins = (DshLog(key, cwd="/blog", at=1_800_000_000_000) for key in (LONG_ID, LONG_ID.replace("7311", "7400")))
    app.ingest(log, *(twin.exchange("Add a feed") for twin in twins))
    return app


def finished(app, *arguments, **options):
    with app.spawn(*arguments, **options) as process:
        out, err = process.communicate()
    return process.returncode, out, err


def test_json_is_what_the_api_returns(library):
    for arguments, url in {
        "list": "sessions",
        "list --project blog -n 1 --sort title --reverse": "sessions?project=blog&limit=1&sort=title",
        "search heron": "search?q=heron",
        "search feed --kind prompt -n 1": "search?q=feed&kind=prompt&limit=1",
        "show s1": "sessions/s1",
        "sources": "sources",
    }.items():
        assert json.loads(library.run(*arguments.split(), "--json").out) == library.json(f"/api/{url}"), arguments


def test_list_gives_ids_that_show_accepts(library):
    heading, *rows = library.run("list").out.splitlines()
    assert heading.split() == ["ID", "SOURCE", "STARTED", "STATUS", "ACTIVE", "PROJECT", "TITLE"]
    assert sorted(row.split()[0] for row in rows) == ["01a2d5af-4e62-73", "01a2d5af-4e62-74", "s1"]
    assert LONG_ID in library.run("show", "01a2d5af-4e62-73").out


def test_list_says_how_to_go_on(library):
    first = library.run("list", "-n", "2")
    assert first.err.startswith("2 of 3.")
    assert library.run("list", "--cursor", first.err.split()[-1]).out.splitlines()[1].startswith("s1 ")
    assert len(library.run("list", "--until", "2026-12-31").out.splitlines()) == 2


def test_an_empty_store_says_what_to_do(app):
    ran = app.run("list")
    assert (ran.code, ran.out) == (0, "") and "dshviz ingest" in ran.err


def test_show_tells_the_answer_and_the_problems(library):
    assert all(text in library.run("show", "s1").out for text in ("Ran pytest -q: FAILED heron", "All fixed."))
    assert "[exit 1] Ran pytest -q" in library.run("show", "s1", "--story").out


def test_search_groups_hits_by_session(library):
    heading, hit = library.run("search", "HERON").out.splitlines()
    assert heading.startswith("s1  dsh") and hit.startswith("  result  FAILED heron")
    assert library.run("search", "zebra\udcff").err == "Nothing matches.\n"


def test_logs_cannot_drive_the_terminal(library):
    for arguments in ("list", "show s1", "show s1 --story", "search 折扣"):
        out = library.run(*arguments.split()).out
        assert "修复折扣" in out and "\x1b" not in out and "\x07" not in out, arguments


def test_a_removed_folder_stays_removed_until_it_is_given_again(library):
    folder = library.home / ".dsh/sessions"
    assert str(folder) in library.run("sources").out
    library.run("sources", "--remove", folder)
    library.ingest(DshLog("later").exchange("Hello"))
    assert library.items("/api/sources") == [] and len(library.ids()) == 3
    library.run("ingest", folder)
    assert "later" in library.ids()
    with pytest.raises(CommandError, match="not one of the folders"):
        library.run("sources", "--remove", library.home / "elsewhere")


def test_failures_have_exit_codes_and_no_traceback(library):
    for arguments, code, cause in [("show 01a2", 1, "More than one"), ("list --cursor x", 2, "cursor")]:
        status, out, err = finished(library, *arguments.split(), "--json")
        assert status == code and cause in err and cause in json.loads(out)["error"] and "Traceback" not in err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
def test_a_reader_may_stop_early(library):
    with library.spawn("list") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_reading_commands_leave_the_web_libraries_unloaded(library):
    finished(library, "list")  # the first to meet a model looks its price up, for all later ones
    imports = finished(library, "list", env={"PYTHONPROFILEIMPORTTIME": "1"}, stdout=subprocess.DEVNULL)[2]
    assert "django.db" in imports and not any(name in imports for name in ("pydantic", "waitress", "markdown_it"))


def test_help_lists_our_commands_first(app):
    status, out, _ = finished(app, "--help")
    ours, djangos = out.split("Django's own commands")
    assert status == 0 and all(f"\n  {name} " in ours for name in OURS) and "migrate" in djangos
    assert finished(app, "--version")[1] == f"dshviz {__version__}\n"


def test_every_command_is_documented():
    text = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in OURS if f"`{name}" not in text] == []
