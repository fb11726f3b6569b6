"""What is to be scored, and the digests by which a score is known to be current. It is light, for the Snakefile."""

import hashlib
import json
import math
import mmap
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from doubleread.config.source import Images
from doubleread.errors import InputError
from doubleread.imaging.records import Identity
from doubleread.results.files import digest

_DECISIVE = ("dicom", "headers", "kinds", "models", "names", "prepare", "records", "scoring")
_FILES_PER_SHARD, _MOST_SHARDS = 100, 200
# How ONNX writes where a tensor is kept: the key "location", then the length of the file's name in one or two bytes.
_LOCATION = re.compile(rb"\n\x08location\x12([\x00-\x7f]|[\x80-\xff][\x01-\x7f])")


def short_digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


def code_digests() -> list[str]:
    """The digests of the modules that decide an image's score. An edit to any other keeps days of scoring."""
    return [digest(Path(__file__).with_name(f"{module}.py")) for module in _DECISIVE]


class File(NamedTuple):
    """`name` is the path from the folder, with / on every system."""

    name: str
    size: int
    modified: int


def _stop(error: OSError) -> None:
    raise error


def files_in(folder: Path, ours: Iterable[Path] = ()) -> list[File]:
    """All files but hidden ones and `ours`, at any depth and through links. DICOM needs no extension."""
    files, seen, left_out = [], set(), {path.resolve() for path in ours}
    for parent, folders, names in os.walk(folder.resolve(), onerror=_stop, followlinks=True):
        if (real := Path(parent).resolve()) in seen or real in left_out:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in names:
            if not name.startswith(".") and real / name not in left_out:
                files.append(File(Path(parent, name).relative_to(folder.resolve()).as_posix(), *stamp(real / name)))
    if not files:
        raise InputError(f"{folder}: there are no files in it. Name the folder that holds the DICOM files.")
    return sorted(files)


def stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:  # a broken link, which will be listed as unreadable
        return 0, 0
    return status.st_size, status.st_mtime_ns


def model_files(model: str | Path) -> list[Path]:
    """A model, and the files of weights that it names. Its bytes are searched, which needs no ONNX library."""
    path, names = Path(model), set()
    if path.stat().st_size:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            for found in _LOCATION.finditer(contents):
                length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(found[1]))
                names.add(os.fsdecode(contents[found.end() : found.end() + length]))
    return [path, *(path.parent / name for name in sorted(names) if os.path.isfile(path.parent / name))]


@dataclass(frozen=True)
class Task:
    """What the `manifest` says of a file, by its name, goes before its tags. If there is one, it lists all to score.

    `outputs` has the output that is a model's score, by the name of the model's file, with or without its suffix.
    """

    folder: Path
    models: tuple[Path, ...]
    manifest: Mapping[str, Identity] | None = None
    outputs: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if twice := [name for name, count in Counter(self.model_names).items() if count > 1]:
            raise InputError(f'Two models are called "{twice[0]}". Name each once, or rename one of the files.')
        names = [model.name for model in self.models]
        if unknown := [name for name in self.outputs if Path(name).name not in (*names, *self.model_names)]:
            raise InputError(f'An output is named for "{unknown[0]}", but the models are {", ".join(names)}.')

    def output_of(self, model: Path) -> str:
        return next(
            (output for name, output in self.outputs.items() if Path(name).name in (model.name, model.stem)), ""
        )

    @property
    def model_names(self) -> list[str]:
        return [model.stem for model in self.models]

    @cached_property
    def made_with(self) -> str:
        """A digest of what every file's scores depend on."""
        weights = [digest(file) for model in self.models for file in model_files(model)]
        return short_digest(str(self.folder.resolve()), code_digests(), weights, list(map(self.output_of, self.models)))

    def stated(self, file: File) -> Identity | None:
        """What the manifest says of a file; None if it leaves the file out."""
        return Identity() if self.manifest is None else self.manifest.get(file.name)

    def key(self, file: File) -> str:
        stated = self.stated(file)
        return short_digest(self.made_with, file, stated and vars(stated))


def listed(folder: str) -> list[File]:
    """The files that the workflow scores. Its own results may lie in the same folder."""
    return files_in(Path(folder), ours=map(Path, ("results", "results-earlier")))


def image_params(images: Images) -> dict[str, Any]:
    """What a job must know of a folder. The `digest` takes images by name, size and time, as reading takes hours."""
    assert images.folder
    files = listed(images.folder)
    task = Task(Path(images.folder), tuple(map(Path, images.models)), outputs=images.outputs)
    usual_shards = min(math.ceil(len(files) / _FILES_PER_SHARD), _MOST_SHARDS)
    return images.model_dump(include={"folder", "models", "manifest", "outputs"}) | {
        "files": len(files),
        "shards": min(images.shards or usual_shards, len(files)),
        "digest": short_digest(task.made_with, files, images.manifest and digest(images.manifest)),
    }
