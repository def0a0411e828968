"""Cutting an interaction to the size that is stored. Every cut says how much it left out."""

from collections.abc import Sequence
from typing import Any

from promptlab.core.audit.interaction import ToolCall
from promptlab.core.traces.values import as_text

MAX_TEXT = 200_000  # a prompt, a reply or a context
MAX_PART = 20_000  # one text of a tool call, of a long context or of a verdict
MAX_CALLS = 5_000
MAX_CALLS_TEXT = 10_000_000
MAX_EVIDENCE = 10

_CALL_TEXTS = ("result", "arguments", "error")


def both_ends(value: Any, limit: int) -> Any:
    """A long text without its middle: a test run's verdict, or an admission, comes last."""
    text = as_text(value)
    if len(text) <= limit:
        return value
    return (
        f"{text[: limit // 2]}\n{_left_out(len(text) - limit, 'characters')}\n{text[-limit // 2 :]}"
    )


def cut_context(context: dict[str, Any]) -> dict[str, Any]:
    """It stays an object. Long values lose their middles, and then the longest entries go."""
    if not context or len(as_text(context)) <= MAX_TEXT:
        return context
    cut = {key: both_ends(value, MAX_PART) for key, value in context.items()}
    sizes = {key: len(as_text({key: value})) for key, value in cut.items()}
    room = MAX_TEXT - 100  # for the note, so that a retry's copy is not cut again
    for key in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[key]
        if room < 0:
            del cut[key]
    if dropped := len(context) - len(cut):
        cut["…"] = _left_out(dropped, "keys")
    return cut


def cut_calls(calls: Sequence[ToolCall]) -> list[dict[str, Any]]:
    """Each as `ToolCall.to_dict` gives it."""
    if len(calls) > MAX_CALLS:
        gap = ToolCall(_left_out(len(calls) - MAX_CALLS, "calls"), "not_called")
        calls = [*calls[: MAX_CALLS // 2], gap, *calls[-MAX_CALLS // 2 :]]
    rows = [call.to_dict() for call in calls]
    texts = [(row, key, len(as_text(row[key]))) for row in rows for key in _CALL_TEXTS]
    limit = _fair_limit([size for _, _, size in texts])
    for row, key, size in texts:
        if size > limit:
            row[key] = both_ends(row[key], limit)
    return rows


def cut_evidence(sentences: Sequence[str]) -> list[str]:
    kept = [both_ends(sentence, MAX_PART) for sentence in sentences[:MAX_EVIDENCE]]
    if dropped := len(sentences) - len(kept):
        kept.append(_left_out(dropped, "sentences"))
    return kept


def _fair_limit(sizes: list[int]) -> int:
    """The longest that a call's text may be. Short ones leave their room to the others."""
    room = MAX_CALLS_TEXT
    for done, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - done)
        if size > share:
            return min(share, MAX_PART)
        room -= size
    return MAX_PART


def _left_out(count: int, things: str) -> str:
    return f"[… {count:,} {things} left out …]"
