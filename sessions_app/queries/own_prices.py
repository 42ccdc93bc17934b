"""Look-ups among the prices that the user has entered."""

from datetime import date

from sessions_app.models import Price


def find_price(price_id: int) -> Price | None:
    return Price.objects.filter(pk=price_id).first()


def has_same_price(model: str, provider: str, speed: str, since: date | None, except_id: int | None) -> bool:
    """Return whether another price has the same start date and, ignoring case, the same model, provider and speed."""
    same = Price.objects.filter(model__iexact=model, provider__iexact=provider, speed__iexact=speed, since=since)
    return any(price_id != except_id for price_id in same.values_list("pk", flat=True))
