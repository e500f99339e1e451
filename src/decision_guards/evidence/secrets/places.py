"""Credentials that a shape or a place gives away.

In an example, `<>` stands for a password, `<login>` for `user:password` in base64, and `<a40>` for 40 random
characters (a: letters and digits, u: capitals and digits, h: hex, d: digits).
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from decision_guards.evidence.secrets.plausibility import (
    fits,
    is_login,
    is_mixed_case,
    is_password,
    is_random,
    is_web_token,
)
from decision_guards.evidence.secrets.spans import QUOTE


@dataclass(frozen=True, slots=True)
class Place:
    kind: str
    pattern: str
    """RE2. The group that takes part in a match is the credential.

    A branch that can run on to the end of a line gets a row to itself, or each match of another would rescan that line.
    """
    accepts: Callable[[str], bool]
    matches: tuple[str, ...]
    spares: tuple[str, ...] = ()
    cue: str = ""
    """A short piece that each match holds, for a pattern that has a wildcard or that could start in any word.

    It is sought in the pattern's place, in the one pass that tells which patterns are worth a search.
    """


def _unlike_a_word(value: str) -> bool:
    return (not value.isalpha() or is_random(value, 8)) and fits("password", value, literal=False)


def _in_prose(value: str) -> bool:
    return len(value) > 5 and (any(map(str.isdigit, value)) or is_mixed_case(value)) and _unlike_a_word(value)


def _argument(value: str) -> bool:
    is_port_mapping = re.fullmatch(r"(?:[\d.]{7,15}:)?\d{2,5}:\d{2,5}(?:/tcp|/udp)?", value)
    return len(value) > 3 and not is_port_mapping and is_password(value)


def _in_place_of_a_port(value: str) -> bool:
    """A URL that was cut before its ``@``. An image's tag stands there too, but is in one case."""
    return value not in (value.lower(), value.upper()) and is_random(value, 8)


def _after_scheme(value: str) -> bool:
    return is_login(value) or (is_random(value, 8) and "=" not in value.rstrip("="))


def _after(program: str, option: str, *matches: str, spares: tuple[str, ...] = ()) -> Place:
    """The password that follows an option, somewhere in a command of this program."""
    cue = rf"(?:\b|_)(?:{program})(?:\.exe)?(?:{QUOTE})?"
    return Place("password", rf"{cue}(?: {_ON})??{option}{_ARG}", _argument, matches, spares, f"{cue} ")


def _key_in_prose(value: str) -> bool:
    return is_random(value) and sum(map(value.count, "-/.")) < 5 and not value.startswith("0x")


_CUT = r"(?m: *$| [\[(<])"  # where a tool may have cut its output: at the end of a line, or before a note
_UNCLOSED = rf"""([^\s"',;+)\]}}][^\s"']*){_CUT}"""  # a quoted value that was cut
_QUOTED = rf"""{QUOTE}(?:([^'"\n]+)['"]|{_UNCLOSED})"""
_ARG = rf"""(?:\\*'([^'\n]+)'|\\*"([^"\n]+)"|{QUOTE}{_UNCLOSED}|([^\s"'`-][^\s"'`]*))"""  # a shell word
_ON = r"[^\n|;&]*?"  # further on in the same command
_USER = "(?:-[uU]|--(?:proxy-)?user|--auth)"
_TOKEN = r"([\w.~+/=|:%-]{8,})"
_PROSE = r"""[\\"'`*]*([^\s"'`]*[^\s"'`.,*)])"""
_KEY = (
    r"(?:api[ _-]?key|(?:access|secret|license) key|(?:client|signing|webhook) secret|the token is"
    r"|(?:access|auth|api|bot|refresh|your|new|using|use the|with|invalid) token|token for \S+:)"
)
_DIRECTIVE = (
    r"(?:requirepass|masterauth|rootpw(?: --plaintext)?|bindpw|auth_pass|wpa-psk|password|AUTH|snmp-server community"
    r"|(?:tacacs|radius)-server key(?: \d)?|d-i \S+ password|Key Content +:)"
)
_STRING = rf"{QUOTE}[^'\"\n]*['\"], ?"  # an argument that comes before the password
_TAKES_USER = r"(?:\.login|\.auth|(?:Basic|Digest)Auth|(?:Network|Plain|Password)Credentials?|\bauth ?= ?)"
_TAKES_HOST = r"(?:mysqli?_connect|mysqli|getConnection|PDO)"

# fmt: off
PLACES = (
    # Shapes with no fixed prefix
    Place("web-token", r"(?:\b|_|%20|%3D)(eyJ[\w-]{8,}={0,2}\.(?:[\w-]*={0,2}\.){1,3}[\w-]{10,})", is_web_token,
          ("got eyJhbGciOiJIUzI1NiJ9.eyJ<a30>.<a43>",), ("?state=eyJ2IjoiMiJ9.<a40>.<a43>",), cue="eyJ"),
    Place("telegram-token", r"(?:\b|bot)(\d{8,10}:A[\w-]{34,})", is_random, ("/bot<d10>:AA<a33>/getMe",), cue=r"\d:A"),
    Place("discord-token", r"\b([MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,})", is_mixed_case, ("MT<a24>.<a6>.<a38>",),
          cue=r"\b[MNO][TDjz][\w-]{22}"),
    Place("mailchimp-token", r"\b([0-9a-f]{32}-us\d{1,2})\b", is_random, ("<h32>-us14",), cue=r"-us\d"),
    Place("terraform-token", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})", is_random, ("<a14>.atlasv1.<a67>",), cue="atlasv1"),
    Place("airtable-token", r"\b(pat\w{14}\.[0-9a-f]{64})", is_random, ("pat<a14>.<h64>",)),
    Place("salesforce-token", r"\b(00D\w{12,15}![\w.]{40,})", is_random, ("00D<a12>!<a96>",)),
    Place("resend-token", r"\b(re_[A-Za-z0-9]{8}_[A-Za-z0-9]{20,})", is_mixed_case, ("re_<a8>_<a24>",)),
    Place("firebase-token", r"\b(AAAA[\w-]{7}:APA91[\w-]{100,})", is_random, ("AAAA<a7>:APA91<a135>",), cue=":APA91"),
    Place("azure-token", r"(?:^|[^\w~.-])([\w~.-]{3}\dQ~[\w~.-]{31,})", is_random, ("<a3>8Q~<a34>",), cue="Q~"),
    Place("azure-token",
          r"([A-Za-z0-9+/]{30,}(?:JQQJ99[A-Za-z0-9]{20,}|(?:\+ASt|ACDb|AzCa|\+ACR)[A-Za-z0-9+/]{5,6}=)=*)",
          lambda value: len(value) < 100, ("<a52>JQQJ99<a26>", "<a76>+ASt<a6>=="), cue=r"JQQJ99|\+ASt|ACDb|AzCa|\+ACR"),
    Place("azure-token", r"""(?i:primary|secondary)Key[\\"']*: *[\\"']*([\w+/]{43}=|[\w+/]{86}==)""", is_mixed_case,
          ("secondaryKey: <a43>=",), ("primaryKey: customer_id",)),
    Place("aws-secret", r"\bA[KS]IA[A-Z0-9]{16}[\s,:;|\"']+([A-Za-z0-9+/]{40})(?:$|[^\w+/])", is_mixed_case,
          ("deploy,AKIA<u16>,<a40>",)),
    Place("vault-token", r"[ =\"](s\.[A-Za-z0-9]{24})(?:$|[\s\"\\])", lambda value: is_mixed_case(value[2:]),
          ("got s.7<a23>",), ("x = s.getDefaultHandlerFactory",)),

    # URLs. A password may hold a raw @, so the last one before the host ends it.
    Place("password",
          r"""\w://+[^\s:/"'<>]*:((?:[^\s/"<>\d]|\d+[^\s/"<>\d,?])[^\s"]*?|\d+)"""
          r"""@[\w.\[\]%,:${}-]*(?:$|[\s/?"'`\\)<>;])""",
          lambda value: is_password(value) and "://" not in value,
          ("postgres://app:<>@db/app", "redis://:<>@cache:6379", "amqp://u:p@<>#1@mq/"),
          ("https://example.com:8080/@me", "postgres://user:password@host/db", "mysql://u:${PW}@db")),
    Place("password", rf"""\w://+[\w.%-]*:(\d*[A-Za-z][^\s/"'<>@]*){_CUT}""", _in_place_of_a_port,
          ("postgres://app:<a16>",), ("http://localhost:PORT", "http://db:5432", "docker://ubuntu:jammy-20240111"),
          cue=r"://+[\w.%-]*:\d*[A-Za-z]"),
    Place("token", r"\bhttps?://+([\w-]{20,})(?::|:x-oauth-basic)?@", is_random,
          ("https://<h40>@git.example.com/a.git",), ("ssh://git@example.com",)),
    Place("password", r"\b\w+:([^\s:]+)@(?:tcp|unix)\(", is_password, ("app:<>@tcp(db:3306)/x",), cue="@tcp|@unix"),
    Place("password", r"(?:jdbc:oracle:\w+:|(?:sqlplus|pdp) (?:-\w+ )*)\w+/([^\s@]+)@", is_password,
          ("jdbc:oracle:thin:scott/<>@db", "sqlplus -s scott/<>@db")),
    Place("signature",
          r"(?i)(?:[?&](?:sig|signature|x-(?:amz|goog)-signature|hmac)="
          r"|SignedHeaders=[\w;,-]+ ?Signature=)([\w%+/=.~-]{16,})",
          is_random, ("https://a.example/b?sv=2024&sig=<a43>%3D", "SignedHeaders=host, Signature=<h64>")),
    Place("key", r"[?&](?:key|appid)=([\w%.~-]{24,})|[?&]code=([\w%.~-]{40,})", is_random,
          ("/geocode?key=<a32>&q=x",), ("/list?key=name",)),
    Place("key", r"(?:infura\.io|alchemy\.com)/+(?:ws/+)?v\d/+([\w-]{20,})", is_random,
          ("https://mainnet.infura.io/v3/<h32>",)),
    Place("webhook",
          r"(?:hooks\.slack\.com/+(?:services|workflows|triggers)|discord(?:app)?\.com/+api/+webhooks"
          r"|hooks\.zapier\.com/+hooks/+catch|\.office\.com/+webhook\w*|maker\.ifttt\.com/[\w/-]+?/key"
          r"|open\.(?:feishu\.cn|larksuite\.com)/[\w/-]+?/hook)/+([\w@/-]{12,})", is_random,
          ("https://hooks.slack.com/services/T<d8>/B<d8>/<a24>", "https://discord.com/api/webhooks/<d18>/<a68>")),

    # Headers
    Place("token", r"""(?i:authorization)[\\"'\]]*\s*(?:[:=,]|=>)?[\s\\"'\[]*[A-Za-z-]+ +""" + _TOKEN, _after_scheme,
          ("Authorization: Token <h40>", '"authorization": ["SSWS <a42>"]'), ("Authorization: Bearer $T",)),
    Place("signature", r"""(?i:authorization)\b.*?(?:\boauth_signature|\bresponse|: key)=[\\"]*([\w%+/=:-]{20,})""",
          is_random, ('Authorization: Digest username="a", response="<h32>"', "Authorization: key=<a40>"),
          cue="(?i:authorization)"),
    Place("token", r"\b(?i:bearer)(?: +|%20)" + _TOKEN, is_random, ("sent Bearer <a32>",), ("Bearer authentication",)),
    Place("password", r"\b(?:Basic|AUTH PLAIN) +([A-Za-z0-9+/]{8,}=*)", is_login,
          ("sent Basic <login>",), ("Basic Configuration",)),
    Place("cookie", r"(?:TRUE|FALSE) *\t\d+ *\t\S*(?i:sess|sid|auth|token)\S* *\t([^\s\"]+)", is_random,
          ("example.com\tFALSE\t/\tTRUE\t0\tsessionid\t<a32>",)),

    # Commands whose flags do not say what they take
    _after("mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?|unrar", " -p", "mysql -u root -p<> shop",
           "mysqldump -p'<>' shop", spares=("mysql -u root -p shop",)),
    _after("sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)?|cqlsh"
           "|cypher-shell|influx setup", " -p ?", "sshpass -p <> ssh -p 2222 box", "docker login -u me -p <>",
           spares=("docker run -p 8080:80 web", "docker run --name mongo-1 -p 8080:80 web")),
    _after("sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|zip|unzip", " -P ", "sqlcmd -U sa -P '<>'"),
    _after("redis-cli", " -a ", "redis-cli -h db -a <> ping"),
    _after(r"ldap[a-z]+|security add-\w+-password", " -w ", "ldapsearch -w <>", "security add-generic-password -w <>"),
    _after(r"[a-z]{0,3}freerdp\d?|signtool|cmdkey", " /p[: ]", "xfreerdp /p:<>"),
    _after("nmcli|mysqladmin", " password ", "nmcli d wifi connect a password <>", "mysqladmin password <>"),
    _after("gh secret set", " (?:-b|--body)[ =]", "gh secret set A -b <a32>", spares=('gh secret set A -b "$A"',)),
    _after("ssh-keygen", " -[NP] ", "ssh-keygen -N '<>'", spares=("ssh-keygen -N '' -f 'id_a'",)),
    _after("openssl", " -k ", "openssl enc -k <>"),
    Place("token", r"(?:(?:wandb|cargo) login|authtoken) ([\w-]+)", is_random,
          ("wandb login <h40>", "ngrok config add-authtoken <a27>_<a21>")),
    Place("secret", rf"jwt\.(?:sign|verify|encode|decode)\((?:\w+|\{{[^{{}}\n]*\}}), *{QUOTE}([^\s'\"]+)",
          is_random, ("jwt.sign(claims, '<a32>')",), ("jwt.sign(claims, 'secret')",)),
    Place("password",
          r"\b(?:htpasswd -\w*b\w* \S+ \S+|rabbitmqctl (?:add_user|change_password) \S+|vault login|net user \S+"
          rf"|net use (?:\S+ ){{1,2}}/user:\S+) {_ARG}",
          lambda value: _argument(value) and not value.startswith("/"),
          ("htpasswd -bc users me <>", "net user bob <> /add"), ("net user bob /delete",)),
    Place("password",
          rf"""(?:\b(?:curl|wget|lftp|http|smbclient)\b{_ON}|\\ *\n *) {_USER}[ =]?\\*["']?"""
          r"""[^\s:%,"']*[:%,]([^\s"']+)""",
          lambda value: _argument(value) and not value.isdigit(), ("curl -u admin:<> https://x.example",),
          ("curl -u $USER:$PASS x", "docker run \\\n  -u 1000:1234 web"), cue=f" {_USER}"),
    Place("password",
          r"""-pass(?:in|out|word)? pass:([^\s"']+)|\becho ["']?\w+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd"""
          r"""|\becho ["']?([^\s"']+)["']? *\| *(?:sudo -S|docker login)""",
          _argument, ("openssl rsa -passin pass:<>", "echo 'root:<>' | chpasswd", "echo <> | sudo -S ls")),

    # Files and languages with a syntax of their own
    Place("password", r"\b(?:machine|login)\s+\w\S*\s+password\s+([^\s\"]+)", _unlike_a_word,
          ("machine api.example.com login me password <>",), ("the login and password fields",)),
    Place("password",
          r"""(?m)(?:^|["\s])(?:[\w.-]+|\*):(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:[A-Za-z_*][\w.@-]*:([^\s"]+) *(?:$|")""",
          _argument, ("db.internal:5432:shop:app:<>", "*:*:*:postgres:<>"), ("a.py:1200:5:E501:long",),
          cue=r":(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:"),
    Place("password-hash", r"(?m)^[\w.-]+:(\$(?:1|2[aby]|5|6|y|apr1)\$[\w./$=]{20,})", is_password,
          ("root:$6$<a16>$<a86>:19000:0",), cue=r":\$\w+\$"),
    Place("password",
          r"(?i)\b(?:(?:(?-i:IDENTIFIED)|(?:user|to) \S+ identified) (?:with \w+ )?by"
          r"|(?:with|login|encrypted|(?:user|role) \S+|superuser) password"
          rf"|set password for \S+ ?=|convertto-securestring(?: -string)?) ?n?{_QUOTED}",
          is_password, ("CREATE USER a IDENTIFIED BY '<>';", "ALTER ROLE a WITH PASSWORD '<>'"),
          cue=r"""(?i:identified (?:by|with)|password +\\*n?["']|set password|convertto-sec)"""),
    Place("password", r"IDENTIFIED BY ([^\s'\";]+)", _in_prose, ("CREATE USER a IDENTIFIED BY <>;",)),
    Place("password",
          rf"{_TAKES_USER}\({_STRING}{QUOTE}(?:([^'\"\n]+)['\"]\)|{_UNCLOSED})"
          rf"|{_TAKES_HOST}\({_STRING}{_STRING}{_QUOTED}",
          lambda value: fits("password", value, literal=True),
          ("smtp.login('me', '<>')", 'get(url, auth=("me", "<>"))', "new PDO('mysql:', 'me', '<>')"),
          ("auth=('user', 'pass')",), cue=rf"(?:{_TAKES_USER}|{_TAKES_HOST})\({QUOTE}"),
    Place("key", rf"username{QUOTE}: ?{_STRING}{QUOTE}key{QUOTE}: ?{QUOTE}([0-9a-f]{{32}}){QUOTE} ?\}}", is_random,
          ('{"username":"ann","key":"<h32>"}',)),
    Place("password", r"(?i)user \S+ on >([^\s\"]+)", _argument, ("user default on ><> ~*",), cue=" on >"),
    Place("password", r"\]:(?:25|465|587) +[\w.@+-]+:([^\s\"]+)", _unlike_a_word, ("[smtp.example.com]:587 me:<>",)),
    Place("password", r"(?i);(?:password|pwd)=\{([^}\s]+)\}", _in_prose, ("Uid=a;Pwd={<>};",), ("a;pwd={pw}",)),
    Place("password",
          rf"(?m)^[ \t]*(?:{_DIRECTIVE}|(?:enable|username \S+(?: privilege \d+)?) (?:secret|password)(?: \d)?)"
          r""" +"?([^\s"=:][^\s"]*)"? *(?:$|R[OW])""",
          _unlike_a_word, ("requirepass <>", "enable secret 5 <>", "  password <>"), ("password required",)),

    # Sentences
    Place("password",
          r"(?i)\bpass(?:word|phrase|code)(?: (?:for|of) (?:\S+ ){0,3}?\S+?(?::| is:?)"
          rf"| (?:(?:has been |is |was )?(?:set|reset|changed) to|is now|is|was):?) +{_PROSE}",
          _in_prose, ("Your new password is <>.", "password for root@localhost: <>"), ("The password is incorrect.",)),
    Place("password", rf"(?i)\b(?:with|using|and) (?:the )?password {_PROSE}", _in_prose,
          ("log in as admin with password <>",), ("sign in with password authentication",)),
    Place("password", rf"(?im)\bpassword (?:is generated for|for|to) [^\n:]*:(?: *\n(?: *\n| ) *| +){_PROSE} *$",
          lambda value: is_random(value) and _in_prose(value),
          ("Use this password to go on:\n\n<h32>", "A temporary password is generated for root@db: <>"),
          ("[sudo] password for ann:\n<h12>",), cue="(?i:password (?:for|to|is) )"),
    Place("password", rf"(?i)\b(?:creds|credentials|login)(?: are)?: +[\w.@-]+ / {_PROSE}", _in_prose,
          ("Login: admin / <>",)),
    Place("token",
          rf"""(?i)\b{_KEY}(?: (?:is|was|provided|created|generated))?:? +[\\"'`]*([\w+/-][\w.+/-]{{18,}}[\w+/-]=*)""",
          _key_in_prose, ("Your API key is <a32>.",), ("the API key is configured_in_the_dashboard",)),
)
# fmt: on
