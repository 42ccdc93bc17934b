import re
from pathlib import Path
from urllib.request import urlopen

import pytest

from dshviz.workspace.demo.story import NEW_RETENTION, create_demo_workspace
from dshviz.workspace.models import Document, Folder, Label, Node
from dshviz.workspace.runs.evidence import evidence_of
from dshviz.workspace.web.links import node_url
from sessions_app.models import now_ms


@pytest.fixture
def decision(app):
    create_demo_workspace(app.home / "storefront", app.home, now_ms())
    app.ingest()
    return Node.objects.get(label=Label.DECISION)


def test_the_first_question_has_a_reference_and_two_branches(app, decision):
    first = decision.parent.parent
    assert first.children.count() == 2
    assert "payment-provider.md › Redelivery" in app.page(node_url(first))


def test_the_proposal_is_in_the_file_and_its_discussion_is_still_anchored(decision):
    anchor = decision.discussion.anchor
    assert NEW_RETENTION in Path(anchor.document.path).read_text(encoding="utf-8")
    assert (anchor.is_lost, anchor.quote) == (False, NEW_RETENTION)


def test_every_answer_has_a_session_and_a_cost(app, decision):
    for node in Node.objects.all():
        assert re.search(r'(?s)class="run-evidence".*?\$0\.\d+.*?/s/' + node.run.thread_id, app.page(node_url(node)))


def test_the_decision_has_passing_tests(decision):
    evidence = evidence_of(decision.run)
    assert ([check.verdict for check in evidence.checks], evidence.unsupported_claims) == (["passed"], [])


def test_the_demo_serves_its_own_workspace_and_leaves_the_users_alone(app, write_document):
    write_document("# Mine", "mine.md")
    with app.server("demo", "--no-browser", "--port={port}") as site:
        page = urlopen(f"{site}/workspace/").read().decode()
    assert "send-each-receipt-once.md" in page
    assert "mine.md" not in page
    assert (Folder.objects.count(), Document.objects.get().text, Node.objects.count()) == (1, "# Mine", 0)
