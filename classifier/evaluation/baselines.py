"""The papers' baselines: the largest class, a bag-of-words SVM, and Explicit Semantic Analysis."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from classifier.papers.caching import cached_on_index
from classifier.papers.chunking import WORD, searchable
from classifier.papers.phrase_counts import rows_by, rows_by_wiki, selector
from classifier.papers.stop_words import STOP_WORDS
from classifier.posts import Example, Post
from classifier.tasks import CLASSES, Task
from classifier.wikipedia import Wiki, Wikipedia

LARGEST_CLASS, BAG_OF_WORDS, ESA = BASELINES = ("largest-class", "bag-of-words", "esa")

# ESA's concepts are the most linked articles; each word and each post keeps its strongest.
MAX_CONCEPTS = 150_000
STRONGEST = 50
_POSTS_AT_ONCE = 5_000


def baseline_scores(
    baseline: str,
    task: Task,
    examples: Sequence[Example],
    posts: Sequence[Post],
    wikipedia: Wikipedia | None,
) -> np.ndarray:
    """Posts by the task's classes; the highest score is the answer.

    As in the papers, filtering has an SVM for each entity, and the other tasks one
    for each domain. A group with no examples uses them all.
    """
    codes = np.array([CLASSES[task].index(example.labels[task]) for example in examples])
    scores = np.full((len(posts), len(CLASSES[task])), -np.inf)
    if baseline == LARGEST_CLASS:
        scores[:] = np.bincount(codes, minlength=len(CLASSES[task]))
        return scores
    known = [example.post for example in examples]
    groups = rows_by(_group(task, post) for post in known)
    for group, rows in rows_by(_group(task, post) for post in posts).items():
        own = groups.get(group) or list(range(len(known)))
        both = [known[row] for row in own] + [posts[row] for row in rows]
        features = _word_features(both, len(own))
        if baseline == ESA:
            features = hstack([features, _concept_features(both, wikipedia)], format="csr")
        classes, margins = _svm(features[: len(own)], codes[own], features[len(own) :], task)
        scores[np.ix_(np.array(rows), classes)] = margins
    return scores


def _group(task: Task, post: Post) -> str:
    return post.entity.name if task == Task.RELEVANCE else post.entity.domain


def _svm(
    known: csr_array, codes: np.ndarray, unknown: csr_array, task: Task
) -> tuple[np.ndarray, np.ndarray]:
    if len(counts := Counter(codes.tolist())) == 1:
        return np.array(list(counts)), np.ones((unknown.shape[0], 1))
    used = np.unique(known.indices)
    weights = "balanced" if task == Task.RELEVANCE else None
    svm = LinearSVC(class_weight=weights, max_iter=10_000, random_state=0).fit(
        known[:, used], codes
    )
    margins = svm.decision_function(unknown[:, used])
    return svm.classes_, np.column_stack([-margins, margins]) if margins.ndim == 1 else margins


def _words(text: str) -> list[str]:
    # The empty word keeps the vocabulary from being empty when no post has any.
    return ["", *(word for word in WORD.findall(searchable(text)) if word not in STOP_WORDS)]


def _word_features(posts: Sequence[Post], fitted_on: int) -> csr_array:
    texts = [post.text for post in posts]
    vectorizer = TfidfVectorizer(analyzer=_words, sublinear_tf=True).fit(texts[:fitted_on])
    return csr_array(vectorizer.transform(texts))


def _concept_features(posts: Sequence[Post], wikipedia: Wikipedia | None) -> csr_array:
    """Each post as a weighted set of articles (Gabrilovich and Markovitch, 2007)."""
    blocks = [csr_array((len(posts), 0))]
    for wiki, rows in rows_by_wiki((post.language for post in posts), wikipedia):
        if not len(wiki.pages_with_abstracts()):
            continue
        vectorizer, concepts_of_words = _inverted_index(wiki)
        words = vectorizer.transform([posts[row].text for row in rows])
        concepts = vstack(
            [
                _strongest(csr_array(words[start : start + _POSTS_AT_ONCE] @ concepts_of_words))
                for start in range(0, len(rows), _POSTS_AT_ONCE)
            ]
        )
        blocks.append(csr_array(selector(rows, len(posts)).T @ normalize(concepts)))
    return hstack(blocks, format="csr")


@cached_on_index(1)
def _inverted_index(wiki: Wiki) -> tuple[TfidfVectorizer, csr_array]:
    pages = np.asarray(wiki.pages_with_abstracts())
    inlinks = wiki.inlinks.indptr[pages + 1] - wiki.inlinks.indptr[pages]
    pages = pages[np.argsort(-inlinks, kind="stable")[:MAX_CONCEPTS]]
    vectorizer = TfidfVectorizer(analyzer=_words, sublinear_tf=True, dtype=np.float32)
    concepts = vectorizer.fit_transform(map(wiki.abstract, pages.tolist()))
    weights = csr_array(concepts.T)
    weights.data[: weights.indptr[1]] = 0  # the empty word sorts first
    return vectorizer, _strongest(weights)


def _strongest(matrix: csr_array) -> csr_array:
    for start, end in pairwise(matrix.indptr.tolist()):
        if end - start > STRONGEST:
            values = matrix.data[start:end]
            values[np.argpartition(values, -STRONGEST)[:-STRONGEST]] = 0
    matrix.eliminate_zeros()
    return matrix
