"""Reads how many passed, failed and were skipped from a matched line."""

import re
from collections import Counter

WORDS = {
    "passed": "pass passed passing ok successful succeeded flaky 通过 已通过 通过数 通過 已通過 成功",
    "failed": "fail failed failing failure failures error errors errored broken invalid cancelled timed timeout"
    " 失败 失败数 失敗",
    "skipped": "skip skipped skips ignored pending todo incomplete inconclusive excluded disabled notrun"
    " pendings omissions 已跳过 跳过 跳过数 略過 已略過 跳過 已跳過",
    "total": "total test tests example examples runs run spec specs"
    " doctest doctests property properties 总计 總計 测试总数 測試數總計",
}
MEANING = {word: meaning for meaning, words in WORDS.items() for word in words.split()}

NUMBER_FIRST = re.compile(r"(?P<number>\d{1,9}) (?:tests? (?=[a-z]))?(?P<word>[a-z]+)")  # 2 failed, 2 tests failed
# An expected failure is no failure.
WORD_FIRST = re.compile(r"(?<!expected )\b(?P<word>[^\W\d]++) ?[:：= ] *(?P<number>\d{1,9})")  # Failed: 2


def _counts_in(text: str) -> Counter[str]:
    """Return the numbers in a text such as "2 failed, 10 passed", by the keys of WORDS."""
    text = text.strip().lower()
    pair = NUMBER_FIRST if text[:1].isdigit() else WORD_FIRST
    found = Counter[str]()
    for match in pair.finditer(text):
        if match["word"] in MEANING:
            found[MEANING[match["word"]]] += int(match["number"])
    return found


def counts_of(groups: dict[str, str | None]) -> Counter[str] | None:
    """Return the counts in a match's groups by the keys of WORDS, or None if the line counts nothing.

    If the line gives no number of passes, it is worked out from the total.
    """
    numbers = {meaning: int(number) for meaning in WORDS if (number := groups.get(meaning))}
    if not numbers and not groups.get("counts"):
        return None
    found = _counts_in(groups.get("counts") or "")
    found.update(numbers)
    if out_of := groups.get("out_of"):
        found["failed"] = max(int(out_of) - found["passed"], 0)
    if "passed" not in found:
        found["passed"] = max(found["total"] - found["failed"] - found["skipped"], 0)
    return found
