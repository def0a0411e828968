import logging
from datetime import timedelta

from django.contrib.messages import constants

from promptlab.core import resources
from promptlab.site import environment

_public = environment.public_url()
_https = _public.scheme == "https"

DEBUG = False
SECRET_KEY = environment.secret_key()
PUBLIC_URL = _public.geturl()
FORCE_SCRIPT_NAME = _public.path or None
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *([_public.hostname] if _public.hostname else []),
]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if _public.netloc else []

INSTALLED_APPS = [
    "promptlab.common",
    "promptlab.accounts",
    "promptlab.task_templates",
    "promptlab.projects",
    "promptlab.prompts",
    "promptlab.gates",
    "promptlab.audits",
    "promptlab.insights",
    "promptlab.alerts",
    # The apps' admin modules load with the URLs, not with each command.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_ace",
    "django_htmx",
    "ninja",  # serves the API's docs page from here, not from a CDN
]
# A message's level is the tone of its notice.
MESSAGE_TAGS = {
    constants.INFO: "good",
    constants.SUCCESS: "good",
    constants.WARNING: "warn",
    constants.ERROR: "bad",
}
MIDDLEWARE = [
    "promptlab.site.health.AnyHostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "promptlab.site.static_files.StaticFilesMiddleware",
    "promptlab.site.logs.RequestLogMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "promptlab.common.errors.ErrorMiddleware",
    "promptlab.accounts.access.AccessMiddleware",
    "promptlab.audits.middleware.WaitingTracesMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "promptlab.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [resources.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "promptlab.common.templatetags.ui"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "promptlab.site.navigation.navigation",
            ],
        },
    }
]

DATABASES = {"default": environment.database()}
REDIS_URL = environment.redis_url()
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            # A rewrite asks several times, and does without a cache that hangs.
            "OPTIONS": {"socket_timeout": 0.5, "socket_connect_timeout": 0.5},
        }
    }
ALERT_URLS = environment.alert_urls()
RETENTION_DAYS = environment.retention_days()
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
# Room for the longest prompt in Chinese, URL-encoded, several times over.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # a folder of templates

STATIC_URL = f"{_public.path}/static/"
STATICFILES_DIRS = [resources.STATIC]
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "promptlab.site.static_files.VersionedStorage"},
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
    {"NAME": f"{_validators}.NumericPasswordValidator"},
    {"NAME": f"{_validators}.UserAttributeSimilarityValidator"},
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and not by address: behind a proxy everyone has the same one.
# A one-time link still signs in.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_USERNAME_CALLABLE = "promptlab.accounts.forms.attempted_name"
AXES_LOCKOUT_CALLABLE = "promptlab.accounts.views.locked_out"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore ports, so the default names would collide with any other Django site on localhost.
SESSION_COOKIE_NAME = "promptlab_session"
CSRF_COOKIE_NAME = "promptlab_csrf"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{_public.path}/"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if _https else 0
SESSION_COOKIE_AGE = 30 * 24 * 3600
CSRF_FAILURE_VIEW = "promptlab.common.errors.csrf_failure"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

SILENCED_SYSTEM_CHECKS = [
    "axes.W006",  # see AXES_LOCKOUT_PARAMETERS
    # HSTS for sub-domains and preloading bind the whole domain,
    # which an application under it must not decide.
    "security.W005",
    "security.W021",
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "promptlab.site.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    # Libraries stay at WARNING whatever the level: below it they log request bodies.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "promptlab": {"level": environment.log_level()},
        "django": {"handlers": [], "level": "ERROR"},
        # These quote an alert's address when it fails, and the address is a secret.
        "apprise": {"level": logging.CRITICAL + 1},
        "urllib3": {"level": logging.CRITICAL + 1},
        "waitress.queue": {"level": "ERROR"},
    },
}
