"""Bringing long traces up to date before a person sees a page."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from promptlab.audits.traces import read_before_a_look


class WaitingTracesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, *_: object) -> None:
        if request.method == "GET" and request.user.is_authenticated:
            read_before_a_look()
