"""Find the secrets in a text, by their own shape or by the words before them."""

import re
from collections.abc import Iterator

from sessions_app.analysis.masking import patterns
from sessions_app.analysis.masking.contexts import CONTEXTS
from sessions_app.analysis.masking.inserts import find_in_inserts
from sessions_app.analysis.masking.substrings import Substrings
from sessions_app.analysis.masking.tables import find_in_tables
from sessions_app.analysis.masking.values import (
    is_password_name,
    is_placeholder,
    is_secret,
    is_secret_beside_name,
    is_secret_name,
    looks_like_code,
    looks_random,
)

TextRange = tuple[int, int]  # the start and the end, as in a slice
MAX_NAME_LENGTH = 40
EXAMPLE_VALUES = ("password", "pass", "your_token")
# A pattern is tried only on a text that has its word.
KEY_PREFIXES = Substrings(patterns.KEYS_BY_PREFIX)
UNMARKED_KEY_PREFIXES = Substrings(patterns.OTHER_PREFIXES)
CONTEXT_WORDS = Substrings(CONTEXTS)
ASSIGNMENT_WORDS = Substrings(patterns.ASSIGNMENTS)


def find_secrets(text: str) -> Iterator[TextRange]:
    """Yield the range of each secret. The ranges come in no order and may overlap."""
    # "İ" is the only letter that gets longer in lower case, which would shift every later index.
    lower = text.replace("İ", "i").lower()
    yield from _find_api_keys(text)
    yield from _find_private_keys(text)
    yield from _find_by_context(text, lower)
    yield from _find_in_assignments(text, lower)
    if "---" in text:
        yield from find_in_tables(text)
    if "insert " in lower:
        yield from find_in_inserts(text, lower)


def _find_api_keys(text: str) -> Iterator[TextRange]:
    has_marked_prefix = patterns.UNDERSCORE_PREFIX.search(text) or patterns.HYPHEN_PREFIX.search(text)
    prefixes = KEY_PREFIXES if has_marked_prefix else UNMARKED_KEY_PREFIXES
    for prefix in prefixes.found_in(text):
        for found in patterns.KEYS_BY_PREFIX[prefix].finditer(text):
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
    """Yield the secrets in URLs, HTTP headers, credential files and the options of well-known commands."""
    for required_text in CONTEXT_WORDS.found_in(lower):
        for pattern in CONTEXTS[required_text]:
            for found in pattern.finditer(lower):
                start, end = found.span(1)
                value = text[start : min(end, start + patterns.MAX_CHECKED_LENGTH)]
                if not is_placeholder(value) and value.lower() not in EXAMPLE_VALUES:
                    yield start, end


def _find_in_assignments(text: str, lower: str) -> Iterator[TextRange]:
    """Yield the values that stand beside a name such as `password` or `API_KEY`."""
    for word in ASSIGNMENT_WORDS.found_in(lower):
        previous_end = 0
        for assignment in patterns.ASSIGNMENTS[word].finditer(lower):
            secret = _assigned_secret(text, assignment) if assignment.start() >= previous_end else None
            if secret:
                previous_end = secret[1]
                yield secret


def _assigned_secret(text: str, assignment: re.Match[str]) -> TextRange | None:
    """Return the range of the value after a name, if it is a secret."""
    name = _full_name(text, assignment)
    if not is_secret_name(name):
        return None
    operator = assignment["operator"]
    before_name = text[max(assignment.end("word") - len(name) - 1, 0)]
    is_url_parameter = operator == "=" and before_name in "?&"
    spaced = patterns.SPACED_PASSWORD.match(text, assignment.end()) if operator in ("=", ": ") else None
    if spaced and is_password_name(name) and _is_spaced_password(spaced):
        return spaced.span()

    syntax = _value_syntax(name, operator, is_url_parameter)
    value = syntax.start.match(text, assignment.end())
    if not value or not _is_secret_value(name, assignment, value, is_url_parameter):
        return None
    whole = syntax.whole.match(text, assignment.end()) or value
    if whole["quote"]:
        return whole.span("quoted")
    return whole.start(), whole.start() + len(whole["bare"].rstrip(").}]"))


def _is_spaced_password(spaced: re.Match[str]) -> bool:
    return looks_random(spaced["braced"] or spaced[0].rpartition(" ")[2])


def _value_syntax(name: str, operator: str | None, is_url_parameter: bool) -> patterns.ValueSyntax:
    if is_url_parameter or (operator and ">" in operator):
        return patterns.IN_CODE
    if operator == "=" and name.istitle():
        return patterns.IN_CONNECTION_STRING
    return patterns.IN_SHELL


def _is_secret_value(name: str, assignment: re.Match[str], value: re.Match[str], is_url_parameter: bool) -> bool:
    operator = assignment["operator"]
    is_option = name.startswith("--") and assignment[0].endswith(" ")
    is_only_beside = not (operator or assignment["field"] or is_option)
    if value["quote"]:
        if is_only_beside:
            return is_secret_beside_name(name, value["quoted"])
        return is_secret(name, value["quoted"], is_literal=True)
    bare = value["bare"]
    is_unclosed_xml_element = operator == ">" and not value.string.startswith("</", value.end())
    if operator in ("=", ": ") and is_password_name(name) and _is_line_of_settings(name, assignment, value):
        return is_secret(name, bare, is_literal=True)
    if is_unclosed_xml_element or looks_like_code(bare):
        return False
    if is_only_beside:
        return is_secret_beside_name(name, bare.rstrip(").}]"))
    # In a shell, a URL or a connection string, a word without quotes is the value itself and not a variable.
    is_setting = operator == "=" and (name.isupper() or name.istitle() or name.startswith("--") or is_url_parameter)
    is_yaml_setting = operator == ": " and name.isupper() and "_" in name
    is_literal = is_setting or is_yaml_setting or is_option or bool(assignment["field"])
    return is_secret(name, bare, is_literal=is_literal)


def _is_line_of_settings(name: str, assignment: re.Match[str], value: re.Match[str]) -> bool:
    """Whether the line is only a name and a plain value, as in YAML or a properties file.

    In code, such a line nearly always ends in a comma, or names a type or a variable that is called a password.
    """
    text, name_start = value.string, assignment.end("word") - len(name)
    line_before = text[max(name_start - MAX_NAME_LENGTH, 0) : name_start].rpartition("\n")[2]
    is_whole_line = patterns.LINE_START.fullmatch(line_before) and patterns.LINE_END.match(text, value.end())
    return bool(is_whole_line and patterns.PLAIN_SETTING.fullmatch(value["bare"]))


def _full_name(text: str, assignment: re.Match[str]) -> str:
    """Return the whole name, such as DB_PASSWORD, of which the pattern matched only the last word."""
    text_before = text[max(assignment.start() - MAX_NAME_LENGTH, 0) : assignment.start()]
    if text_before.lower().endswith(("api ", "access ", "secret ")):
        return text_before.split()[-1] + "_" + text[assignment.start() : assignment.end("word")]
    prefix_length = len(text_before) - len(text_before.rstrip(patterns.NAME_CHARACTERS))
    return text[assignment.start() - prefix_length : assignment.end("word")]
