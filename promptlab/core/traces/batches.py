"""Batches small enough to hold in memory, store in a short transaction and send in one request."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from promptlab.core.audit.interaction import Interaction
from promptlab.core.traces.records import UnreadRow

T = TypeVar("T")

_RECORDS = 200
_CHARACTERS = 2_000_000


class BatchResult(NamedTuple):
    """What became of one batch."""

    records: int
    states: Counter[str]  # how many interactions were added, updated or known
    problems: list[UnreadRow]
    agents: Counter[str]  # how many were added for each


def conflict(turn: Interaction, agent: str) -> UnreadRow:
    return UnreadRow(
        turn.place or "A row",
        f"Conflict: {agent!r} already has the id {turn.id!r}, with other content or another "
        "date, so this row was left out. Give it an id of its own, or none.",
    )


def batched(items: Iterable[T]) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(repr(item))
        if len(batch) == _RECORDS or size > _CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
