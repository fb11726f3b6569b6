"""A study from config files, checked against the routes that exist. The Snakefile imports this, so it stays light."""

from functools import partial

from doubleread import config
from doubleread.pathways.routes import ROUTES

load_study = partial(config.load_study, routes=ROUTES)
