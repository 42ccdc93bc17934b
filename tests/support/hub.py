"""Drive a team hub as its members do."""

import re
from copy import copy

from django.test import Client


class Hub:
    def __init__(self, app):
        self.app = app

    def add(self, name, *options):
        """Add a member. Return the app as they use it with their token, with `name`, `password` and `token` added."""
        printed = self.app.run("team", "add", name, *options).out
        member = copy(self.app)
        member.name = name
        member.password = re.search(r"Password.*: (\S+)", printed)[1]
        member.token = printed.splitlines()[-1]
        member.client = self.client(authorization=f"Bearer {member.token}")
        return member

    def client(self, **headers):
        return Client(headers={"host": "localhost", **headers})

    def in_browser(self, member):
        """Return the app as a member uses it after logging in with their password."""
        browsing = copy(member)
        browsing.client = self.client()
        response = browsing.client.post("/login/", {"username": member.name, "password": member.password})
        assert response.status_code == 302
        return browsing
