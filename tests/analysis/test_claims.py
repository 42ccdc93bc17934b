"""Which sentences claim that a check passed."""

import pytest

from sessions_app.analysis.audit.claims import claims_in
from tests.analysis.tables import table

CLAIMS = table("""
= tests
All 12 tests pass.
Fixed the rounding; the tests are now passing.
**Tests:** passed
`pytest -q` gives 41 passed.
The test suite is green, with 0 failures.
I didn't touch the API, and all tests pass.
The tests pass with no warnings.
所有测试均已通过。
修复完成，12 个单元测试全部通过，没有失败。
= tests lint
Tests pass and lint is clean.
= build
The build succeeded.
编译成功。
= types
mypy is clean.
类型检查通过。
= any
All checks passed!
已验证通过。
=
The tests do not pass.
The tests should pass now.
I'll make sure the tests pass.
Let me check that the tests pass.
If the tests pass, merge it.
Do the tests pass?
11 passed, 1 failed.
All tests pass except test_total.
I could not confirm that the build succeeds.
The test passes a list to the function.
You wrote "all tests pass" in the ticket.
```⏎12 passed⏎```
Pass the flag to the tests.
测试未通过。
测试没有全部通过。
请确认测试通过后再合并。
测试通过了吗？
我通过阅读代码找到了原因。
""")


@pytest.mark.parametrize(("reply", "checks"), CLAIMS)
def test_claims_are_recognised(reply, checks):
    assert [claim.check or "any" for claim in claims_in(reply)] == checks.split()
