"""The Audit and Files views of a session, and what its Summary borrows from them."""

from typing import Any

from django.http import Http404, HttpResponse

from sessions_app.display.audit import evidence_pack
from sessions_app.models import Session
from sessions_app.queries import files, verification
from sessions_app.queries.audit import NodeType, audit
from sessions_app.queries.events import texts
from sessions_app.queries.rules import rulebook
from sessions_app.queries.scope import Scope, window
from sessions_app.queries.story import folded
from sessions_app.queries.whole import learn_secrets
from sessions_app.store.sqlite.masked import mask_reads, snapshot
from sessions_app.views.frame import Frame

Context = dict[str, Any]
MOST_LISTED, MOST_DIFFS, DIFF_CHARACTERS = 200, 20, 60_000


def summary_evidence(frame: Frame) -> Context:
    runs = list(verification.runs(frame.scope).reverse()[:3])[::-1]
    first, last = frame.scope.ids
    if frame.scope.ranged and runs:  # a range can end inside a turn, and later runs are then not its own
        later = verification.runs(Scope(frame.session)).filter(pk__range=(runs[-1].pk + 1, last)).first()
        last = later.pk - 1 if later else last
    return {
        "files": files.changed_files(frame.scope),
        "runs": runs,
        "evidence": verification.evidence_between(first, last),
        "claim": verification.latest_claim(frame.scope),
    }


def audit_view(frame: Frame) -> Context:
    types = [name for name in frame.request.GET.getlist("type") if name in set(NodeType)]
    found, blocks = audit(frame.scope, frame.place(), types)
    return {"window": found, "blocks": blocks, "types": types, "folded": folded, "rulebook": rulebook()}


def files_view(frame: Frame) -> Context:
    scope, path = frame.scope, frame.request.GET.get("path")
    changed = files.changed_files(scope)
    chosen = next((file for file in changed if file.path == path), None)
    changes = files.changes(scope).select_related("call__turn")
    found = window(
        frame.session, changes.filter(path__in=chosen.spellings) if chosen else changes, frame.place(), MOST_DIFFS
    )
    diffs, size = texts(change.pk for change in found.rows), 0
    for at, change in enumerate(found.rows):
        size += min(len(diffs[change.pk]), DIFF_CHARACTERS // 3)
        if size > DIFF_CHARACTERS and frame.place().until is None:
            found.keep(0, at)
            break
    listed_from = frame.integer("skip") or 0
    return {
        "window": found,
        "diffs": diffs,
        "files": changed,
        "listed": range(listed_from, listed_from + MOST_LISTED),
        "chosen": chosen,
        "others": files.others_that_changed(frame.session, chosen) if chosen else [],
        "attempts": files.attempts(scope),
        "shell_writes": files.shell_writes(scope),
    }


def pack(frame: Frame) -> HttpResponse:
    if not frame.selected:
        raise Http404
    url = frame.request.build_absolute_uri(frame.link(frame.selected.event_number, "audit"))
    with snapshot():  # a pack is made to be passed on, so it is masked like an export
        mask_reads(learn_secrets(frame.session))
        seen = Frame(frame.request, Session.objects.get(pk=frame.session.pk)).inspection
        assert seen
        return HttpResponse(evidence_pack(seen, url), content_type="text/plain; charset=utf-8")
