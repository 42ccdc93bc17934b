"""Keep the list prices of the models in use in a small file, because genai-prices is slow to load."""

from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import orjson

from sessions_app.analysis import cost
from sessions_app.analysis.cost.rates import PriceKey, PricePeriod
from sessions_app.analysis.cost.totals import MissingPriceReason


def load_listed_periods(key: PriceKey, cache_file: Path) -> tuple[list[PricePeriod], MissingPriceReason]:
    """Return a model's list prices, and the reason to show for a call that they do not cover."""
    version = _price_list_version()
    entry_name = orjson.dumps(list(key)).decode()
    entries = {}
    with suppress(OSError, ValueError, KeyError):  # a missing, damaged or outdated file is written again
        entries = orjson.loads(cache_file.read_bytes())[version]
    if entry_name not in entries:
        from sessions_app.analysis.cost.listed import listed_periods

        found, reason = listed_periods(key)
        entries[entry_name] = [asdict(period) for period in found], reason
        with suppress(OSError):  # the price can be shown even when the disk is full
            cache_file.write_bytes(orjson.dumps({version: entries}))
    periods, reason = entries[entry_name]
    return [PricePeriod(**period) for period in periods], MissingPriceReason(reason)


def _price_list_version() -> str:
    """Return a text that changes whenever genai-prices, or our code that reads it, is installed again."""
    spec = find_spec("genai_prices")
    assert spec and spec.origin
    files = [Path(spec.origin).with_name("data.py"), *sorted(Path(cost.__file__).parent.glob("*.py"))]
    return " ".join(f"{stat.st_mtime_ns}-{stat.st_size}" for stat in map(Path.stat, files))
