import huggingface_hub
import numpy as np
import pytest
from django.conf import settings
from safetensors.numpy import save_file

from classifier.encoder import MEANING_WIDTH, WIDTH, Encoder, EncoderUnavailable, unit_vectors
from classifier.vocabulary import MAX_TOKENS, TOKENIZER_FILE, WEIGHTS_FILE, WORD_VECTORS

TEXTS = [
    "The bank was fined for laundering money",
    "Multan al banco por blanqueo de dinero",
    "La banque reçoit une amende pour blanchiment d'argent",
    "My new car drives beautifully in the snow",
    "The old car broke down in the rain again",
]


def test_an_embedding_does_not_depend_on_its_batch(encoder):
    together = encoder.embed_descriptions(TEXTS * 40)
    assert together.dtype == np.int8
    for row, text in enumerate(TEXTS):
        assert (encoder.embed_descriptions([text])[0] == together[row]).all()


def test_translations_are_nearer_than_other_subjects(encoder):
    vectors = unit_vectors(encoder.embed_descriptions(TEXTS))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    likeness = vectors @ vectors[0]
    assert likeness[1:3].min() > likeness[3:].max() + 0.3


def test_links_and_retweet_marks_change_nothing(encoder):
    plain, copy = encoder.embed_descriptions(
        ["Fees & fines", "RT @ana: Fees &amp; fines https://t.co/x1"]
    )
    assert (plain == copy).all()


def test_odd_texts_are_embedded(encoder):
    odd = ["", " ", "\x00", "\ud83d cut emoji", "😀" * 500, "word " * 100_000]
    assert (
        max(map(len, encoder.vocabulary.tokenize([[odd[-1]], ["a", odd[-1], "b"]]))) == MAX_TOKENS
    )
    assert np.abs(encoder.embed_descriptions(odd)).max(axis=1).tolist() == [127] * len(odd)
    assert encoder.embed_descriptions([]).shape == (0, WIDTH)


def test_a_built_encoder_needs_no_source(encoder, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    again = Encoder.load(settings.CACHE_DIR, "no/such-model")
    assert (again.embed_descriptions(TEXTS) == encoder.embed_descriptions(TEXTS)).all()


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("network is unreachable")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(EncoderUnavailable, match=r"network is unreachable.*in a folder"):
        Encoder.load(tmp_path, "no/such-model")


def test_a_wrong_folder_is_refused_and_leaves_nothing_built(tmp_path):
    cache = tmp_path / "cache"
    with pytest.raises(EncoderUnavailable, match="has no"):
        Encoder.load(cache, str(tmp_path))
    (tmp_path / TOKENIZER_FILE).touch()
    (tmp_path / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(EncoderUnavailable, match="does not hold the weights"):
        Encoder.load(cache, str(tmp_path))
    save_file({WORD_VECTORS: np.ones((100, MEANING_WIDTH), np.float32)}, tmp_path / WEIGHTS_FILE)
    with pytest.raises(EncoderUnavailable, match="does not hold the weights"):
        Encoder.load(cache, str(tmp_path))
    assert not any(path.is_dir() for path in cache.iterdir())
