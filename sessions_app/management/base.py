"""The base class of dshviz's commands."""

import errno
import os
import stat
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, OutputWrapper

from sessions_app.db.errors import STORE_ERRORS
from sessions_app.db.store import database
from sessions_app.ingest.pool import WorkerDiedError
from sessions_app.lib.escapes import escape_controls_in_json, printable
from sessions_app.lib.json_values import dump
from sessions_app.management.upgrade import open_store
from sessions_app.queries.errors import AmbiguousSessionError, BadRequestError, NoSuchSessionError


class StoreCommand(BaseCommand):
    """A command that first creates or upgrades the store, and prints known errors without a traceback."""

    # Django's system checks load every view, which takes longer than most commands do.
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            open_store(OutputWrapper(options.get("stderr") or sys.stderr))
            return super().execute(*args, **options)
        except (AmbiguousSessionError, BadRequestError, NoSuchSessionError) as error:
            if options.get("json"):
                self.stdout.write(escape_controls_in_json(dump({"error": str(error)})))
            advice = ". Give more of the id, or --source." if isinstance(error, AmbiguousSessionError) else ""
            exit_code = 2 if isinstance(error, BadRequestError) else 1
            raise CommandError(printable(f"{error}{advice}"), returncode=exit_code) from error
        except WorkerDiedError as error:
            raise CommandError(str(error)) from error
        except STORE_ERRORS as error:
            raise CommandError(database.explain_failure(error)) from error
        except KeyboardInterrupt:
            sys.exit(130)
        except OSError as error:
            if not _is_closed_pipe(error):
                raise CommandError(f"{error.filename or 'Error'}: {error.strerror or error}") from error
            # A program such as `head` has closed the pipe. The rest of the output is thrown away,
            # because Python would report the same error again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None


def _is_closed_pipe(error: OSError) -> bool:
    if isinstance(error, BrokenPipeError):
        return True
    # Windows reports a write to a closed pipe as an invalid argument, with no file name.
    is_invalid_write = error.errno == errno.EINVAL and error.filename is None
    return sys.platform == "win32" and is_invalid_write and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
