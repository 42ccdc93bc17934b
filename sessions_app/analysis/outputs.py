"""Parse the output of `git status`, grep and test runners, so that pages can show it as a table."""

import re
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries import summaries_in
from sessions_app.lib.escapes import ESCAPE

MAX_PARSED_LENGTH = 200_000
SHORT_STATUS = re.compile(r"^([ MADRCU?]{2}) (\S.*)", re.M)
LONG_STATUS = re.compile(r"^\t(?:(modified|new file|deleted|renamed|both \w+): +)?(\S.*)", re.M)
STATUS_LETTERS = {"modified": "M", "new file": "A", "deleted": "D", "renamed": "R", "": "??"}
GREP_LINE = re.compile(r"^((?:[A-Za-z]:)?[^\s:][^:\n]{0,300}):(\d{1,9}):(.*)", re.M)


class GrepMatch(NamedTuple):
    path: str
    line: int
    text: str


class RunnerCounts(NamedTuple):
    passed: int
    failed: int
    skipped: int
    failing: list[str]  # the names of the tests that failed


def _without_colours(output: str) -> str:
    return ESCAPE.sub("", output).replace("\r", "")


def parse_git_status(output: str) -> list[tuple[str, str]]:
    """Return Git's status letters and the path for each file, from the long or the short format."""
    text = _without_colours(output[:MAX_PARSED_LENGTH])
    long_entries = [(STATUS_LETTERS.get(state, "U"), path) for state, path in LONG_STATUS.findall(text)]
    return long_entries or [(state.strip(), path) for state, path in SHORT_STATUS.findall(text) if state.strip()]


def parse_grep_matches(output: str) -> list[GrepMatch]:
    """Return the lines that have the form path:line:text."""
    lines = GREP_LINE.findall(_without_colours(output[:MAX_PARSED_LENGTH]))
    return [GrepMatch(path, int(number), text.strip()) for path, number, text in lines]


def parse_test_counts(output: str) -> RunnerCounts | None:
    """Add up the counts in all test summaries of the output. Return None if there is no such summary."""
    summaries = [
        summary for summary in summaries_in(output) if summary.check == Check.TESTS and summary.passed is not None
    ]
    if not summaries:
        return None
    return RunnerCounts(
        passed=sum(summary.passed or 0 for summary in summaries),
        failed=sum(summary.failed or 0 for summary in summaries),
        skipped=sum(summary.skipped or 0 for summary in summaries),
        failing=[name for summary in summaries for name in summary.failing],
    )
