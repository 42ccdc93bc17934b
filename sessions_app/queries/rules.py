"""The rules that a page uses for its summaries and folds."""

import threading

from django.core.signals import request_finished, request_started
from django.dispatch import receiver

from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.store.rules import all_rules

_current = threading.local()


def rulebook() -> Rulebook:
    """One for each request, so that a change applies at once and a slow rule's time is counted by the page."""
    if not getattr(_current, "book", None):
        _current.book = Rulebook(all_rules())
    book: Rulebook = _current.book
    return book


@receiver([request_started, request_finished])
def _forget_rulebook(**signal: object) -> None:
    _current.book = None
