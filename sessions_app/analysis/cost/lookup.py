"""Finding a model in the lists of genai-prices. Importing this module takes over half a second."""

from collections.abc import Iterator
from typing import NamedTuple

from genai_prices import types
from genai_prices.data_snapshot import get_snapshot

from sessions_app.analysis.cost import names

LISTS = {provider.id: provider for provider in get_snapshot().providers}
# Z.ai comes before Zhipu, the same maker's Chinese platform, because only its list covers long prompts.
MAKERS = (
    *("anthropic", "openai", "google", "deepseek", "moonshotai", "zai", "zhipuai", "minimax", "x-ai", "mistral"),
    *("cohere", "meta", "cursor", "perplexity"),
)
# The names of these hosts' models say whose they are, as "accounts/fireworks/models/..." does.
HOSTS_IN_NAMES = ("fireworks", "cloudflare", "databricks")


class Entry(NamedTuple):
    provider: types.Provider
    model: types.ModelInfo


def find_in(list_id: str, name: str) -> Entry | None:
    provider = LISTS[list_id]
    model = provider.find_model(name, all_providers=list(LISTS.values()))
    return Entry(provider, model) if model and _is_named(model, name) else None


def find_by_name(name: str) -> Entry | None:
    """For a provider that is not recorded or not known, which most often passes calls on to the model's maker."""
    return next(filter(None, (find_in(*place) for place in _places(name))), None)


def _places(name: str) -> Iterator[tuple[str, str]]:
    """The lists to try, each with the name to look for."""
    maker, slash, rest = name.partition("/")
    if platform := names.list_of_name(name):
        yield platform, name
        return
    for host in HOSTS_IN_NAMES:
        if (own_names := LISTS[host].model_match) and own_names.is_match(name):
            yield host, name
    if not slash:
        yield from ((list_id, name) for list_id in MAKERS)
        return
    yield "openrouter", name
    if maker in MAKERS:
        yield maker, rest


def _is_named(model: types.ModelInfo, name: str) -> bool:
    """The library also matches on a part of the name, which would give one model the price of another."""
    known_names = [model.id]
    for clause in _clauses(model.match):
        match clause:
            case types.ClauseStartsWith(text) | types.ClauseContains(text) | types.ClauseEndsWith(text):
                known_names.append(text)
            case types.ClauseEquals() if clause.is_match(name):
                return True
            case types.ClauseRegex(pattern) if pattern.endswith("$") and clause.is_match(name):
                return True
            case types.ClauseEquals(text):
                known_names.append(text)
    return names.is_same_model(name, known_names)


def _clauses(logic: types.MatchLogic) -> Iterator[types.MatchLogic]:
    match logic:
        case types.ClauseOr(parts) | types.ClauseAnd(parts):
            for part in parts:
                yield from _clauses(part)
        case _:
            yield logic
