"""What the student imitates: the vectors of all twelve layers of the base model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifier.encoder import MEANING_WIDTH, Encoder, normalized
from classifier.vocabulary import Vocabulary, plain
from starter_build.network import Network


def full_vectors(texts: Sequence[str], vocabulary: Vocabulary, work: Path) -> np.ndarray:
    """Unit vectors, remembered in `work`."""
    memory, known = work / "teacher.npz", {}
    if memory.exists():
        with np.load(memory) as stored:
            known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    keys = [hashlib.sha1(text.encode()).hexdigest() for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        typical = vocabulary.tokenize([[plain(text)] for text in texts[::200]])
        encoder = Encoder(vocabulary, Network(vocabulary, 12).to_onnx(typical))
        vectors = encoder.embed_descriptions(list(new.values()))[:, :MEANING_WIDTH]
        known |= zip(new, vectors, strict=True)
        np.savez(memory, keys=list(known), vectors=np.array(list(known.values())))
    return normalized(np.array([known[key] for key in keys]))
