import io
import shutil
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from sessions_app.exports import FORMATS, export
from sessions_app.exports.wording import masking_note
from sessions_app.lib.escapes import printable
from sessions_app.management.arguments import SHARED_ID_HELP, add_source_argument, valid_text
from sessions_app.management.base import StoreCommand
from sessions_app.queries.sessions import find_session


class Command(StoreCommand):
    help = "Write a session as a file to share, with secrets masked. For example: dshviz export 3f2a -o report.html"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", type=valid_text, metavar="ID", help="the session's id, or a prefix that only it has")
        parser.add_argument(
            "--format",
            choices=FORMATS,
            help="a report, the whole conversation, all the data, or a trace for Perfetto "
            "(default: by the ending of FILE, else html)",
        )
        parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: standard output)")
        parser.add_argument("--no-redact", action="store_true", help="leave keys, tokens and passwords in")
        add_source_argument(parser, SHARED_ID_HELP)

    def handle(self, *args: Any, **options: Any) -> None:
        session = find_session(options["id"], options["source"])
        output = options["output"] or "-"
        format_name = options["format"] or _format_for_file(output)
        exported = export(session, format_name, redact=not options["no_redact"])
        with exported.file:
            if output == "-":
                text = io.TextIOWrapper(exported.file, encoding="utf-8", newline="")
                while chunk := text.read(1 << 16):
                    self.stdout.write(printable(chunk) if self.stdout.isatty() else chunk, ending="")
                return
            with Path(output).expanduser().open("wb") as file:
                shutil.copyfileobj(exported.file, file)
        self.stderr.write(f"Wrote {output}. {masking_note(exported.masked)}", style_func=str)


def _format_for_file(file_name: str) -> str:
    """Return the format that a file name's ending stands for, or "html". The longest matching ending wins."""
    matching = [name for name in FORMATS if file_name.lower().endswith(FORMATS[name].suffix)]
    return max(matching, key=lambda name: len(FORMATS[name].suffix), default="html")
