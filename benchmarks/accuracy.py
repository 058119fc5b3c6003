"""The classifier's accuracy on the dev sets, against each target.

    python -m benchmarks.accuracy [--data ../shared/data] [--wikipedia SNAPSHOT] [--only CASE...]

About five minutes on one core.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from benchmarks.accuracy_trials import (
    Labelled,
    audit_coverage,
    corrections_gain,
    queue_curve,
    score,
)
from classifier.context import with_contexts
from classifier.encoder import Encoder, unit_vectors
from classifier.evaluation.datasets import read_examples
from classifier.model import Model
from classifier.posts import Example
from classifier.tasks import Task
from classifier.training import train
from wikidata_index.snapshot import Wiki, Wikipedia

ROOT = Path(__file__).resolve().parents[1]
Rows = Iterator[tuple[str, str, str]]  # the case, what was measured, the target


class Bench:
    def __init__(self, data: Path, wikipedia: Wikipedia | None, encoder: Encoder) -> None:
        self.data, self.wikipedia, self.encoder = data, wikipedia, encoder
        self.table = cache(self._table)

    def _table(self, name: str) -> Labelled:
        entities = self.data / ("weps" if name.startswith("weps") else "replab") / "entities.csv"
        return self.prepared(read_examples(self.data / f"{name}.csv.gz", entities))

    def prepared(self, examples: list[Example]) -> Labelled:
        posts = [example.post for example in examples]
        embeddings = self.encoder.embed(posts)
        posts = with_contexts(posts, embeddings, self.encoder, self.wikipedia)
        examples = [Example(post, old.labels) for post, old in zip(posts, examples, strict=True)]
        return Labelled(examples, embeddings, self.wikipedia)

    @cached_property
    def replab_model(self) -> Model:
        return self.table("replab/train").fit()


def _shown(scores: dict[str, float], *names: str) -> str:
    return ", ".join(f"{scores[name]:.3f}" for name in names)


def dimensions(bench: Bench) -> Rows:
    models = {"no labels": Model.starter(), "trained": bench.table("dimensions/train").fit()}
    for name, model in models.items():
        scores = score(model, bench.table("dimensions/dev"), Task.DIMENSION)
        case = f"dimensions, {name}"
        yield f"{case}: accuracy, macro-F1", _shown(scores, "accuracy", "macro_f1"), "0.80, 0.72"
        yield f"{case}: calibration error", _shown(scores, "calibration"), "under 0.05"


def replab(bench: Bench) -> Rows:
    for name, model in {"no labels": Model.starter(), "trained": bench.replab_model}.items():
        for task, title, measures, target in (
            (Task.RELEVANCE, "F(R,S), accuracy", ("f", "accuracy"), "0.59, 0.95"),
            (Task.POLARITY, "macro-F1, accuracy", ("macro_f1", "accuracy"), "0.68"),
        ):
            scores = score(model, bench.table("replab/dev"), task)
            case = f"RepLab {task}, {name}"
            yield f"{case}: {title}", _shown(scores, *measures), target * (name == "trained")
            yield f"{case}: calibration error", _shown(scores, "calibration"), "under 0.05"


def weps(bench: Bench) -> Rows:
    scores = score(Model.starter(), bench.table("weps/dev"), Task.RELEVANCE)
    case = "WePS relevance, no labels"
    yield f"{case}: accuracy, related kept", _shown(scores, "accuracy", "kept"), "0.85, 0.90"
    yield f"{case}: calibration error", _shown(scores, "calibration"), "under 0.05"


def left_out(bench: Bench) -> Rows:
    """Needs PyTorch and four builds, so it shows what `starter_build left-out` last measured."""
    results = json.loads((ROOT / "starter_build/left-out.json").read_text())
    for task, target in ((Task.DIMENSION, "0.75"), (Task.POLARITY, "0.70")):
        mean = np.mean(list(results[task].values()))
        yield f"{task}, each source left out (as last built): accuracy", f"{mean:.3f}", target


def queue(bench: Bench) -> Rows:
    pool, dev = bench.table("replab/train"), bench.table("replab/dev")
    everything = score(bench.replab_model, dev, Task.RELEVANCE)
    yield "relevance, all ~700 labels: accuracy, F(R,S)", _shown(everything, "accuracy", "f"), ""
    for count, model in queue_curve(pool, range(100, 301, 100)):
        scores = score(model, dev, Task.RELEVANCE)
        target = "the same" * (count == 200)
        yield f"relevance, {count} from the queue", _shown(scores, "accuracy", "f"), target


def corrections(bench: Bench) -> Rows:
    for name, task, by_entity in (
        ("dimensions/dev", Task.DIMENSION, False),
        ("replab/dev", Task.POLARITY, True),
        ("replab/dev", Task.RELEVANCE, True),
        ("weps/dev", Task.RELEVANCE, True),
    ):
        gains = [corrections_gain(bench.table(name), task, n, by_entity) for n in (5, 20, 100)]
        shown = ", ".join(f"{gain:+.4f}" for gain in gains)
        yield f"{name} {task}: accuracy gained by 5, 20, 100 corrections", shown, "no loss"


def audits(bench: Bench) -> Rows:
    for size in (30, 100, 300):
        coverage = audit_coverage(bench.table("dimensions/dev"), Task.DIMENSION, size)
        shown = f"{coverage.mean():.3f}, {coverage.min():.3f}"
        yield f"audits of {size}: coverage, mean and worst dimension", shown, "0.93"


def speed(bench: Bench) -> Rows:
    dev = bench.table("replab/dev")
    sample = dev.subset(np.random.default_rng(0).permutation(len(dev.examples))[:5000])
    dimension = [example.labels for example in bench.table("dimensions/train").examples] * 2
    # Every post gets a label of all three tasks. That the dimensions are other posts' is harder.
    examples = [
        Example(example.post, {**example.labels, **labels})
        for example, labels in zip(sample.examples, dimension, strict=False)
    ]
    start = time.process_time()
    model = train(examples, sample.embeddings, bench.wikipedia)
    yield "retraining on 5,000 posts, three tasks", f"{time.process_time() - start:.1f} s", "10 s"
    steps: dict[str, Callable[[], object]] = {
        "embedding": lambda: bench.encoder.embed(sample.posts),
        "predicting, starter": lambda: sample.predict(Model.starter()),
        "predicting, trained": lambda: sample.predict(model),
    }
    for name, step in steps.items():
        start = time.process_time()
        step()
        yield f"{name}: CPU time a post", f"{(time.process_time() - start) / 5:.3f} ms", ""


def languages(bench: Bench) -> Rows:
    """The same model-written posts in each language, in the same order."""
    examples = read_examples(ROOT / "starter_build/data/languages-test.csv")
    tables = {
        language: bench.prepared([each for each in examples if each.post.language == language])
        for language in dict.fromkeys(each.post.language for each in examples)
    }
    for language, table in tables.items():
        tasks = (Task.DIMENSION, Task.POLARITY)
        figures = [score(Model.starter(), table, task)["accuracy"] for task in tasks]
        nearest = unit_vectors(table.embeddings) @ unit_vectors(tables["en"].embeddings).T
        figures.append(np.mean(nearest.argmax(axis=1) == np.arange(len(nearest))))
        shown = ", ".join(f"{figure:.2f}" for figure in figures)
        yield f"{language}: dimension, polarity, English version found", shown, ""


CASES = {
    case.__name__: case
    for case in (dimensions, replab, weps, left_out, queue, corrections, audits, speed, languages)
}


def main() -> None:
    parser = argparse.ArgumentParser(description="The classifier's accuracy on the dev sets.")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data")
    parser.add_argument("--wikipedia", type=Path, help="the folder of one wiki's snapshot")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    options = parser.parse_args()
    wikipedia = Wikipedia({"en": Wiki(options.wikipedia)}) if options.wikipedia else None
    bench = Bench(options.data, wikipedia, Encoder.load(user_cache_path("repweb")))
    print(f"{'Case':<72}{'Measured':<28}Target")
    for name in options.only:
        for case, measured, target in CASES[name](bench):
            print(f"{case:<72}{measured:<28}{target}", flush=True)


if __name__ == "__main__":
    main()
