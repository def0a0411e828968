import contextlib
import json
from dataclasses import replace
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query

from promptlab.accounts.access import Bearer, current_token
from promptlab.accounts.models import Role
from promptlab.audits import counts, deletion, retries, store, traces
from promptlab.audits.api_schemas import DeletedAgent, PostedAudit, RetryVerdict, StoredAudit
from promptlab.audits.import_tallies import command_job
from promptlab.audits.models import Agent, Channel, DailyCount, Interaction, Nudge, Outcome
from promptlab.audits.preparation import Preparer
from promptlab.audits.results import as_json, with_nudges
from promptlab.common.api_router import ApiRouter
from promptlab.common.api_schemas import list_of
from promptlab.common.count_tables import total
from promptlab.common.errors import Refused
from promptlab.common.models import FormerName
from promptlab.common.pagination import Window, api_list
from promptlab.core.audit.interaction import Interaction as CoreInteraction
from promptlab.core.audit.stats import AgentStats, agent_stats
from promptlab.core.dates import future_fault
from promptlab.core.errors import InputError, did_you_mean
from promptlab.core.traces.redaction import identifier
from promptlab.core.traces.values import digest, label

router = ApiRouter(tags=["Audits"])
# A name may hold slashes, so this one's route fits every address below /agents/ and is added last.
last_router = ApiRouter(tags=["Audits"])

MAX_BATCH = 1000
_SENDS = Bearer(Role.MEMBER, sends_data=True)
_TOOLS = [{"name": "search_logs", "status": "empty_result", "result": [], "duration_ms": 150.5}]


def _takes(example: dict[str, Any], *required: str, or_list: bool = False) -> dict[str, Any]:
    """The docs page's account of a body that `Interaction.from_dict` reads, as it does files."""
    properties = {name: {"type": "string"} for name in required}
    one = {"type": "object", "required": list(required), "properties": properties}
    schema = (
        {"anyOf": [one, {"type": "array", "items": one, "maxItems": MAX_BATCH}]} if or_list else one
    )
    return {
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": schema, "example": example}},
        }
    }


@router.post(
    "/interactions",
    auth=_SENDS,
    response=PostedAudit | list[PostedAudit],
    summary="Audit and store one interaction or a list",
    openapi_extra=_takes(
        {
            "agent": "log-agent",
            "task_id": "t-1",
            "prompt": "Find errors.",
            "response": "None found.",
            "tools": _TOOLS,
        },
        "prompt",
        "response",
        or_list=True,
    ),
)
def post_interactions(
    request: HttpRequest, imported: bool = False, import_id: str = "", import_name: str = ""
) -> Any:
    """The same `id` again is stored once. If it comes with another turn, `conflict` is true.

    With `imported`, no nudge is issued, since none could reach the agent. Batches with the same
    `import_id` are listed on the Import page as `import_name`, and can be undone together.
    """
    body = _json_body(request)
    token = current_token(request)
    sent = _interactions(body) if isinstance(body, list) else [CoreInteraction.from_dict(body)]
    source = Channel.IMPORT if imported else Channel.API
    if imported:
        sent = list(map(_as_imported, sent, body if isinstance(body, list) else [body]))
    job = None
    if imported and import_id:
        job = command_job(digest(import_id), import_name, token.user_id)
    stored = store.record(
        sent, source=source, default_agent=token.name, nudge=not imported, job=job
    )
    rows = with_nudges(Interaction.objects.all()).in_bulk([row.pk for row, _ in stored])
    answers = []
    for interaction, (row, state) in zip(sent, stored, strict=True):
        row = rows.get(row.pk, row)
        if token.send_only and state != "added":
            row = _only_what_was_sent(interaction, row)
        conflict = state == "conflict"
        answers.append(
            {**as_json(row), "stored": "known" if conflict else state, "conflict": conflict}
        )
    return answers if isinstance(body, list) else answers[0]


@router.get(
    "/interactions", auth=Bearer(Role.VIEWER), response=list_of(StoredAudit), summary="List audits"
)
def list_interactions(
    request: HttpRequest,
    window: Query[Window],
    agent: str = "",
    outcome: str = "",
    trace_id: str = "",
    task_id: str = "",
    retries: bool = False,
) -> dict[str, Any]:
    """First tries, newest first. With `retries`, the answers to nudges are listed too."""
    if outcome and outcome not in Outcome.values:
        raise InputError(
            f"'outcome' cannot be {outcome[:40]!r}. {did_you_mean(outcome, Outcome.values)}"
        )
    traces.read_before_a_look()
    rows = with_nudges(Interaction.objects.all())
    tallies = DailyCount.objects.filter(kind="outcome")
    if agent:
        named = Agent.objects.filter(name=FormerName.resolve(identifier(agent)))
        agent_id = named.values_list("pk", flat=True).first() or 0
        rows = rows.filter(agent=agent_id)
        tallies = tallies.filter(agent=agent_id)
    if outcome:
        rows = rows.filter(outcome=outcome)
        tallies = tallies.filter(result=outcome)
    if trace_id:
        spellings = {identifier(trace_id), identifier(trace_id).lower()}
        rows = rows.filter(trace_id__in=spellings)
        # Whoever asks for a trace sees all that was acknowledged of it, unless the disk is full.
        with contextlib.suppress(OperationalError):
            traces.read_waiting(spellings)
    if task_id:
        rows = rows.filter(task_id=identifier(task_id))
    if not retries:
        rows = rows.filter(is_retry=False)
    # The daily counts hold only first tries, by agent and outcome.
    is_tallied = not (trace_id or task_id or retries)
    return api_list(rows, window, as_json, total(tallies) if is_tallied else None)


@router.post(
    "/nudges/{nudge_id}/result",
    auth=_SENDS,
    response=RetryVerdict,
    summary="Report the retry that a nudge brought",
    openapi_extra=_takes(
        {"response": "Found 3 errors in the archive.", "tools": _TOOLS}, "response"
    ),
)
def post_retry(request: HttpRequest, nudge_id: str) -> dict[str, Any]:
    """Only the first report counts.

    A retry that gives up again may bring another nudge, within `max_nudges`.
    """
    nudge = get_object_or_404(Nudge, pk=identifier(nudge_id))
    body = _json_body(request)
    if not isinstance(body, dict) or "response" not in body:
        raise InputError(
            "Send an object with the retry's 'response', and its 'tools' if they were captured."
        )
    keys = ("id", "response", "tools", "usage", "verified")
    sent = CoreInteraction.from_dict({"prompt": "", **{key: body.get(key) for key in keys}})
    nudge = retries.record_retry(
        nudge,
        sent.response,
        sent.tools,
        key=sent.id or "",
        usage=sent.usage,
        verified=sent.verified,
    )
    audit = as_json(nudge.retry) if nudge.retry else {}
    return {
        "retry_successful": nudge.retry_successful,
        "improvement_detected": nudge.improvement_detected,
        **{key: audit.get(key) for key in ("outcome", "reason", "nudge_id", "nudge_prompt")},
    }


@router.get(
    "/agents/{path:name}/stats",
    auth=Bearer(Role.VIEWER),
    response=AgentStats,
    summary="An agent's statistics",
)
def get_stats(request: HttpRequest, name: str) -> AgentStats:
    """An agent that has sent nothing has counts of 0 and no score."""
    traces.read_before_a_look()
    current = FormerName.resolve(identifier(name))
    return agent_stats(counts.totals(DailyCount.objects.filter(agent__name=current)))


@last_router.delete(
    "/agents/{path:name}",
    auth=Bearer(Role.ADMIN),
    response=DeletedAgent,
    summary="Delete an agent and all that it sent",
)
def delete_agent(request: HttpRequest, name: str) -> dict[str, Any]:
    return {"deleted": deletion.delete_agent(get_object_or_404(Agent, name=identifier(name)))}


def _json_body(request: HttpRequest) -> Any:
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError):
        raise Refused(
            400, "The body is not valid JSON in UTF-8, or is nested too deeply."
        ) from None


def _interactions(items: list[Any]) -> list[CoreInteraction]:
    if len(items) > MAX_BATCH:
        raise Refused(413, f"A list may hold up to {MAX_BATCH:,} interactions. Send it in parts.")
    found = []
    for number, item in enumerate(items, 1):
        try:
            found.append(CoreInteraction.from_dict(item))
        except InputError as error:
            raise InputError(f"Item {number}: {error} Nothing was stored.") from None
    return found


def _as_imported(sent: CoreInteraction, item: dict[str, Any]) -> CoreInteraction:
    """A live turn from a clock that runs ahead happened now. An imported one did not."""
    if fault := future_fault(sent.timestamp):
        raise InputError(f"An imported turn is refused. {fault} Nothing was stored.")
    return replace(sent, former_id=label(item, "former_id") or None)


def _only_what_was_sent(sent: CoreInteraction, stored: Interaction) -> Interaction:
    """A token that may not read must not learn what is stored by repeating an id."""
    row = Preparer(Channel.API).draft(sent).row
    if all(
        getattr(row, name) == getattr(stored, name)
        for name in ("prompt", "response", "tools", "context")
    ):
        return stored
    row.agent = stored.agent
    return row
