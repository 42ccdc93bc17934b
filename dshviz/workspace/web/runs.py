"""A run as pages show it, its live updates, and the requests that stop or answer it."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_GET

from dshviz.workspace.change_counter import change_count
from dshviz.workspace.codex.items import ItemKind
from dshviz.workspace.documents.versions import diff_between
from dshviz.workspace.models import CodexRun, DocumentChange, RunItem
from dshviz.workspace.outcomes.changes import recover_interrupted_changes
from dshviz.workspace.runs import control
from dshviz.workspace.runs.availability import check_codex
from dshviz.workspace.runs.evidence import RunEvidence, evidence_of
from dshviz.workspace.web.actions import action
from dshviz.workspace.web.common import find, handle_errors
from dshviz.workspace.web.fields import text_field
from dshviz.workspace.web.page_context import template_helpers
from sessions_app.web.common import whole_number


@dataclass
class ShownChange:
    change: DocumentChange
    diff: str


@dataclass
class ShownRun:
    run: CodexRun
    items: list[RunItem]  # only while it is active; afterwards they are loaded when their fold opens
    item_count: int
    changes: list[ShownChange]
    evidence: RunEvidence | None


def show_change(change: DocumentChange) -> ShownChange:
    return ShownChange(change, diff_between(change.before.text, change.after.text))


def show_run(run: CodexRun) -> ShownRun:
    recover_interrupted_changes()
    return ShownRun(
        run=run,
        items=list(run.items.all()) if run.is_active else [],
        item_count=_steps_of(run).count(),
        changes=[show_change(change) for change in run.changes.select_related("before", "after")],
        evidence=evidence_of(run),
    )


@require_GET
@handle_errors
def updates(request: HttpRequest) -> HttpResponse:
    """Open pages poll this. It gives the change count, and the items of `run` whose number is above `after`."""
    is_busy = control.blocking_run()
    run_id, after = whole_number(request.GET.get("run")), whole_number(request.GET.get("after")) or 0
    items = list(RunItem.objects.filter(run=run_id, number__gt=after).select_related("run__folder")) if run_id else []
    answer = {
        "changeCount": change_count(),
        "isBusy": bool(is_busy and is_busy.is_active),
        "after": max((item.number for item in items), default=after),
        "html": _items_html(request, items) if items else "",
    }
    return JsonResponse(answer, headers={"Cache-Control": "no-store"})


@require_GET
@handle_errors
def steps(request: HttpRequest, run_id: int) -> HttpResponse:
    run = find(CodexRun.objects.select_related("folder"), run_id)
    return HttpResponse(_items_html(request, list(_steps_of(run))))


@require_GET
def codex_status(request: HttpRequest) -> HttpResponse:
    """Say what to do if Codex cannot be used. Pages load this after their content, because it may take a second."""
    context = {"error": check_codex().error, **template_helpers()}
    return HttpResponse(render_to_string("workspace/parts/codex_status.html", context, request))


@action
def stop(request: HttpRequest, run_id: int) -> None:
    control.stop_run(find(CodexRun.objects.all(), run_id))


@action
def acknowledge(request: HttpRequest, run_id: int) -> None:
    control.acknowledge(find(CodexRun.objects.all(), run_id))


@action
def reply(request: HttpRequest, item_id: int) -> None:
    item = find(RunItem.objects.all(), item_id)
    if item.kind != ItemKind.QUESTION:
        control.reply_to_request(item, {"allow": request.POST.get("decision") == "allow"})
        return
    answers = {
        question["id"]: text_field(request.POST, f"other-{number}") or request.POST.get(f"option-{number}", "")
        for number, question in enumerate(item.detail["questions"])
    }
    control.reply_to_request(item, {"answers": answers})


def _steps_of(run: CodexRun) -> QuerySet[RunItem]:
    """Return the items that fold under the answer: all but the answer itself, and reasoning that has no text."""
    answer = run.items.filter(kind=ItemKind.MESSAGE).order_by("-pk").values("pk")[:1]
    return run.items.exclude(pk__in=answer).exclude(kind=ItemKind.REASONING, text="")


def _items_html(request: HttpRequest, items: list[RunItem]) -> str:
    return render_to_string("workspace/parts/run_items.html", {"items": items, **template_helpers()}, request)
