import gc
import weakref
from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.papers.relatedness import phrase_scores, relatedness_features
from classifier.posts import EntityProfile, Post
from tests.papers.toy_wiki import ToyWiki

ENTITY = EntityProfile("Apple")
TITLES = ["alpha", "beta", "gamma ray", "delta air lines", "omega"]
CATEGORIES = [f"C{number}" for number in range(7)]
some_categories = st.lists(st.sampled_from(CATEGORIES), unique=True, max_size=4)


def literal_features(phrases, root, articles, tree):
    """Eq. 1 to 9 as printed, with RC, Articles_RC and WC built in full."""
    depths = {root: 0}
    for depth in (1, 2):
        for parent in [category for category, at in depths.items() if at == depth - 1]:
            for child in tree.get(parent, []):
                depths.setdefault(child, depth)
    rc = set(depths)
    articles_rc = {title for title, categories in articles.items() if rc & set(categories)}
    wc = {category for title in articles_rc for category in articles[title]}
    totals = np.zeros(3)
    for phrase, frequency in Counter(phrases).items():
        if phrase in articles_rc:
            own = set(articles[phrase])
            depth = sum(1 / (depths[category] + 1) for category in rc & own)
            category = len(rc & own) / len(wc & own) * log(len(rc & own) + 1)
            significance = log(len(phrase.split()) + 1) * log(frequency + 1)
            totals += [depth, category, depth * category * significance]
    return totals


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    articles=st.fixed_dictionaries(dict.fromkeys(TITLES, some_categories)),
    tree=st.fixed_dictionaries(dict.fromkeys(CATEGORIES, some_categories)),
    tweets=st.lists(st.lists(st.sampled_from([*TITLES, "unknown"]), max_size=6), max_size=4),
    roots=some_categories,
)
def test_sparse_products_equal_the_equations_on_graphs_with_cycles(articles, tree, tweets, roots):
    wiki = ToyWiki(articles, tree)
    posts = [Post(ENTITY, ", ".join(phrases)) for phrases in tweets]
    features = relatedness_features(posts, roots, wiki).toarray()
    assert features.shape == (len(posts), 3 * len(roots))
    for post, phrases, row in zip(posts, tweets, features, strict=True):
        expected = np.ravel([literal_features(phrases, root, articles, tree) for root in roots])
        assert row == pytest.approx(expected, abs=1e-5)
        explained = sum(score.relatedness for score in phrase_scores(post.text, roots, wiki))
        assert explained == pytest.approx(expected[2::3].sum(), abs=1e-4)


APPLE = ToyWiki(
    articles={
        "Steve Jobs": ["Apple Inc.", "Apple Inc. employees", "1955 births"],
        "iPhone": ["Apple Inc. hardware"],
        "Eric Schmidt": ["Apple Inc. ex-employees", "Google employees"],
        "Too deep": ["Interns"],
    },
    tree={
        "Apple Inc.": ["Apple Inc. employees", "Apple Inc. hardware"],
        "Apple Inc. employees": ["Apple Inc. ex-employees"],
        "Apple Inc. ex-employees": ["Interns", "Apple Inc."],
    },
)


def test_the_papers_apple_taxonomy():
    text = "Steve Jobs showed Eric Schmidt an iPhone. That iPhone is too deep"
    jobs, iphone, schmidt = phrase_scores(text, ["Apple Inc."], APPLE)

    assert jobs.depth_significance == pytest.approx(1 + 1 / 2)
    assert jobs.category_significance == pytest.approx(2 / 3 * log(3))
    assert jobs.phrase_significance == pytest.approx(log(3) * log(2))
    assert jobs.relatedness == pytest.approx(0.8366, abs=1e-4)
    assert iphone.relatedness == pytest.approx(1 / 2 * log(2) * log(2) * log(3))
    assert schmidt.relatedness == pytest.approx(1 / 3 * log(2) / 2 * log(3) * log(2))
    assert schmidt.path == ["Apple Inc. ex-employees", "Apple Inc. employees", "Apple Inc."]


def test_each_language_reads_its_own_wiki():
    spanish = ToyWiki({"Teléfono": ["Apple Inc."]})

    class Both:
        def for_language(self, language):
            return spanish if language == "es" else APPLE

    posts = [Post(ENTITY, "iPhone teléfono", language=language) for language in ("en", "es", "fr")]
    depth = relatedness_features(posts, ["Apple Inc."], Both()).toarray()[:, 0]
    assert depth.tolist() == [0.5, 1, 0.5]


def test_no_wikipedia_or_an_unknown_title_gives_zeros():
    posts = [Post(ENTITY, "iPhone")]
    assert relatedness_features(posts, ["Apple Inc."], None).toarray().tolist() == [[0, 0, 0]]
    assert relatedness_features(posts, ["Gone"], APPLE).toarray().tolist() == [[0, 0, 0]]


def test_titles_with_categories_stand_in_for_those_without():
    wiki = ToyWiki(
        {"Money": ["Finance"], "Money laundering": [], "Penalty": ["Law"], "Penalties": []}
        | {"Money order": ["Post"]}
    )
    scores = phrase_scores("money laundering penalties", ["Finance", "Law"], wiki)
    assert {score.phrase for score in scores} == {"money", "penalty"}
    assert not phrase_scores("money order", ["Finance"], wiki)


def test_failing_those_another_sense_or_the_definition_stands_in():
    wiki = ToyWiki(
        {"Fine": [], "Fine (penalty)": ["Law"], "Euribor": [], "Interest": ["Finance"]},
        abstracts={"Euribor": "Euribor is a rate of interest."},
    )
    scores = phrase_scores("a fine over Euribor", ["Finance", "Law"], wiki)
    assert {score.phrase for score in scores} == {"fine (penalty)", "interest"}


def test_caches_do_not_keep_a_replaced_index_alive():
    wiki = ToyWiki({"iPhone": ["Phones"]})
    assert relatedness_features([Post(ENTITY, "iPhone")], ["Phones"], wiki).nnz == 3
    replaced = weakref.ref(wiki)
    del wiki
    gc.collect()
    assert replaced() is None
