"""Values that are bound to a credential's name, in settings, code, markup, commands and prose.

Three things are weighed: how surely the name says credential, how firmly the syntax ties the value
to it, and how unlike words the value looks. The weaker the first two, the more the third must show.
"""

import functools
import re
from typing import NamedTuple

from promptlab.core.secrets import names, nearby
from promptlab.core.secrets.values import (
    MASK,
    ORDINARY_WORDS,
    Look,
    Span,
    compiled,
    is_stand_in,
    look_of,
    words_of,
)

# From a stem to the start of the value. Quotes may be escaped, as they are in JSON inside JSON.
_BINDING = r"""(?x)
    (?P<rest>[A-Za-z0-9_-]{0,60}+) (?P<closer>(?:\\{0,3}["'`]|[\])]|\*\*){0,3}+)
    (?: (?::[ ]?[\w&][\w.\[\]|?' ]{0,30}?|[ ]string|\[\d*\])[ ]=[ ](?=\w{0,12}\(?\\*["'`])  # typed
      | (?P<paired>(?:</key>)?,?(?:\s|\\n){0,40}+(?:\\?"?value\\?"?[ ]?[:=]|<string>))
      | (?:[ ]\([\w ]{1,20}\))?[ \t]{0,40}+ (?P<sign>:=|=>|\?=|=(?![=~])|:(?!:)|：|＝)
        (?:\*\*|(?<=[A-Z]:)-(?=\w))?
      | (?P<element>>) (?=[^<>\n]{1,500}</)
      | [ ]?(?P<operator>[,(]|[=!]==?|\|\||\?\?) (?=[ ]?\\*["'`])
      | (?P<loose>[ ]++\||[ ](?:->|is|was|to|or):?(?=[ ])|[是为為は]|[ \t]|(?<![ -~])(?=[!-~]))
    )
    (?P<gap>[ \t]*+(?:[|>]-?)?\r?\n[ \t]*+(?=[^\s=:]++=*[ \t\r]*+(?:\n|\Z))|[ \t]*+)
    (?: (?:\[|[bruf@]|Secret\w*\(|(?:String(?:::from)?|\[\]byte)\()?
        (?P<quote>\\{0,3}["'`]|\*\*|[“‘「])
      | (?=(?P<word>[A-Za-z][a-z]{0,14}+(?![\w!@#$%^&*+-]))|[!-~])
    )
"""
_CLOSING_QUOTES = {"“": "”", "‘": "’", "「": "」"}
_CLOSING_BRACKETS = {"(": ")", "[": "]", "<": ">", "{": "}"}
# Up to a space, an escaped line break, a closing quote or tag, or Chinese text.
_BARE = r"""(?:[^\s\\"'`<\u2018-\uffff]|\\(?![nrt"'\\])|["'`](?=\w)|<(?!/|br))"""
_NEXT_PAIR = r"[;&,][\w.-]{1,80}+(?: \w{1,20}+)?="
_IDENTIFIER = r"[&*@:!]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*+!?"
_DECLARERS = ("export", "set", "ENV")
_LONGEST_NAME = 80
# A value is judged by its start. One that is no secret may hold more names, each of which would
# otherwise read all the rest of it again.
_JUDGED = 80

_Binding = re.Match[str]


class _Name(NamedTuple):
    text: str  # with the word before it, which may be part of a label such as "API key"
    before: str  # what precedes it on its line, as far as that matters

    @property
    def is_flag(self) -> bool:
        return self.text.startswith("-")

    @property
    def is_variable(self) -> bool:
        return self.text.isupper() and " " not in self.text

    @property
    def is_label(self) -> bool:
        return " " in self.text or not self.text.isascii() or self.text.istitle()

    @property
    def opens_line(self) -> bool:
        return self.before.strip(" \t-*+>#") in ("", *_DECLARERS)

    @property
    def is_in_query(self) -> bool:
        return self.before.endswith(("?", "&", "&amp;"))


@functools.lru_cache(maxsize=1024)
def may_name_a_secret(key: str) -> bool:
    is_header = key.lower().endswith(("authorization", "cookie"))
    return is_header or names.least_look(key, is_setting=True) is not None


def find(text: str, stems: list[str], lowered: str) -> list[Span]:
    """`stems` are those of `names.STEMS` that `lowered` holds."""
    places = []
    for stem in stems:
        at = lowered.find(stem)
        while at >= 0:
            places.append((at, at + len(stem)))
            at = lowered.find(stem, at + len(stem))
    if not text.isascii():
        places += [found.span() for found in compiled(names.FOREIGN).finditer(text)]
    spans: list[Span] = []
    done = 0
    for start, end in sorted(places):
        if start < done:
            continue
        binding = compiled(_BINDING).match(text, end)
        if span := binding and _secret_of(binding, start):
            spans.append(span)
            done = span[1]
        elif span := _secret_near(text, start, end):
            spans.append(span)
    return spans


def _secret_near(text: str, stem_at: int, stem_end: int) -> Span | None:
    if nearby.mentions_a_password(text, stem_at):
        return nearby.password_after(text, stem_at, stem_end)
    span = nearby.key_after(text, stem_end)
    if span and names.least_look(_name_at(text, stem_at, stem_end).text) is not None:
        return span
    return None


def _secret_of(binding: _Binding, stem_at: int) -> Span | None:
    text, start = binding.string, binding.end()
    if binding["word"] and binding["loose"] is not None:
        # Most stems stand in prose. Only after a flag or ENV can a plain word be the value.
        nearby = text[max(0, stem_at - 30) : stem_at]
        if not nearby.rpartition(" ")[2].startswith("-") and "ENV " not in nearby:
            return None
    name = _name_at(text, stem_at, binding.end("rest"))
    least = _least_look(name, binding)
    if least is None:
        return None
    is_delimited = binding["quote"] or binding["element"]
    end_before = functools.partial(_delimited_end if is_delimited else _bare_end, name, binding)
    value = text[start : end_before(start + _JUDGED)]
    if len(value) == _JUDGED:
        value = value.rstrip()
    is_count = value.isdecimal() and least > Look.WORDS and "token" in name.text.lower()
    if is_count or is_stand_in(value) or look_of(value) < least:
        return None
    if _is_wording(value, binding) if is_delimited else not _is_literal(value, name, binding):
        return None
    return start, end_before(len(text))


def _name_at(text: str, stem_at: int, end: int) -> _Name:
    line = text[max(0, stem_at - _LONGEST_NAME) : stem_at]
    line = line.rpartition("\n")[2].rpartition("\\n")[2]
    before = line.rstrip(names.CHARACTERS)
    name = line[len(before) :] + text[stem_at:end]
    if name.isalpha() and before.endswith(" "):
        earlier = before[:-1].rstrip(names.CHARACTERS)
        word = before[len(earlier) : -1]
        if word.isalpha() and word not in _DECLARERS:
            return _Name(f"{word} {name}", earlier)
    return _Name(name, before)


def _least_look(name: _Name, binding: _Binding) -> Look | None:
    """How unlike words the value must be. None when no value here is a secret."""
    is_setting = name.is_flag or name.is_in_query or name.is_variable
    least = names.least_look(name.text, is_setting=is_setting)
    if least is None:
        return None
    last_word = name.text.rpartition(" ")[2]
    if last_word.lower() == "pass" and binding["sign"] != "=":
        # A test's result, unless it is the label after a user's name.
        return Look.ODD if binding["sign"] and last_word != "PASS" else None
    is_spaced = " " in binding[0]
    is_constant = name.is_variable and binding["quote"] and is_spaced
    if is_constant and names.least_look(name.text) != Look.WORDS:
        least = max(least, Look.ODD)  # THEME_KEY = "theme"
    if "\n" in binding["gap"]:
        return max(least, Look.ODD) if binding["sign"] else None
    if binding["operator"] is None and binding["loose"] is None:
        return least
    if name.is_flag and (binding["operator"] == "," or not binding["closer"]):
        return least
    if binding["operator"] == ",":
        # getenv("API_KEY", "…") gives a value, and a list of names does not.
        if not compiled(r"\w\( ?\\*[\"']$").search(name.before):
            return None
        if name.is_variable:
            return least
    is_sql = last_word == "PASSWORD" and binding["quote"] == "'"
    verb = (binding["loose"] or "").strip(" :")
    is_quoted_in_prose = verb in ("is", "was", "to") and binding["quote"] not in (None, "`")
    if is_sql or is_quoted_in_prose or name.before.strip() == "ENV":
        return least
    return Look(least + 1) if least < Look.GENERATED else None


def _delimited_end(_name: _Name, binding: _Binding, limit: int) -> int:
    """A quote that is never closed was cut off, and the value runs to the end of the line."""
    quote = binding["quote"] or "<"
    closing = re.escape(_CLOSING_QUOTES.get(quote, quote))
    body = compiled(rf"(?:(?!{closing})(?:\\.|[^\r\n]))*+")
    found = body.match(binding.string, binding.end(), limit)
    return found.end() if found else binding.end()


def _bare_end(name: _Name, binding: _Binding, limit: int) -> int:
    text, start = binding.string, binding.end()
    # On a line of its own, as in a .env, punctuation is part of the value.
    is_whole_line = name.opens_line and (name.is_variable or binding["sign"] == ":")
    if name.is_in_query:
        stop = "[&#)]"
    elif binding["closer"].endswith('"'):
        stop = r"[,\]}]"  # a number in JSON
    else:
        stop = "$" if is_whole_line else _NEXT_PAIR
    found = compiled(f"(?:(?!{stop}){_BARE})++").match(text, start, limit)
    value = found[0] if found else ""
    if value.startswith(MASK) and not any(map(str.isalnum, value[len(MASK) :])):
        return start + len(MASK)
    if is_whole_line and binding["sign"] and value.isalpha():
        # A phrase, as app passwords are. A sentence or a command has ordinary words in it.
        phrase = compiled(r"[a-z]+(?: [a-z]{4,}){3,}+(?=[ \r]*(?:\n|\\n|\Z))").match(text, start)
        if phrase and ORDINARY_WORDS.isdisjoint(phrase[0].split()):
            return phrase.end()
    return start + len(value.rstrip(",;" if is_whole_line else ",;:.)]}>") or value)


def _is_wording(value: str, binding: _Binding) -> bool:
    """A message or a name in quotes, or the gap between two strings as in input("Password: ")."""
    if value != value.strip() or value[:2] in (", ", ") ", ")", "):", "),", ");"):
        return True
    words = words_of(value)
    if not words or (binding["loose"] and value.lower() in ORDINARY_WORDS):
        return True
    names_a_secret = any(map(names.is_credential_word, words))
    if binding["operator"] and names_a_secret and look_of(value) < Look.RANDOM:
        return value.isidentifier()  # check("password1", "password2")
    if names_a_secret and value.isalpha() and value.istitle():
        return True  # a field's label
    if len(words) < 2 or look_of(value) != Look.WORDS:
        return False
    if " " in value:
        return names_a_secret or words[0] in ORDINARY_WORDS
    return value.isupper() and "_" in value


def _is_literal(value: str, name: _Name, binding: _Binding) -> bool:
    """Whether a value without quotes is the secret itself, and not code or prose about it."""
    start = binding.end()
    line = binding.string[start : start + len(value) + 200]
    line = line.partition("\n")[0].partition("\\n")[0].rstrip()
    after, look = line[len(value) :], look_of(value)
    is_tight = binding["sign"] == "=" and not binding["gap"]
    is_argument = after.startswith((",", ")")) and not name.is_in_query
    is_setting = (is_tight and not is_argument) or name.is_flag
    if _is_expression(value, line, is_variable=is_setting and name.is_variable):
        return False
    if value[0] == "-" and value.lstrip("-").replace("-", "").isalpha() and look == Look.WORDS:
        return False  # the next flag
    if look > Look.WORDS:
        is_name = look == Look.ODD and value.isidentifier() and "_" in value and _names_one(value)
        return is_setting or not is_name  # new_password1
    if not any(map(str.isalpha, value)):
        return len(value) >= (3 if is_setting else 4)
    if not words_of(value) or value.lower().rstrip(".:!?") in ORDINARY_WORDS:
        return False
    if is_setting:
        if name.is_flag and not binding["sign"]:
            return not value.isupper() and "=" not in value  # a usage line; --secret id=npmrc
        return name.is_variable or name.is_in_query or not _names_one(value)
    return _is_lone_word(value, after.strip(), name, binding)


def _is_expression(value: str, line: str, *, is_variable: bool) -> bool:
    """A call, an index, an attribute or a collection."""
    if value[0] in "([{":
        return look_of(value) == Look.WORDS or line[-1] in ",)]}" or "(" in value[1:]
    code = compiled(_IDENTIFIER).match(line)
    if not code or (look_of(code[0]) >= Look.RANDOM and not _names_one(code[0])):
        return False
    rest = line[code.end() :].partition("</")[0]
    closing = _CLOSING_BRACKETS.get(rest[:1])
    if closing:
        is_closed = compiled(rf"\{closing}(?![\w#$%^&@!])").search(rest)
        return bool(is_closed) or rest[-1] in ",({["
    is_attribute = compiled(r"\.|::|->").search(code[0]) and code.end() >= len(value)
    if is_variable:
        return bool(is_attribute) and _names_one(value)  # API_KEY=settings.API_KEY
    return bool(is_attribute) and not compiled(r"\d\d").search(value)


def _names_one(value: str) -> bool:
    """Whether the value is itself the name of a credential, such as `hashedPassword`."""
    return any(map(names.is_credential_word, words_of(value)))


def _is_lone_word(value: str, after: str, name: _Name, binding: _Binding) -> bool:
    """`password: swordfish` is a setting. `password: str,` is code, `password: too short` prose."""
    ends_line = after[:1] in ("", "#")
    has_colon = binding["sign"] in (":", "：") or binding["paired"]
    # In a summary the lines are joined, and the next setting follows at once.
    if name.is_variable and has_colon and (ends_line or after[0].isupper()):
        return True
    if _names_one(value) and value.isidentifier():
        return False
    if value.isalnum() and not value.isalpha():
        return True
    if has_colon and name.is_label and binding["closer"] in ("", "**"):
        is_sentence = after[:1].isalnum() and after[:1].isascii()
        return not is_sentence or after.split()[0] in ("and", "then") or len(value) > 12
    if has_colon:
        is_type = value.isidentifier() and value[0].isupper() and len(words_of(value)) > 1
        return (ends_line or after[0] == "<") and not is_type and "_" not in value
    if binding["loose"] is not None:
        return True
    # An INI file starts its names in the first column, where code seldom assigns a bare word.
    return not name.before and ends_line and (value.isalpha() or "-" in value)
