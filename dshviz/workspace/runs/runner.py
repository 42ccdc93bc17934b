"""The thread that carries out one run.

Each run has a Codex process of its own. That costs a fraction of a second, and in return nothing can change files
after the run has ended. Pages reach the thread only through the database, so any tab or server can stop or answer it.
"""

import logging
import time
from dataclasses import asdict

from django.conf import settings
from django.db import connections

from dshviz.workspace.codex import threads
from dshviz.workspace.codex.account import connect
from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.codex.process import CodexProcess
from dshviz.workspace.codex.turn import Turn
from dshviz.workspace.database import atomic
from dshviz.workspace.locks import action_lock, run_lock
from dshviz.workspace.models import CodexRun, RunItem, RunState
from dshviz.workspace.preferences import codex_command
from dshviz.workspace.runs.ending import end_run
from dshviz.workspace.runs.evidence import import_codex_logs
from dshviz.workspace.runs.job import MAX_PROMPT_LENGTH, Job

SAVE_INTERVAL_SECONDS = 0.05
STOP_TIMEOUT_SECONDS = 10
# Codex refuses an interrupt that comes before the turn has really begun, so it is repeated.
INTERRUPT_INTERVAL_SECONDS = 1
logger = logging.getLogger(__name__)


class StopRequestedError(Exception):
    """The user stopped the run while it was being prepared."""


class Runner:
    def __init__(self, run_id: int, job: Job) -> None:
        self.run_id = run_id
        self.job = job
        self.turn: Turn | None = None
        self.item_number = 0
        self.next_save = 0.0

    def run(self) -> None:
        try:
            with run_lock():
                self.record = CodexRun.objects.select_related("folder").get(pk=self.run_id)
                error = self._run_turn()
                self._end(error)
            if self.record.turn_id:
                import_codex_logs()
        finally:
            connections.close_all()

    def _run_turn(self) -> CodexError | None:
        try:
            with CodexProcess(codex_command(), self._raise_if_stopped) as codex:
                self.turn = self._start_turn(codex)
                self._follow(self.turn)
                return self.turn.error
        except StopRequestedError:
            return None
        except CodexError as error:
            return error
        except Exception as error:  # the run must end in a known state, whatever went wrong
            logger.exception("A run of Codex failed")
            return CodexError(Problem.INTERNAL, repr(error))

    def _start_turn(self, codex: CodexProcess) -> Turn:
        run, job = self.record, self.job
        options = threads.Options(run.folder.path, threads.Permissions(run.permissions), run.model, run.effort)
        connect(codex)
        thread = threads.continue_thread(codex, options, job.checkpoint) if job.checkpoint else None
        is_history_lost = bool(job.checkpoint) and not thread
        prompt = job.rebuilt_prompt if is_history_lost else job.prompt
        if len(prompt) > MAX_PROMPT_LENGTH:
            raise CodexError(Problem.TOO_LONG, f"{len(prompt):,} > {MAX_PROMPT_LENGTH:,}")
        thread = thread or threads.start_thread(codex, options)
        # This is saved first, because from the next line on a crash may leave files changed.
        self._save(thread_id=thread.id, model=thread.turn_params["model"], is_rebuilt=run.is_rebuilt or is_history_lost)
        turn_id = threads.start_turn(codex, thread, prompt, job.output_schema)
        self._save(turn_id=turn_id, state=RunState.RUNNING)
        if not job.checkpoint or thread.id != job.checkpoint.thread_id:
            threads.name_thread(codex, thread, job.title)
        return Turn(codex, thread.id, turn_id)

    def _follow(self, turn: Turn) -> None:
        last_activity = time.monotonic()
        while not turn.is_over:
            # The time that the user takes to answer does not count.
            if self._read_next(turn) or turn.open_requests:
                last_activity = time.monotonic()
            if self.record.stop_requested:
                self._interrupt(turn)
            elif time.monotonic() - last_activity > settings.CODEX_TIMEOUT_SECONDS:
                self._interrupt(turn)
                raise CodexError(Problem.SILENT)

    def _interrupt(self, turn: Turn) -> None:
        deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
        next_interrupt = 0.0
        while not turn.is_over:
            if time.monotonic() > deadline:
                raise CodexError(Problem.STOP_UNCONFIRMED)
            if time.monotonic() > next_interrupt:
                turn.interrupt()
                next_interrupt = time.monotonic() + INTERRUPT_INTERVAL_SECONDS
            self._read_next(turn)

    def _read_next(self, turn: Turn) -> bool:
        """Handle Codex's next message, and return whether one came. At intervals, save items and pass on replies."""
        has_message = turn.read_next()
        if time.monotonic() >= self.next_save:
            self.record.refresh_from_db(fields=["stop_requested"])
            self._pass_on_replies(turn)
            self._save_items(turn)
            state = RunState.WAITING if turn.open_requests else RunState.RUNNING
            if state != self.record.state:
                self._save(state=state)
            self.next_save = time.monotonic() + SAVE_INTERVAL_SECONDS
        return has_message

    def _pass_on_replies(self, turn: Turn) -> None:
        answered = self.record.items.filter(key__in=turn.open_requests, reply__isnull=False)
        for item in answered:
            turn.send_reply(item.key, item.reply or {})

    def _save_items(self, turn: Turn) -> None:
        """Store the items that have changed. That also clears a reply, which may hold a secret."""
        changed = turn.take_changes()
        if not changed:
            return
        self.item_number += 1
        with atomic():
            for item in changed:
                values = asdict(item) | {"number": self.item_number, "reply": None}
                RunItem.objects.update_or_create(run=self.record, key=item.key, defaults=values)

    def _raise_if_stopped(self) -> None:
        self.record.refresh_from_db(fields=["stop_requested"])
        if self.record.stop_requested:
            raise StopRequestedError

    def _save(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self.record, name, value)
        self.record.save(update_fields=values)

    def _end(self, error: CodexError | None) -> None:
        run, turn = self.record, self.turn
        is_complete = bool(turn and turn.is_complete and not error)
        with action_lock():
            run.refresh_from_db()
            if turn:
                self._save_items(turn)
                run.has_checkpoint = turn.has_recorded_prompt and turn.is_over
            if is_complete:
                try:
                    self.job.accept_answer(run)
                except CodexError as malformed:
                    error = malformed
            end_run(run, error, is_complete=is_complete)
