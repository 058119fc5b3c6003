"""Stopwatches for `benchmarks/product.py`."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from html import unescape
from pathlib import Path

import numpy as np
import psutil

from tests.support.client import Administrator
from tests.support.installation import Installation, wait_until

OPEN_JOBS = "SELECT FROM jobs_job WHERE state IN ('queued', 'running', 'waiting') LIMIT 1"
_LAZY_PANEL = re.compile(r'hx-get="([^"]+)"[^>]*hx-trigger="(?:load|revealed|intersect)')
_CHOSEN = re.compile(r'<select name="(\w+)"(?:(?!</select>).)*?value="([^"]*)" selected', re.DOTALL)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def p95(times: list[float]) -> float:
    """In milliseconds."""
    return 1000 * float(np.percentile(times, 95))


def slowly_until(condition: Callable[[], object]) -> None:
    """Asks seldom, to leave the cores to what is being timed."""
    while not condition():
        time.sleep(0.25)


def wait_idle(installation: Installation) -> None:
    slowly_until(lambda: not installation.query(OPEN_JOBS))


def panels(html: str) -> list[str]:
    """What a page fetches once it has loaded."""
    return [unescape(path) for path in _LAZY_PANEL.findall(html)]


def megabytes(installation: Installation) -> float:
    """Of all its processes, PostgreSQL's too, with shared pages counted once (PSS)."""
    total = 0
    for process in installation.processes():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def upload_by_page(client: Administrator, path: Path) -> tuple[float, dict]:
    """Sends the file and accepts its preview. Returns when Import was pressed, and the job."""
    with path.open("rb") as file:
        preview = client.post("/upload/", files={"files": file})
    pressed = time.perf_counter()
    fields = {name: unescape(value) for name, value in _CHOSEN.findall(preview.text)}
    address = preview.url.removeprefix(client.installation.url)
    started = client.post(address, fields | {"about": "column", "start": ""}, allow_redirects=False)
    return pressed, client.api(started.headers["Location"].rstrip("/"))["job"]


def first_results(client: Administrator) -> None:
    """Returns when a dashboard has been served with a classified tweet in its figures."""
    counted = "SELECT entity_id FROM mentions_dailycount WHERE relevance = 0 LIMIT 1"
    [(entity_id,)] = wait_until(lambda: client.installation.query(counted))
    client.get(f"/entities/{entity_id}/")
