"""Record the tokens of a reply, and the facts that decide their price."""

from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig
from sessions_app.recorder import Billing, Recorder, Tokens
from sessions_app.recorder.messages import PRICED_TIERS
from sessions_app.transcript import Json, Purpose

# These services make message ids of their own.
PROVIDER_BY_ID = {"msg_bdrk_": "bedrock", "msg_vrtx_": "vertex", "gen-": "openrouter"}
# The entries of `usage.iterations` that the reply's own figures leave out.
SIDE_CALLS = {"advisor_message": Purpose.OTHER, "compaction": Purpose.COMPACTION}


def provider_of(record: Json) -> str:
    """Return the provider that a reply's ids show, or "" for a gateway that hides it."""
    message_id = as_text(dig(record, "message", "id"))
    if message_id.startswith("msg_01") and as_text(record.get("requestId")).startswith("req_"):
        return "anthropic"
    return next((name for prefix, name in PROVIDER_BY_ID.items() if message_id.startswith(prefix)), "")


def record_usage(out: Recorder, record: Json, key: str, purpose: Purpose = Purpose.REPLY) -> None:
    """Record the tokens in one line of a reply. Every line of a reply repeats them, so all use the same `key`."""
    message = as_object(record.get("message"))
    usage = as_object(message.get("usage"))
    model = message.get("model")
    provider = provider_of(record)
    iterations = as_objects(usage.get("iterations"))
    tokens = _parse_tokens(usage)
    if tokens.output == 1 and not message.get("stop_reason") and as_text(record.get("version")).startswith("2.0."):
        tokens = tokens._replace(output=None)  # the count at the start of the stream, which 2.0 never replaces
    # A reply of several iterations sums their cache writes, but gives the split of only the first.
    own_parts = [part for part in iterations if part.get("type") == "message"]
    one_hour = _one_hour_writes(own_parts if len(own_parts) > 1 else [usage])
    cost = record.get("costUSD", usage.get("cost"))
    out.usage(tokens, purpose, model, key, Billing(provider, _speed(usage), one_hour, cost))
    for number, part in enumerate(iterations):
        if side_purpose := SIDE_CALLS.get(as_text(part.get("type"))):
            billing = Billing(provider, _speed(part), _one_hour_writes([part]))
            out.usage(_parse_tokens(part), side_purpose, part.get("model") or model, f"{key}/{number}", billing)


def context_size(record: Json) -> int:
    """Return the number of tokens that the model was given, or 0 if the line does not tell."""
    tokens = _parse_tokens(as_object(dig(record, "message", "usage")))
    return sum(as_int(count) or 0 for count in (tokens.input, tokens.cache_read, tokens.cache_write))


def _parse_tokens(usage: Json) -> Tokens:
    return Tokens(
        usage.get("input_tokens"),
        usage.get("cache_read_input_tokens"),
        usage.get("cache_creation_input_tokens"),
        usage.get("output_tokens"),
        dig(usage, "output_tokens_details", "thinking_tokens"),
    )


def _speed(usage: Json) -> str:
    """Return the service tier if it has its own price, or else ""."""
    return next((tier for tier in (usage.get("speed"), usage.get("service_tier")) if tier in PRICED_TIERS), "")


def _one_hour_writes(parts: list[Json]) -> int | None:
    """Return the total tokens written to the one-hour cache, or None if no part gives them."""
    counts = [as_int(dig(part, "cache_creation", "ephemeral_1h_input_tokens")) for part in parts]
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
