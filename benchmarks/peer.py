"""The peers' prediction rates. `benchmarks/product.py` runs this in an environment of its own.

python peer.py POSTS.csv
"""

import csv
import json
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from setfit import SetFitModel

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS, BATCH = 3000, 32


def rate(predict: Callable[[list[str]], object], texts: list[str]) -> float:
    predict(texts[:100])
    started = time.perf_counter()
    predict(texts)
    return len(texts) / (time.perf_counter() - started)


class TokensToVectors(torch.nn.Module):
    def __init__(self, bert: torch.nn.Module) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.bert(input_ids=ids, attention_mask=mask).last_hidden_state


def int8_encoder(model: SetFitModel) -> Callable[[list[str]], object]:
    tokenizer = model.model_body.tokenizer
    example = tokenizer(["one text", "a somewhat longer text"], padding=True, return_tensors="pt")
    with tempfile.TemporaryDirectory() as folder:
        full, small = Path(folder, "full.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            TokensToVectors(model.model_body[0].auto_model).eval(),
            (example["input_ids"], example["attention_mask"]),
            full,
            input_names=["ids", "mask"],
            dynamic_axes={name: {0: "batch", 1: "length"} for name in ("ids", "mask")},
            dynamo=False,
        )
        quantize_dynamic(full, small)
        session = onnxruntime.InferenceSession(small)

    def embed(texts: list[str]) -> object:
        rows = sorted(tokenizer(texts, truncation=True, max_length=128)["input_ids"], key=len)
        vectors = []
        for start in range(0, len(rows), BATCH):
            batch = tokenizer.pad({"input_ids": rows[start : start + BATCH]}, return_tensors="np")
            inputs = {"ids": batch["input_ids"], "mask": batch["attention_mask"]}
            vectors.append((session.run(None, inputs)[0] * inputs["mask"][..., None]).sum(1))
        return np.vstack(vectors)

    return embed


def main() -> None:
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        every = [row["text"] for row in csv.DictReader(file)]
    texts = list(islice(every, 0, None, len(every) // TEXTS or 1))
    model = SetFitModel.from_pretrained(ENCODER)
    # The head's weights do not affect the speed, so any labels will do.
    model.model_head.fit(model.encode(texts[:64]), np.arange(64) % 8)
    print(
        json.dumps({"setfit": rate(model.predict, texts), "int8": rate(int8_encoder(model), texts)})
    )


if __name__ == "__main__":
    main()
