from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.papers.link_graph import LINK_MEASURES, EntityGraph, graph_features
from classifier.papers.senses import related_articles, suggested_parents
from classifier.posts import EntityProfile, Post
from tests.papers.toy_wiki import ToyWiki, two_jaguars

JAGUAR = EntityProfile("Jaguar", wikipedia="Jaguar (car maker)")
PAGES = ["Jaguar", "Jaguar (car maker)", "Mole", "Mole (unit)", "Mole (sauce)", "Fern", "Oak"]


def literal_measures(sense, phrase, links):
    def linked(title, kind):
        inlinks = {source for source, targets in links.items() if title in targets}
        return {"in": inlinks, "out": set(links[title]), "both": inlinks | set(links[title])}[kind]

    meanings = [title for title in PAGES if title.lower().startswith(phrase)]
    measures = []
    for kind in ("in", "out", "both"):
        own = linked(sense, kind)
        pooled = Counter(article for title in meanings for article in linked(title, kind))
        for articles in (list(pooled.elements()), list(pooled)):
            shared = sum(article in own for article in articles)
            measures += [shared, shared / max(len(own) + len(articles), 1)]
    return [*measures, measures[2] / (measures[6] + 1)]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    links=st.fixed_dictionaries(
        dict.fromkeys(PAGES, st.lists(st.sampled_from(PAGES), unique=True))
    ),
    phrases=st.sets(st.sampled_from(["mole", "fern", "oak"]), min_size=1).map(sorted),
)
def test_measures_equal_a_literal_reading_of_table_1(links, phrases):
    wiki = ToyWiki({title: [] for title in PAGES}, links=links)
    graph = EntityGraph(JAGUAR, wiki)
    for _ in ("computed", "cached"):
        averages = graph.averages([" ".join(["jaguar", *phrases])])[0]
        for sense, measured in zip(graph.senses, averages, strict=True):
            each = [literal_measures(wiki.title(sense), phrase, links) for phrase in phrases]
            assert measured == pytest.approx(np.mean(each, axis=0), abs=1e-5)


def test_the_booleans_tell_the_two_jaguars_apart():
    texts = ["A Jaguar saloon with a new engine", "A jaguar cub and its prey", "Jaguar!"]
    features = graph_features([Post(JAGUAR, text) for text in texts], two_jaguars())
    car, cat, bare = features[:, len(LINK_MEASURES) :]
    assert car.all()
    assert not cat.any()
    assert not bare.any()


def test_ticking_the_other_parent_turns_the_booleans():
    entity = replace(JAGUAR, parent_categories=("Big cats",))
    features = graph_features([Post(entity, "A jaguar cub and its prey")], two_jaguars())
    assert features[0, len(LINK_MEASURES) :].all()


def test_an_entity_with_no_article_has_no_graph_features():
    assert not graph_features([Post(EntityProfile("Jaguar"), "engine")], two_jaguars()).any()


def test_suggested_parents_leave_out_founding_years():
    assert suggested_parents(JAGUAR, two_jaguars()) == ["Car makers"]


def test_related_articles_stop_two_levels_down():
    wiki = ToyWiki(
        {"Acme": ["A"], "One": ["B"], "Two": ["C"], "Three": ["D"]},
        {"A": ["B"], "B": ["C"], "C": ["D", "A"]},
    )
    pages = related_articles(EntityProfile("Acme", wikipedia="Acme"), wiki)
    assert [wiki.title(page) for page in pages] == ["Acme", "One", "Two"]
