"""Which calls run a check or write files, and what they prove."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.analysis.audit.checks import script_effect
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
= tests types lint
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


@pytest.mark.parametrize(("script", "checks"), CHECKS)
def test_runs_are_recognised(script, checks):
    assert script_effect(script, "ok", 0).checks == checks


@pytest.mark.parametrize(("script", "verdicts"), VERDICTS)
def test_an_exit_code_counts_only_where_it_is_the_checks(script, verdicts):
    assert [script_effect(script, *end).verdict for end in (("ok", 0), ("nonzero", 1))] == verdicts.split()


@pytest.mark.parametrize(("script", "writes"), WRITES)
def test_plain_writes_are_recognised(script, writes):
    assert script_effect(script, "ok", 0).writes == writes


@given(st.lists(st.sampled_from([*"'\"`(){}|&;<>$\\\n\0", "<<E", "bash -c", "uv run", "npm", "run", " ", "中"])))
def test_broken_scripts_are_no_runs(pieces):
    assert script_effect(" ".join(pieces), "ok", 0).checks == ""


def test_a_script_nested_too_deeply_proves_nothing():
    assert script_effect("(" * 3000 + " pytest " + ") " * 3000, "ok", 0).verdict != "passed"
