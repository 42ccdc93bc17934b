"""Render the Markdown of a document, or of an answer about it."""

from functools import lru_cache
from typing import NamedTuple

from django.urls import reverse
from markupsafe import Markup

from dshviz.workspace.documents.markdown import parse
from dshviz.workspace.documents.outline import Section, sections_of
from dshviz.workspace.documents.preview import preview_html


class RenderedText(NamedTuple):
    html: Markup
    outline: list[Section]


def render_markdown(text: str, document_id: int | None) -> RenderedText:
    """Links to other files are read as links of this document. Without one, they lead nowhere."""
    parsed = parse(text)
    link_url = reverse("workspace:document-link", args=[document_id]) if document_id else ""
    return RenderedText(preview_html(parsed, link_url), sections_of(parsed))


# A document is shown again with each of its discussions, and a long one takes a second to render.
render_document = lru_cache(maxsize=4)(render_markdown)
