import pytest
from ingest.extracts import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
