"""Read parts of a session with its secrets masked, without reading the whole session as an export does."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from sessions_app.analysis.masking.masker import MIN_SECRET_LENGTH, Masker, merge_overlaps
from sessions_app.analysis.search_words import longest_word
from sessions_app.db.masking import masked_body
from sessions_app.db.store import index, snapshots
from sessions_app.lib.compression import unpack_text
from sessions_app.models import Event, Session

T = TypeVar("T")
CONTEXT_LENGTH = 300
EVENTS_PER_QUERY = 500
# The masker follows a secret into other texts only if it has a digit or a sign, so only such words are looked up.
_WORD = re.compile(rf"[A-Za-z0-9_+!@#$%^&*-]{{{MIN_SECRET_LENGTH},}}")
_DIGIT_OR_SIGN = re.compile(r"[\d!@#%^&*]")


class SessionMasker:
    """Masks texts of one session. A secret is also hidden where it has no name, if another event gives it one."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.masker = Masker()
        self._looked_up: set[str] = set()

    def event_text(self, event: Event) -> str:
        """Return an event's whole text, masked by what it shows itself. Give the part that is used to `text`."""
        return masked_body(self.masker, event.kind, event.body)

    def text(self, text: str) -> str:
        self.look_up_words(text)
        return self.masker.text(text)

    def cut_text(self, text: str) -> str:
        """Mask the start of a longer text, which may end in the middle of a secret."""
        self.look_up_words(text)
        return self.masker.cut_text(text)

    def read(self, load: Callable[[Session], T]) -> T:
        """Call `load` with the session while every read of the store is masked, and return its masked JSON."""
        with snapshots.read_transaction():
            snapshots.mask_reads(self.masker)
            data = load(Session.objects.get(pk=self.session.pk))
        for text in _texts_in(data):
            self.look_up_words(text)
        masked: T = self.masker.data(data)
        return masked

    def look_up_words(self, text: str) -> None:
        """Let the masker see every other place where the session has a word of the text that could be a secret."""
        words = {word for word in _WORD.findall(text) if _DIGIT_OR_SIGN.search(word)} - self._looked_up
        self._looked_up |= words
        words_by_event: dict[int, list[str]] = defaultdict(list)
        for word in words:
            if index_word := longest_word(word):
                for event_id in index.events_with_any([index_word], *self.session.all_ids):
                    words_by_event[event_id].append(word)
        event_ids = sorted(words_by_event)
        for start in range(0, len(event_ids), EVENTS_PER_QUERY):
            events = Event.objects.filter(pk__in=event_ids[start : start + EVENTS_PER_QUERY])
            for event_id, body in events.values_list("pk", "body"):
                for context in _contexts_of(words_by_event[event_id], unpack_text(body)):
                    self.masker.text(context)


def _contexts_of(words: list[str], text: str) -> Iterator[str]:
    """Yield the parts of the text around these words. Parts that overlap are joined, so nothing is read twice."""
    places = [found.span() for word in words for found in re.finditer(re.escape(word), text)]
    for start, end in merge_overlaps((max(start - CONTEXT_LENGTH, 0), end + CONTEXT_LENGTH) for start, end in places):
        # A call's arguments are JSON, in which quotes and line breaks are escaped.
        yield text[start:end].replace('\\"', '"').replace("\\n", "\n")


def _texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(item)
