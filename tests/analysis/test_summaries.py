"""What runners, compilers and linters say about their own runs."""

from pathlib import Path

import pytest

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.summaries import Summary, summaries_in
from sessions_app.analysis.audit.summaries.table import TOOLS

_, *BLOCKS = Path(__file__).with_name("summary_samples.txt").read_text(encoding="utf-8").split("\n>>> ")
SAMPLES = [tuple(block.split("\n", 1)) for block in BLOCKS]
PYTEST = "2 failed, 10 passed in 1.20s"


def described(output: str) -> str:
    parts = []
    for found in summaries_in(output):
        counts = "/".join(str(count) for count in (found.passed, found.failed, found.skipped) if count is not None)
        parts.append(f"{found.tool} {found.check} {found.verdict}{'' if found.distinct else '?'} {counts}".strip())
    return " + ".join(parts) or "nothing"


@pytest.mark.parametrize(("expected", "output"), SAMPLES, ids=[expected for expected, _ in SAMPLES])
def test_a_tool_is_read_from_its_own_words(expected, output):
    assert described(output) == expected


def test_every_tool_has_a_sample():
    sampled = {found.tool for _, output in SAMPLES for found in summaries_in(output)}
    assert sampled == {tool.name for tool in TOOLS}


def test_a_summary_has_its_counts_names_and_line():
    output = f"FAILED t.py::a - boom\nFAILED t.py::b[1 2]\n==== {PYTEST} ====\n"
    failing = ("t.py::a", "t.py::b[1 2]")
    assert summaries_in(output) == [
        Summary("pytest", Check.TESTS, Verification.FAILED, 10, 2, 0, failing, PYTEST, True)
    ]


def test_tools_come_in_the_order_of_the_output():
    output = f"Success: no issues found in 3 source files\n{PYTEST}\nAll checks passed!"
    assert [found.tool for found in summaries_in(output)] == ["mypy", "pytest", "ruff"]


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("FAIL\ta/b\t0.1s\nok  \ta/c\t0.1s\nFAIL", "FAIL\ta/b\t0.1s"),
        (" 3 pass\n 1 fail\n", "1 fail"),
        ("Ran 3 tests in 0.100s\n\nOK", "Ran 3 tests in 0.100s"),
        ("Build succeeded.\n    1 Warning(s)\n    0 Error(s)", "0 Error(s)"),
    ],
)
def test_the_line_shows_the_verdict(output, line):
    assert summaries_in(output)[0].line == line


def test_at_most_twenty_failing_tests_are_named():
    output = "".join(f"FAILED t.py::case_{number}\n" for number in range(30))
    assert summaries_in(output)[0].failing == tuple(f"t.py::case_{number}" for number in range(20))


def test_a_test_that_passed_when_retried_is_not_named():
    assert summaries_in("t.py::a FAILED\n1 passed, 1 rerun in 0.10s")[0].failing == ()


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[31m\x1b[1m2 failed\x1b[0m, \x1b[32m10 passed\x1b[0m\x1b[31m in 1.20s\x1b[0m",
        f"collected 12 items\r\n{PYTEST}\r\n",
        f"running 1/12\rrunning 12/12\r{PYTEST}",
        f"@shop/api:test:unit: {PYTEST}",
        f"packages/api test: {PYTEST}",
        f"[test] {PYTEST}",
        f"[CI/test-1]   | {PYTEST}",
        f"web-1  | {PYTEST}",
        f"#9 4.120 {PYTEST}",
        f"web-1  | [test] {PYTEST}",
        f"@@ -1 +1 @@\n-old\n+new\n{PYTEST}",
    ],
)
def test_colours_line_ends_and_prefixes_hide_nothing(output):
    assert described(output) == "pytest tests failed 10/2/0"


def test_workspaces_add_up():
    output = "a:test:       Tests  3 passed (3)\nb:test:       Tests  1 failed | 4 passed (5)\n"
    assert described(output) == "vitest tests failed 7/1/0"


@pytest.mark.parametrize(
    "output",
    [
        f'    assert line == "{PYTEST}"',
        f"# prints {PYTEST}",
        f"+{PYTEST}",
        f"docs/testing.md:12:{PYTEST}",
        f"    12\t{PYTEST}",
        'print(f"{failed} failed, {passed} passed in {took}s")',
        "Tests:       N passed, N total",
        "notes.md:4:a.ts(1,2): error TS2322: Wrong type.",
        "// a.ts(1,2): error TS2322: Wrong type.\n * a.ts(1,2): error TS2322: Wrong type.",
        "",
    ],
)
def test_source_code_and_search_hits_are_no_summary(output):
    assert summaries_in(output) == []


@pytest.mark.parametrize(
    "output",
    [
        f"It prints:\n```\n{PYTEST}\n```\n",
        "@@ -1,2 +1,2 @@\n       Tests  3 passed (3)\n-old\n+new",
        f"41:{PYTEST}",
        f"2026-01-01T10:00:00.1234567Z {PYTEST}",
        f"unit\tRun tests\t2026-01-01T10:00:00.1234567Z {PYTEST}",
    ],
)
def test_a_quoted_summary_does_not_prove_a_run(output):
    assert [found.distinct for found in summaries_in(output)] == [False]


def test_both_ends_of_a_long_output_are_read():
    output = "Success: no issues found in 3 source files\n" + "noise\n" * 100_000 + PYTEST
    assert described(output) == "mypy types passed + pytest tests failed 10/2/0"


def test_tests_are_not_counted_one_by_one_when_the_middle_is_unread():
    assert described("--- PASS: TestA (0.00s)\n" * 10_000 + "ok  \ta/b\t0.3s") == "go test tests passed"
