"""How titles are spelled, and which categories are Wikipedia's own housekeeping."""

import re
import unicodedata
from urllib.parse import unquote

DISAMBIGUATION_SUFFIXES = (" (disambiguation)", " (desambiguación)")

# Their direct children are maintenance categories, whatever those are called.
MAINTENANCE_PARENTS = (
    "Hidden categories",
    "Stub categories",
    "Tracking categories",
    "Wikipedia:Categorías ocultas",
)

# For sources that do not say which categories are hidden, and for stubs, which are not hidden.
_MAINTENANCE = re.compile(
    r"""
    ^(?:All\ (?:\S+\ )*?(?:articles|pages|stubs)\b
      | (?:Articles|Pages)\ (?:[a-z]+ing|with|without|that|which|to|for|in|from|where|[a-z]+ed)\b
      | (?:Good|Very\ good|Featured|Spoken|Orphaned|Unassessed|Noindexed|Protected|Semi-protected)
        \ (?:articles|pages|lists)\b
      | (?:Hidden|Tracking|Container|Set|Stub|Maintenance|Eponymous|Disambiguation)\ categories
      | Categories\ (?:requiring|named\ after|which|with|for|needing)\b
      | Wikipedia(?::|\ (?:articles|pages|categories|templates?|maintenance|books|
        indefinitely|protected|semi-protected|move-protected|non-diffusing|references|
        introduction|neutral|external|soft|spam|cleanup|backlog|administration)\b)
      | Wikiproyecto: | Commons\ (?:category\ )?link\b | CS1\b | Webarchive\b | Harv\ and\ Sfn\b
      | Use\ \S+(?:\ \S+)?\ (?:dates|English|spelling)\b | EngvarB\b | Short\ description\b
      | Redirects\ (?:from|to|with|connected)\b | (?:Unp|P)rintworthy\ redirects
      | Coordinates\ (?:on|not\ on)\ Wikidata | Official\ website\ (?:different|not\ in|missing)
      | CatAutoTOC | Navseasoncats | Automatic\ category\ TOC | Category\ series\ navigation
      | Category\ main\ article | Template\ (?:Category|Large\ category|Year\ in)\b
      | Certification\ Table\ Entry | Singlechart\ | Album\ chart\ (?:usages|called)
      | Single\ chart\ (?:usages|called) | Taxonbars?\ | Infobox\ | AC\ with\ \d
      | (?:Stubs|Disambiguation|Articles)$ | Set\ index\ articles | (?:Subt|T)emplates\b
      | Articles\ about\ multiple | (?:Year|Date|Place)\ of\ (?:birth|death)\ (?:missing|unknown)
      | (?:Artículos|Páginas)\ (?:con|sin|que)\b | Esbozos?\b
    )
    | \ (?:stubs|(?:sub)?templates|(?:tracking|stub|maintenance)\ categories)(?:$|\ by\ )
    | \ (?:set\ index\ articles|redirects\ to\ lists)$ | \ category\ navigation\b
    | \b[Dd]isambiguation\ pages\b | \bWikiProjects?\b | \ (?:on|in|from|as)\ Wikidata\b
    | \ articles\ (?:needing|missing|with|without|using|by\ quality|by\ importance)\b
    | -(?:[Cc]lass|importance)\ .*\b(?:articles|pages)$
    | \ from\ (?:January|February|March|April|May|June|July|August|September|October|November
      |December)\ 20\d\d$
    """,
    re.VERBOSE,
)


def is_maintenance(category: str) -> bool:
    return _MAINTENANCE.search(category) is not None


def tidy(text: str) -> str:
    """One line with single spaces, and no NUL, which PostgreSQL cannot store."""
    return " ".join(text.replace("\0", "").split())


def spaced(name: str) -> str:
    """A title as it is stored, from one that is typed or taken from an address."""
    return unicodedata.normalize("NFC", tidy(name.replace("_", " ")))


def canonical(name: str) -> str:
    """The page that MediaWiki opens for this name: its first letter is always a capital."""
    title = spaced(name)
    capital = title[:1].upper()
    return capital + title[1:] if len(capital) == 1 else title  # "ß" would become "SS"


def language_of_wiki(name: str) -> str | None:
    """`eswiki` gives `es`, and `simplewiki` gives `en`."""
    wiki = re.fullmatch(r"(simple|[a-z]{2,3}(?:_[a-z]+)*)wik(?:i[a-z]*|tionary)", name)
    return None if not wiki else "en" if wiki[1] == "simple" else wiki[1].replace("_", "-")


def title_in(text: str) -> str:
    """The title, whether it is given as such or as the address of its page."""
    address = re.match(r"\s*(?:https?://)?[\w.-]+\.wikipedia\.org/wiki/([^#?]+)", text)
    return spaced(unquote(address[1]) if address else text)
