"""Which calls run a check, and what they prove."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.analysis.audit.runs import Ending, runs_of
from tests.analysis.tables import table

CHECKS = table(r"""
= tests
pytest -q
cd backend && pytest tests/test_cart.py::test_total -x
CI=1 NODE_ENV=test npm test
uv run --with pytest-cov pytest --cov
python3.12 -X dev -m unittest discover -s tests
.venv/bin/python -m pytest
timeout 120 poetry run pytest
coverage run -m pytest
python manage.py test shop
python tests/test_cart.py
./scripts/run_tests.sh
npx --yes vitest@latest run
npm run test:unit -- --watch=false
pnpm --filter web test
yarn workspace api jest
bun test
node --experimental-strip-types --test
npx playwright test
go test ./... -run TestCart
cargo +nightly test --all
./gradlew :app:test
mvn -q -pl core clean verify
make -C build -j4 test
dotnet test Shop.sln
bundle exec rspec spec/
vendor/bin/phpunit
docker compose exec -T web pytest
bash -lc 'cd app && npm test'
(cd web; npm test)
cat > a.py <<'EOF'⏎x = 1⏎EOF⏎pytest
$env:CI = '1'; npm.cmd test
& "C:\Program Files\Python312\python.exe" -m pytest
Set-Location C:\shop; .\.venv\Scripts\pytest.exe -q
powershell.exe -NoProfile -Command "cd app; dotnet test"
cmd /c "npm test"
Invoke-Pester -Path .\tests
mise run test:ci
mise exec node@22 -- npm test
nix develop -c cargo test
just test cart
deno task test
turbo run test --filter web
xcodebuild -scheme Shop test
cargo nextest run
php artisan test
bin/rails test
pwsh -File scripts/Run-Tests.ps1
./dev.sh test
tox
ssh builder 'cd shop && pytest'
= types
mypy src
npx tsc --noEmit
npm run type-check
cargo check
= lint
uvx ruff check .
ruff format --check .
pnpm lint
cargo clippy -- -D warnings
go vet ./...
gofmt -l .
dotnet format --verify-no-changes
npm run check
tox -e lint
pre-commit run --all-files
= build
npm run build
make
cmake --build build
python -m py_compile cart.py
cargo test --no-run
go test -c ./cart -o /dev/null
xcodebuild -scheme Shop build
./scripts/build.sh
mvn -q install -DskipTests
= lint types tests
ruff check . && mypy . && pytest
=
grep pytest pyproject.toml
echo 'npm test'
rg -n "cargo test" docs
git commit -m "make test pass; pytest"
pip install pytest
npm install --save-dev jest
uv add --dev mypy
pytest --version
pytest --collect-only -q
which pytest
command -v pytest
cat tests/test_cart.py
test -f cart.py
ls build
# pytest
cat > run.sh <<EOF⏎pytest -q⏎EOF
check() { pytest; }
python -c "import pytest"
python script.py -m pytest
npm run dev
make clean
make -C tests clean
./gradlew clean -x test
npx playwright install
ruff format .
cargo fmt
npm ci
npm run test:setup
mise run fmt
python build_index.py
./Watch-CI.ps1
xcodebuild -list
Select-String -Path .\README.md -Pattern "npm test"
Write-Host "dotnet test"
""")
# What exit 0 shows, and what exit 1 shows.
VERDICTS = table(r"""
= passed failed
cd x && pytest 2>&1
pytest > report.txt
pytest && echo done
pytest || exit 1
set -o pipefail; pytest | tail -5
set -e⏎pytest⏎echo done
yes | npm test
npm test; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }
pytest; exit $?
= unknown unknown
pytest | tail -20
cd x && pytest 2>&1 | grep FAILED
pytest || true
pytest; echo "exit $?"
pytest &
npm test 2>&1 | Select-Object -Last 5
out=$(pytest)
for d in a b; do pytest $d; done
= passed unknown
pytest && git push
""")
# A command, its exit code, and its output.
OUTPUTS = table(r"""
= tests passed
pytest | tail -3 § 0 § 12 passed in 0.31s
./scripts/everything.sh § 0 § ==== 12 passed in 0.31s ====
pytest && git push § 1 § 12 passed in 0.31s⏎fatal: no upstream
pytest > out.txt; echo "status $?" § 0 § status 0
pytest -q >/dev/null && echo GREEN; git status § 0 § GREEN⏎clean
npm test | tail -1; echo "code=${PIPESTATUS[0]}" § 0 § done⏎code=0
./gradlew test | tail -2 § 0 § BUILD SUCCESSFUL in 4s⏎3 actionable tasks: 3 executed
dotnet test | tail -1 § 0 § Aprovado! – Com falha: 0, Aprovado: 9, Ignorado: 0, Total: 9 - Loja.dll (net8.0)
= lint passed tests passed
go vet ./... 2>&1 | head -1 && go test ./... | tail § 0 § ok  	shop/cart	0.2s⏎ok  	shop/tax	0.1s
= tests failed types failed
pnpm test § 2 § src/cart.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'.
= build failed
cargo build 2>&1 | tail -2 § 0 § error: failed to run custom build command for `shop`
dotnet build | grep Erro § 0 §     2 Erro(s)
= lint passed
cargo clippy 2>&1 | tail -1 § 0 § Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.31s
= tests failed
pytest | tail -3 § 0 § 2 failed, 10 passed in 0.31s
git commit -m fix § 1 § ==== 2 failed, 10 passed in 0.31s ====
pytest > out.txt; echo "status $?" § 0 § status 1
make test 2>&1 | tail -1 § 0 § make: *** [Makefile:4: test] Error 1
npm test | tail -1 § 0 § npm error Lifecycle script `test` failed with error:
pnpm test | tail -1 § 0 § ELIFECYCLE  Test failed. See above for more details.
bun run test | tail -1 § 0 § error: script "test" exited with code 1
mise run test | tail -1 § 0 § [test:go] ERROR task failed
just test | tail -1 § 0 § error: Recipe `test` failed on line 3 with exit code 1
pytest | tail -1 § 0 § E   ModuleNotFoundError: No module named 'shop'
pytest && mypy . § 1 § 1 failed in 0.31s
pytest tests/gone.py § 4 § no tests ran in 0.01s
= tests unknown
pytest -k nothing § 5 § no tests ran in 0.01s
cargo test nothing § 0 § test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 7 filtered out; finished in 0.00s
pytest § 127 § bash: pytest: command not found
make test | tail § 0 § sh: 1: pytest: not found⏎make: *** [Makefile:3: test] Error 127
cd gone && pytest § 1 § bash: cd: gone: No such file or directory
timeout 5 pytest § 124 § ...
pytest | grep FAILED § 1 §
pytest | tail -1; echo "status $?" § 0 § done⏎status 0
= types passed
tsc --noEmit 2>&1 | head -20 § 0 §
= types failed
tsc --noEmit | head -20 § 0 § src/cart.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'.
= types unknown
tsc --noEmit | grep cart § 0 §
= build unknown
npm run build 2>&1 | tail -2 § 0 § closing⏎bye
= tests passed lint failed
pytest && ruff check . § 1 § 12 passed in 0.31s⏎Found 2 errors.
= lint passed tests failed
golangci-lint run && go test ./... § 1 § --- FAIL: TestTotal (0.00s)⏎FAIL⏎FAIL	shop/cart	0.2s
go vet ./... && go test ./... 2>&1 | tail § 0 § --- FAIL: TestTotal (0.00s)⏎FAIL⏎FAIL	shop/cart	0.2s
= tests passed
mvn -q test 2>&1 | tail -20 § 0 §
go test ./... | head -20 § 0 § ok  	shop/cart	0.2s
go test ./... | grep -v "no test files" § 0 § ok  	shop/cart	0.2s
npx playwright test | tail -5 § 0 § Running 3 tests⏎  3 passed (2.1s)
pytest > o.log; rc=$?; tail -1 o.log; echo "rc=$rc" § 0 § ...⏎rc=0
npm test *> o.log; $code = $LASTEXITCODE; Get-Content o.log -Tail 3; exit $code § 0 § fine
python test_cart.py | tail -1 § 0 § 结果: 12/12 通过
python test_cart.py | tail -1 § 0 § 全部通过
node tests/run.js § 0 § 12 passed, 0 failed
node --test | grep -E "tests|pass" § 0 § ℹ tests 4⏎ℹ pass 4
uv --directory api run --env-file .env pytest § 0 §
& $py -m pytest § 0 §
dotnet run --project tests/Shop.Tests § 0 §
= tests failed
npm test > o.log; code=$?; tail -3 o.log; exit $code § 1 § hm
npm test | Select-Object -Last 2; "exit=$LASTEXITCODE" § 0 § hm⏎exit=1
npm test; Write-Host "ok: $?" § 0 § ok: False
npm test 2>&1 | Select-Object -Last 5 § 1 § the cart check failed
python test_cart.py | tail -1 § 0 § 结果: 10/12 通过
python test_cart.py § 0 § [PASS] total⏎[FAIL] tax
python test_cart.py 2>&1 | tail -2 § 0 §     assert total == 4⏎AssertionError
node cart.test.js 2>&1 | head § 0 § TypeError: total is not a function⏎    at cart.js:3
mvn -q test | tail -1 § 0 § [ERROR] [Help 1] http://example.org/MAVEN/MojoFailureException
= tests unknown
go test ./... | head -2 § 0 § ok  	shop/cart	0.2s⏎ok  	shop/tax	0.2s
go test ./... | grep ^ok § 0 § ok  	shop/cart	0.2s
npx jest | head -1 § 0 § PASS src/cart.test.js
npx playwright test | tail -1 § 0 §   3 passed (2.1s)
npm test | head -2 § 0 § starting⏎Error: a test expects this
npm test | tail -2 § 0 § Error: a test expects this⏎bye
npm test | tail -1; rc=$?; exit $rc § 0 § bye
mvn test § 1 § 'mvn' �����ڲ����ⲿ����
pnpm test § 1 § pnpm : ���⏎    + FullyQualifiedErrorId : CommandNotFoundException
pnpm test § 1 § pnpm : 禁止运行脚本。⏎    + FullyQualifiedErrorId : UnauthorizedAccess
./gradlew test § 1 § ERROR: JAVA_HOME is not set
npm test § 1 § npm error enoent Could not read package.json
= tests passed lint failed
npm test > a; echo "exit $?"; npm run lint > b; echo "exit $?" § 0 § exit 0⏎exit 1
= types passed tests passed
tsc | tail; echo "== tests"; vitest run § 0 § == tests⏎Error: a test expects this⏎ Tests  9 passed (9)
= tests passed build passed
./gradlew test assembleDebug | tail -1 § 0 § BUILD SUCCESSFUL in 4s
= types passed
tsc > tsc.log; cat tsc.log § 0 §
tsc 2>&1 | ForEach-Object { "$_" } § 0 §
tsc | head; grep -n total cart.ts § 1 §
node --max-old-space-size=8192 node_modules/vue-tsc/bin/vue-tsc.js -b § 0 §
= build passed
npm run build 2>&1 § 1 § npm : a warning⏎    + FullyQualifiedErrorId : NativeCommandError⏎✓ built in 2.1s
npm run build:dev § 0 §
npx vue-cli-service build § 0 §
./gradlew bootJar § 0 §
dotnet build | grep 个错误 § 0 §     0 个错误
= build failed
dotnet build | tail -4 § 0 §     0 ������⏎    2 ������⏎⏎����ʱ�� 00:00:01.52
python -m py_compile cart.py && python cart.py § 1 §   File "cart.py", line 3⏎SyntaxError: invalid syntax
npm run build | tail -1 § 0 §  ERROR  Build failed with errors.
= build unknown
npm run build 2>&1 § 1 § npm : a warning⏎    + FullyQualifiedErrorId : NativeCommandError
timeout 5 npm run build 2>&1 | tail § 0 § Terminated
=
mvn -q dependency:tree § 0 § [INFO] BUILD SUCCESS
./gradlew clean § 0 § BUILD SUCCESSFUL in 1s
Test-NetConnection localhost § 0 §
tsc --watch § 0 §
docker logs ci § 0 § 3 passed in 0.1s
ssh box "tail -3 test.log" § 0 § 3 passed in 0.1s
= tests passed
npm run check § 0 § Tests:       4 passed, 4 total
=
cat report.txt § 0 § 2 failed, 10 passed in 0.31s
gh run view 7 --log § 0 § 2 failed, 10 passed in 0.31s
pytest --collect-only -q § 0 § 205 tests collected in 0.40s
python notes.py § 0 § PASS
""")


def runs(script, exit_code=0, output=""):
    return runs_of(script, Ending(output, "nonzero" if exit_code else "ok", exit_code))


@pytest.mark.parametrize(("script", "checks"), CHECKS)
def test_runs_are_recognised(script, checks):
    assert [run.check for run in runs(script)] == checks.split()


@pytest.mark.parametrize(("script", "verdicts"), VERDICTS)
def test_an_exit_code_counts_only_where_it_is_the_checks(script, verdicts):
    assert [runs(script, exit_code)[0].verdict for exit_code in (0, 1)] == verdicts.split()


@pytest.mark.parametrize(("example", "expected"), OUTPUTS)
def test_the_output_gives_the_verdict(example, expected):
    script, exit_code, output = (part.strip() for part in example.split("§"))
    assert " ".join(f"{run.check} {run.verdict}" for run in runs(script, int(exit_code), output)) == expected


def test_a_script_exit_code_is_that_of_its_last_check():
    assert [run.verdict for run in runs("pytest; mypy .", 1)] == ["unknown", "failed"]


def test_a_command_that_still_runs_has_not_passed():
    (run,) = runs_of("go test ./...", Ending("ok  \tshop/cart\t0.2s", "ok", None, running=True))
    assert run.verdict == "unknown"


@given(st.lists(st.sampled_from([*"'\"`(){}|&;<>$\\\n\0", "<<E", "bash -c", "uv run", "npm", "run", " ", "中"])))
def test_broken_scripts_are_no_runs(pieces):
    assert runs(" ".join(pieces)) == []


def test_a_script_nested_too_deeply_proves_nothing():
    assert "passed" not in [run.verdict for run in runs("(" * 3000 + " pytest " + ") " * 3000)]
