"""The forms in which commands, URLs, headers and code carry a secret that has no telling name.

Every hook loads this table. In an example, each part in angle quotes stands for a secret. The
tests fill those in, and check that the example's own rule finds them.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# What a value must be: anything, no placeholder, unlike a plain word, or unlike any word.
Demand = Literal["any", "literal", "chosen", "random"]


class Found(NamedTuple):
    start: int
    end: int
    kind: str


class Rule(NamedTuple):
    kind: str
    cues: str  # separated by spaces; the pattern is tried only if the text holds one
    pattern: str  # if it has groups, only the one that matched is secret
    example: str
    demand: Demand = "literal"
    each: str = ""  # a second pattern, for the secrets inside what the first has found
    needs: str = ""  # a text that must occur as well

    def find(self, text: str) -> Iterator[Found]:
        if self.needs not in text:
            return
        for outer in re.finditer(self.pattern, text):
            matches = [outer]
            if self.each:
                matches = list(re.compile(self.each).finditer(text, *_span(outer)))
            for start, end in map(_span, matches):
                if _meets(self.demand, text[start:end]):
                    yield Found(start, end, self.kind)


def _meets(demand: Demand, value: str) -> bool:
    if demand == "any":
        return True
    from cavemem.privacy import values

    value = value[: values.JUDGED]
    if demand == "random":
        return values.is_random(value)
    if len(value) < values.MIN_PASSWORD - 1 or values.is_placeholder(value):
        return False
    return demand == "literal" or values.is_chosen(value)


def by_words(table: tuple[Rule, ...]) -> list[tuple[set[bytes], Rule]]:
    return [(set(rule.cues.encode().split()), rule) for rule in table]


def _span(match: re.Match[str]) -> tuple[int, int]:
    return match.span(match.lastindex or 0)


_STRING = r"""(?:"([^"\n]++)"|'([^'\n]++)')"""
_ARGUMENT = rf"""(?:\\"([^"\\\n]++)\\"|{_STRING}|(?!-)([^\s"'`;|&\\]++))"""
_LATER = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"  # in the same command
_GAP = r"(?: |\\\n|(?!)){1,40}+"
_WORD = r"[^\s|;&]{1,200}+"
_SECRET_READERS = (
    "--password-stdin --with-token sudo chpasswd --stdin --passphrase-fd secret secrets vercel"
)
_READS_A_SECRET = (
    r"(?:--password-stdin|--with-token|sudo -\w{0,3}S|chpasswd|passwd --stdin|--passphrase-fd"
    r"|secrets? (?:set|put|create|versions add)|env add)"
)
_VALUE = r"""(?i)value\\?["']?\s{0,9}[:=]\s{0,9}\\?"((?:[^"\\\n]|\\[^"\n]|(?!))++)"""


def _option(program: str, option: str, joint: str = rf"(?:=|{_GAP}|(?!))?+") -> str:
    return rf"\b(?:{program})\b{_LATER}\s(?:{option}){joint}{_ARGUMENT}"


_QUOTE_FREE = r"""[^\s"'<>]"""
_MARGIN = r"[-+>\d→\t ]"  # indentation, a diff's sign or a line number

IN_URLS = Rule(
    "password",
    "",
    rf"""://[^\s:/"'<>]{{0,200}}+:"""
    rf"(?:((?:(?!/){_QUOTE_FREE}){{1,500}})|(?!\d{{1,5}}[/?#])({_QUOTE_FREE}{{1,200}}?))@(?=[\w\[${{])",
    "smtp://me@example.com:‹sym›@example.com",
)

# Its cues are parts of any text that is not all ASCII.
IN_OTHER_SCRIPTS = Rule(
    "password",
    "密码 密钥 口令 パスワード 비밀번호 ароль ontraseña",
    r"(?:密码|密钥|口令|パスワード|비밀번호|ароль|ontraseña(?: es)?)[是为は는:：= ]{1,4}([!-~]{6,}+)",
    "数据库密码是 ‹pw›",
    "chosen",
)

# Their cues are whole words, in any letter case.
IN_CONTEXT = (
    # Connection strings
    Rule("password", "tcp unix", r":([^\s:]{1,200})@(?:tcp|unix)\(", "app:‹pw›@tcp(db)/shop"),
    Rule("password", "password pwd", r";(?:[Pp]assword|PWD|[Pp]wd)=\{([^{}\n]{4,200})\}(?<![a-z_]{4}\})",
         "Server=db;Pwd={‹sym›};", needs="={"),
    Rule("password", "oracle sqlplus",
         r"""(?:oracle:\w{1,9}:|sqlplus (?:-\w )?)\w{1,40}/"?([^\s@"]++)""",
         "sqlplus scott/‹pw›@orcl"),
    Rule("password", "5432 5433 6432 6543 postgres pgpass",
         r"""(?m):(?:[56]\d{3}|\*):[\w*-]{1,63}:[\w*@.-]{1,99}:([^\s"']{1,200})(?=["']|\r?$)""",
         "db:5432:shop:app:‹words›"),
    # HTTP
    Rule("token", "bearer", r"(?:Bearer|bearer) +([\w.~+/=|%:-]{8,}+)",
         "Bearer ‹alnum 20›", "chosen"),
    Rule("cookie", "cookie cookies set-cookie http_cookie",
         r"""(?i)cookies?["']?\]?(?: ?[:=,] ?)\[?["'`]?([\w.%-]{1,80}=[^\n'`]++)""",
         "Cookie: theme=dark; sid=‹lower 26›", "chosen",
         each=r"""(?i)(?<!domain)(?<!path)(?<!expires)(?<!max-age)="?([^\s;"\\]{8,}+)"""),
    Rule("cookie", "curl", _option("curl", "-b|--cookie"),
         "curl -b 'sid=‹lower 26›' host", "chosen", each=r"=([^\s;]{8,}+)"),
    # Command lines
    Rule("password", "curl -a",
         rf"(?:curl{_LATER}\s(?:-[a-zA-Z]{{0,4}}u|-U|--(?:proxy-)?user)|https?(?= ){_LATER} -a)[ =]?"
         r"""(?:["']?[^\s:"']{0,80}:(?:"([^"\n]++)"|'([^'\n]++)'(?!\w)|([^\s"']++))"""
         r"""|["']?([\w-]{16,}+):)""",
         "curl -su deploy:‹pw› host"),
    Rule("password", "-p", _option("login", "-p"), "docker login -p ‹words›"),
    Rule("token", "cargo vault", r"(?:cargo|vault) login +([\w.-]{16,}+)",
         "cargo login ‹alnum 32›", "random"),
    Rule("password", "-p",
         rf"-[uU] {_WORD}{_LATER}\s-[pP]{_GAP}(?![\d.:]+(?:/\w+)?\s){_ARGUMENT}",
         "twine upload -u me -p ‹pw› dist/*", "chosen"),
    Rule("password", "mysql mysqldump mysqladmin mysqlsh mariadb mariadb-dump 7z 7za unrar",
         _option("mysql[a-z]{0,8}|mariadb|7za?|unrar", "-p", ""), "mysql -u root -p‹words› shop"),
    Rule("password", "sshpass mongo mongosh mongodump mongorestore",
         _option(r"sshpass(?= -p)|mongo[a-z]{0,7}(?= [-\"'m])", "-p"), "sshpass -p ‹words› ssh host"),
    Rule("password", "redis-cli valkey-cli", _option("redis-cli|valkey-cli", "-a"),
         "redis-cli -a ‹pw›"),
    Rule("password", "security sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool",
         _option("security import|sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool", "-P"),
         "sqlcmd -U sa -P '‹sym›'"),
    Rule("password", "-w", _option("ldap[a-z]{3,6}|add-generic-password", "-w"),
         "ldapsearch -x -w ‹pw›"),
    Rule("password", "smbclient", _option("smbclient", "-U|--user"),
         "smbclient //files/share -U me%‹pw›", each="%(.+)"),
    Rule("password", "openssl", _option("openssl", "-k|-K|-hmac", _GAP), "openssl enc -k ‹pw›"),
    Rule("password", "openssl", r"""pass\w{0,3} ["']?pass:([^\s"']++)""",
         "openssl pkcs12 -passout pass:‹words›"),
    Rule("password", "ssh-keygen", _option("ssh-keygen", "-N|-P"), "ssh-keygen -N '‹phrase›'"),
    Rule("password", "htpasswd", rf"htpasswd -\w{{0,5}}b\w{{0,5}}(?: {_WORD}){{1,2}} {_ARGUMENT}",
         "htpasswd -bc users admin ‹pw›"),
    Rule("password", "rabbitmqctl net mc",
         rf"(?:rabbitmqctl (?:add_user|change_password) |net user |net use{_LATER} /user:"
         rf"|mc alias set {_WORD} {_WORD} ){_WORD} {_ARGUMENT}",
         "rabbitmqctl add_user app ‹pw›"),
    Rule("password", "convertto-securestring", rf"(?i)ConvertTo-SecureString (?:-String )?{_STRING}",
         'ConvertTo-SecureString "‹sym›" -AsPlainText'),
    Rule("token", "nuget", _option("nuget push", "-k"), "dotnet nuget push a.nupkg -k ‹lower 46›"),
    Rule("secret", "--value --body -b",
         _option("secret set|put-parameter(?=(?s:.){0,300}?SecureString)", "--value|--body|-b"),
         "gh secret set DEPLOY --body ‹pw›"),
    Rule("secret", "--from-literal", r"create secret\b((?:[^\n|]|(?<=\\)\n|(?!))++)",
         "kubectl create secret generic db --from-literal=url=‹pw›",
         each=rf"""literal[ =]["']?(?!user(?:name)?=)[\w.-]{{1,80}}={_ARGUMENT}"""),
    Rule("password", _SECRET_READERS,
         rf"""(?:echo (?:-\w )?|printf (?:["']?%s(?:\\n)?["']? )?){_ARGUMENT} ?\|[^\n|]{{0,200}}?"""
         + _READS_A_SECRET,
         "echo ‹words› | docker login --password-stdin"),
    Rule("password", _SECRET_READERS, rf"{_READS_A_SECRET}{_LATER}<<< ?{_ARGUMENT}",
         "sudo -S ls <<< '‹pw›'", needs="<<<"),
    # Code, SQL and prose
    Rule("password", "identified",
         rf"(?i)IDENTIFIED (?:WITH \w{{1,40}} )?BY (?:{_STRING}|(\w++)(?:;|(?-i: [A-Z]{{4}})))",
         "ALTER USER app IDENTIFIED BY '‹words›';"),
    Rule("password",
         "auth basic_auth http_auth basicauth setbasicauth httpbasicauth httpdigestauth login "
         "networkcredential usernamepasswordcredentials plaincredentials getconnection mysqli_connect",
         r"(?:auth ?= ?|c_auth|cAuth|tAuth|login|Credentials?|getConnection|i_connect)"
         rf"\((?:[^,()\n]{{1,200}}, ?){{1,2}}{_STRING} ?[,)]",
         'smtp.login("me", "‹pw›")'),
    Rule("secret", "jwt createhmac",
         r"(?:jwt\.(?:sign|verify|encode|decode)|createHmac)"
         rf"\((?:\{{[^{{}}]{{0,200}}\}}|[^,\n]{{1,99}}), ?{_STRING}",
         "jwt.sign(claims, '‹words›')"),
    Rule("password", "fill send_keys sendkeys expect",
         r"""assword[^\n]{0,40}?(?:\)\.(?:fill|send_keys|sendKeys)\(|"\s{1,20}send (?:-- )?)"""
         r"""["']([^"'\n\\]++)""",
         "page.getByLabel('Password').fill('‹sym›')"),
    Rule("password", "tochararray", r'"([^"\n]{4,200})"\.toCharArray', 'load(in, "‹pw›".toCharArray())',
         "chosen"),
    Rule("password", "crypt bcrypt make_password generate_password_hash password_hash",
         r"(?:crypt(?:\.hash\w{0,4})?|make_password|password_hash)(?<![ne]crypt)\(b?" + _STRING,
         "SELECT crypt('‹pw›', gen_salt('bf'))"),
    Rule("password", "passwort senha wachtwoord",
         r"(?i)(?:passwort|senha|wachtwoord)\b[^\n]{0,40}?(?: ist| é| is|:) +([!-~]{6,}+)",
         "Das Passwort für die Datenbank ist ‹pw›", "chosen"),
    Rule("password", "login log sign credentials creds",
         r"(?:Log ?in|log ?in|Sign in|sign in|Cred|cred)(?:s|entials)?\b"
         r"[^\n/]{0,60}?[\w`] / `?([^\s`,]{6,}+)",
         "log in as admin / ‹pw›", "chosen", needs=" / "),
    # The output of kubectl, Terraform and the clouds' tools
    Rule("secret", "secret",
         rf"(?:stringD|d(?<!metad))ata:\r?((?:\n{_MARGIN}{{1,40}}(?<=  )[^\n]*+|(?!))++)",
         "data:\n  url: ‹b64 24›\nkind: Secret",
         each=rf"""(?m)(?::|^{_MARGIN}{{0,40}}(?=[^:\n]++$)) +["']?(?![|>]-?\r?$)([^\n"'\r]++)""",
         needs="kind: Secret"),
    Rule("secret", "secret", r'"(?:stringD|d)ata": ?\{([^{}]*+)',
         '{"kind": "Secret", "data": {"url": "‹b64 24›"}}',
         each=r'": ?"([^"\n]++)', needs='"Secret"'),
    Rule("secret", "sensitive securestring keyname",
         r'\{(?=[^{}]*?(?:"sensitive": ?true|"SecureString"|"keyName"))([^{}]*+)',
         '{"sensitive": true, "type": "string", "value": "‹pw›"}', each=_VALUE),
    Rule("secret", "azure", r"vault\.azure\.net/secrets/((?s:.){0,600})",
         '"id": "https://a.vault.azure.net/secrets/db", "value": "‹pw›"', each=_VALUE),
    Rule("secret", "sensitive", r"\{(?=[^{}]*?sensitive {1,20}= true)([^{}]*+)",
         'variable "dsn" {\n  default = "‹pw›"\n  sensitive = true\n}',
         each=r'(?:default|value) {1,20}= "([^"\n]++)'),
)  # fmt: skip
