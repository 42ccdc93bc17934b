from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sessions_app.ingest.folders import drop_folder
from sessions_app.management.reading import ReadingCommand, one_line, typed
from sessions_app.queries.paging import MOST_ITEMS
from sessions_app.serializers.sources import SourceList, source_list

COUNTS = ("seen", "read", "skipped", "failed")


class Command(ReadingCommand):
    help = "Show the folders that imports look at, and the files that were not read."
    examples = ("sources --skipped", "sources --remove ~/old-logs")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--remove", type=typed, metavar="PATH", help="stop importing a folder; its sessions stay")
        parser.add_argument("--skipped", action="store_true", help="also name the skipped files, and why")

    def answer(self, **options: Any) -> SourceList:
        if options["remove"] is not None and not drop_folder(Path(options["remove"]).expanduser()):
            raise CommandError(f"{one_line(options['remove'])} is not one of the folders that dshviz sources lists.")
        return source_list(None, MOST_ITEMS)

    def tell(self, answer: SourceList, **options: Any) -> Iterator[str]:
        if path := one_line(options["remove"]):
            yield f"{path} is no longer imported. Its sessions stay, and dshviz ingest {path} brings it back."
            return
        folders: list[Any] = answer["items"]
        rows = [
            (
                "@".join(filter(None, (folder["source"] or "any", folder["machine"]))),
                *(f"{folder[name]:,}" for name in COUNTS),
                folder["path"] + " (no longer there)" * (not folder["present"]),
            )
            for folder in folders
        ]
        if rows:
            yield from self.table(("SOURCE", *map(str.upper, COUNTS), "FOLDER"), rows, right=range(1, 5))
        else:
            yield "No folder is imported. Add one with: dshviz ingest PATH"
        files = [file for folder in folders for file in folder["files"]]
        for state in ("failed", "skipped") if options["skipped"] else ("failed",):
            yield from self.section(state, [f"{f['path']}: {f['reason']}" for f in files if f["state"] == state])
        yield from self.section("damaged", [f"{log['path']}: {log['notices'][-1]}" for log in answer["damaged"]])
        yield from self.section("looked for and not found", [folder["path"] for folder in answer["absent"]])

    def section(self, heading: str, lines: list[str]) -> Iterator[str]:
        if lines:
            yield f"\n{self.paint(heading.capitalize())}"
            yield from (f"  {one_line(line)}" for line in lines)

    def fit(self, text: str, used: int) -> str:
        return text  # a path that is cut could not be given to --remove
