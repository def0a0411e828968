"""What the audit gets of the tool calls in a coding client's own records."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any

from promptlab.core.audit.interaction import Interaction, ToolCall
from promptlab.core.secrets import mask, secrets_in

# By name, so that a hook imports only the one that it needs.
READERS = {
    "claude": ("claude_code", "Transcript"),
    "codex": ("codex", "Rollout"),
    "gemini": ("gemini_cli", "Session"),
    "copilot": ("copilot", "EventLog"),
    "opencode": ("opencode", "OpenCodeRun"),
}
# The audit needs how a call ended.
# A team's server has no need of the files that the agent read and wrote.
_DETAILED_CALLS = 20
_EXCERPT = 300
_READ = _EXCERPT * 20


def read_turns(client: str, records: Iterable[dict[str, Any]]) -> Iterator[Interaction]:
    module, name = READERS[client]
    reader = getattr(import_module(f"promptlab.core.traces.{module}"), name)()
    for record in records:
        yield from reader.add(record)
    yield from reader.close()


def secrets_of(turns: Sequence[Interaction]) -> list[str]:
    """Those that the agent was told or has lately read, and so may repeat without their names."""
    calls = [call for turn in turns for call in turn.tools or ()][-_DETAILED_CALLS:]
    seen = [str(part)[-_READ:] for call in calls for part in (_command(call), call.result) if part]
    return secrets_in([turn.prompt[:_READ] for turn in turns], seen)


def brief_calls(turns: Sequence[Interaction], known: Collection[str] = ()) -> list[ToolCall]:
    """The calls of a task. Each time that the agent was sent back is a turn of its own."""
    calls = [call for turn in turns for call in turn.tools or ()]
    return [
        _brief(call, known, detailed=len(calls) - index <= _DETAILED_CALLS)
        for index, call in enumerate(calls)
    ]


def _command(call: ToolCall) -> str:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    return str(arguments.get("command") or arguments.get("cmd") or "")


def _brief(call: ToolCall, known: Collection[str], *, detailed: bool) -> ToolCall:
    command = mask(_command(call)[: _EXCERPT * 10], known)[:_EXCERPT]
    return dataclasses.replace(
        call,
        arguments={"command": command} if command else None,
        result=_ending(call.result, known) if detailed else None,
        error=_ending(call.error, known),
    )


def _ending(value: object, known: Collection[str]) -> str | None:
    # Masked before it is cut, so that a cut cannot part a secret from what marks it as one.
    return mask(str(value)[-_READ:], known)[-_EXCERPT:] if value else None
