"""Scores per image and per model, combined into scores per breast and per episode as in Frazer 2022."""

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE
from doubleread.config.source import ImageColumns, Images
from doubleread.ingest.assemble.assembly import NO_MATCH
from doubleread.ingest.assemble.findings import repeats
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.parts import parts_of
from doubleread.ingest.parse.rows import RowReader
from doubleread.ingest.parse.values import Rows


def image_headers(columns: ImageColumns) -> dict[str, str]:
    named = {part: h for role, named in columns if role != "score" for part, h in parts_of(role, named).items()}
    return named | {SCORE + header: header for header in sorted(columns.score)}


def combine(images: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The score of each episode, and of each (episode, side), from the columns episode, side, view, model, score.

    Per model, a breast has the mean of its views and an episode the maximum of its breasts; both are then averaged
    over the models. Where a model has no score for a breast, neither the breast nor its episode has one.
    """
    # In a fixed order, the sums come out the same to the last digit whatever the order of the file.
    images = images.sort_values(["episode", "side", "model", "view", "score"])
    breasts = images.groupby(["episode", "side", "model"])["score"].mean().unstack("model")
    complete = breasts.notna().all(axis="columns").groupby("episode").all()
    episodes = breasts.groupby("episode").max().mean(axis="columns").where(complete)
    return episodes, breasts.mean(axis="columns", skipna=False)


def score_episodes(reader: RowReader, images: Images, rows: Rows, episodes: int) -> tuple[np.ndarray, pd.DataFrame]:
    """A score for each of the `episodes`, and the breasts (episode, side, cancer, score) whose truth is known."""
    columns, problems, counts = images.columns, reader.problems, reader.counts
    sign = -1 if SCORE + images.name in reader.negated else 1
    matched = rows["episode"] != BLANK
    counts["image_rows_without_episode"] += int((~matched).sum())
    if not matched.any():
        problems += rows.problems(None, ~matched, NO_MATCH)
        return np.full(episodes, np.nan), pd.DataFrame()
    rows = rows.keep(matched)

    keys = pd.DataFrame({"episode": rows["episode"]})
    for role in ("side", "view", "model"):
        alphabetical = np.argsort(np.argsort(reader.levels[role].names))
        keys[role] = np.append(alphabetical, BLANK)[rows[role]] if role in rows else 0
    if (sides := keys.loc[keys["side"] != BLANK, "side"].nunique()) > 2:
        text = f"{sides} different sides. Write left and right in one way each."
        problems += rows.problems(columns.side, np.ones(len(rows), bool), text)
    # A view is taken again now and then, or a large breast in parts. If most are, the rows are something else.
    again = repeats(image := keys.groupby(list(keys)).ngroup().to_numpy())
    counts["views_taken_again"] += int(again.sum())
    if 2 * len(np.unique(image[again])) > (~again).sum():
        problems += rows.problems(
            columns.view,
            again,
            "a duplicate image: an earlier row has the same episode, side, view and model. Map `model` if rows are "
            "models; if most views were taken twice, map a column that tells the images apart as `view`.",
        )

    scores = [role for role in rows.values if role.startswith(SCORE)]
    long = pd.concat(keys.assign(model=keys["model"] + n, score=sign * rows[role]) for n, role in enumerate(scores))
    counts["image_scores_missing"] += int(long["score"].isna().sum())
    by_episode, by_breast = combine(long)
    counts["episodes_with_images_of_one_breast"] += int((by_breast.groupby("episode").size() == 1).sum())
    score = sign * by_episode.reindex(range(episodes)).to_numpy()
    if "breast_cancer" not in rows:
        return score, pd.DataFrame()

    truth = keys.assign(cancer=np.where(rows["breast_cancer"] == BLANK, np.nan, rows["breast_cancer"]))
    of_breast = truth.groupby(["episode", "side"])["cancer"]
    differs = (truth["cancer"] < of_breast.transform("max")).to_numpy()
    problems += rows.problems(columns.breast_cancer, differs, "differs within one breast. Correct it.")
    breasts = pd.DataFrame({"cancer": of_breast.max(), "score": by_breast})
    counts["breasts_without_truth"] += int(breasts["cancer"].isna().sum())
    return score, breasts.dropna().astype({"cancer": bool}).reset_index()
