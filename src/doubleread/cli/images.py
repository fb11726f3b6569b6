"""`doubleread images`: score mammograms with ONNX models, train such a model, and look into one."""

import sys
from pathlib import Path
from typing import Any

import click

from doubleread.errors import InputError
from doubleread.imaging import require
from doubleread.imaging.training.recipe import RECIPES, Choices

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def images() -> None:
    """From mammograms to AI scores. It needs an optional extra."""


def _check_output(output: Path, suffix: str, inputs: list[Path | None]) -> None:
    if output.suffix.lower() != suffix:
        raise InputError(f"--output: give a name that ends in {suffix}.")
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise InputError(f"--output: {output} is an input. Give another name.")


@images.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", "models", type=_FILE, multiple=True, required=True, help="An ONNX model. Repeat it for more.")
@click.option(
    "--model-output",
    "named",
    metavar="MODEL=OUTPUT",
    multiple=True,
    help="Which output is the probability of cancer, as in a.onnx=malignant or a.onnx=probabilities[1].",
)
@click.option("--output", type=_NEW_FILE, required=True, help="The CSV file of scores.")
@click.option("--manifest", type=_FILE, help="A table of the files to score, which goes before their tags.")
@click.option("--threads", type=click.IntRange(1), help="For the models.  [default: every core]")
def score(
    folder: Path,
    models: tuple[Path, ...],
    named: tuple[str, ...],
    output: Path,
    manifest: Path | None,
    threads: int | None,
) -> None:
    """Score every DICOM image in FOLDER and below it. Run it again to go on after a stop."""
    require("images")
    from doubleread.imaging.folder import files_in
    from doubleread.imaging.scoring import batches_of, load_models, read_headers, score_files
    from doubleread.imaging.shards import task_of, write_scores

    _check_output(output, ".csv", [manifest])
    progress, skipped, sheet = (output.with_suffix(end) for end in (".progress", ".skipped.csv", ".private.png"))
    if not all("=" in text for text in named):
        raise InputError("--model-output: give the model's file name and its output, as in a.onnx=malignant.")
    task = task_of(folder, models, manifest, dict(text.rsplit("=", 1) for text in named))
    files = files_in(folder, ours=[output, progress, skipped, sheet, *models, *filter(None, [manifest])])
    loaded = load_models(task, threads or 0)
    headers = read_headers(task, files, loaded, progress)
    with click.progressbar(headers, len(files), "Listing", show_pos=True, file=sys.stderr) as bar:
        scoring = score_files(task, files, batches_of(bar), loaded, progress)
    with click.progressbar(scoring, len(files), "Scoring", show_pos=True, file=sys.stderr) as bar:
        readings = {reading.key: reading for reading in bar}
    paths = {"image_scores": output, "skipped_images": skipped, "contact_sheet": sheet}
    click.echo("\n".join(write_scores(task, files, readings, paths).summary()))
    click.echo(f"The scores are in {output}, and the files left out in {skipped}.")
    click.echo(f"Look at {sheet} to see what the models saw. Keep all three private.")


@images.command(context_settings={"show_default": True})
@click.argument("labels", type=_FILE)
@click.option("--output", type=_NEW_FILE, required=True, help="The ONNX model.")
@click.option("--network", type=click.Choice(list(RECIPES)), default="single", help="The kind of network.")
@click.option("--architecture", default="resnet18.a1_in1k", help="A ResNet or ECA-ResNet, by its name in timm.")
@click.option("--weights", type=_FILE, help="Its pretrained weights, in place of a download.")
@click.option("--shrink", type=click.Choice([1, 2, 4, 8, 16]), default=1, help="See images so many times smaller.")
@click.option("--batch", type=click.IntRange(1), default=8, help="Images in each step; for multi_view, breasts.")
@click.option("--epochs", type=click.IntRange(1), help="The most to train for.  [default: 100 for single, and else 20]")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the split, the sample and the training.")
def train(labels: Path, output: Path, epochs: int | None, **chosen: Any) -> None:
    """Train a model on LABELS, a table of file, woman and cancer. Run it again to go on after a stop."""
    require("train")
    from doubleread.imaging.lists import read_labels
    from doubleread.imaging.training.steps import train_model

    choices = Choices(**chosen)
    _check_output(output, ".onnx", [labels, choices.weights])
    train_model(read_labels(labels, choices.two_views), choices, epochs or choices.recipe.epochs, output)


@images.command()
@click.argument("files", type=_FILE, nargs=-1, required=True)
@click.option("--model", type=_FILE, required=True, help="An ONNX model from `train --network prototypes`.")
@click.option("--output", type=_NEW_FILE, required=True, help="The private sheet, as a PNG file.")
def explain(files: tuple[Path, ...], model: Path, output: Path) -> None:
    """Show where each of the DICOM FILES resembles which of a model's prototypes."""
    require("images")
    from doubleread.imaging.models import Model
    from doubleread.imaging.patches import Patches, patches_file
    from doubleread.imaging.sheets import draw_prototype_sheet

    _check_output(output, ".png", [*files, model])
    patches = Patches.beside(model)
    draw_prototype_sheet(files, Model(model), patches, output)
    if not patches:
        click.echo(f"The prototypes' own patches are not shown: {patches_file(model)} is missing, or not this model's.")
    click.echo(f"Wrote {output}. It shows women's mammograms, so keep it private.")
