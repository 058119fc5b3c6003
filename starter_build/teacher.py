"""What the student imitates: the full encoder's vectors, and dimensions for unlabelled posts."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from classifier.encoder import WIDTH, Encoder, normalized
from classifier.features import Block
from classifier.lexical import BUCKETS, grams
from classifier.solver import fit_coefficients, softmax
from classifier.vocabulary import Vocabulary
from starter_build.corpus import REPLAB, Corpus
from starter_build.network import Network


def full_vectors(texts: Sequence[str], vocabulary: Vocabulary, work: Path) -> np.ndarray:
    """Unit vectors from all twelve layers, remembered in `work`."""
    layers, memory = work / "full.onnx", work / "teacher.npz"
    if not layers.exists():
        layers.write_bytes(Network(vocabulary, 12).to_onnx(vocabulary.tokenize(texts[::200])))
    known = {}
    if memory.exists():
        with np.load(memory) as stored:
            known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    keys = [hashlib.sha1(text.encode()).hexdigest() for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known |= zip(new, Encoder(vocabulary, layers).embed(list(new.values())), strict=True)
        np.savez(memory, keys=list(known), vectors=np.array(list(known.values())))
    return normalized(np.array([known[key] for key in keys]).reshape(-1, WIDTH))


def gram_rarity(texts: Sequence[str]) -> np.ndarray:
    counts = np.bincount(grams(texts).buckets, minlength=BUCKETS)
    return (1 + np.log1p(len(texts) / (counts + 10))).astype(np.float16).astype(np.float32)


def fit_linear(
    blocks: Sequence[Block], targets: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """Logistic regression's weights for each block of features, then its bias."""
    rows = np.flatnonzero(weights)
    parts = [*(block[rows] for block in blocks), np.ones((len(rows), 1), np.float32)]
    coefficients = fit_coefficients(
        lambda values: sum(part @ (part.T @ values) for part in parts),
        np.zeros(targets[rows].shape),
        targets[rows],
        weights[rows],
    )
    return [part.T @ coefficients for part in parts]


def guess_dimensions(
    corpus: Corpus, vectors: np.ndarray, words: csr_array, rarity: np.ndarray, usable: np.ndarray
) -> np.ndarray:
    """Each post's chance of each dimension, learnt from the `usable` labels.

    RepLab's annotators grouped tweets into named topics, and a topic's tweets mostly share a
    dimension. The student never sees topics, so these guesses teach it something new.
    """
    has_topic = corpus.topic != ""
    names = np.where(has_topic, np.char.add(corpus.entity, corpus.topic), np.arange(len(corpus)))
    groups = np.unique(names, return_inverse=True)[1]
    member = csr_array((np.ones(len(corpus), np.float32), (np.arange(len(corpus)), groups)))
    centred = vectors - vectors.mean(axis=0)
    topic_means = (member.T @ centred) / member.sum(axis=0)[:, None]
    blocks = [
        1.5 * centred,
        1.5 * topic_means[groups],
        3 * words,
        1.5 * grams(corpus.topic.tolist()).matrix(rarity),
        0.8 * member,
        (corpus.source == REPLAB).astype(np.float32)[:, None],
    ]
    weights = (usable & (corpus.labels["dimension"] >= 0)).astype(np.float32)
    *parts, bias = fit_linear(blocks, corpus.targets("dimension"), weights)
    return softmax(sum(block @ part for block, part in zip(blocks, parts, strict=True)) + bias)
