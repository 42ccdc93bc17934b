"""Make a reference from its source. The text is always read here, and never taken from the browser."""

from django.utils.translation import gettext as _

from dshviz.workspace.documents import store
from dshviz.workspace.documents.outline import outline
from dshviz.workspace.documents.versions import keep_version
from dshviz.workspace.errors import StaleSelectionError, WorkspaceError
from dshviz.workspace.models import Document, Node, Reference, ReferenceKind
from sessions_app.formatting.markup import first_line
from sessions_app.models import Event, Session
from sessions_app.queries.event_links import permanent_name
from sessions_app.queries.events import text_of
from sessions_app.queries.exports import build_masker
from sessions_app.queries.inspection import Inspection

TITLE_LENGTH = 80


def from_document(document: Document, base_hash: str, start: int, end: int) -> Reference:
    """Return an unsaved reference to a range of the text that `base_hash` names."""
    document = store.refresh(document)
    if document.hash != base_hash:
        raise StaleSelectionError
    sections = [section for section in outline(document.text) if section.start <= start and end <= section.end]
    return Reference(
        kind=ReferenceKind.DOCUMENT,
        title=f"{document.name} › {first_line(sections[-1].title, TITLE_LENGTH)}" if sections else document.name,
        text=_part_of(document.text, start, end),
        document=document,
        version=keep_version(document.text),
        start=start,
        end=end,
    )


def from_message(node: Node, kind: str, start: int = 0, end: int | None = None) -> Reference:
    """Return an unsaved reference to a node's question or answer, or to a range of it."""
    is_question = kind == ReferenceKind.QUESTION
    message = node.question if is_question else node.run.answer
    end = len(message) if end is None else end
    return Reference(
        kind=ReferenceKind.QUESTION if is_question else ReferenceKind.ANSWER,
        title=first_line(node.question, TITLE_LENGTH),
        text=_part_of(message, start, end),
        node=node,
        start=start,
        end=end,
    )


def from_event(session: Session, event: Event) -> Reference:
    """Return an unsaved reference to an event of a session. Secrets are masked, as they are in an export."""
    inspection = Inspection(session, event)
    masker = build_masker(session)
    text = masker.text(_event_text(inspection))
    subject = inspection.call.subject if inspection.call else inspection.text
    titles = [first_line(masker.cut_text(title), TITLE_LENGTH) for title in (str(session), subject)]
    return Reference(
        kind=ReferenceKind.EVENT,
        title=" › ".join(titles),
        text=_part_of(text, 0, len(text)),
        session_source=session.source,
        session_key=session.key,
        event_name=permanent_name(session, event.event_number) or "",
    )


def _event_text(inspection: Inspection) -> str:
    """Return an event's whole text. A tool call comes with its input, its status and its output."""
    call = inspection.call
    if not call or not inspection.call_event:
        return inspection.text or inspection.event.label
    status = call.status if call.exit_code is None else f"{call.status}, exit code {call.exit_code}"
    output = text_of(inspection.result) if inspection.result else ""
    return f"Tool: {call.name}\nInput: {text_of(inspection.call_event)}\nStatus: {status}\nOutput:\n{output}"


def _part_of(text: str, start: int, end: int) -> str:
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise WorkspaceError(_("There is no text to refer to."))
    return text[start:end]
