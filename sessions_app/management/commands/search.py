from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sessions_app.management.reading import ReadingCommand, add_scope, local_time, one_line, typed
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.filters import sessions_within, short_ids
from sessions_app.queries.search import EventFilter
from sessions_app.queries.sessions import find_session
from sessions_app.queries.terms import Query
from sessions_app.serializers.common import iso
from sessions_app.serializers.hits import HitList, hit_list
from sessions_app.transcript import Group, Kind

KINDS = list(dict.fromkeys(member.value for member in (*Kind, *Group)))


class Command(ReadingCommand):
    help = "Search prompts, replies, reasoning, tool calls and their output. The query is literal and ignores case."
    examples = ("search rounding error", "search '\"all tests pass\"' --kind reply", "search -- --force")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="+", type=typed, metavar="QUERY", help="words that one event must hold")
        parser.add_argument("--session", type=typed, metavar="ID", help="only this session")
        kinds = "such as prompt, reply, reasoning, call, result or error; may be repeated"
        parser.add_argument("--kind", action="append", choices=KINDS, metavar="KIND", help=kinds)
        add_scope(parser, limit=100)

    def answer(self, **options: Any) -> HitList:
        if not (text := " ".join(options["query"])).strip():
            raise BadRequestError("The query is empty.")
        key = options["session"]
        among = sessions_within(key, options["source"], options["project"], options["machine"])
        only = EventFilter(options["kind"] or (), options["since"], options["until"])
        return hit_list(text, among, only, options["cursor"], options["limit"], inherited=bool(key))

    def tell(self, answer: HitList, **options: Any) -> Iterator[str]:
        hits, words = answer["items"], Query(" ".join(options["query"])).highlighter
        ids, width = short_ids({hit["session_id"] for hit in hits}), max((len(hit["kind"]) for hit in hits), default=0)
        for number, ((key, source), found) in enumerate(groupby(hits, lambda hit: (hit["session_id"], hit["source"]))):
            session = find_session(key, source)
            about = f"  {source}  {local_time(iso(session.started_at))}  "
            title = self.fit(one_line(session.shown_title), len(ids[key] + about))
            yield "\n" * bool(number) + self.paint(one_line(ids[key]), "cyan") + about + self.paint(title)
            for hit in found:
                snippet = words.sub(lambda word: self.paint(word[0], "red"), one_line(hit["snippet"]))
                yield f"  {hit['kind']:<{width}}  {snippet}"
        if answer["next_cursor"]:
            why = "The time for one search ran out" if answer["stopped_early"] else "There are more hits"
            self.note(f"{why}. To go on, add: --cursor {answer['next_cursor']}")
        elif not hits:
            self.note("Nothing matches.")
