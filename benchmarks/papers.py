"""The speed of the papers' features on one core, and the choice of their free settings.

    python -m benchmarks.papers speed|settings [--data ../shared/data]

Both read the installation's Wikipedia, so run load_wikipedia first, and only training files.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from unittest.mock import patch

import django
from threadpoolctl import threadpool_limits

from classifier.evaluation.comparison import Split
from classifier.evaluation.datasets import read_examples
from classifier.evaluation.metrics import classification_scores, confusion, filtering_scores
from classifier.papers import dimension_runs, filter_runs, forest
from classifier.papers.chunking import chunk
from classifier.papers.dominance import dominant_categories, with_dimension
from classifier.papers.link_graph import graph_features
from classifier.papers.methods import fit_method
from classifier.papers.phrase_counts import rows_by
from classifier.papers.relatedness import relatedness_features
from classifier.posts import Example, Post
from classifier.tasks import CLASSES, DIMENSIONS
from classifier.wikipedia import Wikipedia
from repweb.cli import configure_process

BATCH = 2000


def speed(dimensions: list[Example], replab: list[Example], wikipedia: Wikipedia) -> None:
    posts = [example.post for example in replab]
    categories = dominant_categories(dimensions, wikipedia)
    wiki = wikipedia.for_language("")
    assert wiki is not None
    cases: dict[str, Callable[[Sequence[Post]], object]] = {
        f"chunking and relatedness to {len(categories)} taxonomies (target 20,000)": (
            lambda some: relatedness_features(some, categories, wikipedia)
        ),
        "chunking with offsets": lambda some: [chunk(post.text, wiki) for post in some],
        "graph features, first time": lambda some: graph_features(some, wikipedia),
        "graph features, cached": lambda some: graph_features(some, wikipedia),
    }
    print(f"{len(posts):,} tweets, in batches of {BATCH:,}; tweets a second of processor time")
    for name, case in cases.items():
        started = time.process_time()
        for start in range(0, len(posts), BATCH):
            case(posts[start : start + BATCH])
        print(f"{len(posts) / (time.process_time() - started):>9,.0f}  {name}")


def periods(examples: list[Example], count: int) -> list[Split]:
    """RepLab tests on a later period, so folds are stretches of each entity's time, not random."""
    period = {
        row: place * count // len(rows)
        for rows in rows_by(example.post.entity.name for example in examples).values()
        for place, row in enumerate(rows)
    }
    return [
        ([r for r in period if period[r] != held], [r for r in period if period[r] == held])
        for held in range(count)
    ]


def settings(dimensions: list[Example], replab: list[Example], wikipedia: Wikipedia) -> None:
    def answers(method: str, examples: list[Example], splits: list) -> tuple[list, list, list]:
        gold, predicted, entities = [], [], []
        for fitted, tested in splits:
            model = fit_method(method, [examples[row] for row in fitted], wikipedia)
            assert model is not None
            chances = model.predict_proba([examples[row].post for row in tested], wikipedia)
            predicted += [CLASSES[model.task][code] for code in chances.argmax(axis=1)]
            gold += [examples[row].labels[model.task] for row in tested]
            entities += [examples[row].post.entity.name for row in tested]
        return gold, predicted, entities

    seven = with_dimension(dimensions)
    for count, split in product((50, 200, 600, 2000), (5, 30)):
        with (
            patch.object(dimension_runs, "FOREST_PER_DIMENSION", count),
            patch.object(forest, "SMALLEST_SPLIT", split),
        ):
            gold, predicted, _ = answers("relative-associativity", seven, periods(seven, 3))
        scores = classification_scores(confusion(gold, predicted, DIMENSIONS))
        print(
            f"{count} categories a dimension, nodes of {split} or more split: "
            f"accuracy {scores['accuracy']:.3f}, macro-F1 {scores['macro_f1']:.3f}"
        )

    for cost in (0.01, 1.0):
        with patch.object(filter_runs, "SVM_COST", cost):
            scores = filtering_scores(*answers("cirg-1", replab, periods(replab, 2)))
        print(f"cirg-1, C = {cost}: F(R,S) {scores['f']:.3f}, accuracy {scores['accuracy']:.3f}")


def installed_wikipedia() -> Wikipedia:
    configure_process()
    django.setup()
    from repweb.runtime import schema
    from repweb.runtime.lease import server_lease
    from repweb.wikipedia.index import current_wikipedia

    with server_lease(broker=False):
        schema.migrate()
        wikipedia = current_wikipedia()
    if wikipedia.for_language("") is None:
        raise SystemExit("No Wikipedia is loaded. Run load_wikipedia first.")
    return wikipedia


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "settings"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    entities = options.data / "replab/entities.csv"
    dimensions, replab = (
        read_examples(options.data / name / "train.csv.gz", entities)
        for name in ("dimensions", "replab")
    )
    with threadpool_limits(1):
        run = speed if options.what == "speed" else settings
        run(dimensions, replab, installed_wikipedia())


if __name__ == "__main__":
    main()
