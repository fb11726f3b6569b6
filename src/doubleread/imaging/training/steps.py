"""From a table of labels to an ONNX model, step by step on the terminal."""

import logging
import secrets
import sys
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import numpy as np
import torch

from doubleread.errors import InputError
from doubleread.imaging.folder import short_digest
from doubleread.imaging.models import Model, trained_on
from doubleread.imaging.patches import OF_CANCER, Patches, patch_at, patches_file
from doubleread.imaging.records import Label
from doubleread.imaging.training.examples import Example, Store, most_used, split_by_woman
from doubleread.imaging.training.fitting import Fit
from doubleread.imaging.training.network import Network, check_architecture
from doubleread.imaging.training.prototypes import Prototypes
from doubleread.imaging.training.recipe import Choices
from doubleread.results.files import atomic, digest, write_text

_EXAMPLES_COMPARED, _LARGEST_DIFFERENCE = 4, 0.001


def _sets(labels: Sequence[Label], choices: Choices, progress: Path) -> list[list[Example]]:
    """Prepare the examples for training and those for validation, and say what was left out."""
    parts = split_by_woman(labels, choices.seed)
    with click.progressbar(length=sum(map(most_used, parts)), label="Preparing", file=sys.stderr) as bar:
        store = Store(progress / "images", choices.shrink, choices.two_views, lambda: bar.update(1))
        sets = [store.sample(part, choices.seed) for part in parts]
    skipped = progress / "skipped.csv"
    write_text(skipped, "line,reason\n" + "".join(f'{line},"{reason}"\n' for line, reason in sorted(store.skipped)))
    for reason, count in Counter(reason for _, reason in store.skipped).most_common():
        click.echo(f"Left out, by their lines in {skipped}: {count:,} ({reason}).")
    units = "breasts" if choices.two_views else "images"
    for name, examples in zip(("training", "validation"), sets, strict=True):
        cancers = sum(example.cancer for example in examples)
        women = len({example.views[0].label.woman for example in examples})
        if not 0 < cancers < len(examples):
            raise InputError(f"The women for {name} need usable {units} both with cancer and without. Add more.")
        click.echo(f"For {name}: {len(examples):,} {units}, {cancers:,} of them with cancer, of {women:,} women.")
    return sets


def _export(network: Network, images: np.ndarray, metadata: Mapping[str, str], output: Path) -> float:
    """Write it only if onnxruntime gives for the `images` what PyTorch does. Returns their largest difference."""
    examples = torch.from_numpy(images)
    for library in ("torch.onnx", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            (examples[:2],),
            input_names=["images"],
            output_names=list(network.outputs),
            dynamic_shapes=({0: torch.export.Dim("count")},),
            dynamo=True,
            verbose=False,
        )
    program.model.metadata_props.update(metadata)
    program.model.graph.metadata_props.clear()
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    with atomic(output) as scratch, torch.no_grad():
        program.save(scratch, external_data=False)
        model = Model(scratch, torch.get_num_threads())
        differences = [
            np.abs(model.run(example.numpy(), name) - expected.numpy()).max()
            for example in examples.split(1)
            for name, expected in zip(network.outputs, network(example), strict=True)
        ]
        if not (difference := float(np.max(differences))) <= _LARGEST_DIFFERENCE:
            raise InputError(f"As ONNX, this network's scores are off by {difference:.3f}. Use another architecture.")
    return difference


def _write_patches(network: Prototypes, training: Sequence[Example], model: Path) -> None:
    with torch.no_grad():
        grid = network(torch.from_numpy(training[0].full_size()[None]))[1].shape[2:]
    origins = [(training[place].views[0], cell) for place, *cell in network.origins.tolist()]
    pixels = np.stack([patch_at(image.full_size(), grid, *cell) for image, cell in origins])
    Patches(pixels, np.array([image.label.line for image, _ in origins])).write_beside(model)
    click.echo(
        f"The model holds features of a patch from each of {len(origins)} training images, but not their pixels. Those "
        f"are in {patches_file(model)}, for `doubleread images explain`. Keep it private, even if you share the model."
    )


def _write_model(network: Network, training: Sequence[Example], validation: Sequence[Example], output: Path) -> None:
    marks = (mark for example in (*training, *validation) for view in example.views for mark in view.marks)
    metadata = trained_on(marks, secrets.token_hex(8))
    if isinstance(network, Prototypes):
        metadata[OF_CANCER] = str(int(network.of_cancer.sum()))
    compared = [validation[place] for place in np.linspace(0, len(validation) - 1, _EXAMPLES_COMPARED, dtype=int)]
    difference = _export(network, np.stack([example.full_size() for example in compared]), metadata, output)
    click.echo(f"Wrote {output}. It is within {difference:.1e} of PyTorch.")
    if isinstance(network, Prototypes):
        _write_patches(network, training, output)


def train_model(labels: Sequence[Label], choices: Choices, epochs: int, output: Path) -> None:
    """Train and export a model. Other images, labels or `choices` have another checkpoint, so they start afresh."""
    check_architecture(choices.architecture)
    progress = output.with_suffix(".training")
    training, validation = sets = _sets(labels, choices, progress)
    settings = vars(choices) | {"weights": choices.weights and digest(choices.weights)}
    used = [[(view.pixels, example.cancer) for example in part for view in example.views] for part in sets]
    fit = Fit(choices, training, validation, progress / f"{short_digest(settings, used)}.pt")
    if fit.losses:
        click.echo(f"Going on after epoch {len(fit.losses)}.")
    while (rate := choices.recipe.learning_rate(fit.losses)) and (number := len(fit.losses) + 1) <= epochs:
        with click.progressbar(length=len(training), label=f"Epoch {number}", file=sys.stderr) as bar:
            fit.epoch(bar.update)
        click.echo(f"Epoch {number}: learning rate {rate:g}, validation loss {fit.losses[-1]:.4f}")
    click.echo(f"The best is epoch {np.argmin(fit.losses) + 1}.")
    _write_model(fit.best(), training, validation, output)
    click.echo(f"{progress} holds images and the checkpoint. Keep it private, or delete it.")
