"""Find the secrets in an SQL INSERT whose list of columns names one."""

import re
from collections.abc import Iterator

from sessions_app.analysis.masking.values import is_secret_field

COLUMNS = re.compile(r"insert (?:\w{1,10} ){0,2}into [^\s(]{1,100}+\s{0,20}+\(([^()]{1,1000}+)\)\s{0,20}+values")
_STRING = r"'(?>''|[^']){0,500}+'"
_INNER_CALL = rf"\((?>{_STRING}|[^'()]){{0,200}}+\)"
_CALL = rf"\((?>{_STRING}|{_INNER_CALL}|[^'()]){{0,200}}+\)"
VALUE = re.compile(rf"(?>{_STRING}|{_CALL}|[^'(),]){{1,200}}+")
ROW = re.compile(rf"[\s,]{{0,40}}+\(((?>{_STRING}|{_CALL}|[^'()]){{1,2000}}+)\)")
FIRST_STRING = re.compile(r"'((?>''|[^'])++)'")


def find_in_inserts(text: str, lower: str) -> Iterator[tuple[int, int]]:
    position = 0
    while columns := COLUMNS.search(lower, position):
        names = [name.strip().strip('"`[]') for name in text[columns.start(1) : columns.end(1)].split(",")]
        position = columns.end()
        while row := ROW.match(text, position):
            position = row.end()
            for name, value in zip(names, VALUE.finditer(text, *row.span(1)), strict=False):
                # The string may be the argument of a function, as in crypt('secret', gen_salt('bf')).
                string = FIRST_STRING.search(text, *value.span())
                if string and is_secret_field(name, string[1]):
                    yield string.span(1)
