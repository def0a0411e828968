"""What the routes for audits answer."""

from typing import Literal

from pydantic import Field

from promptlab.common.api_schemas import ResponseSchema, fields_of
from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.outcome import Basis
from promptlab.core.audit.reasons import Outcome
from promptlab.core.audit.verdict import Audit


class NudgeTemplateVersion(ResponseSchema):
    name: str
    version: int


class SecondLook(ResponseSchema):
    """A teacher's or a person's verdict. `basis` says whether it is the one in force."""

    by: Literal["teacher", "person"]
    laziness_detected: bool
    note: str
    rules_outcome: Outcome


class TokenUsage(ResponseSchema):
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None = Field(description="Those of the input that a cache supplied.")
    cost_usd: float | None = Field(description="Null where the price is unknown.")


@fields_of(
    Interaction,
    Audit,
    without=["interaction", "nudge_template_version", "rules_verdict", "place", "former_id"],
    always_sent=True,
)
class StoredAudit(ResponseSchema):
    """An interaction, with its verdict."""

    id: str
    agent: str
    source: str
    basis: Basis = Field(description="The best evidence behind the outcome.")
    said_done_early: bool = Field(description="It claims done, and a check of the work failed.")
    tampered: bool = Field(description="A gate finding blocked it, or a retry of it.")
    reopened: bool = Field(description="The user's next message complained.")
    is_sample: bool
    usage: TokenUsage | None
    review: SecondLook | None
    nudge_id: str | None
    nudge_template: NudgeTemplateVersion | None
    retry_of: str | None = Field(description="The id of the interaction that was nudged.")
    retry_successful: bool | None
    improvement_detected: bool | None


class PostedAudit(StoredAudit):
    stored: Literal["added", "updated", "known"]
    conflict: bool = Field(description="Another turn has this id, so this one was not stored.")


class RetryVerdict(ResponseSchema):
    """The nudge's keys hold the next one, where the limit allows another."""

    retry_successful: bool | None
    improvement_detected: bool | None
    outcome: Outcome | None
    reason: str | None
    nudge_id: str | None
    nudge_prompt: str | None


class DeletedAgent(ResponseSchema):
    deleted: int = Field(description="How many interactions went with it.")
