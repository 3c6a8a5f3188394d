from django.apps import apps
from django.conf.urls.i18n import i18n_patterns
from django.contrib.sitemaps import Sitemap
from django.contrib.sitemaps.views import sitemap
from django.urls import include, path
from oscar.apps.catalogue.models import Category, Product


class Pages(Sitemap):
    """In every language. It lacks most products, so that a crawl must page the listings too."""

    i18n = True

    def items(self):
        books = Product.objects.browsable().filter(categories__name="Books")
        return [*Category.objects.all(), *books]


urlpatterns = [
    path("sitemap.xml", sitemap, {"sitemaps": {"pages": Pages}}),
    path("i18n/", include("django.conf.urls.i18n")),
    *i18n_patterns(path("", include(apps.get_app_config("oscar").urls[0]))),
]
