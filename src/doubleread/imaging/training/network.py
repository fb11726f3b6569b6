"""A network from timm with one grey channel and one output, and its export to ONNX."""

import logging
import warnings
from pathlib import Path

import numpy as np
import timm
import torch

from doubleread.errors import InputError
from doubleread.imaging.models import Model
from doubleread.imaging.trained_on import KEY, TrainedOn
from doubleread.imaging.training.recipe import Choices
from doubleread.results.files import atomic

_LARGEST_DIFFERENCE = 0.001


def check_architecture(name: str) -> None:
    if not timm.is_model(name):
        raise InputError(f'--architecture: timm has no "{name}". Name one such as resnet50 or ecaresnet50t.')


class Network(torch.nn.Module):
    """Called, it keeps the contract of a model: full-size images in, probabilities out."""

    def __init__(self, choices: Choices, pretrained: bool) -> None:
        super().__init__()
        source = {"file": str(choices.weights)} if choices.weights else None
        torch.manual_seed(choices.seed)
        try:
            self.body = timm.create_model(
                choices.architecture, pretrained, pretrained_cfg_overlay=source, in_chans=1, num_classes=1
            )
        except Exception as error:  # of the hub, the network or the file
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"The weights of {choices.architecture} cannot be loaded ({cause}). Without a connection to Hugging "
                "Face, give its model.safetensors as --weights."
            ) from None
        self.shrink = choices.shrink
        self.centre, self.spread = (float(np.mean(self.body.pretrained_cfg[key])) for key in ("mean", "std"))

    def logits(self, shrunk: torch.Tensor) -> torch.Tensor:
        return self.body((shrunk - self.centre) / self.spread)[:, 0]

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(self.logits(torch.nn.functional.avg_pool2d(images, self.shrink)))


def export(network: Network, images: np.ndarray, trained_on: TrainedOn, output: Path) -> float:
    """Write it only if onnxruntime scores the `images` as PyTorch does. Returns their largest difference."""
    network, examples = network.cpu().eval(), torch.from_numpy(images)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            (examples[:2],),
            input_names=["images"],
            output_names=["probability"],
            dynamic_shapes=({0: torch.export.Dim("count")},),
            dynamo=True,
            verbose=False,
        )
    program.model.metadata_props[KEY] = trained_on.as_json()
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    with atomic(output) as scratch, torch.no_grad():
        program.save(scratch, external_data=False)
        model = Model(scratch, torch.get_num_threads())
        difference = max(abs(model.score(one.numpy()) - network(one).item()) for one in examples.split(1))
        if difference > _LARGEST_DIFFERENCE:
            raise InputError(f"As ONNX, this network's scores are off by {difference:.3f}. Use another architecture.")
    return difference
