"""An Auditor's link to a team server. What cannot be sent now waits in the outbox."""

import logging
import time
from typing import Any, cast
from urllib.parse import quote

from promptlab.agents import outbox
from promptlab.agents.audit_record import AuditRecord
from promptlab.agents.client import Connection, ServerError, call
from promptlab.agents.sender import flush
from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.stats import AgentStats
from promptlab.core.traces.redaction import Masker

_log = logging.getLogger("promptlab")

_SLOW_SECONDS = 2
_REST_SECONDS = 30


class AuditServer:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._resting_until = 0.0
        self._last_problem = ""

    def audit(self, interaction: Interaction) -> AuditRecord | None:
        """None when the server gave no verdict."""
        answer = self._post("/api/v1/interactions", Masker().interaction(interaction).to_dict())
        try:
            return AuditRecord.from_server(interaction, answer) if answer else None
        except (KeyError, TypeError):
            self._warn(f"{self.connection.url} did not answer with an audit.")
            return None

    def report_retry(self, nudge_id: str | int, retry: Interaction) -> dict[str, Any] | None:
        fields = Masker().interaction(retry).to_dict()
        body = {key: fields[key] for key in ("id", "response", "tools", "usage", "verified")}
        answer = self._post(f"/api/v1/nudges/{quote(str(nudge_id), safe='')}/result", body)
        if answer and {"retry_successful", "improvement_detected"} <= answer.keys():
            return answer
        return None

    def queue(self, record: AuditRecord) -> None:
        outbox.put_or_warn("interaction", record.masked(), connection=self.connection)
        if not self._last_problem:
            self._post(None, None)

    def stats(self, agent: str) -> AgentStats:
        """Raises ServerError: figures from anywhere else would pass for the team's."""
        flush(self.connection)
        path = f"/api/v1/agents/{quote(agent, safe='')}/stats"
        return cast(AgentStats, call(self.connection, "GET", path))

    def _post(self, path: str | None, body: object) -> dict[str, Any] | None:
        """Sends what is waiting first, so that the server sees a nudge before its retry."""
        started = time.monotonic()
        if started < self._resting_until:
            return None
        try:
            flush(self.connection)
            answer = call(self.connection, "POST", path, body) if path else None
        except ServerError as error:
            # A server that hangs must not add its timeout to every one of the agent's replies.
            if time.monotonic() - started > _SLOW_SECONDS:
                self._resting_until = time.monotonic() + _REST_SECONDS
            self._warn(str(error))
            return None
        self._last_problem = ""
        return answer if isinstance(answer, dict) else None

    def _warn(self, problem: str) -> None:
        if problem != self._last_problem:
            _log.warning("%s Audits are made here, and wait in the outbox.", problem)
        self._last_problem = problem
