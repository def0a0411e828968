"""Masking credentials in text that is stored, or sent to a model or an agent.

A secret is known by its shape or its place in a URL or a command (`shapes`), or by the name that it
is bound to (`bindings`). Looking random is never enough, since hashes and ids do too. Once known,
it is a secret in the rest of its record too, where it may stand without its name.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from promptlab.core.secrets import bindings, names, shapes
from promptlab.core.secrets.values import MASK, Look, Span, look_of

__all__ = [
    "MASK",
    "MOST_KNOWN",
    "as_typed",
    "mask",
    "mask_json",
    "mask_member",
    "mask_named_value",
    "secret_spans",
    "secrets_in",
]

_SHORTEST_TEXT = 6
_SHORTEST_REPEAT = 6
MOST_KNOWN = 200  # each costs a search of the whole record


def mask(text: str, known: Collection[str] = (), *, repeats: bool = True) -> str:
    """`text` with keys, tokens and passwords replaced, and any `known` ones from `secrets_in`.

    Masking twice changes nothing more. Without `repeats`, a secret stays where nothing marks it.
    """
    spans = secret_spans(text, known)
    if spans and repeats:
        own = _worth_seeking([(text, spans)])
        spans = _merged(spans + [span for value in own for span in _repeats(value, text)], text)
    while spans:
        text = _replaced(text, spans)
        spans = secret_spans(text)
    return text


def mask_json(value: Any, known: Collection[str] = ()) -> Any:
    """`mask` for every string in a JSON value."""
    if isinstance(value, str):
        # A lone word is a label, such as a status, even if someone has it as their password.
        return mask(value, () if known and value.isalpha() else known)
    if isinstance(value, dict):
        masked = {key: mask_member(key, mask_json(item, known)) for key, item in value.items()}
        return mask_named_value(masked)
    if isinstance(value, list | tuple):
        return [mask_json(item, known) for item in value]
    return value


def mask_member(key: object, value: Any) -> Any:
    """Only its key shows that the value in {"password": "tiger"} is a secret."""
    if not (isinstance(key, str) and bindings.may_name_a_secret(key)):
        return value
    if isinstance(value, list):
        return [mask_member(key, item) for item in value]
    # A number is a count or an id under any but the surest name.
    is_pin = type(value) is int and value > 999 and names.least_look(key) == Look.WORDS
    if isinstance(value, str) or is_pin:
        opening = f'"{key}": "'
        pair = opening + re.sub(r'["\n\\]', "_", str(value)[:200]) + '"'
        if any(start >= len(opening) for start, _ in secret_spans(pair)):
            return MASK
    return value


def mask_named_value(entry: dict[Any, Any]) -> dict[Any, Any]:
    """Lists of variables and headers are often written as {"name": "DB_PASS", "value": "tiger"}."""
    if "value" not in entry:
        return entry
    return {**entry, "value": mask_member(entry.get("name", entry.get("key")), entry["value"])}


def secrets_in(*sources: Any) -> list[str]:
    """The secrets of texts or JSON values, to look for where they may have lost their names."""
    return _worth_seeking(_texts(sources))


def _worth_seeking(texts: Iterable[tuple[str, list[Span]]]) -> list[str]:
    found: dict[str, None] = {}
    rest = []
    for text, spans in texts:
        found |= dict.fromkeys(text[start:end] for start, end in spans)
        rest.append(_replaced(text, spans))
    long_enough = [value for value in found if len(value) >= _SHORTEST_REPEAT][:MOST_KNOWN]
    # With POSTGRES_PASSWORD=postgres, the word must stay where it is only a word.
    return [
        value
        for value in long_enough
        if look_of(value) > Look.WORDS or not any(value in text for text in rest)
    ]


def _texts(value: Any, key: object = None) -> Iterator[tuple[str, list[Span]]]:
    if isinstance(value, str):
        is_whole_secret = value != MASK and mask_member(key, value) == MASK
        yield value, secret_spans(value) or ([(0, len(value))] if is_whole_secret else [])
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, name)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, key)


def secret_spans(text: str, known: Collection[str] = ()) -> list[Span]:
    """In order, and apart."""
    if len(text) < _SHORTEST_TEXT:
        return []
    # Of the same length as `text`, and quicker to search when that has wide characters.
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    stems = [stem for stem in names.STEMS if stem in lowered]
    found = shapes.find(text, stems, lowered)
    if stems or not text.isascii():
        found += bindings.find(text, stems, lowered)
    for value in known:
        found += _repeats(value, text)
    return _merged(found, text) if found else found


def _merged(found: list[Span], text: str) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif text[start:end] != MASK:
            spans.append((start, end))
    return spans


def as_typed(stored: str, text: str) -> str | None:
    """The part of `text` that was stored as `stored`, with its secrets. None if there is none."""
    if stored in text:
        return stored
    spans = secret_spans(text, secrets_in(text))
    start = _replaced(text, spans).find(stored)
    if start < 0:
        return None
    end = start + len(stored)
    for first, last in spans:
        longer_by = last - first - len(MASK)
        start += longer_by if first < start else 0
        end += longer_by if first < end else 0
    return text[start:end]


def _repeats(value: str, text: str) -> list[Span]:
    spans = []
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        if not _is_inside_a_word(text, start, end):
            spans.append((start, end))
        start = text.find(value, end)
    # An excerpt may end in the middle of one, or lie wholly inside it.
    excerpt, opening = text.removesuffix("…"), value[:_SHORTEST_REPEAT]
    start = excerpt.find(opening, max(0, len(excerpt) - len(value) + 1))
    while start >= 0 and not value.startswith(excerpt[start:]):
        start = excerpt.find(opening, start + 1)
    if text in value:
        start = 0
    # With DB_PASS=postgres123, "I started postgres" ends in a word, and was not cut.
    if start >= 0 and (excerpt != text or look_of(text[start:]) > Look.WORDS):
        spans.append((start, len(excerpt)))
    return spans


def _is_inside_a_word(text: str, start: int, end: int) -> bool:
    """A PIN may be part of a hash by chance. An escaped line break is no letter."""
    before, after = text[max(0, start - 2) : start], text[end : end + 1]
    goes_back = before[-1:].isascii() and before[-1:].isalnum() and before[:-1] != "\\"
    goes_on = after.isascii() and after.isalnum()
    return (goes_back or goes_on) and look_of(text[start:end]) < Look.RANDOM


def _replaced(text: str, spans: list[Span]) -> str:
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
