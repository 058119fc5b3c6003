"""Turns BERT layers into an int8 ONNX graph, from word vectors to their pooled output."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from classifier.encoder import MEANING_WIDTH, SENSE_WIDTH, WIDTH
from classifier.vocabulary import MAX_TOKENS, to_int8

HEADS = 12
# Without VNNI, two products of a byte and a weight are summed in 16 bits. Weights of
# seven bits cannot overflow that, so every processor computes the same sums.
WEIGHT_LIMIT = 63
MICROSOFT = "com.microsoft"

Arrays = Mapping[str, np.ndarray]


class _Graph:
    def __init__(self, weights: Arrays, ranges: Arrays) -> None:
        self.weights, self.ranges = weights, ranges
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, x: str, *names: str, balance: bool = True) -> list[str]:
        """Dense layers that read the same input.

        The input's scale is fixed here, not taken from each batch, so that a text's result
        does not depend on its batch. `balance` first moves part of the size of the few very
        large channels into the weights (SmoothQuant).
        """
        low, high = self.ranges[names[0]]
        divisor = np.ones_like(low)
        if balance:
            divisor = np.maximum(-low, high).clip(1e-3) ** 0.6
            x = self.add("Mul", x, 1 / divisor)
        least, most = min((low / divisor).min(), 0), (high / divisor).max()
        step = np.array((most - least) / 255, np.float32)
        zero = np.array(round(-least / step), np.uint8)
        x = self.add("QuantizeLinear", x, step, zero)
        outputs = []
        for name in names:
            matrix, scales = to_int8(self.weights[f"{name}.weight"] * divisor, WEIGHT_LIMIT)
            inputs = (x, matrix.T, step, scales, zero, "", self.weights[f"{name}.bias"])
            outputs.append(self.add("MatMulIntegerToFloat", *inputs, domain=MICROSOFT))
        return outputs

    def norm(self, x: str, skip: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.add("LayerNormalization", self.add("Add", x, skip), gain, bias, epsilon=1e-12)

    def layer(self, x: str, name: str) -> str:
        qkv = self.linear(x, f"{name}.query", f"{name}.key", f"{name}.value")
        mixed = self.add("MultiHeadAttention", *qkv, num_heads=HEADS, domain=MICROSOFT)
        x = self.norm(self.linear(mixed, f"{name}.mix")[0], x, f"{name}.mix_norm")
        wide = self.add("Gelu", self.linear(x, f"{name}.up")[0], domain=MICROSOFT)
        narrow = self.linear(wide, f"{name}.down", balance=False)[0]
        return self.norm(narrow, x, f"{name}.down_norm")

    def pairs(self, x: str) -> list[str]:
        """The first and the second of each two tokens."""
        spans = ([0], [-1], [1], [2]), ([1], [MAX_TOKENS], [1], [2])
        return [self.add("Slice", x, *map(np.array, span)) for span in spans]

    def pool(self, x: str, marks: str) -> str:
        """As `Network.forward` does, after its layers."""
        mean, along = self.add("ReduceMean", x, axes=[1], keepdims=0), np.array([1])
        total = self.add("ReduceSum", self.add("Mul", x, marks), along, keepdims=0)
        count = self.add("ReduceSum", marks, along, keepdims=0)
        named = self.add("Div", total, self.add("Max", count, np.float32([1])))
        both = self.add("Concat", mean, named, axis=1)
        sense = self.add("MatMul", both, self.weights["sense"])
        parts = [
            self.add("Mul", self.add("LpNormalization", part), np.float32([width**0.5]))
            for part, width in ((mean, MEANING_WIDTH), (sense, SENSE_WIDTH))
        ]
        return self.add("Concat", *parts, axis=1)


def to_onnx(weights: Arrays, ranges: Arrays, pair_at: int | None) -> bytes:
    """`ranges` holds, for each dense layer, the least and greatest value of each input."""
    graph = _Graph(weights, ranges)
    length = graph.add("Shape", "words", start=1, end=2)
    table = weights["positions"][None, :MAX_TOKENS]
    positions = graph.add("Slice", table, np.array([0]), length, np.array([1]))
    marked = graph.add("Add", "words", graph.add("Mul", "marks", weights["marker"]))
    x, marks = graph.norm(marked, positions, "norm"), "marks"
    for index in range(sum(name.endswith("query.weight") for name in weights)):
        if index == pair_at:
            x = graph.add("Mul", graph.add("Add", *graph.pairs(x)), np.float32([0.5]))
            marks = graph.add("Max", *graph.pairs(marks))
        x = graph.layer(x, f"layers.{index}")
    pooled = graph.pool(x, marks)
    body = helper.make_graph(
        graph.nodes,
        "encoder",
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "length", width])
            for name, width in (("words", MEANING_WIDTH), ("marks", 1))
        ],
        [helper.make_tensor_value_info(pooled, TensorProto.FLOAT, ["batch", WIDTH])],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
    return helper.make_model(body, opset_imports=operators, ir_version=8).SerializeToString()
