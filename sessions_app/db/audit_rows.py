"""The audit's records as tuples for the writer."""

from dataclasses import fields
from operator import attrgetter
from typing import Any

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.reading import AuditRecords
from sessions_app.analysis.audit.records import Edit, Finding, Run
from sessions_app.lib.json_values import dump

RUN_FIELDS, EDIT_FIELDS, FINDING_FIELDS = (
    tuple(field.name for field in fields(record) if field.name != "id") for record in (Run, Edit, Finding)
)
CLAIM_FIELDS = ("event_id", "time", *Claim._fields)
RUN_LISTS = ("paths", "names", "failing")


def _columns(names: tuple[str, ...]) -> tuple[str, ...]:
    # Django's models have a method called `check`, so no column can have that name.
    return tuple("kind" if name == "check" else name for name in names)


AUDIT_COLUMNS = {
    "Run": _columns(RUN_FIELDS),
    "Edit": EDIT_FIELDS,
    "Claim": _columns(CLAIM_FIELDS),
    "Finding": FINDING_FIELDS,
}


def audit_rows(records: AuditRecords) -> dict[str, list[tuple[Any, ...]]]:
    return {
        "Run": list(map(_run_row, records.runs)),
        "Edit": list(map(attrgetter(*EDIT_FIELDS), records.edits)),
        "Claim": [(made.event_id, made.time, *made.claim) for made in records.claims],
        "Finding": list(map(attrgetter(*FINDING_FIELDS), records.findings)),
    }


def _run_row(run: Run) -> tuple[Any, ...]:
    return tuple(dump(getattr(run, name)) if name in RUN_LISTS else getattr(run, name) for name in RUN_FIELDS)
