import pytest

from classifier.evaluation.baselines import BASELINES, baseline_scores
from classifier.evaluation.comparison import cross_validation
from classifier.posts import EntityProfile, Example, Post
from classifier.tasks import CLASSES, Task
from tests.papers.toy_wiki import ToyWiki

BANK = EntityProfile("Northbank")
WIKI = ToyWiki(
    {"Crime": [], "Job": []},
    abstracts={"Crime": "Fraud and bribery are crimes.", "Job": "A job has a salary and overtime."},
)


def answers(baseline, labels, texts, wiki=WIKI):
    examples = [Example(Post(BANK, text), {Task.DIMENSION: label}) for text, label in labels]
    scores = baseline_scores(
        baseline, Task.DIMENSION, examples, [Post(BANK, t) for t in texts], wiki
    )
    return [CLASSES[Task.DIMENSION][code] for code in scores.argmax(axis=1)]


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [
        ("largest-class", ["Workplace", "Workplace"]),
        ("bag-of-words", ["Governance", "Workplace"]),
        ("esa", ["Governance", "Governance"]),
    ],
)
def test_only_esa_knows_that_bribery_is_like_fraud(baseline, expected):
    labels = [("fraud", "Governance")] * 4 + [("salary", "Workplace"), ("hi", "Workplace")] * 4
    assert answers(baseline, labels, ["fraud", "bribery"]) == expected


@pytest.mark.parametrize("wiki", [None, ToyWiki({"Crime": []})])
@pytest.mark.parametrize("baseline", BASELINES)
def test_wordless_posts_and_no_abstracts_are_no_error(baseline, wiki):
    labels = [("!", "Workplace"), ("?", "Workplace"), ("…", "Governance")]
    assert answers(baseline, labels, ["fraud"], wiki) == ["Workplace"]


def test_folds_keep_retweets_with_their_original():
    texts = [f"{prefix}story {n}" for n in range(10) for prefix in ("", "RT @fan: ")]
    splits = cross_validation([Example(Post(BANK, text), {}) for text in texts], 3)
    assert sorted(row for _, tested in splits for row in tested) == list(range(20))
    for fitted, tested in splits:
        assert not {row // 2 for row in fitted} & {row // 2 for row in tested}
