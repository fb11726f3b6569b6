"""Private pages of prepared images: what the models saw, and where an image resembles which of a model's prototypes.

Text that lies over a breast stays in them. They need no PyTorch.
"""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pydicom import Dataset

from doubleread.errors import InputError
from doubleread.imaging.dicom import breast_of, read_file
from doubleread.imaging.headers import identity_of
from doubleread.imaging.kinds import check_kind
from doubleread.imaging.models import Model
from doubleread.imaging.patches import CELLS_ACROSS, OF_CANCER, SIMILARITY, Patches, patch_at
from doubleread.imaging.prepare import as_input, fitted
from doubleread.imaging.records import SHAPE, Identity, Reading, UnusableImage
from doubleread.results.files import atomic

_ACROSS, _EXTREMES, _SPREAD, _SHRINK = 8, 4, 16, 4  # of the contact sheet
_SHOWN_OF_CANCER, _SHOWN_OF_OTHERS, _MOST_IMAGES = 3, 1, 20
_WIDTH, _HEIGHT, _PATCH, _CAPTION, _GAP = 256, 512, 126, 38, 10
_PANEL = (_WIDTH, _CAPTION + _HEIGHT + _CAPTION + _PATCH)
_GREY, _ORANGE, _BLUE = (60, 60, 60), (230, 159, 0), (86, 180, 233)
_STRONGEST_TINT = 0.5
_LONGEST_ID, _LETTERS_ACROSS = 24, 38
_HEADING = (
    "PRIVATE: this shows women's mammograms. For research, and no diagnosis.\n"
    "The tint grows with the similarity, which runs from 0 to 1 and is no probability. The box is where it peaks. "
    "Half of the score is from a global classifier, and is not explained here."
)


def _write(panel: Image.Image, left: int, top: int, text: str) -> None:
    ImageDraw.Draw(panel).text((left, top + 2), text, "white", font_size=13, spacing=2)


def _picture(prepared: np.ndarray) -> Image.Image:
    return Image.fromarray((prepared >> 8).astype(np.uint8))


def _caption(image: Identity | Reading, score: float) -> str:
    episode = image.episode if len(image.episode) <= _LONGEST_ID else "..." + image.episode[3 - _LONGEST_ID :]
    return f"{episode}\n{image.side} {image.view}   score {score:.3f}"


def _chosen(scores: Mapping[str, float]) -> list[str]:
    """Some from all through the folder, and then the lowest and highest scores, where faults tend to show."""
    if len(scores) <= _SPREAD + 2 * _EXTREMES:
        return list(scores)
    ranked = sorted(scores, key=lambda name: scores[name])
    extremes = ranked[:_EXTREMES] + ranked[-_EXTREMES:]
    others = [name for name in scores if name not in extremes]
    return [others[place * len(others) // _SPREAD] for place in range(_SPREAD)] + extremes


def draw_contact_sheet(folder: Path, images: Mapping[str, Reading], path: str | Path) -> None:
    scored = {name: image.scores for name, image in images.items() if not np.isnan(image.scores).all()}
    scores = {name: float(np.nanmean(by_model)) for name, by_model in scored.items()}
    names = _chosen(scores)
    height, width = SHAPE[0] // _SHRINK + _CAPTION + _GAP, SHAPE[1] // _SHRINK + _GAP
    rows, columns = math.ceil(len(names) / _ACROSS), min(len(names), _ACROSS)
    sheet = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), _GREY)
    for place, name in enumerate(names):
        left, top = _GAP + place % _ACROSS * width, _GAP + place // _ACROSS * height
        prepared = fitted(breast_of(read_file(folder / name), images[name].side))
        sheet.paste(_picture(prepared).reduce(_SHRINK), (left, top + _CAPTION))
        _write(sheet, left, top, _caption(images[name], scores[name]))
    with atomic(path) as scratch:
        sheet.convert("L").save(scratch, "PNG")


@dataclass(frozen=True)
class Likeness:
    """An image's `similarity` to one prototype, in each cell of a grid that is laid over the image."""

    prototype: int
    of_cancer: bool
    similarity: np.ndarray

    @property
    def peak(self) -> tuple[int, int]:
        """The row and column of the most similar cell."""
        return divmod(int(self.similarity.argmax()), self.similarity.shape[1])


def likenesses(model: Model, prepared: np.ndarray) -> list[Likeness]:
    """One for each prototype, from the most similar down."""
    (maps,), of_cancer = model.run(as_input(prepared), SIMILARITY), int(model.metadata[OF_CANCER])
    found = [Likeness(prototype, prototype < of_cancer, similarity) for prototype, similarity in enumerate(maps)]
    return sorted(found, key=lambda likeness: -likeness.similarity.max())


def _panel(picture: Image.Image, caption: str) -> Image.Image:
    panel = Image.new("RGB", _PANEL, _GREY)
    panel.paste(picture, (0, _CAPTION))
    _write(panel, 0, 0, caption)
    return panel


def _tinted(picture: Image.Image, likeness: Likeness) -> Image.Image:
    colour = _ORANGE if likeness.of_cancer else _BLUE
    strength = Image.fromarray((255 * _STRONGEST_TINT * likeness.similarity.clip(0, 1)).astype(np.uint8))
    mask = strength.resize(picture.size, Image.Resampling.BILINEAR)
    tinted = Image.composite(Image.new("RGB", picture.size, colour), picture, mask)
    cell = np.divide(picture.size, likeness.similarity.shape[::-1])  # across and down, as Pillow has them
    corner = (np.array(likeness.peak[::-1]) - CELLS_ACROSS // 2) * cell
    ImageDraw.Draw(tinted).rectangle([*corner, *(corner + CELLS_ACROSS * cell)], outline=colour, width=2)
    return tinted


def _comparison(prepared: np.ndarray, picture: Image.Image, likeness: Likeness, patches: Patches | None) -> Image.Image:
    """The map of one prototype, and under it the image's patch beside the prototype's."""
    kind = "cancer" if likeness.of_cancer else "no cancer"
    caption = f"Prototype {likeness.prototype + 1}, of {kind}\nSimilarity {likeness.similarity.max():.2f}"
    panel, top, right = _panel(_tinted(picture, likeness), caption), _CAPTION + _HEIGHT, _WIDTH - _PATCH

    def show(pixels: np.ndarray, left: int, text: str) -> None:
        _write(panel, left, top, text)
        panel.paste(Image.fromarray(pixels).resize((_PATCH, _PATCH)), (left, top + _CAPTION))

    show(patch_at(prepared, likeness.similarity.shape, *likeness.peak), 0, "This image,\nin the box")
    if patches:
        line = patches.lines[likeness.prototype]
        show(patches.pixels[likeness.prototype], right, f"The prototype, from\nlabels' line {line}")
    else:
        _write(panel, right, top, "The prototype's\npatch is not at hand")
    return panel


def _doubt(data: Dataset) -> str:
    """Why the image is not scored unless a manifest calls it a screening view."""
    try:
        check_kind(data)
    except UnusableImage as error:
        return f"By its tags this is no screening view, and its score may mean nothing: {error}."
    return ""


def _row(file: Path, number: int, model: Model, patches: Patches | None) -> list[Image.Image]:
    """An image goes by its number and episode, since the name of its file may be the woman's."""
    try:
        data = read_file(file)
        check_kind(data, screening="yes")  # as a manifest may have said
        known = identity_of(data)
        prepared = fitted(breast_of(data), model.shape)
    except UnusableImage as error:
        raise InputError(f"{file} has no score ({error}). Leave it out.") from None
    picture = _picture(prepared).resize((_WIDTH, _HEIGHT)).convert("RGB")
    first = _panel(picture, f"Image {number}: {_caption(known, model.score(as_input(prepared)))}")
    _write(first, 0, _CAPTION + _HEIGHT, textwrap.fill(_doubt(data), _LETTERS_ACROSS))
    found = likenesses(model, prepared)
    shown = [likeness for likeness in found if likeness.of_cancer][:_SHOWN_OF_CANCER]
    shown += [likeness for likeness in found if not likeness.of_cancer][:_SHOWN_OF_OTHERS]
    return [first, *(_comparison(prepared, picture, likeness, patches) for likeness in shown)]


def draw_prototype_sheet(files: Sequence[Path], model: Model, patches: Patches | None, path: Path) -> None:
    """A row for each file: the image, and then the prototypes of each class that it resembles most."""
    if OF_CANCER not in model.metadata:
        raise InputError(f"{model.path.name} has no prototypes. Give a model from `train --network prototypes`.")
    if len(files) > _MOST_IMAGES:
        raise InputError(f"A sheet holds {_MOST_IMAGES} images, and these are {len(files):,}. Give fewer.")
    across, down, heading = _PANEL[0] + _GAP, _PANEL[1] + 2 * _GAP, _CAPTION + 2 * _GAP
    size = (_GAP + (1 + _SHOWN_OF_CANCER + _SHOWN_OF_OTHERS) * across, heading + len(files) * down)
    sheet = Image.new("RGB", size, _GREY)
    _write(sheet, _GAP, _GAP, _HEADING)
    for row, file in enumerate(files):
        for column, panel in enumerate(_row(file, row + 1, model, patches)):
            sheet.paste(panel, (_GAP + column * across, heading + row * down))
    with atomic(path) as scratch:
        sheet.save(scratch, "PNG")
