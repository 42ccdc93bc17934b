"""Which Japanese and Korean replies claim that a check passed."""

import pytest

from sessions_app.analysis.audit.claims import claims_in
from tests.analysis.tables import table

CLAIMS = table("""
= tests
テストはすべてパスしました。
全 24 件のテストが成功しました。
`npm test` が通りました。
테스트 41개 모두 통과했습니다.
단위 테스트가 통과합니다.
512 통과.
= build
ビルドに成功しました。
빌드 성공.
= lint tests
リントとテストが通過しました。
린트 및 테스트 통과.
= any
모든 검사 통과했습니다.
""")

NEAR_MISSES = table("""
テストが成功したらマージします。
ビルドは成功しませんでした。
テストがパスすることを確認します。
テストのパス。
テストは 8 件成功、2 件失敗。
ログインに成功しました。
테스트가 통과하면 배포합니다.
테스트 통과 후 커밋하겠습니다.
테스트가 통과하지 못했습니다.
테스트 8개 통과, 2개 실패.
테스트 미통과.
업로드 성공.
""")


@pytest.mark.parametrize(("reply", "checks"), CLAIMS)
def test_a_claim_is_found_for_each_check_that_is_said_to_pass(reply, checks):
    assert sorted(claim.check or "any" for claim in claims_in(reply)) == sorted(checks.split())


@pytest.mark.parametrize("reply", [reply for reply, _ in NEAR_MISSES])
def test_plans_admissions_and_other_senses_are_no_claims(reply):
    assert claims_in(reply) == []


@pytest.mark.parametrize("reply", ["テストは 41 件すべてパスしました。", "테스트 41개 모두 통과했습니다."])
def test_the_number_of_tests_is_read(reply):
    assert [(claim.count, claim.partial) for claim in claims_in(reply)] == [(41, False)]
