"""Follow one turn, with its subagents, and keep its items up to date."""

from dshviz.workspace.codex import approvals
from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.codex.items import (
    OPEN_STATUSES,
    STATUS_BY_CODEX_STATUS,
    Item,
    ItemKind,
    ItemStatus,
    read_item,
)
from dshviz.workspace.codex.process import CodexProcess
from sessions_app.lib.json_values import dig
from sessions_app.transcript import Json

DELTA_METHODS = ("item/agentMessage/delta", "item/reasoning/summaryTextDelta", "item/commandExecution/outputDelta")
UNAUTHORIZED = 401


class Turn:
    def __init__(self, codex: CodexProcess, thread_id: str, turn_id: str) -> None:
        self.codex = codex
        self.thread_id = thread_id
        self.turn_id = turn_id
        self.items: dict[str, Item] = {}
        self.changed: dict[str, Item] = {}  # the items that changed since `take_changes` was last called
        self.open_requests: dict[str, Json] = {}  # what Codex waits for, by the item's key
        self.running_turns = {thread_id: turn_id}  # by thread, since each subagent has a thread of its own
        self.ending: Json = {}  # how the main turn ended
        self.has_recorded_prompt = False
        self.is_interrupted = False

    @property
    def is_over(self) -> bool:
        """A subagent can outlast the main turn, and may still change files."""
        return not self.running_turns

    @property
    def is_complete(self) -> bool:
        return self.ending.get("status") == "completed" and not self.is_interrupted

    @property
    def error(self) -> CodexError | None:
        if self.ending.get("status") != "failed":
            return None
        cause = dig(self.ending, "error", "codexErrorInfo")
        message = dig(self.ending, "error", "message") or ""
        if cause == "contextWindowExceeded":
            return CodexError(Problem.CONTEXT_FULL, message)
        if cause == "unauthorized" or dig(cause, "httpConnectionFailed", "httpStatusCode") == UNAUTHORIZED:
            return CodexError(Problem.LOGGED_OUT, message)
        return CodexError(Problem.MODEL_ERROR, message)

    def read_next(self) -> bool:
        """Handle the next message of Codex. Return False if none came for a moment."""
        message = self.codex.receive()
        if message and "id" in message:
            self._on_request(message)
        elif message:
            self._on_notification(message["method"], message.get("params") or {})
        return bool(message)

    def take_changes(self) -> list[Item]:
        changed, self.changed = self.changed, {}
        return list(changed.values())

    def send_reply(self, key: str, reply: Json) -> None:
        request = self.open_requests.pop(key)
        self.codex.reply(request["id"], approvals.result_for(request, reply))
        approvals.record_reply(self.items[key], reply)
        self._put(self.items[key])

    def interrupt(self) -> None:
        self.is_interrupted = True
        for thread_id, turn_id in self.running_turns.items():
            self.codex.send_request("turn/interrupt", threadId=thread_id, turnId=turn_id)
            # An interrupt alone lets a running command go on.
            self.codex.send_request("thread/backgroundTerminals/clean", threadId=thread_id)

    def _put(self, item: Item) -> None:
        self.items[item.key] = self.changed[item.key] = item

    def _on_request(self, request: Json) -> None:
        item = approvals.read_request(request, self.items)
        self._put(item)
        if item.status == ItemStatus.WAITING:
            self.open_requests[item.key] = request
        else:
            self.codex.refuse(request["id"])  # without an answer the turn would wait for ever

    def _on_notification(self, method: str, params: Json) -> None:
        is_main_thread = params.get("threadId") == self.thread_id
        if method in ("item/started", "item/completed"):
            self._on_item(params["threadId"], params["item"], is_complete=method == "item/completed")
        elif method in DELTA_METHODS and params["itemId"] in self.items:
            item = self.items[params["itemId"]]
            item.append(params["delta"])
            self._put(item)
        elif method == "turn/plan/updated" and is_main_thread:
            self._put(Item("plan", ItemKind.PLAN, detail={"steps": params["plan"]}))
        elif method == "turn/started" and not is_main_thread:
            self._on_subagent_start(params["threadId"], params["turn"]["id"])
        elif method == "turn/completed":
            self._on_turn_end(params["threadId"], params["turn"])
        elif method == "serverRequest/resolved":
            self._withdraw_request(approvals.request_key(params["requestId"]))
        elif method == "item/autoApprovalReview/completed":
            review = params["review"]
            status = ItemStatus.DONE if review["status"] == "approved" else ItemStatus.DECLINED
            self._put(Item(params["reviewId"], ItemKind.REVIEW, text=review.get("rationale") or "", status=status))
        elif method == "error" and params.get("willRetry"):
            self._put(Item(f"retry-{len(self.items)}", ItemKind.RETRY, params["error"]["message"]))

    def _on_item(self, thread_id: str, raw: Json, *, is_complete: bool) -> None:
        subagent = self.items.get(thread_id)
        if subagent and raw["type"] in ("userMessage", "agentMessage", "reasoning"):
            # A subagent's task and report are shown in its own item, and are no part of the answer.
            if raw["type"] == "userMessage":
                subagent.title = " ".join(part.get("text", "") for part in raw["content"])
            subagent.text = raw.get("text") or subagent.text
            self._put(subagent)
        elif raw["type"] == "userMessage":
            self.has_recorded_prompt = self.has_recorded_prompt or is_complete
        elif item := read_item(raw, is_complete=is_complete):
            item.detail["by_subagent"] = bool(subagent)
            self._put(item)

    def _on_subagent_start(self, thread_id: str, turn_id: str) -> None:
        self.running_turns[thread_id] = turn_id
        self._put(Item(thread_id, ItemKind.SUBAGENT, status=ItemStatus.RUNNING))

    def _on_turn_end(self, thread_id: str, ending: Json) -> None:
        self.running_turns.pop(thread_id, None)
        if thread_id == self.thread_id:
            self.ending = ending
        elif subagent := self.items.get(thread_id):
            subagent.status = STATUS_BY_CODEX_STATUS.get(ending["status"], ItemStatus.UNFINISHED)
            self._put(subagent)

    def _withdraw_request(self, key: str) -> None:
        self.open_requests.pop(key, None)
        if key in self.items and self.items[key].status in OPEN_STATUSES:
            self.items[key].status = ItemStatus.UNFINISHED
            self._put(self.items[key])
