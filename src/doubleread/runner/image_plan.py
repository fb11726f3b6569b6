"""What the workflow must know of a folder of images before a job starts. The Snakefile imports this."""

from pathlib import Path
from typing import Any

from doubleread.config.source import Images
from doubleread.imaging.folder import File, files_in, model_files, shards_for
from doubleread.runner.fingerprints import digest_of, file_digests


def listed(folder: str) -> list[File]:
    return files_in(Path(folder), ours=map(Path, ("results", "results-earlier")))


def image_params(images: Images) -> dict[str, Any]:
    """The `digest` takes each image by its name, size and time. Reading them all would take hours."""
    assert images.folder
    files = listed(images.folder)
    others = [str(file) for model in images.models for file in model_files(model)]
    others += [images.manifest] if images.manifest else []
    return images.model_dump(include={"folder", "models", "manifest"}) | {
        "files": len(files),
        "shards": shards_for(len(files), images.shards),
        "digest": digest_of([images.folder, files, file_digests(others)]),
    }
