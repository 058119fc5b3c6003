import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from classifier import model as model_module
from classifier.context import DESCRIBED, NO_CONTEXT, context_of, with_contexts
from classifier.encoder import STARTER_DIR, organisation_odds
from classifier.evaluation.datasets import read_examples
from classifier.model import Methods, Model, UnreadableModel
from classifier.naming import SIGNS, NameReader, usual_name
from classifier.papers.dominance import CategoryChoices
from classifier.posts import EntityProfile, Example, Post
from classifier.review import review_order, uncertainty
from classifier.tasks import CLASSES, Task
from classifier.training import Background, Settings, train
from classifier.validation import cross_validate, duplicate_groups
from tests.papers.toy_wiki import ToyWiki, two_jaguars

SAMPLE = Path(__file__).parents[2] / "repweb/sample/data"
JAGUAR = EntityProfile("Jaguar", "Jaguar Cars", domain="cars", wikipedia="Jaguar (car maker)")
NORVALE = EntityProfile("Norvale", domain="banking")
CARS = [
    "My Jaguar saloon has a lovely engine and drives so smoothly",
    "Test drove the new Jaguar at the showroom, what a car",
    "Jaguar Cars will build an electric engine in Coventry",
    "El nuevo coche de Jaguar tiene un motor potente",
]
CATS = [
    "A jaguar cub was born at the zoo, such a cute animal",
    "Saw a wild jaguar stalk its prey in the rainforest",
    "The jaguar is my favourite big cat after the tiger",
]


def answers(model, encoder, posts, task, wikipedia=None):
    chances = model.predict(posts, encoder.embed(posts), wikipedia)[task]
    return [CLASSES[task][code] for code in chances.argmax(axis=1)]


def fit(encoder, examples, *arguments):
    return train(examples, encoder.embed([example.post for example in examples]), *arguments)


@pytest.fixture(scope="module")
def sample(encoder):
    posts = [each.post for each in read_examples(SAMPLE / "posts.csv", SAMPLE / "entities.csv")]
    embeddings = encoder.embed(posts)
    return Background(with_contexts(posts, embeddings, encoder, None), embeddings)


@pytest.fixture(scope="module")
def jaguar_examples():
    verdicts = [{Task.RELEVANCE: "related", Task.DIMENSION: "Products & Services"}] * len(CARS)
    verdicts[2] = {Task.RELEVANCE: "related", Task.DIMENSION: "Innovation"}
    verdicts += [{Task.RELEVANCE: "unrelated"}] * len(CATS)
    return [
        Example(Post(JAGUAR, text, "quillfeather77", "en"), labels)
        for text, labels in zip(CARS + CATS, verdicts, strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "dimension", "polarity"),
    [
        ("Regulator fines Norvale 40m for misleading savers", "Governance", "negative"),
        ("Norvale despedirá a 900 empleados, huelga convocada", "Workplace", "negative"),
        ("Norvale profits jump 20% and shares soar", "Performance", "positive"),
        ("Love the new Norvale app, paying is so easy", "Products & Services", "positive"),
        ("Norvale dona un millón a los niños del hospital", "Citizenship", "positive"),
    ],
)
def test_the_starter_reads_plain_cases(encoder, text, dimension, polarity):
    posts = [Post(NORVALE, text)]
    assert answers(Model.starter(), encoder, posts, Task.DIMENSION) == [dimension]
    assert answers(Model.starter(), encoder, posts, Task.POLARITY) == [polarity]


def test_the_encoder_reads_the_word_that_is_the_entitys_name(encoder):
    text = "Norvale closed my account, so I went to feed the alpaca"
    bank, animal = organisation_odds(
        encoder.embed([Post(EntityProfile(name), text) for name in ("Norvale", "Alpaca")])
    )
    assert bank > 0 > animal


def test_labels_choose_whether_a_plain_mention_is_positive(sample):
    rows = np.arange(0, len(sample.posts), 4)
    strict = Model.starter().predict(*sample)[Task.POLARITY].argmax(axis=1)

    def leniency(classes):
        examples = [Example(sample.posts[r], {Task.POLARITY: classes[strict[r]]}) for r in rows]
        return Model.from_bytes(train(examples, sample.embeddings[rows]).to_bytes()).leniency

    assert leniency(["positive", "neutral", "negative"]) == 0
    assert leniency(["positive", "positive", "negative"]) > 0.5


def test_the_starter_fits_in_the_repository():
    assert sum(path.stat().st_size for path in STARTER_DIR.iterdir()) < 25e6


@pytest.mark.parametrize("from_wikipedia", [False, True])
def test_a_description_or_an_article_ranks_posts_without_labels(encoder, from_wikipedia):
    entity = replace(JAGUAR, domain="", description="" if from_wikipedia else "British car maker")
    posts = [Post(entity, text) for text in CARS + CATS]
    wikipedia = two_jaguars() if from_wikipedia else None
    posts = with_contexts(posts, encoder.embed(posts), encoder, wikipedia)
    assert context_of(posts[0].entity).knowledge == DESCRIBED
    related = Model.starter().predict(posts, encoder.embed(posts))[Task.RELEVANCE][:, 0]
    assert related[:4].min() > max(related[4:].max(), 0.9)
    if from_wikipedia:  # which also describes the cat
        assert related[4:].min() < 0.5


def test_the_starter_hides_the_animals_and_keeps_the_banks(sample):
    chances = Model.starter().predict(*sample)[Task.RELEVANCE]
    hidden = [post for post, row in zip(sample.posts, chances, strict=True) if row.argmax()]
    names = [post.entity.name for post in hidden]
    assert names.count("Alpaca") >= 25
    assert len(names) - names.count("Alpaca") <= 0.03 * len(sample.posts)


@pytest.mark.parametrize("with_context", [False, True])
def test_a_bare_name_keeps_its_posts_visible(encoder, sample, with_context):
    own = [post for post in sample.posts if post.entity.name == "Almedra"]
    posts = [replace(post, entity=EntityProfile("Almedra")) for post in own]
    if with_context:
        posts = with_contexts(posts, encoder.embed(posts), encoder, None)
    assert answers(Model.starter(), encoder, posts, Task.RELEVANCE).count("unrelated") <= 2


@pytest.mark.parametrize("size", [1, 3, 10])
def test_a_handful_of_posts_stays_visible(encoder, sample, size):
    entity = EntityProfile("Almedra", description="Savings and loans")
    own = [replace(post, entity=entity) for post in sample.posts if post.entity.name == "Almedra"]
    for start in range(0, 150, 10):
        posts = own[start : start + size]
        posts = with_contexts(posts, encoder.embed(posts), encoder, None)
        assert set(answers(Model.starter(), encoder, posts, Task.RELEVANCE)) == {"related"}


def test_an_entitys_own_posts_stay_visible_though_its_handle_is_unknown(encoder, sample):
    entity = EntityProfile("Almedra", description="A bank")
    texts = [post.text for post in sample.posts if post.entity.name == "Almedra"]
    posts = [Post(entity, text, "AlmedraNews") for text in texts]
    posts = with_contexts(posts, encoder.embed(posts), encoder, None)
    assert answers(Model.starter(), encoder, posts, Task.RELEVANCE).count("unrelated") <= 2


@pytest.mark.parametrize("name", ["AC/DC", "C++ (x", "3M", "É", "株式会社", "*"])
def test_any_name_works_even_with_a_damaged_context(encoder, name):
    entity = EntityProfile(name, context=b"not a context")
    assert context_of(entity).knowledge == NO_CONTEXT
    posts = [Post(entity, text) for text in ("", f"{name} is fine", "\ud83d\x00")]
    embeddings = encoder.embed(posts)
    for batch in (posts, with_contexts(posts, embeddings, encoder, None)):
        for chances in Model.starter().predict(batch, embeddings).values():
            assert np.allclose(chances.sum(axis=1), 1, atol=1e-5)


def test_signs_in_the_wording():
    entity = EntityProfile("Alpaca Airways Ltd", handles=("flyalpaca",))
    assert usual_name(entity, ["alpaca is late", "an Alpaca flight"]) == "alpaca"
    texts = ["thanks @FlyAlpaca", "I'm at Alpaca Ranch", "my alpaca sweater"]
    signs = NameReader(entity, "alpaca", "").read([Post(entity, text) for text in texts])
    assert [[SIGNS[column] for column in np.flatnonzero(row)] for row in signs] == [
        ["the full name, an alias or an own account", "the name inside a longer word"],
        ["the name followed by another name"],
        ["the name in lower case"],
    ]


def test_predictions_do_not_depend_on_chunks(sample, monkeypatch):
    whole = Model.starter().predict(*sample)
    monkeypatch.setattr(model_module, "CHUNK", 37)
    backwards = Model.starter().predict(sample.posts[::-1], sample.embeddings[::-1])
    for task in Task:
        assert np.allclose(whole[task], backwards[task][::-1], atol=1e-4)


def test_no_labels_give_the_starter(sample):
    model = Model.from_bytes(train([], sample.embeddings[:0]).to_bytes())
    for task, chances in model.predict(*sample).items():
        assert (chances == Model.starter().predict(*sample)[task]).all()
    assert model.predict([], sample.embeddings[:0])[Task.DIMENSION].shape == (0, 8)


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("anchored", [False, True])
@pytest.mark.parametrize(
    ("task", "label"),
    [(Task.RELEVANCE, "unrelated"), (Task.DIMENSION, "Innovation"), (Task.POLARITY, "neutral")],
)
def test_scattered_corrections_do_not_overturn_the_rest(sample, task, label, anchored, count):
    code, before = CLASSES[task].index(label), Model.starter().predict(*sample)[task]
    rows = np.flatnonzero(before.argmax(axis=1) != code)[::15][:count]
    examples = [Example(sample.posts[row], {task: label}) for row in rows]
    extra = {"background": sample} if anchored else {}
    after = train(examples, sample.embeddings[rows], **extra).predict(*sample)[task]
    assert (after[rows, code] > before[rows, code]).all()
    assert np.mean(after.argmax(axis=1) == before.argmax(axis=1)) > 0.8


def test_corrections_with_a_pattern_carry_over(encoder, sample):
    entity = sample.posts[0].entity
    openings = (
        "Great game in",
        "Who will win",
        "Tickets for",
        "Watching",
        "Final score in",
        "Off to",
    )
    posts = [
        Post(entity, f"{words} the {entity.name} Cup {n}") for words in openings for n in "ABC"
    ]
    model = fit(
        encoder,
        [Example(p, {Task.RELEVANCE: "unrelated"}) for p in posts],
        None,
        Settings(),
        sample,
    )
    text = f"What a goal in the {entity.name} Cup"
    own, other = Post(entity, text), Post(replace(entity, name="Other"), text)
    assert answers(model, encoder, [own], Task.RELEVANCE) == ["unrelated"]
    untouched = [
        m.predict([other], encoder.embed([other]))[Task.RELEVANCE] for m in (model, Model())
    ]
    assert np.allclose(*untouched, atol=1e-3)


def test_learning_without_the_starter(encoder, jaguar_examples):
    model = fit(encoder, jaguar_examples, None, Settings(use_starter=False))
    posts = [
        Post(JAGUAR, "Jaguar engine and saloon review"),
        Post(JAGUAR, "a jaguar cub in the zoo"),
    ]
    assert answers(model, encoder, posts, Task.RELEVANCE) == ["related", "unrelated"]
    assert np.allclose(model.predict(posts, encoder.embed(posts))[Task.POLARITY], 1 / 3)


@pytest.mark.parametrize("methods", [Methods(), Methods("cirg-1", "associativity")])
def test_a_stored_model_predicts_the_same(encoder, jaguar_examples, methods):
    wiki, posts = two_jaguars(), [example.post for example in jaguar_examples]
    model = fit(encoder, jaguar_examples, wiki, Settings(**methods._asdict()))
    stored = Model.from_bytes(model.to_bytes())
    assert stored.methods_for(JAGUAR) == methods
    assert stored.categories == model.categories != []
    for task, chances in stored.predict(posts, encoder.embed(posts), wiki).items():
        assert np.allclose(
            chances, model.predict(posts, encoder.embed(posts), wiki)[task], atol=1e-3
        )
    assert all(stored.explain(posts[0], encoder.embed(posts)[0], wiki).values())
    assert stored.predict(posts, encoder.embed(posts), None)[Task.DIMENSION].shape == (7, 8)


def test_a_model_holds_no_text_and_no_author(encoder, jaguar_examples):
    stored = fit(encoder, jaguar_examples).to_bytes()
    assert b"quillfeather77" not in stored
    assert b"rainforest" not in stored


def test_methods_are_per_entity_and_fall_back_without_labels(encoder, jaguar_examples):
    settings = Settings(entity_methods={"Jaguar": Methods("cirg-2", "associativity")})
    model = fit(encoder, jaguar_examples, two_jaguars(), settings)
    assert model.methods_for(JAGUAR) == ("cirg-2", "associativity")
    assert model.methods_for(NORVALE) == ("hybrid", "hybrid")
    model = fit(encoder, jaguar_examples[4:], two_jaguars(), settings)
    assert model.methods_for(JAGUAR).dimension_method == "hybrid"


def test_pins_bans_and_the_wikipedia_switch(encoder, jaguar_examples):
    choices = CategoryChoices(frozenset({"Habitats"}), frozenset({"Car parts"}))
    categories = fit(encoder, jaguar_examples, two_jaguars(), Settings(choices=choices)).categories
    assert "Habitats" in categories
    assert "Car parts" not in categories
    assert not fit(
        encoder, jaguar_examples, two_jaguars(), Settings(use_wikipedia=False)
    ).categories


def test_bad_input_is_named(encoder, monkeypatch):
    with pytest.raises(ValueError, match="Unknown method 'svm'"):
        Settings(filter_method="svm")
    with pytest.raises(ValueError, match="'great' is not a class of polarity"):
        fit(encoder, [Example(Post(NORVALE, "x"), {Task.POLARITY: "great"})])
    with pytest.raises(ValueError, match="1 posts need embeddings"):
        Model.starter().predict([Post(NORVALE, "x")], encoder.embed_descriptions(["x", "y"]))
    stored = Model.starter().to_bytes()
    for damaged in (b"", b"junk" * 9, stored[:-5]):
        with pytest.raises(UnreadableModel):
            Model.from_bytes(damaged)
    monkeypatch.setattr(model_module, "encoder_version", lambda: "newer")
    with pytest.raises(UnreadableModel, match="encoder newer"):
        Model.from_bytes(stored)


def test_reasons_add_up_to_the_prediction(encoder, jaguar_examples):
    wiki, post = two_jaguars(), jaguar_examples[2].post
    model, embedding = fit(encoder, jaguar_examples, wiki), encoder.embed([post])
    kinds = set()
    for task, chances in model.predict([post], embedding, wiki).items():
        *others, best = np.sort(chances[0])
        lead = np.log(best) - np.average(np.log(others), weights=others)
        reasons = model.reasons(post, embedding[0], wiki, task)
        assert sum(reason.weight for reason in reasons) == pytest.approx(lead, abs=1e-3)
        kinds |= {reason.kind for reason in reasons}
    assert kinds >= {"word", "meaning", "category", "graph", "cue", "author", "prior"}


def test_the_telling_word_is_named(encoder):
    post = Post(NORVALE, "They say Norvale faces a lawsuit this week")
    reasons = Model.starter().explain(post, encoder.embed([post])[0])[Task.DIMENSION]
    assert next(reason.name for reason in reasons if reason.kind == "word") == "lawsuit"


def test_cross_validation_cannot_score_by_copies(encoder, sample):
    # The labels are random, so only a copy in another fold could give one away.
    labels = np.random.default_rng(0).choice(CLASSES[Task.POLARITY], 60).tolist()
    examples = [
        Example(replace(post, text=f"RT @u{copy}: {post.text}"), {Task.POLARITY: label})
        for post, label in zip(sample.posts[::9], labels, strict=False)
        for copy in range(8)
    ]
    embeddings = encoder.embed([example.post for example in examples])
    assert (np.ptp(duplicate_groups(embeddings).reshape(-1, 8), axis=1) == 0).all()
    scores = json.loads(json.dumps(cross_validate(examples, embeddings)))
    assert list(scores) == ["polarity"]
    assert scores["polarity"]["accuracy"] < 0.55
    assert np.sum(scores["polarity"]["confusion"]) == scores["polarity"]["labels"] == 480
    assert cross_validate(examples[:8], embeddings[:8]) == cross_validate([], embeddings[:0]) == {}


def test_the_queue_prefers_doubt_repeats_and_variety(encoder):
    embeddings = encoder.embed_descriptions(
        [CARS[0], CARS[0] + "!", CATS[0], "Fined for tax fraud"]
    )
    doubt = uncertainty(np.array([[0.5, 0.5], [0.52, 0.48], [0.7, 0.3], [0.99, 0.01]]))
    assert review_order(doubt, embeddings, limit=2) == [0, 2]
    assert review_order(doubt, embeddings, copies=np.array([1, 1, 200, 1]))[0] == 2
    assert review_order(doubt, embeddings, labelled=embeddings[:1])[0] == 2
    assert sorted(review_order(doubt, embeddings)) == [0, 1, 2, 3]
    assert review_order(doubt[:0], embeddings[:0]) == []


@pytest.mark.parametrize("methods", [("hybrid", "hybrid"), ("cirg-2", "associativity")])
def test_a_model_gives_the_same_answers_on_a_renumbered_wikipedia(
    encoder, jaguar_examples, methods, monkeypatch
):
    settings = Settings(filter_method=methods[0], dimension_method=methods[1])
    first = two_jaguars()
    model = Model.from_bytes(fit(encoder, jaguar_examples, first, settings).to_bytes())
    assert model.categories

    def backwards(articles, *others, **named):
        return ToyWiki(dict(reversed(articles.items())), *others, **named)

    monkeypatch.setattr("tests.papers.toy_wiki.ToyWiki", backwards)
    reloaded = two_jaguars()
    assert reloaded.title(0) != first.title(0)
    posts = [example.post for example in jaguar_examples]
    embeddings = encoder.embed(posts)
    before, after = (model.predict(posts, embeddings, wiki) for wiki in (first, reloaded))
    for task in Task:
        np.testing.assert_allclose(after[task], before[task], atol=1e-5)
