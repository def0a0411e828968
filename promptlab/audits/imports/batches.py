"""Storing what was read from files, a batch at a time.

The upload page and `promptlab import` both use this.
"""

import itertools
from collections.abc import Callable, Iterable

from promptlab.audits import store
from promptlab.audits.models import Channel, ImportJob
from promptlab.audits.preparation import Preparer
from promptlab.audits.traces import TraceBatch
from promptlab.common.transactions import write_transaction
from promptlab.core.audit.interaction import Interaction
from promptlab.core.traces.audited import audit_traces
from promptlab.core.traces.batches import BatchResult, batched
from promptlab.core.traces.files import by_trace
from promptlab.core.traces.records import Item, UnreadRow


def store_items(
    items: Iterable[Item],
    *,
    job: ImportJob,
    default_agent: str,
    on_batch: Callable[[BatchResult], None],
    skip: int = 0,
) -> None:
    """`on_batch` runs in each batch's transaction.

    `skip` is how many records an earlier attempt stored.
    """
    for batch in batched(itertools.islice(by_trace(items), skip, None)):
        preparer = Preparer(Channel.IMPORT, default_agent=default_agent, job=job)
        turns = [item for item in batch if isinstance(item, Interaction)]
        drafts = [preparer.draft(turn) for turn in turns]
        steps = (step for item in batch if isinstance(item, list) for step in item)
        traces = TraceBatch(audit_traces(steps, preparer.library, preparer.settings), preparer)
        with write_transaction():
            from_traces = traces.save()
            stored = store.save(drafts, store.former_keys(turns))
            unread = [item for item in batch if isinstance(item, UnreadRow)]
            unread += store.conflicts(turns, stored)
            on_batch(store.batch_result(len(batch), from_traces + stored, unread))
