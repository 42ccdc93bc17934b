"""What the names of a model and its provider say about who sets the price."""

import re
from collections.abc import Iterable
from itertools import pairwise

# A word in a provider's name, and the id of its list in genai-prices. Earlier words win: "azure-openai" is Azure.
# Anthropic and OpenAI are absent, because agents also give those names to any server that speaks their protocol.
PROVIDER_LISTS = {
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
# They run other makers' open models at prices of their own, which genai-prices lacks. "local" may also be a proxy.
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

_ADDRESS = r"^(?:arn:aws[^/]*/|(?:projects/[^/]+/locations/[^/]+/)?(?:publishers/[^/]+/)?models/)"
_CONTEXT_WINDOW = r"\[1m\]$"
_ROUTING = r":(?:nitro|floor|exacto|online)$"  # OpenRouter's options, which choose a server and not a model
WRAPPING = re.compile(f"{_ADDRESS}|{_CONTEXT_WINDOW}|{_ROUTING}")

_DATE = r"[-@](?:\d{4}-\d\d-\d\d|\d{8}|\d\d-\d{4}|\d\d-\d\d|\d{4}|00\d)(?![0-9a-z])"
_BEDROCK_VERSION = r"-v\d:\d$"
RELEASE = re.compile(f"{_DATE}|{_BEDROCK_VERSION}")
# Words that name a release or a setting of one model. Any other extra word may mean another model.
SAME_PRICE_WORDS = {"latest", "default", "preview", "beta", "exp", "v1", "vision", "customtools", "thinking"}


def plain_name(model: str) -> str:
    return WRAPPING.sub("", model.strip().lower())


def split_provider(name: str, provider: str) -> tuple[str, str]:
    """Gateways put the provider before the name, as in "openrouter/qwen/qwen3-coder" or "ollama/gemma3"."""
    prefix, slash, rest = name.partition("/")
    # At a listed provider the prefix is a maker, and so is a Hugging Face account such as "zai-org".
    if not slash or list_of_provider(provider) or prefix.endswith("-org"):
        return name, provider
    is_provider = list_of_provider(prefix) or provider_words(prefix) & (LOCAL_SERVERS | UNLISTED_HOSTS)
    return (rest, prefix) if is_provider else (name, provider)


def provider_words(provider: str) -> set[str]:
    """Neighbouring words are also joined, so that "LM Studio" and "llama.cpp" are found in any spelling."""
    words = _words(provider)
    return {*words, *(first + second for first, second in pairwise(words))}


def list_of_provider(provider: str) -> str | None:
    words = provider_words(provider)
    return next((list_id for word, list_id in PROVIDER_LISTS.items() if word in words), None)


def list_of_name(name: str) -> str | None:
    """The cloud platforms spell the names of models in ways of their own."""
    if BEDROCK_NAME.match(name):
        return "aws"
    return "google" if VERTEX_NAME.search(name) else None


def spelling_in(list_id: str, name: str) -> str:
    """OpenRouter and Copilot write "claude-opus-4.6" where Anthropic writes "claude-opus-4-6"."""
    if list_id not in ("openrouter", "github-copilot") or not name.startswith("claude-"):
        return name
    dotted = re.sub(r"(?<=\d)-(?=\d)", ".", RELEASE.sub("", name))
    return f"anthropic/{dotted}" if list_id == "openrouter" else dotted


def is_closed(name: str) -> bool:
    return bool(CLOSED_MODEL.match(name.rpartition("/")[2])) and not LOCAL_NAME.search(name)


def is_on_unlisted_host(name: str, provider: str) -> bool:
    if provider.lower() == "local" and LOCAL_NAME.search(name):
        return False
    hosted = provider_words(provider) & UNLISTED_HOSTS or OLLAMA_CLOUD_NAME.search(name)
    return bool(hosted) and not is_closed(name)


def is_local(name: str, provider: str) -> bool:
    local = provider_words(provider) & LOCAL_SERVERS or LOCAL_NAME.search(name)
    return bool(local) and not is_closed(name)


def is_same_model(name: str, known_names: Iterable[str]) -> bool:
    """False for "deepseek-r1-distill-qwen-7b" and "deepseek-r1", though one starts with the other."""
    known_words = {word for known in known_names for word in _words(known)}
    return set(_words(RELEASE.sub("", name))) <= known_words | SAME_PRICE_WORDS


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
