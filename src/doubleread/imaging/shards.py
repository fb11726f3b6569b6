"""Scoring a folder of images: in one go for the command, and in shards for the workflow."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from doubleread.errors import InputError
from doubleread.imaging import require
from doubleread.imaging.folder import File, Task, listed
from doubleread.imaging.lists import read_manifest
from doubleread.imaging.records import Reading
from doubleread.imaging.tables import Scored, tabulate, write_table
from doubleread.results.files import atomic, write_text


def task_of(
    folder: str | Path, models: Iterable[str | Path], manifest: str | Path | None, outputs: Mapping[str, str]
) -> Task:
    require("images")
    stated = read_manifest(Path(manifest), Path(folder)) if manifest else None
    return Task(Path(folder), tuple(map(Path, models)), stated, outputs)


def write_scores(
    task: Task, files: Sequence[File], readings: Mapping[str, Reading], paths: Mapping[str, Any]
) -> Scored:
    """Write the `image_scores`, the `skipped_images` and the `contact_sheet`."""
    from doubleread.imaging.sheets import draw_contact_sheet

    scored = tabulate(task, files, readings)
    write_table(scored.skipped, paths["skipped_images"])
    if scored.scores["score"].isna().all():
        raise InputError(f"{task.folder}: no image could be scored.", *scored.summary()[1:])
    write_table(scored.scores, paths["image_scores"])
    draw_contact_sheet(task.folder, scored.images, paths["contact_sheet"])
    return scored


def _task_and_files(images: Mapping[str, Any]) -> tuple[Task, list[File]]:
    return task_of(images["folder"], images["models"], images["manifest"], images["outputs"]), listed(images["folder"])


def write_batches(images: Mapping[str, Any], progress: Path, output: str | Path) -> None:
    """Write the batches of the folder that `images`, from `folder.image_params`, describes."""
    task, files = _task_and_files(images)
    from doubleread.imaging.scoring import batches_of, load_models, read_headers

    headers = read_headers(task, files, load_models(task, threads=1), progress)
    write_text(output, json.dumps(batches_of(headers)))


def score_shard(images: Mapping[str, Any], shard: int, batched: str | Path, progress: Path, output: str | Path) -> None:
    """Score one shard's share of the batches in the file `batched`."""
    task, files = _task_and_files(images)
    from doubleread.imaging.scoring import load_models, score_files

    batches = json.loads(Path(batched).read_bytes())[shard :: images["shards"]]
    readings = score_files(task, files, batches, load_models(task, threads=1), progress)
    write_text(output, json.dumps(list(readings), default=vars))


def gather_shards(images: Mapping[str, Any], shards: Iterable[str | Path], paths: Mapping[str, Any]) -> None:
    task, files = _task_and_files(images)
    readings = {saved["key"]: Reading(**saved) for shard in shards for saved in json.loads(Path(shard).read_bytes())}
    if any(task.key(file) not in readings for file in files):
        for shard in shards:
            Path(shard).unlink()
        raise InputError(f"{task.folder} changed during the run. Run again; the images that were scored are kept.")
    scored = write_scores(task, files, readings, paths)
    with atomic(paths["scores_of_images"]) as scratch:  # the cohort's `encoding` and `decimal` have no hold on this
        scored.scores.drop(columns="file").to_parquet(scratch, index=False)
    write_text(paths["images_summary"], "\n".join(scored.summary()) + "\n")
    write_text(paths["images_digest"], images["digest"])
