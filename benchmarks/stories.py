"""Scores story grouping against RepLab's `topic`, and threat against its `alert` priority.

    python -m benchmarks.stories [--data dev|train] [--tune]

Only tweets that RepLab's annotators found related have a topic, so only those are grouped.
Each baseline's threshold is the best on `train`, as the product's is; `--tune` finds them again.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np
from platformdirs import user_cache_path
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.product_posts import SHARED, replab
from classifier.context import with_contexts
from classifier.encoder import Encoder
from classifier.evaluation.datasets import read_entities
from classifier.model import Model
from classifier.posts import Post
from classifier.stories import grouping
from classifier.stories.sketches import Background, Sketches, word_buckets
from classifier.stories.threat import GRAVE_DIMENSIONS, threat
from classifier.tasks import CLASSES, NEGATIVE, Task
from repweb.mentions.copies import copy_key


@dataclass
class Case:
    """One entity's related tweets, oldest first."""

    rows: list[dict[str, str]]
    posts: list[Post]
    embeddings: np.ndarray

    def column(self, name: str) -> np.ndarray:
        return np.array([row[name] for row in self.rows])

    def sketches(self) -> Sketches:
        moments = [datetime.fromisoformat(row["created_at"]) for row in self.rows]
        return Sketches.of([post.text for post in self.posts], self.embeddings, moments)


def read_cases(data: str, encoder: Encoder) -> list[Case]:
    profiles = read_entities(SHARED / "replab" / "entities.csv")
    entities = defaultdict(list)
    for row in sorted(replab(data), key=lambda row: row["created_at"]):
        if row["topic"]:
            entities[row["entity"]].append(row)
    cases = []
    for name, rows in entities.items():
        posts = [Post(profiles[name], row["text"], row["author"], row["language"]) for row in rows]
        cases.append(Case(rows, posts, encoder.embed(posts)))
    return cases


def by_meaning(case: Case, daily: bool = False) -> np.ndarray:
    """The product's method, given everything in one upload or one upload a day."""
    entity = case.posts[0].entity
    background = Background(entity.name)
    keys = [copy_key(post.text) for post in case.posts]
    firsts = sorted({key: row for row, key in reversed(list(enumerate(keys)))}.values())
    sketches = case.sketches()
    stories: list[tuple[grouping.Known, list[int]]] = []  # with the keys of their texts
    for _, upload in groupby(firsts, lambda row: daily and case.rows[row]["created_at"][:10]):
        waiting = list(upload)
        for start in range(0, len(waiting), grouping.CHUNK_POSTS):
            rows = waiting[start : start + grouping.CHUNK_POSTS]
            texts = sketches[np.array(rows)]
            members = [*(held for _, held in stories), *([keys[row]] for row in rows)]
            groups = grouping.regroup([known for known, _ in stories], texts, background)
            changed = {row for group in groups for row in group.rows}
            stories = [story for row, story in enumerate(stories) if row not in changed] + [
                (
                    grouping.Known(group.sketch, group.texts),
                    [k for row in group.rows for k in members[row]],
                )
                for group in groups
            ]
    story_of = {key: number for number, (_, held) in enumerate(stories) for key in held}
    return np.array([story_of[key] for key in keys])


def _tf_idf_cosines(case: Case) -> np.ndarray:
    words = TfidfVectorizer(analyzer=word_buckets).fit_transform(case.column("text"))
    return (words @ words.T).toarray()


def by_jaccard(case: Case, threshold: float) -> np.ndarray:
    """RepLab's own baseline is of this kind."""
    words = TfidfVectorizer(analyzer=word_buckets, use_idf=False, norm=None)
    present = words.fit_transform(case.column("text"))
    shared = (present @ present.T).toarray()
    either = shared.diagonal() + shared.diagonal()[:, None] - shared
    return _linked(shared / np.maximum(either, 1), threshold, "single")


def by_tf_idf(case: Case, threshold: float) -> np.ndarray:
    return _linked(_tf_idf_cosines(case), threshold, "average")


def by_tf_idf_centroids(case: Case, threshold: float) -> np.ndarray:
    """The product's way of joining groups, times included, on words alone."""
    size = len(case.rows)
    with patch.object(grouping, "SIMILAR_ENOUGH", threshold):
        cosines, times = _tf_idf_cosines(case), case.sketches().times
        return grouping.agglomerate(cosines, times, np.ones(size), np.zeros(size, int))


def _linked(similarities: np.ndarray, threshold: float, method: str) -> np.ndarray:
    tree = linkage(squareform(np.maximum(1 - similarities, 0), checks=False), method)
    return fcluster(tree, 1 - threshold, "distance")


def _by_meaning_at(case: Case, threshold: float) -> np.ndarray:
    with patch.object(grouping, "SIMILAR_ENOUGH", threshold):
        return by_meaning(case)


METHODS: dict[str, tuple[Callable[[Case, float], np.ndarray], float]] = {
    "Word overlap (Jaccard), single link": (by_jaccard, 0.23),
    "Word overlap (TF-IDF), average link": (by_tf_idf, 0.1),
    "Word overlap (TF-IDF), centroids": (by_tf_idf_centroids, 0.125),
    "RepWeb, one upload": (_by_meaning_at, grouping.SIMILAR_ENOUGH),
}


def bcubed(topics: np.ndarray, stories: np.ndarray) -> tuple[float, float, float]:
    same_topic, same_story = topics[:, None] == topics, stories[:, None] == stories
    right = (same_topic & same_story).sum(axis=1)
    precision, recall = ((right / same.sum(axis=1)).mean() for same in (same_story, same_topic))
    return precision, recall, 2 * precision * recall / (precision + recall)


def print_grouping(name: str, cases: Sequence[Case], groupings: Sequence[np.ndarray]) -> None:
    scores, crossings = [], np.zeros(3)
    for case, stories in zip(cases, groupings, strict=True):
        topics, languages = case.column("topic"), case.column("language")
        scores.append(bcubed(topics, stories))
        across = languages[:, None] != languages
        wanted, made = across & (topics[:, None] == topics), across & (stories[:, None] == stories)
        crossings += 2 * (wanted & made).sum(), wanted.sum(), made.sum()
    figures = [*np.mean(scores, axis=0), crossings[0] / crossings[1:].sum()]
    print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |", flush=True)


def story_counts(case: Case, stories: np.ndarray, encoder: Encoder) -> np.ndarray:
    """For each story: posts, negative posts and grave posts, as the starter model sees them."""
    posts = with_contexts(case.posts, case.embeddings, encoder, None)
    chances = Model.starter().predict(posts, case.embeddings, None)
    polarity, dimension = (
        np.array(CLASSES[task])[chances[task].argmax(axis=1)]
        for task in (Task.POLARITY, Task.DIMENSION)
    )
    negative = polarity == NEGATIVE
    grave = negative & np.isin(dimension, GRAVE_DIMENSIONS)
    return np.column_stack([np.bincount(stories, flags) for flags in (None, negative, grave)])


def print_threat(cases: Sequence[Case], groupings: Sequence[np.ndarray], encoder: Encoder) -> None:
    counts = [story_counts(*pair, encoder) for pair in zip(cases, groupings, strict=True)]
    alerts = [case.column("priority") == "alert" for case in cases]
    wanted = np.concatenate(alerts)
    print(f"\n{wanted.sum():,} of {len(wanted):,} tweets ({wanted.mean():.1%}) are `alert`.\n")
    print("| Stories ranked by | AUC | Average precision | Entities with an alert in the top 3 |")
    print("|---|---|---|---|")
    rankings: dict[str, Callable[[int, int, int], float]] = {
        "Size": lambda posts, negative, grave: posts,
        "Negative posts": lambda posts, negative, grave: negative,
        "Threat": threat,
    }
    for name, rank in rankings.items():
        tweet_scores, found = [], []
        for table, stories, alert in zip(counts, groupings, alerts, strict=True):
            scores = np.array([rank(*row) for row in table])
            tweet_scores.append(scores[stories])
            if alert.sum() >= 10:
                shares = np.bincount(stories, alert) / table[:, 0]
                found.append((shares[np.argsort(-scores)[:3]] >= 0.5).any())
        scores = np.concatenate(tweet_scores)
        print(
            f"| {name} | {roc_auc_score(wanted, scores):.3f} "
            f"| {average_precision_score(wanted, scores):.3f} | {sum(found)} of {len(found)} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", choices=["dev", "train"], default="dev")
    parser.add_argument("--tune", action="store_true", help="try other thresholds, on train")
    parser.add_argument("--cache", type=Path, default=user_cache_path("repweb"))
    options = parser.parse_args()
    encoder = Encoder.load(options.cache)
    cases = read_cases("train" if options.tune else options.data, encoder)

    print("| Method | BCubed precision | Recall | F | F of pairs across languages |")
    print("|---|---|---|---|---|")
    for name, (method, chosen) in METHODS.items():
        for step in range(-2, 3) if options.tune else [0]:
            threshold = chosen * (1 + step / 8)
            groupings = [method(case, threshold) for case in cases]
            print_grouping(f"{name} ({threshold:.3f})" if options.tune else name, cases, groupings)
    if not options.tune:
        print_grouping("RepWeb, an upload a day", cases, [by_meaning(c, True) for c in cases])
        print_threat(cases, groupings, encoder)


if __name__ == "__main__":
    main()
