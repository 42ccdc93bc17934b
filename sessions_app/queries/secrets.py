"""Read parts of a session with its secrets masked, without reading the whole session as an export does."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from sessions_app.analysis.masking.masker import MIN_SECRET_LENGTH, Masker
from sessions_app.analysis.search_words import longest_word
from sessions_app.db.masking import masked_body
from sessions_app.db.store import index, snapshots
from sessions_app.lib.compression import unpack_text
from sessions_app.models import Event, Session

T = TypeVar("T")
MAX_PLACES_OF_A_WORD = 4
CONTEXT_LENGTH = 300
SECRET_NAMES = ("password", "passwd", "pass", "pwd", "secret", "token", "key", "apikey", "authorization")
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
        """Let the masker see the places in the session that are likeliest to show that a word is a secret."""
        words = {word for word in _WORD.findall(text) if _DIGIT_OR_SIGN.search(word)} - self._looked_up
        self._looked_up |= words
        for word in words:
            for context in self._contexts_of(word):
                self.masker.text(context)

    @cached_property
    def _events_with_secret_names(self) -> set[int]:
        return index.events_with_any(SECRET_NAMES, *self.session.all_ids)

    def _contexts_of(self, word: str) -> Iterator[str]:
        index_word = longest_word(word)
        event_ids = sorted(index.events_with_any([index_word], *self.session.all_ids)) if index_word else []
        if len(event_ids) > 2 * MAX_PLACES_OF_A_WORD:
            named = [pk for pk in event_ids[MAX_PLACES_OF_A_WORD:] if pk in self._events_with_secret_names]
            event_ids = event_ids[:MAX_PLACES_OF_A_WORD] + named[:MAX_PLACES_OF_A_WORD]
        for body in Event.objects.filter(pk__in=event_ids).values_list("body", flat=True):
            text = unpack_text(body)
            for found in islice(re.finditer(re.escape(word), text), MAX_PLACES_OF_A_WORD):
                context = text[max(found.start() - CONTEXT_LENGTH, 0) : found.end() + CONTEXT_LENGTH]
                # A call's arguments are JSON, in which quotes and line breaks are escaped.
                yield context.replace('\\"', '"').replace("\\n", "\n")


def _texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(item)
