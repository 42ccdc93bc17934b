from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sessions_app.formatting import times
from sessions_app.formatting.git import commit_text
from sessions_app.management.arguments import add_filter_arguments, valid_text
from sessions_app.management.reading import ReadingCommand, one_line
from sessions_app.models import Commit, Session, qualified_id
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.filters import sessions_to_search, short_ids
from sessions_app.queries.git import commits_with_hash
from sessions_app.queries.ranking import Sort
from sessions_app.queries.search import EventFilter
from sessions_app.queries.sessions import find_session
from sessions_app.queries.terms import SearchQuery
from sessions_app.serializers.hits import HitList, hit_list
from sessions_app.transcript import Group, Kind

KINDS = list(dict.fromkeys(member.value for member in (*Kind, *Group)))


class Command(ReadingCommand):
    help = "Search prompts, replies, reasoning, tool calls and their output. The query is literal and ignores case."
    examples = ("search rounding error", "search '\"all tests pass\"' --kind reply", "search -- --force")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="+", type=valid_text, metavar="QUERY", help="words that one event must hold")
        parser.add_argument("--session", type=valid_text, metavar="ID", help="only this session")
        kind_help = "such as prompt, reply, reasoning, call, result or error; may be repeated"
        parser.add_argument("--kind", action="append", choices=KINDS, metavar="KIND", help=kind_help)
        sort_help = "newest session first (the default), or best match first"
        parser.add_argument("--sort", choices=[sort.value for sort in Sort], default=Sort.NEWEST.value, help=sort_help)
        add_filter_arguments(parser)

    def load_data(self, **options: Any) -> HitList:
        query = " ".join(options["query"])
        if not query.strip():
            raise BadRequestError("The query is empty.")
        key = options["session"]
        sessions = sessions_to_search(key, options["source"], options["project"], options["machine"], options["owner"])
        event_filter = EventFilter(options["kind"] or (), options["since"], options["until"])
        sort = Sort(options["sort"])
        return hit_list(
            query, sessions, event_filter, options["cursor"], options["limit"], inherited=bool(key), sort=sort
        )

    def format_lines(self, data: HitList, **options: Any) -> Iterator[str]:
        hits = data["items"]
        terms = SearchQuery(" ".join(options["query"])).highlighter
        short_id_by_key = short_ids({hit["session_id"] for hit in hits})
        kind_width = max((len(hit["kind"]) for hit in hits), default=0)
        commits = [] if options["session"] or options["cursor"] else commits_with_hash(" ".join(options["query"]))
        yield from self.commit_lines(commits)
        by_session = groupby(hits, lambda hit: (hit.get("owner"), hit["session_id"], hit["source"]))
        for index, ((owner, key, source), session_hits) in enumerate(by_session):
            if index > 0 or commits:
                yield ""
            yield self.session_heading(find_session(qualified_id(owner, key), source), short_id_by_key[key])
            for hit in session_hits:
                snippet = terms.sub(lambda term: self.coloured(term[0], "red"), one_line(hit["snippet"]))
                yield f"  {hit['kind']:<{kind_width}}  {snippet}"
        if data["next_cursor"]:
            reason = "The time for one search ran out" if data["stopped_early"] else "There are more hits"
            self.print_note(f"{reason}. To go on, add: --cursor {data['next_cursor']}")
        elif not hits and not commits:
            self.print_note("Nothing matches.")

    def commit_lines(self, commits: list[Commit]) -> Iterator[str]:
        """Yield the sessions that made the commit. A log holds only a short hash, so a full one has no other hit."""
        short_id_by_key = short_ids({commit.session.key for commit in commits})
        for commit in commits:
            session = commit.session
            yield self.session_heading(session, short_id_by_key[session.key])
            yield f"  made the commit {one_line(commit_text(commit))}"

    def session_heading(self, session: Session, short_key: str) -> str:
        """Return the line above a session's hits, with its id, agent, start time and title."""
        short_id = qualified_id(session.owner, short_key)
        details = f"  {session.source}  {times.stamp(session.started_at)}  "
        title = self.cut_to_fit(one_line(session.shown_title), len(short_id + details))
        return self.coloured(one_line(short_id), "cyan") + details + self.bold(title)
