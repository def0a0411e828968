"""Noting and listing the services whose exports give no interaction with any content.

An agent's service also sends health checks and plain logs, and a trace comes in pieces. So a
service is listed only while none of its traces is understood, whichever request brought the turn.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from itertools import islice

from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone

from promptlab.accounts.models import ApiToken
from promptlab.audits.models import Interaction, OtlpSender, UnreadCause
from promptlab.common.transactions import write_transaction
from promptlab.core.audit.interaction import PROVIDER_ERROR
from promptlab.core.audit.reasons import GUARDRAIL_TRIPPED
from promptlab.core.traces.audited import AuditedTrace
from promptlab.core.traces.otlp import Receipt
from promptlab.core.traces.redaction import MAX_LABEL, Masker, identifier

KEEP = timedelta(days=7)
MAX_SENDERS = 2000
# How long the rest of a trace may take, before its first pieces are reported.
PATIENCE = timedelta(minutes=5)
_REFRESH = timedelta(hours=1)  # a service that is understood costs one write in this time
_SERVICES_A_REQUEST = 50
_LISTED = 50
_TRACES_CHECKED = 200
_TRACES_KEPT = 10
# Tools' names come with content capture off too. These two may end a run before it has any text.
_HAS_CONTENT = ~Q(prompt="", response="") | Q(unfinished__in=(GUARDRAIL_TRIPPED, PROVIDER_ERROR))


def note_export(
    token: ApiToken, receipts: Mapping[str, Receipt], traces: Mapping[str, AuditedTrace]
) -> OtlpSender | None:
    """Call it once the traces are stored. Returns a sender that should be warned, if any."""
    now = timezone.now()
    by_name = {
        _label(service): receipt
        for service, receipt in islice(receipts.items(), _SERVICES_A_REQUEST)
    }
    rows = OtlpSender.objects.filter(token=token, service__in=by_name)
    known = {row.service: row for row in rows}
    warned = None
    for service, receipt in by_name.items():
        row = known.get(service)
        cause = _cause(receipt, traces)
        if _is_no_news(row, cause, receipt, now):
            continue
        row = _save(token, service, receipt, cause, now)
        if receipt.is_complete and _is_worth_a_warning(row, now):
            warned = row
    return warned


def unread_senders() -> list[OtlpSender]:
    """The latest first."""
    now = timezone.now()
    rows = OtlpSender.objects.filter(shown_from__lte=now, last_seen__gte=now - KEEP, ignored=False)
    senders = list(rows.select_related("token").order_by("-last_seen")[:_LISTED])
    # The turn may have come since from another service, as a gateway's does.
    content = _content_of(key for sender in senders for key in sender.trace_ids)
    return [sender for sender in senders if not any(map(content.get, sender.trace_ids))]


def ignore(sender: OtlpSender) -> None:
    with write_transaction():
        OtlpSender.objects.filter(pk=sender.pk).update(ignored=True)


def forget_quiet_senders() -> None:
    quiet = OtlpSender.objects.filter(last_seen__lt=timezone.now() - KEEP)
    if quiet.exists():
        with write_transaction():
            quiet.delete()


def _cause(receipt: Receipt, traces: Mapping[str, AuditedTrace]) -> UnreadCause | None:
    """None when one of its traces is understood."""
    audits = (audit for key in receipt.trace_ids if key in traces for audit in traces[key].audits)
    if any(audit.interaction.prompt or audit.interaction.response for audit in audits):
        return None
    content = _content_of(islice(receipt.trace_ids, _TRACES_CHECKED))
    if any(content.values()):
        return None
    if content:
        return UnreadCause.NO_CONTENT
    return UnreadCause.NO_IDS if receipt.rejected else UnreadCause.UNRECOGNISED


def _content_of(trace_ids: Iterable[str]) -> dict[str, bool]:
    """For each of these traces that gave interactions, whether any has content."""
    content: dict[str, bool] = {}
    rows = Interaction.objects.filter(trace_id__in=list(trace_ids)).order_by()
    marked = rows.annotate(has_content=ExpressionWrapper(_HAS_CONTENT, BooleanField()))
    for trace_id, has_content in marked.values_list("trace_id", "has_content").distinct():
        content[trace_id] = content.get(trace_id, False) or has_content
    return content


def _is_no_news(
    row: OtlpSender | None, cause: UnreadCause | None, receipt: Receipt, now: datetime
) -> bool:
    if row is None:
        return False
    is_fresh = row.last_seen > now - _REFRESH
    if row.ignored:
        return is_fresh
    if cause is None:
        return is_fresh and not row.cause
    was_understood = row.last_read is not None and row.last_read > now - KEEP
    # Content that stops coming is news, once a whole trace shows it.
    lost_content = cause == UnreadCause.NO_CONTENT and receipt.is_complete
    return was_understood and not lost_content


def _is_worth_a_warning(row: OtlpSender, now: datetime) -> bool:
    """A warning cannot be taken back, and a span's messages may follow it as log records."""
    if row.first_unread is None or row.ignored:
        return False
    return row.cause != UnreadCause.NO_CONTENT or row.first_unread <= now - PATIENCE


def _save(
    token: ApiToken, service: str, receipt: Receipt, cause: UnreadCause | None, now: datetime
) -> OtlpSender:
    with write_transaction():
        row, is_new = OtlpSender.objects.select_for_update().get_or_create(
            token=token, service=service, defaults={"last_seen": now}
        )
        if cause is None:
            row = OtlpSender(row.pk, token=token, service=service, last_read=now)
        else:
            _add_unread(row, receipt, cause, now)
        row.last_seen = now
        row.save()
        if is_new:
            oldest = OtlpSender.objects.order_by("-last_seen", "-pk")[MAX_SENDERS:]
            OtlpSender.objects.filter(pk__in=list(oldest.values_list("pk", flat=True))).delete()
    return row


def _add_unread(row: OtlpSender, receipt: Receipt, cause: UnreadCause, now: datetime) -> None:
    row.cause = max(cause, row.cause or cause, key=UnreadCause.values.index)
    row.spans += receipt.spans
    row.log_records += receipt.log_records
    row.example = _label(receipt.example) or row.example
    latest = [*row.trace_ids, *islice(receipt.trace_ids, _TRACES_KEPT)]
    row.trace_ids = list(dict.fromkeys(latest))[-_TRACES_KEPT:]
    row.first_unread = row.first_unread or now
    is_clear = receipt.is_complete and row.last_read is None
    due = now if is_clear else now + PATIENCE
    row.shown_from = min(due, row.shown_from or due)


def _label(text: str) -> str:
    return identifier(Masker().text(text[: 10 * MAX_LABEL]))
