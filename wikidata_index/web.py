"""Asks Wikimedia's servers politely: one request at a time, identified, and waiting when told."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from wikidata_index.errors import LoadError

MAX_WAIT_SECONDS = 600
_TIMEOUT_SECONDS = 20
_BUSY = (429, 500, 502, 503, 504)


class WebClient:
    def __init__(
        self,
        product: str,
        contact: str = "",
        attempts: int = 5,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.attempts = attempts
        self.sleep = sleep
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"{product} ({contact or 'self-hosted'}) python-requests/{requests.__version__}"
        )

    def get(self, url: str, **options: Any) -> requests.Response | None:
        """None if there is no such page."""
        host = urlsplit(url).netloc
        for attempt in range(1, self.attempts + 1):
            wait: float = 2 ** (attempt - 1)
            try:
                response = self._session.get(url, timeout=_TIMEOUT_SECONDS, **options)
            except requests.RequestException as error:
                cause = f"{host} cannot be reached ({_innermost(error)})."
            else:
                if response.ok:
                    return response
                response.close()
                if response.status_code == 404:
                    return None
                cause = f"{host} answered {response.status_code} {response.reason}."
                if response.status_code not in _BUSY:
                    break
                wait = _retry_after(response) or wait
                if wait > MAX_WAIT_SECONDS:
                    raise LoadError(f"{host} asks to be left alone for {wait / 60:.0f} minutes.")
            if attempt < self.attempts:
                self.sleep(wait)
        raise LoadError(cause)

    def get_json(self, url: str, **options: Any) -> dict[str, Any] | None:
        if (response := self.get(url, **options)) is None:
            return None
        try:
            return dict(response.json())
        except (ValueError, TypeError) as error:
            raise LoadError(f"{url} did not answer with a JSON object.") from error


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _innermost(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)
