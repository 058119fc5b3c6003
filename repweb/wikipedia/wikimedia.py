"""Where Wikimedia's servers are, and how this installation introduces itself to them."""

import os
from importlib.metadata import PackageNotFoundError, version

from repweb.wikipedia.models import Contact
from wikidata_index.sources.mediawiki_api import MediaWikiApi
from wikidata_index.web import WebClient


def mirror() -> str:
    return (os.environ.get("REPWEB_WIKIPEDIA_MIRROR") or "https://dumps.wikimedia.org").rstrip("/")


def web_client(attempts: int = 5) -> WebClient:
    try:
        product = f"RepWeb/{version('repweb')}"
    except PackageNotFoundError:
        product = "RepWeb/checkout"
    return WebClient(product, Contact.current(), attempts)


def api(language: str) -> MediaWikiApi:
    url = os.environ.get("REPWEB_WIKIPEDIA_API") or "https://{language}.wikipedia.org/w/api.php"
    return MediaWikiApi(web_client(), url.replace("{language}", language))
