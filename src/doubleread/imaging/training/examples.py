"""Which labelled images are used, for training or for validation. Each is prepared once, and kept on disk."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from doubleread.errors import InputError
from doubleread.imaging.dicom import breast_of, read_file
from doubleread.imaging.folder import code_digests, short_digest, stamp
from doubleread.imaging.headers import identity_of
from doubleread.imaging.kinds import check_kind
from doubleread.imaging.prepare import as_input, fitted
from doubleread.imaging.records import SHAPE, VIEWS, Label, UnusableImage
from doubleread.imaging.scoring import digest_of_pixels
from doubleread.imaging.training.recipe import NON_CANCERS_PER_CANCER, VALIDATION_SHARE
from doubleread.results.files import atomic
from doubleread.stats.streams import stream


@dataclass(frozen=True)
class Prepared:
    """`saved` holds the prepared image, and `pixels` is its digest. `patient` is the file's own id of the woman."""

    label: Label
    saved: Path
    pixels: str
    patient: str

    def image(self) -> np.ndarray:
        with np.load(self.saved) as saved:
            return saved["image"]

    def full_size(self) -> np.ndarray:
        return prepared_image(self.label.file, self.label.stated.side, self.label.stated.screening)[0]

    @property
    def marks(self) -> list[str]:
        """The values by which the woman is known again. An id without a digit is a placeholder, like `anonymous`."""
        patient = [self.patient] if any(map(str.isdigit, self.patient)) else []
        return [self.label.woman, self.pixels, *patient]


@dataclass(frozen=True)
class Example:
    """What a network takes at once: one image, or the CC and MLO of one breast."""

    views: tuple[Prepared, ...]

    @property
    def cancer(self) -> bool:
        return self.views[0].label.cancer

    def shrunk(self) -> np.ndarray:
        """[views, rows, columns], from 0 to 1."""
        return as_input(np.stack([view.image() for view in self.views]))[:, 0]

    def full_size(self) -> np.ndarray:
        return as_input(np.stack([view.full_size() for view in self.views]))[:, 0]


def split_by_woman(labels: Sequence[Label], seed: int) -> tuple[list[Label], list[Label]]:
    """The labels for training and those for validation. Women with and without cancer are shared out apart."""
    with_cancer = {label.woman for label in labels if label.cancer}
    if len(with_cancer) < 2 or all(label.cancer for label in labels):
        raise InputError("The labels need at least two women with cancer, and images without cancer. Add more.")
    held_out = set[str]()
    for women in (with_cancer, {label.woman for label in labels} - with_cancer):
        shuffled = stream(seed, "split").permutation(sorted(women))
        held_out.update(shuffled[: max(len(women) > 1, round(VALIDATION_SHARE * len(women)))])
    training = [label for label in labels if label.woman not in held_out]
    return training, [label for label in labels if label.woman in held_out]


def most_used(labels: Sequence[Label]) -> int:
    return min(len(labels), (1 + NON_CANCERS_PER_CANCER) * sum(label.cancer for label in labels))


def prepared_image(file: Path, side: str = "", screening: str = "") -> tuple[np.ndarray, str]:
    """A file's prepared image, and the id that the file gives the woman. The labels may state the rest."""
    data = read_file(file)
    check_kind(data, screening)
    return fitted(breast_of(data, side)), identity_of(data).woman


@dataclass
class Store:
    """Prepared images in `folder`, `shrink` times smaller. `skipped` has each unusable label's line and reason.

    With `two_views`, an example is a breast, and else an image. `tick` is called for each usable image.
    """

    folder: Path
    shrink: int
    two_views: bool = False
    tick: Callable[[], None] = lambda: None
    skipped: list[tuple[int, str]] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)
    _code: list[str] = field(default_factory=code_digests)

    @contextmanager
    def _or_skip(self, label: Label) -> Iterator[None]:
        try:
            yield
        except UnusableImage as error:
            self.skipped.append((label.line, str(error)))

    def _prepared(self, label: Label) -> Prepared:
        stated = label.stated.side, label.stated.screening
        path = self.folder / f"{short_digest(self._code, self.shrink, str(label.file), stamp(label.file), stated)}.npz"
        if not path.exists():
            image, patient = prepared_image(label.file, *stated)
            blocks = image.reshape(SHAPE[0] // self.shrink, self.shrink, -1, self.shrink)
            small = np.rint(blocks.mean(axis=(1, 3))).astype(np.uint16)
            with atomic(path) as scratch:
                np.savez(scratch, image=small, pixels=digest_of_pixels(image), patient=patient)
        with np.load(path) as saved:
            prepared = Prepared(label, path, str(saved["pixels"]), str(saved["patient"]))
        if prepared.pixels in self._seen:
            raise UnusableImage("a copy of another image")
        self._seen.add(prepared.pixels)
        self.tick()
        return prepared

    def _usable(self, labels: Iterable[Label]) -> Iterator[Prepared]:
        for label in labels:
            with self._or_skip(label):
                yield self._prepared(label)

    def _breasts(self, labels: Sequence[Label]) -> dict[Label, dict[Label, str]]:
        """One woman's breasts at each episode, each under its first label, as the view of each of its labels.

        What the labels state goes before the files' tags, and nothing is guessed.
        """
        breasts = defaultdict[tuple[str, str], dict[Label, str]](dict)
        for label in labels:
            with self._or_skip(label):
                data = read_file(label.file)
                check_kind(data, label.stated.screening)
                known = label.stated.over(identity_of(data))
                if known.lacking:
                    raise UnusableImage(f"its {known.lacking} is unknown: give it in the labels")
                breasts[known.episode, known.side][label] = known.view
        agreed = {}
        for views in breasts.values():
            if len({label.cancer for label in views}) > 1:
                self.skipped += [(label.line, "the labels of its breast disagree on cancer") for label in views]
            else:
                agreed[next(iter(views))] = views
        return agreed

    def _pair(self, views: dict[Label, str]) -> Example | None:
        """The first usable image of each view of a breast, if it has both."""
        usable = {view: list(self._usable(label for label in views if views[label] == view)) for view in VIEWS}
        lacking = [view for view, images in usable.items() if not images]
        reason = f"its breast has no usable {lacking[0]}" if lacking else "another image of this view is used"
        for images in usable.values():
            self.skipped += [(image.label.line, reason) for image in (images if lacking else images[1:])]
        return None if lacking else Example(tuple(images[0] for images in usable.values()))

    def sample(self, labels: Sequence[Label], seed: int) -> list[Example]:
        """Every usable cancer, and ten others at random for each, as far as they go."""
        labels, of_woman = sorted(labels, key=lambda label: label.file), defaultdict(list)
        for label in labels:
            of_woman[label.woman].append(label)
        shuffled = [labels[place] for place in stream(seed, "sample").permutation(len(labels))]
        # A woman's headers are read when one of her images is first drawn, since most women never are.
        breasts_of = cache(lambda woman: self._breasts(of_woman[woman]))

        def examples(cancer: bool) -> Iterator[Example]:
            of_class = (label for label in shuffled if label.cancer == cancer)
            if not self.two_views:
                return (Example((image,)) for image in self._usable(of_class))
            breasts = (breasts_of(label.woman).get(label) for label in of_class)
            return filter(None, (self._pair(views) for views in breasts if views))

        cancers = list(examples(cancer=True))
        return cancers + list(islice(examples(cancer=False), NON_CANCERS_PER_CANCER * len(cancers)))
