"""Rewriting an instruction with a model, and adopting the reply only when it passes every check."""

import functools
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, get_args

from promptlab.core.chat import Cancel, ChatModel
from promptlab.core.digests import digest
from promptlab.core.errors import InputError, did_you_mean
from promptlab.core.library import Library, Template, builtin_library
from promptlab.core.rewrite.calls import Calls
from promptlab.core.rewrite.meta import Briefing, choose_meta
from promptlab.core.rewrite.result import RULE_VERSION, Failed, Optimization, RewriteEvent
from promptlab.core.rewrite.run import PendingRewrite, prepare
from promptlab.core.rewrite.sections import has_all_sections
from promptlab.core.rewrite.shield import DATA_TAG, without_tokens
from promptlab.core.rewrite.situation import (
    Context,
    Profile,
    classify,
    read_profile,
    recent_messages,
)
from promptlab.core.rewrite.stand_ins import StandIns
from promptlab.core.rewrite.stores import (
    Conversations,
    Memory,
    MemoryStore,
    ResultCache,
    Store,
)
from promptlab.core.settings.optimizer import OptimizerSettings, Style
from promptlab.core.text import shorten, storable
from promptlab.core.text.language import Language, language

Listener = Callable[[RewriteEvent], object]

NO_MODEL = (
    "No model is set. Set PROMPTLAB_MODEL, such as ollama:llama3.2. A server's can also be set "
    "in its admin."
)
_PINNED: dict[str, Language] = {"en": "en", "英文": "en", "zh": "zh", "中文": "zh"}
_log = logging.getLogger(__name__)


class _Ask(NamedTuple):
    text: str
    wish: str | None  # None unless this is an iteration
    settings: OptimizerSettings
    messages: list[str]
    conversation_id: str | None
    on_text: Callable[[str], None] | None
    cancel: Cancel | None
    another: bool


class Rewriter:
    """Cheap to make, and safe to share between threads.

    `cache` and `conversations` may be one store. `owner` keeps one user's entries from another's: a
    near miss sends an earlier rewrite to the model, so a shared server must set it. `facts` gives
    what a project knows about an instruction, which the model gets after the conversation.
    """

    def __init__(
        self,
        client: ChatModel | None,
        *,
        settings: OptimizerSettings | None = None,
        library: Library | None = None,
        cache: Store | None = None,
        conversations: Store | None = None,
        owner: str = "",
        facts: Callable[[str], str] | None = None,
        on_start: Listener | None = None,
        on_success: Listener | None = None,
        on_failure: Listener | None = None,
    ) -> None:
        self._client = client
        self._facts = facts
        self._settings = settings or OptimizerSettings()
        self._library = library or builtin_library()
        self._cache = ResultCache(MemoryStore() if cache is None else cache, self._settings, owner)
        self._conversations = Conversations(
            MemoryStore() if conversations is None else conversations, owner
        )
        self._on_start, self._on_success, self._on_failure = on_start, on_success, on_failure

    def optimize(
        self,
        prompt: str,
        *,
        style: str | None = None,
        context: Context = None,
        conversation_id: str | None = None,
        sense_needs: bool | None = None,
        another: bool = False,
        on_text: Callable[[str], None] | None = None,
        cancel: Cancel | None = None,
    ) -> Optimization:
        """A failure is a result; only a bad argument or template raises InputError.

        `on_text` gets the whole unchecked text so far, which starts again on a retry. `cancel` is
        polled 40 times a second while the model is writing. `another` asks for a different rewrite
        than the cached one, and takes its place.
        """
        settings = self._with(style, sense_needs)
        messages = recent_messages(context, settings)
        text = _text(prompt, "prompt")
        ask = _Ask(text, None, settings, messages, conversation_id, on_text, cancel, another)
        return self._run(ask)

    def iterate(
        self,
        last_optimized: str,
        instruction: str,
        *,
        style: str | None = None,
        context: Context = None,
        conversation_id: str | None = None,
        sense_needs: bool | None = None,
        another: bool = False,
        on_text: Callable[[str], None] | None = None,
        cancel: Cancel | None = None,
    ) -> Optimization:
        """Revise an earlier rewrite to meet a further wish.

        A rewrite in sections stays so unless `style` is given.
        """
        previous, wish = _text(last_optimized, "earlier rewrite"), _text(instruction, "instruction")
        settings = self._with(
            style or ("sections" if has_all_sections(previous) else None), sense_needs
        )
        messages = recent_messages(context, settings)
        ask = _Ask(previous, wish, settings, messages, conversation_id, on_text, cancel, another)
        return self._run(ask)

    def _with(self, style: str | None, sense_needs: bool | None) -> OptimizerSettings:
        styles: tuple[Style, ...] = get_args(Style)
        if style and style not in styles:
            raise InputError(
                f"There is no style {str(style)[:40]!r}. {did_you_mean(str(style), styles)}"
            )
        return replace(
            self._settings,
            output_style=next(
                (known for known in styles if known == style), self._settings.output_style
            ),
            sense_needs=self._settings.sense_needs if sense_needs is None else sense_needs,
        )

    def _run(self, ask: _Ask) -> Optimization:
        started, settings = time.monotonic(), ask.settings
        blank = Optimization(False, ask.text, style=settings.output_style)
        if not ask.text.strip() or (ask.wish is not None and not ask.wish.strip()):
            what = (
                "Say what should change."
                if ask.text.strip()
                else "Write an instruction to rewrite."
            )
            return replace(blank, error_code="EMPTY_INPUT", message=f"The input is empty. {what}")
        skippable = settings.skip_if_already_optimized and settings.output_style == "sections"
        if (
            skippable
            and ask.wish is None
            and not (ask.messages or settings.sense_needs)
            and has_all_sections(ask.text)
        ):
            notice = "This already has all four sections, so no model was called."
            return replace(blank, optimized=True, skipped="already_optimized", notices=(notice,))
        event = (
            RewriteEvent("optimize", ask.text)
            if ask.wish is None
            else RewriteEvent("iterate", ask.wish)
        )
        _tell(self._on_start, event)
        if self._client is None:
            result = replace(blank, error_code="NO_MODEL_ROUTE", message=NO_MODEL)
        else:
            result = self._rewrite_without_secrets(self._client, ask, blank)
        result = replace(result, duration_ms=round((time.monotonic() - started) * 1000))
        listener = self._on_success if result.optimized else self._on_failure
        _tell(listener, event._replace(result=result, duration_ms=result.duration_ms))
        return result

    def _project_facts(self, ask: _Ask) -> list[str]:
        """A revision gets none, since it should change only what was wished."""
        is_wanted = ask.wish is None and ask.settings.context_aware
        facts = self._facts(ask.text) if self._facts and is_wanted else ""
        return [DATA_TAG.sub("", facts)] if facts else []

    def _rewrite_without_secrets(
        self, client: ChatModel, ask: _Ask, blank: Optimization
    ) -> Optimization:
        stand_ins, listener = StandIns(ask.text, ask.wish or "", *ask.messages), ask.on_text
        hidden = ask._replace(
            text=stand_ins.hide(ask.text),
            wish=ask.wish and stand_ins.hide(ask.wish),
            messages=[stand_ins.mask(message) for message in ask.messages],
            on_text=(lambda text: listener(stand_ins.reveal(text))) if listener else None,
        )
        facts = [stand_ins.mask(fact) for fact in self._project_facts(ask)]
        result = self._rewrite(client, hidden, facts, blank, stand_ins)
        remarks = Optimization.from_dict(stand_ins.masked(result.to_dict()))
        return replace(remarks, prompt=stand_ins.reveal(result.prompt))

    def _rewrite(
        self,
        client: ChatModel,
        ask: _Ask,
        facts: list[str],
        blank: Optimization,
        stand_ins: StandIns,
    ) -> Optimization:
        settings, text = ask.settings, storable(ask.text).strip()
        meta = choose_meta(
            self._library,
            settings.template_id,
            _PINNED.get(settings.meta_prompt_language) or language(text),
        )
        given = prepare(text, storable(ask.wish or "").strip(), settings)
        memory = self._conversations.recall(ask.conversation_id)
        profile = read_profile(given.head, ask.messages)
        task = stand_ins.masked(without_tokens(profile.task))
        carried = "" if memory.goal == task else memory.goal
        briefing = Briefing(
            classify(given.head),
            _at_level(profile._replace(goal=profile.goal or carried), settings),
            "\n".join([*ask.messages, *facts]),
            DATA_TAG.sub("", memory.appendix) if settings.dream_insight_feedback else "",
        )
        wording = _fingerprint(self._library.get("meta", settings.template_id))
        inherited = "" if profile.goal else carried, briefing.context, briefing.insight
        scope = digest(RULE_VERSION, client.name, client.address, settings, wording, meta.source)
        scope = digest(scope, inherited, ask.wish)
        hit = self._cache.get(scope, text) if settings.cache_enabled else None
        if hit and not ask.another:
            result = replace(hit, cached=True, calls=0, retries=0, input_tokens=0, output_tokens=0)
        else:
            fuzzy = (
                settings.cache_enabled
                and settings.cache_fuzzy_match
                and not (given.wish or given.rest or ask.another)
            )
            calls = Calls(client, settings, ask.cancel)
            job = PendingRewrite(calls, settings, meta.text, given, briefing, ask.on_text)
            result = replace(blank, model=client.name, template=meta.source)
            try:
                near = self._cache.near(scope, text) if fuzzy else None
                prompt = job.rewrite(near, another=ask.another, earlier=hit.prompt if hit else "")
                appendix = job.sense_needs() if settings.sense_needs else None
                result = replace(result, optimized=True, prompt=prompt, appendix=appendix)
            except Failed as failure:
                result = replace(result, error_code=failure.code, message=str(failure))
            result = _with_figures(result, job, calls)
            if (
                settings.cache_enabled
                and result.optimized
                and (result.appendix or not settings.sense_needs)
            ):
                self._cache.put(scope, text, result)
        if result.optimized:
            stated = without_tokens(given.wish if result.goal_shifted else profile.goal)
            goal = stated or memory.goal or task
            kept = stand_ins.masked([goal, result.appendix or memory.appendix])
            self._conversations.remember(ask.conversation_id, Memory(*kept))
        return result


@functools.lru_cache(maxsize=16)
def _fingerprint(template: Template) -> str:
    return digest(template)


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"The {name} must be text, not {type(value).__name__}.")
    return value


def _at_level(profile: Profile, settings: OptimizerSettings) -> Profile:
    levels = {
        "full": profile,
        "minimal": Profile(goal=profile.goal, constraints=profile.constraints),
        "off": Profile(),
    }
    return levels[settings.situation_profile_level]


def _with_figures(result: Optimization, job: PendingRewrite, calls: Calls) -> Optimization:
    verdict = job.latest.verdict
    notices = (*job.notices, *verdict.notices) if result.optimized else ()
    shifted = job.shifted_goal() if result.optimized else ""
    if shifted:
        notices += (f"This shifts the goal, which was: “{shorten(shifted, 70)}”",)
    return replace(
        result,
        calls=calls.count,
        input_tokens=calls.input_tokens,
        output_tokens=calls.output_tokens,
        tokens_estimated=calls.estimated,
        retries=job.retries,
        checks=verdict.checks,
        meaning_checked=job.latest.meaning_checked,
        constraints=job.latest.constraints,
        notices=notices,
        goal_shifted=bool(shifted),
    )


def _tell(listener: Listener | None, event: RewriteEvent) -> None:
    try:
        if listener:
            listener(event)
    except Exception:
        _log.exception("A rewrite's listener failed")
