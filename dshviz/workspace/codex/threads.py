"""Start, resume and fork Codex's threads, and start a turn with the user's settings."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dshviz.workspace.codex.account import list_models
from dshviz.workspace.codex.errors import RequestRefusedError
from dshviz.workspace.codex.process import CodexProcess
from sessions_app.transcript import Json

# Plans and questions to the user are off by default, and a fork does not inherit them.
THREAD_CONFIG = {"tools.update_plan.enabled": True, "features.default_mode_request_user_input": True}


class Permissions(StrEnum):
    ASK = "ask"
    AUTO_REVIEW = "auto-review"
    FULL_ACCESS = "full-access"
    CONFIG = "config"
    READ_ONLY = "read-only"  # for drafts and proposals; the user cannot choose it


def _permission_params(sandbox: str, policy: str, reviewer: str) -> Json:
    return {"sandbox": sandbox, "approvalPolicy": policy, "approvalsReviewer": reviewer}


PERMISSION_PARAMS = {
    Permissions.ASK: _permission_params("workspace-write", "on-request", "user"),
    Permissions.AUTO_REVIEW: _permission_params("workspace-write", "on-request", "auto_review"),
    Permissions.FULL_ACCESS: _permission_params("danger-full-access", "never", "user"),
    Permissions.CONFIG: {},
    Permissions.READ_ONLY: _permission_params("read-only", "never", "user"),
}


@dataclass(frozen=True)
class Options:
    """Where and how Codex works. A blank model or effort means Codex's own default."""

    folder: str
    permissions: Permissions
    model: str
    effort: str

    @property
    def thread_params(self) -> Json:
        model = {"model": self.model} if self.model else {}
        return {"cwd": self.folder, "config": THREAD_CONFIG, **PERMISSION_PARAMS[self.permissions], **model}


class Checkpoint(NamedTuple):
    """The turn after which a conversation goes on."""

    thread_id: str
    turn_id: str


class Thread(NamedTuple):
    id: str
    turn_params: Json  # the model and permissions, in the form that a turn takes them


def start_thread(codex: CodexProcess, options: Options, *, ephemeral: bool = False) -> Thread:
    started = codex.call("thread/start", ephemeral=ephemeral, **options.thread_params)
    turn_params = {
        "cwd": options.folder,
        "model": started["model"],
        "effort": options.effort or started.get("reasoningEffort") or _default_effort(codex, started["model"]),
        "approvalPolicy": started["approvalPolicy"],
        "approvalsReviewer": started["approvalsReviewer"],
        "sandboxPolicy": started["sandbox"],
    }
    return Thread(started["thread"]["id"], turn_params)


def _default_effort(codex: CodexProcess, model: str) -> str | None:
    return next((info.default_effort for info in list_models(codex) if info.name == model), None)


def continue_thread(codex: CodexProcess, options: Options, checkpoint: Checkpoint) -> Thread | None:
    """Return a thread whose history ends at the checkpoint, or None if Codex no longer has that history."""
    thread_id = _resume(codex, options, checkpoint) or _fork(codex, options, checkpoint)
    if not thread_id:
        return None
    # A thread may keep the model and permissions of its earlier turns. A new thread shows what the options mean today.
    return Thread(thread_id, start_thread(codex, options, ephemeral=True).turn_params)


def _resume(codex: CodexProcess, options: Options, checkpoint: Checkpoint) -> str | None:
    """Resume the thread if the checkpoint is its last turn.

    Codex is asked for the last turn, because it also knows of deleted questions and of turns made in a terminal.
    """
    try:
        latest = codex.call("thread/turns/list", threadId=checkpoint.thread_id, limit=1, sortDirection="desc")
        if [turn["id"] for turn in latest["data"]] != [checkpoint.turn_id]:
            return None
        codex.call("thread/resume", threadId=checkpoint.thread_id, excludeTurns=True, **options.thread_params)
    except RequestRefusedError:  # for example, another Codex has the thread open
        return None
    return checkpoint.thread_id


def _fork(codex: CodexProcess, options: Options, checkpoint: Checkpoint) -> str | None:
    place = {"threadId": checkpoint.thread_id, "lastTurnId": checkpoint.turn_id}
    try:
        return str(codex.call("thread/fork", excludeTurns=True, **place, **options.thread_params)["thread"]["id"])
    except RequestRefusedError:  # the log was deleted or archived
        return None


def name_thread(codex: CodexProcess, thread: Thread, name: str) -> None:
    """Give the thread the title that lists of sessions show. A failure does not matter, so nothing waits for it."""
    codex.send_request("thread/name/set", threadId=thread.id, name=name)


def start_turn(codex: CodexProcess, thread: Thread, prompt: str, output_schema: Json | None) -> str:
    """Send the prompt, and return the turn's id."""
    text = [{"type": "text", "text": prompt}]
    started = codex.call("turn/start", threadId=thread.id, input=text, outputSchema=output_schema, **thread.turn_params)
    return str(started["turn"]["id"])
