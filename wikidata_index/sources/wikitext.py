"""Reads an article's markup: links, categories, senses, infobox terms and lead paragraph."""

import html
import re
from functools import lru_cache

import mwparserfromhell
from mwparserfromhell.nodes import Template
from mwparserfromhell.wikicode import Wikicode

from wikidata_index.sources.namespaces import ARTICLE, CATEGORY, Namespaces
from wikidata_index.staging import Page
from wikidata_index.titles import canonical, tidy

MAX_LEAD_CHARACTERS = 30_000
MAX_ABSTRACT_CHARACTERS = 1_500
MAX_TERM_CHARACTERS = 100
_MIN_INFOBOX_FIELDS = 6

# An unclosed comment or tag runs to the end, which also keeps these searches linear.
_NOT_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(nowiki|pre|math|syntaxhighlight|source)\b[^<>/]*>.*?(?:</\1\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_REFERENCE = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>.*?(?:</ref\s*>|\Z)", re.DOTALL | re.I)
_LINK = re.compile(r"\[\[([^\[\]{}|<>\n]{1,300})(?:\||\]\])")
_LIST_ITEM = re.compile(r"^[*#].*", re.MULTILINE)
_HEADING = re.compile(r"^==", re.MULTILINE)
_MAGIC_WORD = re.compile(r"__[A-Z]+__")
_QUOTES = re.compile(r"'{2,}")
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*\)|(?<=\()[ ,;]+")
_LINE_BREAK = re.compile(r"<br\b[^<>]*>|</?li>", re.IGNORECASE)
_NOT_A_TERM = re.compile(r"^https?://|\.(?:svg|png|jpe?g|gif|ogg|webm|tiff?)$|^\d+ ?px$", re.I)
_WORD = re.compile(r"[^\W\d_]{2}")
_INFOBOX = re.compile(r"infobox|ficha\b|infotaula|infocaseta|info/|taxobox|speciesbox", re.I)
_LAYOUT_FIELD = re.compile(r"image|imagen|logo|caption|alt$|size|width|style|map|pie\b", re.I)
_LIST_TEMPLATE = re.compile(r"list|^(?:ubl|nowrap|url)$", re.IGNORECASE)
_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__|\{\{\s*(?:(?:[\w -]{1,30} )?disambiguation|disambig|disamb|dab|geodis|hndis"
    r"|numberdis|desambiguación|desambig|des|begriffsklärung|homonymie|disambigua"
    r"|desambiguação|desambiguació|dp|ujednoznacznienie|неоднозначность|aimai)\s*[|}]",
    re.IGNORECASE,
)
# These end in "disambiguation" too, but stand on ordinary articles.
_NOT_DISAMBIGUATION = re.compile(r"italic|incomplete|needs|requires", re.IGNORECASE)


def is_infobox_term(value: str) -> bool:
    """A name or a short phrase: not a number, a file, an address or a paragraph."""
    short = len(value) <= MAX_TERM_CHARACTERS
    return short and bool(_WORD.search(value)) and not _NOT_A_TERM.search(value)


def without_comments(text: str) -> str:
    return _NOT_MARKUP.sub("", text)


@lru_cache(maxsize=1 << 16)
def link_target(link: str) -> str:
    return canonical(html.unescape(link).partition("#")[0].strip().removeprefix(":"))


def linked_titles(text: str, namespaces: Namespaces, namespace: int) -> list[str]:
    """Links into one namespace. `[[:Category:X]]` mentions a category without joining it."""
    titles = []
    for link in dict.fromkeys(_LINK.findall(text)):
        number, title = namespaces.split(link_target(link))
        if number == namespace and title and (number == ARTICLE or link.lstrip()[0] != ":"):
            titles.append(title if number == ARTICLE else canonical(title))
    return titles


def read_article(title: str, markup: str, namespaces: Namespaces) -> Page:
    text = without_comments(markup)
    page = Page(
        title,
        links=linked_titles(text, namespaces, ARTICLE),
        categories=linked_titles(text, namespaces, CATEGORY),
        is_disambiguation=any(
            not _NOT_DISAMBIGUATION.search(mark) for mark in _DISAMBIGUATION.findall(text)
        ),
    )
    if page.is_disambiguation:
        page.senses = listed_senses(text, namespaces)
    lead = _REFERENCE.sub("", _HEADING.split(text, maxsplit=1)[0])[:MAX_LEAD_CHARACTERS]
    code = mwparserfromhell.parse(_QUOTES.sub("", lead), skip_style_tags=True)
    page.infobox = _infobox_terms(code, namespaces)
    page.abstract = _first_paragraph(code, namespaces)
    return page


def listed_senses(text: str, namespaces: Namespaces) -> list[str]:
    """Each entry's first link is a sense; any others only describe it."""
    entries = (linked_titles(item, namespaces, ARTICLE) for item in _LIST_ITEM.findall(text))
    return [links[0] for links in entries if links]


def _prose(code: Wikicode, namespaces: Namespaces) -> str:
    def is_prose(node: object) -> bool:
        if isinstance(node, mwparserfromhell.nodes.Wikilink):
            return namespaces.is_article(str(node.title))
        if isinstance(node, mwparserfromhell.nodes.Tag):
            return str(node.tag) not in ("table", "gallery", "imagemap")
        return True

    return Wikicode([node for node in code.nodes if is_prose(node)]).strip_code()


def _first_paragraph(code: Wikicode, namespaces: Namespaces) -> str:
    for paragraph in _MAGIC_WORD.sub("", _prose(code, namespaces)).split("\n\n"):
        if text := _EMPTY_BRACKETS.sub("", tidy(paragraph)):
            return text[:MAX_ABSTRACT_CHARACTERS]
    return ""


def _is_infobox(template: Template) -> bool:
    # Many wikis name their infoboxes freely, so a long form counts as one too.
    fields = sum(parameter.showkey for parameter in template.params)
    return bool(_INFOBOX.search(str(template.name))) or fields >= _MIN_INFOBOX_FIELDS


def _infobox_terms(code: Wikicode, namespaces: Namespaces) -> list[str]:
    terms = []
    for template in filter(_is_infobox, code.filter_templates(recursive=False)):
        for parameter in template.params:
            if not _LAYOUT_FIELD.search(str(parameter.name).strip()):
                terms += _terms(parameter.value, namespaces)
    return [term for term in dict.fromkeys(terms) if is_infobox_term(term)]


def _terms(value: Wikicode, namespaces: Namespaces) -> list[str]:
    """The articles that a field links to; failing that, its lines."""
    markup = str(value)
    if links := linked_titles(markup, namespaces, ARTICLE):
        return links
    if "<" in markup:
        value = mwparserfromhell.parse(_LINE_BREAK.sub("\n", markup))
    terms = [tidy(line) for line in _prose(value, namespaces).splitlines()]
    for template in value.filter_templates(recursive=False):
        if _LIST_TEMPLATE.search(str(template.name).strip()):
            items = (item.value for item in template.params if not item.showkey)
            terms += [term for item in items for term in _terms(item, namespaces)]
    return terms
