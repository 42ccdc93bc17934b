"""Work out who sets the price, from the names of a model and its provider."""

import re
from collections.abc import Iterable
from itertools import pairwise

# A word in a provider's name, and the id of its list in genai-prices. Earlier words win: "azure-openai" is Azure.
# Anthropic and OpenAI are absent, because agents also give those names to any server that speaks their protocol.
PRICE_LIST_BY_PROVIDER_WORD = {
    "openrouter": "openrouter",
    "bedrock": "aws",
    "aws": "aws",
    "azure": "azure",
    "copilot": "github-copilot",
    "vertex": "google",
    "vertexai": "google",
    "zai": "zai",
    "zhipu": "zhipuai",
    "zhipuai": "zhipuai",
    "bigmodel": "zhipuai",
    "togetherai": "together",
    **{name: name for name in ("baseten", "cerebras", "cloudflare", "databricks", "fireworks", "groq", "novita")},
    **{name: name for name in ("arcee", "avian", "doubleword", "modal", "ovhcloud", "quicksilverpro", "together")},
}
LOCAL_SERVERS = {"ollama", "lmstudio", "llamacpp", "llamafile", "localai", "koboldcpp", "mlx", "vllm", "sglang", "oss"}
# These hosts run open models at their own prices, which genai-prices lacks. "local" is here because it may be a proxy.
UNLISTED_HOSTS = {
    *("alibaba", "ark", "bailian", "chutes", "dashscope", "deepinfra", "huggingface", "hyperbolic", "local"),
    *("modelscope", "nebius", "nvidia", "ollamacloud", "qianfan", "sambanova", "siliconflow", "synthetic"),
    *("syntheticnew", "tencent", "venice", "volcengine"),
}

_SIZE_TAG = r":(?:latest$|e?\d+(?:[.x]\d+)?[bm]\b)"  # Ollama's, as in qwen3:8b
_QUANTIZED = r"[-_.:@/](?:gguf|mlx|awq|gptq|i?q\d_[0-9a-z]+|\dbit)(?![0-9a-z])"
LOCAL_NAME = re.compile(f"{_SIZE_TAG}|{_QUANTIZED}")
OLLAMA_CLOUD_NAME = re.compile(r"[:-]cloud$")
FREE_NAME = re.compile(r"[:/-]free$")
# Nobody can run these themselves, so any server that offers one passes the calls on to its maker.
CLOSED_MODEL = re.compile(r"claude-|gemini-|grok-|gpt-\d|o\d\b")

_REGION = r"(?:global|us|us-gov|eu|apac|au|ca|in|jp)\."
_BEDROCK_MAKER = r"(?:anthropic|amazon|deepseek|google|meta|minimax|mistral|moonshot|moonshotai|openai|qwen|zai)\."
BEDROCK_NAME = re.compile(f"(?:{_REGION})?{_BEDROCK_MAKER}")
VERTEX_NAME = re.compile(r"@(?:\d{8}|default)$")

_RESOURCE_PATH = r"^(?:arn:aws[^/]*/|(?:projects/[^/]+/locations/[^/]+/)?(?:publishers/[^/]+/)?models/)"
_CONTEXT_WINDOW = r"\[1m\]$"
_ROUTING = r":(?:nitro|floor|exacto|online)$"  # OpenRouter's options, which choose a server and not a model
NAME_EXTRAS = re.compile(f"{_RESOURCE_PATH}|{_CONTEXT_WINDOW}|{_ROUTING}")

_DATE = r"[-@](?:\d{4}-\d\d-\d\d|\d{8}|\d\d-\d{4}|\d\d-\d\d|\d{4}|00\d)(?![0-9a-z])"
_BEDROCK_VERSION = r"-v\d:\d$"
RELEASE_SUFFIX = re.compile(f"{_DATE}|{_BEDROCK_VERSION}")
# These words name a release or a setting of the same model. Any other extra word may mean another model.
SAME_PRICE_WORDS = {"latest", "default", "preview", "beta", "exp", "v1", "vision", "customtools", "thinking"}


def normalize_model_name(model: str) -> str:
    """Return the name in lower case, without the parts that do not say which model it is."""
    return NAME_EXTRAS.sub("", model.strip().lower())


def split_provider(name: str, provider: str) -> tuple[str, str]:
    """Return the model name and the provider. Gateways put the provider into the name, as in "ollama/gemma3"."""
    prefix, slash, rest = name.partition("/")
    # The prefix names the model's maker if the provider is listed, or if it is an account such as "zai-org".
    if not slash or price_list_for_provider(provider) or prefix.endswith("-org"):
        return name, provider
    is_provider = price_list_for_provider(prefix) or provider_words(prefix) & (LOCAL_SERVERS | UNLISTED_HOSTS)
    return (rest, prefix) if is_provider else (name, provider)


def provider_words(provider: str) -> set[str]:
    """Return the words in a provider's name. Each pair is also joined, so that "LM Studio" matches "lmstudio"."""
    words = _split_words(provider)
    return {*words, *(first + second for first, second in pairwise(words))}


def price_list_for_provider(provider: str) -> str | None:
    words = provider_words(provider)
    return next((list_id for word, list_id in PRICE_LIST_BY_PROVIDER_WORD.items() if word in words), None)


def price_list_for_cloud_name(name: str) -> str | None:
    """Return the id of Bedrock's or Vertex's price list if the model name has that platform's format."""
    if BEDROCK_NAME.match(name):
        return "aws"
    return "google" if VERTEX_NAME.search(name) else None


def name_in_price_list(list_id: str, name: str) -> str:
    """Return the name as a list spells it. OpenRouter and Copilot write "claude-opus-4.6" for "claude-opus-4-6"."""
    if list_id not in ("openrouter", "github-copilot") or not name.startswith("claude-"):
        return name
    dotted = re.sub(r"(?<=\d)-(?=\d)", ".", RELEASE_SUFFIX.sub("", name))
    return f"anthropic/{dotted}" if list_id == "openrouter" else dotted


def has_closed_weights(name: str) -> bool:
    return bool(CLOSED_MODEL.match(name.rpartition("/")[2])) and not LOCAL_NAME.search(name)


def is_on_unlisted_host(name: str, provider: str) -> bool:
    """Whether an open model runs on a host whose prices genai-prices does not have."""
    if provider.lower() == "local" and LOCAL_NAME.search(name):
        return False
    is_hosted = provider_words(provider) & UNLISTED_HOSTS or OLLAMA_CLOUD_NAME.search(name)
    return bool(is_hosted) and not has_closed_weights(name)


def is_local(name: str, provider: str) -> bool:
    """Whether the user runs the model on their own machine, so that it costs nothing."""
    looks_local = provider_words(provider) & LOCAL_SERVERS or LOCAL_NAME.search(name)
    return bool(looks_local) and not has_closed_weights(name)


def is_same_model(name: str, known_names: Iterable[str]) -> bool:
    """Whether the name adds no important word to the known names. "deepseek-r1-distill" is not "deepseek-r1"."""
    known_words = {word for known in known_names for word in _split_words(known)}
    return set(_split_words(RELEASE_SUFFIX.sub("", name))) <= known_words | SAME_PRICE_WORDS


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
