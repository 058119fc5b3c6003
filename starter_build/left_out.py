"""Accuracy on an unseen source: the second stage is repeated without each in turn."""

import json
from pathlib import Path

import numpy as np

from classifier.encoder import normalized
from classifier.tasks import CLASSES, Task
from classifier.vocabulary import readable
from starter_build.assembly import head_of
from starter_build.corpus import Corpus
from starter_build.course import Course

RESULTS = Path(__file__).parent / "left-out.json"
# Each build goes without a source of dimensions, and one of polarity while they last. The two
# sets of complaints have posts in common.
ABSENCES = (
    ("complaints", "polarity-complaints"),
    ("finance-news", "polarity-sanders"),
    ("brands-2013", "polarity-sentfin"),
    ("sentivent", "polarity-crowdflower-apple"),
    ("corporate-messaging",),
    ("replab-universities",),
)
MOST_POSTS = 3500


def _without(corpus: Corpus, sources: tuple[str, ...]) -> np.ndarray:
    absent = np.isin(corpus.source, sources)
    if "replab-universities" in sources:
        absent |= (corpus.domain == "university") & ~corpus.written
    hidden = {readable(corpus.texts[row]) for row in np.flatnonzero(absent)}
    return np.array([readable(text) not in hidden for text in corpus.texts])


def measure_left_out(course: Course) -> None:
    """By the student's own heads, without the starter's n-grams."""
    corpus = course.corpus
    results: dict[str, dict[str, float]] = {Task.DIMENSION: {}, Task.POLARITY: {}}
    for absent in ABSENCES:
        student = course.brief_stage(_without(corpus, absent), f"without-{absent[0]}")
        encoder = student.encoder()
        for source in absent:
            task = Task.POLARITY if source.startswith("polarity-") else Task.DIMENSION
            rows = np.flatnonzero(corpus.source == source)[:MOST_POSTS]
            weights, bias = head_of(student, task)
            scores = normalized(encoder.embed([corpus.posts[row] for row in rows])) @ weights + bias
            # A post's first vote is the label that came with its set.
            given = [CLASSES[task].index(corpus.rows[row].votes[0][1]) for row in rows]
            accuracy = np.mean(scores.argmax(axis=1) == given)
            results[task][source.removeprefix("polarity-")] = round(float(accuracy), 3)
    RESULTS.write_text(json.dumps(results, indent=2) + "\n")
