"""A manifest of images, and a table of labels. They are read like any extract, in any of its formats."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from doubleread.errors import InputError
from doubleread.imaging.records import Identity, Label, side_of, view_of
from doubleread.ingest.parse import cells
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS

_ANSWERS = dict.fromkeys(("1", "yes", "y", "true"), "yes") | dict.fromkeys(("0", "no", "n", "false"), "no")


def _yes_or_no(text: str) -> str:
    return _ANSWERS.get(text.lower(), "")


def _open(path: Path, needed: Collection[str], optional: Collection[str], what: str) -> Sheet:
    sheet = read_sheet(str(path), [*needed, *optional])
    if lacking := [sheet.lacks(header, what) for header in needed if header not in sheet.columns]:
        raise InputError(*lacking)
    if not len(sheet.lines):
        raise InputError(*sheet.problems or [f"{sheet.name}: there are no rows under the header."])
    return sheet


def _texts(sheet: Sheet, header: str, needed: bool = False) -> list[str]:
    if header not in sheet.columns:
        return [""] * len(sheet.lines)
    cells.report_rounded_ids(sheet, header)
    texts = cells.identifiers(sheet, header, MISSING_MARKS).to_pylist()
    sheet.report(header, np.array([needed and not text for text in texts]), f"no {header}. Fill it in.")
    return texts


def _coded(sheet: Sheet, header: str, meaning: Callable[[str], str], advice: str, needed: bool = False) -> list[str]:
    texts = _texts(sheet, header, needed)
    sheet.report(header, np.array([bool(text) and not meaning(text) for text in texts]), advice)
    return list(map(meaning, texts))


def _paths(sheet: Sheet, folder: Path) -> list[str]:
    """The files' paths from `folder`, with / between the parts, however they were written."""
    cleaned = cells.trimmed(sheet.columns["file"]).to_pylist()
    sheet.report("file", np.array([not text for text in cleaned]), "no file. Fill it in.")
    paths = [Path(os.path.normpath(text.replace("\\", "/"))) for text in cleaned]
    for root in (folder.absolute(), folder.resolve()):
        paths = [path.relative_to(root) if path.is_relative_to(root) else path for path in paths]
    names = [path.as_posix() for path in paths]
    counts = Counter(names)
    sheet.report("file", np.array([counts[name] > 1 for name in names]), "a file is listed twice. List it once.")
    return names


def _identities(sheet: Sheet, women: Sequence[str]) -> list[Identity]:
    sides = _coded(sheet, "side", side_of, "not a side. Write L or R.")
    views = _coded(sheet, "view", view_of, "not a screening view. Write CC or MLO, or take the row out.")
    episodes = _texts(sheet, "episode")
    advice = "neither yes nor no. Write yes for a screening view, or leave it blank for the tags to decide."
    return list(map(Identity, episodes, sides, views, women, _coded(sheet, "screening", _yes_or_no, advice)))


def read_manifest(path: Path, folder: Path) -> dict[str, Identity]:
    """What the manifest says of each file in `folder`."""
    sheet = _open(path, ["file"], ["episode", "side", "view", "woman", "screening"], "a manifest")
    names = _paths(sheet, folder)
    stated = _identities(sheet, _texts(sheet, "woman"))
    if not any((folder / name).is_file() for name in names):
        sheet.report("file", True, f"none is in {folder}. Give each path from that folder.")
    if sheet.problems:
        raise InputError(*sheet.problems)
    return dict(zip(names, stated, strict=True))


def read_labels(path: Path, two_views: bool = False) -> list[Label]:
    """The labels in a table, whose paths start at its folder. Letter case does not tell two women apart.

    For a model of `two_views`, the table may say which image is which, as a manifest does.
    """
    optional = ["episode", "side", "view", "screening"] if two_views else ["screening"]
    sheet = _open(path, ["file", "woman", "cancer"], optional, "the labels")
    files = [path.parent.resolve() / name for name in _paths(sheet, path.parent)]
    advice = f"no such file. Give each path in full, or from the folder of {path.name}."
    sheet.report("file", np.array([not file.is_file() for file in files]), advice)
    women = [woman.casefold() for woman in _texts(sheet, "woman", needed=True)]
    advice = "neither yes nor no. Write 1 if the breast in this image has a cancer, and else 0."
    answers = _coded(sheet, "cancer", _yes_or_no, advice, needed=True)
    stated = _identities(sheet, [""] * len(women))
    if sheet.problems:
        raise InputError(*sheet.problems)
    return list(map(Label, files, women, [answer == "yes" for answer in answers], sheet.lines.tolist(), stated))
