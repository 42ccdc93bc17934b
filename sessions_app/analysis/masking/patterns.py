"""Where the secrets in a text are, as far as shapes and names can tell.

A pattern that can still fail has bounded repeats, so the time taken is linear whatever the text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

Place = tuple[int, int]

# What an issuer's keys start with, and what follows.
ISSUED = {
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


def _at_word_start(prefix: str, rest: str) -> re.Pattern[str]:
    # With the prefix first, the search skips to it. In escaped text a word also starts after \n or %20.
    word = re.escape(prefix)
    return re.compile(rf"{word}(?:(?<![^\W_]{word})|(?<=\\[nrt]{word})|(?<=%[0-9A-F]{{2}}{word})){rest}", re.ASCII)


KEYS = {prefix: _at_word_start(prefix, rest) for prefix, rest in ISSUED.items()}
KEY_START = re.compile(rf"\b(?:{'|'.join(map(re.escape, ISSUED))})(?=[a-z-]*[A-Z0-9])[\w-]{{4,}}$", re.ASCII)

# Between a key's lines there may be line numbers, a diff's signs or escapes, and its end may be missing.
PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]){0,8}+"
    r"((?:(?:(?!-----).){0,120}?[A-Za-z0-9+/]{40,}+=*+)++(?:(?:(?!-----).){0,80}?(?=\s?-----END)|\s[\w+/=]+$)?)",
    re.DOTALL,
)
# These read the text in lower case. Each has a word without which it need not run, and the secret as its group.
PLACED = [
    (clue, re.compile(pattern, re.ASCII))
    for clue, pattern in (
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

ASSIGNMENT = re.compile(
    r"(pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth|sig(?:nature)?|密码|口令|密钥|令牌)"
    r"""(?:_?\d)?(?:\\{0,3}["'`]\]?|\*\*)?"""
    r"( {0,20}(?:: ?str(?:ing)? ?=|:=|=>|=(?!=)|:(?!:)|：|是|为) {0,20}| is |>| (?=[^\s-]))"
)
NAME = re.compile(r"[\w.-]*", re.ASCII)
PASSWORD_NAME = re.compile(
    r"(?i:password|passwd|passphrase|(?:db|sql|smtp|mail|user|admin|root|redis)_?(?:pass|pwd))$|\w_PASS$|^Pwd$|密码|口令"
)
TOKEN_NAME = re.compile(
    r"(?i:secret|(?:api|access|secret|private|auth|app|account|master|signing|encryption|license|subscription)[_.-]?key"
    r"(?:_base)?|token|credentials?|_auth|^auth|^sig|amz-signature)$|(?:^|_)KEY$|密钥|令牌"
)
NOT_SECRET_NAME = re.compile(r"(?i)(?:public|page|next|cache|primary|foreign|sort|idempotency)_?(?:key|token)$")
VALUE = r"""\\{0,3}(["'`])((?:(?!\\{0,3}\1)(?:\\\1|[^\r\n])){1,%s})|((?:(?![\s"'`,;&<>\\])[!-~]){1,%s})"""
VALUE_START, WHOLE_VALUE = re.compile(VALUE % (100, 100)), re.compile(VALUE % ("", ""))
STAND_IN = re.compile(
    r"\$[{(]|\$[A-Za-z_][A-Za-z_:]*\d?$|\$\d$|[{<\[(]|%[(s]|%\w+%$|(.)\1*$|.*(?:\.\.\.|…|\*\*\*|xxxx|XXXX)"
    r"|(?:~|\.{1,2}|/[a-z]+)/|https?://"
    r"|(?i:your[_ -]|(?:none|null|nil|true|false|undefined|"
    r"str|string|text|final|required|optional|redacted|masked)\??$)"
)
CODE = re.compile(r"[!*&@:-]?[A-Za-z_$][\w$]*(?:[(\[]|(?:\??\.|->|::)[A-Za-z_]\w*(?:[.(\[)}!|?]|$))")
WORDS = re.compile(
    r"[A-Za-z]+\d{0,3}(?:[_.:/-][A-Za-z]+\d{0,3})+|[A-Z]?[a-z]++\d{0,3}+(?:[A-Z][a-z]{2,}+\d{0,3}+)++|[A-Za-z][a-z]*\d?"
)


def find_secrets(text: str) -> Iterator[Place]:
    """In no order, and places may overlap."""
    for prefix, pattern in KEYS.items():
        if prefix in text:
            yield from (found.span() for found in pattern.finditer(text) if _is_key(prefix, found[0][len(prefix) :]))
    if "PRIVATE KEY" in text:
        for found in PRIVATE_KEY.finditer(text):
            if "-----END" not in text[max(found.start() - 20, 0) : found.start()]:
                yield found.span(1)
    lower = text.replace("İ", "i").lower()  # the one letter that would grow, and so shift the places
    for clue, pattern in PLACED:
        if clue in lower:
            yield from (found.span(1) for found in pattern.finditer(lower) if not _stands_in(text, *found.span(1)))
    yield from _assigned(text, lower)


def is_named_secret(name: str, value: str) -> bool:
    """For a field of structured data."""
    name = name[-60:].rstrip("0123456789")
    if name.lower() in ("authorization", "cookie"):
        return len(value) >= 8 and " " not in value and not STAND_IN.match(value[:100])
    return _is_secret(name, value[:100], literal=True)


def looks_random(value: str) -> bool:
    """Unlike a word, a name, a number or an expression with brackets."""
    if not re.fullmatch(r"[!#-'*-Z^-z|~]{8,}", value) or WORDS.fullmatch(value[:100]):
        return False
    letters = any(map(str.isalpha, value))
    return letters and (
        any(map(str.isdigit, value)) or (len(value) >= 20 and value not in (value.lower(), value.upper()))
    )


def _is_key(prefix: str, rest: str) -> bool:
    # Only names such as sk-loading-spinner-large and placeholders such as ghp_xxxx are let through.
    words = prefix == "sk-" and max(map(len, re.split("[_-]", rest))) < 16 and not looks_random(rest)
    return bool(rest[-16:].strip("xX")) and not words


def _stands_in(text: str, start: int, end: int) -> bool:
    value = text[start : min(end, start + 100)]
    return bool(STAND_IN.match(value)) or value.lower() in ("password", "pass", "your_token")


def _assigned(text: str, lower: str) -> Iterator[Place]:
    done = 0
    for found in ASSIGNMENT.finditer(lower):
        if found.start() < done:
            continue
        before = NAME.match(text[max(found.start() - 40, 0) : found.start()][::-1])
        name, sign = (before[0][::-1] if before else "") + text[found.start() : found.end(1)], found[2]
        option = name.startswith("--")
        if (sign == " " and not option) or not (value := VALUE_START.match(text, found.end())):
            continue
        # In a shell, an address or a connection string, a bare word is the value itself and not a variable.
        setting = name.isupper() or name.istitle() or option or text[found.end(1) - len(name) - 1] in "?&"
        literal = bool(value[1]) or (sign == "=" and setting) or (sign == ": " and name.isupper() and "_" in name)
        if value[3] and (CODE.match(value[3]) or (sign == ">" and not text.startswith("</", value.end()))):
            continue
        if _is_secret(name, value[2] or value[3], literal=literal) and (whole := WHOLE_VALUE.match(text, found.end())):
            start, done = whole.span(2 if whole[1] else 3)
            yield start, done if whole[1] else start + len(whole[3].rstrip(").}]"))


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> tuple[bool, bool]:
    return bool(PASSWORD_NAME.search(name)), bool(TOKEN_NAME.search(name) and not NOT_SECRET_NAME.search(name))


def _is_secret(name: str, value: str, *, literal: bool) -> bool:
    names_password, names_token = _kind_of_name(name)
    if names_password:
        if len(value) < 4 or STAND_IN.match(value):
            return False
        if not literal:
            return len(value) >= 6 and bool(re.search(r"\d|\w[!@#%^*]", value))
        # A label or a message, such as "Wrong password", or the rest of a line that the quote only ended.
        wording = re.search(r"(?i:pass(?:word|phrase)|密码)|^[A-Z][a-z]* \w+ |^[\s),;]", value)
        return not wording or (" " not in value and any(map(str.isdigit, value)))
    if not names_token or STAND_IN.match(value):
        return False
    plainly_named = re.search(r"(?i)secret|api.?key", name)
    chosen = literal and plainly_named and len(value) >= 8 and " " not in value and not re.fullmatch("[A-Z_]+", value)
    return bool(chosen) or looks_random(value)
