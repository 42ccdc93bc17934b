import pytest

from sessions_app.analysis.masking.masker import MARK, Masker
from tests.support.fake_secrets import RANDOM

SECRET = RANDOM[:14]
# In each shape, @@ stands for the secret.
SHAPES = [
    "DB_PASSWORD=x7&@@",
    "export ADMIN_PASSWORD=q1w;@@",
    "REDIS_PASS=a,b<@@",
    "db.password=p\\@@",
    "SMTP_PASSWORD=(@@",
    "password: my pass @@",
    "JWT_SECRET=ab&@@ npm start",
    "MYSQL_PWD=@@ mysql shop",
    "CREATE USER app WITH PASSWORD '@@';",
    "ALTER USER 'a'@'%' IDENTIFIED BY '@@';",
    "CREATE USER scott IDENTIFIED BY @@;",
    "ALTER USER a IDENTIFIED WITH mysql_native_password BY '@@';",
    "CREATE LOGIN a WITH PASSWORD = N'@@';",
    "SET PASSWORD FOR a = PASSWORD('@@');",
    "- name: DB_PASSWORD\n  value: @@",
    '    12→- name: API_TOKEN\n    13→  value: "@@"',
    '{"name": "DB_PASSWORD", "value": "@@"}',
    '{"Key":"api_key","Value":"@@"}',
    "password: |\n  @@",
    "ENV DB_PASSWORD @@",
    'smtp.login("me", "@@")',
    'new NetworkCredential(user, "@@")',
    'DriverManager.getConnection(url, "root", "@@")',
    "vault login @@",
    "zip -P @@ out.zip a.txt",
    r"net use Z: \\files\share /user:me @@",
    "https://sctapi.ftqq.com/SCT12@@.send",
    "ARG NPM_TOKEN=@@",
    "**Password:** `@@`",
    "- **API key**: @@",
    "| password | @@ |",
    "| `DB_PASSWORD` | `@@` | main |",
    "| User | Password |\n|---|---|\n| admin | @@ |",
    '<add key="DbPassword" value="@@" />',
    '<property name="password">@@</property>',
    "<password><![CDATA[@@]]></password>",
    "<key>APIToken</key>\n<string>@@</string>",
    'os.getenv("DB_PASSWORD", "@@")',
    'props.setProperty("db.password", "@@");',
    'user.set_password("@@")',
    "process.env.API_KEY || '@@'",
    'requests.get(url, auth=("me", "@@"))',
    "define('DB_PASSWORD', '@@');",
    '#define WIFI_PASSWORD "@@"',
    "${DB_PASSWORD:-@@}",
    'const token: &str = "@@";',
    "docker login -u me -p @@",
    "redis-cli -h db -a @@ ping",
    "aws configure set aws_secret_access_key @@",
    "gh secret set DEPLOY_TOKEN --body @@",
    "openssl rsa -in a.pem -passin pass:@@",
    "keytool -list -storepass @@",
    "sqlcmd -S db -U sa -P @@",
    "echo @@ | sudo -S ls",
    '["login", "--password", "@@"]',
    'setx DEEPSEEK_API_KEY "@@"',
    'set "DB_PASSWORD=a b@@"',
    '$env:API_TOKEN = "@@"',
    'ConvertTo-SecureString "@@" -AsPlainText -Force',
    "Connect-Db -Password @@",
    "net user bob @@ /add",
    "Server=db;Uid=sa;Pwd={a;@@};",
    "postgres://app:a/@@@db/shop",
    "root:@@@tcp(127.0.0.1:3306)/shop",
    "sqlplus scott/@@@orcl",
    "密码 @@",
    "数据库密码改成 @@ 了",
    "密钥：「@@」",
    "账号/密码：admin/@@",
    "machine api.example login me password @@",
    "     3→  password @@",
    "db.example:5432:shop:app:@@",
    "+localhost:*:*:app:@@",
    "//registry.example/:_authToken=@@",
    "https://@@@@@github.example/a/b.git",
    '{"auths":{"r.example":{"auth":"@@=="}}}',
    "    client-key-data: @@@@@@",
    "bob:$apr1$ab12$@@",
    '{"out":"a\\ndb:5432:shop:app:@@\\n"}',
    "https://open.feishu.cn/open-apis/bot/v2/hook/@@-@@",
    "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=@@",
    "https://oapi.dingtalk.com/robot/send?access_token=@@",
    "https://hooks.slack.com/triggers/T01/123/@@@@",
    "https://discord.com/api/v10/webhooks/123456789012/@@@@@@",
    "https://api.telegram.org/bot123456789:AA@@@@xyz12/getMe",
    "requirepass @@",
    "INSERT INTO users (name, password) VALUES ('a, (b)', '@@');",
    "insert or ignore into `t`(`id`, `api_key`)\nvalues (now(), 'x'),\n  (2, '@@')",
    "INSERT INTO users (name, password) VALUES ('it''s', crypt('@@', gen_salt('bf')))",
    'curl -H "X-Api-Key: @@" x',
]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_secret_is_masked_in_each_syntax(shape):
    assert SECRET[4:10] not in Masker().text(shape.replace("@@", SECRET))


@pytest.mark.parametrize(
    "shape",
    ["db:\n  password: @@\n  port: 1", "spring.datasource.password=@@", "  7→  password: @@  # the old one\n"],
)
@pytest.mark.parametrize("password", ["sunshine", "blue.horse7"])
def test_a_plain_password_is_masked_in_a_file_of_settings(shape, password):
    assert Masker().text(shape.replace("@@", password)) == shape.replace("@@", MARK)


@pytest.mark.parametrize(
    "text",
    [
        "token = next(tokens)",
        "password: str",
        "api_token: Mutex<Option<Key2>>,",
        "connect(\n    password=entered,\n)",
        "connect(\n    password=password\n)",
        "interface Login {\n  password: unknown\n}",
        "The password: something",
        "INSERT INTO users (name, password) VALUES ('someone', %s)",
    ],
)
def test_code_beside_a_secret_name_is_left_alone(text):
    assert Masker().text(text) == text


def test_a_password_with_spaces_is_masked_again_without_its_quotes():
    masker = Masker()
    masker.text("DB_PASSWORD='blue horse staple' pytest")
    assert masker.text("run blue horse staple pytest") == f"run {MARK} pytest"
