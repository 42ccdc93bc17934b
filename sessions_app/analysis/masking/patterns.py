"""The patterns that find possible secrets in a text.

Every repeat in a part that can still fail has a limit, so the search time is linear for any text.
"""

import re
import string
from typing import NamedTuple

MAX_CHECKED_LENGTH = 100  # only this much of a value is read to decide whether it is a secret

# The prefix of each vendor's keys, and the pattern of the rest.
KEY_FORMATS = {
    "sk-": r"[\w-]{20,}",  # OpenAI, Anthropic, DeepSeek, OpenRouter, Moonshot and others
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w.-]{20,}",
    "dshviz_": r"[0-9a-f]{64}",  # a team hub's own token
    "GOCSPX-": r"[\w-]{20,}",
    **dict.fromkeys(("gsk_", "xai-", "pplx-", "hf_", "r8_", "npm_", "whsec_", "dop_v1_", "shpat_"), r"[^\W_]{30,}"),
    **dict.fromkeys(("nvapi-", "tvly-", "glpat-", "hvs.", "github_pat_"), r"[\w-]{20,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\w{20,}"),
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_"), r"\w{16,}"),
    **dict.fromkeys(("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"), r"[\w-]{16,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "LTAI": r"[^\W_]{12,20}\b",
    "AKID": r"[^\W_]{32}\b",
    "pypi-": r"AgE[\w-]{30,}",
    "SG.": r"[\w-]{22}\.[\w-]{30,}",
    "AGE-SECRET-KEY-": r"\w{30,}",
    "eyJ": r"[\w-]{8,200}+\.eyJ[\w.-]{16,}",  # a JSON Web Token
}


def _key_pattern(prefix: str, rest: str) -> re.Pattern[str]:
    """Return the pattern of a key that starts a word."""
    start = re.escape(prefix)
    after_non_letter = rf"(?<![^\W_]{start})"
    after_escape = rf"(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start})"  # such as \n or %20
    # The search is much faster when the prefix comes first, so the text before it is checked afterwards.
    return re.compile(rf"{start}(?:{after_non_letter}|{after_escape}){rest}", re.ASCII)


def _prefixes_ending_in(mark: str) -> re.Pattern[str]:
    """Return one pattern for all prefixes that end in the mark, which is quicker than a search for each."""
    any_prefix = "|".join(f"(?<={re.escape(prefix)})" for prefix in KEY_FORMATS if prefix.endswith(mark))
    return re.compile(rf"{mark}(?<=\w{mark})(?=[\w-]{{16}})(?:{any_prefix})", re.ASCII)


UNDERSCORE_PREFIX = _prefixes_ending_in("_")
HYPHEN_PREFIX = _prefixes_ending_in("-")
OTHER_PREFIXES = [prefix for prefix in KEY_FORMATS if not prefix.endswith(("_", "-"))]
KEYS_BY_PREFIX = {prefix: _key_pattern(prefix, rest) for prefix, rest in KEY_FORMATS.items()}
_ANY_PREFIX = "|".join(map(re.escape, KEY_FORMATS))
# The first part of a key, at the end of a text that was cut.
KEY_AT_END = re.compile(rf"\b(?:{_ANY_PREFIX})(?=[a-z-]*[A-Z0-9])[\w-]{{4,}}$", re.ASCII)

_KEY_HEADER = r"PRIVATE KEY(?: BLOCK)?-----(?>\s|\\[nr]){0,8}+"
# A line number, a diff's sign or an escape may come before each line.
_KEY_LINE = r"(?:(?!-----).){0,120}?[A-Za-z0-9+/]{40,}+=*+"
# The last line is short, and the END marker is missing if the text was cut.
_LAST_KEY_LINE = r"(?:(?!-----).){0,80}?(?=\s?-----END)|\s[\w+/=]+$"
PRIVATE_KEY = re.compile(f"{_KEY_HEADER}((?>{_KEY_LINE})++(?:{_LAST_KEY_LINE})?)", re.DOTALL)

# The last word of a secret's name, by its first letters.
_SECRET_WORDS = {
    "pass": "(?:word|wd|phrase)?",
    "key": "(?:_base|-data)?",
    "credential": "s?",
    "sig": "(?:nature|n)?",
    **dict.fromkeys(("pwd", "secret", "token", "auth", "psk", "授权码", "密码", "口令", "密钥", "秘钥", "令牌"), ""),
}
_QUOTE = r"""\\{0,3}["'`]"""
_BEFORE_QUOTE = f"(?={_QUOTE})"
_END_OF_NAME = rf"(?:_?\d)?(?:{_QUOTE}\]?|\*\*)?"  # a number, then a closing quote or the end of bold text
_NEXT_LINE = r"(?:\r?\n|\\n)[\s\d→|:+-]{0,40}+"  # with its line number or a diff's sign
# The value is in a field of its own, as in `name: DB_PASSWORD` followed by `value: ...`.
_VALUE_FIELD = rf"(?:,? {{0,20}}+|,?{_NEXT_LINE})(?:{_QUOTE})?value(?:{_QUOTE})? ?[:=] ?"
_OPERATOR = (
    r" {0,20}+(?:: ?&?str(?:ing)? ?=|:=|=>|=(?!=)|:(?![:-])|：|是|为)(?:\*\*)? {0,20}+"
    rf"(?:[|>]-?{_NEXT_LINE}|[「“]|n(?='))?"  # a YAML block, a Chinese quotation mark, or SQL's N'...'
    r"| is "
    r"|>(?:<!\[cdata\[)?"  # the end of an XML tag
    r"|</key>\s{0,40}<string>"
)
# These also stand between ordinary words, so the value must look like a secret too.
_SEPARATOR = (
    rf"(?:, ?(?:default ?= ?)?|\(|\)? (?:\|\||\?\?|or) ){_BEFORE_QUOTE}"  # an argument or a default
    r"|:-"  # a shell variable's default
    r"| {0,40}+\| {1,40}+"  # the next cell of a table
    r"| (?:--body|--value|-value|to) "
    r"|[\u4e00-\u9fff]{1,4}[：: ]{0,2}"  # a verb, such as 改成
    r"|[ \t]{1,20}+(?=[^\s-])"
)
_AFTER_NAME = f"{_END_OF_NAME}(?:(?P<field>{_VALUE_FIELD})|(?P<operator>{_OPERATOR})|{_SEPARATOR})"
# These match text in lower case, up to where the value starts. One pattern for each word is faster than one for all.
ASSIGNMENTS = {start: re.compile(f"(?P<word>{start}{rest}){_AFTER_NAME}") for start, rest in _SECRET_WORDS.items()}
NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"


# What ends a value that has no quotes, in each kind of text.
_END_IN_CODE = r"""["'`,;&<>\\]"""
_END_IN_SHELL = r"""["'`]|\\[nr"']|&&|</|[,;&\\](?:\s|$)|[,;&][A-Za-z_]{2,30}=\w"""
_END_IN_CONNECTION_STRING = r"""["'`;]|\\[nr"']"""


def _value_pattern(repeat: str, end: str) -> re.Pattern[str]:
    """Return the pattern of a value with or without quotes. In JSON text, the quotes may be escaped."""
    quoted_character = r"(?!\\{0,3}(?P=quote))(?:\\(?P=quote)|[^\r\n])"
    bare_character = f"(?!{end})[!-~]"
    opening_quote = r"""\\{0,3}(?P<quote>["'`])"""
    return re.compile(
        f"{opening_quote}(?P<quoted>(?:{quoted_character}){repeat})|(?P<bare>(?:{bare_character}){repeat})"
    )


class ValueSyntax(NamedTuple):
    """The patterns of a value's start, which is enough to judge it, and of the whole value."""

    start: re.Pattern[str]
    whole: re.Pattern[str]


IN_CODE, IN_SHELL, IN_CONNECTION_STRING = (
    ValueSyntax(_value_pattern(f"{{1,{MAX_CHECKED_LENGTH}}}", end), _value_pattern("+", end))
    for end in (_END_IN_CODE, _END_IN_SHELL, _END_IN_CONNECTION_STRING)
)
LINE_START = re.compile(r"[\s\d→|:+-]*")  # indentation, with a line number or a diff's sign
LINE_END = re.compile(r" {0,40}(?:# |\r?$)", re.MULTILINE)
# Small letters, or words that end in a digit. It is not a word that a variable or a type would have.
PLAIN_SETTING = re.compile(
    r"(?!.*(?:pass|pwd|value|string|bytes|boolean|number|unknown|hash))(?:[a-z]{6,}|[A-Za-z]+[.-][A-Za-z.-]+\d+)"
)
# A password with spaces or in braces: `password: a b c`, cmd's `set "PASSWORD=a b"` and ODBC's `Pwd={a;b}`.
SPACED_PASSWORD = re.compile(
    r"\{(?P<braced>[^{}\n]{4,100})\};"
    r"""|(?:[\w!@#%^*-]{1,40}+ ){1,4}[\w!@#%^*-]{8,60}+(?="|\r?$)""",
    re.MULTILINE,
)
