"""A django-oscar shop with its stock theme. It keeps its files in the working directory."""

from pathlib import Path

import oscar
from oscar.defaults import *  # noqa: F403

from tests.real_shops.oscar_shop.catalogue import CURRENCY

_HERE = Path.cwd()

SECRET_KEY = "a shop that lives for one test"
ALLOWED_HOSTS = ["127.0.0.1"]
SITE_ID = 1
ROOT_URLCONF = f"{__package__}.urls"
INSTALLED_APPS = [*oscar.INSTALLED_APPS, "django.contrib.sitemaps"]
STATIC_URL, MEDIA_URL, MEDIA_ROOT = "/static/", "/media/", _HERE
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("de", "Deutsch"), ("fr", "Français")]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": _HERE / "shop.db",
        # Oscar counts each view of a product, so requests must queue to write.
        "OPTIONS": {
            "timeout": 60,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF",
        },
    }
}
# Listings come from the search index. Haystack's simple backend can neither filter nor page them.
HAYSTACK_CONNECTIONS = {
    "default": {
        "ENGINE": "haystack.backends.whoosh_backend.WhooshEngine",
        "PATH": str(_HERE / "index"),
    }
}
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "oscar.apps.basket.middleware.BasketMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "oscar.apps.search.context_processors.search_form",
                "oscar.core.context_processors.metadata",
            ]
        },
    }
]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
}

OSCAR_SHOP_NAME = "Hollin Yard"
OSCAR_DEFAULT_CURRENCY = CURRENCY
OSCAR_PRODUCTS_PER_PAGE = 10
OSCAR_ALLOW_ANON_REVIEWS = True
OSCAR_THUMBNAILER = f"{__package__}.pictures.Unscaled"
