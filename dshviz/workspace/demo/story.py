"""An RFC is discussed in two branches, and the decision is applied to it."""

from pathlib import Path

from dshviz.workspace.demo import documents
from dshviz.workspace.demo.builder import DiscussionBuilder, range_of
from dshviz.workspace.demo.codex_log import ShellCommand
from dshviz.workspace.documents import store
from dshviz.workspace.models import Folder, Label
from dshviz.workspace.outcomes.changes import apply_proposal
from dshviz.workspace.references import sources
from sessions_app.lib.durations import DAY

TOO_SHORT = """\
No. The provider redelivers for **up to 3 days**, and support staff can resend an event for **15 days**. \
A delivery on the second day would find no id, and the customer would get a second receipt.

There are two ways out:

1. Keep the ids for longer than any redelivery.
2. Keep no ids, and look at the order's state instead."""
COST = """\
Very little. At 4,000 events a day, 30 days are about 120,000 rows.

| Kept for | Rows | Covers redelivery | Covers a manual resend |
|---|---|---|---|
| 24 hours | 4,000 | no | no |
| 3 days | 12,000 | barely | no |
| 30 days | 120,000 | yes | yes |

The id is the primary key, so the lookup stays quick."""
WITHOUT_TABLE = """\
Only for orders that are paid at once. An order that is paid in two parts has two real events, and `order.is_paid` \
cannot tell the second part from a repeat of the first. The event's id can."""
TESTED = """\
Yes. `test_late_redelivery_sends_one_receipt` delivers an event again after 16 days, and expects one receipt. \
I ran the webhook tests, and all 9 pass.

The RFC should say 30 days, and why."""
CRASH = """\
The order is paid and the id is recorded, so a redelivery is skipped and **no receipt is ever sent**. \
Writing the receipt to an outbox table in the same transaction would close that gap."""
NEW_RETENTION = (
    "Event ids are kept for 30 days, because the provider can resend an event for 15. A nightly job deletes older ones."
)
TESTS = ShellCommand("pytest -q tests/test_webhooks.py", ".........  [100%]\n9 passed in 5.62s\n")


def create_demo_workspace(path: Path, home: Path, now: int) -> None:
    """Write the documents to a new folder at `path`, store their discussions, and write Codex's logs to `home`."""
    folder = Folder.objects.create(path=str(path.resolve()))
    notes = store.create(folder, documents.NOTES_PATH, documents.NOTES)
    rfc = store.create(folder, documents.RFC_PATH, documents.RFC)
    builder = DiscussionBuilder(rfc, "/home/dev/storefront", now - 2 * DAY)

    first = builder.ask(builder.discussion(documents.RETENTION), "Are 24 hours long enough?", TOO_SHORT, Label.QUESTION)
    reference = sources.from_document(notes, notes.hash, *range_of(notes, documents.REDELIVERY))
    reference.save()
    first.references.add(reference)
    cost = builder.ask(first, "What would it cost to keep them for 30 days?", COST, Label.EVIDENCE)
    builder.ask(first, "Could we drop the table, and check whether the order is paid?", WITHOUT_TABLE, Label.IDEA)
    decision = builder.ask(cost, "Let's keep 30 days. Is a late redelivery tested?", TESTED, Label.DECISION, TESTS)
    builder.ask(builder.discussion(documents.SENDING), "What if we crash just after the commit?", CRASH, Label.RISK)

    proposal = builder.propose(
        decision, "Put the decision in the RFC.", "Keep event ids for 30 days", documents.RETENTION, NEW_RETENTION
    )
    apply_proposal(proposal, store.text_hash(proposal.new_text))
    builder.save_logs(home)
