"""The cost, test evidence and changed files in `list` and `show`, and their fit in a terminal."""

import io

import pytest
from django.core.management import call_command
from rich.cells import cell_len

from sessions_app.demo.builder import DshLog, bash, write
from sessions_app.models import now_ms
from tests.support.audits import EDIT, FAILING, PASSING, one_turn_log

CHINESE_TITLE = "修复购物车在使用多张优惠券时合计金额相差一分钱的问题" * 3


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def in_terminal(monkeypatch):
    """Run a command in a terminal of some width, and return its lines."""

    def run(width, *arguments):
        monkeypatch.setenv("COLUMNS", str(width))
        monkeypatch.setenv("NO_COLOR", "1")
        terminal = Terminal()
        call_command(*arguments, stdout=terminal)
        return terminal.getvalue().splitlines()

    return run


@pytest.fixture
def chinese_session(app):
    log = one_turn_log(EDIT, PASSING, cwd="D:\\项目\\仓库管理系统的后台服务和前端页面", key="01a2d5af-4e62")
    app.ingest(log.title(CHINESE_TITLE))


def test_the_list_gives_checks_problems_files_and_cost(app):
    app.ingest(one_turn_log(EDIT, FAILING))
    cost = app.session()["cost_usd"]
    assert f"failed 1 1 ~${cost:.4f} shop" in " ".join(app.run("list").out.split())


@pytest.mark.parametrize("width", [40, 60, 80, 100, 133])
def test_the_list_fits_the_terminal(chinese_session, in_terminal, width):
    lines = in_terminal(width, "list")
    assert max(map(cell_len, lines)) < width
    assert CHINESE_TITLE[:10] in lines[1]


def test_a_terminal_of_80_columns_keeps_checks_files_and_cost(chinese_session, in_terminal):
    assert {"CHECKS", "FILES", "COST"} <= set(in_terminal(80, "list")[0].split())


def test_a_pipe_gets_every_column_and_the_whole_title(app, chinese_session, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    heading, row = app.run("list").out.splitlines()
    assert len(heading.split()) == 11
    assert row.endswith(CHINESE_TITLE)


def test_show_gives_cost_test_evidence_and_files(app):
    app.ingest(one_turn_log(PASSING, EDIT))
    shown = " ".join(app.run("show", "s1").out.split())
    assert f"Cost ~${app.session()['cost_usd']:.4f}" in shown
    assert "Test evidence Tests: 3 passed, then edited (pytest -q) Changed files +2 -1 cart.py" in shown


def test_show_keeps_the_name_of_a_long_path(app, in_terminal):
    app.ingest(one_turn_log(write("非常深的目录/" * 12 + "totals.py", "x\n")))
    (line,) = (line for line in in_terminal(60, "show", "s1") if "+1" in line)
    assert line.endswith("/totals.py")
    assert cell_len(line) < 60


def test_show_pairs_each_prompt_with_its_answer_and_counts_those_left_out(app):
    log = DshLog()
    for number in range(1, 36):
        log.exchange(f"Task {number}.", answer=f"Finished {number}.")
    app.ingest(log)
    assert "5 earlier prompts, which --story shows 6 Task 6. > Finished 6." in " ".join(
        app.run("show", "s1").out.split()
    )


def test_show_does_not_describe_a_running_call_as_an_attempt(app, in_terminal):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Build").step(bash("make docs", None)))
    assert in_terminal(100, "show", "s1", "--story")[-1] == "  · [running] Running make docs"


def test_show_counts_repeats_of_a_failure_that_printed_nothing(app, in_terminal):
    app.ingest(one_turn_log(*[bash("rg coupon", error=True)] * 2))
    assert "  failed    Ran rg coupon (2 times)" in in_terminal(100, "show", "s1")
