import json

import numpy as np
import pytest
import safetensors.numpy
from scipy.sparse import random_array

from classifier.papers import forest
from classifier.papers.dominance import CategoryChoices
from classifier.papers.methods import fit_method, load_method
from classifier.posts import EntityProfile, Example, Post
from classifier.tasks import CLASSES, DIMENSION_METHODS, FILTER_METHODS, Task
from tests.papers.toy_wiki import ToyWiki, two_jaguars

FORESTS, SVMS = DIMENSION_METHODS[1:], FILTER_METHODS[1:]
JAGUAR = EntityProfile("Jaguar", domain="cars", wikipedia="Jaguar (car maker)")
BANK = EntityProfile("Northbank", domain="banks")
ARTICLES = {
    "Fraud": ["Crimes"],
    "Bribery": ["Crimes"],
    "Salary": ["Employment"],
    "Overtime": ["Employment"],
}
WIKI = ToyWiki(ARTICLES)


def examples(entity, task, labels):
    return [Example(Post(entity, text), {task: label}) for text, label in labels.items()] * 8


DIMENSIONS = examples(BANK, Task.DIMENSION, {"fraud": "Governance", "salary": "Workplace"})
RELEVANCE = examples(
    JAGUAR,
    Task.RELEVANCE,
    {
        "the Jaguar saloon": "related",
        "Jaguar of Coventry": "related",
        "a jaguar in the rainforest": "unrelated",
        "jaguar stalks prey": "unrelated",
    },
)


def answers(model, entity, texts, wiki):
    probabilities = model.predict_proba([Post(entity, text) for text in texts], wiki)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    return [CLASSES[model.task][code] for code in probabilities.argmax(axis=1)]


def stored(model):
    description, arrays = model.state()
    saved = safetensors.numpy.save(arrays)
    return load_method(json.loads(json.dumps(description)), safetensors.numpy.load(saved))


@pytest.mark.parametrize("method", FORESTS)
def test_a_stored_forest_knows_unseen_words_on_a_renumbered_index(method):
    model = stored(fit_method(method, DIMENSIONS, WIKI))
    reloaded = ToyWiki(dict(reversed(ARTICLES.items())))
    assert answers(model, BANK, ["bribery", "overtime"], reloaded) == ["Governance", "Workplace"]
    [(kind, name, weight)] = model.reasons(Post(BANK, "bribery"), reloaded, "Governance")
    assert (kind, name) == ("category", "Crimes")
    assert weight > 0


def test_each_domain_has_its_own_forest_and_a_new_domain_uses_all():
    cars = examples(JAGUAR, Task.DIMENSION, {"fraud": "Leadership", "salary": "Workplace"})
    model = fit_method(FORESTS[0], DIMENSIONS + cars, WIKI)
    assert answers(model, BANK, ["fraud"], WIKI) == ["Governance"]
    assert answers(model, JAGUAR, ["fraud"], WIKI) == ["Leadership"]
    assert answers(model, EntityProfile("New"), ["salary"], WIKI) == ["Workplace"]


def test_training_obeys_pins_and_bans():
    choices = CategoryChoices(pinned=frozenset({"Unseen"}), banned=frozenset({"Crimes"}))
    assert fit_method(FORESTS[1], DIMENSIONS, WIKI, choices).categories == ["Employment", "Unseen"]


def test_the_stored_forest_predicts_as_scikit_learn_does():
    features = random_array((200, 12), density=0.3, rng=0, format="csr", dtype=np.float32)
    codes = (features[:, [0]].toarray()[:, 0] > 0) + (features[:, [5]].toarray()[:, 0] > 0.5) * 1
    reference = forest.unfitted_forest(200).fit(features, codes)
    fitted = forest.Forest.fit(features, codes, 3)
    assert fitted.predict_proba(features) == pytest.approx(
        reference.predict_proba(features), abs=1e-3
    )


@pytest.mark.parametrize("method", ["cirg-1", "cirg-2", "cirg-4", "cirg-5"])
def test_graph_runs_tell_the_jaguars_apart_by_words_they_never_saw(method):
    wiki = two_jaguars()
    model = stored(fit_method(method, RELEVANCE, wiki))
    texts = ["Jaguar engine", "Jaguar showroom", "jaguar cub", "jaguar at the zoo"]
    assert answers(model, JAGUAR, texts, wiki) == ["related"] * 2 + ["unrelated"] * 2


@pytest.mark.parametrize("method", ["cirg-3", "cirg-6"])
def test_score_runs_use_only_the_scores(method):
    wiki = two_jaguars()
    model = stored(fit_method(method, RELEVANCE, wiki))
    assert answers(model, JAGUAR, ["Jaguar engine", "jaguar cub"], wiki) == ["related", "unrelated"]
    reasons = model.reasons(Post(JAGUAR, "Jaguar engine"), wiki, "related")
    assert {kind for kind, _, _ in reasons} == {"score"}


@pytest.mark.parametrize("wiki", [None, WIKI])
@pytest.mark.parametrize("method", FORESTS + SVMS)
def test_one_label_is_enough_with_or_without_wikipedia(method, wiki):
    labels = {Task.DIMENSION: "Workplace", Task.RELEVANCE: "unrelated"}
    model = stored(fit_method(method, [Example(Post(BANK, "hello"), labels)], wiki))
    expected = "Workplace" if method in FORESTS else "related"
    assert answers(model, JAGUAR, ["fraud", ""], wiki) == [expected] * 2
    assert model.predict_proba([], wiki).shape == (0, len(CLASSES[model.task]))
    assert model.reasons(Post(BANK, "fraud"), wiki, expected) == []


@pytest.mark.parametrize("method", FORESTS + SVMS)
def test_no_usable_label_gives_no_model(method):
    assert fit_method(method, examples(BANK, Task.DIMENSION, {"hi": "No dimension"}), WIKI) is None
