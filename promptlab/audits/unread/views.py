from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from promptlab.accounts.access import requires
from promptlab.accounts.models import Role
from promptlab.audits.models import OtlpSender
from promptlab.audits.unread import senders


@requires(Role.MEMBER)
@require_POST
def ignore_sender(request: HttpRequest, pk: int) -> HttpResponse:
    sender = get_object_or_404(OtlpSender, pk=pk)
    senders.ignore(sender)
    messages.success(request, f"{sender} is no longer listed. What it sends is still read.")
    return redirect("reports:agents")
