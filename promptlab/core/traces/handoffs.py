"""Calls that pass the conversation to another agent.

They look nothing up, so they must not pass for tools that gave data. A name alone shows nothing:
`transfer_to_savings` may move money.
"""

import re

from promptlab.core.traces.calls import PairedCall
from promptlab.core.traces.values import as_object, as_text, parsed

_TRANSFER = re.compile(r"(?i)transfer|hand_?(?:off|over)")
_OUTRUN = "Multiple handoffs detected"  # the OpenAI Agents SDK's result for all but the first
_GRAPH_COMMAND = {"graph", "update", "resume", "goto"}


def only_routes(call: PairedCall) -> bool:
    """Whether its result does no more than name who goes on."""
    value = call.result and call.result.value
    if not value:
        return False
    if isinstance(value, str) and '"assistant"' not in value[:20] and '"goto"' not in value:
        return False
    fields = as_object(parsed(value))
    if fields.keys() == {"assistant"}:  # the OpenAI Agents SDK
        return isinstance(fields["assistant"], str)
    if fields.keys() == _GRAPH_COMMAND and fields["goto"]:  # LangGraph
        return fields["graph"] == "__parent__" or _TRANSFER.search(call.name) is not None
    return False


def passes_to(call: PairedCall, agent: str) -> bool:
    """For a call after which `agent` spoke in its caller's place."""
    if call.result is None or as_text(call.result.value).startswith(_OUTRUN):
        return True
    names_agent = _letters(agent) in _letters(call.name + as_text(call.arguments))
    return names_agent and _TRANSFER.search(call.name) is not None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
