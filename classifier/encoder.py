"""Texts to embeddings, by a few transformer layers tuned for the three tasks."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from classifier.vocabulary import EncoderUnavailable as EncoderUnavailable
from classifier.vocabulary import Vocabulary, to_int8

WIDTH = 384
STARTER_DIR = Path(__file__).parent / "starter"
LAYERS_FILE, SPACE_FILE = "encoder.onnx", "space.safetensors"
# Small batches stay in the processor's cache.
BATCH_TOKENS = 384


class Encoder:
    """Runs on one thread. A text's embedding does not depend on the texts beside it."""

    def __init__(self, vocabulary: Vocabulary, layers: Path | bytes) -> None:
        import onnxruntime  # only processes that embed should pay for it

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The graph is already fused, and the runtime's own SkipLayerNormalization is far slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(layers, options, ["CPUExecutionProvider"])
        self.vocabulary = vocabulary

    @classmethod
    def load(cls, cache_dir: Path, source: str | None = None) -> "Encoder":
        """`source` is the base model's name on the hub, or a folder; it is read only once."""
        return cls(Vocabulary.load(cache_dir, source), STARTER_DIR / LAYERS_FILE)

    @property
    def version(self) -> str:
        return encoder_version()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One int8 row of `WIDTH` for each text: what is stored, and what models read."""
        tokens = self.vocabulary.tokenize(texts)
        by_length = defaultdict(list)  # equal lengths need neither padding nor a mask
        for row, sequence in enumerate(tokens):
            by_length[len(sequence)].append(row)
        pooled = np.empty((len(texts), WIDTH), np.float32)
        for length, rows in by_length.items():
            size = BATCH_TOKENS // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                words = self.vocabulary.vectors(np.array([tokens[row] for row in batch]))
                pooled[batch] = self._session.run(None, {"words": words})[0]
        return to_int8(pooled)[0]


@cache
def encoder_version() -> str:
    """Embeddings and models of different versions do not mix."""
    return hashlib.sha256((STARTER_DIR / LAYERS_FILE).read_bytes()).hexdigest()[:12]


def normalized(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def unit_vectors(embeddings: np.ndarray) -> np.ndarray:
    """Vectors whose dot product is the similarity of meaning, also between languages."""
    return normalized(normalized(embeddings) @ _space()["similarity"])


def task_vectors(embeddings: np.ndarray) -> np.ndarray:
    """Centred and partly whitened, so that a label teaches about similar posts, not all posts."""
    space = _space()
    return normalized((normalized(embeddings) - space["centre"]) @ space["whitening"])


def apart_from(vectors: np.ndarray, name: np.ndarray) -> np.ndarray:
    """Unit vectors without what all posts have in common, and without the vector `name`."""
    common = _space()["common"]
    vectors, name = vectors - common, normalized(name - common)
    return normalized(vectors - np.outer(vectors @ name, name))


def chatter(embeddings: np.ndarray) -> np.ndarray:
    """How little each post reads like one on any dimension of a reputation."""
    return normalized(embeddings) @ _space()["chatter"]


@cache
def _space() -> dict[str, np.ndarray]:
    return load_file(STARTER_DIR / SPACE_FILE)
