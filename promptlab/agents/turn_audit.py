"""The audit of an agent's last message, once its gates have nothing more to say."""

import sys
from collections.abc import Sequence
from pathlib import Path

from promptlab.agents.gates.state import Labels
from promptlab.agents.git import project_name
from promptlab.agents.tool_record import brief_calls, secrets_of
from promptlab.agents.workspace import load_workspace
from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.usage import Usage
from promptlab.core.errors import InputError
from promptlab.core.secrets import mask

_MAX_MESSAGE = 20_000
_MAX_NUDGE = 6_000
_UNKNOWN_TASK = "(the user's last message)"


def nudge_for(
    folder: Path,
    labels: Labels,
    message: str,
    *,
    turns: Sequence[Interaction] = (),
    model: str = "",
    usage: Usage | None = None,
    instructions: Sequence[str] = (),
    unfinished: str | None = None,
    may_nudge: bool = True,
) -> str:
    """Empty when none is due. An audit that cannot be made never changes what the gates decided.

    `turns` is the client's own record of the task, where there is one. `usage` is what was
    used since the task's last audit. `instructions` are the lessons that the agent was given.
    """
    from promptlab.agents.last_message import audit_last_message

    # A hook keeps its task masked, so only the client's record still tells what is a secret.
    known = secrets_of(turns)
    asked = labels.task or _UNKNOWN_TASK
    # Only the transcript has what the user typed during the turn.
    typed = mask(turns[0].prompt[:_MAX_MESSAGE], known) if turns else ""
    if typed.startswith(f"{asked}\n\n"):
        asked = typed
    try:
        workspace = load_workspace(folder)
        nudge = audit_last_message(
            labels.agent,
            labels.task_id,
            asked,
            mask(message[-_MAX_MESSAGE:], known),
            tools=brief_calls(turns, known) if turns else None,
            model=model or (turns[-1].model if turns else None),
            conversation_id=labels.conversation_id or None,
            usage=usage,
            project=project_name(workspace.root),
            context={"instructions": list(instructions)} if instructions else None,
            unfinished=unfinished,
            workspace=workspace,
            auto_nudge=may_nudge,
        )
    except (InputError, OSError) as error:
        print(f"promptlab: the last message was not audited: {error}", file=sys.stderr)
        return ""
    return (nudge or "")[:_MAX_NUDGE]
