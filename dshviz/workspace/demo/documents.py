"""The demo's Markdown files."""

RFC_PATH = "rfcs/send-each-receipt-once.md"
NOTES_PATH = "notes/payment-provider.md"
RETENTION = "Event ids are kept for 24 hours, and a nightly job deletes older ones."
SENDING = "The receipt is sent after the transaction commits."
REDELIVERY = """\
## Redelivery

A webhook that gets no `200` within 10 seconds is sent again, with growing pauses, for up to 3 days.
Support staff can resend any event by hand for 15 days. A resent event keeps its id."""

RFC = f"""\
# Send each receipt once

Some customers get two receipts for one order. The payment provider sends a webhook again when we answer slowly, and \
we handle every delivery as if it were new.

## Design

We record the id of each event, and handle only its first delivery.

```mermaid
flowchart LR
  webhook[Webhook] --> seen{{Seen before?}}
  seen -- yes --> answer[Answer 200]
  seen -- no --> record[Record the id] --> paid[Mark as paid] --> receipt[Send the receipt]
```

- The id and the payment are written in one transaction.
- {RETENTION}
- {SENDING}

## Rollout

| Step | What changes | How we check it |
|---|---|---|
| 1 | Add the `SeenEvent` table | The migration runs on a copy of production |
| 2 | Skip events that were seen | `tests/test_webhooks.py` |
| 3 | Start the nightly job | The table stops growing |

## Not in scope

Refund emails have the same fault, and get their own RFC. See also the [notes on the provider](../{NOTES_PATH}).
"""

NOTES = f"""\
# The payment provider

We get about 4,000 events a day. Each has an id of up to 64 characters.

{REDELIVERY}

## Order

Events can arrive in any order, so a refund may come before its payment.
"""
