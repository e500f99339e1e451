import base64
import json
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.secrets.places import PLACES
from decision_guards.evidence.secrets.vendors import VENDORS
from tests.evidence.secrets.made_up import TOKEN, draw, filled, survives

mask = Masker().text
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))

CREDENTIALS = [
    *(example for place in PLACES for example in place.matches),
    # Environments and settings
    "DB_PASSWORD=<!>",
    "export PGPASSWORD='<!>'",
    "MYSQL_PWD=<> mysql",
    "      - POSTGRES_PASSWORD=<!>",
    "REDIS_PASS: <!>",
    'declare -x ACME_API_TOKEN="<h40>"',
    "ACME_KEY=<h32>",
    "SECRET_KEY_BASE=<h128>",
    "SECRET_KEY = 'django-insecure-<!>(<!>)'",
    "APP_KEY=base64:<b43>=",
    "HEROKU_API_KEY=<h8>-<h4>-<h4>-<h4>-<h12>",
    "AWS_SESSION_TOKEN=<b200>",
    "API_KEY_2=<a32>",
    "ENV ADMIN_PASSWORD <>",
    '$env:API_KEY = "<a32>"',
    "[client]\npassword = <!>",
    "spring.datasource.password=<!>",
    "db:\n  password: <!>\n  port: 5432",
    "password: >-\n  <!>",
    'password = "<!>"  # rotated in May',
    "//registry.example/:_authToken=<h8>-<h4>-<h4>-<h4>-<h12>",
    "_auth=<login>",
    "    client-key-data: <b120>",
    "    token: <a40>",
    "PrivateKey = <b43>=",
    'psk="<!>"',
    "kind: Secret\ndata:\n  anything: <b24>",
    "data:\n  url: <b40>\nkind: Secret",
    "- name: DB_PASSWORD\n  value: <!>",
    # JSON, XML and code
    '{"password":"<!>","user":"app"}',
    "{'apiKey': '<a32>'}",
    '{"auths": {"registry.example": {"auth": "<login>"}}}',
    '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "<!>"}',
    '{"name": "API_TOKEN", "value": "<a32>"}',
    '{"SecretString": "<!>"}',
    '{"refresh_token": "<a64>", "expires_in": 3600}',
    '{"primaryKey": "<b43>=", "keyName": "root"}',
    '{"kty": "EC", "d": "<a43>"}',
    '["run", "--password", "<>"]',
    "<password><></password>",
    "<password\n\tencrypted='no'><></password>",
    "<password><>",
    "<password><><truncated>",
    "<a:apiKey kind='live'><![CDATA[<a32>",
    "<></password>",
    "PGPASSWORD=<>... (truncated)",
    '{"api_key": "<a32>…[1,204 more characters]',
    "mysql -p<>...<output clipped>",
    "DB_PASSWORD=<a9>...[3 more lines]",
    '<wsse:Password Type="text"><></wsse:Password>',
    '<add key="ApiKey" value="<a32>"/>',
    '<Resource username="app" password="<>"/>',
    "<key>Password</key>\n<string><></string>",
    "<name>db.password</name>\n<value><></value>",
    "<key>Password</key><string><>",
    '<p name="password"><><br>',
    '"signtool.exe" sign /p <>',
    "sdlfreerdp /p:<>",
    "my_redis-cli -a <>",
    "define('DB_PASSWORD', '<!>');",
    "'password' => '<!>',",
    'const apiKey: string = "<a32>";',
    'os.environ["API_KEY"] = "<a32>"',
    'os.getenv("DB_PASSWORD", "<>")',
    'config.setPassword("<>");',
    "connect(host='db', password='<!>')",
    '<property name="db.password"><></property>',
    '<meta name="api-key" content="<a32>">',
    'variable "db_password" {\n  default = "<!>"\n}',
    '#define WIFI_PASSWORD "<>"',
    "storePassword '<>'",
    '{"api_keys": ["<a32>", "<a33>"]}',
    "api_keys:\n  - <a32>\n  - <a33>",
    'char password[] = "<>";',
    '{:password "<>"}',
    'password <- "<>"',
    '~ password = "<>" -> "<>"',
    "API_KEY_WEATHER=<h32>",
    "PASSWORD_DB=<a16>",
    "RABBITMQ_ERLANG_COOKIE=<u20>",
    # Records whose other fields tell
    '{"value": "<>", "name": "DB_PASSWORD"}',
    '{"key": "API_TOKEN", "masked": true, "value": "<a32>"}',
    '{"Name": "/prod/db", "Type": "SecureString", "Value": "<!>"}',
    '{"db": {"sensitive": true, "type": "string", "value": "<!>"}}',
    "- value: <>\n  name: SMTP_PASSWORD",
    '<input value="<>" type="password">',
    '{"token": "<a40>", "has_more": false, "expires_in": 60}',
    "/items?token=<a32>&page=2",
    '"next": "/items?page=2&token=<a32>"',
    # Connection strings, URLs and headers
    "Server=db;User Id=sa;Password=<!>;Encrypt=true",
    "Driver={SQL};Uid=sa;Pwd=<>;",
    "Endpoint=sb://x/;SharedAccessKeyName=root;SharedAccessKey=<b43>=",
    "AccountName=x;AccountKey=<b86>==;EndpointSuffix=core",
    "host=db user=app password=<!> sslmode=require",
    "jdbc:mysql://db/x?user=app&password=<>&ssl=true",
    "mongodb+srv://app:<!>@cluster.example/x",
    "https://<h32>@o1.ingest.example/42",
    "grant_type=password&client_secret=<a32>&scope=all",
    "https://x.example/cb#access_token=<a40>&state=1",
    "next=%2Fapi%3Ftoken%3D<a32>%26page%3D2",
    "X-Api-Key: <h32>",
    "PRIVATE-TOKEN: <a20>",
    "Ocp-Apim-Subscription-Key: <h32>",
    "Authorization: <a40>",
    "Proxy-Authorization: Basic <login>",
    "Cookie: theme=dark; sessionid=<l32>",
    "Set-Cookie: connect.sid=s%3A<a32>.<a43>; Path=/; HttpOnly",
    "JSESSIONID=<u32>",
    # Commands and what they print
    "tool --password <!> --verbose",
    "tool --api-key=<a32>",
    "java -Ddb.password=<> -jar app.jar",
    "keytool -storepass <>",
    "aws configure set aws_secret_access_key <b40>",
    "kubectl create secret generic db --from-literal=password=<!>",
    "Secret Key: <b40>",
    "Root Token: <a24>",
    "Unseal Key 1: <b44>",
    "**Password:** `<!>`",
    "\x1b[01;31mPASSWORD\x1b[m=<>",
    "password    <>",
    "NAME   USER   PASSWORD\ndb     app    <>",
    "│ API Key │ <a32> │",
    "user;password\nann;<>",
    "API key (shown once): <a40>",
    'curl -b "session=<a40>" localhost',
    "user,password,role\nann,<>,admin\nbob,<>,viewer",
    " id | api_key\n----+--------\n  1 | <a32>",
    "INSERT INTO users (name, password) VALUES ('ann', '<!>'), ('bob', '<!>');",
    # Tokens of issuers that no table knows
    "using acme_live_<a32>",
    "using zq_<a40> now",
    "using foo-key-<h40>",
    # Private keys
    f"{BEGIN}\n<b64>\n<b64>\n<b10>==\n{END}",
    f"{BEGIN}\n<b64>\n<b64>\n<b30>",
    f"<b64>\n<b64>\n<b10>==\n{END}",
    f"{BEGIN} <b64> <b64> {END}",
    f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n<b64>\n<b64>\n{END}",
    f"     1\t{BEGIN}\n     2\t<b64>\n     3\t<b64>\n     4\t<b10>==\n     5\t{END}",
    f"conf/deployment/certificates/a.pem:{BEGIN}\nconf/deployment/certificates/a.pem-<b64>",
    "    12\t<b64>\n    13\t<b64>\n    14\t<b64>",
    "7→<b70>\n8→<b70>",
    "Private-Lines: 2\n<b64>\n<b40>",
    "b3BlbnNzaC1rZXktdjE<b51>\n<b70>",
]

HARMLESS = [
    "existingSecret: postgres-creds-v2",
    "imagePullSecret: regcred-2024",
    "docker run --name mysql -p127.0.0.1:3306:3306 mysql",
    'docker run --name "mongo" -p 27017:27017 mongo',
    *(example for place in PLACES for example in place.spares),
    "commit <h40>",
    '{"booking_token": "<a40>", "document_token": "<a30>"}',
    '{"items": [{"id": 1}], "token": "<a40>", "has_more": true}',
    '{"pagination": {"token": "<a40>"}}',
    "paging:\n  token: <a40>",
    'Link: <https://example.com/a?token=<a30>>; rel="next"',
    '[{"value": "web-<h12>", "name": "APP"}, {"value": "", "name": "DB_PASSWORD"}]',
    "- name: DB_PASSWORD\n  valueFrom: {}\n- name: BUILD\n  value: <h12>",
    "SECRET_VERSION=<h32>\nAPI_KEY_ID=<a20>\nTOKEN_EXPIRY=3600s\nauthorization: AWS4-HMAC-SHA256",
    "NAME   SECRET         READY\ncert   web-tls-2024   True",
    "1\t-----BEGIN CERTIFICATE-----\n2\t<b64>\n3\t<b64>",
    "1\t<h64>\n2\t<h64>\n3\t<h64>",
    "sha256:<h64>",
    "usage: login <user> <password> [--force]\nmysql -u<user> -p<password> shop_2024\n  <password>  from 8 letters",
    "https://<token>@github.com/acme/a.git\npostgres://app:<password>@db1:5432/shop\n<secret>_backup2\n<token>/v2",
    "<Password>Enter the one from 2024\nVec<Token>::with_capacity(128)\nOption<ApiKey>,\n</password>",
    "API_KEY=sk-abc123... # yours is longer\nTOKEN=<a8>...\npassword: connecting...\nthen run it",
    '"integrity": "sha512-<b86>=="',
    '{"id": "<h8>-<h4>-<h4>-<h4>-<h12>", "etag": "<a32>"}',
    '{"nextPageToken": "<a40>", "next_token": "<b60>", "ContinuationToken": "<a40>", "cursor": "c_<a40>"}',
    "Idempotency-Key: <h8>-<h4>-<h4>-<h4>-<h12>",
    '{"ClientToken": "<h32>", "cache_key": "<h40>", "key": "<h32>", "partitionKey": "<a24>"}',
    '{"id": "chatcmpl-<a29>", "call": "call_<a24>", "session": "cs_test_<a58>", "request": "req_<a32>"}',
    "STRIPE_PUBLISHABLE_KEY=pk_live_<a40>",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5<b48> ann@box",
    "-----BEGIN PUBLIC KEY-----\n<b64>\n<b64>\n-----END PUBLIC KEY-----",
    "-----BEGIN CERTIFICATE-----\n<b64>\n-----END CERTIFICATE-----",
    f'if line.startswith("{BEGIN}"):\n    return load_pem_private_key(line)',
    "GPG_KEY=<u40>",
    '{"token": "0x<h40>", "max_tokens": 4096, "token_type": "Bearer", "eos_token": "<|endoftext|>"}',
    "DB_PASSWORD=${DB_PASSWORD}\nAPI_KEY=<your-api-key>\nTOKEN=your_token_here\nSECRET=changeme\nPASSWORD=********",
    "password: {{ vault_password }}\ntoken: ${{ secrets.GITHUB_TOKEN }}\nsecretName: db-credentials",
    "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxx\nDB_PASSWORD=\nDB_HOST=db1.internal",
    "PWD=/home/ann/work\nOLDPWD=/tmp\nPASSWORD_FILE=/run/secrets/db\nPASSWORD_MIN_LENGTH=12",
    'password = os.environ["DB_PASSWORD"]\ntoken = get_token(user)\nself.password = password',
    "def login(password: str, api_key: Optional[str] = None, token=default_token): ...",
    "private_key: ed25519.Ed25519PrivateKey\nsecret = base64.b64decode(raw)\nconnect(password=args.password)",
    "if password == other_value: pass",
    '{"password": "Passwort", "password_error": "Too short", "new_password": "Enter a new password"}',
    '{"password": {"type": "string"}, "secret": true, "token": null}',
    "password: required\nPassword: must have 8 characters\nFirst pass: 120ms\npass: 12 fail: 0",
    "pip install sk-learn-extras-for-beginners; hf_hub_download_with_retries_enabled",
    "kind: ConfigMap\ndata:\n  mode: production\n---\nkind: Secret\nmetadata:\n  name: db-settings",
    "--- PASS: TestOAuth2Login (0.00s)\n/etc/passwd:root:x:0:0\ntokens: 1500/200000\nPassword: 2024-01-01",
    "password: Yup.string()\nPASSWORD=`cat file`\nPASSWORD=$dbPass1\nimage: api-<h32>",
    "#define ATTR_TOKEN 0x00000040UL\nBAD_PASSWORD = -2146893773\ntypedef SEC_HttpClientFcnV1Struct x;",
    'Or pass :class:`Options`, for columns identified by "aOrderBy".\ntoken: OAuth2Token',
    "root:x:0:0:root:/root:/bin/bash\n/etc/passwd: ASCII text",
    "Cookie: theme=dark; _ga=GA1.2.<d10>.<d10>",
    "secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-<a6>",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "run('mysql -u root -p'+typed_password)",
    "uses: docker://alpine:3.19.1-r0\nimage: oci://app:sha-<h12>\nhttp://localhost:serverPort",
    "https://docs.example/d/<a44>/edit and assets/index-<a32>.js",
]


@pytest.mark.parametrize("template", CREDENTIALS)
def test_a_credential_is_masked_however_it_is_wrapped(template):
    for seed in range(5):
        text, parts = filled(template, seed)
        secrets = [part for part in parts if len(part) > 8]
        text = f"first line\n{text}\nlast line"
        once = json.dumps({"stdout": text, "code": 0})
        for wrapped in (text, text.replace("\n", "\r\n"), once, json.dumps([once])):
            shown = mask(wrapped)
            assert not [part for part in secrets if survives(part, shown)], shown
            assert "first line" in shown
            assert "last line" in shown
            assert mask(shown) == shown
        assert json.loads(mask(once))["code"] == 0
        assert json.loads(json.loads(mask(json.dumps([once])))[0])["code"] == 0


@pytest.mark.parametrize(
    "end", ["...", " (truncated)", "...[512 bytes left out]", "...\nExit code: 0", "…12 Zeichen…rest"]
)
@pytest.mark.parametrize(
    "template",
    [
        *("DB_PASSWORD=<!>", '{"token": "<a40>', "<password><>", "tool --password <>"),
        *(
            "postgres://app:<a16>",
            "redis://:<a24>",
            "mysqldump -p'<>",
            'sqlcmd -U sa -P "<>',
            "jwt.sign(claims, '<a32>",
        ),
        *("CREATE USER a IDENTIFIED BY '<>", "smtp.login('me', '<>", "new PDO('mysql:', 'me', '<>"),
    ],
)
def test_a_credential_at_which_the_output_is_cut_is_masked(template, end):
    text, [secret] = filled(template)
    shown = mask(text + end)
    assert not survives(secret, shown)
    assert shown.endswith(end)
    assert not survives(secret, mask(json.dumps({"stdout": text + end, "code": 0})))


@pytest.mark.parametrize("template", HARMLESS)
def test_a_look_alike_is_untouched(template):
    for seed in range(5):
        text, _ = filled(template, seed)
        assert mask(text) == text
        assert mask(json.dumps(text)) == json.dumps(text)


@pytest.mark.parametrize("vendor", VENDORS, ids=lambda vendor: vendor.prefixes.split()[0])
def test_each_prefix_is_known_and_its_placeholder_is_not(vendor):
    alphabet = re.findall(f"[{vendor.alphabet}]", string.ascii_letters + string.digits)
    for prefix in vendor.prefixes.split():
        assert mask(f"got {prefix}{draw(vendor.shortest, alphabet, prefix)}.") == f"got [MASKED:{vendor.name}-token]."
        assert "MASKED" not in mask(f"got {prefix}{'x' * vendor.shortest}.")


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("postgres://app:<>@db:5432/x", "postgres://app:[MASKED:password]@db:5432/x"),
        ("/v1?api_key=<h32>&page=2", "/v1?api_key=[MASKED:key]&page=2"),
        ("Uid=sa;Pwd=<>;Encrypt=yes", "Uid=sa;Pwd=[MASKED:password];Encrypt=yes"),
        ('{"password": 48151623, "n": 1}', '{"password": "[MASKED:password]", "n": 1}'),
        ('{"password": "a\\"<>", "n": 1}', '{"password": "[MASKED:password]", "n": 1}'),
        ("password: sunshine\nport: 1", "password: [MASKED:password]\nport: 1"),
        ("\ud800 é 漢 TOKEN=<a32> \udfff", "\ud800 é 漢 TOKEN=[MASKED:token] \udfff"),
        ("密码\uff1a<>", "密码\uff1a[MASKED:password]"),
        (f"{BEGIN}\n<b64>\n{END}\nnext", f"{BEGIN}\n[MASKED:private-key]\n{END}\nnext"),
    ],
    ids=range(9),
)
def test_only_the_value_is_replaced(template, expected):
    assert mask(filled(template)[0]) == expected


def test_a_key_in_base64_is_masked_and_a_certificate_is_not():
    key, certificate = (
        base64.b64encode(f"{head}\n{draw(200)}".encode()).decode() for head in (BEGIN, "-----BEGIN CERTIFICATE-----")
    )
    assert mask(f"a: {key}\nb: {certificate}") == f"a: [MASKED:private-key]\nb: {certificate}"


def test_numbered_lines_of_encoded_text_are_no_key():
    body = base64.b64encode(b"The quick brown fox jumps over the lazy dog. " * 5).decode()
    text = "".join(f"{n}\t{body[n * 64 : n * 64 + 64]}\n" for n in range(4))
    assert mask(text) == text


def test_the_neighbours_of_a_value_in_data_count():
    data, value = Masker().data, draw(32)
    for harmless in ({"token": value, "has_more": True}, {"pagination": {"token": value}}, {"TOKEN_ID": value}):
        assert data(harmless) is harmless
    for leak in ({"token": value, "user": 1, "next": "/"}, {"sensitive": True, "value": value}, {"TOKEN_CI": value}):
        assert value not in str(data(leak))


def test_a_prefix_inside_an_encoded_image_is_chance():
    image = "data:image/png;base64," + "".join(f"{draw(90, seed=p)}/{p}{draw(120)}+" for p in ("AIza", "EAA", "AKCp"))
    assert mask(image) is image


def test_own_patterns_and_values():
    known = 'open "sesame"/7'
    own = Masker([r"ACME-\d{4}", r"pin (?P<secret>\d+)", "secret"], [SecretStr(known)]).text
    assert own("ACME-1234 pin 99") == "[MASKED:secret] pin [MASKED:secret]"
    assert own(own("a secret")) == "a [MASKED:secret]"
    for form in (known, json.dumps(known)[1:-1], "open%20%22sesame%22%2F7", base64.b64encode(known.encode()).decode()):
        assert own(f"<{form}>") == "<[MASKED:secret]>"


@pytest.mark.parametrize("options", [{"patterns": ["("]}, {"patterns": [b"x"]}, {"values": [None]}, {"values": [""]}])
def test_a_bad_option_says_what_to_pass(options):
    with pytest.raises(ValueError, match="holds"):
        Masker(**options)


PIECES = [
    TOKEN,
    BEGIN,
    END,
    draw(64),
    draw(12),
    "password",
    "API_KEY",
    "Bearer ",
    "://u:",
    "@h",
    "mysql -p",
    "cookie: sid=",
]
PIECES += ["--token ", "<password>", "</password>", "&quot;", "\\n", "[MASKED:key]", "\ud800", *"=:\"'\\\n\t ,;&{}é|"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(texts, texts, texts)
def test_masking_is_idempotent_and_keeps_json_valid(first, key, second):
    assert mask(mask(first)) == mask(first)
    json.loads(mask(json.dumps({"a": first, key: second, "z": [first, second]})))
