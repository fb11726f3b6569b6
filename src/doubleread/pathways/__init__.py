"""Where an AI should go: a pathway is a list of score bands, each with a route, replayed on recorded reads."""
