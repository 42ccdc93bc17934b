"""Which fields can hold a secret, and how each is masked. Records and their tables use the same names."""

from typing import TYPE_CHECKING

from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.transcript import Json, Kind

if TYPE_CHECKING:
    from sessions_app.analysis.masking.masker import Masker

# These hold only dshviz's own fixed words, and queries filter by them.
NEVER_MASKED = {"source", "kind", "group", "status", "outcome", "purpose", "relation", "verdict", "state", "objection"}
# The import or the agent may have shortened these texts, so they can end in the middle of a secret.
TRUNCATED_FIELDS = {
    "title",
    "first_prompt",
    "inherited_prompt",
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


def masked_event_text(masker: "Masker", kind: str, text: str) -> str:
    arguments = parse_or_none(text) if kind == Kind.CALL else None
    if arguments is not None:
        return dump(masker.data(arguments))
    return masker.cut_text(text) if kind in TRUNCATED_KINDS else masker.text(text)


def masked_notices(masker: "Masker", notices: list[Json]) -> list[Json]:
    return [masker.data(notice | {"detail": masker.cut_text(notice["detail"])}) for notice in notices]
