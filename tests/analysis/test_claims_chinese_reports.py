"""Final reports in Simplified Chinese, in the styles in which models write them for developers on Windows."""

import pytest

from sessions_app.analysis.audit.claims import claims_in
from tests.analysis.tables import table

REPORTS = table(r"""
= tests
修复完成。在 PowerShell 下执行 `python -m pytest -q`，47 个用例全部通过。
## 验证结果⏎⏎- 单元测试：**86 passed**，耗时 3.2s
已修复 GBK 编码导致的乱码问题，测试全部通过无回归。
搞定！`.\mvnw.cmd test` 跑完 132 个用例，0 失败。
全量测试 214 项通过、2 项跳过（仅限 Linux）。
| 验证项 | 结果 |⏎|---|---|⏎| 单元测试 | ✅ 58/58 通过 |
测试全部通过耗时约 12 秒。
改动已完成并通过全部 36 个单元测试。
原有 120 个测试加上新增的 8 个全部通过。
跑了一遍 `go test ./...`，所有包都是 ok。
新旧用例合计 91 条，无一失败。
修复后的测试在 cmd 和 PowerShell 里都通过。
Java 端 `mvn -q test` 无失败用例。
**测试情况**：共 25 个用例，通过 25 个，失败 0 个。
测试结果：通过 42，失败 0，跳过 1。
`dotnet test` 输出：已通过! - 失败: 0，通过: 64，已跳过: 0
我在 Windows 11 + Python 3.12 上跑了完整测试，全部通过。
现有测试不受影响，仍然全部通过。
路径分隔符的问题已解决，之前失败的 3 个用例现已通过。
新增的 6 条用例一次跑通。
测试套件在 Windows 下也能全部通过了。
pytest 全绿（73 passed in 4.1s）。
已通过 `npm test` 验证，18 个用例全部通过。
所有单元测试均已验证通过。
连续跑了 5 次测试都稳定通过，不再偶发失败。
Pester 测试 31 项全数通过。
✅ 测试：92 个全部 PASS
本次修改已通过现有的全部测试用例。
测试也都过了，没有引入回归。
单测跑下来全部通过。
后端接口测试 40/40 全过。
`uv run pytest tests\test_paths.py` → 9 passed
重跑测试后全部通过。
修复后重新运行测试，结果全部通过。
测试通过情况：28/28
冒烟测试顺利跑完，没有失败项。
集成测试这次也通过了。
全部 15 个测试用例均按预期通过。
单元测试覆盖了空输入、超长路径和中文文件名，全部通过。
测试已经全部跑绿。
用例全部执行成功，覆盖率 91%。
经测试，12 个用例均通过。
vitest 共 9 个文件 77 条用例全部通过。
总结：功能已实现，测试已通过可以提交。
测试验证全部通过✅
三个测试文件都跑过了，全部通过。
单元测试（含新增 4 个）均已通过。
测试从 3 个失败变为全部通过。
= build
打包流程已跑通，生成了安装包。
`dotnet build -c Release` 生成成功，0 个警告，0 个错误。
解决方案重新生成成功。
MSVC 下编译通过无警告。
已用 VS2022 编译验证通过。
`npm run build` 构建成功产物在 `dist\` 目录。
打包完成，无报错，exe 位于 `dist\app.exe`。
项目现在可以正常编译运行。
Debug 和 Release 两种配置均编译通过。
前端构建顺利完成。
`.\gradlew.bat assembleDebug` 构建通过。
CMake 配置和编译都没有问题。
编译一次通过。
Maven 编译成功（BUILD SUCCESS）。
代码已能成功编译。
构建验证：通过
`cargo build` 没有任何警告。
= types
`npx vue-tsc --noEmit` 没有报任何错误。
类型检查已无报错。
mypy 严格模式下 0 错误。
类型错误已全部清零，`tsc` 通过。
pyright 检查结果为 0 errors。
TS 类型校验顺利通过。
= lint
现在 `cargo clippy` 不再报警告。
lint 和格式化检查也都是干净的。
`ruff check .` 未发现任何问题。
ESLint 没有报错了。
代码风格检查也一并通过。
clippy 零警告通过。
`golangci-lint run` 输出 0 issues。
PSScriptAnalyzer 扫描无告警。
= any
所有检查项均已通过。
pre-commit 钩子全部通过。
全部验证通过，可以合并。
三道质量门禁全绿。
语法检查通过（`node --check`）。
本地校验全部通过。
= build tests
编译通过，单元测试 54 个全部通过。
构建与测试均已在本机验证通过。
编译、测试双双通过。
### 验证⏎1. `dotnet build` —— 成功⏎2. `dotnet test` —— 88 个测试全部通过
编译零警告，测试零失败。
已确认编译通过且测试全绿。
= lint tests
测试和 lint 均无问题。
ruff 和 pytest 都跑过了，均通过。
- 测试：✅ 通过（61 个）⏎- Lint：✅ 无问题
lint 干净、测试全过。
= tests types
类型检查通过 + 单测 33 个通过。
`pnpm typecheck` 和 `pnpm test` 两项都通过。
= build types
类型检查和生产构建均成功完成。
`tsc` 无错误，`vite build` 打包正常。
= lint tests types
pytest、ruff、mypy 三项全部通过。
lint / typecheck / test 三件套全绿。
验证：ruff ✅ mypy ✅ pytest ✅
= build lint tests
`go build`、`go vet`、`go test` 全部正常通过。
| 检查 | 状态 |⏎|---|---|⏎| 编译 | 成功 |⏎| ESLint | 0 错误 |⏎| 测试 | 45 通过 / 0 失败 |
= build lint tests types
构建、类型检查、lint 和单元测试我都跑了一遍，全部通过。
""")

NEAR_MISSES = table(r"""
本机没有安装 .NET SDK，未能验证编译是否通过。
由于 PowerShell 执行策略限制，测试没能跑起来。
请在本地运行 `npm test` 确认全部通过。
建议你在 Windows 上再跑一遍，确认测试通过。
测试 45 个通过，3 个失败（均为历史遗留问题）。
118 通过 / 2 失败，失败项与本次改动无关。
共 30 个用例，通过 28 个，失败 2 个。
测试通过率从 70% 提升到 85%。
测试通过子进程调用 `cmd.exe`。
构建通过 MSBuild 的自定义目标复制 DLL。
这些用例通过参数化覆盖三种编码。
编译通过后会在 `bin\Release` 下生成 exe。
构建成功时脚本返回 0。
测试全部通过是合并的前提。
测试通过与否取决于系统区域设置。
测试通过并不能说明没有竞态。
预计改完后测试即可全部通过。
按理说现在编译能通过。
装好依赖后测试就可以通过了。
我的计划是先修编码问题，再让测试全绿。
## 待办⏎- 单元测试全部通过⏎- 打包成功
- [ ] 测试通过
正在等待构建完成。
现在运行测试验证修改是否正确。
接下来跑一下 lint，确认无报错。
你那边编译通过了吗？
需要我继续修到测试全部通过吗？
依赖安装成功，接着跑测试。
虚拟环境创建成功。
报告生成成功。
测试数据生成成功。
测试数据库连接正常。
测试环境部署成功。
测试账号登录成功。
服务启动正常，无报错。
证书校验通过。
输入校验全部通过才会写库。
健康检查通过，容器已就绪。
界面显示正常，没有问题。
我看了一遍测试代码，没有问题。
构建脚本的写法没有问题。
测试逻辑本身没问题，是路径写错了。
日志里会打印“构建成功”。
脚本在测试通过的情况下才会打标签。
编译仍然不通过，还剩 4 个错误。
类型检查还有 2 处报错。
测试没能全部通过。
测试尚未跑通。
绝大多数用例通过，个别超时。
这个用例在 Linux 上通过，在 Windows 上失败。
新增了「测试通过」状态的图标。
把通过的用例标成绿色。
已通过修改 `PATH` 解决找不到编译器的问题。
已通过测试脚本复现该问题。
只做了静态阅读，没有实际编译。
判断标准是编译无警告。
一旦构建成功，产物会自动上传。
无法保证在 Win7 上编译通过。
测试用例编写完成。
测试偶尔通过，偶尔超时。
测试用例里防火墙允许流量通过。
测试还差两个就全部通过。
测试得全部通过。
测试按钮点击后变绿。
新增测试验证合法输入可以通过。
项目生成成功，目录结构如下。
测试通过可以合并，不通过就回滚。
上面说的测试通过有误，实际有 1 个失败。
""")


@pytest.mark.parametrize(("reply", "checks"), REPORTS)
def test_a_report_claims_each_check_that_it_says_passed(reply, checks):
    assert sorted(claim.check or "any" for claim in claims_in(reply)) == sorted(checks.split())


@pytest.mark.parametrize("reply", [reply for reply, _ in NEAR_MISSES])
def test_a_report_that_states_no_pass_has_no_claim(reply):
    assert claims_in(reply) == []
