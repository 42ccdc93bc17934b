"""Which stored values can hold a secret, and how each is masked. Both databases apply this as values are read."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.db import models

from sessions_app.lib.compression import unpack_text
from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.models import AuditRow, Block, Derived, KeptLog, Session, SideFile
from sessions_app.transcript import Kind

if TYPE_CHECKING:
    from sessions_app.analysis.masking.masker import Masker

# These columns hold only dshviz's own fixed words, and queries filter by them.
NEVER_MASKED = {"source", "kind", "group", "status", "outcome", "purpose", "relation", "verdict", "state", "objection"}
# The import or the agent may have shortened these texts, so they can end in the middle of a secret.
TRUNCATED_COLUMNS = {
    "title",
    "first_prompt",
    "prompt",
    "error",
    "preview",
    "label",
    "command",
    "summary",
    "detail",
    "message",
    "text",
}
TRUNCATED_KINDS = (Kind.TITLE, Kind.NOTICE)
# Raw lines and pictures cannot be masked, so a masked read finds none.
HIDDEN_MODELS = (Block, SideFile)


class Content(Enum):
    """What a column holds."""

    NO_SECRET = auto()
    TEXT = auto()
    CUT_TEXT = auto()
    JSON = auto()
    BODY = auto()


def masked_models() -> Iterator[type[models.Model]]:
    """Yield the models whose rows come from logs."""
    for model in apps.get_app_config("sessions_app").get_models():
        if issubclass(model, Session | KeptLog | Derived | AuditRow):
            yield model


def content_of(field: "models.Field[Any, Any]") -> Content:
    if field.name == "body":
        return Content.BODY
    if isinstance(field, models.JSONField):
        return Content.JSON
    if isinstance(field, models.TextField) and field.name not in NEVER_MASKED:
        return Content.CUT_TEXT if field.name in TRUNCATED_COLUMNS else Content.TEXT
    return Content.NO_SECRET


def masked_json(masker: "Masker", column: str, text: str) -> str:
    value = parse_or_none(text)
    if column == "notices":
        value = [notice | {"detail": masker.cut_text(notice["detail"])} for notice in value]
    return dump(masker.data(value))


def masked_body(masker: "Masker", kind: str, body: bytes | memoryview) -> str:
    """Return the text of an event's stored body with its secrets masked."""
    text = unpack_text(body)
    arguments = parse_or_none(text) if kind == Kind.CALL else None
    if arguments is not None:
        return dump(masker.data(arguments))
    return masker.cut_text(text) if kind in TRUNCATED_KINDS else masker.text(text)
