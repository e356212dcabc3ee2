"""Run a trained network through ONNX Runtime, which needs no torch."""

import os

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ml.dataset.samples import Pixels


def open_session(onnx: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", 0))
    # Threads that spin between photos would take the cores from decoding, and from readers.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])


class Network:
    def __init__(self, onnx: bytes) -> None:
        self.onnx = onnx
        self._session = open_session(onnx)

    def __call__(self, picture: Pixels) -> list[NDArray[np.float32]]:
        """One (H, W, 3) picture in, and its outputs with no batch dimension out."""
        photos = picture.transpose(2, 0, 1)[None].astype(np.float32, order="C") / np.float32(255)
        return [output[0] for output in self._session.run(None, {"photos": photos})]
