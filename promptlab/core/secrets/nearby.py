"""A secret that only stands near its name, as in a table or a sentence of any language.

No syntax ties the two, so the value itself must be of the kind that people or programs make up.
"""

import re

from promptlab.core.secrets.names import ABOUT_IT, is_credential_word
from promptlab.core.secrets.values import (
    ORDINARY_WORDS,
    Look,
    Span,
    compiled,
    is_stand_in,
    look_of,
    words_of,
)

_REACH = 100
_PASSWORD = r"(?i)pass(?:w|phrase|e\b)|pwd?\b|login|credential|kennwort|senha|[^ -~]"
_CANDIDATE = r"(?<![\w./\\$%#@&:=-])[A-Za-z0-9][\w!#$%^&*@?+-]{6,62}[\w!#$%^&@?](?![\w(/\\:=]|\.\w)"
# The rest of a clause: words in any script, and no other name's binding.
_CLAUSE = r"(?:[A-Za-z0-9 ]|[^\x00-\x7f]){0,40}?(?:[ :]|[^\x00-\x7f]) ?[\"'`*]{0,2}"
_KEY_IN_CLAUSE = rf"(?![A-Za-z_])({_CLAUSE})([A-Za-z0-9+/][\w+/-]{{19,}}=*)(?![\w(.]\w)"
_COPULAS = ("is", "was", "to")
_QUOTES = "\"'`"


def mentions_a_password(text: str, stem_at: int) -> bool:
    return compiled(_PASSWORD).match(text, stem_at) is not None


def password_after(text: str, stem_at: int, start: int) -> Span | None:
    # "login" is more often a page or a bug than the credential.
    is_weak = text[stem_at:start].lower() == "login"
    for found in compiled(_CANDIDATE).finditer(text, start, start + 2 * _REACH):
        if found.start() > start + _REACH:
            break
        if _is_chosen(found[0], lead=text[start : found.start()], is_weak=is_weak):
            return found.span()
    return None


def key_after(text: str, start: int) -> Span | None:
    """Ids are generated too, but they say so, or begin with their kind, as `msg_` does."""
    found = compiled(_KEY_IN_CLAUSE).match(text, start)
    if found is None or look_of(found[2]) < Look.GENERATED:
        return None
    is_about_it = not ABOUT_IT.isdisjoint(words_of(found[1]))
    is_id_or_path = re.match(r"[a-z]{2,}\d*[_-]|[a-z]*/[a-z]+/", found[2])
    return None if is_about_it or is_id_or_path else found.span(2)


def _is_chosen(value: str, lead: str, *, is_weak: bool) -> bool:
    """`lead` lies between the name and the value."""
    if not any(map(str.isdigit, value)) or is_stand_in(value):
        return False
    has_both_cases = value not in (value.lower(), value.upper())
    if has_both_cases and re.search(r"[!#$^&*@]", value.rstrip("!")):
        return True
    # A word and a number may as well be a name, such as Office365.
    is_word_and_number = re.fullmatch(r"[A-Za-z_-]{4,}[a-z][_-]?(\d+)!?", value)
    if not is_word_and_number or any(map(is_credential_word, words_of(value))):
        return False
    if has_both_cases and (lead[-1:] in _QUOTES or value.endswith("!")):
        return True
    word_before = lead.rstrip().rpartition(" ")[2].lower()
    is_said_to_be_it = word_before in _COPULAS or not (is_weak or word_before in ORDINARY_WORDS)
    is_in_clause = compiled(_CLAUSE).fullmatch(lead) is not None
    return is_in_clause and is_said_to_be_it and len(is_word_and_number[1]) > 1
