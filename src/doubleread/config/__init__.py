"""The config: typed models, and the rules by which a user's file is merged over the defaults."""

from doubleread.config.load import CohortConfig, Study, load_study
from doubleread.config.settings import Settings
from doubleread.config.source import Source

__all__ = ["CohortConfig", "Settings", "Source", "Study", "load_study"]
