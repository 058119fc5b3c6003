"""The MediaWiki action API: continuation, batches of titles and the rate limit."""

import time
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from wikidata_index.errors import LoadError
from wikidata_index.sources.namespaces import Namespaces
from wikidata_index.web import WebClient

type Json = dict[str, Any]

SECONDS_BETWEEN_REQUESTS = 0.32  # Wikimedia allows an identified client 200 a minute
TITLES_AT_A_TIME = 50
_MAX_CONTINUATIONS = 200
_MAX_TITLE_BYTES = 6000  # encoded, so that the address stays within what servers accept


class MediaWikiApi:
    def __init__(self, client: WebClient, url: str) -> None:
        self._client = client
        self._url = url
        self._next_turn = 0.0

    def namespaces(self) -> Namespaces:
        site = next(self.query(meta="siteinfo", siprop="namespaces|namespacealiases"))
        names = {item["name"]: item["id"] for item in site["namespaces"].values() if item["name"]}
        return Namespaces(names | {item["alias"]: item["id"] for item in site["namespacealiases"]})

    def query(self, **parameters: object) -> Iterator[Json]:
        """Each part of the answer. The next is asked for only when the caller wants it."""
        continuation: Json = {}
        for _ in range(_MAX_CONTINUATIONS):
            answer = self._ask({"action": "query", **parameters, **continuation})
            yield answer.get("query", {})
            if not (continuation := answer.get("continue", {})):
                return
        raise LoadError(f"{self._url} did not finish an answer in {_MAX_CONTINUATIONS} parts.")

    def pages(self, titles: Iterable[str], **parameters: object) -> dict[str, Json]:
        """The pages that exist, after redirects, each under the title that was asked for."""
        found = {}
        for batch in _batches(title for title in dict.fromkeys(titles) if "|" not in title):
            answers = list(self.query(titles="|".join(batch), redirects=1, **parameters))
            pages = merged_pages(answers)
            steps = {
                step["from"]: step["to"]
                for answer in answers
                for step in answer.get("normalized", []) + answer.get("redirects", [])
            }
            for asked in batch:
                title = asked
                for _ in steps:  # bounded, since redirects may loop
                    title = steps.get(title, title)
                if title in pages:
                    found[asked] = pages[title]
        return found

    def _ask(self, parameters: Json) -> Json:
        self._client.sleep(max(0, self._next_turn - time.monotonic()))
        self._next_turn = time.monotonic() + SECONDS_BETWEEN_REQUESTS
        answer = self._client.get_json(
            self._url, params={"format": "json", "formatversion": 2, **parameters}
        )
        if answer is None:
            raise LoadError(f"There is no MediaWiki API at {self._url}.")
        if error := answer.get("error"):
            raise LoadError(f"{self._url} refused a request: {error.get('info', error)}")
        return answer


def merged_pages(answers: Iterable[Json]) -> dict[str, Json]:
    """Pages by title. A page's lists may be spread over several parts of an answer."""
    pages: dict[str, Json] = {}
    for page in (page for answer in answers for page in answer.get("pages", [])):
        if not page.get("missing") and not page.get("invalid"):
            merged = pages.setdefault(page["title"], {})
            for name, value in page.items():
                merged[name] = merged.get(name, []) + value if isinstance(value, list) else value
    return pages


def _batches(titles: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for title in titles:
        if len(batch) == TITLES_AT_A_TIME or len(quote("|".join(batch))) > _MAX_TITLE_BYTES:
            yield batch
            batch = []
        batch.append(title)
    if batch:
        yield batch
