import json
import subprocess
from pathlib import Path

import pytest
from django.core.management import CommandError, get_commands

from dshviz import __version__
from dshviz.help_text import OUR_APPS
from sessions_app.demo.builder import DshLog, bash

LONG_ID = "01a2d5af-4e62-7311-b319-2e90dbd8738e"
OUR_COMMANDS = [name for name, app in get_commands().items() if app in OUR_APPS]


@pytest.fixture
def filled_app(app):
    failing = bash("pytest -q", "FAILED heron", exit_code=1)
    log = DshLog().title("修复折扣 \x1b]0;x\x07\x1b[31mred").exchange("Fix it", failing, answer="All \x1b[2Jfixed.")
    twins = (DshLog(key, cwd="/blog", at=1_800_000_000_000) for key in (LONG_ID, LONG_ID.replace("7311", "7400")))
    app.ingest(log, *(twin.exchange("Add a feed") for twin in twins))
    return app


def run_subprocess(app, *arguments, **options):
    with app.spawn(*arguments, **options) as process:
        out, err = process.communicate()
    return process.returncode, out, err


def test_json_is_what_the_api_returns(filled_app):
    for arguments, url in {
        "list": "sessions",
        "list --project blog -n 1 --sort title --reverse": "sessions?project=blog&limit=1&sort=title",
        "search heron": "search?q=heron",
        "search feed --kind prompt -n 1": "search?q=feed&kind=prompt&limit=1",
        "show s1": "sessions/s1",
        "sources": "sources",
    }.items():
        assert json.loads(filled_app.run(*arguments.split(), "--json").out) == filled_app.json(f"/api/{url}"), arguments


def test_list_gives_ids_that_show_accepts(filled_app):
    heading, *rows = filled_app.run("list").out.splitlines()
    assert heading.split() == [
        "ID",
        "SOURCE",
        "STARTED",
        "STATUS",
        "ACTIVE",
        "CHECKS",
        "PROBLEMS",
        "FILES",
        "COST",
        "PROJECT",
        "TITLE",
    ]
    assert sorted(row.split()[0] for row in rows) == ["01a2d5af-4e62-73", "01a2d5af-4e62-74", "s1"]
    assert LONG_ID in filled_app.run("show", "01a2d5af-4e62-73").out


def test_list_says_how_to_go_on(filled_app):
    first = filled_app.run("list", "-n", "2")
    assert first.err.startswith("2 of 3.")
    assert filled_app.run("list", "--cursor", first.err.split()[-1]).out.splitlines()[1].startswith("s1 ")


def test_list_filters_by_date(filled_app):
    assert len(filled_app.run("list", "--until", "2026-12-31").out.splitlines()) == 2


def test_an_empty_store_says_what_to_do(app):
    ran = app.run("list")
    assert (ran.code, ran.out) == (0, "") and "dshviz ingest" in ran.err


def test_show_prints_the_answer_and_the_problems(filled_app):
    assert all(text in filled_app.run("show", "s1").out for text in ("did not pass again: pytest -q", "All fixed."))


def test_the_story_gives_each_call_its_outcome(filled_app):
    assert "[exit 1] Ran pytest -q" in filled_app.run("show", "s1", "--story").out


def test_search_groups_hits_by_session(filled_app):
    heading, hit = filled_app.run("search", "HERON").out.splitlines()
    assert heading.startswith("s1  dsh") and hit.startswith("  result  FAILED heron")


def test_a_query_that_is_not_utf8_matches_nothing(filled_app):
    assert filled_app.run("search", "zebra\udcff").err == "Nothing matches.\n"


def test_escape_codes_from_logs_never_reach_the_terminal(filled_app):
    for arguments in ("list", "show s1", "show s1 --story", "search 折扣"):
        out = filled_app.run(*arguments.split()).out
        assert "修复折扣" in out and "\x1b" not in out and "\x07" not in out, arguments


def test_a_removed_folder_stays_removed_until_it_is_given_again(filled_app):
    folder = filled_app.home / ".dsh/sessions"
    assert str(folder) in filled_app.run("sources").out
    filled_app.run("sources", "--remove", folder)
    filled_app.ingest(DshLog("later").exchange("Hello"))
    assert filled_app.items("/api/sources") == [] and len(filled_app.ids()) == 3
    filled_app.run("ingest", folder)
    assert "later" in filled_app.ids()


def test_an_unknown_folder_cannot_be_removed(filled_app):
    with pytest.raises(CommandError, match="not one of the folders"):
        filled_app.run("sources", "--remove", filled_app.home / "elsewhere")


def test_an_empty_path_does_not_remove_the_current_folder(filled_app, monkeypatch):
    monkeypatch.chdir(filled_app.home / ".dsh/sessions")
    with pytest.raises(CommandError, match="needs a folder"):
        filled_app.run("sources", "--remove", "")


def test_failures_have_exit_codes_and_no_traceback(filled_app):
    for arguments, code, cause in [("show 01a2", 1, "More than one"), ("list --cursor x", 2, "cursor")]:
        status, out, err = run_subprocess(filled_app, *arguments.split(), "--json")
        assert status == code and cause in err and cause in json.loads(out)["error"] and "Traceback" not in err


def test_a_closed_pipe_is_not_an_error(filled_app):
    with filled_app.spawn("list") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_reading_commands_leave_the_web_libraries_unloaded(filled_app):
    run_subprocess(filled_app, "list")  # the first run looks up the model's price and saves it
    imports = run_subprocess(filled_app, "list", env={"PYTHONPROFILEIMPORTTIME": "1"}, stdout=subprocess.DEVNULL)[2]
    assert "django.db" in imports and not any(name in imports for name in ("pydantic", "waitress", "markdown_it"))


def test_help_lists_our_commands_first(app):
    status, out, _ = run_subprocess(app, "--help")
    ours, djangos = out.split("Django's own commands")
    assert status == 0 and all(f"\n  {name} " in ours for name in OUR_COMMANDS) and "migrate" in djangos


def test_the_version_is_printed(app):
    assert run_subprocess(app, "--version")[1] == f"dshviz {__version__}\n"


def test_every_command_is_documented():
    text = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in OUR_COMMANDS if f"`{name}" not in text] == []
