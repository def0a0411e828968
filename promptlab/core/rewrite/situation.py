"""Who is asked, for what, why and within which limits, from the instruction and conversation."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from promptlab.core.errors import InputError
from promptlab.core.rewrite.shield import DATA_TAG
from promptlab.core.rules import RuleSet
from promptlab.core.secrets import mask
from promptlab.core.settings.optimizer import OptimizerSettings
from promptlab.core.text import estimate_tokens, shorten, unix_newlines
from promptlab.core.text.blocks import without_code_blocks
from promptlab.core.text.chinese import as_typed, simplified
from promptlab.core.text.sentences import sentences

TaskKind = Literal["code", "writing", "analysis", "ops", "general"]
# Text, or messages that are text or have `role` and `content`.
Context = str | Sequence[str | Mapping[str, object]] | None

_KINDS: tuple[TaskKind, ...] = ("ops", "code", "analysis", "writing")
_RULES = RuleSet("rewrite/situation")


class Profile(NamedTuple):
    role: str = ""
    task: str = ""
    goal: str = ""
    constraints: tuple[str, ...] = ()


def classify(text: str) -> TaskKind:
    start = simplified(text[:600]).lower()
    counts = {kind: len(list(_RULES[kind].finditer(start))) for kind in _KINDS}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else "general"


def kind_named_in(reply: str) -> TaskKind | None:
    named: list[TaskKind] = [kind for kind in _KINDS if re.search(rf"\b{kind}\b", reply, re.I)]
    return named[0] if len(named) == 1 and len(reply) < 80 else None


def read_profile(instruction: str, messages: Sequence[str]) -> Profile:
    """The instruction comes first, then what the user said most recently."""
    own = sentences(instruction)[:60]
    spoken = [
        message for message in reversed(messages) if not _RULES["other-speaker"].match(message)
    ]
    earlier = [line for message in spoken for line in sentences(without_code_blocks(message, " "))][
        :60
    ]
    lines = own + earlier
    role = next((line for line in lines if _RULES.finds("sets-a-role", simplified(line))), "")
    task = task_of(own)
    goal = next(filter(None, map(_goal, lines)), "")
    limiting = [
        line for line in lines if _RULES.finds("sets-a-constraint", simplified(line).lower())
    ]
    constraints = dict.fromkeys(shorten(line, 160) for line in limiting)
    return Profile(
        shorten(role, 160), shorten(task, 160), shorten(goal, 160), tuple(constraints)[:8]
    )


def task_of(lines: Sequence[str]) -> str:
    """The first sentence that asks for something, or else the first that sets no role."""
    others = [line for line in lines if not _RULES.finds("sets-a-role", simplified(line))]
    asking = [line for line in others if _RULES.finds("asks", simplified(line))]
    return (asking or others or lines or [""])[0]


def _goal(sentence: str) -> str:
    found = _RULES["states-a-goal"].regex.search(simplified(sentence))
    return as_typed(found[0], sentence) if found else ""


def recent_messages(context: Context, settings: OptimizerSettings) -> list[str]:
    """The end of the conversation that fits the limits, oldest first."""
    messages = [DATA_TAG.sub("", text).strip() for text in _messages(context) if text.strip()]
    if not settings.context_aware:
        return []
    messages = messages[-settings.context_max_messages :]
    if not (room := settings.context_max_tokens):
        return messages
    kept: list[str] = []
    for message in reversed(messages):
        if estimate_tokens(message) > room:
            # Masked first, since the cut may part a secret from its name.
            return kept or ["…" + fitting(mask(message)[::-1], room)[::-1]]
        kept.insert(0, message)
        room -= estimate_tokens(message)
    return kept


def fitting(text: str, tokens: int) -> str:
    """The longest start of `text` within `tokens`, give or take a few characters."""
    text = text[: tokens * 4]
    while (estimate := estimate_tokens(text)) > tokens:
        text = text[: len(text) - (estimate - tokens)]
    return text


def _messages(context: Context) -> list[str]:
    if isinstance(context, str):
        text = unix_newlines(context)
        return (
            _RULES["speaker"].regex.split(text)
            if _RULES.finds("speaker", text)
            else text.split("\n\n")
        )
    if context is not None and not isinstance(context, Sequence):
        raise InputError("The context must be text or a list of messages.")
    return [_message(message) for message in context or ()]


def _message(message: object) -> str:
    if isinstance(message, str):
        return message
    if not isinstance(message, Mapping) or not {"content", "text"} & message.keys():
        raise InputError("Each message of the context must be text, or have 'role' and 'content'.")
    content = message.get("content") or message.get("text") or ""
    if isinstance(content, list):
        content = "\n".join(
            str(part.get("text", "") if isinstance(part, Mapping) else part) for part in content
        )
    return f"{message.get('role', 'user')}: {content}" if content else ""
