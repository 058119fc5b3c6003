import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from classifier.evaluation.metrics import (
    calibration_error,
    classification_scores,
    confusion,
    filtering_scores,
    harmonic_mean,
)
from classifier.evaluation.results import results
from classifier.evaluation.tables import as_text, tables
from classifier.posts import EntityProfile, Example, Post
from classifier.tasks import CLASSES, Task

R, U = "related", "unrelated"


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), min_size=1))
def test_macro_scores_agree_with_scikit_learn(pairs):
    gold, predicted = map(list, zip(*pairs, strict=True))
    scores = classification_scores(confusion(gold, predicted, "abcd"))
    expected = precision_recall_fscore_support(
        gold, predicted, labels=sorted(set(gold)), average="macro", zero_division=0
    )
    assert [scores[name] for name in ("precision", "recall", "macro_f1")] == pytest.approx(
        expected[:3]
    )
    assert scores["paper_f"] >= scores["macro_f1"] - 1e-9


def test_the_papers_f_is_that_of_its_table_4():
    assert harmonic_mean(np.float64(0.8013), np.float64(0.4197)) == pytest.approx(0.5509, abs=1e-4)


@pytest.mark.parametrize(
    ("gold", "predicted", "reliability", "sensitivity"),
    [
        ([R, R, R, U], [R, R, U, U], 1 * 1 / 2, 2 / 3 * 1),
        ([R, U], [R, R], 1, 0),
        ([R, R], [R, R], 1, 1),
        ([R, R], [R, U], 0, 1),
    ],
)
def test_reliability_and_sensitivity(gold, predicted, reliability, sensitivity):
    scores = filtering_scores(gold, predicted, ["one"] * len(gold))
    assert (scores["reliability"], scores["sensitivity"]) == pytest.approx(
        (reliability, sensitivity)
    )


def test_f_is_averaged_over_entities_not_tweets():
    scores = filtering_scores([R] * 8 + [R, U], [R] * 10, ["big"] * 8 + ["small"] * 2)
    assert (scores["f"], scores["accuracy"]) == (0.5, 0.9)


def test_calibration_error():
    assert calibration_error([0.75] * 4 + [1.0], [1, 1, 1, 0, 0]) == pytest.approx(1 / 5)


def test_dimensions_are_scored_on_seven_and_eight_classes_with_intervals():
    labels = ["Workplace"] * 80 + ["Governance"] * 20 + ["No dimension"] * 100
    examples = [
        Example(Post(EntityProfile("A"), "", language=language), {Task.DIMENSION: label})
        for label, language in zip(labels, ["en"] * 80 + ["es"] * 120, strict=True)
    ]
    preference = [{"No dimension": 2, "Workplace": 1}.get(c, 0) for c in CLASSES[Task.DIMENSION]]
    seven, eight = results("m", Task.DIMENSION, examples, np.tile(preference, (200, 1)))

    assert (seven["posts"], seven["scores"]["accuracy"]) == (100, 0.8)
    assert (eight["posts"], eight["scores"]["accuracy"]) == (200, 0.5)
    assert seven["intervals"]["accuracy"] == pytest.approx((0.72, 0.88), abs=0.015)
    assert seven["by_language"]["en"]["scores"]["accuracy"] == 1
    printed = as_text(tables([seven, eight])[0])
    assert "Dimensions, 7 classes (100 posts)" in printed
    assert "Language: es (20 posts)" in printed
