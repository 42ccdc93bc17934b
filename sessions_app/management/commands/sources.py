from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sessions_app.ingest.folders import drop_folder
from sessions_app.management.arguments import valid_text
from sessions_app.management.reading import ReadingCommand, one_line, source_at_machine
from sessions_app.queries.paging import MAX_PAGE_SIZE
from sessions_app.serializers.sources import SourceList, source_list

COUNT_COLUMNS = ("seen", "read", "skipped", "failed")


class Command(ReadingCommand):
    help = "Show the folders that imports look at, and the files that were not read."
    examples = ("sources --skipped", "sources --remove ~/old-logs")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--remove", type=valid_text, metavar="PATH", help="stop importing a folder; its sessions stay"
        )
        parser.add_argument("--skipped", action="store_true", help="also name the skipped files, and why")

    def load_data(self, **options: Any) -> SourceList:
        if options["remove"] == "":  # as a path, it would mean the current folder
            raise CommandError("--remove needs a folder.")
        if options["remove"] is not None and not drop_folder(Path(options["remove"]).expanduser()):
            raise CommandError(f"{one_line(options['remove'])} is not one of the folders that dshviz sources lists.")
        return source_list(None, MAX_PAGE_SIZE)

    def format_lines(self, data: SourceList, **options: Any) -> Iterator[str]:
        if path := one_line(options["remove"]):
            yield f"{path} is no longer imported. Its sessions stay, and dshviz ingest {path} brings it back."
            return
        folders: list[Any] = data["items"]
        if folders:
            headings = ("SOURCE", *map(str.upper, COUNT_COLUMNS), "FOLDER")
            yield from self.format_table(headings, list(map(_folder_row, folders)), right_aligned=range(1, 5))
        else:
            yield "No folder is imported. Add one with: dshviz ingest PATH"
        files = [file for folder in folders for file in folder["files"]]
        listed_states = ("failed", "skipped") if options["skipped"] else ("failed",)
        for state in listed_states:
            reasons = [f"{file['path']}: {file['reason']}" for file in files if file["state"] == state]
            yield from self.section(state, reasons)
        yield from self.section("damaged", [f"{log['path']}: {log['notices'][-1]}" for log in data["damaged"]])
        yield from self.section("looked for and not found", [folder["path"] for folder in data["absent"]])

    def section(self, heading: str, lines: list[str]) -> Iterator[str]:
        """Yield a heading with the lines indented below it, or nothing if there are no lines."""
        if lines:
            yield f"\n{self.bold(heading.capitalize())}"
            yield from (f"  {one_line(line)}" for line in lines)

    def cut_to_fit(self, text: str, used_width: int) -> str:
        """Never shorten a path, because the user may need to copy it into --remove."""
        return text


def _folder_row(folder: dict[str, Any]) -> list[str]:
    counts = [f"{folder[name]:,}" for name in COUNT_COLUMNS]
    path = folder["path"] if folder["present"] else f"{folder['path']} (no longer there)"
    return [source_at_machine(folder["source"] or "any", folder["machine"]), *counts, path]
