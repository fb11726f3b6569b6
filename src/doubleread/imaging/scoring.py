"""Score files one at a time, so that memory holds one image however many there are."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from doubleread.imaging.dicom import displayed, failing_as, read_file
from doubleread.imaging.folder import File
from doubleread.imaging.headers import check_kind, identity_of, text_of
from doubleread.imaging.journal import line_of, new_journal, read_journals
from doubleread.imaging.models import Model
from doubleread.imaging.names import places_of_name
from doubleread.imaging.prepare import as_input, prepare
from doubleread.imaging.records import NOT_LISTED, UNDECODABLE, UNREADABLE, Identity, Reading, UnusableImage
from doubleread.imaging.task import Task

_UNKNOWN = {
    "side": "its side is unknown: give it in a manifest",
    "view": "its view is unknown, or neither CC nor MLO: if it is one of them, say so in a manifest",
    "episode": "its episode is unknown: give it in a manifest",
}


def digest_of_pixels(prepared: np.ndarray) -> str:
    return hashlib.sha256(prepared.tobytes()).hexdigest()[:32]


def _read(task: Task, file: File, models: Sequence[Model]) -> Reading:
    stated = task.stated(file)
    known, named = stated or Identity(), []
    try:
        data = read_file(task.folder / file.name)
        with failing_as(UNREADABLE):
            named = places_of_name(text_of(data, "PatientName"), file.name)
            if not stated:
                raise UnusableImage(NOT_LISTED)
            tagged = identity_of(data)
            known = stated.over(tagged)
            check_kind(data)
        if lacking := [reason for part, reason in _UNKNOWN.items() if not getattr(known, part)]:
            raise UnusableImage(lacking[0])
        prepared = prepare(displayed(data))
    except UnusableImage as error:
        reason = str(error) if stated else NOT_LISTED
        return Reading(task.key(file), known.episode, known.side, known.view, reason=reason, named=named)
    pixels, image = digest_of_pixels(prepared), as_input(prepared)
    met = any(mark in model.trained_on for model in models for mark in (stated.woman, tagged.woman, pixels))
    scores = [model.score(image) for model in models]
    return Reading(task.key(file), known.episode, known.side, known.view, scores, "", pixels, named, met)


def score_files(task: Task, files: Sequence[File], progress: Path, threads: int = 0) -> Iterator[Reading]:
    """A reading for each file: from the folder of `progress` if it is there, and else made and put there.

    An unreadable file is tried again next time, since a network or a permission may have been the cause.
    """
    done = read_journals(progress.glob("*.jsonl"), set(map(task.key, files)))
    to_do = [file for file in files if task.key(file) not in done]
    yield from done.values()
    if not to_do:
        return
    models = [Model(path, threads) for path in task.models]
    with new_journal(progress) as journal:
        for file in to_do:
            reading = _read(task, file, models)
            if reading.reason not in (UNREADABLE, UNDECODABLE):
                journal.write(line_of(reading))
            yield reading
