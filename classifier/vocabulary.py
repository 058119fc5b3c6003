"""The encoder's input: a text's tokens, and the pretrained vector of each token.

The vectors come from a public model. They are too large to ship, so they are
downloaded once and kept as an int8 table that all processes map into memory.
"""

import hashlib
import html
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from sentencepiece import SentencePieceProcessor

BASE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS_FILE, TOKENIZER_FILE = "model.safetensors", "sentencepiece.bpe.model"
WORD_VECTORS = "embeddings.word_embeddings.weight"
# Of the first 64 vectors. The shipped layers are meaningless on another model's vectors.
FINGERPRINT = "2df3104d18a8"

MAX_TOKENS = 96
MAX_CHARACTERS = 1000
START, END, UNKNOWN = 0, 2, 3
MARKED = 1 << 20  # added to the tokens of the entity's name

LINK = re.compile(r"(?:https?://|pic\.twitter\.com/)\S*")
RETWEET_MARK = re.compile(r"^RT @\w+:?")
_SHOUTED = re.compile(r"\b[A-Z]{5,}\b")
_SURROGATE = re.compile("[\ud800-\udfff]")


class EncoderUnavailable(Exception):
    """The pretrained model could not be had, or is not the right one."""


def readable(text: str) -> str:
    """The part of a post that says something: no links, retweet mark or HTML escapes."""
    text = RETWEET_MARK.sub("", html.unescape(text[:MAX_CHARACTERS]))
    return " ".join(LINK.sub(" ", _SURROGATE.sub(" ", text)).split())


def plain(text: str) -> str:
    """A post as the encoder reads it."""
    # Words in capitals fall apart into letters, which is slow and loses their meaning.
    calm = _SHOUTED.sub(lambda word: word[0].lower(), readable(text))
    return calm.replace("#", "").replace("_", " ")


def base_file(source: str, name: str) -> Path:
    """A file of the base model, from a folder, the hub's cache or, failing those, the hub."""
    if Path(source).is_dir():
        if not (Path(source) / name).is_file():
            raise EncoderUnavailable(f"{source} has no {name}. Copy it from {BASE_MODEL}.")
        return Path(source) / name
    import huggingface_hub  # slow to import, and needed once

    try:
        cached = huggingface_hub.try_to_load_from_cache(source, name)
        return Path(
            cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(source, name)
        )
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise EncoderUnavailable(
            f"Could not download {name} of {source}: {error}. Without the internet, put "
            f"{WEIGHTS_FILE} and {TOKENIZER_FILE} of {BASE_MODEL} in a folder and name that."
        ) from error


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = SentencePieceProcessor(model_file=str(folder / TOKENIZER_FILE))
        self._table = np.asarray(np.load(folder / "table.npy", mmap_mode="r"))
        self._scales = np.load(folder / "scales.npy")

    @classmethod
    def load(cls, cache_dir: Path, source: str | None = None) -> Vocabulary:
        folder = cache_dir / f"vocabulary-{FINGERPRINT}"
        if not folder.is_dir():
            cache_dir.mkdir(parents=True, exist_ok=True)
            with FileLock(cache_dir / "vocabulary.lock"):
                if not folder.is_dir():
                    _build(folder, source or BASE_MODEL)
        return cls(folder)

    def __len__(self) -> int:
        return len(self._table)

    def tokenize(self, texts: Sequence[Sequence[str]]) -> list[list[int]]:
        """Each text is `plain`, and in parts. Every second part is a name, and is `MARKED`."""
        flat = [part for parts in texts for part in parts]
        encoded = iter(self._tokenizer.encode(flat, num_threads=1))
        sequences = []
        for parts in texts:
            tokens = [START]
            for place in range(len(parts)):
                mark = MARKED * (place % 2)
                # The model numbers its tokens one higher than its tokenizer does.
                tokens += [mark + (piece + 1 if piece else UNKNOWN) for piece in next(encoded)]
            sequences.append([*tokens[: MAX_TOKENS - 1], END])
        return sequences

    def inputs(self, tokens: np.ndarray) -> dict[str, np.ndarray]:
        """What the encoder reads of sequences of equal length."""
        marks, numbers = np.divmod(tokens, MARKED)
        return {"words": self.vectors(numbers), "marks": marks[..., None].astype(np.float32)}

    def vectors(self, tokens: np.ndarray) -> np.ndarray:
        vectors = self._table[tokens].astype(np.float32)
        vectors *= self._scales[tokens][..., None]
        return vectors


def _build(folder: Path, source: str) -> None:
    tokenizer = base_file(source, TOKENIZER_FILE)
    table, scales = _quantized_vectors(base_file(source, WEIGHTS_FILE))
    partial = folder.with_suffix(".partial")
    partial.mkdir(exist_ok=True)
    np.save(partial / "table.npy", table)
    np.save(partial / "scales.npy", scales)
    shutil.copyfile(tokenizer, partial / TOKENIZER_FILE)
    try:
        Vocabulary(partial)
    except (OSError, RuntimeError) as error:
        raise EncoderUnavailable(f"{tokenizer} is damaged: {error}") from error
    partial.rename(folder)


def _quantized_vectors(weights: Path, block: int = 8192) -> tuple[np.ndarray, np.ndarray]:
    wrong = f"{weights} does not hold the weights of {BASE_MODEL}"
    try:
        with safe_open(weights, "numpy") as tensors:
            vectors = tensors.get_slice(WORD_VECTORS)
            if not hashlib.sha256(vectors[:64].tobytes()).hexdigest().startswith(FINGERPRINT):
                raise EncoderUnavailable(f"{wrong}.")
            table = np.empty(vectors.get_shape(), np.int8)
            scales = np.empty(len(table), np.float32)
            for start in range(0, len(table), block):
                rows = slice(start, min(start + block, len(table)))
                table[rows], scales[rows] = to_int8(vectors[rows])
    except SafetensorError as error:
        raise EncoderUnavailable(f"{wrong}: {error}") from error
    return table, scales


def to_int8(vectors: np.ndarray, limit: int = 127) -> tuple[np.ndarray, np.ndarray]:
    """Each row as whole numbers up to `limit`, and the factor that restores it."""
    scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / limit
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales.astype(np.float32)
