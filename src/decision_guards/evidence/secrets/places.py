"""Credentials that a shape or a place gives away. Each pattern is RE2, and its one group is the credential.

In an example, `<>` stands for a password and `<a40>` for 40 random characters (a: letters and digits, h: hex, d: digits).
"""

from collections.abc import Callable
from dataclasses import dataclass

from decision_guards.evidence.secrets.looks import fits, is_login, is_mixed_case, is_password, is_random


@dataclass(frozen=True, slots=True)
class Place:
    kind: str
    pattern: str
    accepts: Callable[[str], bool]
    matches: tuple[str, ...]
    spares: tuple[str, ...] = ()


def _unlike_a_word(value: str) -> bool:
    return not value.isalpha() or is_random(value, 8)


def _in_prose(value: str) -> bool:
    return any(map(str.isdigit, value)) and len(value) > 5 and fits("password", value, literal=False)


def _argument(value: str) -> bool:
    return len(value) > 3 and is_password(value)


def _quoted(value: str) -> bool:
    return fits("password", value, literal=True)


_Q = r"""\\*["']"""  # a quote, perhaps escaped
_ARG = r"""(?:\\*'([^'\n]{1,200})'|\\*"([^"\n]{1,200})"|([^\s"'`-][^\s"'`]*))"""  # a shell word: one group takes part
_ON = r"\b[^\n|;&]*?"  # further on in the same command
_TOKEN = r"([\w.~+/=|:%-]{8,})"

# fmt: off
PLACES = (
    # Shapes with no fixed prefix
    Place("web-token", r"\b(eyJ[\w-]{8,}={0,2}\.(?:[\w-]*={0,2}\.){1,3}[\w-]{10,})", is_random,
          ("got eyJ<a20>.eyJ<a30>.<a43>",), ("eyJ<a40>",)),
    Place("telegram-token", r"(?:\b|bot)(\d{8,10}:A[\w-]{34,})", is_random, ("/bot<d10>:AA<a33>/getMe",)),
    Place("discord-token", r"\b([MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,})", is_mixed_case, ("M<a25>.<a6>.<a38>",)),
    Place("mailchimp-token", r"\b([0-9a-f]{32}-us\d{1,2})\b", is_random, ("<h32>-us14",)),
    Place("terraform-token", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})", is_random, ("<a14>.atlasv1.<a67>",)),
    Place("airtable-token", r"\b(pat\w{14}\.[0-9a-f]{64})", is_random, ("pat<a14>.<h64>",)),
    Place("salesforce-token", r"\b(00D\w{12,15}![\w.]{40,})", is_random, ("00D<a12>!<a96>",)),
    Place("resend-token", r"\b(re_[A-Za-z0-9]{8}_[A-Za-z0-9]{20,})", is_mixed_case, ("re_<a8>_<a24>",)),
    Place("firebase-token", r"\b(AAAA[\w-]{7}:APA91[\w-]{100,})", is_random, ("AAAA<a7>:APA91<a135>",)),
    Place("azure-token", r"(?:^|[^\w~.-])([\w~.-]{3}\dQ~[\w~.-]{31,})", is_random, ("<a3>8Q~<a34>",)),
    Place("azure-token", r"([A-Za-z0-9+/]{30,}(?:JQQJ99[A-Za-z0-9]{20,}|(?:\+ASt|ACDb|AzCa|\+ACR)[A-Za-z0-9+/]{5,6}=)=*)",
          lambda value: len(value) < 100, ("<a52>JQQJ99<a26>", "<a76>+ASt<a6>==")),
    Place("aws-secret", r"\bA[KS]IA[A-Z0-9]{16}[\s,:;|\"']{1,12}([A-Za-z0-9+/]{40})(?:$|[^\w+/])", is_mixed_case,
          ("deploy,AKIA" + "Q7RZ" * 4 + ",<a40>",)),

    # URLs. A password may hold a raw @, so the last one before the host ends it.
    Place("password", r"""\w://+[^\s:/"'<>]*:((?:[^\s/"<>\d]|\d+[^\s/"<>\d,])[^\s"]{0,100}?|\d+)@[\w.\[\]%,:${}-]*(?:$|[\s/?"'`\\)<>;])""",
          is_password, ("postgres://app:<>@db/app", "redis://:<>@cache:6379", "amqp://u:p@<>#1@mq/"),
          ("https://example.com:8080/@me", "postgres://user:password@host/db", "mysql://u:${PW}@db")),
    Place("token", r"\b(?:https?|git\+https)://+([\w-]{20,})(?::(?:x-oauth-basic)?)?@", is_random,
          ("https://<h40>@git.example.com/a.git",), ("ssh://git@example.com",)),
    Place("password", r"(?:\b\w+:([^\s:]+)@(?:tcp|unix)\(|(?i:jdbc:oracle:\w+:|\b(?:sqlplus|expdp|impdp) (?:-\w+ )*)\w+/([^\s@]+)@)",
          is_password, ("app:<>@tcp(db:3306)/x", "jdbc:oracle:thin:scott/<>@db")),
    Place("signature", r"(?i)[?&](?:sig|signature|x-(?:amz|goog)-signature|oauth_signature|hmac)=([\w%+/=.~-]{16,})", is_random,
          ("https://a.example/b?sv=2024&sig=<a43>%3D",)),
    Place("key", r"(?i)[?&](?:key|appid|code)=([\w%.~-]{24,})", is_random, ("/geocode?key=<a32>&q=x",), ("/list?key=name",)),
    Place("webhook", r"(?:hooks\.slack\.com/+(?:services|workflows|triggers)|discord(?:app)?\.com/+api/+webhooks"
          r"|hooks\.zapier\.com/+hooks/+catch|(?:webhook\.office|outlook\.office)\.com/+webhook\w*|maker\.ifttt\.com/\S+?/key"
          r"|open\.(?:feishu\.cn|larksuite\.com)/\S+?/hook)/+([\w@/-]{12,})", is_random,
          ("https://hooks.slack.com/services/T<d8>/B<d8>/<a24>", "https://discord.com/api/webhooks/<d18>/<a68>")),

    # Headers
    Place("token", r"""(?i:authorization)[\\"'\]]*\s*(?:[:=,]|=>)?[\s\\"'\[]*[A-Za-z-]{3,20} +""" + _TOKEN,
          lambda value: is_login(value) or (is_random(value, 8) and "=" not in value.rstrip("=")),
          ("Authorization: Token <h40>", '"authorization": ["SSWS <a42>"]'), ("Authorization: Bearer $TOKEN",)),
    Place("token", r"\b(?i:bearer)(?: +|%20)" + _TOKEN, is_random, ("sent Bearer <a32>",), ("Bearer authentication",)),
    Place("password", r"\b(?:Basic|AUTH PLAIN) +([A-Za-z0-9+/]{8,}=*)", is_login, (), ("Basic configuration",)),
    Place("signature", r"\bSignedHeaders=\S+ ?Signature=([0-9a-f]{64})", is_random, ("SignedHeaders=host, Signature=<h64>",)),
    Place("cookie", r"(?m)^\S+\t(?:TRUE|FALSE)\t/\S*\t(?:TRUE|FALSE)\t\d+\t\S*(?i:sess|sid|auth|token)\S*\t(\S+)", is_random,
          ("example.com\tFALSE\t/\tTRUE\t0\tsessionid\t<a32>",)),

    # Commands whose flags do not say what they take
    Place("password", rf"\b(?:mysql\w*|mariadb[\w-]*|7za?|u?n?rar){_ON} -p{_ARG}", _argument,
          ("mysql -u root -p<> shop", "mysqldump -p'<>' shop"), ("mysql -u root -p shop",)),
    Place("password", rf"\b(?:sshpass|(?:docker|podman|az|oc|cf|helm registry) login|mongo(?:sh|dump|restore|export)?){_ON} -p ?{_ARG}",
          _argument, ("sshpass -p <> ssh box", "docker login -u me -p <>"), ("docker run -p 8080:80 web",)),
    Place("password", rf"\b(?:redis-cli{_ON} -a|(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|zip|unzip){_ON} -P|ldap[a-z]+{_ON} -w"
          rf"|htpasswd -\w*b\w* \S+ \S+|rabbitmqctl (?:add_user|change_password) \S+|vault login) {_ARG}",
          _argument, ("redis-cli -h db -a <> ping", "sqlcmd -U sa -P '<>'")),
    Place("password", rf"""\b(?:curl|wget|https?|smbclient){_ON} (?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?\\*["']?[^\s:%"']*[:%]([^\s"']+)""",
          _argument, ("curl -u admin:<> https://x.example",), ("curl -u $USER:$PASS x",)),
    Place("password", r"""(?:-pass(?:in|out|word)? pass:([^\s"']+)|\becho ["']?\w+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd"""
          r"""|\becho ["']?([^\s"']+)["']? *\| *(?:sudo -S|docker login))""",
          _argument, ("openssl rsa -passin pass:<>", "echo 'root:<>' | chpasswd", "echo <> | sudo -S ls")),

    # Files and languages with a syntax of their own
    Place("password", r"\b(?:machine\s+\S+|default|login\s+\S+)\s+password\s+([^\s\"]+)",
          lambda value: is_password(value) and _unlike_a_word(value),
          ("machine api.example.com login me password <>", "machine x\n  login me\n  password <>")),
    Place("password", r"""(?m)(?:^|["\s])(?:[\w.-]*[a-z][\w.-]*|[\d.]{7,}|\*):(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:[A-Za-z_*][\w.@-]*:([^\s"]+) *(?:$|")""",
          _argument, ("db.internal:5432:shop:app:<>", "*:*:*:postgres:<>"), ("a.py:1200:5:E501:long",)),
    Place("password-hash", r"(?m)^[\w.-]+:(\$(?:1|2[aby]|5|6|y|apr1)\$[\w./$=]{20,})", is_password, ("root:$6$<a16>$<a86>:19000:0",)),
    Place("password", rf"(?i)\b(?:identified (?:with \w+ )?(?:by|as)|(?:with|login|encrypted|(?:user|role) \S+|superuser) password"
          rf"|set password for \S+ ?=|convertto-securestring(?: -string)?) ?n?{_Q}([^'\"\n]{{1,200}})['\"]",
          is_password, ("CREATE USER a IDENTIFIED BY '<>';", "ALTER ROLE a WITH PASSWORD '<>'")),
    Place("password", r"(?i)\bidentified by ([^\s'\";]+)", _in_prose, ("CREATE USER a IDENTIFIED BY <>;",), ("identified by name",)),
    Place("password", rf"(?:\.login|BasicAuth|DigestAuth|NetworkCredential|\bauth ?= ?)\({_Q}[^'\"\n]*['\"], ?{_Q}([^'\"\n]+)['\"]\)",
          _quoted, ("smtp.login('me', '<>')", 'get(url, auth=("me", "<>"))'), ("auth=('user', 'pass')",)),
    Place("password", r"(?m)^ *(?:requirepass|masterauth|rootpw|bindpw|auth_pass|wpa-psk|password|AUTH"
          r"|(?:enable|username \S+(?: privilege \d+)?) (?:secret|password)(?: \d)?|snmp-server community) +\"?([^\s\"=:][^\s\"]*)\"? *(?:$|R[OW])",
          lambda value: _unlike_a_word(value) and fits("password", value, literal=False),
          ("requirepass <>", "enable secret 5 <>"), ("password required",)),
    Place("token", r"\bkubeadm join\b.*? --token ([a-z0-9]{6}\.[a-z0-9]{16})", is_password, ("kubeadm join a --token <h6>.<h16>",)),

    # Sentences
    Place("password", r"""(?i)\bpass(?:word|phrase|code)(?: (?:for|of) (?:\S+ ){0,3}?\S+?(?::| is:?)| (?:is|was|(?:has been |is |was )?(?:re)?set to"""
          r"""|changed to|is now):?) +[\\"'`*]*([^\s"'`]*[^\s"'`.,*)])""",
          _in_prose, ("Your temporary password is <>.", "password for root@localhost: <>"), ("The password is incorrect.",)),
    Place("password", r"""(?i)\b(?:with|using|and) (?:the )?password [\\"'`]*([^\s"'`]*[^\s"'`.,)])""",
          _in_prose, ("log in as admin with password <>",), ("sign in with password authentication",)),
    Place("token", r"""(?i)\b(?:api[ _-]?key|(?:access|secret|license) key|(?:access|auth|api|bot|refresh|your|new|using|with|invalid) token|secret)"""
          r"""(?: (?:is|was|provided|created|generated))?:? +[\\"'`]*([\w+/-][\w.+/-]{18,}[\w+/-]=*)""",
          lambda value: is_random(value) and value.count("-") + value.count("/") + value.count(".") < 5,
          ("Your API key is <a32>.",), ("the API key is configured_in_the_dashboard",)),
)
# fmt: on
