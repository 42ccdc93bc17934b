"""Drive a team hub as its members do."""

import re
from copy import copy

from django.test import Client

from sessions_app.ingest.run import ingest_received
from sessions_app.ingest.scan import Scanner
from sessions_app.models import Folder


class Hub:
    def __init__(self, app):
        self.app = app

    def add(self, name, *options):
        """Add a member. Return the app as they use it with their token, with `name`, `password` and `token` added."""
        printed = self.app.run("team", "add", name, *options).out
        member = copy(self.app)
        member.name = name
        member.password = re.search(r"password: (\S+)", printed)[1]
        member.token = printed.splitlines()[-1]
        member.client = self.client(authorization=f"Bearer {member.token}")
        return member

    def receive(self, member, *logs):
        """Import DshLogs as a member's own. A push ends with the same import, but needs processes of its own."""
        home = self.app.folder / member.name
        for log in logs:
            (home / log.key).mkdir(parents=True, exist_ok=True)
            (home / log.key / "session.jsonl").write_bytes(b"".join(log.lines()))
        folder = Folder.objects.create(path=str(home), machine="laptop")
        report = ingest_received(Scanner().scan([folder]).changed, member.name)
        folder.delete()
        assert not report.failed

    def client(self, *, csrf=False, **headers):
        return Client(enforce_csrf_checks=csrf, headers={"host": "localhost", **headers})

    def in_browser(self, member):
        """Return the app as a member uses it after logging in with their password."""
        browsing = copy(member)
        browsing.client = self.client()
        response = browsing.client.post("/login/", {"username": member.name, "password": member.password})
        assert response.status_code == 302
        return browsing
