"""Which failed calls form a group, and which are ordinary work."""

import pytest

from sessions_app.analysis.failures.signatures import signature_of
from sessions_app.demo.builder import Call, bash, edit, read
from tests.support.failures import groups_of


def failed(output, command="./tool run", code=1):
    return bash(command, output, code)


SAME = {
    "port": (
        "port_in_use",
        failed("Error: listen EADDRINUSE: address already in use :::3000"),
        failed("OSError: [WinError 10048] 通常每个套接字地址(协议/网络地址/端口)只允许使用一次。"),
    ),
    "program in bash and zsh": (
        "missing_program",
        failed("/bin/bash: line 3: jq: command not found", "jq . a.json", 127),
        failed("zsh:1: command not found: jq", "jq . b.json", 127),
    ),
    "program in Chinese cmd and PowerShell": (
        "missing_program",
        failed("'rg' 不是内部或外部命令，也不是可运行的程序\r\n或批处理文件。", "rg 订单"),
        failed("rg : 无法将“rg”项识别为 cmdlet、函数、脚本文件或可运行程序的名称。\r\n所在位置 行:1 字符: 1", "rg x"),
    ),
    "program in Chinese bash and English PowerShell": (
        "missing_program",
        failed("bash: 行 1: mvn: 未找到命令", "mvn package", 127),
        failed("mvn: The term 'mvn' is not recognized as a name of a cmdlet", "mvn package"),
    ),
    "program behind a pipe": (
        "missing_program",
        bash("pytest -q | tail -5", "bash: pytest: command not found"),
        failed("sh: 1: pytest: not found", "pytest", 127),
    ),
    "module that stops a test run": (
        "missing_module",
        failed("E   ModuleNotFoundError: No module named 'yaml'\n1 error in 0.12s", "pytest", 2),
        failed("Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'", "python a.py"),
    ),
    "Windows paths with spaces and Chinese": (
        "permission",
        failed("PermissionError: [WinError 5] 拒绝访问。: 'C:\\\\Users\\\\小王\\\\报表 1.xlsx'"),
        failed("PermissionError: [WinError 5] 拒绝访问。: 'D:\\\\Program Files\\\\app\\\\log.txt'"),
    ),
    "scripts that may not run": (
        "permission",
        failed("bash: ./deploy.sh: Permission denied", "./deploy.sh", 126),
        failed("bash: line 2: ./scripts/seed.sh: Permission denied", "./scripts/seed.sh", 126),
    ),
    "GBK": (
        "encoding",
        failed("UnicodeDecodeError: 'gbk' codec can't decode byte 0xa6 in position 14: illegal multibyte sequence"),
        failed("UnicodeDecodeError: 'gbk' codec can't decode byte 0x80 in position 905: illegal multibyte sequence"),
    ),
    "unknown Chinese error": (
        "other",
        failed("开始同步\n错误：任务3812在D:\\数据\\一月.csv，处理失败"),
        failed("开始同步\n错误：任务77在E:\\备份\\旧\\二月.csv，处理失败"),
    ),
    "unknown error with ids": (
        "other",
        failed("\x1b[31merror: job 3f2a9c1e-77aa-4b1c-9d00-1234567890ab ended after 12.5 s\x1b[0m"),
        failed("error: job 00000000-1111-4222-8333-abcdefabcdef ended after 3 s"),
    ),
    "edits of two agents": (
        "text_not_found",
        edit("a.py", "x", "y", 'Error: old_string was not found in "/home/dev/shop/a.py"', error=True),
        edit("b.py", "x", "y", "String to replace not found in file.\nString: permission denied", error=True),
    ),
    "the same file guessed wrong": (
        "missing_file",
        read("src/settings.py", "File not found: src/settings.py", error=True),
        failed("cat: app/settings.py: No such file or directory", "cat app/settings.py"),
    ),
    "a hook's block": (
        "blocked",
        Call("bash", {"command": "git stash"}, "Blocked by hook: 'git stash' is off limits", error=True),
        Call("bash", {"command": "git clean"}, "Blocked by hook: 'git clean' is off limits", error=True),
    ),
}


@pytest.mark.parametrize(("cause", "first", "second"), SAME.values(), ids=SAME)
def test_the_same_error_in_two_sessions_is_one_group(app, cause, first, second):
    assert [(group["cause"], group["sessions"]) for group in groups_of(app, first, second)] == [(cause, 2)]


DIFFERENT = {
    "programs": (failed("bash: jq: command not found", "jq", 127), failed("bash: yq: command not found", "yq", 127)),
    "modules": (failed("No module named 'yaml'"), failed("No module named 'toml'")),
    "HTTP statuses": (failed("error: upload got HTTP 403"), failed("error: upload got HTTP 502")),
    "guessed files": (read("a.py", "File not found: a.py", error=True), read("b.py", "File not found", error=True)),
    "slow commands": (failed("Command timed out", "npm install", 124), failed("Command timed out", "git clone x", 124)),
}


@pytest.mark.parametrize(("first", "second"), DIFFERENT.values(), ids=DIFFERENT)
def test_different_errors_are_not_grouped(app, first, second):
    assert groups_of(app, first, second) == []


ORDINARY = {
    "red test": failed("FAILED test_cart.py::test_total - assert 899 == 900\n1 failed, 3 passed in 0.2s", "pytest"),
    "red test about an error": failed(
        "E   AssertionError: expected 'Permission denied'\n1 failed, 3 passed in 0.2s", "pytest"
    ),
    "type error": failed("a.ts(3,1): error TS2304: Cannot find name 'cart'.\nFound 1 error.", "npx tsc", 2),
    "search without a match": failed("", "grep -rn coupon src"),
    "search that prints an error's words": failed("log.txt:4:connection refused", "grep -rn refused .; grep x y"),
    "look for a file": failed("ls: cannot access 'dist/app.js': No such file or directory", "ls dist/app.js", 2),
    "difference": failed("1c1\n< error: old\n---\n> error: new", "diff a b"),
    "merge conflict": failed(
        "CONFLICT (content): Merge conflict in a.py\nerror: could not apply 1a2b3c4", "git rebase"
    ),
    "declined": bash("rm -r data", "Error: the user rejected tool", approval="rejected"),
    "cancelled beside another call": read("a.py", "Cancelled: parallel tool call errored", error=True),
    "no reason given": failed("Error: command failed with exit code 3", code=3),
    "error in a printed log": bash("cat build.log | tail", "bash: cmake: command not found"),
    "expected to be missing": bash("rg --version || echo none", "bash: rg: command not found\nnone"),
}


@pytest.mark.parametrize("call", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_work_is_no_recurring_failure(app, call):
    assert groups_of(app, call, call) == []


@pytest.mark.parametrize(
    ("line", "signature"),
    [
        ("2026-03-01 10:00:01 cannot open /var/lib/app/db.sqlite.", "cannot open <path>."),
        ("cannot copy C:\\Program Files\\App\\a.dll to out\\a.dll", "cannot copy <path> to <path>"),
        ("dial tcp 10.0.0.7:5432: refused", "dial tcp <n>: refused"),
        ("GET https://me:pw@registry.example.com/a/b?c=1 failed", "GET registry.example.com failed"),
        ("bad object 9fceb02d0ae598e95dc970b74767f19372d61af8", "bad object <id>"),
        ("main.go:12:4: error TS2304 in utf8", "<path>: error TS2304 in utf8"),
    ],
)
def test_a_signature_leaves_out_what_varies(line, signature):
    assert signature_of(line) == signature
