from datetime import datetime
from typing import Any

from django.http import HttpRequest

from promptlab.accounts.access import Bearer, current_token
from promptlab.accounts.models import Role
from promptlab.audits.unread.senders import unread_senders
from promptlab.common.api_router import ApiRouter
from promptlab.common.api_schemas import ResponseSchema, list_of

router = ApiRouter(tags=["Audits"])


class UnreadSender(ResponseSchema):
    service: str
    token: str
    spans: int
    log_records: int
    first_seen: datetime
    last_seen: datetime
    cause: str
    message: str
    advice: str


@router.get(
    "/otlp/unread",
    auth=Bearer(Role.VIEWER, sends_data=True),
    response=list_of(UnreadSender),
    summary="Services whose OTLP data could not be read",
)
def list_unread(request: HttpRequest) -> dict[str, Any]:
    """The latest 50. A token that only sends data sees only its own."""
    token = current_token(request)
    items = [
        {
            "service": sender.service,
            "token": sender.token.name,
            "spans": sender.spans,
            "log_records": sender.log_records,
            "first_seen": sender.first_unread,
            "last_seen": sender.last_seen,
            "cause": sender.cause,
            "message": sender.message,
            "advice": sender.advice,
        }
        for sender in unread_senders()
        if sender.token_id == token.pk or not token.send_only
    ]
    return {"items": items, "count": len(items)}
