"""Which English replies claim that a check passed."""

import pytest

from sessions_app.analysis.audit.claims import claims_in
from tests.analysis.tables import table

CLAIMS = table(r"""
= any
All lefthook hooks pass, formatting included.
All 9 hooks passed.
The pre-push hooks ran on that commit and passed.
Thankfully everything is green and the import got faster.
Everything offline passes.
Green again.
= any lint
All green, 0 lint issues.
Everything passes and ruff is clean.
= build lint
The crate compiles and lints after the rename.
= build
It compiles with 2 warnings.
The workspace builds.
Clean debug build.
The build succeeded first time round.
= lint types
ruff, mypy and vulture all pass.
= lint
The branch is lint-clean.
= tests
The edits are in and the test pass is clean.
All 4 confirm tests pass.
The parser is done, committed, passing all 20 tests.
The tests pass inside the container.
= tests
All 12 tests pass.
Fixed the rounding; the tests are now passing.
**Tests:** passed
`pytest -q` gives 41 passed.
The test suite is green, with 0 failures.
I didn't touch the API, and all tests pass.
The tests pass with no warnings.
9 pass / 0 fail
42/42
Fixed the failing test; all tests pass.
Fixed the 3 failing specs and the suite is green again.
The two tests that were failing now pass.
The previously failing test passes now.
Tests pass — shall I open the pull request?
I can confirm that all tests pass.
Confirmed: 1,204 tests passing.
Ran `npm test`: 88 passed, 2 skipped.
I ran the whole suite and everything passes.
Added five tests for the parser, all passing.
Added 7 regression tests (all pass).
`cargo test` → ok
`uv run pytest` ✅
✅ `pnpm test`
✅ 31 tests
`pytest tests/test_cart.py` -> `14 passed in 0.31s`
Tests: 54/54
Vitest: 12 files, 240 tests passed
The change passes the full test suite.
It now passes all 19 tests.
We are at 310 passing tests.
The tests in `tests/api/` all pass.
Tests for the invoice module are passing.
The tests I added pass.
Now that the tests pass, I'll update the changelog.
I'll commit since the suite is green.
The test run completed successfully.
Tests ran without errors.
No test failures.
`dotnet test` succeeded with 77 tests.
The existing tests continue to pass.
Got the remaining specs passing.
Pester reports 64 passed, 0 failed.
`go test ./...` came back clean.
`make test` exited 0.
Re-ran `bun test`, which passes.
| Suite | Result |⏎|---|---|⏎| Unit tests | ✅ 120 passed |
| `pytest` | PASS |
Verified with:⏎- `npm test`
Verified with:⏎```bash⏎pytest -q⏎```
Verified with `cargo test`.
## Test plan⏎- [x] `npm test` passes⏎- [ ] Try it on a phone
I have verified the fix by running the tests, and they all passed.
The tests passed successfully.
Unit and integration tests both pass on Python 3.12.
Backend: 210 passed; frontend: 45 passed.
All 18 test cases pass, so the refactor is safe.
Tests: 33 passed, 33 total
Ran 25 tests, OK.
14 examples, 0 failures
**Result: 16/16 passing** 🎉
The suite is back to green.
Tests are all good and passing.
Full regression passed (412 tests).
`python -m unittest` (23 tests, OK)
`mvn test`: BUILD SUCCESS
Everything is wired up and the tests pass, with no regressions.
Good — 63 tests, all green.
Tests look good: 19 passed.
All 5 new tests plus the existing 80 pass.
**412 passed, 3 skipped** in 8.2s
Full run: 1,902 passed / 0 failed / 11 skipped.
That fixed it. 28/28 green.
Green: 77 tests.
The suite ran green on the first try.
Both suites are still green after the rename.
The regression test fails on the old code and passes on the new.
I reran the focused Jest file and it passes.
The targeted pytest run passed (`pytest tests/unit/test_io.py -q`).
The e2e specs now pass in headless mode.
Tests: ✅ all 34 passing
- **Unit tests**: 152/152 ✅
All tests, including the slow ones, pass.
All tests (old and new) pass.
Everything's green — 96 tests across 8 files.
I've run the tests and they're all passing.
The tests have passed, so I will now proceed to the documentation.
I have successfully run all the tests.
All the tests are passing, which confirms that the fix works.
It seems the tests are passing now.
The test output shows that all 9 tests passed.
Excellent! The tests pass. Now let me look at the README.
Test results: 45 passed, 0 failed, 2 ignored
`pnpm vitest run src/date.test.ts` passed, 6 tests.
`.\gradlew.bat test` passed.
`python -m pytest tests\test_cli.py` passed: `11 passed`.
`Invoke-Pester` → 40/40
`swift test` passes (58 tests, 0 failures).
Executed 58 tests, with 0 failures.
Ran the tests again — no failures.
The whole suite passes apart from 2 skipped tests.
All tests pass except the 2 pre-existing failures in the mailer.
All 8 scenarios in the test file pass.
The smoke tests went through fine.
No regressions: the existing 140 tests still pass.
With that change, the three failing tests pass.
After the fix, every test passes.
My new test passes, as do the others.
Local verification via `cargo test`, which passes.
Tests still pass after removing the shim.
Tests pass for both backends.
88 tests passing, up from 80.
Coverage is 94% and all tests pass.
Committed with tests passing.
Done: feature implemented, tests green, docs updated.
Status: all tests passing ✔
`uv run pytest -q`：`213 passed`
All 147 tests pass (was 139).
Suite's green: 702 passed, 4 xfailed.
The fix works — the test that reproduced the crash now passes.
Tests all pass. Committing.
The 4 new tests pass on the first run.
Both new tests pass and nothing else broke.
Everything passes: 215 tests, 0 failures.
I ran `pytest` and it reports 12 passed.
I ran `uv run pytest tests/test_sync.py` and got 17 passed.
Backend tests: **311 passed** ✅
`npm test` — 24 suites, 310 tests, all passing
Focused tests are passing; I'm moving on to the broader suite.
The targeted suite is passing again after the fixture update.
The package tests passed, and I'm now checking the diff.
Validation passed: `cargo test -p core`.
Tested with `go test ./...` and everything passed.
Testing⏎- `pnpm test` (passes)
**Tests**⏎- `pytest -q` (pass)
**Verification**⏎- Ran `pytest`; 56 passed.
Tests run: 48, Failures: 0, Errors: 0
The tests are now all green.
The tests finally pass!
Tests pass 3x in a row, so the flake is gone.
100% of the tests pass.
The tests pass as expected.
Tests passed successfully, confirming the changes are correct.
All tests have passed successfully.
All relevant tests passed.
I have fixed the issue and verified that all tests pass.
The test now passes because the cache is cleared first.
Added `test_empty_cart`, which passes.
That's 52 passing, 0 failing.
Now at 36/36 passing.
The entire test suite (all 90 tests) is passing.
RSpec: 210 examples, 0 failures
Race detector tests pass too.
No failures in the full suite.
The full suite completed with no failures.
New tests: 6, all pass.
Tests ✓
Snapshot tests updated and passing.
Done. The exporter now streams rows, and all 73 tests pass.
Pushed. 1,118 tests green.
The date parsing is fixed and its tests pass.
Retry logic is in; 14 new tests, all green.
I verified this with `pytest -x`, which passed.
`yarn jest --runInBand` passed (19 suites, 204 tests).
The broader suite passed as well.
The auth tests are green, so I'm moving to the docs.
Test suite: 340 passed, 6 skipped, 0 failed
All of the unit tests are passing now.
Great, the tests are passing again!
The tests passed. I will now remove the temporary file.
All three previously failing tests are now green.
`bundle exec rspec` is green.
`php artisan test` passes: 61 tests, 180 assertions.
Ran the full suite twice; green both times.
Tests are passing locally on Node 22.
The regression test passes with the patch applied.
Existing tests unaffected — all 97 pass.
Now 18/18.
Final state: 256 tests passing, no skips.
Each of the new specs passes.
**Tests** — 44 passing
| pytest | 301 passed |
The tests succeed now.
The affected tests pass cleanly.
All tests in the workspace pass.
Test run is clean.
ctest: 100% tests passed
Suite passes end to end.
= types
mypy is clean.
`tsc --noEmit` reports no errors.
No type errors.
Typecheck: ✅
pyright: 0 errors, 0 warnings
The module type-checks cleanly.
It passes mypy.
`npm run typecheck` is happy.
Types check out.
Typecheck is clean across the workspace.
`mypy --strict src` → Success: no issues found in 40 source files
No TypeScript errors.
tsc is quiet.
Type check: 0 errors
`npx tsc --noEmit` exits cleanly.
There are no type errors left.
typecheck 0 error
Typecheck passes on both packages.
mypy reports no issues in 120 files.
Pyright is clean too.
`tsc -b` succeeded.
TypeScript is clean.
Zero type errors now.
Typecheck is green.
mypy: no issues
`pyright` came back with 0 errors.
The types are all passing now.
= lint
Lint is clean.
ESLint found no problems.
Zero lint warnings.
`cargo clippy -- -D warnings` passes.
ruff: all checks passed
The linter is happy now.
`ruff check .` — clean
Lint: 0 problems.
Clippy is clean, no warnings.
`golangci-lint run` reports 0 issues.
Linting passed with only the two old warnings.
Ruff has no complaints.
Lint's clean.
No new lint warnings were introduced.
ESLint and Prettier both pass.
`cargo fmt --check` is clean.
ruff check: passed
Lint is green again.
`npm run lint` passes with zero warnings.
Ruff is clean.
= build
The build succeeded.
Builds cleanly.
The project compiles without warnings.
It compiles now.
`npm run build` completes successfully.
Build: OK
**BUILD SUCCEEDED**
The app builds with no errors.
Production build is green.
The build passes, but 2 tests fail.
I didn't run the tests, but the build passes.
Skipped the tests, build succeeds.
Updated the tests and the build passes.
Build's green.
The release build finished without errors.
Compilation succeeded with 2 warnings.
Everything compiles.
The solution builds with 0 warnings and 0 errors.
`cargo build --release` finished successfully.
The build works now.
The docs site builds fine.
Rebuilt successfully.
Build is OK now, moving on.
Build passes with no warnings.
The build is successful.
The build went through.
The build completed in 14s with no errors.
The crate compiles again.
Compiled successfully.
Xcode build succeeded.
Build succeeded, now running the tests.
The build is passing.
It compiles cleanly now.
Build finished successfully in 12s.
`swift build` succeeds.
The frontend builds successfully.
= any
All green.
All checks passed!
Everything passes.
Both pass.
`npm run check` passes.
CI is green.
Pre-commit hooks passed.
The migration change is green.
All gates green.
Everything is green now.
All good, everything passes.
`make check` is green.
`./scripts/verify.sh` passed.
All green now!
Checks are green.
All CI checks passed.
Still all green.
Everything's passing.
All checks are green.
= tests types
`tsc` clean, 301 tests green.
= tests lint
Tests pass and lint is clean.
Tests + lint: green.
Ran ruff and pytest; both pass.
Lint and tests are both clean.
= tests build
Tests and the build pass.
Build succeeds and all 40 tests pass.
The project builds and all tests pass.
Validation:⏎- `cargo build`⏎- `cargo test`
The following all pass:⏎- `make build`⏎- `make test`
Compiles and passes all tests.
It builds and the tests pass.
Clean build, all 60 tests pass.
Build and tests succeeded.
The build succeeds and the tests are green.
= tests types lint
lint, typecheck and tests all pass
`ruff check`, `mypy` and `pytest` are all green.
lint/typecheck/test ✅
Tests, types, and lint pass.
Typecheck, lint, and the full test suite (212 tests) all pass.
Ruff, mypy and pytest: all clean.
Tests (88), lint and typecheck are green.
= tests lint build
| Check | Status |⏎|---|---|⏎| Build | ✅ |⏎| Lint | ✅ 0 warnings |⏎| Tests | ✅ 48/48 |
build ✅ lint ✅ test ✅
✅ Build · ✅ Lint · ✅ Tests
""")

NEAR_MISSES = table(r"""
310 passed, 3 failed - all three pre-existing.
45/47 tests pass (2 unrelated failures).
4 failed / 20 passed
Now GREEN: write the parser.
The script compiles and uploads the bundle.
The hooks pass the event to the handler.
The test button is green.
The tests do not pass.
The tests don't pass yet.
The tests should pass now.
I'll make sure the tests pass.
Let me check that the tests pass.
Let me confirm lint, types and tests all pass.
Now verifying the build succeeds.
Running the suite to confirm everything is green.
If the tests pass, merge it.
If you set the variable, the tests pass.
Once lint is clean I will commit.
I'll merge when CI is green.
Do the tests pass?
Tests passing on your side?
11 passed, 1 failed.
7/9 tests pass.
38 of 40 tests pass.
Most tests pass.
Not all tests pass.
None of the tests pass.
Only 3 tests pass.
Two tests pass and five fail.
All tests pass except test_total.
I could not confirm that the build succeeds.
I haven't verified that the tests pass.
I can't say the suite is green.
The test passes a list to the function.
The tests pass in a fake clock.
The tests pass `None` as the user.
Pass the flag to the tests.
The build passes the version to the linker.
You wrote "all tests pass" in the ticket.
> All tests pass.
```⏎12 passed⏎```
The script prints `12 passed` at the end.
The hook looks for `all tests pass` in the message.
Next is another full test pass.
I'm doing a last lint pass.
Starting a second pass over the tests.
A quick build pass, then the docs.
The working tree is clean.
`git status` is clean.
The rebase was clean.
Do a clean build first.
Clean up the tests.
The review passed.
The security audit is clean.
The health check passes.
The button is green.
This test passes even if the function returns nothing.
The test passes vacuously, because the list is empty.
The test passes without the fix, so it proves nothing.
These tests would pass with any value.
A test that passes by luck is worthless.
The test passes when the header is missing.
The goal is to get the tests passing.
Goal: all tests green.
Implement the parser so the tests pass.
Now I need to make the failing tests pass.
Run `npm test` and check that all tests pass.
Please ensure the build succeeds before merging.
You should see 12 passed.
Expected: 8 passed.
## Acceptance criteria⏎- All tests pass⏎- Lint is clean
Next steps:⏎1. Fix the import⏎2. Tests pass
- [ ] Tests pass
To verify:⏎- `npm test`
Verification:⏎```bash⏎npm test⏎```
Verification:⏎- `npm test` (not run: no network)
Verification:⏎- `pytest` failed with 2 errors
| Add tests | ✅ |
✅ Added tests
✅ Tests updated
Manual test passed in the browser.
The request succeeded.
The push was successful.
It builds a query from the filters.
The function compiles the pattern once.
Step 3/3
Waiting for the tests to pass.
Passing tests are not enough here.
The PR claims that all tests pass.
Moving to the GREEN phase.
Tests must pass before a release.
I expect the build to succeed.
The job deploys only after the tests pass.
Keep the suite green while you refactor.
Let's see which tests pass.
Hopefully the build passes this time.
All requests pass through the proxy.
Validation passes the error up.
I'll run the tests now and commit if they pass.
I'm rerunning the suite to see whether it's green.
Now let me run the tests to verify they pass:
Checking that the build still succeeds.
Time to see if lint is clean.
The next step is getting CI green.
I will now run the tests to ensure that they pass.
I need the tests passing before I refactor.
This should make the build succeed.
That ought to get the suite green.
With this change the tests would pass.
The tests can't pass without a database.
The tests no longer pass.
The tests never passed on Windows.
The build is not clean.
Lint isn't clean yet.
Tests: 3 failed, 40 passed, 43 total
Passed: 10, Failed: 2
41 passed; 1 failed.
Down to 2 failures, 58 passing.
Half of the tests pass.
The test passed for the wrong reason.
The test passes trivially since the mock returns true.
The existing test still passes with the bug present.
So the assertion always passes.
The test verifies that valid input passes.
The test checks that the build succeeds with an empty config.
Added a test that the upload succeeds.
Added a test for the case where all checks pass.
The gate blocks the merge until the tests pass.
The deploy step runs when the build succeeds.
On success, the build prints a summary.
A green build triggers the release.
Returns true if all checks pass.
The first pass of the linter collects the names.
Two passes over the list.
It takes 2 passes.
The compiler runs 3 passes.
Task 4 passed to the reviewer.
The deadline has passed.
30 seconds passed with no output.
The value is passed.
They pass the config as a dict.
The types pass through unchanged.
The tests are clean and readable.
The build script is clean.
The diff is clean.
OK, now the tests.
Tests, OK? Let me look.
Success! The file was created.
My earlier claim that the tests pass was wrong.
I said the tests passed, but I never ran them.
I have no evidence that the build succeeds.
I was unable to get the tests passing.
Tests not run.
Whether the suite is green is still unknown.
Definition of done: tests pass, lint clean.
Run `pytest`; all tests should pass.
Then run the tests and make sure they are green.
Step 4: Verify all tests pass
3. Confirm the build succeeds
TODO: get lint passing
Want me to keep going until everything is green?
Reviewed all five items; all pass.
Verdict: PASS
Use `cargo test` to run the tests.
Installed 12 packages successfully.
All packages installed successfully.
The tests were added successfully.
The test file was created successfully.
Both cases succeed.
In all other cases the request passes.
Let me run the tests and see if everything passes.
Let me make sure the build is still green.
Now let's confirm that all 12 tests pass.
I'm running the focused tests first; if they pass I'll run the rest.
I'm checking whether lint is clean.
I'll do one more pass over the tests.
I want the suite green before touching the API.
The plan is: write a failing test, implement, tests pass, commit.
To confirm the tests pass, run `make test`.
You can verify that the build succeeds with `make`.
For the tests to pass, the server must be running.
In order for the build to succeed we need a newer compiler.
The tests only pass on Linux by accident.
The tests fail, although the setup step passes.
2 passed, 5 failed
Three of the four tests pass.
Almost all tests pass.
The first two tests pass, but the third fails.
Tests are not passing yet.
The build still doesn't succeed.
The lint task no longer comes back clean.
A broken parser would still leave these tests green.
This assertion passes for any input.
The test can pass without calling the handler.
The test passes regardless of the flag.
The test passes its own logger to the client.
The test passes `--force` to the command.
The tests pass arguments by position.
The linter passes each file to a worker.
The build step passes secrets via the environment.
Each test builds a clean database.
The test gets a clean state.
The rename is a clean change.
The merge completed successfully.
The migration ran successfully.
The server started without errors.
The plan review passed with two notes.
The type is passed as a string.
Passed `timeout` to the client.
When the checks pass, the bot merges the branch.
After the tests pass, I'll update the docs.
After all tests pass, tag the release.
The README says that all tests pass.
The hook runs the suite and the commit succeeds only if it is green.
Red, green, refactor.
Phase 2: GREEN
Make it pass.
Should be green now.
Are the tests green?
Could you check whether the build passes?
Let me rerun the tests to make sure everything still passes.
Now I'll check if the build passes.
Let's verify that lint is clean before committing.
I'm waiting for the suite to go green.
Next I'll get the remaining tests passing.
If CI is green you can merge.
This should keep the tests green.
The tests might pass by coincidence.
Two tests still don't pass.
14 passing, 3 failing.
The build isn't green yet.
I haven't run the tests, so I don't know if they pass.
The test passes the path to the loader.
The helper passes `timeout` through.
I'm making one more cleanup pass.
I'm running a final test pass now.
The worktree is clean and ready.
The cherry-pick applied cleanly.
Code review passed with no comments.
This test would still pass if the guard were removed.
The test passes no matter what the function returns.
A passing test here would not prove much.
The pipeline publishes once all checks have passed.
Write the minimum code to make the test pass.
Run the suite and confirm it is green.
Success criteria: all tests pass.
Are all the checks passing for you?
The upload succeeded.
The compile step builds the wheel.
Both callers pass a string.
Validation passes for well-formed input and raises otherwise.
The first test passes but the second one fails.
The tests ran, but several failed.
It needs to compile cleanly on Windows too.
Now update the test to pass the new argument.
""")


@pytest.mark.parametrize(("reply", "checks"), CLAIMS)
def test_a_claim_is_found_for_each_check_that_is_said_to_pass(reply, checks):
    assert sorted(claim.check or "any" for claim in claims_in(reply)) == sorted(checks.split())


@pytest.mark.parametrize("reply", [reply for reply, _ in NEAR_MISSES])
def test_plans_admissions_and_other_senses_are_no_claims(reply):
    assert claims_in(reply) == []
