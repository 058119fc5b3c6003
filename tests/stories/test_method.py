"""The parts that need no database."""

from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.stories import grouping
from classifier.stories.grouping import Standing, agglomerate
from classifier.stories.naming import LONGEST_NAME, most_typical, story_name
from classifier.stories.sketches import Background, Sketches
from classifier.stories.threat import threat

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def sketches_of(texts):
    embeddings = np.random.default_rng(0).integers(-99, 99, (len(texts), 384), np.int8)
    return Sketches.of(texts, embeddings, [NOW] * len(texts))


def join(vectors, standings=None, days=None, weights=None):
    vectors, size = np.array(vectors, float), len(vectors)
    days = np.array(days or [0] * size, float)
    return agglomerate(
        vectors @ vectors.T,
        np.column_stack([days, days**2]),
        np.array(weights or [1] * size),
        np.array(standings or [Standing.NEW] * size),
    ).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_it_joins_what_the_plain_algorithm_joins(seed):
    vectors = np.random.default_rng(seed).normal(size=(40, 30))
    groups = [[row] for row in range(40)]
    while True:
        means = np.array([vectors[group].mean(axis=0) for group in groups])
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        cosines = np.triu(means @ means.T, 1)
        if cosines.max() < grouping.SIMILAR_ENOUGH:
            break
        one, other = np.unravel_index(cosines.argmax(), cosines.shape)
        groups[one] += groups.pop(other)
    leaders = np.array(join(vectors))
    found = [np.flatnonzero(leaders == leader).tolist() for leader in set(leaders)]
    assert 1 < len(groups) < 40
    assert sorted(found) == sorted(map(sorted, groups))


@pytest.mark.parametrize(
    ("standings", "leaders"),
    [
        ([Standing.LOOSE, Standing.SETTLED], [1, 1]),
        ([Standing.NEW, Standing.MUTED], [1, 1]),
        ([Standing.SETTLED, Standing.SETTLED], [0, 1]),
        ([Standing.LOOSE, Standing.MUTED], [0, 1]),
    ],
)
def test_stories_that_people_rely_on_keep_their_identity(standings, leaders):
    assert join([[1, 0], [1, 0]], standings) == leaders


def test_groups_months_apart_must_be_more_alike_unless_one_is_muted():
    alike = {"vectors": [[1, 0], [1, 1]], "weights": [50, 50]}
    assert join(**alike, days=[0, 0]) == [0, 0]
    assert join(**alike, days=[0, 90]) == [0, 1]
    assert join(**alike, days=[0, 90], standings=[Standing.MUTED, Standing.NEW]) == [0, 0]


def test_a_sketch_survives_storage():
    sketches = sketches_of(["hidden fees again", ""])
    stored = Sketches.unpack([sketches.pack(0), sketches.pack(1)])
    assert np.allclose(stored.meaning, sketches.meaning, atol=1e-3)
    assert np.allclose(stored.words.toarray(), sketches.words.toarray(), atol=1e-3)
    assert (stored.times == sketches.times).all()


def name_of(texts):
    sketches, background = sketches_of(texts), Background("Tidewater")
    order = most_typical(sketches, np.ones(len(texts)), background)
    return story_name(texts, sketches, background, order)


def test_a_name_is_a_clause_without_handles_links_or_trailing_tags():
    name, _ = name_of(
        [
            "RT @wire: Tidewater closes forty branches https://t.co/a #banks #news",
            "@sam did you hear? Tidewater closes forty branches!",
            "So sad. TIDEWATER CLOSES FORTY BRANCHES",
        ]
    )
    assert name.lower() == "tidewater closes forty branches"


@given(st.lists(st.text(max_size=200), min_size=1, max_size=4))
def test_any_texts_get_a_short_name(texts):
    name, row = name_of(texts)
    assert len(name) <= 2 * LONGEST_NAME  # capitals may be longer than their small letters
    assert 0 <= row < len(texts)


@given(st.integers(0, 10**6), st.integers(0, 10**4), st.integers(0, 10**4))
def test_threat_grows_with_negative_and_grave_posts(others, mild, grave):
    negative = mild + grave
    now = threat(others + negative, negative, grave)
    assert 0 <= now < 100
    assert now < threat(others + negative + 1, negative + 1, grave)
    assert now >= threat(others + negative + 1, negative, grave)
    assert now >= threat(others + negative, negative, 0)
