"""The pages on which Codex drafts a new document."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from dshviz.workspace import new_documents
from dshviz.workspace.models import Draft, Folder
from dshviz.workspace.web import links
from dshviz.workspace.web.actions import action
from dshviz.workspace.web.common import find, page_view
from dshviz.workspace.web.fields import text_field
from dshviz.workspace.web.page_context import live_context
from dshviz.workspace.web.rendering import render_markdown
from dshviz.workspace.web.runs import show_run
from sessions_app.web.common import render_page


@page_view
def form(request: HttpRequest, folder_id: int) -> HttpResponse:
    context = live_context()
    folder = find(Folder.objects.filter(is_open=True), folder_id)
    unused_drafts = Draft.objects.filter(run__folder=folder, document=None).select_related("run").order_by("-pk")
    context |= {"folder": folder, "unused_drafts": list(unused_drafts)}
    return render_page(request, "workspace/new_draft.html", context)


@page_view
def page(request: HttpRequest, draft_id: int) -> HttpResponse:
    context = live_context()
    draft = find(Draft.objects.select_related("run__folder"), draft_id)
    context |= {"folder": draft.run.folder, "draft": draft, "shown_run": show_run(draft.run)}
    context["draft_html"] = render_markdown(draft.text, draft.document_id).html
    return render_page(request, "workspace/draft.html", context)


@action
def start(request: HttpRequest, folder_id: int) -> str:
    folder = find(Folder.objects.filter(is_open=True), folder_id)
    draft = new_documents.start_draft(folder, text_field(request.POST, "description"))
    return reverse("workspace:draft", args=[draft.pk])


@action
def create(request: HttpRequest, draft_id: int) -> str:
    draft = find(Draft.objects.all(), draft_id)
    return links.document_url(new_documents.create_document(draft, text_field(request.POST, "path")).pk)


@action
def discard(request: HttpRequest, draft_id: int) -> str:
    draft = find(Draft.objects.select_related("run"), draft_id)
    new_documents.discard(draft)
    return reverse("workspace:new-draft", args=[draft.run.folder_id])
