from typing import Any, NoReturn

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from promptlab.accounts.access import Bearer, requires
from promptlab.accounts.models import Role
from promptlab.common.api_router import ApiDocument
from promptlab.common.errors import error_response
from promptlab.version import __version__


class Api(NinjaAPI):
    def get_openapi_schema(
        self, *, path_prefix: str | None = None, path_params: dict[str, Any] | None = None
    ) -> ApiDocument:
        if path_prefix is None:
            path_prefix = self.get_root_path(path_params or {})
        return ApiDocument(self, path_prefix)


api = Api(
    title="promptlab",
    version=__version__,
    urls_namespace="api",
    auth=Bearer(Role.ADMIN),  # a route that names no rule is closed to everyone else
    docs_decorator=requires(Role.VIEWER, or_token=True),
)
api.add_router("", "promptlab.prompts.api.router")
api.add_router("", "promptlab.prompts.rewrites.api.router")
api.add_router("", "promptlab.projects.api.router")
api.add_router("", "promptlab.gates.api.router")
api.add_router("", "promptlab.audits.api.router")
api.add_router("", "promptlab.audits.teacher.api.router")
api.add_router("", "promptlab.audits.unread.api.router")
api.add_router("", "promptlab.insights.api.router")
api.add_router("", "promptlab.insights.lessons.api.router")
api.add_router("", "promptlab.task_templates.api.router")
api.add_router("", "promptlab.accounts.api.router")
api.add_router("", "promptlab.audits.api.last_router")


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors)
    return error_response(request, 422, "; ".join(faults))


@api.exception_handler(AuthenticationError)
def _no_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return error_response(
        request,
        401,
        "Send 'Authorization: Bearer TOKEN'. Make a token with: promptlab token create",
    )


@api.exception_handler(Exception)
def _leave_to_middleware(request: HttpRequest, error: Exception) -> NoReturn:
    raise error
