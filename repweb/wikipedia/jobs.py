import shutil
import time
from pathlib import Path
from typing import Any

from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.wikipedia import wikimedia
from repweb.wikipedia.index import FOLDER, job_loader, load_errors_shown
from repweb.wikipedia.loads import FETCH, LOAD
from wikidata_index.catalogue import LoadedWiki
from wikidata_index.downloads import download_dump, find_dump
from wikidata_index.progress import Progress, part
from wikidata_index.sources.dumps import find_dumps
from wikidata_index.sources.neighbourhood import ArticleNotFound, fetch_neighbourhood
from wikidata_index.titles import title_in

_NO_CATEGORIES = "The source gave its articles no categories, which the 2017 methods need."
_BAR_STEPS = 1000
_SECONDS_BETWEEN_REPORTS = 0.3


@handler(LOAD)
@load_errors_shown()
def load(
    job: Job, paths: list[str], wikis: list[str], links: bool | None, text: bool | None, date: str
) -> dict[str, Any]:
    progress = _progress_of(job)
    files = [Path(path) for path in paths]
    downloading = 0.4 if wikis else 0
    client = wikimedia.web_client()
    for done, wiki in enumerate(wikis):
        share = part(progress, *(downloading * n / len(wikis) for n in (done, done + 1)))
        share(f"Looking for the newest dump of {wiki}", 0)
        dump = find_dump(client, wikimedia.mirror(), wiki, date)
        files += download_dump(client, dump, dump.choose(links, text), _downloads(wiki), share)
    with job_loader() as loader:
        loaded = loader.load(find_dumps(files), part(progress, downloading, 1))
    for wiki in wikis:
        shutil.rmtree(_downloads(wiki))
    return _result(loaded, [_NO_CATEGORIES for w in loaded if not w.counts["memberships"]])


@handler(FETCH)
@load_errors_shown()
def fetch(job: Job, entity_ids: list[int], language: str) -> dict[str, Any]:
    progress = _progress_of(job)
    api = wikimedia.api(language)
    entities = list(Entity.objects.filter(pk__in=entity_ids))
    graphs, notes = {}, []
    for done, entity in enumerate(entities):
        share = part(progress, *(0.8 * n / len(entities) for n in (done, done + 1)))
        # A stated article is never replaced by a guess from the name.
        titles = (
            [title_in(entity.wikipedia)] if entity.wikipedia else [entity.full_name, entity.name]
        )
        first_categories = entity.parent_categories or []
        try:
            found = fetch_neighbourhood(
                api, [title for title in titles if title], entity.name, first_categories, share
            )
        except ArticleNotFound as error:
            notes.append(str(error))
            continue
        graphs[found.title] = found.graph
        if found.categories_left:
            notes.append(
                f"{found.categories_left:,} categories below {found.title} were not listed."
            )
    if not graphs:
        raise UserError(" ".join(notes) or "The entity no longer exists.")
    with job_loader() as loader:
        loaded = loader.add_neighbourhoods(language, graphs, part(progress, 0.8, 1))
    return _result([loaded], [f"Fetched {', '.join(graphs)}.", *notes])


def _downloads(wiki: str) -> Path:
    return FOLDER / "downloads" / wiki


def _result(wikis: list[LoadedWiki], notes: list[str]) -> dict[str, Any]:
    described = [{"language": w.language, "name": w.name, "counts": w.counts} for w in wikis]
    return {"wikis": described, "notes": notes}


def _progress_of(job: Job) -> Progress:
    last_time = 0.0

    def report(step: str, share: float) -> None:
        nonlocal last_time
        # The last report comes just before the switch, and so stops a cancelled load in time.
        if share >= 1 or time.monotonic() - last_time >= _SECONDS_BETWEEN_REPORTS:
            last_time = time.monotonic()
            job.report(step, done=round(share * _BAR_STEPS), total=_BAR_STEPS)

    return report
