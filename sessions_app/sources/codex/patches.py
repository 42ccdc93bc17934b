"""File changes, from Codex's account of applying a patch."""

from typing import Any

from sessions_app.sources.diffs import Change, replacement, unified
from sessions_app.sources.values import as_object, as_text


def changes_made(changes: Any) -> list[Change]:
    return [_change(path, as_object(change)) for path, change in as_object(changes).items()]


def _change(path: str, change: dict[str, Any]) -> Change:
    content = as_text(change.get("content"))
    if change.get("type") == "add":
        return replacement(path, "", content)
    if change.get("type") == "delete":
        return replacement(path, content, "")
    return unified(as_text(change.get("move_path")) or path, as_text(change.get("unified_diff")))
