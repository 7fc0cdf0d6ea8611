"""ResNet-18's forward pass, built from its arrays as an ONNX graph, so that it needs no PyTorch."""

import os
from collections.abc import Mapping
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

LIBRARIES = ("onnx", "onnxruntime", "safetensors")
_MEAN, _DEVIATION = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32) * 255
"""The mean and deviation of red, green and blue in ImageNet, the network's training data."""
_EPSILON = 1e-5
_STAGES, _AVERAGED = (1, 2, 3, 4), (3, 4)
_OPSET, _IR_VERSION = 13, 7


@cache
def _messages() -> Any:
    """Load only ONNX's protobuf classes.

    Importing the whole package freezes the window for 0.4 s.
    """
    package = find_spec("onnx")
    assert package is not None and package.submodule_search_locations is not None
    spec = PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    assert spec is not None and spec.loader is not None
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def _graph(arrays: Mapping[str, np.ndarray]) -> bytes:
    onnx = _messages()
    model = onnx.ModelProto(ir_version=_IR_VERSION, opset_import=[{"version": _OPSET}])
    graph, real = model.graph, onnx.TensorProto.FLOAT

    def node(kind: str, *inputs: str, **attributes: int | list[int]) -> str:
        made = graph.node.add(op_type=kind, input=inputs, output=[f"{kind}{len(graph.node)}"])
        for name, value in attributes.items():
            if isinstance(value, int):
                made.attribute.add(name=name, type="INT", i=value)
            else:
                made.attribute.add(name=name, type="INTS", ints=value)
        return made.output[0]

    def convolved(x: str, name: str, norm: str, stride: int = 1) -> str:
        """Add a convolution, with the batch norm that follows it folded in."""
        scale = arrays[f"{norm}.weight"] / np.sqrt(arrays[f"{norm}.running_var"] + _EPSILON)
        kernel = arrays[f"{name}.weight"] * scale[:, None, None, None]
        bias = arrays[f"{norm}.bias"] - arrays[f"{norm}.running_mean"] * scale
        for key, values in ((name, kernel), (norm, bias)):
            raw = values.astype("<f4").tobytes()
            graph.initializer.add(name=key, data_type=real, dims=values.shape, raw_data=raw)
        return node("Conv", x, name, norm, strides=[stride] * 2, pads=[kernel.shape[3] // 2] * 4)

    x = node("Relu", convolved("picture", "conv1", "bn1", 2))
    x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    averages = []
    for stage in _STAGES:
        for block in (0, 1):
            at, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            y = node("Relu", convolved(x, f"{at}.conv1", f"{at}.bn1", stride))
            y = convolved(y, f"{at}.conv2", f"{at}.bn2")
            if stride > 1:
                x = convolved(x, f"{at}.downsample.0", f"{at}.downsample.1", stride)
            x = node("Relu", node("Add", x, y))
        if stage in _AVERAGED:
            averages.append(node("GlobalAveragePool", x))
    row = node("Concat", *averages, axis=1)
    graph.input.add(name="picture", type={"tensor_type": {"elem_type": real}})
    graph.output.add(name=row, type={"tensor_type": {"elem_type": real}})
    for size in ({"dim_value": 1}, {"dim_value": 3}, {"dim_param": "y"}, {"dim_param": "x"}):
        graph.input[0].type.tensor_type.shape.dim.add(**size)
    return model.SerializeToString()


class ResidualNetwork:
    """ResNet-18 in ONNX Runtime. It starts no thread, so several of our threads can share it."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            _graph(arrays), options, ["CPUExecutionProvider"]
        )

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """Return each channel's mean in stages 3 and 4, for a (height, width, 3) uint8 picture."""
        scaled = ((picture - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None]
        return self._session.run(None, {"picture": np.ascontiguousarray(scaled)})[0].ravel()
