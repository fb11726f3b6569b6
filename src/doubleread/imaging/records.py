"""What is known of an image, and what became of it. None of this needs the extra."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

SHAPE = (1536, 768)  # rows and columns of a prepared image, unless a model asks for others
VIEWS = ("CC", "MLO")  # in the order of a model's channels
TRAINED_ON = "trained_on"  # the column of a table of scores that marks the women whom a model has met
_SIDES = {"L": "L", "LEFT": "L", "R": "R", "RIGHT": "R"}
# The screening views, by their abbreviations and names, and their codes in SNOMED RT and CT (DICOM CID 4014).
_VIEW_NAMES = {
    **dict.fromkeys(("CC", "CRANIOCAUDAL", "R10242", "399162004"), "CC"),
    **dict.fromkeys(("MLO", "MEDIOLATERALOBLIQUE", "R10226", "399368009"), "MLO"),
}

NOT_DICOM = "not a DICOM image"
NOT_LISTED = "not in the manifest"
UNREADABLE = "unreadable: the file is damaged or cut short, or cannot be opened"
UNDECODABLE = "unreadable: its pixels are damaged, or in a compression that no installed decoder reads"
TRIED_AGAIN = (UNREADABLE, UNDECODABLE)  # a network or a permission may have been the cause


class UnusableImage(Exception):
    """Its text is the reason. It never quotes the file, which may name the patient."""


@contextmanager
def failing_as(reason: str) -> Iterator[None]:
    """A damaged file can raise anything. The library's errors and warnings quote its tags, so they go no further."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (UnusableImage, MemoryError):
        raise
    except Exception:
        raise UnusableImage(reason) from None


def side_of(text: str) -> str:
    return _SIDES.get(text.strip().upper(), "")


def view_of(text: str) -> str:
    return _VIEW_NAMES.get(re.sub(r"[\W_]", "", text.upper()), "")


@dataclass(frozen=True)
class Identity:
    """Which image of whom this is. What is unknown is blank. `screening` is the user's yes or no to its kind."""

    episode: str = ""
    side: str = ""
    view: str = ""
    woman: str = ""
    screening: str = ""

    def over(self, other: "Identity") -> "Identity":
        return Identity(**{name: value or getattr(other, name) for name, value in vars(self).items()})

    @property
    def lacking(self) -> str:
        """The first of the side, view and episode that is unknown."""
        return next((part for part in ("side", "view", "episode") if not getattr(self, part)), "")


@dataclass(frozen=True)
class Label:
    """Whether the breast in this image has a cancer, from a `line` of the user's table, and what else is `stated`."""

    file: Path
    woman: str
    cancer: bool
    line: int
    stated: Identity = Identity()


@dataclass(frozen=True)
class Reading:
    """An image's `scores`, one for each model, or the `reason` that it has none. It holds neither path nor woman.

    `key` stands for the file and all that its scores depend on, and `pixels` for the prepared image. `named` has the
    places, among the words of the path, of the patient's name. `trained_on` says that a model has met this woman.
    `unpaired` says why the models of two views gave it NaN.
    """

    key: str
    episode: str = ""
    side: str = ""
    view: str = ""
    scores: list[float] = field(default_factory=list)
    reason: str = ""
    pixels: str = ""
    named: list[int] = field(default_factory=list)
    trained_on: bool = False
    unpaired: str = ""
