"""An ONNX model that gives a probability for one image, or for the CC and MLO of one breast."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime

from doubleread.errors import InputError
from doubleread.imaging.records import SHAPE

_TRAINED_ON = "doubleread.trained_on"  # in a model's metadata
_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")
_CONTRACT = (
    "A model must take float32 [images, channels, rows, columns] from 0 to 1, with one channel for an image or two for "
    "a breast's CC and MLO, and give a probability. Export it again."
)
_USUAL_OUTPUT = "score"
_FLOATS = ("tensor(float)", "tensor(double)", "tensor(float16)")
_FEWEST_LINES = 8  # fewer rows or columns than this are channels that were put last

onnxruntime.disable_telemetry_events()


def _mark(salt: str, value: str) -> str:
    return hashlib.sha256(f"{salt}\0{value.strip().casefold()}".encode()).hexdigest()[:20]


def trained_on(values: Iterable[str], salt: str) -> dict[str, str]:
    """Metadata with salted digests of women's ids and of prepared images, so that a model passed on lists no id."""
    marks = {_mark(salt, value) for value in values if value}
    return {_TRAINED_ON: json.dumps({"salt": salt, "marks": sorted(marks)})}


class Model:
    """On a GPU where onnxruntime has one. With 0 `threads` it takes every core.

    `output` names the probability of cancer: `malignant`, or `probabilities[1]` for the second column of an output.
    It takes images of `shape`, and two of them at once if it is a model of `two_views`.
    """

    def __init__(self, path: Path, threads: int = 0, output: str = "") -> None:
        self.path = path
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.enable_cpu_mem_arena = False  # or each model of an ensemble would keep its own working memory
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [provider for provider in _PROVIDERS if provider in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # its errors share no narrower class
            raise InputError(f"{path.name} cannot be loaded as an ONNX model: {_first_line(error)}") from None
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        met = json.loads(self.metadata.get(_TRAINED_ON) or "{}")
        self._salt, self._marks = met.get("salt", ""), set(met.get("marks", ()))
        self._input, channels, self.shape = self._what_it_takes()
        self.two_views = channels == 2
        self._output, self._column = self._what_it_gives(output)

    def _what_it_takes(self) -> tuple[str, int, tuple[int, int]]:
        """The name of its input, the channels, and the rows and columns. A length that is no number is free."""
        inputs = self._session.get_inputs()
        if len(inputs) == 1 and inputs[0].type == "tensor(float)" and len(inputs[0].shape) == 4:
            lengths = zip(inputs[0].shape, (1, 1, *SHAPE), strict=True)
            images, channels, rows, columns = (has if isinstance(has, int) else usual for has, usual in lengths)
            if images == 1 and channels in (1, 2) and min(rows, columns) >= _FEWEST_LINES:
                return inputs[0].name, channels, (rows, columns)
        takes = " and ".join(f"{given.type} {given.shape}" for given in inputs)
        raise InputError(f"{self.path.name} takes {takes}. {_CONTRACT}")

    def _what_it_gives(self, named: str) -> tuple[str, int | None]:
        """The name of the output that is the score, and its column if one is named."""
        types = {output.name: output.type for output in self._session.get_outputs()}
        name, column = named or (next(iter(types)) if len(types) == 1 else _USUAL_OUTPUT), None
        if name not in types and (parts := re.fullmatch(r"(.+)\[(\d+)\]", name)):
            name, column = parts[1], int(parts[2])
        if name not in types:
            lacking = f', and none called "{name}"' if named else ""
            raise InputError(f"{self.path.name} has the outputs {', '.join(types)}{lacking}. {self._advice('NAME')}")
        if types[name] not in _FLOATS:
            raise InputError(f'{self.path.name}: its output "{name}" is a {types[name]}, and so no probability.')
        return name, column

    def _advice(self, output: str) -> str:
        name = self.path.name
        return (
            f'Say which is the probability of cancer: --model-output "{name}={output}" in the command, or '
            f'`outputs: {{{name}: "{output}"}}` under `images` in the config.'
        )

    def has_met(self, value: str) -> bool:
        """Whether it was trained on the woman with this id, or on the prepared image with this digest."""
        return _mark(self._salt, value) in self._marks

    def run(self, images: np.ndarray, output: str) -> np.ndarray:
        try:
            return self._session.run([output], {self._input: images})[0]
        except Exception as error:
            raise InputError(f"{self.path.name} failed on an image: {_first_line(error)}") from None

    def score(self, images: np.ndarray) -> float:
        """Of float32 [1, channels, rows, columns]."""
        given = np.ravel(self.run(images, self._output))
        if given.size != 1 if self._column is None else given.size <= self._column:
            advice = self._advice(f"{self._output}[COLUMN]")
            raise InputError(f"{self.path.name} gives {given.size} numbers for one image. {advice} The first is 0.")
        score = float(given[self._column or 0])
        if not 0 <= score <= 1:
            raise InputError(f"{self.path.name} gives {score:g}, so it may lack its last sigmoid. {_CONTRACT}")
        return score


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
