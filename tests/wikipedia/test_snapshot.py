import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wikidata_index import arrays
from wikidata_index.build import follow_redirects
from wikidata_index.lookups import find_article
from wikidata_index.snapshot import Wikipedia
from wikidata_index.sources.graph import wiki_from_graph
from wikidata_index.titles import is_maintenance, language_of_wiki, title_in

GRAPH = {
    "articles": [
        {"title": "Red Meat", "categories": ["Comics"]},
        {"title": "Red meat", "categories": ["Red foods"], "redirects": ["Beef steak"]},
        {"title": "Red", "links": ["Red meat"], "redirects": ["RAID"]},
        {"title": "Raid", "links": ["Beef steak", "Red"]},
        {"title": "Red (film)"},
        {"title": "Raid (spray)"},
        {"title": "Foray"},
    ],
    "disambiguations": {"Raid": ["Foray", "Not written"], "Raid (ship)": ["Red"]},
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    return wiki_from_graph(GRAPH, tmp_path_factory.mktemp("wiki"))


def test_a_phrase_prefers_an_article_and_then_the_more_linked(wiki):
    assert wiki.prefixes("red meat pie") == ["red", "red meat"]
    assert wiki.title(wiki.page_for_phrase("red meat")) == "Red meat"
    assert wiki.title(wiki.page_for_phrase("raid")) == "Raid"
    assert wiki.title(wiki.page_for_title("RAID")) == "Red"
    assert wiki.page_for_phrase("blue") is None


@pytest.mark.parametrize("typed", ["beef_steak", "  Beef  steak ", "BEEF STEAK"])
def test_a_title_is_found_as_people_type_it(wiki, typed):
    assert find_article(wiki, typed).title == "Red meat"


def test_senses_come_from_the_disambiguation_page_or_else_from_qualifiers(wiki):
    assert [wiki.title(page) for page in wiki.senses("raid")] == ["Raid", "Foray"]
    assert [wiki.title(page) for page in wiki.senses("Red")] == ["Red", "Red (film)"]
    assert wiki.senses("Blue") == []


def test_search_puts_the_exact_title_first_and_then_the_most_linked(wiki):
    assert [wiki.title(page) for page in wiki.search("red", 2)] == ["Red", "Red meat"]
    assert [wiki.title(page) for page in wiki.search("STEAK")] == ["Red meat"]
    assert [wiki.category_title(n) for n in wiki.search_categories("food")] == ["Red foods"]
    assert wiki.search("") == wiki.search("eat") == []


def test_matrices_are_mapped_and_not_copied(wiki):
    assert (wiki.inlinks != wiki.outlinks.T).nnz == 0
    for matrix in wiki.memberships, wiki.outlinks:
        assert not any(a.flags.writeable for a in (matrix.data, matrix.indices, matrix.indptr))


def test_a_language_gets_its_own_wiki_or_else_the_english(wiki, tmp_path):
    spanish = wiki_from_graph(GRAPH, tmp_path)
    both = Wikipedia({"es": spanish, "en": wiki})
    assert both.for_language("es") is both.for_language("ES-mx") is spanish
    assert both.for_language("fr") is both.for_language("") is wiki
    assert Wikipedia({"es": spanish}).for_language("en") is spanish
    assert Wikipedia({}).for_language("en") is None


@given(
    st.integers(1, 12).flatmap(lambda n: st.lists(st.integers(-1, n - 1), min_size=n, max_size=n))
)
def test_redirects_end_where_a_walk_ends(steps):
    def walk(page):
        for _ in steps:
            page = steps[page] if page >= 0 else page
        return page if page >= 0 and steps[page] == page else -1

    assert follow_redirects(np.array(steps)).tolist() == [walk(n) for n in range(len(steps))]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), max_size=30))
def test_a_matrix_holds_each_pair_once_across_blocks(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("matrix")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "BLOCK", 4)
        arrays.save_matrix(folder, "m", 5, [tuple(np.array(pairs, np.int32).reshape(-1, 2).T)])
        matrix = arrays.mapped_matrix(folder, "m", 7)
        cells = [cell for block in arrays.cells(matrix) for cell in zip(*block, strict=True)]
    assert cells == sorted(set(pairs))
    assert matrix.toarray().sum() == len(cells)


@pytest.mark.parametrize(
    ("category", "expected"),
    [
        ("Bank stubs", True),
        ("All articles with unsourced statements", True),
        ("Articles containing video clips", True),
        ("Use dmy dates from March 2020", True),
        ("CS1 errors: dates", True),
        ("Wikipedia:Esbozos de empresas", True),
        ("Company disambiguation pages", True),
        ("Articles of Confederation", False),
        ("Category theory", False),
        ("Wikipedia people", False),
        ("EBCDIC code pages", False),
        ("Banks established in 2008", False),
    ],
)
def test_maintenance_categories_are_told_by_name(category, expected):
    assert is_maintenance(category) is expected


def test_names_and_addresses():
    names = ["simplewiki", "eswiki", "zh_min_nanwiki", "../enwiki", "wiki"]
    assert list(map(language_of_wiki, names)) == ["en", "es", "zh-min-nan", None, None]
    assert title_in("https://en.m.wikipedia.org/wiki/AC/DC_(caf%C3%A9)#Top") == "AC/DC (café)"
