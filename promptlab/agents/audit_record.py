"""An audit as it is handed to the caller and queued for a server."""

import dataclasses
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.semantic import SemanticAnalysis
from promptlab.core.audit.verdict import Audit, audit
from promptlab.core.library import Library
from promptlab.core.settings.audit import AuditSettings

_TEXTS = (
    *("prompt", "response", "context", "tools", "unfinished"),
    *("evidence", "explanation", "semantic", "nudge_prompt", "rules_verdict"),
)


@dataclass(frozen=True, kw_only=True)
class AuditRecord(Audit):
    """An audit, with what was done about it. The interaction's fields read as its own."""

    nudge_id: str | int | None = None  # set, with `nudge_prompt`, only when a nudge was issued
    # These three are set only for a retry.
    retry_of: str | None = None
    retry_successful: bool | None = None
    improvement_detected: bool | None = None

    def to_dict(self) -> dict[str, Any]:
        extra = ("nudge_id", "retry_of", "retry_successful", "improvement_detected")
        return {**super().to_dict(), **{key: getattr(self, key) for key in extra}}

    def masked(self) -> dict[str, Any]:
        """`to_dict`, for the outbox. The caller's own copy keeps its secrets."""
        from promptlab.core.secrets import mask_json, secrets_in

        fields = self.to_dict()
        texts = {key: fields[key] for key in _TEXTS if key in fields}
        return fields | dict(mask_json(texts, secrets_in(self.interaction.to_dict())))

    def __getattr__(self, name: str) -> Any:
        if name in Interaction.__dataclass_fields__:
            return getattr(self.interaction, name)
        raise AttributeError(f"An audit has no {name!r}.")

    @classmethod
    def from_server(cls, interaction: Interaction, answer: dict[str, Any]) -> "AuditRecord":
        fields = {key: answer[key] for key in cls.__dataclass_fields__.keys() & answer.keys()}
        template = answer.get("nudge_template")
        if not isinstance(template, dict):
            template = {}
        fields.update(
            interaction=interaction,
            evidence=tuple(answer["evidence"]),
            semantic=_semantic(answer.get("semantic")),
            nudge_template=template.get("name"),
            nudge_template_version=template.get("version"),
        )
        # The server saw only the masked request, and the agent needs the real one.
        if fields.get("nudge_prompt") and (seen := answer.get("prompt")):
            fields["nudge_prompt"] = fields["nudge_prompt"].replace(seen, interaction.prompt, 1)
        return cls(**fields)


def _semantic(answer: dict[str, Any] | None) -> SemanticAnalysis | None:
    """A later release's server may send more keys than this one knows."""
    if not answer:
        return None
    known = SemanticAnalysis.__dataclass_fields__.keys() & answer.keys()
    return SemanticAnalysis(**{key: answer[key] for key in known})


def stamped(interaction: Interaction) -> Interaction:
    """Its id lets a server store it once, however often it is delivered."""
    return dataclasses.replace(
        interaction, id=interaction.id or os.urandom(16).hex(), timestamp=datetime.now(UTC)
    )


def judge(
    interaction: Interaction,
    library: Library,
    settings: AuditSettings,
    *,
    claim_nudge: Callable[[], bool],
    nudged: Interaction | None = None,
) -> AuditRecord:
    """`claim_nudge` is asked only when one is due, and counts it.

    `nudged` is the interaction that this one retries.
    """
    result = audit(interaction, library, settings)
    fields = dict(vars(result))
    if result.nudge_prompt and settings.auto_nudge and claim_nudge():
        fields["nudge_id"] = os.urandom(16).hex()
    else:
        fields.update(nudge_prompt=None, nudge_template=None, nudge_template_version=None)
    if nudged:
        from promptlab.core.audit.retry import judge_retry

        fields.update(judge_retry(nudged, result).to_dict(), retry_of=nudged.id)
    return AuditRecord(**fields)
