"""Posts to embeddings, by a few transformer layers tuned for the three tasks."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from classifier.marking import split_at_name
from classifier.posts import Post
from classifier.vocabulary import EncoderUnavailable as EncoderUnavailable
from classifier.vocabulary import Vocabulary, plain, to_int8

# An embedding is what the post says, then what the entity's name stands for in it.
MEANING_WIDTH, SENSE_WIDTH = 384, 128
WIDTH = MEANING_WIDTH + SENSE_WIDTH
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
    def load(cls, cache_dir: Path, source: str | None = None) -> Encoder:
        """`source` is the base model's name on the hub, or a folder; it is read only once."""
        return cls(Vocabulary.load(cache_dir, source), STARTER_DIR / LAYERS_FILE)

    def embed(self, posts: Sequence[Post]) -> np.ndarray:
        """One int8 row of `WIDTH` for each post: what is stored, and what models read."""
        return self._embed([split_at_name(post) for post in posts])

    def embed_descriptions(self, texts: Sequence[str]) -> np.ndarray:
        """For texts that are not posts about an entity, so that no name is marked."""
        return self._embed([[plain(text)] for text in texts])

    def run(self, tokens: np.ndarray) -> np.ndarray:
        """Embeddings before they are rounded, of sequences of equal length."""
        return self._session.run(None, self.vocabulary.inputs(tokens))[0]

    def _embed(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        tokens = self.vocabulary.tokenize(texts)
        by_length = defaultdict(list)  # equal lengths need neither padding nor a mask
        for row, sequence in enumerate(tokens):
            by_length[len(sequence)].append(row)
        pooled = np.empty((len(tokens), WIDTH), np.float32)
        for length, rows in by_length.items():
            size = BATCH_TOKENS // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                pooled[batch] = self.run(np.array([tokens[row] for row in batch]))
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
    return normalized(embeddings[..., :MEANING_WIDTH] @ _space()["similarity"])


def apart_from(name: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """`unit_vectors`, without what all posts have in common and without the embedding `name`."""
    common = _space()["common"]
    vectors, along = unit_vectors(embeddings) - common, normalized(unit_vectors(name) - common)
    return normalized(vectors - np.outer(vectors @ along, along))


def task_vectors(embeddings: np.ndarray) -> np.ndarray:
    """Centred and partly whitened, so that a label teaches about similar posts, not all posts."""
    return _whitened(embeddings[..., :MEANING_WIDTH], "meaning")


def senses(embeddings: np.ndarray) -> np.ndarray:
    """Unit vectors of what the name stands for in each post."""
    return normalized(embeddings[..., MEANING_WIDTH:])


def sense_vectors(embeddings: np.ndarray) -> np.ndarray:
    """The `senses`, centred and partly whitened as `task_vectors` are."""
    return _whitened(embeddings[..., MEANING_WIDTH:], "sense")


def described_senses(descriptions: np.ndarray) -> np.ndarray:
    """For embeddings of descriptions, the `senses` of a name for what each describes."""
    space = _space()
    return normalized(unit_vectors(descriptions) @ space["description"] + space["description_bias"])


def organisation_odds(embeddings: np.ndarray) -> np.ndarray:
    """The log-odds that the name is that of an organisation, not a word, a person or a place."""
    return normalized(embeddings) @ _space()["organisation"] + _space()["organisation_bias"]


def _whitened(vectors: np.ndarray, part: str) -> np.ndarray:
    centred = normalized(vectors) - _space()[f"{part}_centre"]
    return normalized(centred @ _space()[f"{part}_whitening"])


@cache
def _space() -> dict[str, np.ndarray]:
    return load_file(STARTER_DIR / SPACE_FILE)
