"""Scores per image and per model, combined into scores per breast and per episode as in Frazer 2022."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import SCORE
from doubleread.config.source import Images
from doubleread.ingest.assemble.assembly import repeats
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.rows import RowReader, Rows, stack


def image_headers(images: Images) -> dict[str, str]:
    named = {role: header for role, header in images.columns if header and role != "score"}
    return named | {SCORE + header: header for header in sorted(images.columns.score)}


def combine(images: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The score of each episode, and of each (episode, side), from the columns episode, side, view, model, score.

    Per model, a breast has the mean of its views and an episode the maximum of its breasts; both are then averaged
    over the models. Where a model has no score for a breast, neither the breast nor its episode has one.
    """
    # In a fixed order, the sums come out the same to the last digit whatever the order of the file.
    images = images.sort_values(["episode", "side", "model", "view"])
    breasts = images.groupby(["episode", "side", "model"])["score"].mean().unstack("model")
    complete = breasts.notna().all(axis="columns").groupby("episode").all()
    episodes = breasts.groupby("episode").max().mean(axis="columns").where(complete)
    return episodes, breasts.mean(axis="columns", skipna=False)


def read_images(reader: RowReader, images: Images) -> tuple[Rows, pa.ChunkedArray] | None:
    """The rows of the image files and their episode ids, or None where a file or a column is wanting."""
    headers = image_headers(images)
    sheets = [reader.open(path, headers) for path in images.file]
    lacking = [
        sheet.lacks(header, f"images.columns.{role.partition(':')[0]}")
        for sheet in sheets
        for role, header in headers.items()
        if sheet and header not in sheet.columns
    ]
    reader.problems += lacking
    read = [reader.interpret(sheet, headers) for sheet in sheets if sheet]
    if lacking or not all(sheets):
        return None
    chunks = [chunk for _, ids in read if ids is not None for chunk in ids.chunks]
    return stack([rows for rows, _ in read]), pa.chunked_array(chunks).cast(pa.large_string())


def score_episodes(
    reader: RowReader, images: Images, rows: Rows, ids: pa.ChunkedArray, episodes: pa.Array, counts: Counter[str]
) -> tuple[np.ndarray, pd.DataFrame]:
    """A score for each of the `episodes`, and the breasts (episode, side, cancer, score) whose truth is known."""
    columns = images.columns
    rows.values["episode"] = pc.index_in(ids, episodes).fill_null(BLANK).to_numpy()
    matched = rows["episode"] != BLANK
    counts["image_rows_without_episode"] += int((~matched).sum())
    if not matched.any():
        text = "no id matches an episode. Ids are compared as text, so 007 is not 7: write them alike."
        reader.problems += rows.problems(columns.episode, ~matched, text)
        return np.full(len(episodes), np.nan), pd.DataFrame()
    rows = rows.keep(matched)

    keys = pd.DataFrame({"episode": rows["episode"]})
    for role in ("side", "view", "model"):
        alphabetical = np.argsort(np.argsort(reader.levels[role].names))
        keys[role] = np.append(alphabetical, BLANK)[rows[role]] if role in rows else 0
    if (sides := keys.loc[keys["side"] != BLANK, "side"].nunique()) > 2:
        text = f"{sides} different sides. Write left and right in one way each."
        reader.problems += rows.problems(columns.side, np.ones(len(rows), bool), text)
    reader.problems += rows.problems(
        columns.view,
        repeats(keys.groupby(list(keys)).ngroup().to_numpy()),
        "a duplicate image: an earlier row has the same episode, side, view and model. Map `model` if rows are "
        "models; if a view was taken twice, map a column that tells the images apart as `view`.",
    )

    sign = -1 if images.name in reader.source.lower_is_suspicious else 1
    scores = [role for role in rows.values if role.startswith(SCORE)]
    long = pd.concat(keys.assign(model=keys["model"] + n, score=sign * rows[role]) for n, role in enumerate(scores))
    counts["image_scores_missing"] += int(long["score"].isna().sum())
    by_episode, by_breast = combine(long)
    counts["episodes_with_images_of_one_breast"] += int((by_breast.groupby("episode").size() == 1).sum())
    score = sign * by_episode.reindex(range(len(episodes))).to_numpy()
    if "breast_cancer" not in rows:
        return score, pd.DataFrame()

    truth = keys.assign(cancer=np.where(rows["breast_cancer"] == BLANK, np.nan, rows["breast_cancer"]))
    of_breast = truth.groupby(["episode", "side"])["cancer"]
    differs = (truth["cancer"] < of_breast.transform("max")).to_numpy()
    reader.problems += rows.problems(columns.breast_cancer, differs, "differs within one breast. Correct it.")
    breasts = pd.DataFrame({"cancer": of_breast.max(), "score": by_breast})
    counts["breasts_without_truth"] += int(breasts["cancer"].isna().sum())
    return score, breasts.dropna().astype({"cancer": bool}).reset_index()
