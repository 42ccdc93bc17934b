"""The structure in the output of common commands."""

import re
from collections import Counter
from typing import NamedTuple

from sessions_app.analysis.escapes import ESCAPE

MOST_READ = 200_000
SHORT_STATUS = re.compile(r"^([ MADRCU?]{2}) (\S.*)", re.M)
LONG_STATUS = re.compile(r"^\t(?:(modified|new file|deleted|renamed|both \w+): +)?(\S.*)", re.M)
LETTERS = {"modified": "M", "new file": "A", "deleted": "D", "renamed": "R", "": "??"}
HIT = re.compile(r"^((?:[A-Za-z]:)?[^\s:][^:\n]{0,300}):(\d{1,9}):(.*)", re.M)
TALLY_LINE = re.compile(r"^(?:=+ |\s*Tests:? +|test result: \w+\. |\s*)\d+ (?:passed|failed|passing|failing)\b.*", re.M)
TALLY = re.compile(r"(\d{1,9}) (pass|fail|error|skip|ignore)")
LABELLED = re.compile(r"(?:^[#ℹ] |\b(?=\w+: +\d+,))(pass|fail|skip)(?:ed|ped)?:? +(\d{1,9})\b", re.M | re.I)
UNITTEST = re.compile(r"^Ran (\d{1,9}) tests? in .*\s+(?:OK|FAILED)(.*)", re.M)
GO_TEST = re.compile(r"^--- (PASS|FAIL|SKIP)", re.M)
FAILING = re.compile(r"^(?:FAILED (?!\()|FAIL:? |ERROR: (?=test)|--- FAIL: |not ok \d+ - | {0,4}[●✖] )(\S.*)", re.M)
SAME_AS = {"error": "fail", "ignore": "skip"}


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
    text = _plain(output[:MOST_READ])
    long = [(LETTERS.get(state, "U"), path) for state, path in LONG_STATUS.findall(text)]
    return long or [(state.strip(), path) for state, path in SHORT_STATUS.findall(text) if state.strip()]


def search_hits(output: str) -> list[Hit]:
    return [Hit(path, int(line), text.strip()) for path, line, text in HIT.findall(_plain(output[:MOST_READ]))]


def tally(output: str) -> Tally | None:
    """What a test runner counted."""
    text, counts = re.sub(r"\n\s*\n", "\n", _plain(output[-20_000:])), Counter[str]()
    if ran := UNITTEST.search(text):
        for word, number in re.findall(r"(?<!expected )(fail|error|skip)\w+=(\d{1,9})", ran[2]):
            counts[SAME_AS.get(word, word)] += int(number)
        counts["pass"] = max(int(ran[1]) - counts.total(), 0)
    else:
        pairs = [(word, number) for line in TALLY_LINE.findall(text) for number, word in TALLY.findall(line)]
        for word, number in pairs or LABELLED.findall(text) or [(word, 1) for word in GO_TEST.findall(text)]:
            counts[SAME_AS.get(word, word.lower())] += int(number)
    failing = list(dict.fromkeys(FAILING.findall(text))) if counts["fail"] else []
    return Tally(counts["pass"], counts["fail"], counts["skip"], failing) if counts else None
