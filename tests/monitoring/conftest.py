"""A lock of three bands, and four months of episodes that were read by it."""

import pytest
from live_files import BANDS, as_read
from lives import configure, episodes, extract, load, lock_of, watch_as_configured

from doubleread.words import worded


@pytest.fixture(scope="session")
def past():
    return extract(episodes(40_000, 1))


@pytest.fixture(scope="session")
def chosen(past, tmp_path_factory):
    return lock_of(tmp_path_factory.mktemp("lock"), past, BANDS)


@pytest.fixture(scope="session")
def cases():
    return episodes(20_000, 2, start="2025-01", months=4)


@pytest.fixture(scope="session")
def live(cases, chosen):
    return as_read(cases, chosen)


@pytest.fixture
def watch(past, chosen, tmp_path):
    def watched(table, monitor="live.csv", before=past[:1500], in_words=True, **cohort):
        table.drop(columns="band", errors="ignore").to_csv(tmp_path / "live.csv", index=False)
        tables = watch_as_configured(configure(tmp_path, before, chosen, monitor=monitor, **cohort))
        return worded(tables) if in_words else tables

    return watched


@pytest.fixture(scope="session")
def info(past, tmp_path_factory):
    return load(tmp_path_factory.mktemp("info"), past[:1500], {"p": BANDS}).data.info
