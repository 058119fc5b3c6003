from math import log

import numpy as np
import pytest

from classifier.papers.dominance import (
    SMOOTHING,
    CategoryChoices,
    associativity,
    content_entropy,
    dominant_categories,
    relative_associativity,
)
from classifier.papers.ranking import CategoryRanking, Order, SetAside, rank_categories
from classifier.posts import EntityProfile, Example, Post
from classifier.tasks import Task
from tests.papers.toy_wiki import ToyWiki

BANK = EntityProfile("Northbank", wikipedia="Northbank")
WIKI = ToyWiki(
    {
        "Northbank": ["Banks of Ruritania"],
        "Today": ["Adverbs"],
        "Bad news": ["2003 films", "Ruritanian comedy"],
        "Fraud": ["Crimes", "Deception in law"],
        "Bribery": ["Crimes"],
        "Salary": ["Employment"],
        "Comet": ["Astronomy"],
    }
)
ROWS = [
    *[(f"Northbank today: bad news, Northbank {n}", "en", "Governance") for n in range(9)],
    *[(f"today fraud {n}", "en", "Governance") for n in range(5)],
    *[(f"RT @fan{n}: comet today", "en", "Governance") for n in range(6)],
    ("bribery", "en", "Governance"),
    *[(f"salary today {n}", "en", "Workplace") for n in range(10)],
    ("fraud", "en", "No dimension"),
]


def test_equations_10_to_13():
    votes = np.array([[6.0, 2], [0, 2]])
    assert associativity(votes).tolist() == [[0.75, 0.25], [0, 1]]
    share = SMOOTHING / (6 + 2 * SMOOTHING)
    entropy = -share * log(share) - (1 - share) * log(1 - share)
    assert content_entropy(votes) == pytest.approx([entropy, log(2)])
    assert relative_associativity(votes)[0] == pytest.approx([0.75 / entropy, 0.25 / log(2)])


def test_a_category_seen_once_does_not_outrank_one_seen_200_times():
    votes = np.zeros((7, 2))
    votes[0] = [1, 200]
    votes[1:, 1] = 30
    once, often = relative_associativity(votes)[0]
    assert once < often


def test_entropy_changes_which_category_dominates():
    examples = [
        Example(Post(BANK, text), {Task.DIMENSION: dimension})
        for text, dimension, copies in [
            ("fraud", "Governance", 20),
            ("today", "Governance", 25),
            ("today", "Workplace", 25),
        ]
        for _ in range(copies)
    ]
    assert dominant_categories(examples, WIKI, relative=False, per_dimension=1) == ["Adverbs"]
    assert dominant_categories(examples, WIKI, per_dimension=1) == ["Adverbs", "Crimes"]


def test_the_default_view_puts_noise_last_and_says_why():
    ranking = CategoryRanking(ROWS, WIKI, [BANK])
    ranked = ranking.ranked("Governance")
    assert ranked[0].title == "Crimes"
    assert {each.title: each.set_aside for each in ranked} == {
        "Crimes": None,
        "Deception in law": SetAside.REPEAT,
        "Astronomy": SetAside.RARE,
        "Adverbs": SetAside.COMMON,
        "Banks of Ruritania": SetAside.OWN_NAME,
        "2003 films": SetAside.INCIDENTAL,
        "Ruritanian comedy": SetAside.INCIDENTAL,
    }
    assert ranking.ranked("Governance", order=Order.ASSOCIATIVITY)[0].votes == 20


def test_a_categorys_count_is_its_tweets():
    ranking = CategoryRanking(ROWS, WIKI, [BANK])
    for category in ranking.ranked("Governance"):
        assert len(ranking.rows_of(category.title, "Governance")) == category.tweets
    assert ranking.rows_of("Crimes", "Governance") == [9, 10, 11, 12, 13, 20]


def test_pins_lead_and_bans_make_way():
    choices = CategoryChoices(pinned=frozenset({"Adverbs"}), banned=frozenset({"Crimes"}))
    ranked = rank_categories(ROWS, WIKI, entities=[BANK], choices=choices)
    assert [each.title for each in ranked["Governance"]] == ["Adverbs", "Deception in law"]


@pytest.mark.parametrize(("rows", "wiki"), [([], WIKI), (ROWS, None), ([("", "", "")], WIKI)])
def test_nothing_to_rank(rows, wiki):
    assert not any(rank_categories(rows, wiki).values())


def test_a_word_inside_a_proper_name_is_not_what_a_tweet_is_about():
    wiki = ToyWiki({"Crystal Palace": [], "Crystal": ["Minerals"], "Crystal ball": []})
    rows = [("Crystal Palace", "en", "Citizenship"), ("crystal ball", "en", "Citizenship")]
    assert CategoryRanking(rows, wiki).rows_of("Minerals", "Citizenship") == [1]
