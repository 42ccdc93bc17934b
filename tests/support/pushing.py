"""Members who push to a hub from stores of their own."""

from contextlib import contextmanager
from copy import copy

import pytest
from django.conf import settings

from sessions_app.models import Session
from tests.support.peers import using


class Laptop:
    """A member's machine, with its own home and store. `member` is the hub as that member uses it."""

    def __init__(self, member, url, name="laptop"):
        self.member = member
        self.url = url
        self.name = name
        self.app = copy(member)
        self.home = self.app.home = member.folder / f"{member.name}-{name}"
        self.home.mkdir()
        with using(member, member.data):
            self.app.new_store()

    @contextmanager
    def at_work(self):
        """Use this machine's home, store and token during the block."""
        with pytest.MonkeyPatch.context() as patch, using(self.member, self.app.data):
            for name in ("HOME", "USERPROFILE"):
                patch.setenv(name, str(self.home))
            patch.setattr(settings, "IS_HUB", False)
            patch.setenv("DSHVIZ_HUB_TOKEN", self.member.token)
            yield

    def push(self, *logs):
        """Save any DshLogs given, and push everything."""
        for log in logs:
            log.save(self.home)
        with self.at_work():
            return self.app.run("push", self.url, "--all", "--machine", self.name)

    def spawn(self, *arguments):
        """Run a command in a process of its own. As on a real machine, its store is a SQLite file."""
        with self.at_work():
            return self.app.spawn(*arguments, env={"DSHVIZ_DATABASE_URL": ""})


def turns_on_hub():
    return {(owner, key): turns for owner, key, turns in Session.objects.values_list("owner", "key", "turns")}
