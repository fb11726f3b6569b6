"""From the readings of a folder to its table of scores, and the list of what has none."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from pathlib import Path, PurePosixPath

import pandas as pd

from doubleread.imaging.folder import File, Task
from doubleread.imaging.names import without_names, words_of
from doubleread.imaging.records import NOT_DICOM, NOT_LISTED, TRAINED_ON, UNREADABLE, Reading
from doubleread.results.files import atomic

_COPY = "a copy of another image of this breast"
_ABSENT = "in the manifest, but not in the folder"
_OTHER_SIDE = {"L": "R", "R": "L"}
_FORMULA = r"^(?=[=+\-@\t\r])"

Readings = dict[str, Reading]  # by the file's name


@dataclass(frozen=True)
class Scored:
    """`scores` has a row for each image and model. `images` are the readings behind it, by their real paths."""

    scores: pd.DataFrame
    skipped: pd.DataFrame
    images: Readings

    def summary(self) -> list[str]:
        scored = [reading for reading in self.images.values() if not all(map(isnan, reading.scores))]
        episodes = {reading.episode for reading in scored}
        lines = [f"Scored {len(scored):,} images of {len(episodes):,} episodes. Left out: {len(self.skipped):,}."]
        lines += [f"{count:>8,}  {reason}" for reason, count in self.skipped["reason"].value_counts().items()]
        if len(episodes) == len(scored) > 1:
            lines.append("No two images share an episode. If their tags are to blame, give `episode` in a manifest.")
        if blank := self.scores.loc[self.scores["score"].isna(), "episode"].nunique():
            lines.append(f"{blank:,} of the episodes will have no score, since a model has none for one breast.")
        if lost := len(set(self.skipped["episode"]) - set(self.scores["episode"]) - {""}):
            lines.append(f"{lost:,} other episodes will have no score, since all their images were left out.")
        if met := sum(reading.trained_on for reading in self.images.values()):
            lines.append(f"{met:,} images are of women that a model was trained on. A run will not judge it on them.")
        return lines


def _told_apart(readings: Readings) -> Readings:
    """A copy counts once. A view that was taken again is `CC 2`, `CC 3` and so on."""
    distinct, seen, taken = {}, set(), Counter[tuple[str, str, str]]()
    for name, reading in readings.items():
        if not reading.reason:
            view, image = (reading.episode, reading.side, reading.view), (reading.episode, reading.side, reading.pixels)
            if (view, image) in seen:
                reading = replace(reading, reason=_COPY)
            else:
                seen.add((view, image))
                taken[view] += 1
                reading = replace(reading, view=f"{reading.view} {taken[view]}") if taken[view] > 1 else reading
        distinct[name] = reading
    return distinct


def _lost_breasts(images: Readings, skipped: Readings) -> Iterator[tuple[str, Reading]]:
    """For an episode with scores of one breast alone, a file that was left out and may be of the other.

    Without a row for it, that episode would pass for one of a woman with one breast. A file so damaged that its episode
    is unknown may belong to any whose images share its folder.
    """
    of_episode, suspects, nameless = defaultdict(list), defaultdict(list), dict[PurePosixPath, str]()
    for name, reading in images.items():
        of_episode[reading.episode].append(name)
    for name, reading in skipped.items():
        if reading.episode and reading.reason not in (NOT_DICOM, NOT_LISTED):
            suspects[reading.episode].append(name)
        elif reading.reason == UNREADABLE:
            nameless |= dict.fromkeys(PurePosixPath(name).parents, name)
    for episode, names in of_episode.items():
        if len(sides := {images[name].side for name in names}) == 1:
            other = _OTHER_SIDE[sides.pop()]
            home = PurePosixPath(posixpath.commonpath([posixpath.dirname(name) for name in names]))
            files = [name for name in suspects[episode] if skipped[name].side in (other, "")]
            if file := next(iter(files), nameless.get(home)):
                yield file, Reading("", episode, other, skipped[file].view or "unknown")


def tabulate(task: Task, files: Sequence[File], by_key: Mapping[str, Reading]) -> Scored:
    readings = {file.name: by_key[task.key(file)] for file in files}
    for name, stated in (task.manifest or {}).items():
        readings.setdefault(name, Reading("", stated.episode, stated.side, stated.view, reason=_ABSENT))
    readings = _told_apart(readings)
    names = {words_of(name)[place] for name, reading in readings.items() for place in reading.named}
    images = {name: reading for name, reading in readings.items() if not reading.reason}
    skipped = {name: reading for name, reading in readings.items() if reading.reason}

    def place(name: str, reading: Reading) -> tuple[str, ...]:
        return without_names(name, names), reading.episode, reading.side, reading.view

    blank, columns = [float("nan")] * len(task.models), ["file", "episode", "side", "view"]
    rows = [
        (*place(name, reading), model, score, int(reading.trained_on))
        for name, reading in (*images.items(), *_lost_breasts(images, skipped))
        for model, score in zip(task.model_names, reading.scores or blank, strict=True)
    ]
    scores = pd.DataFrame(rows, columns=[*columns, "model", "score", TRAINED_ON])
    left_out = [(*place(name, reading), reading.reason) for name, reading in skipped.items()]
    left_out += [(*place(name, reading), reading.unpaired) for name, reading in images.items() if reading.unpaired]
    reasons = pd.DataFrame(left_out, columns=[*columns, "reason"])
    return Scored(scores if scores[TRAINED_ON].any() else scores.drop(columns=TRAINED_ON), reasons, images)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """A path that a spreadsheet would take for a formula starts with `./`."""
    with atomic(path) as scratch:
        safe = table.assign(file=table["file"].astype(object).str.replace(_FORMULA, "./", regex=True))
        safe.to_csv(scratch, index=False, float_format="%.9g", lineterminator="\n")
