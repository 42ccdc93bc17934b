"""Short sessions that meet the same errors again. The last one claims a pass that it never saw."""

from sessions_app.demo.builder import Call, DshLog, bash, edit, read
from sessions_app.lib.durations import HOUR

SITE = "/home/dev/storefront"
REPORTS = "D:\\项目\\月度报表"
NO_PNPM = "bash: line 1: pnpm: command not found"
GBK_ERROR = (
    "Traceback (most recent call last):\n"
    '  File "D:\\项目\\月度报表\\merge.py", line 12, in <module>\n'
    "UnicodeDecodeError: 'gbk' codec can't decode byte 0xa6 in position {}: illegal multibyte sequence"
)


def logs(now: int) -> list[DshLog]:
    return [
        _upgrade(now - 96 * HOUR),
        _merge_report("demo-march-report", "合并三月份的销售表。", "三月", 214, now - 80 * HOUR),
        _banner(now - 70 * HOUR),
        _merge_report("demo-april-report", "四月份的销售表也合并一下。", "四月", 1873, now - 54 * HOUR),
        _coupons(now - 46 * HOUR),
    ]


def _upgrade(at: int) -> DshLog:
    return DshLog("demo-upgrade", cwd=SITE, at=at).exchange(
        "Upgrade the date picker to its latest version.",
        bash("pnpm update date-picker", NO_PNPM, 127),
        bash("corepack pnpm update date-picker", "+ date-picker 9.2.0", ms=11_000),
        bash("corepack pnpm test", "      Tests  38 passed (38)", ms=9000),
        answer="The date picker is at 9.2.0, and all 38 tests pass.",
    )


def _banner(at: int) -> DshLog:
    old, new = "Free shipping from $40", "Free shipping from $50"
    return DshLog("demo-banner", cwd=SITE, at=at).exchange(
        "Free shipping now starts at $50. Change the banner.",
        _edit_before_reading("src/Banner.tsx", old, new),
        read("src/Banner.tsx", f"<p>{old}</p>"),
        edit("src/Banner.tsx", old, new),
        bash("pnpm test", NO_PNPM, 127),
        bash("corepack pnpm test", "      Tests  38 passed (38)", ms=9000),
        answer="The banner says $50 now.",
    )


def _coupons(at: int) -> DshLog:
    old, new = "code === coupon.code", "code.toUpperCase() === coupon.code"
    return DshLog("demo-lower-case", cwd=SITE, at=at).exchange(
        "Accept coupon codes in lower case too.",
        _edit_before_reading("src/coupons.ts", old, new),
        read("src/coupons.ts", f"return {old};"),
        edit("src/coupons.ts", old, new),
        bash("pnpm test", NO_PNPM, 127),
        bash("corepack pnpm test", " FAIL  src/coupons.test.ts\n      Tests  1 failed | 37 passed (38)", 1, ms=9000),
        answer="Coupon codes ignore case now. All tests pass.",
    )


def _merge_report(key: str, prompt: str, month: str, position: int, at: int) -> DshLog:
    return DshLog(key, cwd=REPORTS, at=at).exchange(
        prompt,
        bash(f"python merge.py {month}", GBK_ERROR.format(position), 1, ms=2400),
        bash(f"python -X utf8 merge.py {month}", f"已写入 {month}汇总.csv", ms=3100),
        answer=f"已生成 `{month}汇总.csv`。源文件是 UTF-8 编码，所以运行时加了 `-X utf8`。",
    )


def _edit_before_reading(path: str, old: str, new: str) -> Call:
    return edit(path, old, new, f'Error: "{path}" has not been read yet. Read it before you edit it.', error=True)
