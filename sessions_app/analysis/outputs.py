"""The structure in the output of common commands."""

import re
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries import summaries_in
from sessions_app.lib.escapes import ESCAPE

MAX_READ = 200_000
SHORT_STATUS = re.compile(r"^([ MADRCU?]{2}) (\S.*)", re.M)
LONG_STATUS = re.compile(r"^\t(?:(modified|new file|deleted|renamed|both \w+): +)?(\S.*)", re.M)
LETTERS = {"modified": "M", "new file": "A", "deleted": "D", "renamed": "R", "": "??"}
HIT = re.compile(r"^((?:[A-Za-z]:)?[^\s:][^:\n]{0,300}):(\d{1,9}):(.*)", re.M)


class Hit(NamedTuple):
    path: str
    line: int
    text: str


class Tally(NamedTuple):
    passed: int
    failed: int
    skipped: int
    failing: list[str]


def _plain(output: str) -> str:
    return ESCAPE.sub("", output).replace("\r", "")


def git_status(output: str) -> list[tuple[str, str]]:
    """Each path after Git's letters for its state."""
    text = _plain(output[:MAX_READ])
    long = [(LETTERS.get(state, "U"), path) for state, path in LONG_STATUS.findall(text)]
    return long or [(state.strip(), path) for state, path in SHORT_STATUS.findall(text) if state.strip()]


def search_hits(output: str) -> list[Hit]:
    return [Hit(path, int(line), text.strip()) for path, line, text in HIT.findall(_plain(output[:MAX_READ]))]


def tally(output: str) -> Tally | None:
    """What the test runners counted, together."""
    counted = [found for found in summaries_in(output) if found.check == Check.TESTS and found.passed is not None]
    if not counted:
        return None
    return Tally(
        passed=sum(found.passed or 0 for found in counted),
        failed=sum(found.failed or 0 for found in counted),
        skipped=sum(found.skipped or 0 for found in counted),
        failing=[name for found in counted for name in found.failing],
    )
