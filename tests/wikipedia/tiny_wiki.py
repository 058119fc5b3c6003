"""One invented wiki, written out in each format that the loader reads."""

import bz2
import gzip
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from wikidata_index.build import build_snapshot
from wikidata_index.progress import silent
from wikidata_index.snapshot import Wiki
from wikidata_index.sources.dumps import find_dumps
from wikidata_index.staging import Staging

AWKWARD = 'O\'Kapi ("café"),(a\\b);'
ARTICLES = {  # title: (categories, links)
    "Okapi Bank": (["Banks", "Bank stubs", "Needs tidying"], ["Lending", "No such page", AWKWARD]),
    "Okapi (animal)": (["Mammals"], ["Okapi (animal)"]),
    "Loan": (["Banking"], ["OKB"]),
    AWKWARD: (["Cafés"], []),
    "Okapi": ([], ["Okapi Bank", "Okapi (animal)"]),
}
REDIRECTS = {
    "OKB": "Okapi Banking",
    "Okapi Banking": "Okapi Bank",
    "Lending": "Loan",
    "Ping": "Pong",
    "Pong": "Ping",
    "Selfish": "Selfish",
    "Broken": "No such page",
}
PARENTS = {"Banks": ["Banking"], "Banking": ["Banks"], "Needs tidying": []}
DISAMBIGUATION, HIDDEN = "Okapi", "Needs tidying"


def built(folder, *paths):
    (dumps,) = find_dumps(paths or [folder])
    staging = Staging(folder / "built" / "staging")
    dumps.read(staging, silent)
    build_snapshot(staging, folder / "built" / "snapshot", silent)
    return Wiki(folder / "built" / "snapshot")


def sql_text(table, columns, rows, row_per_line=True):
    def literal(value):
        if isinstance(value, str):
            for special, escaped in ("\\", "\\\\"), ("'", "\\'"), ('"', '\\"'), ("\n", "\\n"):
                value = value.replace(special, escaped)
            return "'" + value.replace(" ", "_") + "'"
        return "NULL" if value is None else str(value)

    kinds = ["int(8)" if isinstance(value, int) else "varbinary(255)" for value in rows[0]]
    definitions = [f"  `{c}` {k} NOT NULL" for c, k in zip(columns.split(), kinds, strict=True)]
    tuples = ["(" + ",".join(map(literal, row)) + ")" for row in rows]
    gap = "\n" if row_per_line else ""
    statements = [
        f"INSERT INTO `{table}` VALUES{gap or ' '}" + f",{gap}".join(tuples[n : n + 4]) + ";"
        for n in range(0, len(tuples), 4)
    ]
    lines = [
        "-- MariaDB dump 10.19",
        f"CREATE TABLE `{table}` (",
        *(f"{definition}," for definition in definitions),
        f"  PRIMARY KEY (`{columns.split()[0]}`)",
        ") ENGINE=InnoDB DEFAULT CHARSET=binary;",
        f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;",
        *statements,
        f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;",
        "-- Dump completed\n",
    ]
    return "\n".join(lines).encode()


def write_sql(folder, target_ids=True, row_per_line=True, prefix="simplewiki-20260101"):
    names = [(0, t) for t in [*ARTICLES, *REDIRECTS]] + [(14, c) for c in PARENTS] + [(1, "Loan")]
    ids = {name: number for number, name in enumerate(names, 10)}
    members = [((0, title), (14, c)) for title, (cs, _) in ARTICLES.items() for c in cs]
    members += [((14, c), (14, parent)) for c in PARENTS for parent in PARENTS[c]]
    members += [((1, "Loan"), (14, "Mammals")), ((0, "Lending"), (14, "Mammals"))]
    links = [((0, title), (0, to)) for title, (_, tos) in ARTICLES.items() for to in tos]
    links += [((1, "Loan"), (0, "Okapi Bank")), ((0, "Okapi (animal)"), (1, "Loan"))]
    targets = {name: n for n, name in enumerate(sorted({to for _, to in members + links}), 500)}
    tables = {
        "page": (
            "page_id page_namespace page_title page_is_redirect page_lang",
            [(n, *name, int(name[1] in REDIRECTS), None) for name, n in ids.items()],
        ),
        "redirect": (
            "rd_from rd_namespace rd_title rd_interwiki",
            [(ids[0, title], 0, to, "") for title, to in REDIRECTS.items()],
        ),
        "page_props": (
            "pp_page pp_propname pp_value",
            [(ids[0, DISAMBIGUATION], "disambiguation", ""), (ids[14, HIDDEN], "hiddencat", "")],
        ),
        "categorylinks": (
            "cl_from cl_to cl_sortkey",
            [(ids[page], to[1], "A\n),(") for page, to in members],
        ),
        "pagelinks": ("pl_from pl_namespace pl_title", [(ids[page], *to) for page, to in links]),
    }
    if target_ids:
        tables |= {
            "linktarget": ("lt_id lt_namespace lt_title", [(n, *to) for to, n in targets.items()]),
            "categorylinks": (
                "cl_from cl_sortkey cl_target_id",
                [(ids[page], "A\n),(", targets[to]) for page, to in members],
            ),
            "pagelinks": (
                "pl_target_id pl_from_namespace pl_from",
                [(targets[to], page[0], ids[page]) for page, to in links],
            ),
        }
    folder.mkdir(parents=True, exist_ok=True)
    for table, (columns, rows) in tables.items():
        content = gzip.compress(sql_text(table, columns, rows, row_per_line))
        (folder / f"{prefix}-{table}.sql.gz").write_bytes(content)
    return folder


def xml_parts(pages, language="en", category="Category"):
    """The opening, each page and the closing. `pages` maps titles to markup."""
    spaces = {category: 14, "Template": 10, "Talk": 1}
    names = "".join(f'<namespace key="{n}">{name}</namespace>' for name, n in spaces.items())
    parts = [
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" '
        f'xml:lang="{language}">\n<siteinfo><namespaces>{names}</namespaces></siteinfo>\n'
    ]
    for title, text in pages.items():
        redirect = (
            text.startswith("#") and f"<redirect title={quoteattr(text.split('[[')[1][:-2])}/>"
        )
        parts.append(
            f"<page><title>{escape(title)}</title><ns>{spaces.get(title.split(':')[0], 0)}</ns>"
            f"{redirect or ''}<revision><timestamp>2026-01-01T00:00:00Z</timestamp>"
            f"<text>{escape(text)}</text></revision></page>\n"
        )
    return [part.encode() for part in [*parts, "</mediawiki>\n"]]


def markup(category="Category"):
    def joins(names):
        return "".join(f"\n[[{category}:{name}|key]]" for name in names)

    pages = {
        title: f"'''{title}''' is invented.\n\n"
        + "".join(f"* [[{link}|a link]]\n" for link in links)
        + joins(categories)
        for title, (categories, links) in ARTICLES.items()
    }
    pages[DISAMBIGUATION] += "{{many meanings}}"
    pages |= {title: f"#REDIRECT [[{to}]]" for title, to in REDIRECTS.items()}
    pages |= {f"{category}:{name}": joins(parents) for name, parents in PARENTS.items()}
    pages[f"{category}:{HIDDEN}"] += "__HIDDENCAT__"
    return pages | {"Talk:Loan": joins(["Mammals"]), "Template:Many meanings": "__DISAMBIG__"}


def write_xml(folder, language="en", category="Category", shards=1):
    folder.mkdir(parents=True, exist_ok=True)
    opening, *pages, closing = xml_parts(markup(category), language, category)
    for n in range(shards):
        streams = map(bz2.compress, [opening, *pages[n::shards], closing])
        (folder / f"{language}wiki-20260101-{n}.xml-p1p9.bz2").write_bytes(b"".join(streams))
    return folder


def write_dbpedia(folder):
    def resource(title):
        return f"<http://dbpedia.org/resource/{quote(title.replace(' ', '_'), safe=':(),')}>"

    def triples(predicate, pairs):
        return [f"{resource(a)} <{predicate}> {resource(b)} .\n" for a, b in pairs]

    ontology = "http://dbpedia.org/ontology/wikiPage"
    parents = [(c, parent) for c in PARENTS for parent in PARENTS[c]]
    lines = [
        "# started\n",
        *triples(f"{ontology}Redirects", REDIRECTS.items()),
        *triples(f"{ontology}WikiLink", [(t, to) for t in ARTICLES for to in ARTICLES[t][1]]),
        *triples(f"{ontology}Disambiguates", [("Okapi", to) for to in ARTICLES["Okapi"][1]]),
        *triples(
            "http://purl.org/dc/terms/subject",
            [(title, f"Category:{c}") for title in ARTICLES for c in ARTICLES[title][0]],
        ),
        *triples(
            "http://www.w3.org/2004/02/skos/core#broader",
            [
                (f"Category:{a}", f"Category:{b}")
                for a, b in [*parents, (HIDDEN, "Hidden categories")]
            ],
        ),
        *triples("http://dbpedia.org/property/products", [("Okapi Bank", "Loan")]),
        f'{resource("Okapi Bank")} <http://dbpedia.org/property/logo> "Okapi.svg"@en .\n',
        f'{resource("Okapi Bank")} <http://dbpedia.org/property/motto> "Stand tall"@en .\n',
        f"{resource('Loan')} <http://www.w3.org/2000/01/rdf-schema#comment> "
        '"A\\t\\"d\\\\bt\\"." .\n',
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "everything_en.ttl").write_text("".join(lines), encoding="utf-8")
    return folder
