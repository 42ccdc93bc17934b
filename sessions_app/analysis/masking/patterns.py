"""The patterns that find possible secrets in a text.

Every repeat in a part that can still fail has a limit, so the search time is linear for any text.
"""

import re
import string

MAX_CHECKED_LENGTH = 100  # only this much of a value is read to decide whether it is a secret

# The prefix of each vendor's keys, and the pattern of the rest.
KEY_FORMATS = {
    "sk-": r"[\w-]{20,}",  # OpenAI, Anthropic, DeepSeek, OpenRouter, Moonshot and others
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w.-]{20,}",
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


KEYS_BY_PREFIX = {prefix: _key_pattern(prefix, rest) for prefix, rest in KEY_FORMATS.items()}
_ANY_PREFIX = "|".join(map(re.escape, KEY_FORMATS))
# The first part of a key, at the end of a text that was cut.
KEY_AT_END = re.compile(rf"\b(?:{_ANY_PREFIX})(?=[a-z-]*[A-Z0-9])[\w-]{{4,}}$", re.ASCII)

_KEY_HEADER = r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]){0,8}+"
# A line number, a diff's sign or an escape may come before each line.
_KEY_LINE = r"(?:(?!-----).){0,120}?[A-Za-z0-9+/]{40,}+=*+"
# The last line is short, and the END marker is missing if the text was cut.
_LAST_KEY_LINE = r"(?:(?!-----).){0,80}?(?=\s?-----END)|\s[\w+/=]+$"
PRIVATE_KEY = re.compile(f"{_KEY_HEADER}((?:{_KEY_LINE})++(?:{_LAST_KEY_LINE})?)", re.DOTALL)

# These match text in lower case, and group 1 is the secret. A pattern runs only if the text beside it is present.
CONTEXTS = [
    (required_text, re.compile(pattern, re.ASCII))
    for required_text, pattern in (
        ("://", r"""://[^\s:/@"'<>\[]{0,100}+:(?!\d{1,5}[?#,])([^\s/"'<>]{1,200})@[\w\[]"""),
        ("authorization", r"""authorization[\\"'\]]{0,4} ?[:=] ?[\\"']{0,4}(?:bearer|basic|token) ([\w.~+/=-]{8,})"""),
        ("bearer ", r"bearer (?=[a-z._-]{0,60}\d)([\w.~+/=-]{16,})"),
        ("cookie", r"""cookie[\\"']{0,4}: [\\"']{0,4}([\w.-]{1,60}=[\w%+/.:-]{12}[^\r\n"'\\]*)"""),
        ("curl ", r"""curl [^\n]{0,200}?(?<= )(?:-u ?|--user[ =])["']?[^\s:"']{1,80}+:([^\s"']{3,})"""),
        ("mysql", r"""mysql\w{0,5} [^\n|;&]{0,120}?(?<= )-p["']?([^\s"']{3,})"""),
        ("sshpass", r"""sshpass -p ?["']?([^\s"']{3,})"""),
        ("hooks.slack.com", r"hooks\.slack\.com/services/([\w/]{20,})"),
        ("/api/webhooks/", r"/api/webhooks/\d{10,24}/([\w-]{30,})"),
    )
]

_SECRET_WORD = (
    r"pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth|sig(?:nature)?|密码|口令|密钥|令牌"
)
_END_OF_NAME = r"""(?:_?\d)?(?:\\{0,3}["'`]\]?|\*\*)?"""  # a number, then a closing quote or the end of bold text
_OPERATOR = (
    r" {0,20}(?:: ?str(?:ing)? ?=|:=|=>|=(?!=)|:(?!:)|：|是|为) {0,20}"
    r"| is "
    r"|>"  # the end of an XML tag
    r"| (?=[^\s-])"  # the space after a command-line option
)
# This matches text in lower case, up to where the value starts.
ASSIGNMENT = re.compile(f"(?P<word>{_SECRET_WORD}){_END_OF_NAME}(?P<operator>{_OPERATOR})")
NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"


def _value_pattern(repeat: str) -> re.Pattern[str]:
    """Return the pattern of a value with or without quotes. In JSON text, the quotes may be escaped."""
    quoted_character = r"(?!\\{0,3}(?P=quote))(?:\\(?P=quote)|[^\r\n])"
    bare_character = r"""(?![\s"'`,;&<>\\])[!-~]"""
    opening_quote = r"""\\{0,3}(?P<quote>["'`])"""
    return re.compile(
        f"{opening_quote}(?P<quoted>(?:{quoted_character}){repeat})|(?P<bare>(?:{bare_character}){repeat})"
    )


VALUE_START = _value_pattern(f"{{1,{MAX_CHECKED_LENGTH}}}")
WHOLE_VALUE = _value_pattern("+")
