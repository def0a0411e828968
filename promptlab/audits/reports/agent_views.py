from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from promptlab.accounts.access import requires
from promptlab.accounts.models import Role
from promptlab.audits import deletion, demo
from promptlab.audits.models import Agent
from promptlab.audits.reports import exports, figures, side_by_side, trends
from promptlab.audits.reports.accuracy import accuracy
from promptlab.audits.reports.scope import UNNAMED, Scope
from promptlab.audits.reports.search import agent_asked, worst_examples
from promptlab.audits.unread.senders import unread_senders
from promptlab.common.pagination import query_text
from promptlab.core.text import plural

_AGENTS_A_PAGE = 50
_ROWS_SHOWN = 20


@requires(Role.VIEWER)
@require_safe
def agents(request: HttpRequest) -> HttpResponseBase:
    scope = Scope.of(request)
    by_score = request.GET.get("sort") == "score"
    ranked = figures.ranking(scope, by_score=by_score)
    if kind := exports.format_asked(request):
        return exports.ranking(ranked, scope, kind)
    asked = request.GET.get("page", "")
    number = max(1, int(asked)) if asked.isdecimal() and len(asked) < 8 else 1
    start = (number - 1) * _AGENTS_A_PAGE
    shown = ranked[start : start + _AGENTS_A_PAGE]
    lines = trends.sparklines(scope, [row.agent.pk for row in shown])
    context = {
        **_filters(scope),
        "by_score": by_score,
        "unread": unread_senders(),
        "any_agent": bool(ranked or scope.names),
        "has_samples": any(row.is_sample for row in ranked),
        "now": figures.added_up(row.now for row in ranked),
        "before": figures.added_up(row.before for row in ranked),
        "accuracy": accuracy(scope.cells()),
        "rows": [(rank, row, lines.get(row.agent.pk)) for rank, row in enumerate(shown, start + 1)],
        "page": {"number": number, "has_next": len(ranked) > start + _AGENTS_A_PAGE},
    }
    return render(request, "reports/agents.html", context)


@requires(Role.VIEWER)
@require_safe
def agent(request: HttpRequest, pk: int) -> HttpResponseBase:
    found = get_object_or_404(Agent, pk=pk)
    scope = Scope.of(request, found)
    days = figures.grouped(scope.cells(), "day")
    breakdowns = figures.breakdowns(scope)
    shortfalls = figures.shortfalls(scope, breakdowns["reason"])
    now, before = figures.added_up(days.values()), figures.total(scope.earlier_cells())
    standing = figures.AgentStanding(found, now, before, pk in figures.sample_agents())
    worst = worst_examples(scope)
    if kind := exports.format_asked(request):
        return exports.agent_report(standing, scope, days, breakdowns, shortfalls, worst, kind)
    context = {
        **_filters(scope),
        "agent": found,
        "now": now,
        "before": before,
        "has_samples": standing.is_sample,
        "accuracy": accuracy(scope.cells()),
        "charts": trends.charts(scope.period, days),
        "shortfalls": shortfalls,
        "tools": breakdowns["failed_tool"],
        "models": _parts(scope, "model", breakdowns["model"]),
        "projects": _parts(scope, "project", breakdowns["project"]),
        "shown": _ROWS_SHOWN,
        "worst": worst,
    }
    return render(request, "reports/agent.html", context)


@requires(Role.VIEWER)
@require_safe
def compare(request: HttpRequest) -> HttpResponse:
    by = "model" if request.GET.get("by") == "model" else "agent"
    scope = Scope.of(request, agent_asked(request) if by == "model" else None)
    if by == "model":
        scope = replace(scope, model="")
    context = _filters(scope)
    if by == "model":
        # Rows that name no model are a side only for want of a second model.
        options = sorted(context["choices"].pop("model"), key=lambda name: name == UNNAMED)
    else:
        options = [row.agent.name for row in figures.ranking(scope)]
    chosen = [query_text(request, side) for side in ("a", "b")]
    others = (name for name in options if name not in chosen)
    names = [name or next(others, "") for name in chosen]
    context |= {"by": by, "names": names, "options": sorted({*options, *names} - {""})}
    context["agents"] = Agent.objects.values_list("name", flat=True)
    if all(names):
        sides = [side_by_side.contender(scope, by, name) for name in names]
        context |= {"sides": sides, "gaps": side_by_side.gaps(*sides)}
        samples = figures.sample_agents()
        context["has_samples"] = any(
            side.scope.cells().filter(agent__in=samples).exists() for side in sides
        )
    return render(request, "reports/compare.html", context)


def _filters(scope: Scope) -> dict[str, Any]:
    return {"scope": scope, "period": scope.period, "choices": scope.choices()}


def _parts(
    scope: Scope, field: str, rows: list[tuple[str, figures.Figures]]
) -> list[tuple[str, Scope, figures.Figures]]:
    """Each model's or project's figures, with the scope that lists its rows."""
    parts = []
    for stored, found in rows:
        narrower: dict[str, Any] = {field: stored or UNNAMED}
        parts.append((narrower[field], replace(scope, **narrower), found))
    return parts


@requires(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Agent, pk=pk)
    deleted = deletion.delete_agent(found)
    messages.success(request, f"{found.name} is deleted, with {plural(deleted, 'interaction')}.")
    return redirect("reports:agents")


@requires(Role.MEMBER)
@require_POST
def samples(request: HttpRequest) -> HttpResponse:
    if "remove" in request.POST:
        messages.success(request, f"Removed {plural(demo.remove_all(), 'sample interaction')}.")
    elif added := demo.add_all():
        messages.success(
            request, f"Audited {plural(added, 'sample interaction')}, retries included."
        )
    else:
        messages.success(request, "The samples are already here.")
    return redirect("reports:agents")
