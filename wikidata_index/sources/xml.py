"""MediaWiki's XML exports: whole, sharded or multistream, in any language."""

import re
from array import array
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np

from wikidata_index.progress import Progress
from wikidata_index.sources import wikitext
from wikidata_index.sources.files import DumpFile, with_progress
from wikidata_index.sources.namespaces import ARTICLE, CATEGORY, TEMPLATE, Namespaces
from wikidata_index.staging import Page, Staging, keys
from wikidata_index.titles import canonical, language_of_wiki, spaced

_ROOT = re.compile(rb"<mediawiki\b[^>]*>")
_LANGUAGE = re.compile(rb'xml:lang="([a-z-]{2,20})"', re.IGNORECASE)
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\[\]|]+)", re.IGNORECASE)
_BARE_TEMPLATE = re.compile(r"\{\{([^{}|\n]{1,80})\}\}")
_NOT_INCLUDED = re.compile(r"<noinclude>.*?(?:</noinclude>|\Z)", re.DOTALL)
_HIDDEN = re.compile(
    r"__HIDDENCAT__|\{\{\s*(?:hidden ?cat(?:egory)?|tracking category|maintenance category"
    r"|stub category|categoría oculta)\s*[|}]",
    re.IGNORECASE,
)


def language_of(file: DumpFile) -> str | None:
    """None if this is not a MediaWiki export."""
    if not (root := _ROOT.search(file.head)):
        return None
    if b"<!DOCTYPE" in file.head[: root.start()]:
        raise file.error("has a DOCTYPE, which MediaWiki's exports never do")
    # The name goes first, to agree with the SQL dumps: nowiki, for one, says that it is in "nb".
    stated = _LANGUAGE.search(root[0])
    return language_of_wiki(file.wiki) or (stated[1].decode().lower() if stated else "en")


def read_xml(files: list[DumpFile], staging: Staging, progress: Progress) -> None:
    reader = _Reader(staging)
    for file, file_progress in with_progress(files, progress):
        staging.add_pages(reader.articles(file, file_progress))
    staging.disambiguations.add(reader.disambiguations.marked_pages())
    staging.hidden_categories.add(reader.hidden.marked_pages())


class _TemplateMark:
    """Finds the pages that get a magic word from a template, whatever the wiki calls it.

    A template may come after the pages that use it, so the two are joined at the end.
    """

    def __init__(self, magic_word: str) -> None:
        self._magic_word = magic_word
        self._templates: set[str] = set()
        self._pages, self._used = array("q"), array("q")

    def note_template(self, name: str, text: str) -> None:
        if self._magic_word in _NOT_INCLUDED.sub("", wikitext.without_comments(text)):
            self._templates.add(name)

    def note_page(self, title: str, text: str) -> None:
        used = keys([canonical(name) for name in set(_BARE_TEMPLATE.findall(text))])
        self._used.extend(used.tolist())
        self._pages.extend(keys([title]).tolist() * len(used))

    def marked_pages(self) -> np.ndarray:
        marked = np.isin(np.asarray(self._used), keys(list(self._templates)))
        return np.asarray(self._pages)[marked]


class _Reader:
    def __init__(self, staging: Staging) -> None:
        self.staging = staging
        self.namespaces = Namespaces()
        self.disambiguations = _TemplateMark("__DISAMBIG__")
        self.hidden = _TemplateMark("__HIDDENCAT__")

    def articles(self, file: DumpFile, progress: Progress) -> Iterator[Page]:
        """Yields articles and redirects, and stages the categories that it meets on the way."""
        for element in self._page_elements(file, progress):
            namespace, title = self.namespaces.split(spaced(element.findtext("{*}title", "")))
            if element.findtext("{*}ns", "").strip() == "0":
                namespace, title = ARTICLE, spaced(element.findtext("{*}title", ""))
            revisions = element.findall("{*}revision/{*}text")
            text = (revisions[-1].text or "") if revisions else ""
            if namespace == ARTICLE and title:
                yield from self._article(title, text, element.find("{*}redirect"))
            elif namespace == CATEGORY:
                self._stage_category(title, wikitext.without_comments(text))
            elif namespace == TEMPLATE:
                self.disambiguations.note_template(title, text)
                self.hidden.note_template(title, text)

    def _article(
        self, title: str, text: str, redirect: ElementTree.Element | None
    ) -> Iterator[Page]:
        # Old exports do not name the target, or do not mark the redirect at all.
        written = _REDIRECT.match(text)
        if redirect is None and not written:
            self.disambiguations.note_page(title, text)
            yield wikitext.read_article(title, text, self.namespaces)
            return
        named = "" if redirect is None else spaced(redirect.get("title", ""))
        if target := named or (written and wikitext.link_target(written[1])):
            yield Page(title, redirect_to=target)

    def _stage_category(self, title: str, text: str) -> None:
        parents = wikitext.linked_titles(text, self.namespaces, CATEGORY)
        self.staging.add_parents([(title, parent) for parent in parents])
        self.hidden.note_page(title, text)
        if _HIDDEN.search(text):
            self.staging.hidden_categories.add(keys([title]))

    def _page_elements(self, file: DumpFile, progress: Progress) -> Iterator[ElementTree.Element]:
        parser: Any = ElementTree.XMLPullParser(["start", "end"])
        root = None
        try:
            for block in file.blocks(progress):
                parser.feed(block)
                for event, element in parser.read_events():
                    root = element if root is None else root
                    name = element.tag.rpartition("}")[2] if event == "end" else ""
                    if name == "page":
                        yield element
                        root.clear()
                    elif name == "namespaces":
                        names = {n.text: int(n.get("key", 0)) for n in element if n.text}
                        self.namespaces = Namespaces(names)
            parser.close()
        except ElementTree.ParseError as error:
            raise file.error(f"is truncated or damaged: {error}") from error
