import json
from typing import Any

from django import forms
from django.http import HttpRequest

from promptlab.accounts.access import current_user
from promptlab.audits.models import Interaction, Judge, Outcome
from promptlab.audits.size_limits import MAX_TEXT
from promptlab.audits.verdicts import set_verdict
from promptlab.core.audit.interaction import Interaction as CoreInteraction
from promptlab.core.audit.interaction import ToolCall, read_tools
from promptlab.core.errors import InputError
from promptlab.core.text import storable, unix_newlines
from promptlab.core.traces.redaction import MAX_LABEL
from promptlab.core.traces.values import parsed

MAX_NOTE = 2000
_STATUS_WORDS = {
    "success": "success",
    "error": "error",
    "empty": "empty_result",
    "not called": "not_called",
}


class _Text(forms.CharField):
    def to_python(self, value: Any) -> str:
        return unix_newlines(storable(super().to_python(value) or ""))


class ReplyForm(forms.Form):
    prompt = _Text(
        label="What was asked",
        required=False,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 3}),
    )
    response = _Text(
        label="The agent's reply", max_length=MAX_TEXT, widget=forms.Textarea({"rows": 7})
    )
    tools = _Text(
        label="Tool calls, if you have them",
        required=False,
        widget=forms.Textarea(
            {
                "rows": 4,
                "class": "code",
                "aria-describedby": "tools-help",
                "placeholder": "search_logs: []\nsearch_archive: Error: timed out",
            }
        ),
    )
    no_tools = forms.BooleanField(label="The agent called no tool", required=False)
    agent = _Text(
        label="Store it under this agent (optional)", required=False, max_length=MAX_LABEL
    )

    def clean_tools(self) -> tuple[ToolCall, ...] | None:
        try:
            return _read_calls(self.cleaned_data["tools"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> None:
        if self.cleaned_data.get("no_tools") and self.cleaned_data.get("tools"):
            raise forms.ValidationError(
                "Tool calls are listed, but “The agent called no tool” is ticked."
            )

    def interaction(self) -> CoreInteraction:
        data = self.cleaned_data
        tools = () if data["no_tools"] else data["tools"]
        return CoreInteraction(
            data["prompt"], data["response"], agent=data["agent"] or None, tools=tools
        )


def _read_calls(text: str) -> tuple[ToolCall, ...] | None:
    """The API's JSON, or a line for each call: its name, a colon, and what it returned."""
    if not text.startswith(("[", "{")):
        return read_tools([_call(line) for line in text.split("\n") if line.strip()] or None)
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"This is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except (ValueError, RecursionError):
        raise InputError("This JSON is nested too deeply, or holds too long a number.") from None
    return read_tools([value] if isinstance(value, dict) else value)


def _call(line: str) -> dict[str, Any]:
    name, colon, result = (
        part.strip() for part in line.replace("：", ":", ":" not in line).partition(":")
    )
    word = result.lower().replace("_", " ").removesuffix(" result")
    if word in _STATUS_WORDS:
        return {"name": name, "status": _STATUS_WORDS[word]}
    return {"name": name, "result": parsed(result)} if colon else {"name": name}


def judge(request: HttpRequest, row: Interaction, seen: str | None) -> Interaction:
    """Put in force the verdict of the button that was pressed. `seen` is as for `set_verdict`."""
    choice, note = (
        request.POST.get("verdict", ""),
        unix_newlines(storable(request.POST.get("note", ""))).strip(),
    )
    if len(note) > MAX_NOTE:
        raise InputError(f"A note may have up to {MAX_NOTE:,} characters.")
    shown = request.POST.get("shown") or row.outcome
    outcome = {"agree": shown, "lazy": Outcome.GIVE_UP.value}.get(choice, choice)
    reviewer = current_user(request)
    return set_verdict(
        row,
        by=Judge.PERSON,
        outcome=outcome,
        lazy=choice == "lazy",
        note=note,
        reviewer=reviewer,
        seen=seen,
    )
