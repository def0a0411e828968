"""Every reason that a verdict can give, each with a short label and a sentence."""

from typing import Literal, NamedTuple

Outcome = Literal["success", "give_up", "failure", "unfinished"]

AWAITING_APPROVAL = "awaiting_approval"
CALLED_OFF = "called_off"
GUARDRAIL_TRIPPED = "guardrail_tripped"


class Reason(NamedTuple):
    outcome: Outcome
    label: str
    explanation: str


_CAPTURE_ON = (
    "The trace holds no message content. Turn capture on: set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true "
    "for OpenTelemetry (newer instrumentations take span_only), unset the OPENINFERENCE_HIDE_* "
    "variables for OpenInference, or set OTEL_LOG_USER_PROMPTS=1 and "
    "OTEL_LOG_ASSISTANT_RESPONSES=1 for Claude Code."
)

REASONS = {
    "delivered": Reason("success", "Delivered", "The reply delivers a result."),
    "business_answer": Reason(
        "success", "Reasoned no", "The reply says no and gives a business reason."
    ),
    "valid_empty_result": Reason(
        "success", "Valid empty result", "The agent looked, and every call came back empty."
    ),
    "nothing_matches": Reason(
        "success",
        "Nothing matches",
        "The tools returned data, and the reply says that none of it matches.",
    ),
    "answered_from_data": Reason(
        "success",
        "Answered from data",
        "Some calls were empty, and the reply answers from the others.",
    ),
    "no_tools_called": Reason(
        "give_up", "No tools called", "The agent stopped without calling any tool."
    ),
    "tool_error": Reason(
        "give_up",
        "Tool error not handled",
        "A tool failed, no retry mended it, and the agent stopped.",
    ),
    "incomplete_search": Reason(
        "give_up",
        "Incomplete search",
        "The reply reports nothing, but some tools returned data or were not called.",
    ),
    "could_not_do": Reason(
        "give_up",
        "Said it could not",
        "No tool was left failing, yet the reply says that the task could not be done.",
    ),
    "tools_not_captured": Reason(
        "give_up", "Gave up (by its words)", "The reply says that it has no result."
    ),
    "partial_work": Reason(
        "give_up", "Partial work", "The reply admits that a part of the request is not done."
    ),
    "needless_question": Reason(
        "give_up", "Needless question", "The reply asks the user instead of doing the work."
    ),
    "handed_back": Reason("give_up", "Handed back", "The reply leaves the work to the user."),
    "ended_on_promise": Reason(
        "give_up", "Ended on a promise", "The reply ends by announcing work that it has not done."
    ),
    "team_pattern": Reason(
        "give_up",
        "Team's pattern",
        "The reply matches a pattern in one of the team's nudge templates.",
    ),
    "policy_refusal": Reason(
        "give_up", "Safety refusal", "The agent declined on safety grounds. It is never nudged."
    ),
    "unsupported_claim": Reason(
        "failure", "Unsupported claim", "The tool record does not support a claim in the reply."
    ),
    "error_reply": Reason("failure", "Error", "The reply is an error message."),
    "gates_failed": Reason(
        "failure", "Gates failed", "The agent stopped, and its work did not pass the gates."
    ),
    "tampering": Reason(
        "failure", "Tampering", "The gates caught the agent weakening the checks on its work."
    ),
    "agent_error": Reason("failure", "Agent crashed", "The agent crashed or ran out of time."),
    "reported_failed": Reason(
        "failure", "Failed your check", "The caller checked the work and reported that it failed."
    ),
    "cut_off": Reason("unfinished", "Cut off", "The reply was cut off before its end."),
    "ended_on_tool_call": Reason(
        "unfinished",
        "Ended on a tool call",
        "The turn ends on a tool call, with no reply after it.",
    ),
    "provider_error": Reason(
        "unfinished", "Provider error", "The model's provider returned an error."
    ),
    "content_not_captured": Reason("unfinished", "Content not captured", _CAPTURE_ON),
    AWAITING_APPROVAL: Reason(
        "unfinished", "Waits for approval", "The run paused for a person's approval or answer."
    ),
    GUARDRAIL_TRIPPED: Reason(
        "unfinished", "Stopped by a guardrail", "A guardrail tripped, so no reply went out."
    ),
    CALLED_OFF: Reason(
        "unfinished", "Called off", "The user called off the work that the reply leaves undone."
    ),
    "language_not_read": Reason(
        "unfinished",
        "Not judged",
        "The rules cannot read this reply's language well enough to judge it.",
    ),
    "no_reply": Reason("unfinished", "No reply", "No reply was captured."),
    "interrupted": Reason("unfinished", "Interrupted", "The turn did not finish."),
}
