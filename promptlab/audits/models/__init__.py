"""Change these rows only through `store`, `evidence`, `verdicts` and `deletion`, which keep
`DailyCount` in step with them.
"""

from promptlab.audits.models.daily_count import DailyCount
from promptlab.audits.models.intake import ImportJob, LaterSteps, PendingTrace, UploadPart
from promptlab.audits.models.interactions import (
    Agent,
    Basis,
    Channel,
    Interaction,
    Judge,
    Nudge,
    Outcome,
    ReviewClaim,
    TaskOutcome,
)
from promptlab.audits.models.senders import OtlpSender, UnreadCause

__all__ = [
    "Agent",
    "Basis",
    "Channel",
    "DailyCount",
    "ImportJob",
    "Interaction",
    "Judge",
    "LaterSteps",
    "Nudge",
    "OtlpSender",
    "Outcome",
    "PendingTrace",
    "ReviewClaim",
    "TaskOutcome",
    "UnreadCause",
    "UploadPart",
]
