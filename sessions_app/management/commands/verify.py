import os
import sys
import traceback
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.db.store import database
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ingest
from sessions_app.management import import_messages
from sessions_app.management.arguments import add_source_argument, valid_text
from sessions_app.management.progress import progress_bar
from sessions_app.management.reading import ReadingCommand, local_time, one_line
from sessions_app.models import Session
from sessions_app.queries.errors import NoSuchSessionError
from sessions_app.queries.folder_sessions import newest_session_in
from sessions_app.queries.secrets import SessionMasker
from sessions_app.queries.sessions import find_session
from sessions_app.queries.stored_sessions import has_sessions
from sessions_app.serializers.verdict import CheckStateOut, LastClaimOut, VerdictOut, verdict_out

REJECTED = 1
CANNOT_RUN = 2
LABEL_WIDTH = 9
MAX_FAILING_TESTS = 10


class Command(ReadingCommand):
    help = (
        "Check a session's last claim against what it ran, as a gate for hooks and CI. It imports what changed first. "
        "The exit code is 1 if the claim is unsupported or a check is still failing, 2 if it cannot run, and else 0."
    )
    examples = ("verify", "verify 01a2d5af", "verify --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        id_help = "a session's id or a unique prefix; the default is the newest session in this folder"
        parser.add_argument("id", nargs="?", type=valid_text, metavar="ID", help=id_help)
        add_source_argument(parser)

    def execute(self, *args: Any, **options: Any) -> str | None:
        # A hook takes the exit code 1 for a verdict, so no error may end with it.
        try:
            super().execute(*args, **options)
        except CommandError as error:
            error.returncode = CANNOT_RUN
            raise
        except Exception:
            traceback.print_exc()
            sys.exit(CANNOT_RUN)
        if not self.verdict["ok"]:
            sys.exit(REJECTED)
        return None

    def load_data(self, **options: Any) -> VerdictOut:
        if not database.is_read_only() and not settings.IS_HUB:
            self.import_changes()
        session = _choose_session(options["id"], options["source"])
        # The output often ends up in a CI log that many people can read.
        self.verdict = SessionMasker(session).read(verdict_out)
        return self.verdict

    def import_changes(self) -> None:
        folders = followed_folders()
        if message := import_messages.first_import_message(folders):
            self.print_note(message)
        with progress_bar("Importing") as progress:
            report = ingest(folders, progress=progress)
        for path, cause in report.failed:
            self.print_note(one_line(f"Not imported: {path}: {cause}"))

    def format_lines(self, data: VerdictOut, **options: Any) -> Iterator[str]:
        verdict = self.coloured("OK", "green") if data["ok"] else self.coloured("REJECTED", "red")
        yield f"{self.bold(verdict)}  {_reason(data)}"
        about = (data["session_id"], data["source"], local_time(data["updated_at"]), data["title"])
        rows = [("Session", " · ".join(filter(None, about)))]
        for claim in data["claims"]:
            rows += _claim_rows(claim)
        shown = [(claim["run"], claim["state"]) for claim in data["claims"]]
        for kind, check in data["checks"].items():
            is_shown = (check["run"], check["state"]) in shown
            rows += [(kind.capitalize(), check["state"]), *([] if is_shown else _evidence_rows(check))]
        for label, text in rows:
            yield f"  {label:<{LABEL_WIDTH}}{one_line(text)}"


def _choose_session(key: str | None, source: str | None) -> Session:
    if not has_sessions():
        raise NoSuchSessionError("There are no sessions yet. Import a folder of logs with: dshviz ingest PATH")
    if key is not None:
        return find_session(key, source)
    session = newest_session_in(_current_folder_spellings(), source)
    if not session:
        raise NoSuchSessionError(f"No session has run in {Path.cwd()}. Give a session's id; dshviz list shows them.")
    return session


def _current_folder_spellings() -> set[Path]:
    """Return the current folder, and the path by which the shell reached it if that goes through a link."""
    from_shell = Path(os.environ.get("PWD", "."))
    is_same = from_shell.is_absolute() and from_shell.resolve() == Path.cwd()
    return {Path.cwd(), from_shell} if is_same else {Path.cwd()}


def _reason(data: VerdictOut) -> str:
    """Return a sentence that says what decided the verdict. It does not call a claim true if the log cannot tell."""
    if any(claim["objection"] for claim in data["claims"]):
        return "The last claim is unsupported."
    if not data["ok"]:
        return "A check failed and did not pass again."
    if not data["claims"]:
        return "The session makes no claim, and no check is still failing."
    if all(claim["state"] == Verification.PASSED for claim in data["claims"]):
        return "The last claim is backed by a run, and no check is still failing."
    return "The log neither proves nor refutes the last claim, and no check is still failing."


def _claim_rows(claim: LastClaimOut) -> Iterator[tuple[str, str]]:
    yield "Claim", f"“{claim['text']}”"
    if claim["reason"]:
        yield "But", claim["reason"]
    yield from _evidence_rows(claim)


def _evidence_rows(about: LastClaimOut | CheckStateOut) -> Iterator[tuple[str, str]]:
    run, edit = about["run"], about["edit"]
    if run:
        yield "", f"Ran {run['command'] or 'a check'}: {run['result']}"
        yield from (("", f"Failing: {name}") for name in run["failing"][:MAX_FAILING_TESTS])
        if run["summary"] and not run["failing"] and about["state"] == Verification.FAILED:
            yield "", run["summary"]
    if edit:
        yield "", f"Then edited {edit['path'] or 'files by a command'}"
