"""The parts of a document at which a proposal can aim, as the options of a menu."""

from django.http import QueryDict
from django.utils.translation import gettext as _

from dshviz.workspace.documents.outline import outline
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Document
from dshviz.workspace.outcomes.proposals import Target
from sessions_app.web.common import whole_number


def target_options(document: Document, passage: tuple[int, int] | None) -> list[tuple[str, str]]:
    """Return each option's value and text. The options for the passage, if there is one, come first."""
    text = document.text
    ranges = []
    if passage:
        block_end = f"{text}\n\n".index("\n\n", max(passage[1] - 1, passage[0]))
        if passage[0] < passage[1]:
            ranges.append((passage, _("Replace the passage")))
        ranges.append(((block_end, block_end), _("Insert after the passage")))
    ranges += [((len(text), len(text)), _("Add at the end")), ((0, len(text)), _("Rewrite the whole document"))]
    for section in outline(text):
        ranges.append(((section.start, section.end), _("Replace the section “%(title)s”") % {"title": section.title}))
    return [(f"{document.hash}:{start}:{end}", label) for (start, end), label in ranges]


def read_target(fields: QueryDict) -> Target:
    base_hash, *numbers = fields.get("target", "").split(":")
    match [whole_number(number) for number in numbers]:
        case [int(start), int(end)]:
            return Target(base_hash, start, end)
    raise WorkspaceError(_("Pick the part of the document to change."))
