"""Find the results of commands in what a script printed. Some logs keep nothing else of them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sessions_app.agents.codex.outputs import CallResult, seconds_to_ms
from sessions_app.lib.json_values import as_int, as_text, parse_or_none

# A result is an object with `output` and one of these.
RESULT_FIELDS = frozenset({"wall_time_seconds", "chunk_id", "exit_code", "session_id"})
TRUNCATION_NOTICE = re.compile(r"\AWarning: truncated output .*\n(?:Total output lines: .*\n)?\n")
# A script's own words for `exit_code` and `session_id`, such as "exit=1" and "SESSION_ID: 7".
EXIT_LABEL = re.compile(r'(?:\bexit[_ ]?code"?[:= ]|\bexit[:=]|[(\[]exit ) ?(-?\d{1,10})\b', re.IGNORECASE)
SESSION_LABEL = re.compile(r'\bsession(?:[_ ]?id)?"?[:= ] ?(\d{1,10})\b', re.IGNORECASE)
MAX_LABEL_LINE = 120
MAX_RESULT_DEPTH = 3


def results_in(part: str) -> list[CallResult]:
    """Return the result objects that were printed as JSON, alone or inside a list or an object."""
    text = TRUNCATION_NOTICE.sub("", part)
    return list(_find_results(parse_or_none(text), MAX_RESULT_DEPTH)) if text.startswith(("{", "[")) else []


def printed_text(parts: Sequence[str]) -> str:
    """Return all that was printed as one text, with each result object replaced by its output."""
    texts = (result.text for part in parts for result in results_in(part) or [CallResult(part)])
    return "\n".join(filter(None, texts))


def single_result(parts: Sequence[str], may_print_labels: bool) -> CallResult:
    """Return the result of a script's only command.

    `may_print_labels` says that the script reads the exit code or the session id, so it may print them in its own
    words.
    """
    results = [result for part in parts for result in results_in(part)]
    combined = CallResult(printed_text(parts))
    if results:  # several where the script polls until the command ends
        combined.exit_code = results[-1].exit_code
        combined.running = results[-1].running
        combined.took_ms = results[0].took_ms if len(results) == 1 else None
    elif may_print_labels:
        exit_code = _find_label_value(EXIT_LABEL, combined.text)
        combined.exit_code = int(exit_code) if exit_code else None
        combined.running = "" if exit_code else _find_label_value(SESSION_LABEL, combined.text)
    return combined


def split_results(parts: Sequence[str], count: int, may_print_labels: bool) -> list[CallResult] | None:
    """Return one result for each of `count` commands that printed in order, or None if they cannot be told apart."""
    if count == 1:
        return [single_result(parts, may_print_labels)]
    results = [result for part in parts for result in results_in(part)]
    if len(results) == count:
        return results
    size, left_over = divmod(len(parts), count)
    if left_over or not size or len(results) > count:
        return None
    candidates = [single_result(parts[start : start + size], may_print_labels) for start in range(0, len(parts), size)]
    # Unless all were printed in the same form, the parts only happen to divide evenly.
    forms = {candidate.exit_code is None and not candidate.running for candidate in candidates}
    return candidates if len(forms) == 1 else None


def _find_results(value: Any, depth: int) -> Iterator[CallResult]:
    """Yield the result objects in a JSON value, down to the given depth."""
    if isinstance(value, dict) and "output" in value and not RESULT_FIELDS.isdisjoint(value):
        exit_code = as_int(value.get("exit_code"))
        session = as_int(value.get("session_id"))
        running = str(session) if session is not None and exit_code is None else ""
        took_ms = seconds_to_ms(value.get("wall_time_seconds"))
        yield CallResult(as_text(value["output"]), exit_code, running=running, took_ms=took_ms)
    elif depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _find_results(inner, depth - 1)


def _find_label_value(label: re.Pattern[str], text: str) -> str:
    """Return the number after a label in the last line or the first two, or "".

    The lines between them are the command's own output, which can say anything.
    """
    lines = text.strip().split("\n")
    for line in (lines[-1], *lines[:2]):
        found = label.search(line) if len(line) <= MAX_LABEL_LINE else None
        if found:
            return found[1]
    return ""
