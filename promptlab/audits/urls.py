from django.urls import path, re_path

from promptlab.audits import otlp, rename_views
from promptlab.audits.imports import views
from promptlab.audits.unread.views import ignore_sender

app_name = "audits"
urlpatterns = [
    path("imports/", views.upload, name="import"),
    path("imports/<int:pk>/", views.detail, name="import-detail"),
    path("imports/<int:pk>/undo/", views.undo_import, name="undo-import"),
    path("agents/<int:pk>/rename/", rename_views.rename, name="rename-agent"),
    path("agents/unread/<int:pk>/ignore/", ignore_sender, name="ignore-sender"),
    # An exporter does not follow a redirect, so a trailing slash is simply accepted.
    re_path(r"^v1/traces/?$", otlp.traces, name="otlp-traces"),
    re_path(r"^v1/logs/?$", otlp.logs, name="otlp-logs"),
    re_path(r"^v1/metrics/?$", otlp.metrics, name="otlp-metrics"),
]
