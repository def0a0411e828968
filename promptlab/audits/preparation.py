"""An interaction made ready to store: masked, audited and cut to size.

This is the slow part, and takes no lock.
"""

import secrets
from dataclasses import dataclass

from django.utils import timezone

from promptlab.audits.bulk_insert import new_row
from promptlab.audits.models import Channel, ImportJob, Interaction
from promptlab.audits.size_limits import (
    MAX_PART,
    MAX_TEXT,
    both_ends,
    cut_calls,
    cut_context,
    cut_evidence,
)
from promptlab.core.audit.complaints import complains
from promptlab.core.audit.interaction import Interaction as CoreInteraction
from promptlab.core.audit.prices import cost_of
from promptlab.core.audit.usage import MAX_COST, Usage
from promptlab.core.audit.verdict import Audit, audit
from promptlab.core.traces.redaction import Masker, identifier
from promptlab.task_templates.current import current_library, current_settings

UNNAMED = "unnamed"


@dataclass
class PreparedInteraction:
    agent: str
    row: Interaction  # not saved, and with no agent yet
    audit: Audit


class Preparer:
    """Holds the templates and settings in force. Use one for each batch."""

    def __init__(
        self,
        source: Channel,
        *,
        default_agent: str = "",
        is_sample: bool = False,
        job: ImportJob | None = None,
    ) -> None:
        self.library, self.settings = current_library(), current_settings().audit
        self.masker = Masker()
        self._source, self._is_sample = source, is_sample
        self._job_id = job.pk if job else None
        self.default_agent = identifier(default_agent) or UNNAMED

    def draft(self, interaction: CoreInteraction) -> PreparedInteraction:
        # Masked first, so that the evidence and the nudge quote the text that is stored.
        return self.from_audit(
            audit(self.masker.interaction(interaction), self.library, self.settings)
        )

    def from_audit(self, verdict: Audit) -> PreparedInteraction:
        found, now = verdict.interaction, timezone.now()
        by_rules = verdict.rules_verdict or vars(verdict)
        tools = None if found.tools is None else cut_calls(found.tools)
        failed_tools = {tool["name"] for tool in tools or () if tool["status"] == "error"}
        row = new_row(
            Interaction,
            key=found.id or secrets.token_hex(16),
            created=min(found.timestamp or now, now),
            source=self._source,
            is_sample=self._is_sample,
            import_job_id=self._job_id,
            task_id=found.task_id or "",
            trace_id=found.trace_id or "",
            conversation_id=found.conversation_id or "",
            model=found.model or "",
            project=found.project or "",
            verified=found.verified,
            reopened=found.reopened,
            complains=bool(found.conversation_id) and complains(found.prompt),
            auto_outcome=by_rules["outcome"],
            auto_reason=by_rules["reason"],
            signal=identifier(verdict.signal),
            certainty=verdict.certainty,
            rules_version=verdict.rules_version,
            failed_tools=sorted(failed_tools),
            explanation=both_ends(by_rules["explanation"], MAX_PART),
            evidence=cut_evidence(verdict.evidence),
            rule=identifier(verdict.rule) or None,
            semantic=verdict.semantic and verdict.semantic.to_dict(),
            unfinished=both_ends(found.unfinished or "", MAX_PART),
            prompt=both_ends(found.prompt, MAX_TEXT),
            response=both_ends(found.response, MAX_TEXT),
            context=cut_context(found.context),
            tools=tools,
        )
        if found.usage:
            _meter(row, found.usage)
        row.settle()
        return PreparedInteraction(found.agent or self.default_agent, row, verdict)


def _meter(row: Interaction, usage: Usage) -> None:
    if usage.tokens:
        row.input_tokens, row.output_tokens = usage.input_tokens, usage.output_tokens
        row.cached_tokens = usage.cached_tokens
    cost = cost_of(usage, row.model, row.created)
    if cost is not None and cost <= MAX_COST:
        row.cost_nanos = round(cost * 10**9)
