"""Read a session's name from the `workspace.yaml` beside its log. That file is a flat map of texts."""

import re
from pathlib import Path

from sessions_app.agents.base import read_file_inside
from sessions_app.lib.json_values import as_text, parse_or_none
from sessions_app.transcript import Json

FILE_NAME = "workspace.yaml"
# A value goes on over the following lines that are indented or blank.
FIELD = re.compile(r"^(\w+):(.*(?>\n(?:[ \t].*|$))*+)", re.MULTILINE)
BLOCK_MARK = re.compile(r"[|>][+\-\d]{0,2}(?=\s)")


def read_name(log: Path, key: str) -> Json:
    """Return the session's name and whether the user chose it, or {} if the file is missing or another session's."""
    text = (read_file_inside(log.parent, FILE_NAME) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
    fields = {name: _parse_value(value) for name, value in FIELD.findall(text)}
    if fields.get("id") != key:
        return {}
    return {"name": fields.get("name") or fields.get("summary", ""), "user_named": fields.get("user_named") == "true"}


def _parse_value(value: str) -> str:
    """Return a plain, quoted or block value on one line."""
    text = " ".join(value.split())
    if mark := BLOCK_MARK.match(text):
        return text[mark.end() :].strip()
    if text.startswith('"'):
        return as_text(parse_or_none(text)) or text.strip('"')
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    return "" if text == "null" else text
