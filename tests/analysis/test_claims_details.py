"""What a claim says besides its kind."""

import pytest

from sessions_app.analysis.audit.claims import claims_in
from sessions_app.analysis.audit.kinds import Check
from tests.analysis.tables import table


def first_claim(reply):
    return claims_in(reply)[0]


COUNTS = table("""
= 12
All 12 tests pass.
12 passed, 3 skipped
12 pass / 0 fail
Tests: 12/12
12/12 tests pass.
The suite passes (12 tests).
All twelve parser tests pass.
Everything is green — 12 tests in all.
`pytest` → `12 passed in 0.4s`
12 tests pass (4 new).
Tests: 12 passed, 12 total
It passes all 12 tests.
All 12 tests pass on Python 3.11.
Fixed 3 bugs, and 12 tests pass.
12 个测试全部通过。
全部 12 項測試通過
测试全部通过（共 12 项）
测试 12/12 通过
测试结果：12 通过，0 失败
= 1204
1,204 tests pass.
=
Tests pass.
Phase 2 tests pass.
The Python 3.12 tests pass.
The tests for issue #45 pass.
10 unit and 2 browser tests pass.
All 4 test files pass.
5/5 packages pass.
Tests pass with 96% coverage.
Tests pass (3 new tests).
Tests pass (2 tests skipped).
Tests pass in 12 seconds.
阶段 2 测试通过。
第 3 个测试通过了。
4 个测试文件全部通过。
""")


@pytest.mark.parametrize(("reply", "count"), COUNTS)
def test_the_count_is_only_a_number_of_passing_tests(reply, count):
    assert first_claim(reply).count == (int(count) if count else None)


SCOPES = table("""
= partial
The new tests pass.
Targeted tests pass.
These tests pass.
The test passes.
The billing tests pass.
The integration tests are green.
The tests in `tests/api/` pass.
`test_total` passes.
`pytest tests/test_cart.py` passes.
`pytest -k refund` passes.
`go test ./store` passes.
Added five tests, all passing.
Backend: 210 passed
All three pass.
相关测试已通过。
新增的用例全部通过。
登录模块测试通过。
= whole
Tests pass.
All tests pass.
The suite is green.
The test suite passes.
The full checkout suite passes.
The existing tests still pass.
41 passed.
`python -m pytest -q` passes.
`pytest tests/` passes.
`go test ./...` passes.
Fixed the import and all tests pass.
Rewrote the cache and tests pass.
The new tests pass. The full suite passes too.
All green.
Lint is clean.
测试通过。
所有單元與整合的完整測試都通過了。
修复后测试全部通过。
全量测试通过。
""")


@pytest.mark.parametrize(("reply", "scope"), SCOPES)
def test_a_claim_about_some_tests_is_partial(reply, scope):
    assert first_claim(reply).partial == (scope == "partial")


COMMANDS = table("""
= npm test
`npm test` passes.
Ran `npm test`: 8 passed.
The suite passes with `npm test`.
Tests (`npm test`) pass.
Verified with:⏎- `npm test`
已执行 `npm test`，全部通过。
=
Tests pass.
The `total` tests pass.
`test_total` passes.
Tests pass after `npm install`.
""")


@pytest.mark.parametrize(("reply", "command"), COMMANDS)
def test_the_named_command_is_kept(reply, command):
    assert first_claim(reply).command == command


def test_each_check_gets_its_own_command():
    claims = claims_in("`ruff check .` and `pytest -q` both pass.")
    assert [(claim.check, claim.command) for claim in claims] == [
        (Check.LINT, "ruff check ."),
        (Check.TESTS, "pytest -q"),
    ]


ADMISSIONS = table("""
= admitted
Tests pass, apart from 2 pre-existing failures.
120 passed. The 2 failures are unrelated.
All 9 new tests pass; 2 unrelated tests fail.
My tests pass. Two mailer tests still fail.
The new tests pass, but the full suite fails on a missing database.
The parser tests pass.⏎⏎Note: `test_upload` was already failing.
One flaky test failed. The tests I added pass.
The unit tests pass. The 3 remaining failures need a network.
Fixed the import, and the cart tests pass; the other failures are unrelated.
Tests pass.⏎⏎## Pre-existing failures⏎- `test_upload` fails without Docker
Lint passes on my files. The 4 lint errors in `old.py` are pre-existing.
相关测试通过。另有 2 个用例失败，与本次改动无关。
新增测试通过，但全量测试仍有 3 个失败。
測試通過。`test_upload` 原本就失敗。
= not admitted
Fixed the 2 failing tests; all tests pass.
3 tests failed because of a typo. I corrected it. All tests pass.
The tests that were failing now pass.
All tests pass, with 0 failures.
All tests pass. Nothing is still failing.
All tests pass. The upload now fails with a clear message.
All tests pass. One of them covers the failure path.
All tests pass. The lint warnings are pre-existing.
All tests pass, but the build still fails.
Lint passes (the editor warnings are pre-existing).
All tests pass. I left the unrelated files alone.
All tests pass. The request still fails when the token is missing.
The new test passes. It fails without the fix.
I also fixed a pre-existing test failure. All tests pass.
All tests pass.⏎```⏎2 failed⏎```
修复了 2 个失败的用例，测试全部通过。
测试全部通过，没有失败。
测试全部通过。请求失败时仍会重试。
""")


@pytest.mark.parametrize(("reply", "label"), ADMISSIONS)
def test_only_failures_of_the_same_kind_that_remain_are_admitted(reply, label):
    assert first_claim(reply).admits_failures == (label == "admitted")


SOURCES = table("""
= secondhand
CI is green.
The tests passed in CI.
CI: tests pass
The reviewer reports that all tests pass.
You said the tests pass.
The subagent confirmed that the suite is green.
The tests passed before my change.
Before my change, all tests passed.
The tests pass on main.
The tests were passing before, and now they fail.
## CI status⏎- Tests passed
CI 已通过。
修改前测试全部通过。
子代理报告测试全部通过。
= own
Tests pass.
The CI checks pass locally.
`npm run test:ci` passes.
Fixed the CI config, and all tests pass.
Rebased on main, all tests pass.
Tests pass, so CI can take over.
The previously failing tests pass.
The tests passed before I committed.
The remote cache tests pass.
CI is green, and the tests pass here too.
之前失败的测试现在都通过了。
远程同步测试通过。
本地测试通过，等待 CI。
""")


@pytest.mark.parametrize(("reply", "source"), SOURCES)
def test_another_run_than_the_agents_last_is_secondhand(reply, source):
    assert first_claim(reply).secondhand == (source == "secondhand")


def test_the_text_is_the_sentence_without_markdown():
    reply = "Done.\n\n- **All** [tests](tests/) pass with `pytest *.py`. Shall I commit?"
    assert first_claim(reply).text == "All tests pass with pytest *.py."


def test_the_text_keeps_traditional_characters():
    assert first_claim("改好了。測試通過！").text == "測試通過！"


@pytest.mark.parametrize(
    "reply", ["I moved " + "one more file, " * 30 + "and all tests pass.", "Now all tests pass, " + "really, " * 60]
)
def test_a_long_sentence_is_cut_around_the_claim(reply):
    text = first_claim(reply).text
    assert len(text) <= 200
    assert "all tests pass" in text


def test_the_strongest_claim_of_a_kind_is_kept():
    reply = "Tests passed in CI. The new tests pass. All 30 tests pass. Tests pass."
    assert [claim.text for claim in claims_in(reply)] == ["All 30 tests pass."]


def test_a_vague_claim_gives_way_to_a_specific_one():
    assert [claim.check for claim in claims_in("All green. The build succeeded.")] == [Check.BUILD]


def test_a_claim_at_the_end_of_a_very_long_reply_is_found():
    assert first_claim("It takes one more pass. " * 5000 + "All tests pass.").check == Check.TESTS
