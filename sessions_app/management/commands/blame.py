from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from sessions_app.analysis.git.blame import Effect
from sessions_app.lib.file_identity import file_key
from sessions_app.management.arguments import add_paging_arguments, valid_text
from sessions_app.management.reading import ReadingCommand, local_time, one_line, source_at_machine
from sessions_app.management.running_server import site_url
from sessions_app.models import qualified_id
from sessions_app.queries.blame import Verdict
from sessions_app.queries.filters import short_ids
from sessions_app.serializers.blame import BlameItem, BlameOut, blame_on_disk
from sessions_app.transcript import Kind, Operation

LABEL_WIDTH = 10
MAX_REASONING_LENGTH = 240


class Command(ReadingCommand):
    help = "Find the sessions and prompts that changed a file, or that wrote the text now on one of its lines."
    examples = ("blame src/cart.py", "blame src/cart.py:42", "blame C:\\shop\\cart.py:42 --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        path_help = "a file; a relative path that is not in this folder matches the end of any path"
        parser.add_argument("path", type=valid_text, metavar="PATH[:LINE]", help=path_help)
        add_paging_arguments(parser, limit=20)

    def load_data(self, **options: Any) -> BlameOut:
        return blame_on_disk(options["path"], options["cursor"], options["limit"])

    def format_lines(self, data: BlameOut, **options: Any) -> Iterator[str]:
        if data["items"]:
            place = one_line(data["path"]) + (f":{data['line']}" if data["line"] else "")
            yield f"{self.bold(place)}  {self.cut_to_fit(one_line(data['text']), len(place) + 2)}".rstrip()
        if data["message"]:
            self.print_note(data["message"] + (" These prompts changed the file:" if data["items"] else ""))
        short_id_by_key = short_ids({origin["session_id"] for origin in data["items"]})
        site = site_url().rstrip("/")
        for index, origin in enumerate(data["items"]):
            yield ""
            if data["found"] is Verdict.LINE and index == 1:
                yield "Other edits of the same text:"
                yield ""
            yield self.heading(origin, qualified_id(origin.get("owner"), short_id_by_key[origin["session_id"]]))
            for label, text in _details(origin, data["path"]):
                yield f"  {label:<{LABEL_WIDTH}}{self.cut_to_fit(text, LABEL_WIDTH + 2)}"
            yield f"  {'Open':<{LABEL_WIDTH}}{site}{origin['link']}"
        if data["next_cursor"]:
            self.print_note(f"There are {data['total']} in all. To go on, add: --cursor {data['next_cursor']}")

    def heading(self, origin: BlameItem, short_id: str) -> str:
        """Return the line above an edit, with its session's id, agent, time and title."""
        details = (
            f"  {one_line(source_at_machine(origin['source'], origin['machine']))}  {local_time(origin['time'])}  "
        )
        title = self.cut_to_fit(one_line(origin["title"]), len(short_id + details))
        return self.coloured(one_line(short_id), "cyan") + details + self.bold(title)


def _details(origin: BlameItem, path: str) -> Iterator[tuple[str, str]]:
    """Yield a label and a text for each thing that is known of the edit."""
    if origin["parent_prompt"]:
        yield "Prompt", one_line(origin["parent_prompt"]["text"])
    if origin["prompt"]:
        yield "Task" if origin["parent_prompt"] else "Prompt", one_line(origin["prompt"]["text"])
    if reasoning := origin["reasoning"]:
        text = one_line(reasoning["text"])
        ending = text if len(text) <= MAX_REASONING_LENGTH else f"…{text[-MAX_REASONING_LENGTH:]}"
        yield "Said" if reasoning["kind"] == Kind.REPLY else "Reasoning", ending
    yield "Edit", _describe_edit(origin)
    if file_key(origin["path"]) != file_key(path):
        yield "In", one_line(origin["path"])


def _describe_edit(origin: BlameItem) -> str:
    parts = [
        f"+{origin['added']} -{origin['removed']}" + (f" in {origin['edits']} edits" if origin["edits"] > 1 else "")
    ]
    if origin["operation"] is not Operation.EDIT:
        parts.append("deleted the file" if origin["operation"] is Operation.DELETE else "renamed the file")
    if origin["effect"] is Effect.MOVED:
        parts.append("only moved or indented the line")
    if origin["undone"]:
        parts.append("undone later")
    if origin["next_commit"]:
        parts.append(f"before commit {origin['next_commit'][:10]}")
    return ", ".join(parts)
