"""Drives the workspace through HTTP, as its pages do, against real Codex and the mock model."""

import sys
import threading
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

from django.urls import reverse

from dshviz.workspace.documents import store
from dshviz.workspace.models import CodexRun, Node, Proposal
from dshviz.workspace.runs.control import RUNNER_NAME
from tests.support.app import eventually

PLAN = (
    "# Checkout\n\nOrders ship in two days.\n\n## Refunds\n\nRefunds take a week.\n\n## Taxes\n\nPrices include tax.\n"
)
# One of our pytest plugins opens a socket, which the sandbox of Codex does not allow.
RUN_TESTS = f"mock:run {sys.executable} -m pytest -q --disable-plugin-autoload"


class Workspace:
    def __init__(self, app, model, document):
        self.app = app
        self.model = model
        self.document = document
        self.file = app.home / "notes" / document.name

    def post(self, route, *ids, status=200, **fields):
        """Send a request, and return its `url` or its `error`."""
        response = self.app.client.post(reverse(f"workspace:{route}", args=ids), {"key": uuid4().hex, **fields})
        assert response.status_code == status, response.content
        return response.json()["url" if status == 200 else "error"]

    def get(self, route, *ids, **params):
        return self.app.page(reverse(f"workspace:{route}", args=ids), **params)

    def wait(self):
        """Wait until no run is at work, and its log is imported."""
        for thread in threading.enumerate():
            if thread.name == RUNNER_NAME:
                thread.join(60)
                assert not thread.is_alive()

    def place_of(self, quote):
        document = store.refresh(self.document)
        start = document.text.index(quote)
        return {"hash": document.hash, "start": start, "end": start + len(quote)}

    def start(self, question, parent=None, passage="Orders ship in two days.", **fields):
        about = {"about": "node", "node": parent.pk} if parent else {"about": "passage", **self.place_of(passage)}
        return self.node_at(self.post("ask", self.document.pk, question=question, **about | fields))

    def ask(self, question, parent=None, **fields):
        return self.finished(self.start(question, parent, **fields))

    def finished(self, node):
        self.wait()
        return Node.objects.get(pk=node.pk)

    def node_at(self, url):
        return Node.objects.get(pk=parse_qs(urlsplit(url).query)["node"][0])

    def page_of(self, node, **params):
        return self.get("discussion", node.discussion_id, node=node.pk, **params)

    def item(self, node, **conditions):
        return eventually(lambda: node.run.items.filter(**conditions).first())

    def stop(self, node):
        self.post("stop", node.run_id)
        return self.finished(node)

    def stop_all(self):
        CodexRun.objects.update(stop_requested=True)
        self.wait()

    def refer_to(self, quote, status=200):
        fields = {"kind": "document", "document": self.document.pk, **self.place_of(quote)}
        return self.post("add-reference", self.document.pk, status=status, **fields)

    def target(self, quote):
        return "{hash}:{start}:{end}".format(**self.place_of(quote))

    def propose(self, node, target, instruction):
        self.post("propose", node.pk, target=target, instruction=instruction)
        self.wait()
        return Proposal.objects.latest("pk")

    def apply(self, proposal, **fields):
        proposal.refresh_from_db()
        reviewed = {"replacement": proposal.replacement or "", "reviewed": store.text_hash(proposal.new_text)}
        return self.post("apply", proposal.pk, **reviewed | fields)

    def change_file(self, old, new):
        self.file.write_bytes(self.file.read_bytes().replace(old.encode(), new.encode()))

    @property
    def text(self):
        return self.file.read_text(encoding="utf-8")

    @property
    def sent(self):
        """All that the model saw in its last request."""
        return self.model.requests[-1].text
