"""What requests do with runs. Only one runs at a time, so that each change to a file has one known cause."""

from contextlib import suppress
from threading import Thread

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from filelock import Timeout

from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.codex.items import ItemKind, ItemStatus
from dshviz.workspace.codex.threads import Permissions
from dshviz.workspace.database import DATABASE
from dshviz.workspace.documents.versions import keep_version
from dshviz.workspace.errors import ConflictError, TooLargeError, WorkspaceError
from dshviz.workspace.locks import action_lock, run_lock
from dshviz.workspace.models import ACTIVE_STATES, CodexRun, Document, Folder, RunItem, RunState
from dshviz.workspace.preferences import load_preferences
from dshviz.workspace.runs.ending import end_run
from dshviz.workspace.runs.job import MAX_PROMPT_LENGTH, Job
from dshviz.workspace.runs.runner import Runner
from sessions_app.models import now_ms
from sessions_app.transcript import Json

# A run's thread needs a moment to take the lock that shows that it is alive.
START_GRACE_MS = 3000
RUNNER_NAME = "codex-run"


def blocking_run() -> CodexRun | None:
    """Return the run that is active, or whose unknown result the user has not acknowledged."""
    blocks = Q(state__in=ACTIVE_STATES) | Q(state=RunState.UNKNOWN, is_acknowledged=False)
    run = CodexRun.objects.filter(blocks).first()
    if run and run.is_active and now_ms() - run.started_at > START_GRACE_MS and _has_no_runner():
        with action_lock():
            run.refresh_from_db()
            if run.is_active:
                end_run(run, CodexError(Problem.SERVER_STOPPED))
    return run if run and run.blocks_other_runs else None


def _has_no_runner() -> bool:
    with suppress(Timeout), run_lock().acquire(blocking=False):
        return True
    return False


def ensure_idle() -> None:
    run = blocking_run()
    if run and run.is_active:
        raise ConflictError(_("Codex is still working. Wait for it, or stop it."))
    if run:
        raise ConflictError(_("The result of the last run is unknown. Check your files and acknowledge it first."))


def ensure_ended(run: CodexRun) -> None:
    if run.blocks_other_runs:
        raise ConflictError(_("Stop or acknowledge this run first."))


def start_run(job: Job, folder: Folder, document: Document | None = None, *, read_only: bool = False) -> CodexRun:
    """Save a run, and start it when the transaction around this call has been committed."""
    ensure_idle()
    if len(job.prompt) > MAX_PROMPT_LENGTH:
        message = _("This would send %(length)s characters, and the limit is %(limit)s. Nothing was cut or sent.")
        raise TooLargeError(message % {"length": f"{len(job.prompt):,}", "limit": f"{MAX_PROMPT_LENGTH:,}"})
    preferences = load_preferences()
    version = keep_version(document.text) if document and not read_only else None
    run = CodexRun.objects.create(
        folder=folder,
        document=document,
        model=preferences.model,
        effort=preferences.effort,
        permissions=Permissions.READ_ONLY if read_only else preferences.permissions,
        is_rebuilt=job.is_rebuilt,
        sent_version=version,
        baseline=version,
    )
    transaction.on_commit(Thread(target=Runner(run.pk, job).run, name=RUNNER_NAME, daemon=True).start, using=DATABASE)
    return run


def stop_run(run: CodexRun) -> None:
    """Ask the run's thread to stop it. What it has changed stays."""
    if run.is_active:
        run.stop_requested = True
        run.save(update_fields=["stop_requested"])


def acknowledge(run: CodexRun) -> None:
    if run.needs_acknowledging:
        run.is_acknowledged = True
        run.save(update_fields=["is_acknowledged"])


def reply_to_request(item: RunItem, reply: Json) -> None:
    """Store the user's reply, which the run's thread passes on. Only the first reply counts."""
    if item.kind == ItemKind.QUESTION and not all(reply["answers"].values()):
        raise WorkspaceError(_("Answer each question."))
    if not RunItem.objects.filter(pk=item.pk, status=ItemStatus.WAITING, reply__isnull=True).update(reply=reply):
        raise ConflictError(_("Codex no longer waits for this answer."))
