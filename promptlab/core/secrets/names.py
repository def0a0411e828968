"""How strongly the words of a name say that its value is a credential."""

import functools
import re

from promptlab.core.secrets.values import Look, compiled, words_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Every name that says credential holds one of these, so other text is never parsed.
STEMS = _set("pass pw secret token key cred auth cookie salt _pat _pin psk login senha kennwort")
FOREIGN = (
    "密码|密碼|口令|密钥|秘钥|金鑰|令牌|パスワード|비밀번호|пароль|Пароль|ña(?<=[Cc]ontraseña)"
)
CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "pwd")
_SURE = (*_PASSWORDS, "secret", "senha", "psk")
# These have everyday meanings too, which the word before them settles.
_AMBIGUOUS = {
    "pass": Look.ODD,
    "pw": Look.ODD,
    "token": Look.ODD,
    "credential": Look.ODD,
    "cred": Look.ODD,
    "cookie": Look.RANDOM,
    "auth": Look.RANDOM,
    "salt": Look.RANDOM,
    "pat": Look.RANDOM,
    "pin": Look.RANDOM,
    "key": Look.GENERATED,
}
_GRANTS_ACCESS = _set("""
    api access secret private auth bearer refresh master admin root user login client app account
    service license licence signing encryption subscription shared bot personal oauth jwt db
    database smtp mail email ftp ssh redis mysql pg proxy store require wifi security deploy
""")
_OF_A_STRUCTURE = _set("""
    sort primary foreign partition range hash cache storage lookup index group row object map dict
    idempotency unique composite public pub publishable site hot short translation message config
    meta query routing issue project state context file host key
    eos bos pad unk sep cls mask stop start end next prev page continuation cancellation max min
    first second last single render should must all test tests num total expected unexpected
""")
# After the credential's word, these leave it the credential itself.
_SAME_THING = _set("""
    base value string str text plain raw hex b encoded data confirm confirmation again old new
    prod production dev staging test live local primary secondary
""")
# And these make the name say something about it.
ABOUT_IT = _set("""
    id ids name names file path dir url uri endpoint type kind length len size count limit usage
    hash digest sha fingerprint prefix suffix pattern regex re format field label header env var
    expiry expires at ttl timeout version algorithm method mode provider error policy arn ref
""")


@functools.lru_cache(maxsize=2048)
def least_look(name: str, *, is_setting: bool = False) -> Look | None:
    """How unlike words a value must be to count as secret. None if the name says no credential.

    A setting is an environment variable or a flag, where `KEY` and `TOKEN` seldom mean much else.
    """
    if is_foreign(name) or "de passe" in name.lower():
        return Look.WORDS
    words = [part for word in words_of(name) if word.isalpha() for part in _unglued(word)]
    for place in reversed(range(len(words))):
        is_plural = words[place].endswith("s") and not words[place].endswith("ss")
        word = words[place][:-1] if is_plural else words[place]
        look = _look_for(word, words[place - 1] if place else "", is_setting)
        if look is None:
            continue
        after = set(words[place + 1 :]) - _SAME_THING
        if after & ABOUT_IT:
            return None
        if after:
            is_variable = is_setting and look == Look.WORDS
            return Look.ODD if is_variable else Look(min(look + 2, Look.GENERATED))
        return max(look, Look.RANDOM if word == "token" else Look.ODD) if is_plural else look
    return None


def is_foreign(name: str) -> bool:
    return not name.isascii() and compiled(FOREIGN).search(name) is not None


def is_credential_word(word: str) -> bool:
    return word in _SURE or word in _AMBIGUOUS


def _look_for(word: str, before: str, is_setting: bool) -> Look | None:
    if word in _SURE:
        return Look.WORDS
    if word not in _AMBIGUOUS or (before in _OF_A_STRUCTURE and word != "salt"):
        return None
    if word == "cookie":
        return None if before in ("", "set") else Look.ODD  # `shapes` reads the header
    if word == "pat":
        return Look.RANDOM  # also short for a pattern
    if word == "auth":
        return Look.ODD if is_setting else _AMBIGUOUS[word]
    if before in _GRANTS_ACCESS:
        return Look.WORDS
    if word == "key" and not before:
        return Look.ODD if is_setting else Look.GENERATED
    if is_setting:
        return Look.WORDS
    return min(_AMBIGUOUS[word], Look.RANDOM)


def _unglued(word: str) -> tuple[str, ...]:
    """PGPASSWORD and apikey are two words each. Monkey and bypass are not."""
    glued = re.fullmatch(rf"(.+?)({'|'.join(_SURE)}|key|token|pass|pw)", word)
    if glued and (glued[2] in (*_SURE, "token") or glued[1] in _GRANTS_ACCESS):
        return glued.groups()
    return (word,)
