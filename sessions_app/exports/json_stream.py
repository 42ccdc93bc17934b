"""Write a large JSON object piece by piece."""

from collections.abc import Iterable, Iterator

from sessions_app.lib.json_values import dump
from sessions_app.transcript import Json


def stream_json_object(fields: Json, **lists: Iterable[object]) -> Iterator[str]:
    """The text of an object with `fields` and then `lists`. Each list item has its own line and is written at once."""
    yield dump(fields).removesuffix("}")
    for name, items in lists.items():
        yield f',\n"{name}":['
        for index, item in enumerate(items):
            separator = "," if index else ""
            yield f"{separator}\n{dump(item)}"
        yield "]"
    yield "}\n"
