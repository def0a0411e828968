"""From spans to verdicts, with no database, so that another process can do it."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from promptlab.core.audit.verdict import Audit, audit
from promptlab.core.library import Library, Template
from promptlab.core.settings.audit import AuditSettings
from promptlab.core.traces import assembly, steps
from promptlab.core.traces.otlp import Export, Receipt
from promptlab.core.traces.redaction import Masker
from promptlab.core.traces.steps import Step


class AuditedTrace(NamedTuple):
    steps: str  # masked, as `steps.dump` writes them
    audits: list[Audit]


class AuditedExport(NamedTuple):
    traces: dict[str, AuditedTrace]
    rejected: int
    receipts: dict[str, Receipt]


def audit_traces(
    found: Iterable[Step], library: Library, settings: AuditSettings
) -> dict[str, AuditedTrace]:
    """Each trace by its id, judged on these steps alone."""
    masker = Masker()
    by_id: defaultdict[str, list[Step]] = defaultdict(list)
    for step in found:
        by_id[step.trace_id].append(masker.step(step))
    audited = {}
    for trace_id, parts in by_id.items():
        merged = steps.merged(parts)
        audits = [
            audit(masker.interaction(turn), library, settings, in_reach=False)
            for turn in assembly.interactions(merged)
        ]
        audited[trace_id] = AuditedTrace(steps.dump(merged), audits)
    return audited


def audit_export(
    read: Callable[[bytes], Export],
    body: bytes,
    nudges: tuple[Template, ...],
    settings: AuditSettings,
) -> AuditedExport:
    """An OTLP request. It takes templates, since a library loses its caches between processes."""
    export = read(body)
    traces = audit_traces(export.steps, _library(nudges), settings)
    return AuditedExport(traces, export.rejected, export.receipts)


_library = functools.lru_cache(maxsize=1)(Library)
