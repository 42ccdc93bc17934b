"""The preview of what a question will send."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from dshviz.workspace.discussions import actions
from dshviz.workspace.discussions.context import QuestionContext
from dshviz.workspace.documents import store
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Discussion, Document
from dshviz.workspace.runs.job import MAX_PROMPT_LENGTH
from dshviz.workspace.web.common import handle_errors
from dshviz.workspace.web.fields import range_fields, text_field
from dshviz.workspace.web.page_context import template_helpers
from dshviz.workspace.web.questions import named_node
from sessions_app.web.common import render_page


@require_POST
@handle_errors
def preview_context(request: HttpRequest, document_id: int) -> HttpResponse:
    """Show what `questions.ask` would send for the same fields."""
    try:
        context = _context_of_form(request, store.get_document(document_id))
        prompt = context.prompt(text_field(request.POST, "question") or "…")
        shown = {"context": context, "prompt": prompt, "max_length": MAX_PROMPT_LENGTH}
    except WorkspaceError as error:
        shown = {"problem": error.message}
    return render_page(request, "workspace/parts/context_preview.html", shown | template_helpers())


def _context_of_form(request: HttpRequest, document: Document) -> QuestionContext:
    fields = request.POST
    references = list(document.unsent_references.all())
    node = named_node(request, document)
    if fields.get("about") == "node" and node:
        return actions.context_for(node.discussion, node, text_field(fields, "quote"), references)
    includes_document = fields.get("about") != "independent" or fields.get("material") == "with-document"
    context = actions.context_for(
        Discussion(document=document, includes_document=includes_document), None, "", references
    )
    if fields.get("about") == "passage":
        context.selection = context.document.text[slice(*range_fields(fields))]
    return context
