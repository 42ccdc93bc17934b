"""Read the fields of a form."""

from django.http import QueryDict

from sessions_app.web.common import whole_number


def text_field(fields: QueryDict, name: str) -> str:
    return _clean(fields.get(name, ""))


def text_fields(fields: QueryDict, name: str) -> list[str]:
    return [_clean(text) for text in fields.getlist(name)]


def range_fields(fields: QueryDict) -> tuple[int, int]:
    return whole_number(fields.get("start")) or 0, whole_number(fields.get("end")) or 0


def _clean(text: str) -> str:
    """Browsers send CRLF line ends."""
    return text.replace("\r\n", "\n").strip()
