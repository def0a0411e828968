from collections import Counter

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from promptlab.accounts.access import current_user, requires
from promptlab.accounts.models import Role
from promptlab.audits.models import Interaction
from promptlab.audits.reports import figures
from promptlab.audits.reports.scope import Scope
from promptlab.audits.unread.senders import unread_senders
from promptlab.common.count_tables import total
from promptlab.common.errors import Refused
from promptlab.common.pagination import page_of, query_text
from promptlab.common.periods import Period
from promptlab.common.samples import SAMPLE_SOURCE
from promptlab.core.text import storable
from promptlab.gates import counts as run_counts
from promptlab.gates.models import Attempt, Run
from promptlab.insights import feedback, summaries, timeline, trials
from promptlab.insights.attention import declining_agents, falling_short
from promptlab.insights.lessons import queries, upgrades
from promptlab.insights.models import DailyScore, Task
from promptlab.insights.scores import total_of
from promptlab.prompts.models import Prompt
from promptlab.prompts.views.history import render_detail

_SHOWN = 8
_COMMON = 900  # matches; fewer than any SQLite allows in a list
_NUMBERS = ("version", "trial")
_FLAGS = ("passed_first", "gave_up", "is_sample")
_NARROWING = ("days", "from", "to", "agent", "template", "arm", "passed", *_NUMBERS, *_FLAGS)


@requires(Role.VIEWER)
@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    summaries.refresh()
    period = Period.of(request, default_days=7)
    scope = Scope(period)
    agents = figures.ranking(scope)
    short = falling_short(agents)
    # A run belongs to the day that it started, as in the gates' trends and their list.
    escalated = Run.objects.filter(
        outcome="escalated", updated__gte=period.start, started__range=(period.start, period.end)
    )
    run_sums = run_counts.within("", "", "run").filter(day__range=(period.first, period.last))
    scores = DailyScore.objects.filter(day__range=(period.first, period.last))
    standings = trials.standings(list(trials.all_trials().running()))
    attention = {
        "unread": unread_senders(),
        "escalated": list(escalated.order_by("-updated")[:_SHOWN]),
        "short": short[:_SHOWN],
        "declines": declining_agents(period),
        "decided": [standing for standing in standings if standing.evidence.verdict != "undecided"],
        "lessons": list(queries.ranked("waiting")[:_SHOWN]),
        "model_changes": [change for change in upgrades.changes() if not change.dismissed],
    }
    context = {
        **attention,
        "needs_attention": any(attention.values()),
        "escalated_count": total(run_sums.filter(result="escalated")),
        "short_count": len(short),
        "lesson_count": queries.counts().get("waiting", 0),
        "sample_source": SAMPLE_SOURCE,
        "sample_agents": {row.agent.pk for row in agents if row.is_sample},
        "scope": scope,
        "period": period,
        "now": figures.added_up(row.now for row in agents),
        "before": figures.added_up(row.before for row in agents),
        "task_sums": total_of(scores),
        "has_samples": any(row.is_sample and row.now.counts.interactions for row in agents),
    }
    return render(request, "insights/overview.html", context)


@requires(Role.VIEWER)
@require_safe
def tasks(request: HttpRequest) -> HttpResponse:
    summaries.refresh()
    page = page_of(request, _matching(request).order_by("-started", "-pk"))
    context = {
        "page": page,
        "titles": timeline.titles_of([row.key for row in page.items]),
        "has_samples": any(row.is_sample for row in page.items),
        "outcomes": Task.Outcome.choices,
        "narrowed": {name: request.GET[name] for name in _NARROWING if request.GET.get(name)},
    }
    return render(request, "insights/tasks.html", context)


def _matching(request: HttpRequest) -> QuerySet[Task]:
    asked = {name: query_text(request, name) for name in ("key", "outcome", *_NARROWING)}
    filters: dict[str, object] = {
        name: asked[name] for name in ("agent", "outcome", "arm") if asked[name]
    }
    filters |= {name: int(asked[name]) for name in _NUMBERS if asked[name].isdecimal()}
    filters |= {name: asked[name] == "yes" for name in _FLAGS if asked[name]}
    if asked["template"]:
        # `kind/name`, or `unenhanced`, which has neither.
        filters["kind"], _, filters["template"] = (
            asked["template"].removeprefix("unenhanced").partition("/")
        )
    if asked["passed"]:
        filters["attempts_to_pass__isnull"] = False
    if period := Period.asked(request):
        filters["started__range"] = (period.start, period.end)
    tasks = _with_part_of_id(asked["key"]) if asked["key"] else Task.objects.all()
    return tasks.filter(**filters)


def _with_part_of_id(part: str) -> QuerySet[Task]:
    """A rare part is found in the ids' own index, which is far quicker to read than every task.

    A common one fills a page early in the order of time.
    """
    matching = Task.objects.filter(key__icontains=part)
    found = list(matching.values_list("pk", flat=True)[:_COMMON])
    return matching if len(found) == _COMMON else Task.objects.filter(pk__in=found)


@requires(Role.VIEWER)
@require_safe
def task(request: HttpRequest, task_id: str) -> HttpResponse:
    task_id = storable(task_id)
    events = timeline.events_of(task_id)
    if not events:
        raise Refused(404, "Nothing has been recorded under this task id.")
    attempts = [event.row for event in events if isinstance(event.row, Attempt)]
    asked = timeline.request_of(events)
    context = {
        "task_id": task_id,
        "task": summaries.summary_of(task_id),
        "title": asked or task_id,
        "asked": "" if events[0].kind == "prompt" else asked,
        "first_run": attempts[0].run_id if attempts else None,
        "last_run": attempts[-1].run if attempts else None,
        "events": events,
        "maybe_cut": max(Counter(event.kind for event in events).values())
        >= timeline.MOST_OF_A_KIND,
    }
    return render(request, "insights/task.html", context)


@requires(Role.MEMBER)
@require_http_methods(["GET", "HEAD", "POST"])
def refine_attempt(request: HttpRequest, pk: int) -> HttpResponse:
    return _refine(request, feedback.from_attempt(get_object_or_404(Attempt, pk=pk)))


@requires(Role.MEMBER)
@require_http_methods(["GET", "HEAD", "POST"])
def refine_interaction(request: HttpRequest, pk: int) -> HttpResponse:
    return _refine(request, feedback.from_interaction(get_object_or_404(Interaction, pk=pk)))


def _refine(request: HttpRequest, found: feedback.TaskFeedback) -> HttpResponse:
    """The feedback is filled in but not sent: it is tool output, so a person reads it before it
    enters a prompt.
    """
    if request.method == "POST":
        entry = feedback.prompt_to_refine(found, current_user(request))
        return redirect(f"{request.path}?prompt={entry.pk}#refine")
    key = query_text(request, "prompt")
    entry = get_object_or_404(Prompt, pk=int(key) if key.isdecimal() else 0)
    return render_detail(request, entry, {"feedback": found.text, "feedback_type": found.kind})
