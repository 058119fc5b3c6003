"""Checks a request to change the index, and queues its job."""

import re
from collections.abc import Sequence
from pathlib import Path

from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.wikipedia.models import Contact
from wikidata_index.snapshot import DEFAULT_LANGUAGE
from wikidata_index.titles import language_of_wiki

LOAD, FETCH = "wikipedia.load", "wikipedia.fetch"
SERIAL = "wikipedia"


def latest_job() -> Job | None:
    """The one that is under way, else the last."""
    jobs = Job.objects.filter(serial=SERIAL).order_by("id")
    return jobs.filter(state__in=Job.OPEN).first() or jobs.last()


def start_download(wiki: str, date: str, links: bool, text: bool, user: User) -> Job:
    arguments = {"paths": [], "wikis": [wiki], "links": links, "text": text, "date": date}
    return enqueue(LOAD, arguments, title=f"Load {wiki}", user=user, serial=SERIAL)


def start_load(sources: Sequence[str], links: bool | None = None, text: bool | None = None) -> Job:
    """Each source is a file, a folder or a wiki's name. See `RemoteDump.choose` for the parts."""
    paths = []
    wikis: dict[str, str] = {}
    for source in dict.fromkeys(sources):
        if Path(source).exists():
            paths.append(str(Path(source).absolute()))
        elif not (language := language_of_wiki(source)):
            raise UserError(f"{source} is not a file, a folder or a wiki's name like simplewiki.")
        elif language in wikis:
            raise UserError(f"{wikis[language]} and {source} are in the same language. Choose one.")
        else:
            wikis[language] = source
    arguments = {"paths": paths, "wikis": [*wikis.values()], "links": links, "text": text}
    title = f"Load {', '.join(wikis.values()) or 'Wikipedia'}"
    return enqueue(LOAD, arguments | {"date": ""}, title=title, serial=SERIAL)


def start_fetch(entities: Sequence[Entity], language: str = "", user: User | None = None) -> Job:
    language = language or DEFAULT_LANGUAGE
    if not re.fullmatch(r"[a-z]{2,3}(?:-[a-z]+)*", language):
        raise UserError(f"{language} is not a language code such as en or es.")
    if sample := next((entity for entity in entities if entity.is_sample), None):
        raise UserError(f"{sample.name} is an invented company, so Wikipedia has nothing on it.")
    if not Contact.current():
        raise UserError(
            "Wikimedia asks for a contact address. An administrator can give one on the "
            "Wikipedia page, or with load_wikipedia --contact."
        )
    subject = entities[0].name if len(entities) == 1 else f"{len(entities)} entities"
    arguments = {"entity_ids": [entity.pk for entity in entities], "language": language}
    title = f"Fetch {subject} from Wikipedia"
    return enqueue(FETCH, arguments, title=title, user=user, serial=SERIAL)
