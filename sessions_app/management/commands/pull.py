import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from sessions_app.formatting.numbers import file_size
from sessions_app.lib.escapes import printable
from sessions_app.management import import_messages
from sessions_app.management.base import StoreCommand
from sessions_app.management.progress import progress_bar
from sessions_app.models import Peer
from sessions_app.queries.machines import all_peers
from sessions_app.sync.pull import pull


class Command(StoreCommand):
    help = "Fetch what changed on other machines. Add them on the Sources page."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", metavar="NAME", help="only this machine")

    def handle(self, *args: Any, name: str | None, **_: Any) -> None:
        if settings.IS_HUB:
            raise CommandError("A team hub does not pull. Members send their sessions with: dshviz push", returncode=2)
        known = all_peers()
        peers = [peer for peer in known if name is None or peer.name.lower() == name.lower()]
        if not known:
            raise CommandError("There is no machine to pull from. Add one on the Sources page.")
        if not peers:
            raise CommandError(f"No machine is named {name}. There are: {', '.join(map(str, known))}.")
        succeeded = [self.pull_from(peer) for peer in peers]
        if not all(succeeded):
            sys.exit(1)

    def pull_from(self, peer: Peer) -> bool:
        """Pull from one machine, print the result, and return whether it succeeded."""
        with progress_bar(f"Pulling {peer}") as progress:
            pulled = pull(peer, progress=progress)
        if pulled.transferred:
            counts = import_messages.counts_line(pulled.report)
            self.stdout.write(printable(f"{peer}: {counts} ({file_size(pulled.transferred)} transferred)"))
            self.stdout.flush()
        for line in import_messages.problem_lines(pulled.report):
            self.stderr.write(line)
        if pulled.error:
            self.stderr.write(printable(f"{peer} ({peer.address}): {pulled.error}"))
        return not pulled.failed
