"""Settings. Everything that differs between installations comes from the environment."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from csp.constants import NONE, SELF
from django.core.management.utils import get_random_secret_key
from filelock import FileLock

env = environ.Env()

HOME = Path(env.str("IRLAB_HOME", "") or platformdirs.user_data_dir("irlab")).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
INDEX_CACHE = Path(env.str("IRLAB_CACHE", "") or HOME / "cache")
MEDIA_ROOT = Path(env.str("IRLAB_FILES", "") or HOME / "files")
PUBLIC_URL = env.str("IRLAB_URL", "").rstrip("/")
# A running job whose heartbeat is this many seconds old is taken to have lost its worker.
JOB_TIMEOUT = env.float("IRLAB_JOB_TIMEOUT", 40)


def stored_secret_key() -> str:
    path = HOME / "secret-key"
    with FileLock(HOME / "secret-key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(get_random_secret_key())
        return path.read_text()


SECRET_KEY = env.str("IRLAB_SECRET_KEY", "") or stored_secret_key()
DEBUG = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^health$"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

if database_url := env.str("DATABASE_URL", ""):
    database = env.db_url_config(database_url)
else:
    database = {"ENGINE": "sqlite", "NAME": str(HOME / "irlab.sqlite3")}
if "sqlite" in database["ENGINE"]:
    database["ENGINE"] = "irlab.sqlite"
    database["OPTIONS"] = {
        "timeout": 60,
        # FULL, so that a judgment that was acknowledged survives a power cut.
        # Not every build of SQLite overwrites what is deleted, such as a withdrawn participant.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_FILE = HOME / "broker.sqlite3"
CELERY_BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{BROKER_FILE}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker outlives its broker's restarts
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends a lost message again
CELERY_TASK_ACKS_LATE = CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = CELERY_WORKER_HIJACK_ROOT_LOGGER = False

INSTALLED_APPS = [
    "irlab",
    "search",
    "search.teaching",
    "experiments",
    "experiments.studies",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "search.middleware.OutcomeMiddleware",
]
ROOT_URLCONF = "irlab.urls"

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "search.templatetags.irlab",
            ],
        },
    }
]
FORM_RENDERER = "irlab.rendering.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20  # a form may hold one long document
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

AUTH_USER_MODEL = "search.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["search.accounts.backend.ThrottledBackend"]
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "collections"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600  # how long a sign-in link lasts
# Browsers share cookies between ports, so other apps on localhost must not clash with ours.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "irlab_session", "irlab_csrf"

LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("pt", "Português"),
    ("es", "Español"),
    ("ca", "Català"),
    ("ru", "Русский"),
]
TIME_ZONE = env.str("IRLAB_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("IRLAB_LOG_LEVEL", "WARNING")},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
