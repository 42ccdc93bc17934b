"""Find out what a hub lacks of the chosen sessions. Only their ids, sizes and times are sent for this."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models.functions import Length
from pydantic import ValidationError

from sessions_app.models import SideFile
from sessions_app.sync.protocol import PAGE_SIZE, HubCopy, PushOffer
from sessions_app.sync.push.client import HubClient
from sessions_app.sync.push.selection import LocalSession, Selection, copied_sessions


@dataclass
class PlannedSession:
    session: LocalSession
    project: str  # the project for which it is sent
    offer: PushOffer
    on_hub: HubCopy
    file_sizes: dict[str, int]  # of the side files that the hub lacks, compressed

    @property
    def new_bytes(self) -> int:
        """About how much will be sent. It is more if the log has been rewritten."""
        return self.whole_bytes - self.on_hub.size

    @property
    def whole_bytes(self) -> int:
        return self.offer.size + sum(self.file_sizes.values())


@dataclass
class Plan:
    member: str = ""  # whom the hub takes us for
    to_send: list[PlannedSession] = field(default_factory=list)
    unchanged: list[LocalSession] = field(default_factory=list)
    withdrawn: list[LocalSession] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)  # the key and the cause
    pieces_on_hub: set[str] = field(default_factory=set)


def make_plan(client: HubClient, selection: Selection, machine: str, settled: dict[int, int]) -> Plan:
    """Offer the sessions to the hub. `settled` has the `changed_at` of those to leave out, by id."""
    plan = Plan()
    projects = {session: project for project, sessions in selection.by_project.items() for session in sessions}
    by_id = {session.id: session for session in projects}
    changed = [session for session in projects if settled.get(session.id) != session.changed_at]
    offers: dict[LocalSession, PushOffer] = {}
    # The sessions that these copied from are offered too, to learn whether they have been withdrawn.
    for session in sorted({*changed, *(origin for each in changed for origin in copied_sessions(each, by_id))}):
        try:
            offers[session] = PushOffer.model_validate(session._asdict() | {"machine": session.machine or machine})
        except ValidationError:
            plan.failed.append((session.key[:200], "Its id or its machine's name is too long."))
    copies, withdrawn_ids = _ask_hub(client, list(offers.values()), plan)
    file_sizes = _side_file_sizes(list(copies))
    for session, offer in offers.items():
        copy = copies.get(session.id)
        # A new fork or subagent of a withdrawn session would bring its messages back.
        origins = copied_sessions(session, by_id) if copy and not copy.digest else ()
        if any(each.id in withdrawn_ids for each in (session, *origins)):
            plan.withdrawn.append(session)
        elif copy:
            has = set(copy.files)
            new_files = {name: size for name, size in file_sizes[session.id].items() if name not in has}
            plan.to_send.append(PlannedSession(session, projects[session], offer, copy, new_files))
        else:
            plan.unchanged.append(session)
    return plan


def _ask_hub(client: HubClient, offers: list[PushOffer], plan: Plan) -> tuple[dict[int, HubCopy], set[int]]:
    """Return the hub's copies of the sessions that it wants, and the withdrawn ids. It asks at least once."""
    copies: dict[int, HubCopy] = {}
    withdrawn_ids: set[int] = set()
    for start in range(0, len(offers) or 1, PAGE_SIZE):
        wanted = client.offer(offers[start : start + PAGE_SIZE])
        copies |= wanted.copies
        withdrawn_ids.update(wanted.withdrawn)
        plan.member = wanted.member
        plan.pieces_on_hub = set(wanted.pieces)
    return copies, withdrawn_ids


def _side_file_sizes(session_ids: list[int]) -> dict[int, dict[str, int]]:
    sizes: dict[int, dict[str, int]] = defaultdict(dict)
    for start in range(0, len(session_ids), PAGE_SIZE):
        files = SideFile.objects.filter(session__in=session_ids[start : start + PAGE_SIZE])
        for session_id, name, size in files.values_list("session", "name", Length("data")):
            sizes[session_id][name] = size
    return sizes
