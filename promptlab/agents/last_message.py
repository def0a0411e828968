"""Auditing an agent's final message from a process that lives for only that message."""

import contextlib
import dataclasses
import hashlib
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from promptlab.agents import outbox
from promptlab.agents.audit_record import judge, stamped
from promptlab.agents.home import home, write_private
from promptlab.agents.workspace import Workspace, load_workspace
from promptlab.core.audit.interaction import Interaction, ToolCall
from promptlab.core.audit.usage import Usage
from promptlab.core.secrets import mask_json

_KEEP_SECONDS = 30 * 86_400


def audit_last_message(
    agent: str,
    task_id: str,
    prompt: str,
    response: str,
    *,
    tools: Sequence[ToolCall] | None = None,
    model: str | None = None,
    conversation_id: str | None = None,
    usage: Usage | None = None,
    project: str | None = None,
    context: dict[str, Any] | None = None,
    unfinished: str | None = None,
    workspace: Workspace | None = None,
    auto_nudge: bool = True,
) -> str | None:
    """Audit and record the message, and return the nudge to send back, if one is due.

    After a nudge, the next message of the same agent and task is recorded as its retry. Pass
    `auto_nudge=False` when the agent cannot be sent back, so that no nudge is counted.
    """
    workspace = workspace or load_workspace()
    settings, task = workspace.settings.audit, _Task(agent, task_id)
    nudged = task.awaiting_retry()
    labels = {
        "agent": agent,
        "task_id": task_id,
        "model": model,
        "conversation_id": conversation_id,
        "project": project,
        "context": context,
        "unfinished": unfinished,
    }
    asked = nudged.prompt if nudged else prompt
    calls = None if tools is None else [call.to_dict() for call in tools]
    interaction = Interaction.from_dict(
        {**labels, "prompt": asked, "response": response, "tools": calls}
    )
    record = judge(
        stamped(dataclasses.replace(interaction, usage=usage)),
        workspace.library,
        settings,
        claim_nudge=lambda: auto_nudge and task.claim_nudge(settings.max_nudges),
        nudged=nudged,
    )
    outbox.put_or_warn("interaction", record.masked())
    task.await_retry(record.interaction if record.nudge_id else None)
    return record.nudge_prompt


class _Task:
    """One empty file for each nudge issued: creating it is atomic, and it cannot be corrupt."""

    def __init__(self, agent: str, task_id: str) -> None:
        name = hashlib.sha256(json.dumps([agent, task_id]).encode()).hexdigest()[:32]
        self._pending = home() / "nudges" / f"{name}.json"

    def claim_nudge(self, limit: int) -> bool:
        self._pending.parent.mkdir(mode=0o700, exist_ok=True)
        _forget_old(self._pending.parent)
        for number in range(limit):
            with contextlib.suppress(FileExistsError):
                self._pending.with_suffix(f".{number}").touch(mode=0o600, exist_ok=False)
                return True
        return False

    def awaiting_retry(self) -> Interaction | None:
        try:
            return Interaction.from_dict(json.loads(self._pending.read_bytes()))
        except (OSError, ValueError):
            return None

    def await_retry(self, nudged: Interaction | None) -> None:
        if nudged is None:
            self._pending.unlink(missing_ok=True)
            return
        # Judging a retry needs each call's name and status, not its result.
        tools = nudged.tools and tuple(
            dataclasses.replace(tool, result=None, arguments=None) for tool in nudged.tools
        )
        kept = dataclasses.replace(nudged, tools=tools).to_dict()
        write_private(self._pending, json.dumps(mask_json(kept)))


def _forget_old(folder: Path) -> None:
    oldest = time.time() - _KEEP_SECONDS
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < oldest:
                path.unlink()
