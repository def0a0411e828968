"""One user turn of an agent: what was asked, which tools were called, and the final reply."""

import contextlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, get_args

from promptlab.core.audit.status import ToolStatus, infer_status
from promptlab.core.audit.usage import Usage, read_usage
from promptlab.core.dates import Dates
from promptlab.core.errors import InputError, did_you_mean

__all__ = [
    "AGENT_ERROR",
    "CONTENT_NOT_CAPTURED",
    "CUT_OFF",
    "ENDED_ON_TOOL_CALL",
    "INTERRUPTED",
    "NO_REPLY",
    "PROVIDER_ERROR",
    "Interaction",
    "ToolCall",
    "ToolStatus",
    "infer_status",
]

# Why a turn has no final reply. Any other text in `Interaction.unfinished` is shown as it stands.
CUT_OFF = "cut_off"
ENDED_ON_TOOL_CALL = "ended_on_tool_call"
PROVIDER_ERROR = "provider_error"
CONTENT_NOT_CAPTURED = "content_not_captured"
NO_REPLY = "no_reply"
INTERRUPTED = "interrupted"
AGENT_ERROR = "agent_error"  # it crashed or timed out, which is a failure

_STATUSES: tuple[ToolStatus, ...] = get_args(ToolStatus)
_LABELS = ("id", "agent", "task_id", "model", "trace_id", "conversation_id", "project")


@dataclass(frozen=True)
class ToolCall:
    """One call in an agent's tool record."""

    name: str
    status: ToolStatus = "success"
    result: Any = None
    duration_ms: float | None = None
    error: str | None = None
    arguments: Any = None
    # The status was read from the result, because the source has no error flag.
    inferred: bool = False

    @classmethod
    def from_dict(cls, data: object, key: str = "tool") -> "ToolCall":
        """A call with no `status` gets one inferred from its `error` and `result`."""
        if not isinstance(data, Mapping):
            raise _wrong(key, "an object with a name and a status", data)
        name, error = data.get("name"), data.get("error")
        if not isinstance(name, str) or not name.strip():
            raise _wrong(f"{key}.name", "the tool's name", name)
        if error and not isinstance(error, str):
            error = json.dumps(error, ensure_ascii=False, default=str)
        stated = _status(data.get("status"), f"{key}.status")
        return cls(
            name=name,
            status=stated or ("error" if error else _implied_status(data)),
            result=data.get("result"),
            duration_ms=_duration(data.get("duration_ms"), f"{key}.duration_ms"),
            error=error or None,
            arguments=data.get("arguments"),
            inferred=stated is None or data.get("inferred") is True,
        )

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Interaction:
    """What is audited: a prompt, the tool record and the final reply."""

    prompt: str
    response: str
    id: str | None = None
    agent: str | None = None
    task_id: str | None = None
    model: str | None = None
    context: dict[str, Any] = field(default_factory=dict)
    tools: tuple[ToolCall, ...] | None = None  # None: not captured. Empty: none was called.
    trace_id: str | None = None
    conversation_id: str | None = None
    timestamp: datetime | None = None
    unfinished: str | None = None
    project: str | None = None
    verified: bool | None = None  # the caller's own check of the work
    usage: Usage | None = None
    reopened: bool = False  # the next message in the file that it came from complained
    place: str = field(default="", compare=False)  # its file and line, for a message about it
    former_id: str | None = field(default=None, compare=False)  # what 0.1.0 stored its row under

    def noting(self, **notes: str | None) -> "Interaction":
        """As `dataclasses.replace`, in a fifth of the time, which counts in a long file."""
        noted = object.__new__(Interaction)
        vars(noted).update(vars(self), **notes)
        return noted

    @classmethod
    def from_dict(cls, data: object) -> "Interaction":
        """Read the product's own form. Keys that it does not know are ignored."""
        if not isinstance(data, Mapping):
            raise InputError(
                f"An interaction must be an object with a prompt and a response, not {_kind(data)}."
            )
        for key in ("prompt", "response"):
            if key not in data:
                raise InputError(
                    f"'{key}' is missing. An interaction needs a prompt and a response."
                )
            if not isinstance(data[key], str):
                raise _wrong(key, "text", data[key])
        context = data.get("context")
        if context is not None and not isinstance(context, Mapping):
            raise _wrong("context", "an object", context)
        labels: dict[str, Any] = {
            key: _label(data.get(key), key) for key in (*_LABELS, "unfinished")
        }
        return cls(
            prompt=data["prompt"],
            response=data["response"],
            context=dict(context or {}),
            tools=read_tools(data.get("tools")),
            timestamp=Dates().read(data.get("timestamp")),
            verified=_flag(data.get("verified"), "verified"),
            usage=read_usage(data.get("usage")),
            **labels,
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in _LABELS},
            "timestamp": self.timestamp.isoformat() if self.timestamp else None,
            "prompt": self.prompt,
            "response": self.response,
            "context": self.context,
            "tools": None if self.tools is None else [tool.to_dict() for tool in self.tools],
            "unfinished": self.unfinished,
            "verified": self.verified,
            "usage": self.usage and self.usage.to_dict(),
        }


def read_tools(value: object) -> tuple[ToolCall, ...] | None:
    if value is None:
        return None
    if not isinstance(value, list | tuple):
        raise _wrong("tools", "a list of calls, or null when they were not captured", value)
    return tuple(ToolCall.from_dict(item, f"tools[{index}]") for index, item in enumerate(value))


def _kind(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, str):
        return repr(value[:40]) if value.strip() else "empty text"
    if isinstance(value, bool | float):
        return json.dumps(value)
    return {int: "a number", list: "a list", dict: "an object"}.get(
        type(value), f"a {type(value).__name__}"
    )


def _wrong(key: str, wanted: str, found: object) -> InputError:
    return InputError(f"'{key}' must be {wanted}, not {_kind(found)}.")


def _label(value: object, key: str) -> str | None:
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():  # a column of numbers that has a gap
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise _wrong(key, "text", value)
    return str(value).strip() or None


def _flag(value: object, key: str) -> bool | None:
    """Tables export true and false as text, and a missing one as empty text."""
    if value is None or isinstance(value, bool):
        return value
    words = {"true": True, "false": False, "": None}
    if isinstance(value, str) and value.strip().lower() in words:
        return words[value.strip().lower()]
    raise _wrong(key, "true or false", value)


def _status(value: object, key: str) -> ToolStatus | None:
    if value is None or value == "":
        return None
    word = value.strip().lower() if isinstance(value, str) else ""
    for status in _STATUSES:
        if status == word:
            return status
    raise InputError(f"'{key}' cannot be {_kind(value)}. {did_you_mean(word, _STATUSES)}")


def _implied_status(call: Mapping[str, Any]) -> ToolStatus:
    return infer_status(call["result"]) if "result" in call else "success"


def _duration(value: object, key: str) -> float | None:
    """Tables export a number as text, and a missing one as NaN."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            value = float(value.strip() or "nan")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e15:
        raise _wrong(key, "a number of milliseconds, 0 or more", value)
    return value
