"""Cut the huge values in a list's items, and link to the whole of each."""

from typing import Any, NotRequired, TypeVar, cast
from urllib.parse import quote

from typing_extensions import TypedDict

from sessions_app.formatting.links import with_query
from sessions_app.lib.json_values import dump
from sessions_app.models import Session

MAX_VALUE_LENGTH = 100_000  # characters


class MayBeCut(TypedDict):
    """`cut` is there only if a value was too long for a list. It gives the address of the whole, by field."""

    cut: NotRequired[dict[str, str]]


Item = TypeVar("Item", bound=MayBeCut)


def cut_long_values(item: Item, session: Session, **event_by_field: int | None) -> Item:
    """Cut these fields of the item if they are too long. Each is given with the event whose text has all of it."""
    for field, event in event_by_field.items():
        if _cut_field(item, field) and event:
            _add_link(item, field, text_url(session, event))
    return item


def cut_long_record(item: Item, session: Session, line: int) -> Item:
    """Cut the item's `record`, which is this line of the log, if it is too long."""
    if _cut_field(item, "record"):
        _add_link(item, "record", _api_url(session, f"events/{line}"))
    return item


def text_url(session: Session, event: int) -> str:
    return _api_url(session, f"text/{event}")


def _cut_field(item: MayBeCut, field: str) -> bool:
    """Return whether the value was cut. An object or an array that is cut becomes the start of its JSON text."""
    values = cast(dict[str, Any], item)
    text = dump(values[field]) if isinstance(values[field], dict | list) else values[field]
    if not isinstance(text, str) or len(text) <= MAX_VALUE_LENGTH:
        return False
    values[field] = text[:MAX_VALUE_LENGTH]
    return True


def _add_link(item: MayBeCut, field: str, url: str) -> None:
    item.setdefault("cut", {})[field] = url


def _api_url(session: Session, route: str) -> str:
    return with_query(f"/api/sessions/{quote(session.qualified_id, safe='')}/{route}", source=session.source)
