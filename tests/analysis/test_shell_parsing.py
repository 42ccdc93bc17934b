"""Which commands a script runs, and how."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.analysis.shell.parsing import commands


def lines(script, flag="words"):
    return [command.line for command in commands(script) if getattr(command, flag)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("bash <<'END'\ncd web\nnpm test\nEND", ["bash", "cd web", "npm test"]),
        ("sh <<< 'make all'", ["sh", "make all"]),
        ("echo 'make all' | sudo sh", ["echo make all", "sh", "make all"]),
        ("cat <<END | bash -s\nmake\nEND", ["cat", "bash -s", "make"]),
        ("bash setup.sh <<END\nyes\nEND", ["bash setup.sh"]),
        ("python3 <<END\nmake\nEND", ["python"]),
        ("eval 'make all'", ["eval make all", "make all"]),
        ("wsl -d Debian -- bash -lc 'make all'", ["wsl -d Debian -- bash -lc make all", "make all"]),
        ("wsl --unregister Debian", ["wsl --unregister Debian"]),
        (r"find . -exec gofmt -l {} \;", ["find . -exec gofmt -l {} ;", "gofmt -l {}"]),
        ("docker exec -it web sh -c 'cd app; make'", ["cd app", "make"]),
        ("echo $(date) done", ["date", "echo $(date) done"]),
        ("ls a 2>/dev/null b", ["ls a b"]),
        ("curl -H 'Content-Type: a' x | grep 'a\\.b'", ["curl -H Content-Type: a x", "grep a\\.b"]),
    ],
)
def test_bash_commands_are_found_in_order(script, expected):
    assert lines(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("if (Test-Path web) { npm test } else { make }", ["Test-Path web", "npm test", "make"]),
        ("if($ok){npm test}else{make}", ["npm test", "make"]),
        ("foreach ($p in 'a','b') {\n  dotnet test $p\n}", ["dotnet test $p"]),
        (
            "try { Push-Location web; npm test }\nfinally { Pop-Location }",
            ["Push-Location web", "npm test", "Pop-Location"],
        ),
        ("& { npm test } 2>&1 | select -Last 5", ["npm test", "Select-Object -Last 5"]),
        ("gci | % { node $_ }", ["Get-ChildItem", "ForEach-Object { node $_ }", "node $_"]),
        ("$out = npm test 2>&1; $out", ["npm test"]),
        ("$env:CI='1'; NPM.CMD test", ["npm test"]),
        ("@'\nit's; make\n'@ | set-content a.txt", ["Set-Content a.txt"]),
        ("REMOVE-ITEM a,b", ["Remove-Item a b"]),
        ("& 'C:\\My Tools\\MSBuild.exe' a.sln `\n  /m # make", ["msbuild a.sln /m"]),
        ("function Check { npm test }; Write-Host 'a; b'", ["Write-Host a; b"]),
        ('powershell -NoProfile "cd web; npm test"', ["cd web", "npm test"]),
        ('cmd /c "cd /d C:\\shop & if exist web (npm test) & rem make"', ["cd /d C:/shop", "npm test"]),
        ("cmd //c 'for %p in (a b) do dotnet test %p'", ["dotnet test %p"]),
    ],
)
def test_windows_commands_are_found_in_order(script, expected):
    assert lines(script) == expected


@pytest.mark.parametrize(
    ("script", "flag", "expected"),
    [
        ("ssh -p 22 box 'cd app && make'; ls", "remote", ["cd app", "make"]),
        ("ssh box <<END\nmake\nEND", "remote", ["make"]),
        ("kubectl -n a exec web -- sh -c 'make all'", "remote", ["make all"]),
        ("a && b > log 2>&1 &\nc", "background", ["a", "b"]),
        ("Start-Job { npm test }; ls", "background", ["npm test"]),
        ("Start-Process npm -ArgumentList 'run','dev'", "background", ["npm run dev"]),
        ("a && b 2>&1 | c; d || e", "conditional", ["b", "c"]),
        ("a && (b; c)", "conditional", ["b"]),
        ("a; if ($?) { b }", "conditional", ["b"]),
        ("a && b 2>&1 | c", "decisive", ["a", "c"]),
        ("a || exit 1; b; c", "decisive", ["a", "c"]),
        ("a\nif ($LASTEXITCODE -ne 0) { throw 'no' }\nb", "decisive", ["a", "b"]),
        ("try { a } finally { b }", "decisive", []),
        ("cat <<END | a && b\nx\nEND", "filters", ["a"]),
    ],
)
def test_commands_say_how_they_run(script, flag, expected):
    assert lines(script, flag) == expected


@pytest.mark.parametrize(
    "script",
    [
        "psql <<END\nselect 1;\nEND",
        "echo 'select 1;' | psql",
        "@'\nselect 1;\n'@ | psql",
        "ssh db psql <<< 'select 1;'",
    ],
)
def test_a_command_has_the_text_that_it_is_given(script):
    assert commands(script)[-1].stdin.strip() == "select 1;"


def test_quotes_keep_an_operand_whole():
    assert commands('ls "a b" c*')[0].quoted == "ls 'a b' c*"


def test_a_subshell_keeps_its_folder_to_itself():
    found = commands("cd web; (cd ../api; make); make")
    assert [command.folder for command in found if command.program == "make"] == ["api", "web"]


def test_the_scripts_own_variables_are_filled_in():
    assert commands('top=/srv; for d in a b; do ls "$top/$d" $HOME; done')[0].expanded == (
        "ls",
        "/srv/a",
        "/srv/b",
        "$HOME",
    )


PIECES = [
    *"'\"`(){}|&;<>$\\\n=,%@",
    "$a",
    "if",
    "for",
    "do",
    "in",
    "set",
    "foreach",
    "ssh",
    "eval",
    "cmd /c",
    "@'\n",
    " ",
]


@given(st.sampled_from(["", "Get-Item a;", "cd /d a &"]), st.lists(st.sampled_from(PIECES)), st.sampled_from(["", " "]))
def test_broken_scripts_invent_no_commands(start, pieces, gap):
    assert "make" not in lines(start + gap.join(pieces))
