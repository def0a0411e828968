"""Ids for turns of conversations that have none, made from their content.

Two runs of one prompt must get two ids, and yet a turn that was saved before its end must be known
again once it has grown. So an id has up to three parts: the conversation up to the prompt, the
agent's first move, and the whole turn. An open turn lacks the later parts, which makes its id a
prefix of the one that it will have.
"""

import re
from collections.abc import Sequence

from promptlab.core.traces.values import digest

_STEM, _PART = len("turn-") + 20, 8
_TURN_ID = re.compile(r"turn-[0-9a-f]{20}(?:[0-9a-f]{8}){0,2}")
_MADE_ID = re.compile(r"(?:turn|row|claude|codex|gemini|copilot)-[0-9a-f]{20,36}")


def turn_id(stem: str, moves: Sequence[object], *, still_open: bool) -> str:
    parts = [digest(moves[0])] if moves else []
    if moves and not still_open:
        parts.append(digest(moves))
    return f"turn-{stem}"[:_STEM] + "".join(part[:_PART] for part in parts)


def earlier_ids(interaction_id: str) -> list[str]:
    """The ids that this turn had while it was open."""
    if not _TURN_ID.fullmatch(interaction_id):
        return []
    return [interaction_id[:length] for length in range(_STEM, len(interaction_id), _PART)]


def is_made(interaction_id: str) -> bool:
    """Whether a reader made it from the turn itself, so that no other turn can have it."""
    return _MADE_ID.fullmatch(interaction_id) is not None


def may_grow(interaction_id: str) -> bool:
    return (
        len(interaction_id) < _STEM + 2 * _PART and _TURN_ID.fullmatch(interaction_id) is not None
    )
