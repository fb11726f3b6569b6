"""An ONNX model that takes float32 [images, 1, 1536, 768] from 0 to 1, and gives one probability for each image."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from doubleread.errors import InputError
from doubleread.imaging.records import SHAPE
from doubleread.imaging.trained_on import KEY, TrainedOn

_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")
_CONTRACT = (
    f"A model must take float32 [images, 1, {SHAPE[0]}, {SHAPE[1]}] from 0 to 1, and give one probability for each "
    "image. Export it again."
)

onnxruntime.disable_telemetry_events()


class Model:
    """On a GPU where onnxruntime has one. With 0 `threads` it takes every core."""

    def __init__(self, path: Path, threads: int = 0) -> None:
        self.path = path
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.enable_cpu_mem_arena = False  # or each model of an ensemble would keep its own working memory
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [each for each in _PROVIDERS if each in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # its errors share no narrower class
            raise InputError(f"{path.name} cannot be loaded as an ONNX model: {_first_line(error)}") from None
        record = self._session.get_modelmeta().custom_metadata_map.get(KEY)
        self.trained_on = TrainedOn.from_json(record) if record else TrainedOn()
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or inputs[0].type != "tensor(float)" or not _fits(inputs[0].shape):
            takes = " and ".join(f"{each.type} {each.shape}" for each in inputs)
            raise InputError(f"{path.name} takes {takes}. {_CONTRACT}")
        self._input = inputs[0].name

    def score(self, image: np.ndarray) -> float:
        """Of one image, as `prepare.as_input` gives it."""
        try:
            given = np.ravel(self._session.run(None, {self._input: image})[0])
        except Exception as error:
            raise InputError(f"{self.path.name} failed on an image: {_first_line(error)}") from None
        if given.size != 1:
            raise InputError(f"{self.path.name} gives {given.size} numbers for one image. {_CONTRACT}")
        if not 0 <= given[0] <= 1:
            raise InputError(f"{self.path.name} gives {given[0]:g}, so it may lack its last sigmoid. {_CONTRACT}")
        return float(given[0])


def _fits(shape: Sequence[int | str | None]) -> bool:
    """A length that is no number is free."""
    wanted = (1, 1, *SHAPE)
    return len(shape) == 4 and all(not isinstance(has, int) or has == n for has, n in zip(shape, wanted, strict=True))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
