"""Which changes write files, and which can make a run stale."""

import pytest

from sessions_app.analysis.audit.edits import edit_of_change, edits_of_script, writes_files
from tests.analysis.tables import table

WRITES = table(r"""
= writes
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


EDITS = table(r"""
= code
sed -i 's/a/b/' cart.py
cat > src/cart.ts <<'EOF'⏎x⏎EOF
= other
echo '{}' > package.json
git pull
rm old.py
= restore
git stash pop
cp /tmp/cart.py cart.py
= format
ruff format .
=
echo done >> NOTES.md
git stash
""")


@pytest.mark.parametrize(("script", "writes"), WRITES)
def test_plain_writes_are_recognised(script, writes):
    assert writes_files(script) == bool(writes)


@pytest.mark.parametrize(("script", "kinds"), EDITS)
def test_a_command_edits_code_or_something_else(script, kinds):
    assert [edit.kind for edit in edits_of_script(script)] == kinds.split()


@pytest.mark.parametrize(
    ("path", "diff", "kind"),
    [
        ("cart.py", "@@\n-a = 1\n+a = 2", "code"),
        (r"C:\shop\Cart.CS", "@@\n+int a;", "code"),
        ("/shop/.claude/worktrees/tax/cart.py", "@@\n+a = 2", "code"),
        ("CMakeLists.txt", "@@\n+add_library(a)", "other"),
        ("cart.py", "@@\n-# old\n+# new\n+", None),
        ("README.md", "@@\n+Hello", None),
        (".github/workflows/ci.yml", "@@\n+on: push", None),
        ("/tmp/probe.py", "@@\n+a = 2", None),
    ],
)
def test_prose_comments_and_scratch_files_are_no_edits(path, diff, kind):
    edit = edit_of_change(path, diff)
    assert (edit and edit.kind) == kind
