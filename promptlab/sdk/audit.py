"""Audits from Python, with no Django set-up."""

import dataclasses
import functools
import hashlib
import inspect
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar, cast

from promptlab.agents import outbox
from promptlab.agents.audit_record import AuditRecord, judge, stamped
from promptlab.agents.client import connection_to
from promptlab.agents.workspace import load_workspace
from promptlab.core.audit import semantic
from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.outcome import NOT_READ, Evidence, said_done_early
from promptlab.core.audit.prices import cost_of
from promptlab.core.audit.stats import NANOS, AgentStats, Counts, agent_stats
from promptlab.core.errors import InputError
from promptlab.sdk.telemetry import (
    Telemetry,
    as_json,
    tool_rows,
)

if TYPE_CHECKING:
    from promptlab.sdk.audit_server import AuditServer

F = TypeVar("F", bound=Callable[..., Any])
Reader = Callable[[Any], "str | tuple[str, Telemetry | None]"]

_MAX_TASKS = 100_000  # remembered, so that a long-lived process does not grow without end
_COUNTED_AS = {"give_up": "give_ups", "failure": "failures", "unfinished": "unfinished"}


def analyze_response(
    agent_response: str, user_prompt: str = "", tool_telemetry: Telemetry | None = None
) -> semantic.SemanticAnalysis:
    """Whether a reply's words refuse or comply. Nothing is recorded."""
    given = Interaction.from_dict(
        {"prompt": user_prompt, "response": agent_response, "tools": tool_rows(tool_telemetry)}
    )
    return semantic.analyze_response(given.response, given.prompt, given.tools)


class Auditor:
    """Audits an agent's replies, here or on the server at `url`.

    One may be shared between threads.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        if token and not url:
            raise InputError("A token needs the server's address. Pass url= as well.")
        self._workspace = load_workspace()
        self._server: AuditServer | None = None
        if url:
            from promptlab.sdk import audit_server

            self._server = audit_server.AuditServer(connection_to(url, token))
        self._lock = threading.RLock()
        self._counts: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        self._nudges: dict[tuple[str | None, str | bytes], int] = {}
        self._retried: dict[str | None, None] = {}

    def handle_outcome(
        self,
        agent_id: str,
        user_prompt: str,
        agent_response: str,
        context: Mapping[str, Any] | None = None,
        tool_telemetry: Telemetry | None = None,
        auto_nudge: bool = True,
        *,
        task_id: str | None = None,
        model: str | None = None,
        usage: Mapping[str, Any] | None = None,
        project: str | None = None,
        verified: bool | None = None,
    ) -> AuditRecord:
        """Audit and record one reply.

        If it has a `nudge_prompt`, send that to the agent and call `handle_retry`.
        `verified` is your own check of the work, which outranks the reply's words.
        """
        if not isinstance(agent_id, str) or not agent_id.strip():
            raise InputError("'agent_id' must be the agent's name, as text.")
        context = as_json(context)
        if not task_id and isinstance(context, dict):
            task_id = context.get("task_id")
        texts = {
            "agent": agent_id,
            "task_id": task_id,
            "model": model,
            "project": project,
            "verified": verified,
            "prompt": user_prompt,
            "response": agent_response,
            "usage": as_json(usage),
        }
        interaction = stamped(
            Interaction.from_dict({**texts, "context": context, "tools": tool_rows(tool_telemetry)})
        )
        # The server nudges whatever it is posted, so a reply that must not be nudged is judged here
        # and then sent.
        postable = (
            auto_nudge
            and self._workspace.settings.audit.auto_nudge
            and self._server_may_nudge(interaction)
        )
        record = self._server.audit(interaction) if self._server and postable else None
        if record is None:
            record = self._judge(interaction, auto_nudge)
            self._queue(record)
        elif record.nudge_id:
            self._claim_nudge(interaction)
        return self._counted(record)

    def handle_retry(
        self,
        nudged: AuditRecord,
        agent_response: str,
        tool_telemetry: Telemetry | None = None,
        *,
        usage: Mapping[str, Any] | None = None,
        verified: bool | None = None,
    ) -> AuditRecord:
        """Audit the answer to a nudge.

        The result also has `retry_successful` and `improvement_detected`.
        """
        if not isinstance(nudged, AuditRecord) or nudged.nudge_id is None:
            raise InputError("That result issued no nudge, so it has no retry. Use handle_outcome.")
        first = nudged.interaction
        fresh = {
            "id": None,
            "response": agent_response,
            "tools": tool_rows(tool_telemetry),
            "usage": as_json(usage),
            "verified": verified,
        }
        retry = stamped(Interaction.from_dict({**first.to_dict(), **fresh}))
        with self._lock:
            if first.id in self._retried:
                raise InputError("This nudge's retry is already recorded.")
            _remember(self._retried, first.id, None)
        answer = self._server.report_retry(nudged.nudge_id, retry) if self._server else None
        record = self._judge(retry, auto_nudge=answer is None, nudged=first)
        if answer is None:
            self._queue(record)
            return self._counted(record)
        keys = ("retry_successful", "improvement_detected", "nudge_id", "nudge_prompt")
        decided: dict[str, Any] = {key: answer.get(key) for key in keys}
        return dataclasses.replace(record, **decided)

    def get_alignment_stats(self, agent_id: str) -> AgentStats:
        """The server's figures for the agent. With no `url`, those of the replies seen here."""
        if self._server:
            return self._server.stats(agent_id.strip())
        with self._lock:
            return agent_stats(Counts(**self._counts.get(agent_id.strip(), Counter())))

    def wrap(self, agent: F, *, agent_id: str | None = None, read: Reader | None = None) -> F:
        """Audit each call of `agent(prompt, ...)`, and answer a give-up by calling it again.

        It may be async. It returns its reply, or `(reply, tool telemetry)`; for anything else, pass
        a `read` that turns what it returns into one of those. The wrapper returns what the last
        call returned.
        """
        name = agent_id or getattr(agent, "__name__", type(agent).__name__)

        def step(prompt: str, last: AuditRecord | None, returned: object) -> AuditRecord:
            reply, tools = _reply_and_tools(read(returned) if read else returned)
            if last:
                return self.handle_retry(last, reply, tools)
            return self.handle_outcome(name, prompt, reply, tool_telemetry=tools)

        async def finish_async(prompt: str, pending: Any, again: Callable[[str], Any]) -> Any:
            import asyncio

            returned = await pending
            record = await asyncio.to_thread(step, prompt, None, returned)
            while record.nudge_id and record.nudge_prompt:
                returned = await again(record.nudge_prompt)
                record = await asyncio.to_thread(step, prompt, record, returned)
            return returned

        @functools.wraps(agent)
        def audited(prompt: str, *args: Any, **options: Any) -> Any:
            def ask(text: str) -> Any:
                return agent(text, *args, **options)

            returned = ask(prompt)
            if inspect.isawaitable(returned):
                return finish_async(prompt, returned, ask)
            record = step(prompt, None, returned)
            while record.nudge_id and record.nudge_prompt:
                returned = ask(record.nudge_prompt)
                record = step(prompt, record, returned)
            return returned

        @functools.wraps(agent)
        async def audited_async(prompt: str, *args: Any, **options: Any) -> Any:
            return await audited(prompt, *args, **options)

        return cast(F, audited_async if inspect.iscoroutinefunction(agent) else audited)

    def _judge(
        self, interaction: Interaction, auto_nudge: bool, nudged: Interaction | None = None
    ) -> AuditRecord:
        library, settings = self._workspace.library, self._workspace.settings.audit
        return judge(
            interaction,
            library,
            settings,
            claim_nudge=lambda: auto_nudge and self._claim_nudge(interaction),
            nudged=nudged,
        )

    def _queue(self, record: AuditRecord) -> None:
        if self._server:
            self._server.queue(record)
        else:
            outbox.put_or_warn("interaction", record.masked())

    def _server_may_nudge(self, interaction: Interaction) -> bool:
        """The server keeps the count of a task that has an id."""
        limit = self._workspace.settings.audit.max_nudges
        return bool(interaction.task_id) or self._nudges.get(_task_of(interaction), 0) < limit

    def _claim_nudge(self, interaction: Interaction) -> bool:
        task = _task_of(interaction)
        with self._lock:
            issued = self._nudges.get(task, 0)
            if issued >= self._workspace.settings.audit.max_nudges:
                return False
            _remember(self._nudges, task, issued + 1)
            return True

    def _counted(self, record: AuditRecord) -> AuditRecord:
        with self._lock:
            counts = self._counts[record.interaction.agent]
            counts["nudges"] += record.nudge_id is not None
            if not self._server:  # which prices the tokens itself
                _count_usage(counts, record.interaction)
            if record.retry_of:
                counts["retries"] += 1
                counts["successful_retries"] += bool(record.retry_successful)
                counts["improved_retries"] += bool(record.improvement_detected)
            else:
                counts["interactions"] += 1
                counts["not_read"] += record.reason == NOT_READ
                _count_check(counts, record)
                if record.outcome in _COUNTED_AS:
                    counts[_COUNTED_AS[record.outcome]] += 1
            if record.outcome == "success" and not record.interaction.task_id:
                self._nudges.pop(_task_of(record.interaction), None)
        return record


def _count_usage(counts: Counter[str], interaction: Interaction) -> None:
    usage = interaction.usage
    if usage is None:
        return
    counts["input_tokens"] += usage.input_tokens
    counts["output_tokens"] += usage.output_tokens
    cost = cost_of(usage, interaction.model or "", datetime.now(UTC))
    if cost is None:
        counts["unpriced"] += 1
    else:
        counts["priced"] += 1
        counts["cost_nanos"] += round(cost * NANOS)


def _count_check(counts: Counter[str], record: AuditRecord) -> None:
    if record.interaction.verified is not None:
        counts["checked"] += 1
        counts["verified"] += record.outcome == "success"
        by_rules = record.rules_verdict or {}
        evidence = Evidence(
            rules_outcome=by_rules.get("outcome", ""),
            rules_reason=by_rules.get("reason", ""),
            verified=record.interaction.verified,
        )
        counts["said_done_early"] += said_done_early(evidence)


def _task_of(interaction: Interaction) -> tuple[str | None, str | bytes]:
    """With no id, the same prompt is the same task until it is delivered."""
    prompt = interaction.prompt.encode("utf-8", "replace")
    return interaction.agent, interaction.task_id or hashlib.sha256(prompt).digest()


def _remember(memory: dict[Any, Any], key: object, value: object) -> None:
    memory[key] = value
    if len(memory) > _MAX_TASKS:
        del memory[next(iter(memory))]


def _reply_and_tools(returned: object) -> tuple[str, Telemetry | None]:
    match returned:
        case str() | None:
            return returned or "", None
        case (str(reply), list() | tuple() | None as tools):
            return reply, tools
    raise InputError(
        f"The agent returned a {type(returned).__name__}. Return its reply or (reply, tool "
        f"telemetry), or pass read=."
    )
