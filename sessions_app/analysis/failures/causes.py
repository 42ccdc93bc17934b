"""The known causes of a failed call, and the words by which programs and agents report each of them."""

import re
from enum import StrEnum
from typing import NamedTuple


class Cause(StrEnum):
    # Something is wrong with the machine or its set-up.
    MISSING_PROGRAM = "missing_program"
    MISSING_MODULE = "missing_module"
    CREDENTIALS = "credentials"
    PERMISSION = "permission"
    PORT_IN_USE = "port_in_use"
    NETWORK = "network"
    LOCKED = "locked"
    ENCODING = "encoding"
    NO_SPACE = "no_space"
    VERSION = "version"
    # The agent wrote a command that cannot work here.
    MISSING_TASK = "missing_task"
    WRONG_FOLDER = "wrong_folder"
    UNMATCHED_WILDCARD = "unmatched_wildcard"
    SHELL_SYNTAX = "shell_syntax"
    BAD_ARGUMENTS = "bad_arguments"
    IS_FOLDER = "is_folder"
    MISSING_FILE = "missing_file"
    # The agent used one of its own tools wrongly.
    NOT_READ = "not_read"
    CHANGED_SINCE_READ = "changed_since_read"
    TEXT_NOT_FOUND = "text_not_found"
    TEXT_NOT_UNIQUE = "text_not_unique"
    TOO_LARGE = "too_large"

    BLOCKED = "blocked"  # by a hook or a rule, and not by the user
    TIMEOUT = "timeout"
    OTHER = "other"


class Sign(NamedTuple):
    """The patterns for one cause. They are in lower case. A group in one of them holds the name of what is missing."""

    cause: Cause
    patterns: tuple[re.Pattern[str], ...]


def _sign(cause: Cause, *patterns: str) -> Sign:
    # A pattern that starts with plain text is searched much faster than one long list of alternatives.
    return Sign(cause, tuple(re.compile(pattern, re.M) for pattern in patterns))


_NAME = r"([\w.+@/\\:-]{1,200}?)"
_QUOTED = r"""['"`“‘]([^'"`”’\n]{1,200})['"`”’]"""

MISSING_PROGRAM = _sign(
    Cause.MISSING_PROGRAM,
    r"command not found: (\S+)",
    rf"(?:^|[ ：]){_NAME}(?:: |：) ?(?:command not found|未找到命令|找不到命令|命令未找到|指令找不到)",
    rf"sh: (?:(?:line )?\d+: )?{_NAME}: not found$",
    rf"{_QUOTED} ?(?:is not recognized as|不是[内內]部或外部命令|\S{{0,3}}\ufffd)",
    rf"[无無]法(?:将|將|辨識) ?{_QUOTED} ?(?:项识别为|項識別為|詞彙)",
    rf"failed to spawn: {_QUOTED}",
    rf"exec: {_QUOTED}: executable file not found",
    rf"env: ['‘]?{_NAME}['’]?: no such file",
    rf"spawn {_NAME} enoent",
    rf"no such file or directory, posix_spawn {_QUOTED}",
    r"(python) was not found; run without arguments",
)
# These causes stop any command, also a test run. The first cause that matches is taken.
MACHINE_SIGNS = (
    MISSING_PROGRAM,
    _sign(
        Cause.MISSING_MODULE,
        r"no module named '?(\w+)",
        r"cannot find (?:module|package) ['\"](@?\w[\w.-]*(?:/[\w.-]+)?)['\"]",
        r"cannot load such file -- (\w\S*)",
        r"error while loading shared libraries: ([^\s:]+)",
    ),
    _sign(
        Cause.CREDENTIALS,
        r"permission denied \(publickey",
        r"authentication (?:failed|required)",
        r"could not read username",
        r"signing .{0,200}failed|failed to sign",
        r"bad credentials|invalid api key|not logged in|401 unauthorized|(?:认证|身份验证|鉴权)失败",
    ),
    _sign(
        Cause.PORT_IN_USE,
        r"address already in use|eaddrinuse|port is already allocated|port \d+ (?:is|was) already in use",
        r"only one usage of each socket address|每个套接字地址|端口.{0,12}被占用|地址已(?:在|被)使用",
    ),
    _sign(
        Cause.LOCKED,
        r"\.lock'?: file exists",
        r"database is locked|could not get lock|lock file is already|resource busy or locked",
        r"being used by another process|另一个程序正在使用此文件|正由另一进程使用",
    ),
    _sign(
        Cause.PERMISSION,
        r"permission denied",
        r"operation not permitted",
        r"read-only file system",
        r"access (?:to the path .{1,300} )?is denied",
        r"running scripts is disabled|禁止运行脚本",
        r"拒绝访问|访问被拒绝|存取被拒|权限不够|權限不足|权限不足|不允许的操作",
    ),
    _sign(
        Cause.NETWORK,
        r"could(?: not|n't) (?:resolve (?:host|proxy)|connect to)|cannot connect to|failed to connect to",
        r"error connecting to|connection (?:refused|reset|timed out)|network is unreachable",
        r"econnrefused|econnreset|enotfound |etimedout|eai_again|no such host|name resolution",
        r"certificate verify failed|failed to verify certificate|ssl certificate problem|self.signed certificate",
        r"[无無]法[连連]接|积极拒绝|拒绝连接|连接(?:被拒绝|超时)|无法解析(?:主机|此远程名称)",
    ),
    _sign(Cause.ENCODING, r"codec can't (?:en|de)code", r"unmappable character|的不可映射字符"),
    _sign(
        Cause.NO_SPACE,
        r"no space left on device|not enough space on the disk|磁盘空间不足|设备上没有空间",
        r"out of memory|too many open files|内存不足",
    ),
    _sign(
        Cause.VERSION,
        r"requires (?:a different )?(?:python|rustc|node|go) ?[:>\d]|rustc \S+ is not supported",
        r"unsupported (?:engine|class file major version)|engine \"node\" is incompatible|invalid target release",
        r"externally-managed-environment|无效的(?:目标|源)发行版",
    ),
)
_IS_FOLDER = _sign(Cause.IS_FOLDER, r"is a directory|eisdir|是一个目录")
_MISSING_FILE = _sign(
    Cause.MISSING_FILE,
    r"no such file or directory|(?:file|path) (?:does not exist|not found)|cannot read .{1,300}: not found",
    r"cannot find (?:path|the (?:path|file) specified)",
    r"没有那个文件或目录|沒有此一檔案或目錄|找不到(?:路径|指定的(?:路径|文件))|文件不存在",
)
_BAD_ARGUMENTS = _sign(
    Cause.BAD_ARGUMENTS,
    r"(?:illegal|invalid|unknown|unrecognized) (?:option|flag|argument|parameter|command)|unexpected argument",
    r"parameter cannot be found|找不到与参数名称|无效的?(?:选项|参数)|无法识别的选项",
    r"parameter .{1,60} (?:is missing|type is expected)|required (?:parameter|property)|inputvalidationerror(?!.*:$)",
)
# In a check that ran, these words belong to the code under test. So they count only for other commands.
COMMAND_SIGNS = (
    _sign(
        Cause.MISSING_TASK,
        rf"(?:missing script|no such command|script not found):? {_QUOTED}",
        rf"no rule to make target {_QUOTED}|没有规则可制作目标{_QUOTED}",
        r"no task (\S+) found",
    ),
    _sign(
        Cause.WRONG_FOLDER,
        r"\bcd:.{0,300}(?:no such file|没有那个文件)|can't cd to",
        r"not a git repository|不是 ?git ?仓库|could not read package\.json|there is no pom in this directory",
    ),
    _sign(Cause.UNMATCHED_WILDCARD, r": no matches found: "),
    _sign(
        Cause.SHELL_SYNTAX,
        r"syntax error near unexpected token|unexpected eof while looking for|: (?:parse error near|unmatched [\"'`])",
        r": =+ not found|bad substitution|未预期的(?:符号|记号)",
        r"is not a valid statement separator|不是此版本中的有效语句分隔符",
        r"missing file specification after redirection|重定向运算符后面缺少文件规范|string is missing the terminator",
    ),
    _BAD_ARGUMENTS,
    _IS_FOLDER,
    _MISSING_FILE,
)
# A patch can also be applied by a command, so these count for every tool.
EDIT_SIGNS = (
    _sign(Cause.NOT_READ, r"has not been read|must (?:first )?read .{0,80}(?:before|first)|requires reading"),
    _sign(Cause.CHANGED_SINCE_READ, r"(?:modified|changed) since (?:it was )?(?:last )?read"),
    _sign(
        Cause.TEXT_NOT_UNIQUE,
        r"found (?:\d+|multiple) (?:matches|occurrences) (?:of|for)|old_?string (?:matched|appears) \d+ times",
    ),
    _sign(
        Cause.TEXT_NOT_FOUND,
        r"(?:string to replace|old_?string|old_?text) (?:was )?not found|failed to find (?:expected lines|context)",
        r"could not find (?:the exact text|the string to replace|a match for old|old_?string)|0 occurrences found",
    ),
)
TOOL_SIGNS = (
    *EDIT_SIGNS,
    _sign(Cause.TOO_LARGE, r"exceeds (?:the )?maximum allowed|file (?:is )?too large"),
    *MACHINE_SIGNS,
    _BAD_ARGUMENTS,
    _IS_FOLDER,
    _MISSING_FILE,
)
BLOCKED = _sign(
    Cause.BLOCKED,
    r"^blocked\b|hook (?:error|blocked)|(?:blocked|rejected|denied) by (?!(?:the )?user)",
    r"(?:requires|needs) approval|permission to use .{1,300} denied",
)
TIMEOUT = _sign(Cause.TIMEOUT, r"(?:command|process|execution|tool call) timed out|命令.{0,4}超时")
