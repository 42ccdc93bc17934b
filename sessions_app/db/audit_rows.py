"""Turn the audit's records into tuples of column values for the writer."""

from operator import attrgetter

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.reading import AuditRecords
from sessions_app.analysis.audit.records import Edit, Finding, Run
from sessions_app.analysis.failures.grouping import Failure
from sessions_app.db.rows import RowValues, field_names
from sessions_app.lib.json_values import dump

RUN_FIELDS = field_names(Run, without=["id"])
EDIT_FIELDS = field_names(Edit, without=["id"])
FINDING_FIELDS = field_names(Finding, without=["id"])
FAILURE_FIELDS = field_names(Failure, without=["id"])
CLAIM_FIELDS = ("event_id", "time", *Claim._fields)
RUN_JSON_FIELDS = ("paths", "names", "failing")


def _column_names(fields: tuple[str, ...]) -> tuple[str, ...]:
    """Return the column for each field. `check` is stored as `kind`, because Django's models have a `check` method."""
    return tuple("kind" if name == "check" else name for name in fields)


AUDIT_COLUMNS = {
    "Run": _column_names(RUN_FIELDS),
    "Edit": EDIT_FIELDS,
    "Claim": _column_names(CLAIM_FIELDS),
    "Finding": FINDING_FIELDS,
    "Failure": FAILURE_FIELDS,
}


def audit_rows(records: AuditRecords) -> dict[str, list[RowValues]]:
    """Return the rows by the name of their model, with values in the order of AUDIT_COLUMNS."""
    return {
        "Run": list(map(_run_row, records.runs)),
        "Edit": list(map(attrgetter(*EDIT_FIELDS), records.edits)),
        "Claim": [(reply.event_id, reply.time, *reply.claim) for reply in records.claims],
        "Finding": list(map(attrgetter(*FINDING_FIELDS), records.findings)),
        "Failure": list(map(attrgetter(*FAILURE_FIELDS), records.failures)),
    }


def _run_row(run: Run) -> RowValues:
    return tuple(dump(getattr(run, name)) if name in RUN_JSON_FIELDS else getattr(run, name) for name in RUN_FIELDS)
