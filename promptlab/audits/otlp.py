"""The OTLP/HTTP receiver.

It answers in the type that it was sent, and 200 means that the data is on disk.
"""

import contextlib
import functools
import gzip
import io
import logging
import threading
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse

from promptlab.accounts.access import current_token, requires_token
from promptlab.accounts.models import Role
from promptlab.audits.models import Channel
from promptlab.audits.preparation import Preparer
from promptlab.audits.traces import record_traces
from promptlab.audits.unread.senders import note_export
from promptlab.common import offload
from promptlab.common.errors import Refused
from promptlab.core.errors import InputError
from promptlab.core.text import storable
from promptlab.core.traces import otlp
from promptlab.core.traces.audited import AuditedExport, audit_export
from promptlab.core.traces.source import MAX_RECORD_BYTES

logger = logging.getLogger(__name__)

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_TOO_LARGE = (
    f"The request is over {MAX_RECORD_BYTES >> 20} MB, after any decompression. Send smaller "
    f"batches."
)
_WAIT_SECONDS = 8  # exporters give up after 10
_OFFLOAD_BYTES = 100_000  # a smaller request is done before another process would have started
# Enough to keep those processes busy while requests are stored. More would only starve the pages.
_working = threading.BoundedSemaphore(offload.PROCESSES + 2)
_waiting = threading.BoundedSemaphore(16)


class _Signal(NamedTuple):
    read_protobuf: Callable[[bytes], otlp.Export]
    rejected_field: str


def _refuse(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """A `google.rpc.Status`."""
    message = storable(message)
    response = _answer(request, {"message": message}, _field(2, message.encode()), status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    elif status == 405:
        response["Allow"] = "POST"
    elif status == 503:
        response["Retry-After"] = "2"
    return response


@requires_token(Role.MEMBER, sends_data=True, refuse=_refuse)
def traces(request: HttpRequest) -> HttpResponse:
    return _receive(request, _Signal(otlp.read_trace_protobuf, "rejectedSpans"))


@requires_token(Role.MEMBER, sends_data=True, refuse=_refuse)
def logs(request: HttpRequest) -> HttpResponse:
    return _receive(request, _Signal(otlp.read_log_protobuf, "rejectedLogRecords"))


@requires_token(Role.MEMBER, sends_data=True, refuse=_refuse)
def metrics(request: HttpRequest) -> HttpResponse:
    """Accepted and dropped, so that an SDK that sends all three signals to one address logs no
    errors.
    """
    return _receive(request, None)


def _receive(request: HttpRequest, signal: _Signal | None) -> HttpResponse:
    try:
        if request.method != "POST":
            raise Refused(405, "Send OTLP with POST.")
        if request.content_type not in (_PROTOBUF, _JSON, "application/protobuf"):
            raise Refused(415, f"Send {_PROTOBUF} or {_JSON}. gRPC is not served.")
        if signal is None:
            return _partial(request, "", 0, "promptlab keeps no metrics.")
        with _turn():
            token = current_token(request)
            preparer = Preparer(Channel.OTLP, default_agent=token.name)
            export = _audited(request, signal, preparer)
            record_traces(export.traces, preparer)
            unread = note_export(token, export.receipts, export.traces)
    except Refused as refusal:
        return _refuse(request, refusal.status, str(refusal))
    except (
        InputError
    ) as error:  # the server's own settings file is broken; the sender should keep its data
        return _refuse(request, 503, str(error))
    except (OperationalError, InterfaceError) as error:
        logger.error("The database is unavailable", exc_info=error)
        cause = (
            "The server's disk is full or failing"
            if "disk" in str(error)
            else "The database is unavailable"
        )
        return _refuse(request, 503, f"{cause}, so this was not stored. Send it again.")
    if export.rejected:
        return _partial(
            request,
            signal.rejected_field,
            export.rejected,
            "They had no usable trace id or span id.",
        )
    if unread:
        return _partial(request, "", 0, f"{unread.message} {unread.advice}")
    return _answer(request, {}, b"")


@contextlib.contextmanager
def _turn() -> Iterator[None]:
    """A short queue. Beyond it exporters are told to come back, so that they cannot take every
    thread.
    """
    with contextlib.ExitStack() as held:
        for gate, seconds in ((_waiting, 0), (_working, _WAIT_SECONDS)):
            if not gate.acquire(timeout=seconds):
                raise Refused(503, "The server is busy, so this was not stored. Send it again.")
            held.callback(gate.release)
        yield


def _audited(request: HttpRequest, signal: _Signal, preparer: Preparer) -> AuditedExport:
    body = _body(request)
    read = otlp.read_json_bytes if request.content_type == _JSON else signal.read_protobuf
    nudges = tuple(template for template in preparer.library if template.kind == "nudge")
    work = functools.partial(audit_export, read, body, nudges, preparer.settings)
    try:
        return offload.run(work) if len(body) > _OFFLOAD_BYTES else work()
    except InputError as error:
        raise Refused(400, str(error)) from None


def _body(request: HttpRequest) -> bytes:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and (len(length) > 12 or int(length) > MAX_RECORD_BYTES):
        raise Refused(413, _TOO_LARGE)
    data = request.read(MAX_RECORD_BYTES + 1)
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding in ("gzip", "x-gzip", "deflate"):
        data = _inflated(data)
    elif encoding not in ("", "identity", "none"):
        raise Refused(415, "Compress with gzip, or not at all.")
    if len(data) > MAX_RECORD_BYTES:
        raise Refused(413, _TOO_LARGE)
    return data


def _inflated(data: bytes) -> bytes:
    """At most one byte over the limit."""
    try:
        if data.startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_RECORD_BYTES + 1)
        inflater = zlib.decompressobj()
        inflated = inflater.decompress(data, MAX_RECORD_BYTES + 1)
        if inflater.eof or not data or len(inflated) > MAX_RECORD_BYTES:
            return inflated
    except (OSError, EOFError, zlib.error):
        pass
    raise Refused(400, "The body is not compressed as its Content-Encoding says, or is cut short.")


def _partial(request: HttpRequest, field: str, rejected: int, message: str) -> HttpResponse:
    counted = {field: str(rejected)} if rejected else {}
    inner = (b"\x08" + _varint(rejected) if rejected else b"") + _field(2, message.encode())
    return _answer(
        request, {"partialSuccess": {**counted, "errorMessage": message}}, _field(1, inner)
    )


def _answer(
    request: HttpRequest, as_json: dict[str, Any], as_protobuf: bytes, status: int = 200
) -> HttpResponse:
    if "protobuf" in (request.content_type or ""):
        return HttpResponse(as_protobuf, content_type=_PROTOBUF, status=status)
    return JsonResponse(as_json, status=status)


def _field(number: int, data: bytes) -> bytes:
    """Written by hand: two fields are not worth the packages that define the answers."""
    return bytes([number << 3 | 2]) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
