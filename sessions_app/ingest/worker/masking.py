"""Mask what a reader has recorded, before anything is derived from it.

A hub does this for every session. Its tables and its search index then hold no secret, so no page, filter or search
can show one or tell whether a guess is right. Only the raw lines and side files keep them.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import fields
from typing import Any

from sessions_app.analysis.masking.fields import NEVER_MASKED, TRUNCATED_FIELDS, masked_event_text, masked_notices
from sessions_app.lib.line_hashes import hashes_of_diff, reversed_key
from sessions_app.recorder import Outbox
from sessions_app.transcript import CallOutput, Event, FileChange, SessionFacts

# Sessions are linked by the agent's ids. The other fields are dshviz's own, or are made again from masked ones.
KEPT_FIELDS = {
    *NEVER_MASKED,
    *("key", "parent_key", "child_key"),
    *("spans", "waits", "undone", "reversed_key", "line_hashes"),
}
# Prices depend on these, so a text such as "key: MODEL" elsewhere in the session must not hide them.
PRICED_FIELDS = {"model", "provider", "speed"}


class RecordMasker:
    def __init__(self, secrets: Iterable[str]) -> None:
        """`secrets` are those that earlier batches of the session have shown."""
        from sessions_app.analysis.masking.masker import Masker  # its patterns are slow to compile

        self.masker = Masker(secrets)
        self.masker_for_prices = Masker()

    def mask(self, outbox: Outbox, head: SessionFacts) -> tuple[Outbox, SessionFacts]:
        """Return masked copies. The reader keeps the originals, because it compares later lines with them."""
        count_before = self.masker.count
        masked = self._masked_batch(outbox, head)
        # A later text can reveal a secret in an earlier one.
        return masked if self.masker.count == count_before else self._masked_batch(outbox, head)

    def _masked_batch(self, outbox: Outbox, head: SessionFacts) -> tuple[Outbox, SessionFacts]:
        masked = copy(outbox)
        masked.events = list(map(self._masked, outbox.events))
        masked.records = {number: self._masked(record) for number, record in outbox.records.items()}
        masked.outputs = list(map(self._masked, outbox.outputs))
        masked.checkouts = list(map(self._masked, outbox.checkouts))
        masked_head = self._masked(head)
        for event, masked_event in zip(outbox.events, masked.events, strict=True):
            change = masked.records.get(event.id)
            if isinstance(change, FileChange) and (event != masked_event or head.cwd != masked_head.cwd):
                change.line_hashes = hashes_of_diff(masked_event.text)
                change.reversed_key = reversed_key(change.path, masked_head.cwd)
        return masked, masked_head

    def _masked(self, record: Any) -> Any:
        """Return a copy with every field masked that is not known to be safe, so that a new field is masked too."""
        masked = copy(record)
        for field in fields(record):
            value = getattr(record, field.name)
            if value and not isinstance(value, int | float) and field.name not in KEPT_FIELDS:
                setattr(masked, field.name, self._masked_value(record, field.name, value))
        return masked

    def _masked_value(self, record: object, name: str, value: Any) -> Any:
        if isinstance(record, Event) and name == "text":
            return masked_event_text(self.masker, record.kind, value)
        if isinstance(record, CallOutput):
            return self._masked(value) if name == "call" else self.masker.text(value)
        if name == "notices":
            return masked_notices(self.masker, value)
        if name in PRICED_FIELDS:
            return self.masker_for_prices.text(value)
        if name in TRUNCATED_FIELDS and isinstance(value, str):
            return self.masker.cut_text(value)
        return self.masker.data(value)
