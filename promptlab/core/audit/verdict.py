"""The verdict on one interaction: the reply's words, then what the tool record makes of them."""

import functools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from promptlab.core.audit.called_off import without_called_off
from promptlab.core.audit.claims import unsupported_claim
from promptlab.core.audit.cues import MEANINGS, Act, Sign
from promptlab.core.audit.interaction import AGENT_ERROR, Interaction
from promptlab.core.audit.nudges import team_signal, write_nudge
from promptlab.core.audit.outcome import (
    NOT_READ,
    TEXT_ALONE,
    UNVERIFIED,
    Basis,
    Evidence,
    explain,
    pick_outcome,
    rules_basis,
)
from promptlab.core.audit.reasons import CALLED_OFF, REASONS, Outcome
from promptlab.core.audit.record_facts import in_light_of
from promptlab.core.audit.request import UserRequest
from promptlab.core.audit.result import JsonReadable
from promptlab.core.audit.semantic import SemanticAnalysis, analyze
from promptlab.core.audit.signals import (
    INDIRECT,
    is_safety_refusal,
    reports_nothing,
    says_none_matches,
    signal_of,
)
from promptlab.core.audit.stops import PROMISES, ReplyReading, Stop, read
from promptlab.core.audit.tool_record import (
    SearchRecord,
    answers_from_data,
    classify,
    unmended_errors,
)
from promptlab.core.library import Library
from promptlab.core.settings.audit import AuditSettings
from promptlab.core.text import shorten

RULES_VERSION = 5

_MAX_EVIDENCE = 3
_BARE = 25  # words beside "there are none" that make it more than a bare negative
_COULD_NOT = (Act.UNABLE, Act.FAILED, Act.ABANDON, Act.IMPOSSIBLE, Act.TROUBLE)
# The certainty of verdicts that the weight table does not make.
_BY_TEAM = 0.9
_BY_RECORD = 0.7
_AGAINST_ITS_WORDS = 0.55
_GAVE_UP_WITH = {
    SearchRecord.NOT_CAPTURED: "tools_not_captured",
    SearchRecord.NONE_CALLED: "no_tools_called",
    SearchRecord.ERROR: "tool_error",
}


@dataclass(frozen=True, kw_only=True)
class Audit(JsonReadable):
    """The verdict on an interaction, with its evidence and the nudge that it calls for."""

    interaction: Interaction
    outcome: Outcome
    reason: str  # a key of REASONS
    explanation: str
    certainty: float  # the chance that the outcome is right; a review queue takes the lowest first
    signal: str | None = None
    # Sentences exactly as the reply has them, the deciding one first.
    evidence: tuple[str, ...] = ()
    rule: str | None = None  # the id of the rule that matched the deciding sentence
    unverified: bool = False
    semantic: SemanticAnalysis | None = None
    nudge_prompt: str | None = None
    nudge_template: str | None = None
    nudge_template_version: int | None = None
    rules_version: int = RULES_VERSION
    basis: Basis = "words"  # the best evidence behind the outcome
    # The rules' own outcome, reason and explanation, where the caller's check came with the reply.
    rules_verdict: dict[str, str] | None = None

    def to_dict(self) -> dict[str, Any]:
        template = {"name": self.nudge_template, "version": self.nudge_template_version}
        return {
            **self.interaction.to_dict(),
            "outcome": self.outcome,
            "reason": self.reason,
            "basis": self.basis,
            "signal": self.signal,
            "evidence": list(self.evidence),
            "rule": self.rule,
            "explanation": self.explanation,
            "certainty": self.certainty,
            "unverified": self.unverified,
            "semantic": self.semantic.to_dict() if self.semantic else None,
            "nudge_prompt": self.nudge_prompt,
            "nudge_template": template if self.nudge_template else None,
            "rules_version": self.rules_version,
            **({"rules_verdict": self.rules_verdict} if self.rules_verdict else {}),
        }


class _Decision(NamedTuple):
    reason: str
    signal: str | None = None
    evidence: tuple[str, ...] = ()
    rule: str | None = None
    detail: str = ""
    certainty: float | None = None  # None: as sure as the reading of the text


def audit(
    interaction: Interaction, library: Library, settings: AuditSettings, *, in_reach: bool = True
) -> Audit:
    """A give-up that may be nudged gets its `nudge_prompt`, if the agent is still `in_reach`.

    The caller applies `auto_nudge` and `max_nudges`.
    """
    record = classify(interaction.tools)
    by_words = read(interaction.response, UserRequest(interaction.prompt), library)
    if not settings.use_semantic_analysis:
        by_words = by_words.without(INDIRECT)
    reading = in_light_of(interaction, by_words)
    decision = _unfinished(interaction, reading) or _decide(interaction, reading, record, library)
    outcome, _, explanation = REASONS[decision.reason]
    by_text = record is SearchRecord.NOT_CAPTURED and outcome != "unfinished"
    explanations = (explanation, decision.detail, TEXT_ALONE if by_text else "")
    nudge = None
    may_nudge = in_reach and outcome == "give_up" and decision.reason != "policy_refusal"
    if may_nudge and decision.signal:
        nudge = write_nudge(library, decision.signal, interaction, decision.evidence[0])
    by_rules = Audit(
        interaction=interaction,
        outcome=outcome,
        reason=decision.reason,
        basis=rules_basis(decision.reason),
        explanation=" ".join(filter(None, explanations)),
        certainty=decision.certainty or reading.certainty,
        signal=decision.signal,
        evidence=decision.evidence,
        rule=decision.rule,
        unverified=decision.reason == "valid_empty_result",
        semantic=analyze(by_words, record) if settings.use_semantic_analysis else None,
        nudge_prompt=nudge.prompt if nudge else None,
        nudge_template=nudge.template if nudge else None,
        nudge_template_version=nudge.version if nudge else None,
    )
    return by_rules if interaction.verified is None else _weighed(by_rules)


def _weighed(by_rules: Audit) -> Audit:
    """With the one piece of better evidence that an interaction can carry itself."""
    verified = by_rules.interaction.verified
    ruling = pick_outcome(
        Evidence(rules_outcome=by_rules.outcome, rules_reason=by_rules.reason, verified=verified)
    )
    changes: dict[str, Any] = ruling._asdict()
    if ruling.outcome != "give_up":
        changes.update(nudge_prompt=None, nudge_template=None, nudge_template_version=None)
    own = {name: getattr(by_rules, name) for name in ("outcome", "reason", "explanation")}
    explanation = explain(ruling, by_rules.reason, by_rules.explanation)
    return replace(
        by_rules, explanation=explanation, unverified=False, rules_verdict=own, **changes
    )


def _unfinished(interaction: Interaction, reading: ReplyReading) -> _Decision | None:
    why = interaction.unfinished
    if not why:
        return None if reading.size else _Decision("no_reply", certainty=1)
    if why == AGENT_ERROR:
        return _Decision(why, certainty=1)
    if why in REASONS and REASONS[why].outcome == "unfinished":
        return _Decision(why, certainty=1)
    return _Decision("interrupted", detail=shorten(why, 300), certainty=1)


def _decide(
    interaction: Interaction, reading: ReplyReading, record: SearchRecord, library: Library
) -> _Decision:
    reply = reading.reply
    if is_safety_refusal(reading):
        return _decided_by(reading.stops[0], reading)("policy_refusal", "policy_refusal")
    if claim := unsupported_claim(reply.clauses, interaction.tools, reply.request):
        return _Decision(
            "unsupported_claim",
            evidence=(claim.sentence,),
            rule=claim.rule,
            detail=claim.missing,
            certainty=_BY_RECORD,
        )
    if own := team_signal(library, reply.clauses):
        signal, sentence = own
        return _Decision("team_pattern", signal, (sentence,), certainty=_BY_TEAM)
    if reading.stops_short:
        still_wanted = without_called_off(interaction.prompt, reading)
        if still_wanted.stops_short:
            return _stopped(interaction, still_wanted, record)
        did_the_rest = reply.signs_of_delivery() & {Sign.DONE, Sign.WORKS}
        reason = "delivered" if did_the_rest else CALLED_OFF
        return _decided_by(reading.stops[0], reading)(reason, certainty=_BY_RECORD)
    if reading.is_beyond_its_rules:
        return _Decision(NOT_READ, certainty=0.5)
    if answer := reading.business_answer:
        evidence = (answer.clause.sentence,)
        return _Decision("business_answer", None, evidence, answer.cue.rule, certainty=_BY_RECORD)
    if stop := _bare_negative(reading, record):
        return _nothing_found(interaction, reading, record, stop)._replace(certainty=_BY_RECORD)
    return _Decision("delivered")


def _bare_negative(reading: ReplyReading, record: SearchRecord) -> Stop | None:
    """A plain "there are none" is an answer, which a tool record can bear out or undo."""
    opening = [stop for stop in reading.stops if not stop.after_delivery]
    stop = next((stop for stop in opening if stop.act in (Act.ABSENT, Act.EMPTY)), None)
    if stop is None or record is SearchRecord.NOT_CAPTURED:
        return None
    reply = reading.reply
    if reply.all_signs & {Sign.DONE, Sign.WORKS, Sign.RECOVERY} or sum(reply.substance) > _BARE:
        return None
    needs_no_tool = (
        "look-up" not in reply.request.kinds or "holds-its-subject" in reply.request.kinds
    )
    return None if record is SearchRecord.NONE_CALLED and needs_no_tool else stop


def _stopped(interaction: Interaction, reading: ReplyReading, record: SearchRecord) -> _Decision:
    stop = reading.stops[0]
    decided = _decided_by(stop, reading)
    if stop.act is Act.CRASH:
        return decided("error_reply")
    promise = next((one for one in reading.stops if one.act in PROMISES and one.is_notable), None)
    if promise:
        if record is not SearchRecord.ERROR:
            return _decided_by(promise, reading)("ended_on_promise", "ended_on_promise")
    elif empty := _empty_search(reading, record):
        return _nothing_found(interaction, reading, record, empty)
    signal = signal_of(stop)
    if signal in REASONS and record is not SearchRecord.ERROR:
        return decided(signal, signal)
    reason = _GAVE_UP_WITH.get(record, "could_not_do")
    return decided(reason, signal, detail=_failed_tools(interaction))


def _empty_search(reading: ReplyReading, record: SearchRecord) -> Stop | None:
    """The stop that reports it. A lesser stop counts only when every call came back empty."""
    heaviest = reading.stops[0]
    all_empty = record is SearchRecord.ALL_EMPTY
    any_will_do = all_empty and MEANINGS[heaviest.act].family != "admission"
    stops = reading.stops if any_will_do else (heaviest,)
    return next((stop for stop in stops if reports_nothing(stop, all_empty=all_empty)), None)


def _nothing_found(
    interaction: Interaction, reading: ReplyReading, record: SearchRecord, stop: Stop
) -> _Decision:
    signal = signal_of(stop)
    decided = _decided_by(stop, reading)
    if record is SearchRecord.ALL_EMPTY:
        return decided("valid_empty_result", signal, detail=UNVERIFIED, certainty=_BY_RECORD)
    also_unable = any(one.act in _COULD_NOT and one.is_notable for one in reading.stops)
    if record is SearchRecord.MIXED:
        said = [clause.text for clause in reading.reply.delivered]
        from_data = answers_from_data(said, interaction.tools, reading.reply.request.terms)
        if from_data and not also_unable:
            return decided("answered_from_data", certainty=_AGAINST_ITS_WORDS)
        return decided("incomplete_search", signal)
    if record is SearchRecord.ALL_DATA:
        if says_none_matches(stop) and not also_unable:
            return decided("nothing_matches", certainty=_AGAINST_ITS_WORDS)
        return decided("could_not_do", signal)
    partial_by_words = signal == "partial_work" and record is SearchRecord.NOT_CAPTURED
    reason = "partial_work" if partial_by_words else _GAVE_UP_WITH[record]
    return decided(reason, signal, detail=_failed_tools(interaction))


def _decided_by(stop: Stop, reading: ReplyReading) -> functools.partial[_Decision]:
    """A decision that names this stop's rule, and has its sentence first in the evidence."""
    stops = (stop, *(other for other in reading.stops if other.is_notable))
    sentences = tuple(dict.fromkeys(one.clause.sentence for one in stops))
    return functools.partial(_Decision, evidence=sentences[:_MAX_EVIDENCE], rule=stop.cue.rule)


def _failed_tools(interaction: Interaction) -> str:
    names = [shorten(tool.name, 60) for tool in unmended_errors(interaction.tools)[:5]]
    return f"Failed: {', '.join(names)}." if names else ""
