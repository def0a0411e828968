from django.db import models

from promptlab.accounts.models import ApiToken
from promptlab.core.audit.interaction import CONTENT_NOT_CAPTURED
from promptlab.core.audit.reasons import REASONS
from promptlab.core.text import plural
from promptlab.core.traces.redaction import MAX_LABEL


class UnreadCause(models.TextChoices):
    """From the vaguest to the most telling."""

    UNRECOGNISED = "unrecognised", "None holds an agent's turn in a form that promptlab reads."
    NO_IDS = "no_ids", "They have no usable trace id or span id."
    NO_CONTENT = "no_content", "They show an agent at work, but not what it said."


_ADVICE = {
    UnreadCause.UNRECOGNISED: (
        "Instrument the agent with OpenInference or OpenTelemetry's GenAI conventions, and check "
        "that the instrumentation starts before the agent does."
    ),
    UnreadCause.NO_IDS: "Export traces as well as logs, and log each message inside its span.",
    UnreadCause.NO_CONTENT: REASONS[CONTENT_NOT_CAPTURED].explanation.partition(". ")[2],
}


class OtlpSender(models.Model):
    """A service that exports with one token, and what it has sent since it was last understood."""

    token = models.ForeignKey(ApiToken, on_delete=models.CASCADE, related_name="+")
    service = models.CharField(max_length=MAX_LABEL, blank=True)
    last_read = models.DateTimeField(null=True, blank=True)
    last_seen = models.DateTimeField()
    ignored = models.BooleanField(default=False)  # a person said that it is no agent

    cause = models.CharField(max_length=20, choices=UnreadCause, blank=True)
    spans = models.PositiveBigIntegerField(default=0)
    log_records = models.PositiveBigIntegerField(default=0)
    example = models.CharField(max_length=MAX_LABEL, blank=True)
    trace_ids = models.JSONField(default=list)  # the latest few, which may yet be understood
    first_unread = models.DateTimeField(null=True, blank=True)
    shown_from = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "service"], name="one_otlp_sender")]

    def __str__(self) -> str:
        return self.service or "An unnamed service"

    @property
    def amount(self) -> str:
        counts = ((self.spans, "span"), (self.log_records, "log record"))
        return " and ".join(plural(count, noun) for count, noun in counts if count)

    @property
    def problem(self) -> str:
        return str(UnreadCause(self.cause).label)

    @property
    def advice(self) -> str:
        return _ADVICE[UnreadCause(self.cause)]

    @property
    def message(self) -> str:
        return (
            f"{self} sent {self.amount} with the token '{self.token.name}', the last at "
            f"{self.last_seen:%Y-%m-%d %H:%M} UTC, and nothing could be read. {self.problem}"
        )
