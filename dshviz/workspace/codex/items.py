"""The things that a turn shows while it runs: messages, commands, edits, plans and questions."""

from dataclasses import dataclass, field
from enum import StrEnum

from sessions_app.lib.json_values import dump
from sessions_app.transcript import Json

# The session's Story has a command's whole output.
MAX_OUTPUT_LENGTH = 12_000


class ItemKind(StrEnum):
    MESSAGE = "message"
    REASONING = "reasoning"
    COMMAND = "command"
    EDIT = "edit"
    SEARCH = "search"
    TOOL = "tool"
    PLAN = "plan"
    SUBAGENT = "subagent"
    COMPACTION = "compaction"
    RETRY = "retry"
    APPROVAL = "approval"
    QUESTION = "question"
    REVIEW = "review"  # Codex's automatic answer to an approval
    UNSUPPORTED = "unsupported"  # a request that this page cannot answer


class ItemStatus(StrEnum):
    RUNNING = "running"
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    DECLINED = "declined"
    UNFINISHED = "unfinished"


OPEN_STATUSES = (ItemStatus.RUNNING, ItemStatus.WAITING)
# Only these kinds can change a file.
WRITING_KINDS = (ItemKind.COMMAND, ItemKind.EDIT, ItemKind.TOOL)
STATUS_BY_CODEX_STATUS = {
    "inProgress": ItemStatus.RUNNING,
    "completed": ItemStatus.DONE,
    "failed": ItemStatus.FAILED,
    "declined": ItemStatus.DECLINED,
    "interrupted": ItemStatus.UNFINISHED,
}


@dataclass
class Item:
    key: str
    kind: ItemKind
    title: str = ""
    text: str = ""
    status: ItemStatus = ItemStatus.DONE
    detail: Json = field(default_factory=dict)

    def append(self, text: str) -> None:
        self.text += text
        if self.kind == ItemKind.COMMAND and len(self.text) > MAX_OUTPUT_LENGTH:
            self.text = self.text[-MAX_OUTPUT_LENGTH:]
            self.detail["is_cut"] = True


def read_item(raw: Json, *, is_complete: bool) -> Item | None:
    """Return the item for one of Codex's, or None if it is not shown."""
    key = raw["id"]
    match raw["type"]:
        case "agentMessage" | "plan":
            item = Item(key, ItemKind.MESSAGE, text=raw["text"], detail={"phase": raw.get("phase")})
        case "reasoning":
            item = Item(key, ItemKind.REASONING, text="\n\n".join(raw.get("summary") or []))
        case "commandExecution":
            item = Item(key, ItemKind.COMMAND, raw["command"], detail={"exit_code": raw.get("exitCode")})
            item.append(raw.get("aggregatedOutput") or "")
        case "fileChange":
            item = Item(key, ItemKind.EDIT, detail={"changes": [_read_change(change) for change in raw["changes"]]})
        case "webSearch":
            item = Item(key, ItemKind.SEARCH, raw["query"])
        case "mcpToolCall" | "dynamicToolCall":
            item = Item(key, ItemKind.TOOL, raw["tool"], dump(raw.get("arguments")))
        case "contextCompaction":
            item = Item(key, ItemKind.COMPACTION)
        case _:
            return None
    usual_status = ItemStatus.DONE if is_complete else ItemStatus.RUNNING
    item.status = STATUS_BY_CODEX_STATUS.get(raw.get("status", ""), usual_status)
    return item


def _read_change(change: Json) -> Json:
    """Return a file's path and diff. For a file that is added or deleted, Codex sends the plain content."""
    sign = {"add": "+", "delete": "-"}.get(change["kind"]["type"], "")
    return {"path": change["path"], "diff": "\n".join(sign + line for line in change["diff"].splitlines())}
