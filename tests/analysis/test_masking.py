import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.analysis.masking.masker import MARK, Masker
from tests.support.fake_secrets import KEY, RANDOM

KEY_LINES = [(RANDOM * 3)[at : at + 64] for at in range(3)]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("use {} now", KEY),
        ("密钥是{}。", KEY),
        (r'"line\n{}"', KEY),
        ("?next=a%20{}", KEY),
        *(("({})", prefix + RANDOM) for prefix in ("sk-ant-api03-", "sk-proj-", "AIza", "ghp_", "glpat-", "hf_")),
        ("id {}.", "AKIA" + "Q7ZR2LM9XC4VB8NK"),
        ("got {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("curl -H 'Authorization: Basic {}' x", "dXNlcjpwdw=="),
        ("send Bearer {} with it", RANDOM),
        ("Cookie: {}\nHost: x", f"sid={RANDOM}; theme=dark"),
        ("postgres://app:{}@db:5432/shop", "p@ss:word"),
        ("redis://:{}@cache", "swordfish"),
        ("curl -s -u admin:{} x", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("login --password {} --verbose", "hunter22"),
        ("export DB_PASSWORD={}\n", "swordfish"),
        ("  POSTGRES_PASSWORD: {}\n", "swordfish"),
        ("password: {}", "hunter2"),
        ("İİİ the password is {}.", "hunter22"),
        ("数据库密码：{}，谢谢", "hunter22"),
        ('password: str = "{}"', "correct horse battery"),
        (r"{{\"password\": \"{}\"}}", "swordfish"),
        ("config['api_key'] = '{}'", "abcdef123456"),
        ("Server=db;Password={};Pooling=1", "swordfish"),
        ("<password>{}</password>", "hunter22"),
        ("aws_secret_access_key = {}", f"/{RANDOM}+x"),
        ("https://x.test/a?access_token={}&page=2", RANDOM),
        ("SECRET_KEY = '{}'", "django-insecure-a(b)c#1" * 9),
    ],
)
def test_only_the_secret_is_masked(template, secret):
    masker = Masker()
    assert masker.text(template.format(secret)) == template.format(MARK)
    assert masker.count == 1


@pytest.mark.parametrize(
    "text",
    [
        "password = request.POST['password']",
        "def login(user: str, password: str, token: Token | None = None):",
        "connect(password=password, api_key=settings.API_KEY2)",
        "if password == other1 or token != 'x':",
        'api_key = os.environ["DEEPSEEK_API_KEY"]',
        "DB_PASSWORD=${DB_PASSWORD} API_KEY=$API_KEY TOKEN=$(cat token)",
        "API_KEY=your_api_key_here OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        '{"password": "Enter your password", "max_tokens": 100000000}',
        "const token = await getToken(); const secret = base64Secret;",
        "--- PASS: TestCheckout2 (0.01s)",
        "PWD=/home/dev/shop2 SSH_KEY=~/.ssh/id_ed25519",
        "class='sk-loading-spinner-extra-large' task-0123456789abcdef0123456789",
        "commit 3f2a9c1d5e7b4a6f8c0d2e4f6a8b0c1d3e5f7a9b key=3f2a9c1d5e7b",
        "http://localhost:8000?to=a@b.test git@host.test:a/b.git https://user:${PASS}@host",
        "Authorization: Bearer $TOKEN, with bearer authentication-middleware",
        f'if text.startswith("{BEGIN}"): return load(text)',
        "\x1b[31mplain red\x1b[0m\r\n",
    ],
)
def test_ordinary_code_is_left_alone(text):
    assert Masker().text(text) == text


def test_a_private_key_is_one_secret_however_it_is_written():
    masker = Masker()
    lines = [BEGIN, *KEY_LINES, "tail==", END]
    numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines))
    for text in ("\n".join(lines), "\\n".join(lines), "\n+".join(lines), numbered, "\n".join(lines[:3])):
        masked = masker.text(f"{text}\nand then it went on")
        assert RANDOM[4:12] not in masked and "tail" not in masked and masked.endswith("and then it went on")
    assert masker.count == 1


def test_colour_codes_do_not_hide_a_secret():
    assert Masker().text(f"\x1b[1;31msk-\x1b[0m{RANDOM}") == MARK


def test_a_secret_inside_an_escape_code_is_masked():
    assert RANDOM not in Masker().text(f"\x1b]8;;https://x.test/?token={RANDOM}\x07link")


@pytest.fixture
def masker():
    """A masker that has seen a random token and a password that is an ordinary word."""
    masker = Masker()
    masker.text(f"TOKEN={RANDOM} DB_PASSWORD=postgres")
    return masker


def test_a_known_secret_is_masked_without_its_name_unless_it_is_a_word(masker):
    assert masker.text(f"echo {RANDOM} to postgres") == f"echo {MARK} to postgres"
    assert masker.count == 2


def test_the_start_of_a_known_secret_is_masked_in_cut_text(masker):
    start = "Deploy the shop to staging with"
    assert masker.cut_text(f"{start} {RANDOM[:5]}…") == f"{start} {MARK}"
    assert masker.count == 2


def test_the_start_of_an_unknown_key_is_masked_in_cut_text():
    assert Masker().cut_text(f"use {KEY[:12]}") == f"use {MARK}"


def test_field_names_show_secrets_in_data():
    data = {"db": {"password": "swordfish", "port": 1}, "env": [{"name": "API_KEY", "value": "abcdefgh"}], KEY: None}
    masked = {"db": {"password": MARK, "port": 1}, "env": [{"name": "API_KEY", "value": MARK}], MARK: None}
    assert Masker().data(data) == masked


@pytest.mark.parametrize(
    "piece",
    ["eyJ-", "sk-x", "token=", "password='", "a://b:", "curl ", "mysql ", BEGIN, "bearer ", "\x1b[", "\x1b]", " ", "A"],
)
def test_repetitive_text_ends_and_what_follows_is_masked(piece):
    # A pattern that rescanned the rest of the text at each repeat would need minutes for this.
    assert RANDOM not in Masker().text(f"{BEGIN} password{piece * (200_000 // len(piece))}\n\n{KEY}")


@given(st.text(), st.text())
def test_a_key_is_masked_in_any_surroundings(before, after):
    assert RANDOM not in Masker().text(f"{before}\n\n{KEY} {after}")
