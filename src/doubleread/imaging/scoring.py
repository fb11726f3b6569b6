"""Score a folder batch by batch, so that memory holds one breast's images however many there are.

A batch is the files that must be scored together: one file, or all of a breast's if a model takes two views.
"""

import hashlib
import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import nan
from pathlib import Path

import numpy as np

from doubleread.imaging.dicom import breast_of, read_file
from doubleread.imaging.folder import File, Task, short_digest
from doubleread.imaging.headers import identity_of, patient_name
from doubleread.imaging.kinds import check_kind
from doubleread.imaging.models import Model
from doubleread.imaging.names import places_of_name
from doubleread.imaging.prepare import as_input, fitted
from doubleread.imaging.records import NOT_LISTED, TRIED_AGAIN, VIEWS, Identity, Reading, UnusableImage

_UNKNOWN = {
    "side": "its side is unknown: give it in a manifest",
    "view": "its view is unknown, or neither CC nor MLO: if it is one of them, say so in a manifest",
    "episode": "its episode is unknown: give it in a manifest",
}
_MOST_OF_A_BREAST = 16
_TOO_MANY = f"no score from a model of two views: its breast has over {_MOST_OF_A_BREAST} images, so check its episode"
_LACKS_A_VIEW = "no score from a model of two views: its breast has no usable {view}"

Batch = Sequence[File]


def digest_of_pixels(prepared: np.ndarray) -> str:
    return hashlib.sha256(prepared.tobytes()).hexdigest()[:32]


def load_models(task: Task, threads: int = 0) -> list[Model]:
    return [Model(path, threads, task.output_of(path)) for path in task.models]


def _read_header(task: Task, file: File, models: Sequence[Model]) -> Reading:
    """Which image this is, and the reason to leave it out if its header gives one."""
    stated = task.stated(file)
    known, named, reason, met = stated or Identity(), [], "", False
    try:
        data = read_file(task.folder / file.name)
        named = places_of_name(patient_name(data), file.name)
        if stated:
            tagged = identity_of(data)
            known = stated.over(tagged)
            check_kind(data, stated.screening)
            met = any(model.has_met(woman) for model in models for woman in (stated.woman, tagged.woman))
    except UnusableImage as error:
        reason = str(error)
    reason = (reason or _UNKNOWN.get(known.lacking, "")) if stated else NOT_LISTED
    return Reading(task.key(file), known.episode, known.side, known.view, reason=reason, named=named, trained_on=met)


def _score_image(task: Task, file: File, models: Sequence[Model]) -> tuple[Reading, np.ndarray | None]:
    """The reading with the scores of the models of one view, and the breast that was found in the image."""
    reading = _read_header(task, file, models)
    if reading.reason:
        return reading, None
    try:
        breast = breast_of(read_file(task.folder / file.name), reading.side)
    except UnusableImage as error:
        return replace(reading, reason=str(error)), None
    usual = fitted(breast)
    pixels = digest_of_pixels(usual)
    met = reading.trained_on or any(model.has_met(pixels) for model in models)
    scores = [
        nan
        if model.two_views
        else model.score(as_input(usual if model.shape == usual.shape else fitted(breast, model.shape)))
        for model in models
    ]
    return replace(reading, scores=scores, pixels=pixels, trained_on=met), breast


def _scores_in_pairs(model: Model, views: Sequence[Mapping[str, np.ndarray]]) -> dict[tuple[str, str], float]:
    """Each CC is scored with each MLO, and an image has the mean of its pairs. The result is by view and pixels.

    The mean over a breast's images is then the mean over its pairs, in whatever order the files come.
    """
    cc, mlo = ([fitted(breast, model.shape) for breast in view.values()] for view in views)
    scores = [model.score(as_input(np.stack(pair)).swapaxes(0, 1)) for pair in product(cc, mlo)]
    by_pair = np.reshape(scores, (len(cc), len(mlo)))
    return {
        (name, pixels): float(mean)
        for name, view, means in zip(VIEWS, views, (by_pair.mean(axis=1), by_pair.mean(axis=0)), strict=True)
        for pixels, mean in zip(view, means, strict=True)
    }


def _score_batch(task: Task, files: Batch, models: Sequence[Model]) -> list[Reading]:
    readings, too_many = [], len(files) > _MOST_OF_A_BREAST
    views: dict[str, dict[str, np.ndarray]] = {view: {} for view in VIEWS}  # by their pixels, so a copy counts once
    for file in files:
        reading, breast = _score_image(task, file, models)
        readings.append(reading)
        if breast is not None and not too_many:
            views[reading.view][reading.pixels] = breast
    if not any(model.two_views for model in models):
        return readings
    if lacking := [view for view in VIEWS if not views[view]]:
        reason = _TOO_MANY if too_many else _LACKS_A_VIEW.format(view=lacking[0])
        return [reading if reading.reason else replace(reading, unpaired=reason) for reading in readings]
    for place, model in enumerate(models):
        if model.two_views:
            scores = _scores_in_pairs(model, list(views.values()))
            for reading in readings:
                if not reading.reason:
                    reading.scores[place] = scores[reading.view, reading.pixels]
    return readings


def _saved_batches(progress: Path) -> Iterator[tuple[str, list[Reading]]]:
    """The name and the readings of each batch in the journals. A line that a crash cut short is passed over."""
    for path in progress.glob("*.jsonl"):
        with suppress(FileNotFoundError), open(path, "rb") as lines:  # another shard may have removed its empty one
            for line in lines:
                with suppress(ValueError, TypeError):
                    name, readings = json.loads(line)
                    yield name, [Reading(**reading) for reading in readings]


def _with_journal(
    task: Task, batches: Iterable[Batch], read: Callable[[Batch], list[Reading]], progress: Path
) -> Iterator[Reading]:
    """Each batch's readings: from `progress` if none of its files has changed, and else `read` and put there.

    Each run has a journal of its own, since appending to a shared one is not safe across machines.
    """
    named = {short_digest(*map(task.key, batch)): batch for batch in batches}
    done = {name: readings for name, readings in _saved_batches(progress) if name in named}
    progress.mkdir(parents=True, exist_ok=True)
    path = progress / f"{uuid.uuid4().hex}.jsonl"
    with open(path, "w", buffering=1, encoding="utf-8") as journal:
        for name, batch in named.items():
            readings = done.get(name) or read(batch)
            if name not in done and not any(reading.reason in TRIED_AGAIN for reading in readings):
                journal.write(json.dumps([name, readings], default=vars) + "\n")
            yield from readings
    if not path.stat().st_size:
        path.unlink()


def read_headers(task: Task, files: Sequence[File], models: Sequence[Model], progress: Path) -> Iterator[Reading]:
    """What each file's header says, if a model takes two views. It is kept, since a large folder takes long to read."""
    if not any(model.two_views for model in models):
        return (Reading(task.key(file)) for file in files)
    alone = ([file] for file in files)
    return _with_journal(task, alone, lambda batch: [_read_header(task, batch[0], models)], progress / "headers")


def batches_of(headers: Iterable[Reading]) -> list[list[str]]:
    """The keys of each batch's files. A file that is left out, or whose header was not needed, is a batch alone."""
    batches = defaultdict(list)
    for reading in headers:
        is_paired = reading.episode and not reading.reason
        batches[(reading.episode, reading.side) if is_paired else reading.key].append(reading.key)
    return list(batches.values())


def score_files(
    task: Task, files: Sequence[File], batches: Iterable[list[str]], models: Sequence[Model], progress: Path
) -> Iterator[Reading]:
    """A reading for each file of the `batches`, but for a batch with a file that has changed since it was listed."""
    by_key = {task.key(file): file for file in files}
    current = ([by_key[key] for key in keys] for keys in batches if all(key in by_key for key in keys))
    return _with_journal(task, current, lambda batch: _score_batch(task, batch, models), progress)
