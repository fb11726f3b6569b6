"""ResNet-18 on full-size mammograms, from the file to the score. It needs the extra: `make test-images` installs it."""

import resource
import shutil
import tempfile
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks import Result
from benchmarks.measure import DOUBLEREAD, command

FEW, MANY = 2, 8


def write_resnet18(path: Path) -> None:
    """With random weights, and its batch norms folded into the convolutions as in any export."""
    from onnx import TensorProto, helper, numpy_helper, save

    rng, nodes, weights = np.random.default_rng(0), [], []

    def node(kind: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [name := f"n{len(nodes)}"], **attributes))
        return name

    def conv(x: str, given: int, made: int, size: int, stride: int = 1) -> str:
        kernel = rng.normal(0, 1 / (size * given**0.5), (made, given, size, size)).astype(np.float32)
        weights.append(numpy_helper.from_array(kernel, name := f"w{len(weights)}"))
        return node("Conv", x, name, strides=[stride] * 2, pads=[size // 2] * 4)

    x = node("MaxPool", node("Relu", conv("images", 1, 64, 7, 2)), kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    for given, made in pairwise(widths):
        block = conv(node("Relu", conv(x, given, made, 3, made // given)), made, made, 3)
        x = node("Relu", node("Add", block, x if given == made else conv(x, given, made, 1, 2)))
    score = node("Sigmoid", conv(node("GlobalAveragePool", x), 512, 1, 1))
    takes = helper.make_tensor_value_info("images", TensorProto.FLOAT, ["n", 1, 1536, 768])
    gives = helper.make_tensor_value_info(score, TensorProto.FLOAT, ["n", 1, 1, 1])
    graph = helper.make_graph(nodes, "resnet18", [takes], [gives], weights)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


def _scored(image: Path, count: int) -> tuple[float, float]:
    """CPU seconds and peak memory, for a folder of `count` copies. Each is scored before it is known for a copy."""
    folder = Path(tempfile.mkdtemp(dir=image.parent))
    for number in range(count):
        shutil.copy(image, folder / f"{number}.dcm")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    options = ["--model", "a.onnx", "--output", f"{folder}.csv", "--threads", "1"]
    _, memory = command([DOUBLEREAD, "images", "score", str(folder), *options], image.parent)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]), memory


def run() -> list[Result]:
    if not (find_spec("pydicom") and find_spec("onnx")):
        return [("ResNet-18 on a mammogram", "not measured: run `make test-images` first", "", False)]
    from pydicom.uid import JPEG2000Lossless, JPEGLSLossless

    from tests.mammograms import breast, save

    pixels = ndimage.zoom(breast(rows=1024, columns=832), 4, order=1)
    pixels += np.random.default_rng(0).integers(0, 64, pixels.shape, np.uint16) * (pixels > 0)  # a detector's noise
    results = []
    with tempfile.TemporaryDirectory() as name:
        write_resnet18(Path(name, "a.onnx"))
        for kind, syntax in (("uncompressed", None), ("JPEG-LS", JPEGLSLossless), ("JPEG 2000", JPEG2000Lossless)):
            image = save(Path(name, "image"), pixels, syntax)
            (short, less), (long, more) = _scored(image, FEW), _scored(image, MANY)
            per_image, growth = (long - short) / (MANY - FEW), f"{less:.2f} and {more:.2f} GB"
            results += [
                (f"ResNet-18 on an image of 4096 × 3328, {kind}", f"{per_image:.1f} CPU s", "3 CPU s", per_image <= 3),
                (f"Its memory for {FEW} and for {MANY} images", growth, "within 10%", more <= 1.1 * less),
            ]
    return results
