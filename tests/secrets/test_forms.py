"""Credentials as people write them, and ordinary values that look a little like one."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.model.opaque import outlines_differ
from verifier.secrets.masks import MASK, masked_text, shown_value

WORDS = ["Vt4orchidW8", "quiet-heron-lake", "p@ss/w0rd&Zr7#x"]
TEXTS = [
    "db.password=a&{}",
    "db.password = blue horse {}",
    "spring.datasource.password: {}",
    "export API_TOKEN='{}'",
    "PGPASSWORD={} psql -h db",
    "db:\n  password: blue horse {}\n  port: 5432",
    "db:\n  password: |\n    first\n\n    {}\n  port: 5432",
    "db:\n  password:\n    {}\n  port: 5432",
    "db:\n  password:\n    value: {}\n",
    "passwords:\n- {}\nport: 1",
    "key=1\npassword=first\\\n  {}\nport=2",
    'password = "first\n{}"\nport = 2',
    "db: {{user: shop, password: {}}}",
    '{{"user":"shop","password":"{}"}}',
    '{{\n  "clientSecret": "a\\"{}"\n}}',
    '"{{\\"apiKey\\":\\"{}\\"}}"',
    "env:\n- name: DB_PASSWORD\n  value: {}\n",
    '[{{"name": "DB_PASSWORD", "value": "{}"}}]',
    "<server>\n<password>{}</password>\n</server>",
    "<wsse:Password Type='text'>\n  {}\n</wsse:Password>",
    "<secret><![CDATA[<{}>]]></secret>",
    '<Resource username="shop" password="{}"/>',
    '<property name="db.password" value="{}"/>',
    '<entry key="db.password">{}</entry>',
    "<name>fs.s3a.secret.key</name>\n<value>{}</value>",
    "define('DB_PASSWORD', '{}');",
    "$config['password'] = '{}';",
    "'password' => '{}',",
    "port 6379\nrequirepass {}",
    "port 6379\nmasterauth {}\n",
    "rootdn cn=admin\nrootpw {}\n",
    "user app on >{} ~* +@all",
    "machine git.example login shop password {}",
    "db.example:5432:shop:app:{}",
    "ENV DB_PASSWORD {}\nRUN make",
    "CREATE USER app WITH PASSWORD '{}';",
    "CREATE USER app IDENTIFIED BY '{}';",
    "postgres://shop:{}@db:5432/shop",
    "redis://:{}@cache",
    "mongodb+srv://shop:{}@a.example,b.example/shop",
    "jdbc:postgresql://db/shop?user=shop&password={}&ssl=true",
    "jdbc:oracle:thin:scott/{}@db:1521/x",
    "shop:{}@tcp(db:3306)/shop",
    "shop:{}@db:5432/shop",
    "host=db user=shop password={} sslmode=require",
    "Server=db;User Id=sa;Pwd={};",
    "DefaultEndpointsProtocol=https;AccountName=a;AccountKey={}",
    "https://api.example/v1?access_token={}",
    "Authorization: Bearer {}",
    "Authorization: token {}",
    "curl -H 'X-Api-Key: {}' https://api.example",
    'proxy_set_header Authorization "Basic {}";\nlisten 80;',
    "curl -u shop:{} https://api.example",
    "mysql -u root -p{} shop",
    "docker login -u shop -p '{}'",
    "redis-cli -a {} ping",
    "server --db-password {} --port 80",
    "server --password \\\n  {}",
    "server -password={}",
    "define( 'DB_PASSWORD', '{}' );",
    '{{"tokens": ["a", "{}"]}}',
    '["--password","{}"]',
    "args:\n- --password\n- {}\n",
    "passwords:\n  alice: {}\n  bob: {{}}\n",
    "kind: Secret\nstringData:\n  db: {}\n",
    "env:\n- value: {}\n  name: DB_PASSWORD\n",
    'password = """\n{}\n"""\n',
    '{{"password":\n "{}"}}',
    '<property name="password"><value>{}</value></property>',
    '<property name="Keystore Password">{}</property>',
    'PlainLoginModule required user_admin="{}";',
    "userPassword:: {}",
    "port 1\nrequirepass {} # rotate\n",
    "user admin insecure-password {}",
    "stats auth admin:{}",
    "location / {{ proxy_set_header X-Api-Key {}; }}",
    "redis-cli CONFIG SET requirepass {}",
    "aws configure set aws_secret_access_key {}",
    "mc alias set s3 http://minio:9000 admin {}",
    "echo 'root:{}' | chpasswd",
    "echo {} | docker login -u shop --password-stdin",
    "curl -su shop:{} https://api.example",
    'curl -H "PRIVATE-TOKEN:{}" https://api.example',
    "mysql -uroot \\\n  -p{} shop",
    "password={{noop}}{}",
    "Server=db;Pwd={{a;{}}};",
    'password("{}")',
    "exporter:{}@(db:3306)/",
    '"app" "{}"\n"other" "x"\n',
    "x-honeycomb-team={}",
    "basic_auth_users:\n  admin: {}\n",
    "local:redis:6379:0:{}",
    "-Djavax.net.ssl.keyStorePassword={}",
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n{}\n-----END RSA PRIVATE KEY-----",
]
NAMES = """DB_PASSWORD PGPASSWORD dbPass MYSQL_PWD admin_pw requirepass passphrase API_KEY apikey x-api-key clientSecret
SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY githubToken BASIC_AUTH Authorization RABBITMQ_ERLANG_COOKIE credentials tls.key
.pgpass password.txt id_rsa keystore.jks APP_KEY encryptionKey client-key-data API_KEY_PROD PRIVATE_KEY_BASE64
REGISTRY_PULL_PASSWORD VAULT_SECRET_ID PASSWORD_DB_USER VPN_PSK FTPPASS DB_PSW SNMP_COMMUNITY""".split()  # noqa: SIM905


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize("text", TEXTS)
def test_a_credential_inside_a_text_is_masked(text, word):
    shown = masked_text(text.format(word))
    assert word[:5] not in shown and word[-5:] not in shown and "horse" not in shown and "first" not in shown


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize("name", NAMES)
def test_a_name_tells(name, word):
    assert word not in json.dumps(shown_value([{name: word}, {"name": name, "value": word}, {name: [word]}]))


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize(
    "arguments",
    [
        ["--requirepass", "{}"],
        ["-password", "{}"],
        ["--token={}"],
        ["mysql", "-p{}"],
        ["sshpass", "-p", "{}"],
        ["redis-cli", "-h", "cache", "-a", "{}"],
        ["-u", "shop:{}"],
    ],
)
def test_a_flag_tells(arguments, word):
    assert word not in json.dumps(shown_value([each.format(word) for each in arguments]))


@pytest.mark.parametrize(
    "token",
    [
        "ghp_" + "a1" * 18,
        "glpat-" + "b2" * 10,
        "xoxb-" + "1234-" * 4,
        "sk_live_" + "c3" * 12,
        "AKIA" + "D4" * 8,
        "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln",
        "$2y$10$" + "e5" * 26,
        "https://hooks.slack.com/services/T000/B000/" + "f6" * 12,
        "https://" + "07" * 16 + "@errors.example/1",
        base64.b64encode(b"password=Vt4orchidW8").decode(),
    ],
)
def test_a_well_known_token_is_masked_under_any_name(token):
    assert token[-22:-10] not in shown_value(token, "setting")


@pytest.mark.parametrize(
    "value",
    [
        "workers 16",
        "listen 80;\nproxy_pass http://backend:8080;\n",
        "postgres://db:5432/shop?sslmode=require",
        "https://example.com:8443/users/@me",
        "registry.example:5000/shop/web:1.2@sha256:" + "ab" * 32,
        "web:1.2@sha256:" + "ab" * 32,
        "web:1.2@sha256:" + "09" * 32,
        "shop/web@sha256:" + "09" * 32,
        "db:backend:5432",
        "ssh://git@git.example/shop.git",
        "serviceAccount:app@project.iam.example",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:shop/db",
        "cannot get token: connection refused",
        "# Set the password for the admin here\nport: 80\n",
        "password: ${DB_PASSWORD}\nport: 80\n",
        "password_file: /run/secrets/db\ntoken_ttl: 15m\nmax_tokens: 4096\n",
        "auth:\n  enabled: true\nsecret:\n  name: web\n",
        "mkdir -p /data/cache && docker run -p 8080:80 -u 1000:1000 web",
        "--enable-token-auth --port=80",
        ["--token-file", "/run/token", "-p", "8080", "-port=80", "--use-password", "--verbose"],
        {"secretName": "web-tls", "key": "password", "topologyKey": "topology.kubernetes.io/zone"},
        {"name": "PASSWORD_MIN_LENGTH", "value": "12"},
        {"automountServiceAccountToken": False, "bypass": "everything", "pod-template-hash": "5d4f8c7b9d"},
        {
            "MAX_TOKENS": "128000",
            "passwordKey": "db-password",
            "existingSecret": "db",
            "SSH_PUBLIC_KEY": "ssh-rsa AAAB3",
        },
        {"password": {"valueFrom": {"secretKeyRef": {"name": "db", "key": "word"}}}, "secrets": [{"name": "db"}]},
        'secret "web-tls" not found; the token is invalid, so check your password and try again',
        "secrets:\n  - name: db\n    mountPath: /run/db\n",
        {"secrets": ["database", "web-tls"]},
        {"gitCommit": "ab" * 20, "DB_PASSWORD": "$(FROM_SECRET)", "TOKEN": ""},
    ],
)
def test_an_ordinary_value_stays_readable(value):
    assert shown_value(value) == value


def test_the_rest_of_a_text_stays_readable():
    text = "workers: 16\npassword: Vt4orchidW8\nurl: postgres://shop:Vt4orchidW8@db/shop\n"
    assert masked_text(text) == f"workers: 16\npassword: {MASK}\nurl: postgres://shop:{MASK}@db/shop\n"


PIECES = [
    "password",
    "token",
    "=",
    ": ",
    "\n",
    " ",
    '"',
    "'",
    "<",
    ">",
    "\\",
    "x1Y2z3",
    "://",
    "@",
    "-p",
    "|",
    "\r",
    "é",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_an_outline_never_contradicts_its_text(text):
    assert not outlines_differ(masked_text(text), text)
