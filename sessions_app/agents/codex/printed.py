"""The results of commands in what a script printed, which is all that some logs keep of them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sessions_app.agents.codex.outputs import Ending, milliseconds
from sessions_app.lib.json_values import as_int, as_text, parse_or_none

# A result is an object with `output` and one of these.
RESULT_FIELDS = frozenset({"wall_time_seconds", "chunk_id", "exit_code", "session_id"})
TRUNCATION_NOTICE = re.compile(r"\AWarning: truncated output .*\n(?:Total output lines: .*\n)?\n")
# A script's own words for `exit_code` and `session_id`, such as "exit=1" and "SESSION_ID: 7".
EXIT_LABEL = re.compile(r'(?:\bexit[_ ]?code"?[:= ]|\bexit[:=]|[(\[]exit ) ?(-?\d{1,10})\b', re.IGNORECASE)
SESSION_LABEL = re.compile(r'\bsession(?:[_ ]?id)?"?[:= ] ?(\d{1,10})\b', re.IGNORECASE)
MAX_LABEL_LINE = 120
MAX_RESULT_DEPTH = 3


def results_in(part: str) -> list[Ending]:
    """The result objects that were printed as JSON, alone or inside a list or an object."""
    text = TRUNCATION_NOTICE.sub("", part)
    return list(_results(parse_or_none(text), MAX_RESULT_DEPTH)) if text.startswith(("{", "[")) else []


def readable(parts: Sequence[str]) -> str:
    """All that was printed, with each result object as its plain output."""
    texts = (ending.text for part in parts for ending in results_in(part) or [Ending(part)])
    return "\n".join(filter(None, texts))


def result_of_one(parts: Sequence[str], labels: bool) -> Ending:
    """The script ran one command. `labels` says that its code reads the exit code or the session id."""
    results = [result for part in parts for result in results_in(part)]
    ending = Ending(readable(parts))
    if results:  # several where the script polls until the command ends
        ending.exit_code, ending.running = results[-1].exit_code, results[-1].running
        ending.took_ms = results[0].took_ms if len(results) == 1 else None
    elif labels:
        exit_code = _labelled(EXIT_LABEL, ending.text)
        ending.exit_code = int(exit_code) if exit_code else None
        ending.running = "" if exit_code else _labelled(SESSION_LABEL, ending.text)
    return ending


def results_of_each(parts: Sequence[str], count: int, labels: bool) -> list[Ending] | None:
    """One for each of `count` commands that printed in order, or None if they cannot be told apart."""
    if count == 1:
        return [result_of_one(parts, labels)]
    results = [result for part in parts for result in results_in(part)]
    if len(results) == count:
        return results
    size, left_over = divmod(len(parts), count)
    if left_over or not size or len(results) > count:
        return None
    shares = [result_of_one(parts[start : start + size], labels) for start in range(0, len(parts), size)]
    # Unless all were printed in the same form, the parts only happen to divide evenly.
    forms = {share.exit_code is None and not share.running for share in shares}
    return shares if len(forms) == 1 else None


def _results(value: Any, depth: int) -> Iterator[Ending]:
    if isinstance(value, dict) and "output" in value and not RESULT_FIELDS.isdisjoint(value):
        exit_code, session = as_int(value.get("exit_code")), as_int(value.get("session_id"))
        running = str(session) if session is not None and exit_code is None else ""
        took_ms = milliseconds(value.get("wall_time_seconds"))
        yield Ending(as_text(value["output"]), exit_code, running=running, took_ms=took_ms)
    elif depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _results(inner, depth - 1)


def _labelled(label: re.Pattern[str], text: str) -> str:
    """A label stands in the last or the first lines. Between them is the command's output, which can say anything."""
    lines = text.strip().split("\n")
    for line in (lines[-1], *lines[:2]):
        if len(line) <= MAX_LABEL_LINE and (found := label.search(line)):
            return found[1]
    return ""
