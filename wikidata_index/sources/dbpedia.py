"""DBpedia's extracts, a triple or quad to a line. Predicates, not file names, say what is what."""

import re
from collections import defaultdict
from functools import lru_cache
from urllib.parse import unquote

import pyoxigraph

from wikidata_index.progress import Progress
from wikidata_index.sources.files import DumpFile
from wikidata_index.sources.namespaces import Namespaces
from wikidata_index.sources.wikitext import is_infobox_term
from wikidata_index.staging import Staging
from wikidata_index.titles import spaced

_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_SHORT_ABSTRACT = "http://www.w3.org/2000/01/rdf-schema#comment"
_LONG_ABSTRACT = "http://dbpedia.org/ontology/abstract"
_SUBJECT = "http://purl.org/dc/terms/subject"
_BROADER = "http://www.w3.org/2004/02/skos/core#broader"
_REDIRECT = "http://dbpedia.org/ontology/wikiPageRedirects"
_SENSE = "http://dbpedia.org/ontology/wikiPageDisambiguates"
_LINK = "http://dbpedia.org/ontology/wikiPageWikiLink"
_PROPERTY = "dbpedia.org/property/"
_RESOURCE = "dbpedia.org/resource/"
_FIRST_TRIPLE = re.compile(rb"^<https?://(?:([a-z-]+)\.)?dbpedia\.org/\S+> <", re.MULTILINE)
_ONLY_COMMENTS = re.compile(rb"# started.*\n# completed.*\s*")  # an extract with nothing in it
_LANGUAGE_IN_NAME = re.compile(r"(?:_|lang=)([a-z]{2,3})\.(?:ttl|nt|tql|nq)\b")
_NAMESPACES = Namespaces()


def language_of(file: DumpFile) -> str | None:
    """None if this is not a DBpedia file."""
    triple = _FIRST_TRIPLE.search(file.head)
    if not triple and not _ONLY_COMMENTS.fullmatch(file.head):
        return None
    named = _LANGUAGE_IN_NAME.search(file.name)
    language = triple[1].decode() if triple and triple[1] else named[1] if named else "en"
    return "en" if language == "simple" else language


def read_dbpedia(file: DumpFile, staging: Staging, progress: Progress) -> None:
    lines_before = 0
    for block in file.blocks(progress):
        found: dict[str, list[tuple[str, str]]] = defaultdict(list)
        try:
            # Lenient, because DBpedia's own addresses hold characters that the standard forbids.
            for quad in pyoxigraph.parse(block, pyoxigraph.RdfFormat.N_QUADS, lenient=True):
                found[quad.predicate.value].append((quad.subject.value, quad.object.value))
        except SyntaxError as error:
            line = lines_before + (error.lineno or 1)
            raise file.error(f"is truncated or damaged: line {line:,} is not a triple") from error
        lines_before += block.count(b"\n")
        _stage(found, staging)


@lru_cache(maxsize=1 << 16)
def _title(address: str) -> str:
    return spaced(unquote(address.partition(_RESOURCE)[2]))


def _category(address: str) -> str:
    # The prefix is in the wiki's own language.
    return _title(address).partition(":")[2]


def _stage(found: dict[str, list[tuple[str, str]]], staging: Staging) -> None:
    articles: set[str] = set()

    def about_articles(predicate: str) -> list[tuple[str, str]]:
        pairs = [(_title(subject), value) for subject, value in found.get(predicate, ())]
        pairs = [pair for pair in pairs if _NAMESPACES.is_article(pair[0])]
        articles.update(title for title, _ in pairs)
        return pairs

    def between_articles(predicate: str) -> list[tuple[str, str]]:
        return [(title, _title(address)) for title, address in about_articles(predicate)]

    about_articles(_LABEL)
    staging.add_redirects(between_articles(_REDIRECT))
    staging.add_senses(between_articles(_SENSE))
    staging.links.add_titles(between_articles(_LINK))
    staging.add_memberships([(title, _category(to)) for title, to in about_articles(_SUBJECT)])
    staging.add_parents([(_category(a), _category(b)) for a, b in found.get(_BROADER, ())])
    staging.add_abstracts(about_articles(_LONG_ABSTRACT) + about_articles(_SHORT_ABSTRACT))
    terms = [
        (title, _title(value) if _RESOURCE in value else value)
        for predicate in found
        if _PROPERTY in predicate
        for title, value in about_articles(predicate)
    ]
    staging.add_infobox_terms([pair for pair in terms if is_infobox_term(pair[1])])
    staging.pages.define(list(articles))
