"""Labels for stored values, in the viewer's language. Each function returns a dict from value to label."""

from collections.abc import Callable
from functools import cache, wraps

from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from sessions_app.agents import SOURCES
from sessions_app.analysis.cost.context import Origin
from sessions_app.transcript import CallStatus, Group, Kind, Operation, Outcome, Purpose, Status, TimePart, ToolKind

Labels = dict[str, str]


def cache_per_language(translate: Callable[[], Labels]) -> Callable[[], Labels]:
    """Translate a table of labels once for each language.

    Templates ask for a table in every row, and translating it takes about forty times as long as this look-up.
    """
    cached = cache(lambda language: translate())
    return wraps(translate)(lambda: cached(get_language()))


class _AgentNames(Labels):
    def __missing__(self, name: str) -> str:
        return name


def agent_names() -> Labels:
    """Return the agents' product names. An agent that this release does not know keeps the name it is stored with."""
    return _AgentNames({name: source.title for name, source in SOURCES.items()})


@cache_per_language
def groups() -> Labels:
    """Return labels for the colour groups of events."""
    return {
        Group.SESSION: _("Session"),
        Group.CONFIG: _("Settings and permissions"),
        Group.TURN: _("Turns"),
        Group.STEP: _("Steps"),
        Group.USER: _("User input"),
        Group.ASSISTANT: _("Assistant output"),
        Group.REASONING: _("Reasoning"),
        Group.TEXT: _("Other text"),
        Group.TOOL: _("Tool calls"),
        Group.APPROVAL: _("Approvals"),
        Group.TODO: _("Todos"),
        Group.RETRY: _("Retries"),
        Group.COMMAND: _("Commands"),
        Group.WEB: _("Web"),
    }


@cache_per_language
def kinds() -> Labels:
    """Return labels for the kinds of event."""
    return {
        Kind.TITLE: _("Title"),
        Kind.NOTE: _("Bookkeeping"),
        Kind.SETTING: _("Setting"),
        Kind.TURN: _("Turn"),
        Kind.TURN_END: _("End of turn"),
        Kind.STEP: _("Step"),
        Kind.STEP_END: _("End of step"),
        Kind.PROMPT: _("Prompt"),
        Kind.CONTEXT: _("Injected context"),
        Kind.REPORT: _("From a subagent"),
        Kind.REASONING: _("Reasoning"),
        Kind.REPLY: _("Reply"),
        Kind.DRAFT: _("Unfinished reply"),
        Kind.USAGE: _("Tokens"),
        Kind.CALL: _("Tool call"),
        Kind.RESULT: _("Tool output"),
        Kind.CHANGE: _("File change"),
        Kind.APPROVAL: _("Approval"),
        Kind.DECISION: _("Decision"),
        Kind.TODOS: _("Todos"),
        Kind.RETRY: _("Retry"),
        Kind.ERROR: _("Error"),
        Kind.COMMAND: _("Command"),
        Kind.COMPACTION: _("Compaction"),
        Kind.UNKNOWN: _("Unknown event"),
        Kind.NOTICE: _("Damage"),
    }


@cache_per_language
def statuses() -> Labels:
    """Return labels for the status of a session or a turn."""
    return {
        Status.WAITING: _("Waiting for approval"),
        Status.RUNNING: _("Running"),
        Status.COMPLETED: _("Completed"),
        Status.FAILED: _("Failed"),
        Status.ABORTED: _("Aborted"),
        Status.INTERRUPTED: _("Interrupted"),
        Status.EMPTY: _("Empty"),
    }


@cache_per_language
def call_statuses() -> Labels:
    return {
        CallStatus.OK: _("OK"),
        CallStatus.NONZERO: _("Non-zero exit"),
        CallStatus.ERROR: _("Error"),
        CallStatus.REJECTED: _("Rejected"),
        CallStatus.NO_RESULT: _("No result"),
        Status.RUNNING: _("Running"),
        Status.WAITING: _("Waiting"),
    }


@cache_per_language
def outcomes() -> Labels:
    """Return labels for the outcome of an approval request."""
    return {
        Outcome.ALLOWED: _("Allowed"),
        Outcome.DENIED: _("Rejected"),
        Outcome.CANCELLED: _("Cancelled"),
        Outcome.PENDING: _("Pending"),
        Outcome.UNKNOWN: _("Unknown outcome"),
    }


@cache_per_language
def done_verbs() -> Labels:
    """Return, by kind of tool, the verb for a call that did its work."""
    return {
        ToolKind.SHELL: _("Ran"),
        ToolKind.READ: pgettext("done", "Read"),
        ToolKind.EDIT: _("Edited"),
        ToolKind.WRITE: _("Wrote"),
        ToolKind.SEARCH: _("Searched for"),
        ToolKind.WEB: _("Looked up"),
        ToolKind.DELEGATE: _("Delegated"),
        ToolKind.TODO: _("Updated the todos"),
        ToolKind.OTHER: _("Called"),
    }


@cache_per_language
def running_verbs() -> Labels:
    """Return, by kind of tool, the verb for a call that is still running."""
    return {
        ToolKind.SHELL: pgettext("verb", "Running"),
        ToolKind.READ: _("Reading"),
        ToolKind.EDIT: _("Editing"),
        ToolKind.WRITE: _("Writing"),
        ToolKind.SEARCH: _("Searching for"),
        ToolKind.WEB: _("Looking up"),
        ToolKind.DELEGATE: _("Delegating"),
        ToolKind.TODO: _("Updating the todos"),
        ToolKind.OTHER: _("Calling"),
    }


@cache_per_language
def waiting_verbs() -> Labels:
    """Return, by kind of tool, the verb for a call that waits for the user's approval."""
    return {
        ToolKind.SHELL: _("Asks to run"),
        ToolKind.READ: _("Asks to read"),
        ToolKind.EDIT: _("Asks to edit"),
        ToolKind.WRITE: _("Asks to write"),
        ToolKind.SEARCH: _("Asks to search for"),
        ToolKind.WEB: _("Asks to look up"),
        ToolKind.DELEGATE: _("Asks to delegate"),
        ToolKind.TODO: _("Asks to update the todos"),
        ToolKind.OTHER: _("Asks to call"),
    }


@cache_per_language
def attempt_verbs() -> Labels:
    """Return, by kind of tool, the verb for a call that failed, was refused or has no result."""
    return {
        ToolKind.SHELL: _("Asked to run"),
        ToolKind.READ: _("Tried to read"),
        ToolKind.EDIT: _("Tried to edit"),
        ToolKind.WRITE: _("Tried to write"),
        ToolKind.SEARCH: _("Tried to search for"),
        ToolKind.WEB: _("Tried to look up"),
        ToolKind.DELEGATE: _("Tried to delegate"),
        ToolKind.TODO: _("Tried to update the todos"),
        ToolKind.OTHER: _("Called"),
    }


@cache_per_language
def time_parts() -> Labels:
    """Return labels for what a turn's time was spent on."""
    return {
        TimePart.MODEL: _("Model"),
        TimePart.TOOLS: _("Tools"),
        TimePart.APPROVAL: _("Approval wait"),
        TimePart.ESTIMATED_WAIT: _("Estimated wait"),
        TimePart.RETRY: _("Retry wait"),
        "other": _("Other"),
    }


@cache_per_language
def operations() -> Labels:
    """Return labels for what a change did to a file. A plain edit has no label."""
    return {Operation.DELETE: _("deleted"), Operation.RENAME: _("renamed")}


@cache_per_language
def phases() -> Labels:
    """Return labels for the phases of a model's streamed reply."""
    return {"wait": _("First token"), "reasoning": _("Reasoning"), "text": _("Text"), "arguments": _("Arguments")}


@cache_per_language
def token_parts() -> Labels:
    """Return labels for the kinds of token."""
    return {
        "input": _("Input"),
        "cache_read": _("Cache read"),
        "cache_write": _("Cache write"),
        "output": _("Output"),
        "reasoning": _("Reasoning"),
        "unsplit": _("Not split"),
    }


@cache_per_language
def context_origins() -> Labels:
    """Return labels for where a part of the model's context came from."""
    return {
        Origin.TOOL: _("Tool output"),
        Origin.MODEL: _("What the model wrote"),
        Origin.MESSAGE: _("Prompts and other input"),
        Origin.START: _("Instructions, tools and first prompt"),
        Origin.RESTART: _("Kept after a compaction or rewind"),
    }


@cache_per_language
def purposes() -> Labels:
    """Return labels for what a model call was for."""
    return {
        Purpose.REPLY: _("Replies"),
        Purpose.ATTEMPT: _("Failed attempts"),
        Purpose.COMPACTION: _("Compaction"),
        Purpose.OTHER: _("Other"),
        Purpose.TOTAL: _("Session total"),
    }


@cache_per_language
def todo_statuses() -> Labels:
    return {
        "pending": _("To do"),
        "in_progress": _("In progress"),
        "completed": _("Done"),
        "cancelled": _("Cancelled"),
    }


@cache_per_language
def skip_reasons() -> Labels:
    """Return sentences that say why an import skipped a file."""
    return {
        "not_a_log": _("It is not a session log."),
        "empty": _("It is empty."),
        "cut_off": _("It is cut off before its first complete line."),
        "no_log_inside": _("It is an archive that holds no session log."),
        "older_format": _("A newer file of the same session supersedes it."),
        "shorter_copy": _("A longer copy of the same session is already kept."),
        "forgotten": _("You told dshviz to forget this session."),
    }
