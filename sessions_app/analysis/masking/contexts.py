"""Places that hold a secret whatever its name: URLs, headers, well-known commands and credential files.

The patterns match text in lower case, and group 1 is the secret. Every repeat that can still fail has a limit.
"""

import re

_QUOTE = r"""(?:\\{0,3}["'])?"""
# A quoted argument ends at its quote, and any other at a space.
_ARGUMENT = rf"""{_QUOTE}((?<=["'])[^"'\r\n]{{3,200}}?(?=\\{{0,3}}["'])|(?!-)(?:(?!\\n)[^\s"'`]){{3,200}})"""
_REST_OF_COMMAND = r"(?: [^\n|;&]{0,200}?)? "
_FIELD = r"[\w.*-]{1,63}+"


def _option(command: str, option: str) -> str:
    return f"{command}{_REST_OF_COMMAND}{option}{_ARGUMENT}"


def _second_argument(function: str, skipped: str = "") -> str:
    """The pattern of a call that takes a user and then a password in quotes, after any `skipped` arguments."""
    return rf"""{function}\({skipped}[^,()\n]{{1,80}}, ?\\{{0,3}}["']([^"'\\\s]{{6,200}})\\{{0,3}}["']\)"""


# Each row has a text that must be present, which is quick to test, and then the pattern.
_URLS = (
    ("@", r"""://[^\s:/@"'<>\[]{0,100}+:(?!\d{1,5}[?#,/])((?:[^\s/"'<>]{1,200}|[^\s@"'<>]{1,60}+))@[\w\[]"""),
    ("@", r"://(?=[a-z_-]{0,60}\d)([\w-]{20,200}+)(?::x-oauth-basic|:)?@"),  # a token in place of the user
    ("@tcp(", r""":([^\s:"'/]{3,100})@tcp\("""),
    ("hooks.slack", r"hooks\.slack\.com/(?:services|triggers|workflows)/([\w/]{20,})"),
    ("hook", r"/webhooks/\d{10,24}/([\w-]{30,})"),  # Discord
    ("hook", r"/bot/v2/hook/([\w-]{16,})"),  # Feishu and Lark
    ("hook", r"/incomingwebhook/([\w/-]{20,})"),  # Teams
    ("ftqq.com", r"ftqq\.com/(\w{16,})\.send"),  # ServerChan
    ("?key=", r"\?key=(?=[a-z_-]{0,60}\d)([\w-]{14,})"),  # WeCom and others
    (":aa", r":(?<=\d{8}:)(aa[\w-]{30,})"),  # Telegram
)
_HEADERS = (
    ("authorization", r"""authorization[\\"'\]]{0,4} ?[:=,] ?[\\"']{0,4}(?:bearer|basic|token|bot) ([\w.~+/=-]{8,})"""),
    ("bearer ", r"bearer (?=[a-z._-]{0,60}\d)([\w.~+/=-]{16,})"),
    ("cookie", r"""cookie[\\"']{0,4}: [\\"']{0,4}([\w.-]{1,60}=[\w%+/.:-]{12}[^\r\n"'\\]*)"""),
)
_COMMANDS = (
    ("curl", rf"""curl(?:\.exe)?(?: [^\n]{{0,200}}?)? (?:-u ?|--user[ =]){_QUOTE}[^\s:"']{{1,80}}+:([^\s"']{{3,}})"""),
    ("sql", _option(r"mysql\w{0,5}", "-p")),
    ("sql", _option("sqlcmd", "-p ")),
    ("sql", r"sqlplus (?:-\w )?\w{1,40}/([^\s@]{3,100})"),
    ("mongo", _option(r"mongo\w{0,7}", "-p ")),
    ("pass", rf"sshpass -p ?{_ARGUMENT}"),
    ("pass", _option("htpasswd", r"-\w{0,3}b\w{0,3} (?:\S{1,100} ){1,2}")),
    ("pass", rf"pass(?:in|out)? pass:{_ARGUMENT}"),
    (" login ", _option(" login", "-p ")),
    ("pass", rf"/pass:{_ARGUMENT}"),
    ("redis-cli", _option("redis-cli", "-a ")),
    ("net use", r"net user \S{1,60} (?![/*])(\S{3,100}) /"),
    ("net use", r"net use (?:\w: )?\\\\\S{1,200} (?:/user:\S{1,100} )?(?![/*])([^\s\"']{3,100})"),
    ("zip ", rf"\b(?:un)?zip(?: -\w{{1,3}})? -p (?!\S*\.zip){_ARGUMENT}"),
    ("vault login", r"vault login (?![-$])([\w.-]{12,200})"),
    ("login(", _second_argument("login")),
    ("credential(", _second_argument("credential")),
    ("getconnection(", _second_argument("getconnection", skipped=r"[^,\n]{1,200}, ?")),
    ("securestring", r"""to-securestring (?:-string )?\\{0,3}["']([^"'\r\n]{3,200})["']"""),
    ("echo ", rf"echo {_ARGUMENT}{_QUOTE} ?\| ?(?:sudo -s|chpasswd|[^\n|]{{0,100}}--password-stdin)"),
    ("identified ", rf"""identified (?:with \w{{1,40}} )?by (?=[\\"']|[a-z_]{{0,30}}\d\w{{0,60}};){_ARGUMENT}"""),
    ("auth", r"""auth=?\(\\?["'][^"'\n]{1,80}["'], ?\\?["']([^"'\n]{3,200})["']\)"""),
)
_FILES = (
    # .pgpass: a host, a port, a database, a user and the password. Names start with a letter, unlike parts of a time.
    (":", rf""":(?:[1-9]\d{{3,4}}|\*):(?=[a-z*]){_FIELD}:(?=[a-z*]){_FIELD}:((?:(?!\\n)[^\s"]){{4,200}}+)(?! \w)"""),
    ("$", r"\$(?:apr1|2[aby]|[156y]|argon2id?)\$([\w./$=,+]{16,})"),  # .htpasswd and /etc/shadow
    ("{sha}", r"\{sha\}([\w+/=]{20,})"),
    ("machine ", r"machine \S{1,100}\s{1,20}login \S{1,100}\s{1,20}password ((?:(?!\\n)[^\s\"`]){3,200})"),  # .netrc
)


def _group_by_required_text() -> dict[str, list[re.Pattern[str]]]:
    groups: dict[str, list[re.Pattern[str]]] = {}
    for required_text, pattern in (*_URLS, *_HEADERS, *_COMMANDS, *_FILES):
        groups.setdefault(required_text, []).append(re.compile(pattern, re.ASCII))
    return groups


CONTEXTS = _group_by_required_text()
