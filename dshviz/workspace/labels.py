"""The workspace's stored codes in the viewer's language."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from dshviz.workspace.codex.account import MIN_VERSION
from dshviz.workspace.codex.errors import Problem
from dshviz.workspace.codex.items import ItemKind
from dshviz.workspace.codex.threads import Permissions
from dshviz.workspace.models import Label, ReferenceKind, RunState


def run_states() -> dict[str, str]:
    return {
        RunState.PREPARING: _("Starting Codex"),
        RunState.RUNNING: _("Codex is working"),
        RunState.WAITING: _("Waiting for you"),
        RunState.COMPLETED: _("Answered"),
        RunState.FAILED: _("Failed"),
        RunState.STOPPED: _("Stopped"),
        RunState.UNKNOWN: _("Result unknown"),
    }


def problems() -> dict[str, str]:
    """What went wrong, and what the user can do about it."""
    version = ".".join(map(str, MIN_VERSION))
    return {
        Problem.MISSING: _(
            "Codex was not found. Install it with `npm install -g @openai/codex`, or set `DSHVIZ_CODEX_CMD`."
        ),
        Problem.TOO_OLD: _(
            "Codex %(version)s or later is needed. Update it with `npm install -g @openai/codex@latest`."
        )
        % {"version": version},
        Problem.LOGGED_OUT: _("Codex is not logged in. Run `codex login` in a terminal."),
        Problem.CRASHED: _("Codex ended unexpectedly."),
        Problem.NO_RESPONSE: _("Codex did not respond, so it was shut down."),
        Problem.SILENT: _("Nothing came from Codex for too long, so it was stopped."),
        Problem.REFUSED: _("Codex refused the request."),
        Problem.MODEL_ERROR: _("The model gave an error."),
        Problem.CONTEXT_FULL: _("This is too long for the model. Try again, or start an independent discussion."),
        Problem.TOO_LONG: _("The history is too long to send as text. Start an independent discussion."),
        Problem.MALFORMED: _("The answer did not have the form that was asked for, so it was not used."),
        Problem.STOP_UNCONFIRMED: _("Codex did not confirm the stop, so it was shut down."),
        Problem.SERVER_STOPPED: _("dshviz stopped while Codex was working."),
        Problem.INTERNAL: _("dshviz met an error. The terminal that runs it shows the cause."),
    }


def item_kinds() -> dict[str, str]:
    return {
        ItemKind.REASONING: _("Reasoning"),
        ItemKind.COMMAND: _("Command"),
        ItemKind.EDIT: _("File change"),
        ItemKind.SEARCH: _("Web search"),
        ItemKind.TOOL: _("Tool"),
        ItemKind.PLAN: _("Plan"),
        ItemKind.SUBAGENT: _("Subagent"),
        ItemKind.COMPACTION: _("Compaction"),
        ItemKind.RETRY: _("Retry"),
        ItemKind.APPROVAL: _("Approval"),
        ItemKind.QUESTION: _("Question"),
        ItemKind.REVIEW: _("Automatic review"),
        ItemKind.UNSUPPORTED: _("A request that this page cannot answer"),
    }


def permissions() -> dict[str, str]:
    return {
        Permissions.ASK: _("Ask me"),
        Permissions.AUTO_REVIEW: _("Review for me"),
        Permissions.FULL_ACCESS: _("Full access"),
        Permissions.CONFIG: _("Use config.toml"),
        Permissions.READ_ONLY: _("Read-only"),
    }


def permission_meanings() -> dict[str, str]:
    return {
        Permissions.ASK: _("Codex may change files in the open folder. It asks before it goes outside or online."),
        Permissions.AUTO_REVIEW: _("The same limits, but a model decides on each request in your place."),
        Permissions.FULL_ACCESS: _("Codex may run anything and change any file, and never asks."),
        Permissions.CONFIG: _("Whatever your own Codex configuration allows."),
    }


def node_labels() -> dict[str, str]:
    return {
        Label.QUESTION: _("Question"),
        Label.IDEA: _("Idea"),
        Label.ASSUMPTION: _("Assumption"),
        Label.EVIDENCE: _("Evidence"),
        Label.RISK: _("Risk"),
        Label.DECISION: pgettext("label", "Decision"),
        Label.TASK: _("Task"),
    }


def reference_kinds() -> dict[str, str]:
    return {
        ReferenceKind.DOCUMENT: _("Document"),
        ReferenceKind.QUESTION: _("Question"),
        ReferenceKind.ANSWER: _("Answer"),
        ReferenceKind.EVENT: _("Session"),
    }


def source_states() -> dict[str, str]:
    return {"changed": _("Source changed"), "replaced": _("File replaced"), "gone": _("Source gone")}


def outcome_kinds() -> dict[str, str]:
    return {"proposal": _("Proposal"), "change": _("Document change"), "execution": _("Execution")}


def outcome_states() -> dict[str, str]:
    return {
        "running": _("Running"),
        "review": _("To review"),
        "conflict": _("Conflict"),
        "applied": _("Applied"),
        "not_applied": _("Not applied"),
        "undone": _("Undone"),
        "finished": _("Finished"),
        "failed": _("Failed"),
        "stopped": _("Stopped"),
        "unknown": _("Result unknown"),
    }
