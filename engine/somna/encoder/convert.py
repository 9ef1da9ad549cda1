"""Turn an encoder that is published as safetensors into a quantised graph for ONNX Runtime.

The graph takes one text without padding, `input_ids` of shape [1, tokens], and gives the last
hidden states, [1, tokens, width]. It is written in ONNX Runtime's fused operators, so a session
needs no optimising when it loads. The weights lie in a file beside it, which the runtime maps.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # Teaches numpy bfloat16, without which safetensors cannot read it.
import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper
from safetensors import safe_open

from somna.encoder.files import CONFIG, GRAPH, SAFETENSORS, WEIGHTS
from somna.encoder.passages import MOST_TOKENS

Config = dict[str, Any]
Floats = NDArray[np.float32]

_BLOCK = 128
_IN_INTEGERS = 4  # Otherwise every run first turns all the weights back into floats.
_ALIGNMENT = 64  # Tensors are used where they lie in the mapped file, so each starts a cache line.
_ABSENT = ""  # How ONNX skips an optional input.
_FUSED = "com.microsoft"
_INPUT = "input_ids"


class _Graph:
    """A graph in the making. Its methods add to it, and return the name of the value added."""

    def __init__(self, read: Callable[[str], NDArray[Any]]) -> None:
        self._read = read
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []
        self.data = bytearray()

    def weight(self, name: str) -> Floats:
        return self._read(name).astype(np.float32, copy=False)

    def constant(self, array: NDArray[Any]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=f"c{len(self.tensors)}", dims=array.shape, data_type=kind)
        if array.dtype == np.int64:  # Shape inference reads these, and only from the graph's file.
            tensor.raw_data = array.tobytes()
        else:
            self.data += bytes(-len(self.data) % _ALIGNMENT)
            place = {"location": WEIGHTS, "offset": len(self.data), "length": array.nbytes}
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
            self.data += array.tobytes()
        self.tensors.append(tensor)
        return str(tensor.name)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def fused(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.node(operator, *inputs, domain=_FUSED, **attributes)

    def positions(self) -> str:
        count = self.node("Size", _INPUT)
        zero, one = (self.constant(np.array(number, np.int64)) for number in (0, 1))
        return self.node("Range", zero, count, one)

    def embed(self, name: str) -> str:
        """Only the rows that a text uses are read from disk and turned back into floats."""
        levels, scales = _quantise(self.weight(f"{name}.weight"))
        rows = self.node("Gather", self.constant(levels), _INPUT)
        factors = self.node("Gather", self.constant(scales), _INPUT)
        return self.node("Mul", self.node("Cast", rows, to=TensorProto.FLOAT), factors)

    def multiply(self, x: str, matrix: Floats, bias: Floats | None = None) -> str:
        """Weights and values are both quantised in blocks, so an outlier spoils only its own.

        DynamicQuantizeMatMul is faster, but has one scale for a whole text, which ModernBERT's
        outliers stretch, and its sums saturate on x86 processors that lack VNNI.
        """
        outputs, inputs = matrix.shape
        if inputs % _BLOCK:
            raise ValueError(f"its width, {inputs}, is not a multiple of {_BLOCK}")
        levels, scales = _quantise(matrix.reshape(outputs, -1, _BLOCK))
        unsigned = (levels.astype(np.int16) + 128).astype(np.uint8)  # The operator's zero is 128.
        operands = [x, self.constant(unsigned), self.constant(scales[..., 0])]
        if bias is not None:
            operands += [_ABSENT, _ABSENT, self.constant(bias)]
        form = {"bits": 8, "block_size": _BLOCK, "accuracy_level": _IN_INTEGERS}
        return self.fused("MatMulNBits", *operands, K=inputs, N=outputs, **form)

    def dense(self, x: str, name: str) -> str:
        return self.multiply(x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def norm(self, x: str, name: str, epsilon: float) -> str:
        scale = self.constant(self.weight(f"{name}.weight"))
        return self.node("LayerNormalization", x, scale, epsilon=epsilon)

    def add_and_norm(self, x: str, other: str, name: str, epsilon: float) -> str:
        scale, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.fused("SkipLayerNormalization", x, other, scale, bias, epsilon=epsilon)

    def activate(self, x: str, function: str) -> str:
        if function == "gelu":
            return self.fused("Gelu", x)
        if function == "silu":
            return self.fused("QuickGelu", x, alpha=1.0)  # x * sigmoid(alpha * x)
        raise ValueError(f"its activation, {function}, is not supported")


def convert(source: Path, target: Path) -> None:
    """Read a model's configuration and weights in one folder, and write its graph in another."""
    config = read_config(source / CONFIG)
    with safe_open(source / SAFETENSORS, framework="numpy") as weights:
        graph = _Graph(weights.get_tensor)
        _ARCHITECTURES[config["model_type"]](graph, config)
    (target / WEIGHTS).write_bytes(graph.data)
    (target / GRAPH).write_bytes(_serialise(graph, config["hidden_size"]))


def read_config(file: Path) -> Config:
    config: Config = json.loads(file.read_bytes())
    if config.get("model_type") not in _ARCHITECTURES:
        raise ValueError(f"its architecture, {config.get('model_type')}, is not supported")
    return config


def _serialise(graph: _Graph, width: int) -> bytes:
    graph.nodes[-1].output[0] = output = "last_hidden_state"
    ids = helper.make_tensor_value_info(_INPUT, TensorProto.INT64, [1, "tokens"])
    states = helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, "tokens", width])
    body = helper.make_graph(graph.nodes, "encoder", [ids], [states], graph.tensors)
    # The versions are fixed because onnx defaults to its newest, which a runtime may not know yet.
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    model = helper.make_model(body, opset_imports=opsets, ir_version=8)
    # With this, a fingerprint of the small graph file stands for the weights too.
    helper.set_model_props(model, {"weights_sha256": hashlib.sha256(graph.data).hexdigest()})
    return bytes(model.SerializeToString(deterministic=True))


def _quantise(values: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Levels from -127 to 127, and a scale for each run along the last axis."""
    peaks = np.maximum(values.max(axis=-1, keepdims=True), -values.min(axis=-1, keepdims=True))
    scales = np.where(peaks > 0, peaks / 127, 1).astype(np.float32)
    levels = values / scales
    return np.rint(levels, out=levels).astype(np.int8), scales


def _bert(graph: _Graph, config: Config) -> None:
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("its relative positions are not supported")
    # RoBERTa is BERT, but for counting its positions from after the padding token's id.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    table = graph.weight("embeddings.position_embeddings.weight")[first : first + MOST_TOKENS]
    table = table + graph.weight("embeddings.token_type_embeddings.weight")[0]
    places = graph.node("Gather", graph.constant(table), graph.positions())
    words = graph.embed("embeddings.word_embeddings")
    x = graph.add_and_norm(words, places, "embeddings.LayerNorm", config["layer_norm_eps"])
    for layer in range(config["num_hidden_layers"]):
        x = _bert_layer(graph, config, x, f"encoder.layer.{layer}")


def _bert_layer(graph: _Graph, config: Config, x: str, name: str) -> str:
    epsilon = config["layer_norm_eps"]
    parts = [graph.dense(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
    mixed = graph.fused("MultiHeadAttention", *parts, num_heads=config["num_attention_heads"])
    change = graph.dense(mixed, f"{name}.attention.output.dense")
    x = graph.add_and_norm(x, change, f"{name}.attention.output.LayerNorm", epsilon)
    inner = graph.activate(graph.dense(x, f"{name}.intermediate.dense"), config["hidden_act"])
    change = graph.dense(inner, f"{name}.output.dense")
    return graph.add_and_norm(x, change, f"{name}.output.LayerNorm", epsilon)


def _modernbert(graph: _Graph, config: Config) -> None:
    if any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm")):
        raise ValueError("its biases are not supported")
    epsilon = config["norm_eps"]
    far = _rotation(graph, config, config["global_rope_theta"]), _ABSENT
    near = _rotation(graph, config, config["local_rope_theta"]), _window(graph, config)
    x = graph.norm(graph.embed("embeddings.tok_embeddings"), "embeddings.norm", epsilon)
    for layer in range(config["num_hidden_layers"]):
        name = f"layers.{layer}"
        rotation, window = near if layer % config["global_attn_every_n_layers"] else far
        # The first layer has no norm of its own: that of the embeddings has just been applied.
        normed = graph.norm(x, f"{name}.attn_norm", epsilon) if layer else x
        x = graph.node("Add", x, _attend(graph, config, normed, name, rotation, window))
        normed = graph.norm(x, f"{name}.mlp_norm", epsilon)
        x = graph.node("Add", x, _gate(graph, config, normed, name))
    graph.norm(x, "final_norm", epsilon)


def _rotation(graph: _Graph, config: Config, theta: float) -> list[str]:
    """What RotaryEmbedding takes besides its values: the first position, cosines and sines."""
    size = config["hidden_size"] // config["num_attention_heads"]
    angles = np.outer(np.arange(MOST_TOKENS), float(theta) ** (-np.arange(0, size, 2) / size))
    tables = (wave(angles).astype(np.float32) for wave in (np.cos, np.sin))
    return [graph.constant(array) for array in (np.zeros(1, np.int64), *tables)]


def _window(graph: _Graph, config: Config) -> str:
    """A bias, [1, 1, tokens, tokens], that hides tokens more than half a window apart."""
    positions = graph.positions()
    column = graph.node("Reshape", positions, graph.constant(np.array([1, 1, -1, 1], np.int64)))
    distances = graph.node("Abs", graph.node("Sub", column, positions))
    is_seen = np.arange(MOST_TOKENS) <= config["local_attention"] // 2
    biases = np.where(is_seen, 0, -1e9).astype(np.float32)
    return graph.node("Gather", graph.constant(biases), distances)


def _attend(
    graph: _Graph, config: Config, x: str, name: str, rotation: list[str], window: str
) -> str:
    heads = config["num_attention_heads"]
    matrices = np.split(graph.weight(f"{name}.attn.Wqkv.weight"), 3)
    query, key, value = (graph.multiply(x, matrix) for matrix in matrices)
    query, key = (graph.fused("RotaryEmbedding", part, *rotation) for part in (query, key))
    operands = query, key, value, _ABSENT, _ABSENT, window
    mixed = graph.fused("MultiHeadAttention", *operands, num_heads=heads)
    return graph.multiply(mixed, graph.weight(f"{name}.attn.Wo.weight"))


def _gate(graph: _Graph, config: Config, x: str, name: str) -> str:
    matrices = np.split(graph.weight(f"{name}.mlp.Wi.weight"), 2)
    signal, gate = (graph.multiply(x, matrix) for matrix in matrices)
    inner = graph.node("Mul", graph.activate(signal, config["hidden_activation"]), gate)
    return graph.multiply(inner, graph.weight(f"{name}.mlp.Wo.weight"))


_ARCHITECTURES = {"bert": _bert, "roberta": _bert, "xlm-roberta": _bert, "modernbert": _modernbert}
