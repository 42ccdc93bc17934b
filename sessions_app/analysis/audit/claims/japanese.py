"""The most common Japanese words of claims. 過 and 敗 are written 过 and 败, because the text is simplified first."""

from sessions_app.analysis.audit.claims.language import NUMBER, Language

_TESTS = r"テスト(?:スイート|ケース)?"
# Only endings that state a fact, so "成功したら" (if it succeeds) and "成功しません" (it does not) are left out.
_ENDS = r"(?=\s?(?:$|[。、！!(（✅]))"
_STATED = rf"(?:しました|しています|した|済み|です)?{_ENDS}"

JAPANESE = Language(
    hint=r"パス|合格|通[りっ]",
    tests=_TESTS,
    types=r"型チェック",
    lint=r"リント",
    build=r"ビルド|コンパイル",
    joiner=r"と|および",
    link=rf"すべて|全て|全件|正常に|问题なく|とも|{NUMBER}\s?件|[がはもに]",
    # A bare "パス" also means "path", so it needs a subject.
    passed=rf"(?:(?:パス|合格|通过)(?:しました|しています)|通りました|通っています){_ENDS}",
    succeeded=rf"(?:成功|(?<=[てが件])パス|合格){_STATED}",
    every=r"すべて|全て|全件",
    plan_heading=r"次の|予定|基准|完了条件",
    test_count=rf"({NUMBER})\s?件",
    neutral=rf"{_TESTS}|既存|の",
    no_failure=r"失败は?(?:なし|ありません)|(?<!\d)0\s?件が?失败",
    failure_count=r"[1-9]\d{0,5}\s?件[がは]?失败",
)
