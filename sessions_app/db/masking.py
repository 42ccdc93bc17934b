"""Which stored values can hold a secret, and how each is masked. Both databases apply this as values are read."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.db import models

from sessions_app.analysis.masking.fields import NEVER_MASKED, TRUNCATED_FIELDS, masked_event_text, masked_notices
from sessions_app.lib.compression import unpack_text
from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.models import AuditRow, Block, Derived, KeptLog, Session, SideFile

if TYPE_CHECKING:
    from sessions_app.analysis.masking.masker import Masker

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
        return Content.CUT_TEXT if field.name in TRUNCATED_FIELDS else Content.TEXT
    return Content.NO_SECRET


def masked_json(masker: "Masker", column: str, text: str) -> str:
    value = parse_or_none(text)
    return dump(masked_notices(masker, value) if column == "notices" else masker.data(value))


def masked_body(masker: "Masker", kind: str, body: bytes | memoryview) -> str:
    """Return the text of an event's stored body with its secrets masked."""
    return masked_event_text(masker, kind, unpack_text(body))
