"""Find a model in the price lists of genai-prices. Importing this module takes over half a second."""

from collections.abc import Iterator
from typing import NamedTuple

from genai_prices import types
from genai_prices.data_snapshot import get_snapshot

from sessions_app.analysis.cost import names

PRICE_LISTS = {provider.id: provider for provider in get_snapshot().providers}
# Z.ai comes before Zhipu, the same maker's Chinese platform, because only its list covers long prompts.
MAKERS = (
    *("anthropic", "openai", "google", "deepseek", "moonshotai", "zai", "zhipuai", "minimax", "x-ai", "mistral"),
    *("cohere", "meta", "cursor", "perplexity"),
)
# These hosts put their own name into model names, as in "accounts/fireworks/models/...".
HOSTS_IN_NAMES = ("fireworks", "cloudflare", "databricks")


class ListedModel(NamedTuple):
    provider: types.Provider
    model: types.ModelInfo


def find_in_list(list_id: str, name: str) -> ListedModel | None:
    provider = PRICE_LISTS[list_id]
    model = provider.find_model(name, all_providers=list(PRICE_LISTS.values()))
    return ListedModel(provider, model) if model and _is_same_model(model, name) else None


def find_by_name(name: str) -> ListedModel | None:
    """Find a model whose provider is not known. Such a provider most often passes calls on to the model's maker."""
    for list_id, name_in_list in _lists_to_try(name):
        if listed := find_in_list(list_id, name_in_list):
            return listed
    return None


def _lists_to_try(name: str) -> Iterator[tuple[str, str]]:
    """Yield the id of each price list that may have the model, with the name to look for in it."""
    maker, slash, rest = name.partition("/")
    if platform := names.price_list_for_cloud_name(name):
        yield platform, name
        return
    for host in HOSTS_IN_NAMES:
        name_rule = PRICE_LISTS[host].model_match
        if name_rule and name_rule.is_match(name):
            yield host, name
    if not slash:
        yield from ((list_id, name) for list_id in MAKERS)
        return
    yield "openrouter", name
    if maker in MAKERS:
        yield maker, rest


def _is_same_model(model: types.ModelInfo, name: str) -> bool:
    """Check a match by genai-prices, which accepts a part of a name and so can return another model."""
    known_names = [model.id]
    for clause in _simple_clauses(model.match):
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


def _simple_clauses(logic: types.MatchLogic) -> Iterator[types.MatchLogic]:
    """Yield the clauses inside a tree of "and" and "or" clauses."""
    match logic:
        case types.ClauseOr(parts) | types.ClauseAnd(parts):
            for part in parts:
                yield from _simple_clauses(part)
        case _:
            yield logic
