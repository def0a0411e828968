"""Audits that were made beside an agent, by the Python interface or a hook."""

import dataclasses
import re
from typing import Any

from promptlab.audits import store
from promptlab.audits.models import Channel, Nudge, Outcome
from promptlab.audits.preparation import PreparedInteraction, Preparer
from promptlab.audits.retries import set_result
from promptlab.audits.size_limits import MAX_PART, MAX_TEXT, both_ends
from promptlab.common.inbox import InboxRecord
from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.retry import RetryResult, judge_retry
from promptlab.core.audit.semantic import SemanticAnalysis
from promptlab.core.audit.verdict import Audit
from promptlab.core.errors import InputError
from promptlab.core.traces.redaction import identifier
from promptlab.core.traces.values import label


def receive(record: InboxRecord) -> None:
    """The sender's verdict is kept, since it is the one that the agent acted on."""
    payload = record.payload
    draft = _prepared(record)
    first_key = identifier(label(payload, "retry_of"))
    nudge_id = label(payload, "nudge_id")
    if nudge_id and not re.fullmatch(r"[\w-]{1,64}", nudge_id, re.ASCII):
        raise InputError("'nudge_id' must be up to 64 letters and digits.")
    draft.row.is_retry = bool(first_key)
    [(row, _)] = store.save([draft])

    answered = None
    if first_key:
        nudges = Nudge.objects.filter(interaction__agent=row.agent, interaction__key=first_key)
        answered = nudges.first()
    if answered and answered.retry_successful is None:
        is_unclaimed_retry = row.is_retry and not hasattr(row, "answers")
        if is_unclaimed_retry:
            set_result(answered, row, _result(answered, draft, payload))

    # The sender counted this nudge against its own limit, and it has reached the agent.
    if nudge_id and not hasattr(row, "nudge") and not Nudge.objects.filter(pk=nudge_id).exists():
        task = answered.task if answered else row.task_id or row.key
        store.add_nudge(row, draft.audit, nudge_id, task)


def _prepared(record: InboxRecord) -> PreparedInteraction:
    preparer = Preparer(Channel.OUTBOX)
    sent = Interaction.from_dict(record.payload)
    sent = dataclasses.replace(
        sent, id=sent.id or record.id, timestamp=sent.timestamp or record.created
    )
    if "outcome" not in record.payload:
        return preparer.draft(sent)
    texts = ("prompt", "response", "tools")
    verdict = {key: value for key, value in record.payload.items() if key not in texts}
    masker = preparer.masker
    if isinstance(verdict.get("rules_verdict"), dict):
        verdict |= verdict["rules_verdict"]  # the sender's check is weighed again, with the rest
    return preparer.from_audit(_audit(masker.interaction(sent), masker.value(verdict)))


def _result(nudge: Nudge, retry: PreparedInteraction, payload: dict[str, Any]) -> RetryResult:
    match payload:
        case {"retry_successful": bool(successful), "improvement_detected": bool(improved)}:
            return RetryResult(successful, improved)
    return judge_retry(nudge.interaction.to_core(), retry.audit)


def _audit(interaction: Interaction, fields: dict[str, Any]) -> Audit:
    match fields:
        case {
            "reason": str(reason),
            "explanation": str(explanation),
            "certainty": int(certainty) | float(certainty),
            "evidence": list(evidence),
            "rules_version": int(version),
        } if (
            fields["outcome"] in Outcome.values
            and len(reason) <= 40
            and 0 <= certainty <= 1
            and 0 <= version < 2**31
        ):
            template, template_version = _template(fields.get("nudge_template"))
            return Audit(
                interaction=interaction,
                outcome=fields["outcome"],
                reason=reason,
                explanation=explanation,
                certainty=certainty,
                signal=label(fields, "signal") or None,
                evidence=tuple(map(str, evidence)),
                rule=label(fields, "rule") or None,
                unverified=fields.get("unverified") is True,
                semantic=_semantic(fields.get("semantic")),
                nudge_prompt=both_ends(label(fields, "nudge_prompt"), MAX_TEXT) or None,
                nudge_template=template,
                nudge_template_version=template_version,
                rules_version=version,
            )
    raise InputError(
        "An audit needs an outcome, a reason, an explanation, a certainty, evidence and a rules "
        "version."
    )


def _template(value: object) -> tuple[str | None, int | None]:
    match value:
        case {"name": str(name), "version": int(version)} if 0 <= version < 2**31:
            return name, version
    return None, None


def _semantic(value: object) -> SemanticAnalysis | None:
    names = SemanticAnalysis.__dataclass_fields__.keys()
    if isinstance(value, dict) and names <= value.keys():
        return SemanticAnalysis(**{name: both_ends(value[name], MAX_PART) for name in names})
    return None
