"""Decide whether a value is a secret, from its name and from how it looks."""

import re
from functools import lru_cache

from sessions_app.analysis.masking.patterns import MAX_CHECKED_LENGTH

PASSWORD_NAME = re.compile(
    r"(?i:password|passwd|passphrase|(?:db|sql|smtp|mail|user|admin|root|redis|require|store|key)[_.-]?(?:pass|pwd))$"
    r"|\w(?<!MUST)(?<!RUN)(?<!ALL)_PASS$|^Pwd$|密码|口令|授权码|^psk$"
)
_KEY_PURPOSE = "api|access|secret|private|auth|app|account|master|signing|encryption|license|subscription"
TOKEN_NAME = re.compile(
    rf"(?i:secret|(?:{_KEY_PURPOSE})[_.-]?key(?:_base)?|key-data|token|credentials?|_auth|^auth|^sign?|amz-signature)$"
    r"|(?:^|_)KEY$|密钥|秘钥|令牌"
)
NOT_SECRET_NAME = re.compile(r"(?i)(?:public|page|next|cache|primary|foreign|sort|type|idempotency)_?(?:key|token)$")
PLACEHOLDER = re.compile(
    r"\$[{(]|\$[A-Za-z_][A-Za-z_:]*\d?$|\$\d$"  # a shell variable
    r"|[{<\[]|\((?![^\s()]{8,}$)|%[(s]|%\w+%$"  # a template field, or a Windows variable
    r"|(.)\1*$"  # one character, repeated
    r"|.*(?:\.\.\.|…|\*\*\*|xxxx|XXXX)"  # a value that someone has already hidden
    r"|(?:~|\.{1,2}|/[a-z]+)/|https?://"  # a path or a URL
    r"|(?i:your[_ -]|(?:none|null|nil|true|false|undefined|"  # an example, a keyword or a type
    r"str|string|text|final|required|optional|redacted|masked)\??$)"
)
CODE = re.compile(
    r"[!*&@:-]?[A-Za-z_$][\w$]*"  # an identifier
    r"(?:[(\[]"  # that is called or indexed
    r"|<[A-Z&][A-Za-z]*[<>,]"  # or has type arguments
    r"|(?:\??\.|->|::)[A-Za-z_]\w*(?:[.(\[)}!|?]|$))"  # or whose member is read
)
WORDS = re.compile(
    r"[A-Za-z]+\d{0,3}(?:[_.:/-][A-Za-z]+\d{0,3})+"  # words with separators
    r"|[A-Z]?[a-z]++\d{0,3}+(?>[A-Z][a-z]{2,}+\d{0,3}+)++"  # camelCase
    r"|[A-Za-z][a-z]*\d?"  # one word
)
TOKEN_CHARACTERS = re.compile(r"[!#-'*-Z^-z|~]{8,}")  # ASCII without spaces, brackets, backslashes or double quotes
WORD_WITH_DIGITS = re.compile(r"[A-Za-z]{3,}[@#!_]?\d{2,}[@#!]?|\d{6,}")
NOT_A_SECRET = re.compile(r"^[#/]|\.[a-z]{1,4}(?::[\d-]+)?$|^\d{4}-\d\d-|^\w+=\w")  # a file, a date or another setting
NOT_A_PASSWORD = re.compile(
    r"(?i:pass(?:word|phrase)|密码)"  # a label, such as "Wrong password"
    r"|^[A-Z][a-z]* \w+ "  # a sentence
    r"|^[\s),;]"  # the code after a closing quote that was taken for an opening one
)


def is_secret_field(name: str, value: str) -> bool:
    """Whether a field of structured data holds a secret."""
    name = name[-60:].rstrip("0123456789")
    if name.lower() in ("authorization", "cookie"):
        return len(value) >= 8 and " " not in value and not is_placeholder(value[:MAX_CHECKED_LENGTH])
    return is_secret(name, value[:MAX_CHECKED_LENGTH], is_literal=True)


def is_secret(name: str, value: str, *, is_literal: bool) -> bool:
    """Whether the value given to a name is a secret. `is_literal` means that the value cannot be a variable."""
    if is_password_name(name):
        return _is_password(value, is_literal)
    return _is_token_name(name) and _is_token(name, value, is_literal)


def is_secret_name(name: str) -> bool:
    return is_password_name(name) or _is_token_name(name)


def is_secret_beside_name(name: str, value: str) -> bool:
    """Whether a value is a secret when only a space, a comma or the like ties it to the name."""
    value = value[:MAX_CHECKED_LENGTH]
    if not is_secret_name(name) or is_placeholder(value) or looks_like_code(value) or NOT_A_SECRET.search(value):
        return False
    if is_password_name(name) and WORD_WITH_DIGITS.fullmatch(value):
        return True
    return looks_random(value) and any(map(str.isdigit, value))


def is_placeholder(value: str) -> bool:
    return bool(PLACEHOLDER.match(value))


def looks_like_code(value: str) -> bool:
    return bool(CODE.match(value))


def looks_random(value: str) -> bool:
    """False for a word, a name, a number or an expression with brackets."""
    if not TOKEN_CHARACTERS.fullmatch(value) or WORDS.fullmatch(value[:MAX_CHECKED_LENGTH]):
        return False
    if not any(map(str.isalpha, value)):
        return False
    has_mixed_case = value not in (value.lower(), value.upper())
    return any(map(str.isdigit, value)) or (len(value) >= 20 and has_mixed_case)


# Logs repeat the same field names all the time, so these two caches save a third of the time that masking takes.
@lru_cache(maxsize=4096)
def is_password_name(name: str) -> bool:
    return bool(PASSWORD_NAME.search(name))


@lru_cache(maxsize=4096)
def _is_token_name(name: str) -> bool:
    return bool(TOKEN_NAME.search(name)) and not NOT_SECRET_NAME.search(name)


def _is_password(value: str, is_literal: bool) -> bool:
    if len(value) < 4 or is_placeholder(value):
        return False
    if not is_literal:
        # A digit or a symbol shows that the value is not the name of a variable.
        return len(value) >= 6 and bool(re.search(r"\d|\w[!@#%^*]", value))
    is_one_word_with_digit = " " not in value and any(map(str.isdigit, value))
    return is_one_word_with_digit or not NOT_A_PASSWORD.search(value)


def _is_token(name: str, value: str, is_literal: bool) -> bool:
    if is_placeholder(value):
        return False
    # People choose some secrets themselves, so under a clear name the value need not look random.
    has_clear_name = re.search(r"(?i)secret|api.?key", name)
    is_variable_name = re.fullmatch("[A-Z_]+", value)
    if is_literal and has_clear_name and len(value) >= 8 and " " not in value and not is_variable_name:
        return True
    return looks_random(value)
