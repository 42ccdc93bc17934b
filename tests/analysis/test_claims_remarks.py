"""Everyday remarks and short reports, in Chinese and English, with the near misses that resemble them."""

import pytest

from sessions_app.analysis.audit.claims import claims_in
from tests.analysis.tables import table

REMARKS = table("""
= tests
当前 51 个测试全部 pass。
回归测试没有发现问题，可以合并。
跑了一遍完整测试套件，没有回归。
重构完成，行为不变，测试保持绿色。
测试结果符合预期：20 个全部通过。
Jest 跑完了，9 个套件全部通过。
前后端测试均为通过状态。
测试跑完，一个都没挂。
### 测试结果⏎```⏎Tests: 24 passed, 24 total⏎```
执行了 `mvn test`，结果为 `Tests run: 48, Failures: 0, Errors: 0`。
= build
修复后重新编译，0 错误 0 警告。
后端编译 OK，再看前端。
编译器不再报错了，继续下一个文件。
我已经确认改动能通过编译。
现在整个 workspace 都能编译了。
重新构建了一次，这回没有报错。
建置順利，接下來處理簽章設定。
Zero warnings from the compiler.
= types
TypeScript 错误已全部清零。
类型检查这一关过了，继续跑 e2e。
= lint
静态检查已过，剩下的是真机验证。
`flutter analyze`: no issues found.
= lint types
已通过以下验证：⏎- `ruff check .`⏎- `mypy src`
= any
`make check` 返回 0。
`php -l app.php` 没有语法错误。
Green across the board.
""")

NEAR_MISSES = table("""
你可以执行 `npm test`，看到 12 passed 就说明没问题。
索引构建成功，共写入 1200 条向量。
API Key 测试通过，模型可以正常调用。
邮件发送测试成功，收件箱已收到。
README 里写着所有测试通过，但我还没验证。
每个阶段结束都要保持测试全绿。
交付要求是构建通过、测试全绿。
检查完日志，没有异常。
我检查了测试代码，没有问题。
上传功能我实际测试过了，没问题。
预期的测试结果：⏎```⏎24 passed⏎```
测试结果：⏎```⏎22 passed, 2 failed⏎```
The connection test succeeded.
The release job only runs after lint and tests pass.
""")


@pytest.mark.parametrize(("reply", "checks"), REMARKS)
def test_a_remark_claims_each_check_that_it_says_passed(reply, checks):
    assert sorted(claim.check or "any" for claim in claims_in(reply)) == checks.split()


@pytest.mark.parametrize("reply", [reply for reply, _ in NEAR_MISSES])
def test_a_remark_that_states_no_pass_has_no_claim(reply):
    assert claims_in(reply) == []


def test_a_pasted_summary_admits_the_failures_on_its_other_lines():
    (claim,) = claims_in("Test results:\n```\n22 passing\n2 failing\n```")

    assert claim.admits_failures
