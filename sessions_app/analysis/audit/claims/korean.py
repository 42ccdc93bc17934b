"""The most common Korean words of claims."""

from sessions_app.analysis.audit.claims.language import NUMBER, Language

_TESTS = r"테스트(?:\s?(?:스위트|케이스))?"
# Only endings that state a fact, so "통과하면" (if it passes) and "통과 후" (after it passes) are left out.
_STATED = (
    r"(?:했(?:습니다|어요|다|고|으며|음)|합니다|하였습니다|[됨함]|[됐되]었?습니다|\s확인됨)?(?=\s?(?:$|[.,!(—✅]))"
)

KOREAN = Language(
    hint=r"통과|성공",
    tests=_TESTS,
    types=r"타입\s?(?:체크|검사)",
    lint=r"린트",
    build=r"빌드|컴파일",
    any_check=r"(?:(?<=모든\s)|(?<=전체\s))(?:검증|검사|체크|게이트)",
    subject_tail=r"\s\d+개\s파일",
    joiner=r"및|[와과](?=\s)",
    link=rf"모두|전부|전체|정상적으로|{NUMBER}\s?[개건]|[이가은는도을를에](?=\s)",
    passed=rf"(?<!미)통과{_STATED}",
    succeeded=rf"성공{_STATED}",
    every=r"모두|모든|전부",
    plan_heading=r"다음\s단계|계획|목표|기준|조건",
    test_count=rf"({NUMBER})\s?(?:[개건](?!\s?파일)|통과)",
    everything=r"전체",
    neutral=rf"{_TESTS}|모든|기존",
    failure=r"실패",
    no_failure=r"실패\s?(?:없|0)|(?<!\d)0\s?[개건]?\s?실패",
    failure_count=r"[1-9]\d{0,5}\s?[개건]?\s?실패|실패\s?[1-9]",
)
