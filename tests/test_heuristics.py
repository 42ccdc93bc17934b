"""Commands, claims and output as agents write them, near misses included."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.analysis import outputs
from sessions_app.analysis.builtin_rules import BUILT_IN
from sessions_app.analysis.checks import script_effect
from sessions_app.analysis.claims import claims_in
from sessions_app.analysis.matching import risky_commands
from sessions_app.analysis.rules import Rulebook
from sessions_app.transcript import ToolCall


def table(text):
    """Lines under a `= label` line have that label, and ⏎ is a line break."""
    rows, label = [], ""
    for line in filter(None, text.split("\n")):
        if line.startswith("="):
            label = line[1:].strip()
        else:
            rows.append((line.replace("⏎", "\n"), label))
    return rows


CHECKS = table(r"""
= test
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
= build
npm run build
make
cmake --build build
python -m py_compile cart.py
= test types lint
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
cargo test --no-run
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
= unknown failed
pytest; mypy .
""")
WRITES = table(r"""
= last
sed -i 's/a/b/' cart.py
sed -E -i.bak 's/a/b/' cart.py
perl -pi -e 's/a/b/' cart.py
echo x >> cart.py
cat <<EOF > cart.py⏎x⏎EOF
echo x | tee cart.py
git checkout -- cart.py
mv a.py b.py
pytest && ruff format .
Set-Content -Path .\cart.py -Value 'x'
= before
sed -i s/a/b/ cart.py && pytest
ruff check --fix .
=
sed -n 1,20p cart.py
grep -i ">" cart.py
echo 'a > b'
ls 2>/dev/null >&2
git diff > /tmp/change.diff
pytest 2>&1 | tee results.txt
rm -rf __pycache__ .pytest_cache
cp cart.py /tmp/
git checkout -b fix
black --check .
perl -Ilib script.pl
""")
DESTRUCTIVE = table(r"""
= delete-tree
rm -rf /var/cache/shop
cd x && sudo rm -r -f src
rm -rf node_modules src
find . -name '*.py' | xargs rm -rf
Remove-Item -Recurse -Force C:\shop\src
= discard-work
git reset --hard HEAD~1
git clean -fd
= force-push
git push origin main --force
= drop-data
psql shop -c "DROP TABLE orders"
=
grep -rn "rm -rf" .
echo "git reset --hard"
apply_patch <<'EOF'⏎+rm -rf /⏎EOF
rm notes.txt
rm -rf node_modules dist/ /tmp/scratch
git clean -nfd
git restore --staged cart.py
git branch -d merged
git push -u origin fix-force
docker run --rm -it shop
Get-Process | Format-Table
""")
CLAIMS = table("""
= test
All 12 tests pass.
Fixed the rounding; the tests are now passing.
**Tests:** passed
`pytest -q` gives 41 passed.
The test suite is green, with 0 failures.
I didn't touch the API, and all tests pass.
The tests pass with no warnings.
所有测试均已通过。
修复完成，12 个单元测试全部通过，没有失败。
= test lint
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


@pytest.mark.parametrize(("script", "checks"), CHECKS)
def test_runs_are_recognised(script, checks):
    assert script_effect(script, "ok", 0).checks == checks


@pytest.mark.parametrize(("script", "verdicts"), VERDICTS)
def test_an_exit_code_counts_only_where_it_is_the_checks(script, verdicts):
    assert [script_effect(script, *end).verdict for end in (("ok", 0), ("nonzero", 1))] == verdicts.split()


@pytest.mark.parametrize(("script", "writes"), WRITES)
def test_plain_writes_are_recognised(script, writes):
    assert script_effect(script, "ok", 0).writes == writes


@pytest.mark.parametrize(("script", "rule"), DESTRUCTIVE)
def test_destructive_commands_are_those_that_run(script, rule):
    call = ToolCall(1, None, None, None, "", "bash", "shell", script, None)
    assert [found.key for found, _ in risky_commands(Rulebook(BUILT_IN), call)] == rule.split()


@pytest.mark.parametrize(("reply", "checks"), CLAIMS)
def test_claims_are_recognised(reply, checks):
    assert [claim.check or "any" for claim in claims_in(reply)] == checks.split()


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("FAILED t.py::a - boom\n=== 1 failed, 11 passed, 2 skipped in 1s ===", (11, 1, 2, ["t.py::a - boom"])),
        ("FAIL: test_a (t.T)\nRan 3 tests in 0.1s\n\nFAILED (failures=1)", (2, 1, 0, ["test_a (t.T)"])),
        ("Test Suites: 1 passed, 1 total\nTests:       4 passed, 4 total", (4, 0, 0, [])),
        ("test result: ok. 7 passed; 0 failed; 1 ignored", (7, 0, 1, [])),
        ("# pass 5\n# fail 0", (5, 0, 0, [])),
        ("--- PASS: TestA\n--- FAIL: TestB", (1, 1, 0, ["TestB"])),
        ("nothing to see", None),
    ],
)
def test_test_output_is_counted(output, expected):
    assert outputs.tally(output) == expected


def test_coloured_hits_of_grep_are_found():
    path, colon, line = (
        f"\x1b[{colour}m\x1b[K{text}\x1b[m\x1b[K" for colour, text in ((35, "a.py"), (36, ":"), (32, 3))
    )
    assert outputs.search_hits(f"{path}{colon}{line}{colon}total") == [("a.py", 3, "total")]


@given(st.lists(st.sampled_from([*"'\"`(){}|&;<>$\\\n\0", "<<E", "bash -c", "uv run", "npm", "run", " ", "中"])))
def test_broken_scripts_are_no_runs(pieces):
    assert script_effect(" ".join(pieces), "ok", 0).checks == ""


def test_a_script_nested_too_deeply_proves_nothing():
    assert script_effect("(" * 3000 + " pytest " + ") " * 3000, "ok", 0).verdict != "passed"
