"""An audited request with its receipts, made in one call so that another process can do it."""

from collections.abc import Callable
from typing import NamedTuple

from promptlab.core.library import Template
from promptlab.core.settings.audit import AuditSettings
from promptlab.core.traces.audited import AuditedExport, audit_export
from promptlab.core.traces.otlp import Export, Receipt


class ReceivedExport(NamedTuple):
    audited: AuditedExport
    receipts: dict[str, Receipt]


def receive_export(
    read: Callable[[bytes], Export],
    body: bytes,
    nudges: tuple[Template, ...],
    settings: AuditSettings,
) -> ReceivedExport:
    export = read(body)
    return ReceivedExport(audit_export(lambda _: export, body, nudges, settings), export.receipts)
