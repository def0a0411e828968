"""One attempt at a task's gates, as it travels to a server and is stored."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Any, Literal, get_args

from promptlab.core.errors import InputError
from promptlab.core.gates.results import GateRun
from promptlab.core.secrets import mask, mask_json
from promptlab.core.text import storable_json

# `continued`: the agent was sent back. `failed`: nobody was, as with `gate run`. `escalated`: it
# was let go unpassed. `paused`: a person left the turn ungated. `interrupted`: it was stopped
# after being sent back, and the record repeats that attempt.
Outcome = Literal["passed", "continued", "failed", "escalated", "paused", "interrupted"]
OUTCOMES = get_args(Outcome)

MAX_TASK_CHARACTERS = 20_000
_MOST = {"attempt": 1_000_000, "max_attempts": 1_000_000, "pull_request": 10**10}
_LABELS = ("run_id", "project", "agent", "conversation_id", "task_id", "source", "branch", "commit")
_MAX_LABEL = 200
_WEB_ADDRESS = r"https?://[^\s/@]{1,200}/\S{1,500}"


@dataclass(frozen=True)
class GateRecord:
    """Only `run` is required, so the output of `gate run --json` is a record too.

    Unknown text is empty.
    """

    run: GateRun
    run_id: str = ""  # shared by the attempts of one task
    attempt: int = 1
    outcome: Outcome = "failed"  # "passed" just when the run passed, unless the agent crashed
    # For `escalated`: max_attempts, no_progress, tool_error, blocked or agent_error.
    reason: str = ""
    message: str = ""  # the reason in a sentence, as the user was told it
    project: str = ""
    agent: str = ""
    conversation_id: str = ""
    task_id: str = ""
    task: str = ""  # what the agent was asked to do
    source: str = ""  # hook, drive, cli or mcp
    max_attempts: int | None = None
    claimed_done: bool | None = None  # by the message that the agent stopped with, if it is known
    branch: str = ""
    commit: str = ""  # the one that was checked out; an agent's edits may not be in it yet
    pull_request: int | None = None  # its number
    pull_request_url: str = ""

    def __post_init__(self) -> None:
        if self.run.passed and self.outcome == "failed":
            object.__setattr__(self, "outcome", "passed")
        if self.run.paused:
            object.__setattr__(self, "outcome", "paused")
        crashed = (self.outcome, self.reason) == ("escalated", "agent_error")
        if self.run.passed != (self.outcome == "passed") and not crashed:
            raise InputError(
                f"The outcome '{self.outcome}' contradicts the gate run's own results."
            )

    def to_dict(self) -> dict[str, Any]:
        """The gate run's keys and the record's, side by side, with secrets masked."""
        own = {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if field.name != "run"
        }
        own["task"] = mask(self.task[: MAX_TASK_CHARACTERS * 2])[:MAX_TASK_CHARACTERS]
        labels = {name: own.pop(name)[:_MAX_LABEL] for name in _LABELS}
        if not re.fullmatch(_WEB_ADDRESS, self.pull_request_url):
            own["pull_request_url"] = ""  # a page makes a link of it
        # Ids are never masked, or two that differ could become one.
        return dict(storable_json(mask_json(self.run.to_dict() | own) | labels))

    @classmethod
    def from_dict(cls, data: object) -> "GateRecord":
        """Unknown keys are ignored, secrets are masked and long text is cut.

        A wrong type is an InputError.
        """
        if not isinstance(data, dict):
            raise InputError("A gate run must be a JSON object.")
        run = GateRun.from_dict(data)
        if not run.gates and not run.tampering:
            raise InputError("A gate run needs at least one gate in 'gates'.")
        values: dict[str, Any] = {}
        for name in (*_LABELS, "outcome", "reason", "message", "task", "pull_request_url"):
            if data.get(name) is not None:
                if not isinstance(data[name], str):
                    raise InputError(f"'{name}' of a gate run must be text.")
                values[name] = data[name]
        for name, most in _MOST.items():
            if data.get(name) is not None:
                if type(data[name]) is not int or not 1 <= data[name] <= most:
                    raise InputError(
                        f"'{name}' of a gate run must be a whole number from 1 to {most:,}."
                    )
                values[name] = data[name]
        if data.get("claimed_done") is not None:
            if not isinstance(data["claimed_done"], bool):
                raise InputError("'claimed_done' of a gate run must be true or false.")
            values["claimed_done"] = data["claimed_done"]
        if values.get("outcome", "failed") not in OUTCOMES:
            raise InputError(f"'outcome' of a gate run must be one of: {', '.join(OUTCOMES)}.")
        clean = cls(run, **values).to_dict()
        return cls(GateRun.from_dict(clean), **{name: clean[name] for name in values})
