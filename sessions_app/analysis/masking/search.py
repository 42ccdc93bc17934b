"""Find the secrets in a text, by their own shape or by the words before them."""

import re
from collections.abc import Iterator

from sessions_app.analysis.masking import patterns
from sessions_app.analysis.masking.values import is_placeholder, is_secret, looks_like_code, looks_random

TextRange = tuple[int, int]  # the start and the end, as in a slice
MAX_NAME_LENGTH = 40
EXAMPLE_VALUES = ("password", "pass", "your_token")


def find_secrets(text: str) -> Iterator[TextRange]:
    """Yield the range of each secret. The ranges come in no order and may overlap."""
    # "İ" is the only letter that gets longer in lower case, which would shift every later index.
    lower = text.replace("İ", "i").lower()
    yield from _find_api_keys(text)
    yield from _find_private_keys(text)
    yield from _find_by_context(text, lower)
    yield from _find_in_assignments(text, lower)


def _find_api_keys(text: str) -> Iterator[TextRange]:
    for prefix, pattern in patterns.KEYS_BY_PREFIX.items():
        if prefix in text:
            for found in pattern.finditer(text):
                if _is_real_key(prefix, found[0].removeprefix(prefix)):
                    yield found.span()


def _is_real_key(prefix: str, rest: str) -> bool:
    """False for a name such as sk-loading-spinner-large, and for a placeholder such as ghp_xxxx."""
    is_name = prefix == "sk-" and max(map(len, re.split("[_-]", rest))) < 16 and not looks_random(rest)
    ends_in_placeholder = not rest[-16:].strip("xX")
    return not (is_name or ends_in_placeholder)


def _find_private_keys(text: str) -> Iterator[TextRange]:
    if "PRIVATE KEY" not in text:
        return
    for found in patterns.PRIVATE_KEY.finditer(text):
        text_before = text[max(found.start() - 20, 0) : found.start()]
        if "-----END" not in text_before:
            yield found.span(1)


def _find_by_context(text: str, lower: str) -> Iterator[TextRange]:
    """Yield the secrets in URLs, HTTP headers and the options of well-known commands."""
    for required_text, pattern in patterns.CONTEXTS:
        if required_text not in lower:
            continue
        for found in pattern.finditer(lower):
            start, end = found.span(1)
            value = text[start : min(end, start + patterns.MAX_CHECKED_LENGTH)]
            if not is_placeholder(value) and value.lower() not in EXAMPLE_VALUES:
                yield start, end


def _find_in_assignments(text: str, lower: str) -> Iterator[TextRange]:
    """Yield the values that are given to a name such as `password` or `API_KEY`."""
    previous_end = 0
    for assignment in patterns.ASSIGNMENT.finditer(lower):
        if assignment.start() < previous_end or not _assigns_secret(text, assignment):
            continue
        value = patterns.WHOLE_VALUE.match(text, assignment.end())
        if not value:
            continue
        if value["quote"]:
            start, previous_end = value.span("quoted")
            yield start, previous_end
        else:
            start, previous_end = value.span("bare")
            yield start, start + len(value["bare"].rstrip(").}]"))


def _assigns_secret(text: str, assignment: re.Match[str]) -> bool:
    """Whether the value after a match of ASSIGNMENT is a secret. Only the start of the value is read."""
    name = _full_name(text, assignment)
    operator = assignment["operator"]
    is_option = name.startswith("--")
    if operator == " " and not is_option:
        return False
    value = patterns.VALUE_START.match(text, assignment.end())
    if not value:
        return False
    if value["quote"]:
        return is_secret(name, value["quoted"], is_literal=True)
    is_unclosed_xml_element = operator == ">" and not text.startswith("</", value.end())
    if is_unclosed_xml_element or looks_like_code(value["bare"]):
        return False
    # In a shell, a URL or a connection string, a word without quotes is the value itself and not a variable.
    is_url_parameter = text[assignment.end("word") - len(name) - 1] in "?&"
    is_setting = operator == "=" and (name.isupper() or name.istitle() or is_option or is_url_parameter)
    is_yaml_setting = operator == ": " and name.isupper() and "_" in name
    return is_secret(name, value["bare"], is_literal=is_setting or is_yaml_setting)


def _full_name(text: str, assignment: re.Match[str]) -> str:
    """Return the whole name, such as DB_PASSWORD, of which ASSIGNMENT matched only the last word."""
    text_before = text[max(assignment.start() - MAX_NAME_LENGTH, 0) : assignment.start()]
    prefix_length = len(text_before) - len(text_before.rstrip(patterns.NAME_CHARACTERS))
    return text[assignment.start() - prefix_length : assignment.end("word")]
