import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from classifier.audit import accuracy_estimate, clearly_worse, share_estimates
from classifier.lexical import BUCKETS, grams, wording
from classifier.solver import fit_coefficients, softmax

FLAT = np.ones(BUCKETS, np.float32)


@given(st.lists(st.text(max_size=30), max_size=5))
def test_a_texts_grams_do_not_depend_on_its_neighbours(texts):
    together = grams(texts).matrix(FLAT)
    assert together.shape == (len(texts), BUCKETS)
    for row, text in enumerate(texts):
        assert (grams([text]).matrix(FLAT) != together[[row]]).nnz == 0


def test_grams_are_characters_words_and_pairs():
    # " ab cd " has 5 + 4 + 3 runs of characters, 2 words and a pair.
    assert len(set(grams(["ab cd"]).buckets)) == 15
    assert (grams(["Up 15%"]).buckets == grams(["up  99 %"]).buckets).all()


def test_a_links_words_are_read_but_not_its_codes():
    found = wording("See https://t.co/a1", "https://www.paper.example/bank-fined/x9f3?ref=feed")
    assert found == "See paper example bank fined"


def test_the_solver_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features, weights = random.normal(size=(200, 12)), random.uniform(0.2, 2, 200)
    labels = (features[:, :3] + random.normal(size=(200, 3))).argmax(axis=1)
    coefficients = fit_coefficients(
        lambda values: features @ (features.T @ values),
        np.zeros((200, 3)),
        np.eye(3)[labels],
        weights,
    )
    reference = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels, weights)
    assert np.allclose((features.T @ coefficients).T, reference.coef_, atol=0.02)


def test_the_solver_leaves_right_offsets_alone():
    offsets = np.random.default_rng(0).normal(size=(20, 3))
    assert not fit_coefficients(lambda v: v, offsets, softmax(offsets), np.ones(20)).any()


@given(st.integers(0, 60), st.integers(0, 60))
def test_audit_tests_agree_with_scipy(right, wrong):
    if total := right + wrong:
        reference = binomtest(right, total).proportion_ci()
        assert accuracy_estimate(right, total) == pytest.approx(
            (right / total, *reference), abs=1e-6
        )
    new = [True] * right + [False] * wrong
    expected = total > 0 and binomtest(wrong, total, alternative="greater").pvalue < 0.05
    assert clearly_worse(new, [not each for each in new]) == expected


@pytest.mark.parametrize("size", [15, 100])
def test_share_intervals_cover_the_truth_under_a_biased_model(size):
    pairs = [("a", "a")] * 60 + [("b", "a")] * 20 + [("b", "b")] * 17 + [("c", "b")] * 3
    truth, random = {"a": 0.6, "b": 0.37, "c": 0.03}, np.random.default_rng(0)
    audits = [
        share_estimates(
            {"a": 80, "b": 20, "c": 0}, [pairs[i] for i in random.integers(100, size=size)]
        )
        for _ in range(400)
    ]
    for name, share in truth.items():
        assert np.mean([audit[name].low <= share <= audit[name].high for audit in audits]) >= 0.93
        assert np.mean([audit[name].value for audit in audits]) == pytest.approx(share, abs=0.02)


def test_shares_among_related_posts_allow_for_a_wrong_filter():
    pairs = [("a", "a")] * 30 + [("a", "out")] * 15 + [("b", "b")] * 15 + [("out", "b")] * 20
    pairs += [("out", "out")] * 20
    counts, random = {"a": 30, "b": 35, "out": 35}, np.random.default_rng(0)
    exact = share_estimates(counts, pairs, outside="out")
    assert {name: each.value for name, each in exact.items()} == pytest.approx(
        {"a": 0.75, "b": 0.25}
    )
    samples = ([pairs[i] for i in random.integers(100, size=50)] for _ in range(400))
    audits = [share_estimates(counts, sample, outside="out")["a"] for sample in samples]
    assert np.mean([audit.low <= 0.75 <= audit.high for audit in audits]) >= 0.93
    assert share_estimates({"a": 0, "out": 9}, [("out", "out")], outside="out") == {}


def test_a_good_model_narrows_the_interval():
    counts = {"a": 500, "b": 500}
    estimate = share_estimates(counts, [("a", "a"), ("b", "b")] * 50)["a"]
    alone = accuracy_estimate(50, 100)
    assert 0 < estimate.high - estimate.low < (alone.high - alone.low) / 3


def test_no_sample_gives_no_estimate():
    with pytest.raises(ValueError, match="at least one"):
        share_estimates({"a": 3}, [])
    with pytest.raises(ValueError, match="no sample"):
        accuracy_estimate(0, 0)
