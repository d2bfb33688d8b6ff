"""The shapes of well-known tokens. This loads only for a text with a long, odd-looking word."""

from cavemem.privacy.rules import Demand, Rule, by_words

# A token may follow an escape such as \n or %20, but not the start of a longer word.
_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_BASE64 = r"[A-Za-z0-9+/_=-]"
_KEY_BEGINS = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_NO_DASHES = r"(?:[^-]|-(?!----)|(?!))"
_DISTINCTIVE = 4  # characters of a prefix that no ordinary word ends with


def _token(
    kind: str, prefixes: str, example: str, body: str = r"[\w-]{20,}+", demand: Demand = "random"
) -> Rule:
    """The rule for tokens that start with one of the space-separated prefixes."""
    cues = prefixes.split()
    edge = _EDGE
    if demand == "any" and min(map(len, cues)) >= _DISTINCTIVE:
        edge = ""
    choice = "|".join(cue.replace(".", r"\.").replace("$", r"\$") for cue in cues)
    return Rule(kind, prefixes, f"(?a){edge}(?:{choice}){body}", cues[0] + example, demand)


def _hex(count: int) -> str:
    return f"[0-9a-fA-F]{{{count},}}+[\\w-]*+"


def _alnum(count: int) -> str:
    return f"[A-Za-z0-9]{{{count},}}+"


# Their cues are parts of the token, or of what is just before it.
OF_VENDORS = (
    # Models
    _token("API key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", "api03-‹url 95›",
           r"[\w-]{16,}+", "any"),
    _token("API key", "sk- csk- sk_ pa- xai- pplx- nvapi- tvly- gsk_ pcsk_ lsv2_ jina_", "‹alnum 48›"),
    _token("API key", "hf_ api_org_ r8_ fw_ tgp_v1_ wandb_v1_ e2b_", "‹letters 34›",
           _alnum(20) + r"[\w-]*+", "any"),
    _token("API key", "fc- key-", "‹hex 32›", r"[0-9a-f]{32}\b", "any"),
    # Code hosts, registries and builds
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", "‹alnum 36›", _alnum(20), "any"),
    _token("GitHub token", "github_pat_", "‹alnum 22›_‹alnum 59›", r"\w{20,}+", "any"),
    _token("GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- "
           "glsoat- GR1348941", "‹url 20›", r"[\w-]{16,}+(?:\.\w{2,9}\b){0,2}", "any"),
    _token("Atlassian token", "ATATT ATCTT ATBB BBDC-", "‹url 177›=‹HEX 8›", _BASE64 + "{24,}+"),
    _token("npm token", "npm_", "‹alnum 36›", _alnum(30), "any"),
    _token("PyPI token", "pypi-Ag", "‹url 150›", r"[\w-]{30,}+", "any"),
    _token("registry token", "rubygems_ CLOJARS_ dckr_pat_ dckr_oat_", "‹hex 48›"),
    _token("registry token", "cio", "‹alnum 32›", r"[A-Za-z0-9]{32}\b"),
    _token("registry token", "oy2 AKCp cmVmd", "‹lower 43›", _alnum(43)),
    _token("build token", "bkua_ bkct_ squ_ sqp_ sqa_ sgp_ pul- PMAK-", "‹hex 40›", _hex(16), "any"),
    _token("build token", "CCIPAT_ CCIPRJ_ pnu_ pnb_ ico-", "‹alnum 22›_‹hex 40›"),
    _token("build token", "API-", "‹upper 26›", r"[A-Z0-9]{25,}+\b", "any"),
    _token("build token", "pat. sat.", "‹url 22›.‹alnum 24›.‹alnum 20›", r"[\w-]{22}\.\w{24}\.\w{20}"),
    # Clouds and hosting
    _token("AWS key", "AKIA ASIA ABIA ACCA", "‹upper 16›", r"[A-Z0-9]{16}(?![A-Z0-9])", "any"),
    _token("AWS key", "ABSK bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz", "‹b64 128›", _BASE64 + "{60,}+"),
    _token("Google key", "AIza GOCSPX-", "‹url 35›", r"[\w-]{24,}+", "any"),
    _token("Google key", "ya29. 1//0 4/0A", "‹url 99›", r"[\w.-]{24,}+"),
    Rule("Google key", ":APA91", r"[\w-]{8,22}:APA91[\w-]{60,}+", "AAAA‹url 7›:APA91b‹url 134›", "any"),
    Rule("Azure key", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,}+", "abc8Q~‹url 34›", "any"),
    Rule("Azure key", "JQQJ99", r"[A-Za-z0-9]{52}JQQJ99\w{20,}+", "‹alnum 52›JQQJ99‹alnum 26›", "any"),
    _token("cloud key", "LTAI AKID AQVN y0_ HRKU- nfp_ vcp_ vca_ vck_ rnd_ fo1_ sha256~ tk-us- cfut_ cfat_",
           "‹alnum 20›", r"[\w-]{16,}+"),
    _token("cloud key", "dop_v1_ doo_v1_ dor_v1_ v1.0-", "‹hex 64›", _hex(24), "any"),
    _token("cloud key", "fm2_ fm1r_ fm1a_", "‹b64 200›", _BASE64 + "{40,}+"),
    _token("cloud key", "tskey- SWMTKN- dnkey-", "auth-‹alnum 17›-‹alnum 32›"),
    Rule("Terraform token", ".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{40,}+",
         "‹alnum 14›.atlasv1.‹alnum 67›", "any"),
    _token("vault token", "hvs. hvb. hvr.", "‹url 95›"),
    _token("vault token", "dp.pt. dp.st. dp.ct. dp.sa.", "prd.‹alnum 43›", r"[\w.-]{40,}+"),
    _token("vault token", "ops_ey", "J‹alnum 300›", _BASE64 + "{40,}+"),
    _token("vault token", "A3-", "‹upper 6›-‹upper 6›-‹upper 11›-‹upper 11›",
           r"[A-Z0-9]{6}-[A-Z0-9-]{29,}+", "any"),
    _token("age key", "AGE-SECRET-KEY-1", "‹upper 58›", _alnum(20), "any"),
    # Data
    _token("database key", "sbp_ sb_secret_ pscale_ napi_ xau_ 4b1d", "‹hex 40›", r"[\w.-]{24,}+(?<!\.)"),
    _token("database key", "AVNS_", "‹url 19›", r"[\w-]{12,}+", "any"),
    _token("database key", "npg_", "‹alnum 12›", _alnum(12), "any"),
    _token("API key", "dapi", "‹hex 32›", _hex(32), "any"),
    _token("API key", "pat", "‹alnum 14›.‹hex 64›", r"[A-Za-z0-9]{14}\.[0-9a-f]{64}", "any"),
    _token("API key", "sl.", "‹url 138›", r"(?:u\.)?[\w-]{100,}+"),
    # Payments and shops
    _token("Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", "‹alnum 24›",
           r"[A-Za-z0-9]{16}[A-Za-z0-9+/=]*+", "any"),
    _token("payment key", "sq0atp- sq0csp- shippo_ duffel_ EZAK EZTK FLWSECK pdl_live_ APP_USR-", "‹url 22›"),
    _token("payment key", "access_token$", "production$‹lower 16›$‹hex 32›", r"[\w$]{40,}+", "any"),
    _token("payment key", "access-production- access-development- access-sandbox-", "‹uuid›", _UUID, "any"),
    _token("API key", "shpat_ shpca_ shppa_ shpss_", "‹hex 32›", _alnum(24), "any"),
    # Messages
    _token("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp-",
           "‹digits 12›-‹alnum 24›", r"[A-Za-z0-9%-]{10,}+", "any"),
    Rule("webhook", "hooks.slack.com/ /api/webhooks/ /IncomingWebhook/ hooks.zapier.com/",
         r"(?:hooks\.(?:slack|zapier)\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks|/IncomingWebhook)"
         r"/([\w/-]{20,}+)", "hooks.slack.com/services/T1/B1/‹alnum 24›", "any"),
    Rule("bot token", ".", r"[MNO](?<![a-mo-zA-Z_-].)[\w-]{22,27}\.[\w-]{6,7}\.[\w-]{27,}+",
         "MT‹alnum 24›.‹url 6›.‹url 38›", "random"),
    Rule("bot token", ":A", r"(?<!\d)\d{8,12}:A[\w-]{33,}+", "1234567890:AA‹url 33›", "any"),
    _token("API key", "SK", "‹hex 32›", r"[0-9a-fA-F]{32}\b", "any"),
    _token("SendGrid key", "SG.", "‹url 22›.‹url 43›", r"[\w-]{16,80}+\.[\w-]{16,}+", "any"),
    Rule("mail key", "-us", r"[0-9a-f]{32}-us\d{1,2}\b", "‹hex 32›-us14", "any"),
    _token("mail key", "xkeysib- xsmtpsib- mlsn. re_", "‹hex 64›-‹alnum 16›", r"[\w-]{30,}+"),
    _token("API key", "EAA", "G‹alnum 180›", r"(?<![+/]EAA)[\w-]{60,}+(?![+/=])"),
    _token("API key", "A" * 21, "‹alnum 40›%3D‹alnum 50›", r"\w{0,70}+%[\w%]{30,}+", "any"),
    # Monitoring and work tools
    _token("API key", "sntrys_ sntryu_ glc_ eyJrIjoi", "‹b64 120›", _BASE64 + "{32,}+"),
    _token("API key",
           "glsa_ NRAK- NRII- NRAA- phx_ hcaik_ xaat- lin_oauth_ ntn_ figd_ CFPAT- tfp_ p8e- rdme_ "
           "fio-u- apify_api_", "‹alnum 32›_‹hex 8›"),
    _token("API key", "lin_api_", "‹alnum 40›", _alnum(24), "any"),
    _token("API key", "secret_", "‹alnum 43›", _alnum(40)),
    _token("API key", "dt0c01. dt0s", "‹upper 24›.‹upper 64›", r"[A-Z0-9.]{80,}+", "any"),
    _token("API key", "api- sdk- pat-na1- pat-na2- pat-eu1- amzn.mws.", "‹uuid›", _UUID, "any"),
    # Standards
    Rule("JWT", "eyJ", _EDGE + r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++|(?!)){0,3}+",
         "eyJ‹url 30›.eyJ‹url 80›.‹url 43›", "any"),
    _token("private key", "LS0tLS1CRUdJTi", "BSU0E‹b64 400›", "(?!BDRVJU|BQVUJM)" + _BASE64 + "{40,}+",
           "any"),
    _token("password hash", "$2a$ $2b$ $2y$ $apr1$ $1$ $5$ $6$ $y$ $argon2", "12$‹alnum 53›",
           r"[\w./$=,+]{20,}+"),
    Rule("token", "://", r"://([\w-]{20,}+)(?::x-oauth-basic|:)?@", "https://‹hex 40›@example.com", "random"),
    Rule("API key", "infura.io/ alchemy.com/ quiknode.pro/",
         r"(?:infura\.io|alchemy\.com|quiknode\.pro)/(?:v\d/)?([\w-]{20,}+)",
         "https://mainnet.infura.io/v3/‹hex 32›", "random"),
    Rule("token", "? &",
         r"(?i)[?&;](?:[a-z-]{0,9}sig(?:nature)?|code|appid|hmac|jwt|ticket|sid)=([\w%.~+/=-]{16,}+)",
         "https://example.com/a?sp=r&sig=‹alnum 43›%3D", "random"),
)  # fmt: skip

# Their cues are whole words, in any letter case.
IN_CONTEXT = (
    Rule("private key", "private",
         rf"{_KEY_BEGINS}(?={_NO_DASHES}{{0,200}}?[A-Za-z0-9+/]{{16}})"
         rf"{_NO_DASHES}*+-----END [A-Z0-9 ]{{0,50}}-----",
         "-----BEGIN EC PRIVATE KEY-----\n‹b64 64›\n‹b64 8›\n-----END EC PRIVATE KEY-----", "any"),
    Rule("private key", "private", rf"{_KEY_BEGINS}(?:{_NO_DASHES}{{0,120}}?[A-Za-z0-9+/=]{{16,}}+|(?!))++",
         "-----BEGIN EC PRIVATE KEY-----\n‹b64 64›\n‹b64 30›", "any"),
    Rule("private key", "private",
         r"(?m)^(?:[A-Za-z0-9+/=]{1,80}+\r?\n|(?!)){1,60}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----",
         "‹b64 64›\n‹b64 8›\n-----END EC PRIVATE KEY-----", "any", needs="-----END"),
    Rule("private key", "private-lines", r"Private-Lines: \d+\s([A-Za-z0-9+/=\s]++(?:-MAC: \w++)?)",
         "Private-Lines: 1\n‹b64 48›\nPrivate-MAC: ‹hex 64›", "any"),
    Rule("private key", "kty", r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{16,}+)',
         '{"kty": "EC", "d": "‹url 43›"}', "any"),
    Rule("token", "authorization", r"""(?i)authorization["']?: ?["']?[\w-]{1,30} ([^\n]++)""",
         'Authorization: Digest username="me", response="‹hex 32›"', "random",
         each=r"""(?i)(?:signature|response|mac|token)=\\?"?([^\s,"'\\]{16,}+)"""),
    Rule("API key", "username", r'"username": ?"[^"\n]{1,80}",\s{0,9}"key": ?"(\w{20,}+)',
         '{"username": "me", "key": "‹hex 32›"}', "random", needs='"key"'),
    Rule("cookie", "true false", r"\t(?:TRUE|FALSE)\t\d{1,12}\t\S{1,200}\t(\S++)",
         "example.com\tTRUE\t/\tTRUE\t0\tsid\t‹alnum 32›", "random", needs="E\t"),
    Rule("cookie", "phpsessid jsessionid sessionid sid laravel_session _gitlab_session",
         r"(?i)(?:SESSID|JSESSIONID|\bsessionid|_session|\bsid)=([\w%.+/=-]{20,}+)",
         "JSESSIONID=‹HEX 32›", "random"),
    Rule("secret", "fernet pepper sonar -dsonar dockerconfigjson dockercfg",
         r"""(?:Fernet\(b?|(?:sonar\.login|pepper) ?[=:] ?"""
         r"""|\.dockerc(?:onfigjson|fg)"?: ?)["']?([\w+/=-]{20,}+)""",
         'Fernet(b"‹url 43›=")', "random"),
)  # fmt: skip

BY_WORDS = by_words(IN_CONTEXT)
WORD_CUES: set[bytes] = set().union(*(cues for cues, _ in BY_WORDS))
_BY_CUE = [(cue, rule) for rule in OF_VENDORS for cue in rule.cues.split()]


def cued_by(text: str) -> list[Rule]:
    """The vendors' rules that have a cue in the text, in the order of the table."""
    if not text:
        return []
    return list(dict.fromkeys([rule for cue, rule in _BY_CUE if cue in text]))
