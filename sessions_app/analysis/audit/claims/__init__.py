"""Sentences in which an agent says that a check succeeded, in English or Chinese."""

import re
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check

LONGEST_REPLY = 20_000
_SO = r"(?: (?:are|is|now|all|still|also|have|has|both|were|was|again))*"
_WELL = (
    rf"{_SO}:? (?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|green|clean|successful(?:ly)?|OK)\b(?! (?:a|an|the|it|in a)\b)"
)
_WELL_ZH = r"[^,，、]{0,12}?(?:通过|成功|全绿|全过|跑通|无报错|无错误)(?![率后时前])"
_CLAIMS = {
    Check.TESTS: rf"\b(?:tests?|specs?|suite|test cases|pytest|jest|vitest)(?: \([^)]*\))?{_WELL}|\b[1-9]\d* passed\b"
    rf"|\b(?:passes|passed) all(?: \w+){{0,2}} tests|(?:测试|单测|用例|pytest){_WELL_ZH}|通过了[^,，]{{0,10}}测试",
    Check.TYPES: rf"\b(?:type[- ]?check(?:s|ing|er)?|mypy|pyright|tsc){_WELL}|类型检查{_WELL_ZH}",
    Check.LINT: rf"\b(?:lint(?:er|ing)?|ruff|eslint|clippy){_WELL}|(?:lint|静态检查|代码检查){_WELL_ZH}",
    Check.BUILD: rf"\b(?:build|compilation){_WELL}|\b(?:builds|compiles) (?:cleanly|successfully)"
    rf"|(?:构建|编译){_WELL_ZH}",
    None: rf"\b(?:all|the) checks{_WELL}|\beverything{_SO} (?:pass(?:es|ed|ing)|green)\b"
    r"|(?:验证|检查)(?:已|均|都|全部)*通过",
}
CLAIMS = {check: re.compile(pattern, re.I) for check, pattern in _CLAIMS.items()}
HEDGE = re.compile(
    r"\b(?:not|no|none|never|cannot|unable|if|once|until|unless|whether|when|should|would|will|might|may|could|must"
    r"|ensure|make|makes? sure|get|let me|let's|need|to (?:verify|confirm|check|see)|expect|hope|only|some|most|want)\b"
    r"|n['’]t\b|['’]ll\b|[未没不]|无法|如果|是否|确保|应该|需要|希望|预计|直到|才能|让|请|以便|部分|将|可能",
    re.I,
)
ADMISSION = re.compile(r"\b[1-9]\d* (?:\w+ )?fail|\bexcept\b|(?<![0没无] )(?<![0没无有])失败|[?？吗]\s*$", re.I)
QUOTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*|\"[^\"\n]*\"|“[^“”\n]*”", re.S | re.M)
SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
CLAUSE = re.compile(r"[;；，—]|, (?:and|but) ")
WORTH_READING = re.compile(r"pass|succe|green|clean|\bOK\b|通过|成功|全绿|全过|跑通|无报错|无错误", re.I)


class Claim(NamedTuple):
    text: str
    check: Check | None  # None: it does not say which
    count: int | None = None  # the number of tests said to pass
    partial: bool = False  # it speaks only of some tests, such as the new ones
    command: str = ""  # the command that it names in backticks
    admits_failures: bool = False  # the reply also says that some checks of this kind still fail
    secondhand: bool = False  # the run was someone else's, or of an earlier state


def claims_in(reply: str) -> list[Claim]:
    """The first claim about each kind of check."""
    found: dict[Check | None, Claim] = {}
    for sentence in filter(WORTH_READING.search, SENTENCE.split(QUOTED.sub("", reply[-LONGEST_REPLY:]))):
        sentence = re.sub(r"[*`]", "", sentence[:600]).strip(" -#|")
        if ADMISSION.search(sentence):
            continue
        for clause in CLAUSE.split(sentence):
            for check, pattern in CLAIMS.items():
                said = pattern.search(clause)
                if said and not HEDGE.search(clause, 0, said.end()):
                    found.setdefault(check, Claim(sentence[:200], check))
                    clause = clause if check is Check.TESTS else clause.replace(said[0], "")
    return list(found.values())
