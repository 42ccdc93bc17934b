import pytest

from sessions_app.formatting.calls import short_subject
from sessions_app.formatting.shortening import short_command, short_path


@pytest.mark.parametrize(
    "start",
    [
        "cd /srv/shop && ",
        "cd /srv/shop\n",
        "cd /srv/shop &&\\\n  ",
        'cd "/srv/my; shop" && ',
        "cd /srv/my\\ shop; ",
        "cd /srv && cd shop && ",
        "cd shop 2>/dev/null || exit 1\n",
        "cd C:\\code\\商店\r\n",
        "cd /d D:\\my code\\shop && ",
        "Set-Location -LiteralPath 'C:\\my code'; ",
        "  pushd shop && ",
    ],
)
def test_a_command_drops_its_leading_cd(start):
    assert short_command(f"{start}make test") == "make test"


@pytest.mark.parametrize(
    "command",
    ["cd shop", "cd shop;", "cdk deploy && ls", "make && cd out && ls", 'cd "$(./setup)" && ls', "cd a || mkdir a; ls"],
)
def test_any_other_cd_stays(command):
    assert short_command(command) == command


def test_the_lines_of_a_script_share_one_line():
    assert short_command("make \\\n  test\n\nls") == "make test ↵ ls"


def test_a_long_command_keeps_the_names_of_its_files():
    command = f"head -n 40 /opt/{'plugins/' * 20}review/guide.md"
    assert short_command(command) == "head -n 40 …/plugins/plugins/plugins/review/guide.md"


def test_a_web_address_in_a_command_keeps_its_host():
    command = f"curl https://example.org/{'part/' * 20}install.sh"
    assert short_command(command) == command


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("src/cart.py", "src/cart.py"),
        ("packages/shop/src/cart.py", "…/src/cart.py"),
        ("C:\\packages\\shop\\src\\cart.py", "…\\src\\cart.py"),
        ("src/a_very_long_file_name.py", "…/a_very_long_file_name.py"),
    ],
)
def test_a_path_is_cut_at_its_start(path, shown):
    assert short_path(path, 16) == shown


def test_a_file_that_a_patch_deletes_and_adds_again_is_named_once():
    assert short_subject("edit", "/shop/src/cart.py\n/shop/src/cart.py", "/shop") == "src/cart.py"
