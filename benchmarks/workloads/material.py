"""Text for made-up sessions, drawn from this Python's standard library."""

import random
import re
import sysconfig
import uuid
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

EPOCH_MS = 1_796_000_000_000
PROJECTS = ("shop", "api", "blog", "billing", "infra", "mobile", "search")
OPENERS = ("Let me check", "I need to", "Actually,", "Wait,", "Now", "So", "The", "Next,")
CHINESE = """
让我 我需要 首先 不过 其实 检查 修改 配置 文件 函数 测试 失败 通过 缓存 数据库 索引 接口 返回 参数 错误 日志 依赖
版本 路径 权限 用户 订单 支付 库存 页面 样式 请求 响应 超时 重试 并发 线程 队列 消息 模板 部署 构建 提交 分支
合并 冲突 原因 可能 应该 已经 没有 这个 里面 然后 的 了 是 在 和
""".split()  # noqa: SIM905
Json = dict[str, Any]


class ToolUse(NamedTuple):
    name: str
    arguments: Json
    output: str
    failed: bool


@cache
def load_standard_library() -> tuple[list[tuple[str, list[str]]], list[str]]:
    """Return source files to use as tool output, and the words of their comments to use as prose.

    The result is cached because it reads hundreds of files, and every generated sentence needs it.
    """
    root = Path(sysconfig.get_paths()["stdlib"])
    paths = sorted([*root.glob("*.py"), *root.glob("[a-r]*/*.py")])
    files = [(path.relative_to(root).as_posix(), path.read_text("utf-8", "replace").splitlines()) for path in paths]
    files = [(name, lines) for name, lines in files if len(lines) > 120]
    comments = (line.partition("# ")[2] for _, lines in files for line in lines)
    return files, [word for comment in comments for word in comment.split()]


def random_uuid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def random_prose(rng: random.Random, sentences: int, chinese: bool) -> str:
    words = load_standard_library()[1]
    parts = []
    for _ in range(max(1, sentences)):
        if chinese and rng.random() < 0.6:
            parts.append("".join(rng.choices(CHINESE, k=rng.randint(8, 20))) + "。")
        else:
            start = rng.randrange(len(words) - 30)
            parts.append(f"{rng.choice(OPENERS)} {' '.join(words[start : start + rng.randint(8, 22)])}.")
    return " ".join(parts)


def random_tool_call(rng: random.Random) -> ToolUse:
    name, lines = rng.choice(load_standard_library()[0])
    start = rng.randrange(len(lines) - 100)
    chance = rng.random()
    if chance < 0.40:
        window = enumerate(lines[start : start + min(2000, int(rng.lognormvariate(5.7, 0.9)) + 5)], start + 1)
        return ToolUse(
            "read",
            {"file_path": name, "offset": start + 1},
            "\n".join(f"{number}: {line}" for number, line in window),
            False,
        )
    if chance < 0.62:
        old = "\n".join(lines[start : start + 10])
        new = "\n".join(lines[start + 4 : start + 22])
        return ToolUse("edit", {"file_path": name, "old_string": old, "new_string": new}, f"Updated {name}.", False)
    if chance < 0.75:
        hits = [f"{name}:{number}:{line}" for number, line in enumerate(lines, 1) if "def " in line][:150]
        return ToolUse("grep", {"pattern": "def ", "path": name}, "\n".join(hits) or "No matches.", False)
    failed = rng.random() < 0.2
    tests = re.findall(r"def (\w+)", "\n".join(lines))[:80]
    report = "".join(f"tests/{name}::test_{test} PASSED\n" for test in tests)
    report += f"1 failed, {len(tests)} passed\n[exit code: 1]" if failed else f"{len(tests)} passed"
    return ToolUse("bash", {"command": f"pytest -v tests/{name}", "description": "Run the tests"}, report, failed)
