"""Find the secrets in a Markdown table whose heading names a column of them."""

import re
from collections.abc import Iterator

from sessions_app.analysis.masking.values import is_secret_beside_name

TABLE_RULE = re.compile(r"\| ?:?---[-:| ]{0,500}+\n")
CELL = re.compile(r"\|[ `*]*+([^|\n `]*+)[^|\n]*+")
ROW = re.compile(r"[^|\n]{0,20}+\|[^\n]*+\n?")
MAX_HEADING_LENGTH = 500


def find_in_tables(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while rule := TABLE_RULE.search(text, position):
        lines_before = text[max(rule.start() - MAX_HEADING_LENGTH, 0) : rule.start()].split("\n")
        heading = lines_before[-2] if len(lines_before) > 1 else ""
        names = [name.strip(" `*").replace(" ", "_") for name in heading.split("|")[1:]]
        position = rule.end()
        while row := ROW.match(text, position):
            position = row.end()
            for name, cell in zip(names, CELL.finditer(text, *row.span()), strict=False):
                if is_secret_beside_name(name, cell[1]):
                    yield cell.span(1)
