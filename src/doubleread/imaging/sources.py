"""Scores of images on their way into a cohort."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import Cohort
from doubleread.config import Source
from doubleread.config.source import ImageColumns, Images, each_of
from doubleread.errors import InputError
from doubleread.imaging.folder import image_params
from doubleread.imaging.records import TRAINED_ON
from doubleread.ingest.parse.cells import identifiers, one_key
from doubleread.ingest.read.formats import read_headers, read_sheet
from doubleread.ingest.roles import allowed_by, columns_of


class NotScored(InputError):
    """A folder of images has no current scores."""


def with_scores(source: Source, scores: str) -> Source:
    """The source with the table of `scores` in place of its folder of images."""
    assert source.images
    images = Images(file=[str(scores)], columns=ImageColumns(model="model"), name=source.images.name)
    return source.model_copy(update={"images": images})


def without_images(source: Source) -> Source | None:
    """The extract alone, to check it before days of scoring. None if it holds nothing that can be analysed."""
    negated = [name for name in source.lower_is_suspicious if source.images and name != source.images.name]
    columns = columns_of(source)
    versions = {score: header for score in columns.score if (header := columns.version_header(score))}
    columns = columns.model_copy(update={"score_version": versions or None})
    alone = source.model_copy(update={"images": None, "columns": columns, "lower_is_suspicious": negated})
    return alone if allowed_by(alone, columns) else None


def as_last_scored(name: str, source: Source, scores: str, digest: str) -> Source:
    """The source with the `scores` that a run gave its folder of images, if that run's `digest` is still current."""
    if not (source.images and source.images.folder):
        return source
    if not Path(digest).exists() or Path(digest).read_text() != image_params(source.images)["digest"]:
        raise NotScored(f"cohort {name}: its images are not scored yet. `doubleread run` scores them.")
    return with_scores(source, scores)


def refuse_trained_on(cohort: Cohort, source: Source) -> None:
    """A model does better on the women that it learnt from, so their episodes may neither tune it nor judge it."""
    if not source.images:
        return
    headers, met = each_of(source.images.columns.episode), set()
    for file in source.images.file:
        if TRAINED_ON in read_headers(file, headers, source.encoding, None):
            sheet = read_sheet(file, [*headers, TRAINED_ON], source.encoding)
            marked = pc.is_in(identifiers(sheet, TRAINED_ON, ()), pa.array(["1"]))
            met.update(one_key([identifiers(sheet, header, ()) for header in headers]).filter(marked).to_pylist())
    if met and (count := cohort.episodes.loc[cohort.episodes["in_pathways"], "episode"].isin(met).sum()):
        raise InputError(
            f"cohort {cohort.info.name}: {count:,} episodes are of women that a model was trained on, so it would look "
            f'better than it is. The scores of their images have a 1 under "{TRAINED_ON}". Leave those episodes out, '
            "by `where` or from the extract."
        )
