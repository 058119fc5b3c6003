import gzip
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.wikipedia import tiny_wiki
from tests.wikipedia.tiny_wiki import AWKWARD, built, sql_text
from wikidata_index.errors import LoadError
from wikidata_index.lookups import find_article, find_category
from wikidata_index.progress import silent
from wikidata_index.sources import files
from wikidata_index.sources.dumps import find_dumps
from wikidata_index.sources.files import DumpFile
from wikidata_index.sources.namespaces import Namespaces
from wikidata_index.sources.sql_rows import SqlDump
from wikidata_index.sources.wikitext import read_article

FORMATS = {
    "sql": tiny_wiki.write_sql,
    "sql, a statement to a line": partial(tiny_wiki.write_sql, row_per_line=False),
    "old sql": partial(tiny_wiki.write_sql, target_ids=False),
    "old sql, a statement to a line": partial(
        tiny_wiki.write_sql, target_ids=False, row_per_line=False
    ),
    "multistream xml": tiny_wiki.write_xml,
    "sharded, localised xml": partial(
        tiny_wiki.write_xml, language="ltg", category="Kategoreja", shards=3
    ),
    "dbpedia": tiny_wiki.write_dbpedia,
    "sql with xml": lambda folder: tiny_wiki.write_xml(tiny_wiki.write_sql(folder)),
}


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_wiki(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 700)
    wiki = built(write(tmp_path))

    bank = find_article(wiki, "OKB")
    assert bank.title == "Okapi Bank"
    assert bank.categories == ["Banks"]
    assert bank.redirects == ["OKB", "Okapi Banking"]
    assert bank.outlinks == ["Loan", AWKWARD]
    assert bank.inlinks == ["Loan", "Okapi"]
    assert find_article(wiki, "Okapi").senses == ["Okapi (animal)", "Okapi Bank"]
    assert find_article(wiki, "Okapi (animal)").outlinks == []
    assert find_article(wiki, AWKWARD).categories == ["Cafés"]
    assert find_category(wiki, "Mammals").articles == ["Okapi (animal)"]
    banks = find_category(wiki, "Category:Banks")
    assert banks.parents == banks.subcategories == ["Banking"]
    for title in "Ping", "Selfish", "Broken", "No such page", "Talk:Loan":
        assert wiki.page_for_title(title) is None
    assert wiki.counts()["articles"] == 5


def test_dbpedia_gives_abstracts_and_infobox_terms(tmp_path):
    wiki = built(tiny_wiki.write_dbpedia(tmp_path))
    assert find_article(wiki, "Loan").abstract == 'A "d\\bt".'
    assert find_article(wiki, "Okapi Bank").infobox == ["Loan", "Stand tall"]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (path,) = tiny_wiki.write_dbpedia(tmp_path).iterdir()
    path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    (tmp_path / "nothing_en.ttl").write_text("# started 2016\n# completed 2016\n")
    assert find_article(built(tmp_path), "OKB").categories == ["Banks"]


def test_a_wikis_xml_stays_with_its_sql_whatever_language_it_states(tmp_path):
    (path,) = tiny_wiki.write_xml(tmp_path, language="nb").iterdir()
    path.rename(tmp_path / "nowiki-20260101-pages-articles.xml.bz2")
    tiny_wiki.write_sql(tmp_path, prefix="nowiki-20260101")
    assert [dumps.language for dumps in find_dumps([tmp_path])] == ["no"]


def test_markup_gives_lead_infobox_and_senses():
    page = read_article(
        "Okapi Bank",
        """{{Short description|A bank}}{{Italic disambiguation}}
{{Infobox company | name = Okapi Bank plc | logo = Okapi.svg | founded = 1901
 | founder = [[ada Stripe|Ada]]<ref>[[Footnote]]</ref> | products = {{ubl|Loans|Cards}}
 | hq = Leeds<br />York }}
[[File:Branch.jpg|thumb|A [[branch]]]]
'''Okapi Bank''' ({{IPA|x}}) is a [[bank|lender]] &amp; insurer.<ref name=a/><!-- [[Hidden]] -->

It is old.
== History ==
See [[:Category:Mammals]], [[loan#Terms]] and <nowiki>[[Not a link]]</nowiki>.
[[category: banks_of Leeds ]]""",
        Namespaces(),
    )
    assert page.abstract == "Okapi Bank is a lender & insurer."
    assert page.infobox == ["Okapi Bank plc", "Ada Stripe", "Loans", "Cards", "Leeds", "York"]
    assert page.categories == ["Banks of Leeds"]
    assert page.links == ["Ada Stripe", "Footnote", "Branch", "Bank", "Loan"]
    assert not page.is_disambiguation

    listing = read_article("Okapi", "* [[Okapi Bank]], in [[Leeds]]\n{{Disambig}}", Namespaces())
    assert listing.senses == ["Okapi Bank"]


@given(st.lists(st.sampled_from([*"[]{}|:#*=\n' a", "[[", "]]", "{{", "}}", "<ref>", "Category:"])))
def test_any_markup_can_be_read(pieces):
    page = read_article("A", "".join(pieces), Namespaces())
    assert all(page.links + page.categories) and "\n" not in page.abstract


@settings(max_examples=60)
@given(
    titles=st.lists(st.text("ab é'\"\\(),;`-/*", max_size=12), min_size=1, max_size=9),
    row_per_line=st.booleans(),
)
def test_sql_rows_survive_any_punctuation(tmp_path_factory, titles, row_per_line):
    path = tmp_path_factory.getbasetemp() / "rows.sql"
    rows = [(n, title, title, None) for n, title in enumerate(titles)]
    path.write_bytes(sql_text("page", "p_id p_other p_title p_lang", rows, row_per_line))
    (read,) = SqlDump.recognise(DumpFile(path)).rows(["p_id", "p_title"], silent)
    assert read.integers("p_id").tolist() == list(range(len(titles)))
    assert read.titles("p_title", read.integers("p_id") >= 0) == titles


@pytest.mark.parametrize("table", ["page", "pagelinks"])
@pytest.mark.parametrize("row_per_line", [True, False])
def test_plain_sql_cut_anywhere_in_its_data_is_refused(tmp_path, table, row_per_line):
    tiny_wiki.write_sql(tmp_path, row_per_line=row_per_line)
    whole = gzip.decompress(next(tmp_path.glob(f"*-{table}.sql.gz")).read_bytes())
    path = tmp_path / "cut.sql"
    for end in range(whole.index(b"INSERT"), whole.index(b"ENABLE KEYS")):
        path.write_bytes(whole[:end])
        dump = SqlDump.recognise(DumpFile(path))
        with pytest.raises(LoadError, match=r"cut\.sql is truncated"):
            list(dump.rows(dump.columns[:1], silent))


@pytest.mark.parametrize("name", ["sql", "multistream xml", "dbpedia"])
def test_a_cut_file_is_named(tmp_path, name):
    path = max(FORMATS[name](tmp_path).iterdir(), key=lambda path: path.stat().st_size)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(LoadError, match=f"{path.name} is truncated"):
        built(tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Too many requests</html>", "is not a Wikimedia SQL dump"),
        (b"\x1f\x8b not gzip at all", "is damaged"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><mediawiki></mediawiki>', "has a DOCTYPE"),
        (b"<mediawiki></mediawiki>", "holds no articles"),
        (sql_text("langlinks", "ll_from", [(1,)]), "holds the table langlinks"),
        (sql_text("page", "page_id", [(1,)]), "has no column page_namespace"),
        (sql_text("redirect", "rd_from", [(1,)]), "needs the dump of the page table"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, content, cause):
    (tmp_path / "dump.sql").write_bytes(content)
    with pytest.raises(LoadError, match=cause):
        built(tmp_path, tmp_path / "dump.sql")


def test_tables_that_do_not_belong_together_are_refused(tmp_path):
    next(tiny_wiki.write_sql(tmp_path / "a").glob("*linktarget*")).unlink()
    with pytest.raises(LoadError, match="needs the linktarget table"):
        find_dumps([tmp_path / "a"])
    tiny_wiki.write_sql(tmp_path / "b", prefix="enwiki-20260101")
    with pytest.raises(LoadError, match="hold the same table"):
        find_dumps([tmp_path])


def test_a_folder_may_hold_notes_other_tables_and_several_languages(tmp_path):
    tiny_wiki.write_xml(tiny_wiki.write_sql(tmp_path), language="es")
    (tmp_path / "sha1sums.txt").write_text("not a dump")
    (tmp_path / "simplewiki-20260101-langlinks.sql").write_bytes(
        sql_text("langlinks", "a_b", [(1,)])
    )
    found = {dumps.language: dumps.name for dumps in find_dumps([tmp_path])}
    assert found == {"en": "simplewiki-20260101", "es": "eswiki-20260101"}


@pytest.mark.parametrize(
    ("pattern", "count", "least"),
    [
        ("dbpedia/*", "infoboxes", 70),
        ("xml/ltgwiki*", "memberships", 900),
        ("xml/ltgwiki*", "disambiguations", 5),
        ("xml/*gensim*", "abstracts", 100),
        ("xml/aawiki*", "subcategories", 20),
        ("sql/rmwiki*", "redirects", 1),
        ("sql/itwikibooks*", "links", 2),
        ("generated-locally/localwiki*", "memberships", 140),
    ],
)
def test_real_samples_load(shared, tmp_path, pattern, count, least):
    wiki = built(tmp_path, *(shared / "data" / "wikipedia-formats").glob(pattern))
    assert wiki.counts()[count] >= least


@pytest.mark.parametrize(("table", "count"), [("categorylinks", 156), ("pagelinks", 637)])
def test_real_dumps_read_the_same_in_both_layouts(shared, table, count):
    read = []
    for path in (shared / "data" / "wikipedia-formats").glob(f"*/aawiki-*-{table}.sql.gz"):
        dump = SqlDump.recognise(DumpFile(path))
        (rows,) = dump.rows(dump.columns, silent)
        read.append(rows.integers(dump.columns[-1]).tolist())
    assert read[0] == read[1] and len(read[0]) == count
