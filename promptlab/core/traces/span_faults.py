"""Why a span did not end well. Frameworks also raise to pause a run, to route it and to stop it."""

import re
from typing import NamedTuple

from promptlab.core.audit.reasons import AWAITING_APPROVAL, GUARDRAIL_TRIPPED
from promptlab.core.traces.spans import Span
from promptlab.core.traces.values import Object, label

# An exception's class, as its type or at the start of its `repr`.
_RAISED = re.compile(r"[\w.]*")
_PAUSES = {"GraphInterrupt", "NodeInterrupt", "ApprovalRequired"}
_ROUTES = {"ParentCommand"}
_TRIPWIRE = re.compile(r"(?i)tripwire ?triggered|triggered tripwire")
_OPENING = 200  # further on, a message quotes data or a traceback


class Fault(NamedTuple):
    error: str | None = None  # None: the span did not fail
    halt: str = ""  # why the run was stopped here on purpose


_NONE = Fault()


def span_fault(span: Span) -> Fault:
    attributes = span.attributes
    if str(attributes.get("gen_ai.guardrail.triggered")).lower() == "true":
        return Fault(halt=GUARDRAIL_TRIPPED)
    if "pydantic_ai.tool.deferral.name" in attributes:
        return Fault(halt=AWAITING_APPROVAL)
    failed = span.error is not None or "error.type" in attributes
    if not failed and not span.events:
        return _NONE
    thrown = next((fields for name, fields in span.events if name == "exception"), attributes)
    classes = _classes(span, thrown)
    if classes & _PAUSES:
        return Fault(halt=AWAITING_APPROVAL)
    if not failed or classes & _ROUTES:
        return _NONE
    parts = (label(thrown, "exception.type"), label(thrown, "exception.message"))
    error = span.error or ": ".join(filter(None, parts)) or label(attributes, "error.type")
    is_tripped = _TRIPWIRE.search(" ".join([*classes, error[:_OPENING]]))
    return Fault(error, GUARDRAIL_TRIPPED if is_tripped else "")


def _classes(span: Span, thrown: Object) -> set[str]:
    texts = (
        label(thrown, "exception.type"),
        label(thrown, "exception.message"),
        label(span.attributes, "error.type"),
        span.error or "",
    )
    names = (_RAISED.match(text) for text in texts)
    return {name[0].rpartition(".")[2] for name in names if name}
