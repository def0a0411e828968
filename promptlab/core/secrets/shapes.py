"""Secrets that their own shape gives away, or their place in a URL, a header or a command."""

import re
from collections.abc import Callable
from typing import NamedTuple

from promptlab.core.secrets.values import ORDINARY_WORDS, Look, Span, compiled, is_stand_in, look_of


def _is_literal(value: str) -> bool:
    return not is_stand_in(value) and value.lower() not in ORDINARY_WORDS


def _is_odd(value: str) -> bool:
    return _is_literal(value) and look_of(value) >= Look.ODD


def _is_random(value: str) -> bool:
    """Tells a key from a name that starts alike, such as `sk-learn-compatible-estimators`."""
    return look_of(value) >= Look.RANDOM


def _is_no_users_name(value: str) -> bool:
    return _is_odd(value) or (value.isalpha() and len(value) > 8)


def _is_credential(value: str) -> bool:
    is_word = re.fullmatch(
        r"[A-Za-z][a-z]{0,7}\.?|[a-z]+(?:tion|ed|er|s)\.?|[A-Za-z]+(?:[_.][A-Za-z]+)+", value
    )
    return _is_literal(value) and not is_word


class _Shape(NamedTuple):
    """`pattern` is compiled and run only on text that holds one of the lower-case `hints`."""

    hints: tuple[str, ...]
    pattern: str  # the last group that matches is the secret
    is_secret: Callable[[str], bool] = bool


def _prefixed(prefixes: str, body: str, is_secret: Callable[[str], bool] = bool) -> _Shape:
    choice = "|".join(map(re.escape, prefixes.split()))
    pattern = rf"(?:(?<![\w-])|(?<=\\[nt]))((?:{choice}){body})"
    return _Shape(tuple(prefixes.lower().split()), pattern, is_secret)


def _option(tools: str, flag: str) -> _Shape:
    """A short flag means a password only to some tools: `-p` is a port or a parent to others."""
    arguments = r"(?:[^\n|;&]|(?<=\\)\n){0,400}?"
    value = r"""(?:\\?"([^"\n]+?)\\?"|'([^'\n]+)'|((?!-)(?:[^\s"'`\\]|\\(?![nrt"\s]))+))"""
    pattern = rf"(?:{tools})\w{{0,10}}(?=[ .]){arguments}\s(?:{flag}){value}"
    return _Shape(tuple(tools.split("|")), pattern, _is_literal)


# A key that was cut off before its END line is still masked.
_PRIVATE_KEY = _Shape(
    ("private key",),
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])*+"
    r"((?:(?:\s|\\[rn])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+"
    r"|[A-Za-z0-9+/=]{16,}+"
    r"|[A-Za-z0-9+/=]++(?=(?:\s|\\[rn])*+(?:-----END|=))))++)",
)
# Each of these holds a long run of letters and digits.
_TOKENS = (
    _prefixed("sk-", r"[\w-]{20,}", _is_random),
    _Shape(("k_live_", "k_test_", "whsec_"), r"((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})"),
    _Shape(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(g(?:h[pousr]|ithub_pat)_\w{20,})",
    ),
    _Shape(("akia", "asia"), r"(?<![A-Z0-9])((?:AKIA|ASIA)[A-Z0-9]{16})(?![A-Za-z0-9])"),
    _prefixed("AIza ya29. GOCSPX- pypi-AgE lsv2_ dckr_pat_ plab_ hvs.", r"[\w-]{24,}"),
    _Shape(("xox", "xapp-", "glpat-"), r"((?:xox[abeoprs]|xapp|glpat)-[\w-]{10,})"),
    _prefixed("hf_ npm_ gsk_ r8_ xai- pplx- dop_v1_ shpat_", r"[A-Za-z0-9]{30,}"),
    _prefixed("SG.", r"[\w-]{16,}+\.[\w-]{16,}"),
    _prefixed("eyJ", r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    _Shape((":aa",), r"(?<=\d{8}):(AA[\w-]{30,})"),  # a Telegram bot's
    # Whoever has a webhook's address can post to it.
    _Shape(
        ("hooks.", "webhook"),
        r"(?:hooks\.[\w.]+/\w+|/webhook\w*)/([\w/@-]{20,})",
        _is_random,
    ),
    _Shape(("bearer ",), r"[Bb]earer ([\w.~+/=-]{16,})", _is_odd),
)
_IN_ADDRESSES = (
    # Passwords are often pasted in unescaped, so this runs to the last @ before the host.
    _Shape(
        ("://",),
        r"://[^\s:/\"']{0,200}+:(?!\d+[/?,])((?:[^\s\"'@<]|@(?=[^\s\"'/,]*@)){1,200})@",
        lambda value: not is_stand_in(value) and "://" not in value,
    ),
    _Shape(("://",), r"https?://([^\s:/@\"'?#]{1,200}+)(?::x-oauth-basic|:)?@", _is_no_users_name),
    _Shape(("@tcp(",), r"\w:([^\s:\"']{1,200})@tcp\(", _is_literal),
)
_CURL = _Shape(
    ("curl",),
    r"curl(?=[ .])(?:[^\n|]|(?<=\\)\n){0,600}?\s(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])"
    r"\\?[\"']?(?:[^\s:\"']*:(?!//)([^\s\"'`\\]+)|([^\s:\"']{12,}):)",
    _is_literal,
)
_IN_COMMANDS = (
    _option("mysql|mariadb|7z", "-p"),
    _option("sshpass| login|mongo", "-p ?"),
    _option("sqlcmd|zip|mosquitto", "-P ?"),
    _option("redis-cli", "-a "),
    _option("ldap", "-w ?"),
    _CURL,
    _Shape(
        ("-stdin",), r"echo (?:-n )?[\"']?([^\s\"']+)[\"']? ?\|[^\n|]{0,200}-stdin", _is_literal
    ),
)
_AFTER_AUTH = (
    _Shape(
        ("authorization",),
        r"(?i)authorization(?:\\?[\"'])?\]?[ \t]{0,8}[:=,][ \t]{0,8}(?:\\?[\"'])?"
        r"(?:bearer|basic|token|bot|apikey|key) +([\w.~+/=:-]{4,}+)(?![(\[]| \{)",
        _is_credential,
    ),
    # With no scheme before it, the value may as well be code.
    _Shape(
        ("authorization",),
        r"(?i)authorization(?:\\?[\"'])?\]?[ \t]{0,8}[:=][ \t]{0,8}(?:\\?[\"'])?"
        r"([\w.~+/=:-]{8,}+)(?![(\[]| \S)",
        _is_odd,
    ),
    # A user's name and a password, as HTTP and mail libraries take them.
    _Shape(
        ("auth=(", "auth(", "auth = (", "login("),
        r"(?:[Aa]uth(?: ?= ?)?|login)\(\\?[\"'][^\"'\n]*[\"'], ?\\?[\"']([^\"'\\\n]+)",
        _is_literal,
    ),
)
_IN_QUERIES = (
    _Shape(
        ("sig=", "signature="),
        r"(?i)[?&;](?:[\w-]{1,9}[_-])?sig(?:nature)?=([^\s&\"'`<)\\]+)",
        _is_literal,
    ),
    _Shape(("code=",), r"[?&]code=([\w.~%+/=-]{16,})", _is_random),
)
_IN_SQL = (
    _Shape(
        ("identified ",),
        r"(?:IDENTIFIED|(?<=[\"'] )identified) (?i:with \w+ )?(?i:by) \\?'([^'\\\n]+)",
        _is_literal,
    ),
)
_COOKIES = (
    r"(?i)(?:cookie\b\\?[\"']?\]?(?::| =)? ?|curl [^\n]{0,400}?-b )\\?[\"']?"
    r"((?:[\w.-]+=[^\s;\"'\\]*+(?:; ?)?)+)"
)
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")

_LONG_RUN = b"w" * 16
_AS_RUNS = bytes(
    ord("w" if chr(byte).isalnum() or chr(byte) in "_-+/=" else " ") for byte in range(256)
)


def _by_hint(shapes: tuple[_Shape, ...]) -> tuple[tuple[str, _Shape], ...]:
    return tuple((hint, shape) for shape in shapes for hint in shape.hints)


_TOKEN_HINTS, _ADDRESS_HINTS = _by_hint(_TOKENS), _by_hint(_IN_ADDRESSES)
_COMMAND_HINTS, _AUTH_HINTS = _by_hint(_IN_COMMANDS), _by_hint(_AFTER_AUTH)
_KEY_HINTS = _by_hint((_PRIVATE_KEY,))
_QUERY_HINTS, _SQL_HINTS = _by_hint(_IN_QUERIES), _by_hint(_IN_SQL)


def find(text: str, stems: list[str], lowered: str) -> list[Span]:
    """`lowered` is ASCII, and holds `stems`."""
    # One cheap look rules out each group, since nearly all text holds no secret.
    runs = _long_runs(lowered)
    hinted = {shape for hint, shape in _TOKEN_HINTS if hint in runs} if runs else set()
    hints = _KEY_HINTS if "key" in stems else ()
    if "@" in text:
        hints += _ADDRESS_HINTS
    if "-" in text and " -" in lowered:
        hints += _COMMAND_HINTS
    if "=" in text and ("?" in text or "&" in text):
        hints += _QUERY_HINTS
    if "'" in text:
        hints += _SQL_HINTS
    if "auth" in stems or "login" in stems:
        hints += _AUTH_HINTS
    for hint, shape in hints:
        if hint in lowered:
            hinted.add(shape)
    spans = _cookies(text) if "cookie" in stems or _CURL in hinted else []
    for shape in hinted:
        for found in compiled(shape.pattern).finditer(text):
            if shape.is_secret(found[found.lastindex or 0]):
                spans.append(found.span(found.lastindex or 0))
    return spans


def _long_runs(lowered: str) -> str:
    """The few places where a token could be, each with what leads up to it."""
    runs = lowered.encode().translate(_AS_RUNS)
    found = []
    start = runs.find(_LONG_RUN)
    while start >= 0:
        end = runs.find(b" ", start) + 1 or len(runs)
        found.append(lowered[max(0, start - 24) : end])
        start = runs.find(_LONG_RUN, end)
    return " ".join(found)


def _cookies(text: str) -> list[Span]:
    """Any cookie may be the session, whatever it is called, unless it is as short as `lang=en`."""
    return [
        pair.span(2)
        for header in compiled(_COOKIES).finditer(text)
        for pair in compiled(r"([\w.-]+)=([^\s;`]{5,})").finditer(text, *header.span(1))
        if pair[1].lower() not in _COOKIE_ATTRIBUTES and _is_literal(pair[2])
    ]
