from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import set_cell_size

from sessions_app.agents import SOURCES
from sessions_app.formatting import compare as words
from sessions_app.formatting import labels
from sessions_app.formatting.calls import with_outcome
from sessions_app.management.arguments import SHARED_ID_HELP, add_paging_arguments, add_source_argument, valid_text
from sessions_app.management.reading import ReadingCommand, cut_to_width, one_line
from sessions_app.queries.compare.runs import compare_runs
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.compare import ActionOut, ComparisonOut, FilePairOut, NetChangeOut, comparison_out

LABEL_WIDTH = 12
MIN_COLUMN_WIDTH = 16
MAX_COLUMN_WIDTH = 72
MAX_LINES_OF_FILE = 6


class Command(ReadingCommand):
    help = "Compare two runs: their outcome, cost, files and actions side by side."
    examples = ("compare 01a2d5af 69a8307a", "compare 01a2d5af 69a8307a --no-fold", "compare 01a2d5af 69a8307a --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("a", type=valid_text, metavar="ID", help="the id of run A, or a unique prefix")
        parser.add_argument("b", type=valid_text, metavar="ID", help="likewise for run B")
        add_source_argument(parser, SHARED_ID_HELP)
        parser.add_argument("--b-source", choices=list(SOURCES), help="B's agent, if it is not that of --source")
        parser.add_argument("--no-fold", action="store_true", help="list long equal stretches too")
        add_paging_arguments(parser)
        parser.add_argument("--files-cursor", help="likewise for the files")

    def load_data(self, **options: Any) -> ComparisonOut:
        a = find_session(options["a"], options["source"])
        b = find_session(options["b"], options["b_source"] or options["source"])
        self.comparison = compare_runs(a, b)
        paging = {name: options[name] for name in ("limit", "cursor", "files_cursor")}
        return comparison_out(self.comparison, fold=not options["no_fold"], **paging)

    def format_lines(self, data: ComparisonOut, **options: Any) -> Iterator[str]:
        if not (options["cursor"] or options["files_cursor"]):
            yield from self.fact_lines(data)
        if not options["cursor"]:
            yield from self.file_lines(data)
        if not options["files_cursor"]:
            yield from self.action_lines(data)

    def side_by_side(self, left: str, mark: str, right: str, label: str = "") -> str:
        """Return one line with a label, A's text, a mark and B's text."""
        width = min(max((self.free_width(LABEL_WIDTH) - 3) // 2, MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH)
        left, right = (cut_to_width(text, width) for text in (left, right))
        return f"{label:<{LABEL_WIDTH}}{set_cell_size(left, width)} {mark} {right}".rstrip()

    def heading(self, title: str, counts: Sequence[str]) -> str:
        return f"\n{self.bold(title)}: {', '.join(counts) or 'none'}"

    def fact_lines(self, data: ComparisonOut) -> Iterator[str]:
        a, b = data["a"], data["b"]
        yield self.bold(self.side_by_side(one_line(f"A: {a['title'] or ''}"), " ", one_line(f"B: {b['title'] or ''}")))
        yield self.side_by_side(one_line(a["id"]), " ", one_line(b["id"]), "Id")
        for fact in words.compared_facts(self.comparison):
            yield self.side_by_side(one_line(fact.texts[0]), " ", one_line(fact.texts[1]), fact.label)
        if note := words.fork_note(self.comparison):
            yield note

    def file_lines(self, data: ComparisonOut) -> Iterator[str]:
        yield self.heading("Files", words.file_counts(self.comparison.differences))
        for file in data["files"]["items"]:
            mark = words.MATCH_MARKS[file["match"]]
            yield self.side_by_side(_change_text(file, file["a"]), mark, _change_text(file, file["b"]))
            if file["a"] and file["b"]:
                for left, right in zip_longest(_first_own_lines(file["a"]), _first_own_lines(file["b"]), fillvalue=""):
                    yield self.side_by_side(left, " ", right)
        if cursor := data["files"]["next_cursor"]:
            self.print_note(f"For more files, add: --files-cursor {cursor}")

    def action_lines(self, data: ComparisonOut) -> Iterator[str]:
        yield self.heading("Actions", words.action_counts(self.comparison.differences))
        for row in data["actions"]["items"]:
            if row == data["first_difference"]:
                yield self.coloured(f"{'':<{LABEL_WIDTH}}--- first difference ---", "yellow")
            if row["count"] > 1:
                yield f"{'':<{LABEL_WIDTH}}... {row['count']:,} equal actions ..."
            else:
                mark = words.MATCH_MARKS[row["match"]]
                yield self.side_by_side(_action_text(row["a"]), mark, _action_text(row["b"]), str(row["position"] + 1))
        if cursor := data["actions"]["next_cursor"]:
            self.print_note(f"For more actions, add: --cursor {cursor}")


def _change_text(file: FilePairOut, change: NetChangeOut | None) -> str:
    if change is None:
        return ""
    operation = labels.operations().get(change["operation"], "")
    return one_line(f"+{change['added']} -{change['removed']} {operation} {file['path']}")


def _first_own_lines(change: NetChangeOut) -> list[str]:
    lines = [f"  {line[0]} {one_line(line[1:])}" for line in change["own_lines"][:MAX_LINES_OF_FILE]]
    left_out = change["own_line_count"] - len(lines)
    return [*lines, f"  and {left_out:,} more"] if left_out else lines


def _action_text(action: ActionOut | None) -> str:
    if action is None:
        return ""
    text, status = one_line(action["text"]), action["status"]
    if status is None:
        return f"Prompt: {text}"
    return with_outcome(text, status, action["exit_code"])
