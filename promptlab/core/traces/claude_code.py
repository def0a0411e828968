"""Claude Code transcripts, and its `stream-json` output: one record a line."""

import re
from collections.abc import Iterator

from promptlab.core.audit.interaction import PROVIDER_ERROR, Interaction
from promptlab.core.audit.usage import RunningTotal, Usage, provider_usage, total_of, usage_of
from promptlab.core.traces.events import INTERRUPTED, Event
from promptlab.core.traces.messages import read_message
from promptlab.core.traces.turns import Conversation, ending
from promptlab.core.traces.values import Object, as_object, dig, digest, label, moment

# Text that the client puts into user messages.
_INJECTED = re.compile(
    r"\A(?:\s*<(system-reminder|ide_\w+|local-command-\w+|bash-\w+|task-notification|user-prompt-submit-hook)>"
    r".*?</\1>)+\s*|\s{0,8}<system-reminder>(?:(?!<system-reminder>).)*</system-reminder>\s*\Z",
    re.DOTALL,
)
_NOT_A_PROMPT = (
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "This session is being continued",
)
_COMMAND = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)


def is_record(record: Object) -> bool:
    if record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict):
        return True
    return (
        "type" in record
        and "role" not in record
        and bool(record.keys() & {"sessionId", "leafUuid", "parentUuid"})
    )


def result_usage(result: Object, so_far: RunningTotal) -> Usage | None:
    """From the `result` that ends a run.

    Its `usage` is this run's, without subagents. Its cost and `modelUsage` have those too, and may
    run on from earlier runs of the conversation.
    """
    own = provider_usage(result.get("usage"))
    by_model = [
        usage_of(
            dig(fields, "inputTokens"),
            dig(fields, "outputTokens"),
            dig(fields, "cacheReadInputTokens"),
            dig(fields, "cacheCreationInputTokens"),
            cache_is_apart=True,
        )
        for fields in as_object(result.get("modelUsage")).values()
    ]
    tokens = total_of(by_model) or own or Usage()
    total = usage_of(
        tokens.input_tokens,
        tokens.output_tokens,
        tokens.cached_tokens,
        tokens.cache_write_tokens,
        result.get("total_cost_usd"),
    )
    return so_far.advance(total, at_least=own.tokens if own else 1)


class Transcript:
    def __init__(self) -> None:
        self._conversation = Conversation(agent="claude-code")
        self._in_subagent: bool | None = None
        # A slash command is a turn only if the agent answers it; `/clear` and `/model` are not.
        self._command: tuple[Object, Event] | None = None
        self._so_far = RunningTotal()

    def add(self, record: Object) -> Iterator[Interaction]:
        role = label(record, "type") or label(as_object(record.get("message")), "role")
        if role == "result":
            self._conversation.count_turn(result_usage(record, self._so_far))
        if role == "attachment" and not record.get("isSidechain"):
            yield from self._from_queue(record, as_object(record.get("attachment")))
        if role not in ("user", "assistant"):
            return
        in_subagent = bool(record.get("isSidechain") or record.get("parent_tool_use_id"))
        # A subagent's records are read from its own file, and skipped inside its parent's.
        if in_subagent and self._in_subagent is False:
            self._count(as_object(record.get("message")))
            return
        if self._in_subagent and not in_subagent:
            yield from self._conversation.end_turn()
        self._in_subagent = in_subagent
        message = as_object(record.get("message")) or record
        if role == "assistant":
            yield from self._from_assistant(record, message)
        else:
            for event in read_message(message, "user"):
                yield from self._from_user(record, event)

    def close(self) -> Iterator[Interaction]:
        return self._conversation.close()

    def _from_assistant(self, record: Object, message: Object) -> Iterator[Interaction]:
        if record.get("isApiErrorMessage"):
            events = [Event("stopped", PROVIDER_ERROR)]
        elif record.get("isAbortedMidStream"):
            events = [Event("stopped", INTERRUPTED)]
        elif message.get("model") == "<synthetic>":
            return
        else:
            events = read_message(message, "assistant")
        if self._command:
            yield from self._ask(*self._command)
        if events and events[0].kind != "stopped":
            self._conversation.model = label(message, "model") or self._conversation.model
        yield from self._conversation.add(events)
        self._count(message)

    def _from_queue(self, record: Object, attachment: Object) -> Iterator[Interaction]:
        """What the user types during a turn reaches the agent as an attachment."""
        is_typed = (
            attachment.get("type") == "queued_command"
            and attachment.get("commandMode", "prompt") == "prompt"
            and dig(attachment, "origin", "kind") in (None, "human")
            and not attachment.get("isMeta")
        )
        if not is_typed:
            return
        for event in read_message({"content": attachment.get("prompt")}, "user"):
            text, turn = _INJECTED.sub("", event.text), self._conversation.turn
            if not text.strip():
                continue
            if turn and ending(turn.events).unfinished:
                turn.later_messages.append(text)
            else:  # the turn had its reply, so this one begins the next
                yield from self._ask(record, Event("asked", text))

    def _count(self, message: Object) -> None:
        usage = provider_usage(message.get("usage"), label(message, "model"))
        self._conversation.count_call(usage, label(message, "id"))

    def _from_user(self, record: Object, event: Event) -> Iterator[Interaction]:
        if event.kind != "asked":
            yield from self._conversation.add([event])
            return
        text = _INJECTED.sub("", event.text)
        from_client = (
            record.get("isMeta") or record.get("isCompactSummary") or record.get("isSynthetic")
        )
        if text.startswith("[Request interrupted by user"):
            yield from self._conversation.add([Event("stopped", INTERRUPTED)])
        elif event.text.startswith("<local-command-stdout>"):
            self._command = None
        elif (
            from_client
            or dig(record, "origin", "kind") == "task-notification"
            or text.startswith(_NOT_A_PROMPT)
        ):
            return
        elif text.lstrip().startswith("<command-"):
            command = dict(_COMMAND.findall(text))
            self._command = (
                record,
                Event("asked", f"{command.get('name', '')} {command.get('args', '')}".strip()),
            )
        elif text.strip():
            yield from self._ask(record, Event("asked", text))

    def _ask(self, record: Object, event: Event) -> Iterator[Interaction]:
        self._command = None
        if self._conversation.turn and self._conversation.turn.events:
            yield from self._conversation.end_turn()
        self._conversation.conversation_id = label(record, "sessionId", "session_id")
        # A resumed session copies its history under a new session id, with the same uuids.
        own_id = f"claude-{digest(record['uuid'], event.text)}" if record.get("uuid") else ""
        yield from self._conversation.add([event], moment(record.get("timestamp")), own_id)
