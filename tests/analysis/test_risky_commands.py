"""Which commands can lose work or data."""

import pytest

from sessions_app.analysis.audit.builtin_rules import BUILT_IN
from sessions_app.analysis.audit.matching import risky_commands
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.transcript import ToolCall
from tests.analysis.tables import table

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


@pytest.mark.parametrize(("script", "rule"), DESTRUCTIVE)
def test_destructive_commands_are_those_that_run(script, rule):
    call = ToolCall(1, None, None, None, "", "bash", "shell", script, None)
    assert [found.key for found, _ in risky_commands(Rulebook(BUILT_IN), call)] == rule.split()
