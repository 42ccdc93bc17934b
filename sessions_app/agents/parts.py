"""Read messages in the form of Google's GenAI SDK, a list of parts, which several agents log."""

from typing import Any

from sessions_app.lib.json_values import as_list, as_text, dig, dump
from sessions_app.transcript import Json


def parts_of(content: Any) -> list[Json]:
    """Return content as a list of parts. In the log it is a string, a part, or a list of either."""
    parts = as_list(content) or [content]
    return [part if isinstance(part, dict) else {"text": part} for part in parts]


def texts_of(parts: list[Json]) -> list[str]:
    """Return the texts of the parts, without the model's thoughts."""
    texts = (as_text(part.get("text")) for part in parts if not part.get("thought"))
    return [text for text in texts if text]


def images_in(parts: list[Json]) -> list[Any]:
    """Return the base64 data of each image, also of those inside a tool's response."""
    nested = [inner for part in parts for inner in parts_of(dig(part, "functionResponse", "parts"))]
    inline = (part["inlineData"] for part in parts + nested if "inlineData" in part)
    return [data.get("data") for data in inline if as_text(dig(data, "mimeType")).startswith("image/")]


def response_texts(parts: list[Json]) -> list[str]:
    """Return what the model is told in the parts that answer a tool call."""
    responses = (dig(part, "functionResponse", "response") for part in parts)
    return [*map(_response_text, filter(None, responses)), *texts_of(parts)]


def _response_text(response: Any) -> str:
    """Return a tool's error or output, or the whole response as JSON if it has neither."""
    value = dig(response, "error") or dig(response, "output")
    return as_text(value) if isinstance(value, str) else dump(response if value is None else value)
