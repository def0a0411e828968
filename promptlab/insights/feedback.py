"""A failed gate or a give-up, as feedback for the refinement loop."""

from typing import NamedTuple

from promptlab.accounts.models import User
from promptlab.audits.models import Interaction
from promptlab.core.errors import InputError
from promptlab.core.gates.continuation import full_list_pieces
from promptlab.core.gates.results import GateRun
from promptlab.gates.models import Attempt
from promptlab.prompts.enhancements import EnhanceOptions, enhance_into
from promptlab.prompts.models import Prompt

_MAX_FEEDBACK = 4_000


class TaskFeedback(NamedTuple):
    task_id: str
    request: str  # what the agent was asked
    text: str
    kind: str


def from_attempt(attempt: Attempt) -> TaskFeedback:
    failures = next(full_list_pieces(GateRun.from_dict(attempt.record)), "")
    if not failures:
        raise InputError("This attempt passed, so there is nothing to refine.")
    lines = failures[:_MAX_FEEDBACK].rpartition("\n")[0].split("\n")
    text = "\n".join(line.removeprefix("# ") for line in lines)
    return TaskFeedback(attempt.run.task_id, attempt.run.task, text, "verification_failure")


def from_interaction(reply: Interaction) -> TaskFeedback:
    said = f' It answered: "{reply.evidence[0]}"' if reply.evidence else ""
    text = f"The task was not done. {reply.why}{said}"
    return TaskFeedback(reply.task_id, reply.prompt, text[:_MAX_FEEDBACK], "user_rejection")


def prompt_to_refine(feedback: TaskFeedback, user: User) -> Prompt:
    """The task's own prompt while it still takes feedback, or else a new entry for the same
    request.
    """
    own = None
    if feedback.task_id:
        own = Prompt.objects.filter(task_id=feedback.task_id).order_by("created").last()
    if own and own.takes_feedback:
        return own
    request = own.latest_text if own else feedback.request
    if not request.strip():
        raise InputError("The task's text was not recorded, so there is no prompt to refine.")
    # It gets no task id: the agent never saw it, so the scoreboard must not credit its template.
    unused = Prompt.objects.filter(
        author=user, source="feedback", status="", original=request
    ).first()
    if unused:
        return unused
    entry = Prompt(author=user, source="feedback")
    enhance_into(entry, request, EnhanceOptions())
    return entry
